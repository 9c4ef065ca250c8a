"""A bunsetsu as the models see it: its content words, and what its particles and endings say about them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from konkyo.core.spans import Range
from konkyo.text.grammar import NEGATIONS, is_negative_word
from konkyo.text.morphemes import KANJI, Morpheme
from konkyo.text.traits import Trait
from konkyo.text.values.value import Value

_KATAKANA = re.compile("[ァ-ヶー]+")
_TILDES = ("〜", "~")

_PARTS_OF_SPEECH = {
    "名詞": Trait.NOUN, "代名詞": Trait.PRONOUN, "動詞": Trait.VERB, "形容詞": Trait.ADJECTIVE,
    "形状詞": Trait.ADJECTIVE, "副詞": Trait.ADVERB, "接頭辞": Trait.AFFIX, "接尾辞": Trait.AFFIX,
    "記号": Trait.SYMBOL, "補助記号": Trait.SYMBOL,
}  # fmt: skip
_VALUES = {
    "at_most": Trait.AT_MOST, "below": Trait.BELOW, "at_least": Trait.AT_LEAST, "above": Trait.ABOVE,
    "yes": Trait.YES, "no": Trait.NO,
}  # fmt: skip
# What a function word says about its phrase, by lemma.
_GRAMMAR = {
    "た": Trait.PAST, "れる": Trait.PASSIVE, "られる": Trait.PASSIVE, "せる": Trait.CAUSATIVE,
    "させる": Trait.CAUSATIVE, "出来る": Trait.CAN, "下さる": Trait.REQUEST, "たい": Trait.WISH, "ば": Trait.IF,
    "か": Trait.QUESTION, "?": Trait.QUESTION, "、": Trait.COMMA, ",": Trait.COMMA, "。": Trait.FULL_STOP,
    ":": Trait.COLON, "が": Trait.GA, "は": Trait.WA, "を": Trait.WO, "に": Trait.NI, "へ": Trait.NI, "で": Trait.DE,
    "と": Trait.TO, "や": Trait.TO, "の": Trait.NO_, "も": Trait.MO, "から": Trait.KARA, "まで": Trait.MADE,
    "より": Trait.YORI, "のみ": Trait.ONLY, "だけ": Trait.ONLY, "しか": Trait.ONLY, "て": Trait.TE,
}  # fmt: skip
_AUXILIARY_VERBS = frozenset("為る 居る おる 有る 御座る 頂く 下さる 致す 成る 出来る 仕舞う 無い かねる".split())
LIGHT_WORDS = _AUXILIARY_VERBS | frozenset("来る 行く 事 こと 所 ところ 物 もの 様 よう".split())
_QUESTION_WORDS = frozenset("何 何時 いつ 何処 どこ 誰 どなた どれ どちら どの どう どんな 何故 なぜ 幾ら 幾つ".split())


@dataclass(slots=True, unsafe_hash=True)
class Group:
    """Morphemes that count as one word: a single one, a value, or a glossary term. `force` has traits."""

    morphemes: tuple[Morpheme, ...]
    value: Value | None = None
    term: str | None = None
    force: int = 0


@dataclass(slots=True, unsafe_hash=True)
class Word:
    """A content word. `traits` holds its own and its phrase's; `segment` is its index in `Phrase.segments`.

    `kanji` are those that it is written with, which its lemma may not keep; `spelling` is as in `Morpheme`.
    `foreign` is its Latin letters or the whole run of katakana that it is in, since Sudachi cuts up unknown names.
    """

    lemma: str
    reading: str
    synonyms: tuple[int, ...]
    value: Value | None
    traits: int
    segment: int
    kanji: str = ""
    spelling: str = ""
    foreign: str = ""


@dataclass(slots=True, unsafe_hash=True)
class Phrase:
    """`segments` is its text, cut at the edges of the words. There is always at least one word.

    `endings` are the lemmas of its other morphemes.
    """

    start: int
    end: int
    groups: tuple[Group, ...]
    segments: tuple[str, ...]
    words: tuple[Word, ...]
    endings: tuple[str, ...]
    key: str  # equal for phrases that the encoder cannot tell apart

    @property
    def traits(self) -> int:
        return self.words[-1].traits

    def is_touched_by(self, ranges: Sequence[Range]) -> bool:
        return any(start < self.end and self.start < end for start, end in ranges)

    def without(self, ranges: Sequence[Range]) -> "Phrase | None":
        """The phrase with every morpheme that a range touches taken out, or None if nothing is left."""
        groups: list[Group] = []
        for group in self.groups:
            kept = [m for m in group.morphemes if not any(start < m.end and m.start < end for start, end in ranges)]
            groups += [group] if len(kept) == len(group.morphemes) else [Group((m,), force=group.force) for m in kept]
        return build_phrase(groups)


def build_phrase(groups: Sequence[Group]) -> Phrase | None:
    """A phrase from its groups, less the whitespace at its ends; None if it is all whitespace."""
    while groups and groups[0].morphemes[0].blank:
        groups = groups[1:]
    while groups and groups[-1].morphemes[0].blank:
        groups = groups[:-1]
    if not groups:
        return None
    places, grammar = _content_and_grammar(groups)

    segments: list[str] = []
    words: list[Word] = []
    endings: list[str] = []
    word_keys: list[str] = []
    after_ending = False
    for at, group in enumerate(groups):
        first = group.morphemes[0]
        text = group.term or (first.surface if len(group.morphemes) == 1 else _surface(group))
        if at in places:
            traits = grammar | Trait.HEAD if at == places[-1] else grammar
            word = _word(groups, at, text, traits | _end_of_range(groups, places, at), len(segments))
            words.append(word)
            word_keys.append(f"\t{word.segment} {word.lemma}")
            segments.append(text)
            after_ending = False
        else:
            endings.append(first.lemma)
            segments.append(segments.pop() + text if after_ending else text)
            after_ending = True
    start, end = groups[0].morphemes[0].start, groups[-1].morphemes[-1].end
    key = "\n".join(segments + endings + word_keys)
    return Phrase(start, end, tuple(groups), tuple(segments), tuple(words), tuple(endings), key)


def _content_and_grammar(groups: Sequence[Group]) -> tuple[list[int], int]:
    """The places of a phrase's words, of which there is one at least, and the traits that they all have."""
    places: list[int] = []
    traits = 0
    for at, group in enumerate(groups):
        m = group.morphemes[0]
        is_content = group.value or group.term or _is_content(m, after_content=bool(places))
        if is_content:
            places.append(at)
        if not is_content or m.lemma in _AUXILIARY_VERBS:
            traits |= _GRAMMAR.get(m.lemma, 0)
        if m.lemma in NEGATIONS:
            traits ^= Trait.NEGATED  # two cancel, as in なければならない
        if m.pos[0] in ("動詞", "形容詞", "助動詞"):
            traits |= Trait.PREDICATE
        if group.force:
            traits ^= group.force & Trait.DENIED
            traits |= group.force & ~Trait.DENIED
    return places or [0], traits


