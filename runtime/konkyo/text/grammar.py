"""What a sentence's endings do to its predicates: deny them, or make them a duty, a right or a ban.

A negation is no denial in なければならない or in しか…ない, and a ban needs none in 押すな. These constructions reach
across bunsetsu, so they are read from the whole sentence.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from konkyo.text.morphemes import Morpheme
from konkyo.text.traits import Trait

NEGATIONS = frozenset(["ない", "無い", "ず", "まい", "かねる"])
NEGATING_PREFIXES = frozenset("不未非無")

_NEGATIVE_WORDS = frozenset("不可 不要 不能 無し なし 無用 禁止 厳禁 遠慮 対象外 以外 レス NG".split())
_NEGATIVE_PREFIX = re.compile(f"[{''.join(NEGATING_PREFIXES)}](?!常|動産|思議)(?=..|$)")

# Words that say how far the next denial reaches. Those for a whole take は to deny only a part: 全額は出ない.
_WHOLES = frozenset(
    "全て 全部 全員 全額 全量 全品 全文 全面 皆 両方 完全 十分 常 いつも 毎日 毎回 毎週 毎月 毎年 必ず".split()
)
_REACHES = {
    **dict.fromkeys("全く 全然 一切 決して 絶対 ちっとも 一向 到底 断じて 全て 全部 全員".split(), Trait.WHOLLY_DENIED),
    **dict.fromkeys("余り 殆ど ほぼ 滅多 然程 さほど 大して 中々 そんな 其れ 碌".split(), Trait.MOSTLY_DENIED),
    **dict.fromkeys("必ずしも 一概 強ち".split(), Trait.PARTLY_DENIED),
}
_LEASTS = frozenset("誰 何 何処 どこ どれ どちら 何れ いずれ どなた 少し 1 一 一人 一度 一つ".split())  # take も


class _Construction(NamedTuple):
    """`pattern` is over lemmas, each followed by a space."""

    pattern: str
    trait: int
    denies: bool = False


_NOT = "(?:ます )?(?:ない|無い|ず) "
_IS_NOT = f"(?:有る |御座る )?{_NOT}"
_WILL_NOT_DO = f"(?:(?:成る|行く|いける) {_NOT}|駄目 |いかん )"
_IS_FINE = f"(?:良い |宜しい |大丈夫 |結構 |(?:構う|差し支える|差し支え|問題) {_IS_NOT})"

# The first that fits a place wins.
_CONSTRUCTIONS = [
    _Construction(f"{_NOT}(?:ば |て は |て |と )?{_WILL_NOT_DO}|(?:ず|ざる) を 得る {_NOT}", Trait.OBLIGED),
    _Construction(f"{_NOT}(?:訳 に は 行く|[にで] は 居る られる) {_NOT}", Trait.OBLIGED),
    _Construction(f"かねる {_NOT}|{_NOT}(?:こと |事 |[でだ] )?[はも] {_IS_NOT}", Trait.POSSIBLE),
    _Construction(f"{_NOT}(?:て|で|とも) (?:も )?{_IS_FINE}", Trait.NEEDLESS, denies=True),
    _Construction(f"(?:必要|義務) (?:[はがも] )?{_IS_NOT}|(?:要する|に は 及ぶ) {_NOT}", Trait.NEEDLESS, denies=True),
    _Construction(f"[てで] (?:は )?{_WILL_NOT_DO}|べし (?:[でだ] は )?{_IS_NOT}", Trait.FORBIDDEN, denies=True),
    _Construction(
        f"{_NOT}[でて] 下さる |{_NOT}よう (?:[にだ] )?(?:為る て 下さる|御 願う) ", Trait.FORBIDDEN, denies=True
    ),
    _Construction("御 (?:遠慮|控える|控え) |禁止 |厳禁 |禁ずる |禁じる |な! ", Trait.FORBIDDEN, denies=True),
    _Construction(f"(?:訳 (?:[でだ] は|じゃ|だ)|と [はも] (?:限る|言う)) {_IS_NOT}", Trait.PARTLY_DENIED),
    _Construction(f"か も 知れる {_NOT}|(?:可能性|恐れ|場合|こと) [がも] (?:有る|御座る) (?!{_NOT})", Trait.POSSIBLE),
    _Construction(f"に (?:違い|相違|違う) {_IS_NOT}|に (?:過ぎる|他 成る) {_NOT}", Trait.CERTAIN),
    _Construction(f"[にも] (?:関わる|拘わる|限る) ず |を 問う {_NOT}|のみ (?:だ|成る|なり) ず ", Trait.REGARDLESS),
    _Construction(f"(?:だけ|のみ|ばかり) [でだ] (?:は )?{_NOT}", Trait.REGARDLESS),
    _Construction(f"(?:頂く|下さる|呉れる|くれる|貰う) {_NOT}(?:です )?か ", Trait.REQUEST),
    _Construction(f"こと を 妨げる {_NOT}", Trait.PERMITTED),
    _Construction("(?:よう (?:[にだ] )?)?努める |努力 為る ", Trait.ATTEMPTED),
    _Construction(f"[てで] (?:も )?{_IS_FINE}|(?:こと|事) [がも] 出来る (?!{_NOT})", Trait.PERMITTED),
    _Construction(f"(?:必要|義務) が (?:有る|御座る) (?!{_NOT})|べし ", Trait.OBLIGED),
]
# An empty group tells which has matched. Around a pattern, it would keep `re` from ruling that out by its first letter.
_ANY_CONSTRUCTION = re.compile("(?<![^ ])(?:" + "|".join(f"(?:{found.pattern})()" for found in _CONSTRUCTIONS) + ")")


def is_negative_word(lemma: str) -> bool:
    """Whether a word denies by itself, as 不可 and 非対応 do."""
    return lemma in _NEGATIVE_WORDS or bool(_NEGATIVE_PREFIX.match(lemma))


def read_force(morphemes: Sequence[Morpheme]) -> list[int]:
    """The traits that each morpheme gives to its phrase. Of `DENIED`, two in a phrase cancel."""
    traits = [0] * len(morphemes)
    places: list[int] = []
    names: list[str] = []
    for at, m in enumerate(morphemes):
        if m.blank:
            continue
        places.append(at)
        names.append("な! " if m.lemma == "な" and _forbids(morphemes, at) else m.lemma.replace(" ", "") + " ")
        if m.lemma in NEGATIONS:
            traits[at] = Trait.DENIED
        elif m.pos[0] == "動詞":
            traits[at] = _verb_force(m)
    offsets = [0, *itertools.accumulate(map(len, names))]
    for found in _ANY_CONSTRUCTION.finditer("".join(names)):
        assert found.lastindex  # each alternative has a group
        construction = _CONSTRUCTIONS[found.lastindex - 1]
        own = places[offsets.index(found.start()) : offsets.index(found.end())]
        for at in own:
            traits[at] = construction.trait
        traits[max(0, own[0] - 1)] |= construction.trait  # the predicate, which may be in the phrase before
        if construction.denies:
            traits[own[-1]] |= Trait.DENIED
    if any(own & Trait.DENIED for own in filter(None, traits)):
        _cancel_after_shika(morphemes, traits)
        _mark_reach(morphemes, traits)
    return traits


def _verb_force(verb: Morpheme) -> int:
    if verb.pos[5].startswith("命令形"):
        return Trait.REQUEST
    return Trait.CAN if _is_potential(verb) else 0


def _is_potential(verb: Morpheme) -> bool:
    """Sudachi gives 使える the lemma 使う, and only its conjugation tells the two apart."""
    if not verb.pos[4].startswith("下一段"):
        return False
    if not verb.lemma.endswith("る"):
        return True
    return verb.surface.startswith(verb.lemma[:-1] + "れ") and not verb.pos[5].startswith("仮定形")


def _forbids(morphemes: Sequence[Morpheme], at: int) -> bool:
    """Whether a な is that of 押すな."""
    if morphemes[at].pos[1] != "終助詞" or not at:
        return False
    verb = morphemes[at - 1]
    sighed = at + 1 < len(morphemes) and morphemes[at + 1].lemma == "と"  # 変わるなと思う
    return verb.pos[0] == "動詞" and verb.pos[5].startswith(("終止形", "連体形")) and not sighed


def _cancel_after_shika(morphemes: Sequence[Morpheme], traits: list[int]) -> None:
    """平日しか開けない says what 平日だけ開ける does."""
    limited = False
    for at, morpheme in enumerate(morphemes):
        if morpheme.lemma in ("しか", "。"):
            limited = morpheme.lemma == "しか"
        elif limited and traits[at] & Trait.DENIED:
            traits[at] &= ~Trait.DENIED
            limited = False


def _mark_reach(morphemes: Sequence[Morpheme], traits: list[int]) -> None:
    """Give each denial the reach that a word before it in its clause says."""
    reach = 0
    for at, morpheme in enumerate(morphemes):
        if traits[at] & Trait.DENIED:
            traits[at] |= reach
            reach = 0
        elif _ends_clause(morphemes, at):
            reach = 0
        elif morpheme.lemma in _WHOLES or morpheme.lemma in _REACHES or morpheme.lemma in _LEASTS:
            reach = _reach(morpheme.lemma, morphemes[at + 1 : at + 4]) or reach


def _reach(lemma: str, following: Sequence[Morpheme]) -> int:
    if lemma in _LEASTS:
        following = list(itertools.dropwhile(lambda m: m.pos[0] == "接尾辞" or "助数詞" in m.pos[2], following))
    particles = "".join(m.surface for m in itertools.takewhile(lambda m: m.pos[0] in ("助詞", "助動詞"), following))
    if lemma in _LEASTS:
        return Trait.WHOLLY_DENIED if particles.endswith("も") else 0
    if lemma in _WHOLES and particles.endswith(("は", "しも")):
        return Trait.PARTLY_DENIED
    if lemma == "其れ":
        return Trait.MOSTLY_DENIED if particles.startswith("ほど") else 0
    is_adverb = particles in ("", "に", "には", "と")  # 余りを is a noun
    return _REACHES.get(lemma, 0) if is_adverb or lemma == "一切" else 0


def _ends_clause(morphemes: Sequence[Morpheme], at: int) -> bool:
    morpheme = morphemes[at]
    if morpheme.lemma == "、":
        return at > 0 and morphemes[at - 1].pos[0] in ("動詞", "形容詞", "助動詞")
    return morpheme.lemma == "。" or (morpheme.pos[1] == "接続助詞" and morpheme.lemma not in ("て", "で"))
