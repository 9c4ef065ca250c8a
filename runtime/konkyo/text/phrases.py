"""A bunsetsu as the models see it: its content words, and what its particles and endings say about them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


class Group(NamedTuple):
    """Morphemes that count as one word: a single one, a value, or a glossary term. `force` has traits."""

    morphemes: tuple[Morpheme, ...]
    value: Value | None = None
    term: str | None = None
    force: int = 0


class Word(NamedTuple):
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


@dataclass(frozen=True, slots=True)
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

    def without(self, ranges: Sequence[Range]) -> "Phrase | None":
        """The phrase with every morpheme that a range touches taken out, or None if nothing is left."""
        groups: list[Group] = []
        for group in self.groups:
            kept = [m for m in group.morphemes if not any(start < m.end and m.start < end for start, end in ranges)]
            groups += [group] if len(kept) == len(group.morphemes) else [Group((m,), force=group.force) for m in kept]
        return build_phrase(groups)


def build_phrase(groups: Sequence[Group]) -> Phrase | None:
    """A phrase from its groups, less the whitespace at its ends; None if it is all whitespace."""
    filled = [i for i, group in enumerate(groups) if not group.morphemes[0].blank]
    if not filled:
        return None
    groups = groups[filled[0] : filled[-1] + 1]
    content: list[bool] = []
    for group in groups:
        content.append(_is_content(group, after_content=any(content)))
    grammar = _grammar(groups, content)
    content[0] |= not any(content)

    segments: list[str] = []
    words: list[Word] = []
    for i, group in enumerate(groups):
        text = group.term or "".join([m.surface for m in group.morphemes])
        if content[i]:
            traits = grammar | _end_of_range(groups, content, i) | (0 if any(content[i + 1 :]) else Trait.HEAD)
            words.append(_word(group, text, traits, len(segments), _foreign(groups, i)))
        if content[i] or i == 0 or content[i - 1]:
            segments.append(text)
        else:
            segments[-1] += text
    start, end = groups[0].morphemes[0].start, groups[-1].morphemes[-1].end
    endings = [group.morphemes[0].lemma for group, is_content in zip(groups, content, strict=True) if not is_content]
    key = "\n".join([*segments, *endings, *[f"\t{word.segment} {word.lemma}" for word in words]])
    return Phrase(start, end, tuple(groups), tuple(segments), tuple(words), tuple(endings), key)


def _is_content(group: Group, after_content: bool) -> bool:
    if group.value or group.term:
        return True
    m = group.morphemes[0]
    if m.blank or m.pos[0] in ("助詞", "助動詞") or m.lemma == "御":
        return False
    if m.pos[0] == "補助記号":
        return not all(unicodedata.category(c)[0] == "P" or c in "~〜" for c in m.surface)
    return not (after_content and m.lemma in _AUXILIARY_VERBS)


def _grammar(groups: Sequence[Group], content: Sequence[bool]) -> int:
    traits = 0
    for group, is_content in zip(groups, content, strict=True):
        m = group.morphemes[0]
        if m.lemma in NEGATIONS:
            traits ^= Trait.NEGATED  # two cancel, as in なければならない
        if m.pos[0] in ("動詞", "形容詞", "助動詞"):
            traits |= Trait.PREDICATE
        if not is_content or m.lemma in _AUXILIARY_VERBS:
            traits |= _GRAMMAR.get(m.lemma, 0)
        traits ^= group.force & Trait.DENIED
        traits |= group.force & ~Trait.DENIED
    return traits


def _end_of_range(groups: Sequence[Group], content: Sequence[bool], at: int) -> int:
    """9時〜17時 says what 9時から17時まで does. Away from a value or a second word, 〜 only draws out a sound."""
    traits = 0
    for step, trait in ((1, Trait.KARA), (-1, Trait.MADE)):
        if 0 <= at + step < len(groups) and groups[at + step].morphemes[0].surface in _TILDES:
            other = at + 2 * step
            if groups[at].value or (0 <= other < len(groups) and content[other]):
                traits |= trait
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
    return "".join(m.surface for group in groups[first : last + 1] for m in group.morphemes)


def _word(group: Group, text: str, traits: int, segment: int, foreign: str) -> Word:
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
    return Word(lemma, reading, m.synonyms, None, traits, segment, "".join(KANJI.findall(text)), m.spelling, foreign)