def _is_content(m: Morpheme, after_content: bool) -> bool:
    if m.pos[0] in ("助詞", "助動詞") or m.lemma == "御" or m.blank:
        return False
    if m.pos[0] == "補助記号":
        return not all(unicodedata.category(c)[0] == "P" or c in _TILDES for c in m.surface)
    return not (after_content and m.lemma in _AUXILIARY_VERBS)


def _surface(group: Group) -> str:
    return "".join([m.surface for m in group.morphemes])


def _end_of_range(groups: Sequence[Group], places: Sequence[int], at: int) -> int:
    """9時〜17時 says what 9時から17時まで does. Away from a value or a second word, 〜 only draws out a sound."""
    traits = 0
    if at + 1 < len(groups) and groups[at + 1].morphemes[0].surface in _TILDES:
        traits |= Trait.KARA if groups[at].value or at + 2 in places else 0
    if at and groups[at - 1].morphemes[0].surface in _TILDES:
        traits |= Trait.MADE if groups[at].value or at - 2 in places else 0
    return traits


def _foreign(groups: Sequence[Group], at: int) -> str:
    surface = groups[at].morphemes[0].surface
    if not _KATAKANA.fullmatch(surface):
        return surface if surface.isascii() else ""
    first, last = at, at
    while first and _KATAKANA.fullmatch(groups[first - 1].morphemes[-1].surface):
        first -= 1
    while last + 1 < len(groups) and _KATAKANA.fullmatch(groups[last + 1].morphemes[0].surface):
        last += 1
    return "".join(map(_surface, groups[first : last + 1]))


def _word(groups: Sequence[Group], at: int, text: str, traits: int, segment: int) -> Word:
    group = groups[at]
    if group.term:
        negative = Trait.NEGATIVE if is_negative_word(group.term) else 0
        return Word(group.term, "", (), None, traits | Trait.NOUN | negative, segment)
    if value := group.value:
        mark = _VALUES.get(str(value.amount), 0) if value.dimension == "mark" else 0
        return Word(text, "", (), value, traits | Trait.VALUE | _VALUES.get(value.bound, 0) | mark, segment)
    m = group.morphemes[0]
    traits |= Trait.NAME if m.pos[1] == "固有名詞" else _PARTS_OF_SPEECH.get(m.pos[0], Trait.OTHER)
    if m.lemma in LIGHT_WORDS:
        traits |= Trait.LIGHT
    if m.lemma in _QUESTION_WORDS or m.lemma.startswith("何"):
        traits |= Trait.QUESTION_WORD
    if is_negative_word(m.lemma):
        traits |= Trait.NEGATIVE
    # Sudachi reads every symbol as キゴウ, and rewrites numerals.
    literal = traits & Trait.SYMBOL or m.pos[1] == "数詞"
    lemma, reading = (text, "") if literal else (m.lemma, m.reading)
    kanji = "".join(KANJI.findall(text))
    foreign = "" if kanji else _foreign(groups, at)
    return Word(lemma, reading, m.synonyms, None, traits, segment, kanji, m.spelling, foreign)
