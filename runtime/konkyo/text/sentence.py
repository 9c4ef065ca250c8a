"""A checked text and its phrases."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from konkyo.core.spans import Range
from konkyo.errors import InputError
from konkyo.text.glossary import Glossary
from konkyo.text.grammar import read_force
from konkyo.text.morphemes import Morpheme, read_morphemes
from konkyo.text.phrases import Group, Phrase, Word, build_phrase
from konkyo.text.splitters import Splitter
from konkyo.text.values.reading import find_values

# Rises with every change to the words, traits or facts that a text gives. A bundle records the one it learned from.
ANALYSIS_VERSION = 3

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSEEN = ("Cc", "Cf", "Mn", "Me")
_ENDS = ("。", ":", "】")
_CLOSING = ("括弧閉", "句点", "読点")


@dataclass(frozen=True, slots=True)
class Sentence:
    """The phrases are in order and cover all of the text but the whitespace between them."""

    text: str
    phrases: tuple[Phrase, ...]
    word_edges: tuple[int, ...] = field(init=False, compare=False)  # how many words come before each phrase, and in all

    def __post_init__(self) -> None:
        counts = [len(phrase.words) for phrase in self.phrases]
        object.__setattr__(self, "word_edges", (0, *itertools.accumulate(counts)))

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    def words_touched_by(self, ranges: Sequence[Range]) -> list[bool]:
        """For each word, whether a range touches its phrase."""
        flags = []
        for phrase in self.phrases:
            flags += [phrase.is_touched_by(ranges)] * len(phrase.words)
        return flags

    def extent(self, phrases: range) -> Range:
        """The offsets of a run of phrases."""
        return self.phrases[phrases[0]].start, self.phrases[phrases[-1]].end


def is_empty(text: str) -> bool:
    """Whether a text has nothing to see."""
    return not text[:1].isalnum() and all(c.isspace() or unicodedata.category(c) in _UNSEEN for c in text)


def check_text(text: str, limit: int, name: str = "the text", advice: str = "") -> None:
    """Refuse what cannot be analysed, before any work is done on it. `advice` is for text past the limit."""
    if not isinstance(text, str):
        raise InputError(f"{name} must be a str, not {type(text).__name__}")
    length = len(text) if len(text) > limit else max(len(text), len(unicodedata.normalize("NFKC", text)))
    if length > limit:
        raise InputError(f"{name} has {length:,} characters, and the limit is {limit:,}{advice}")
    if found := _SURROGATE.search(text):
        raise InputError(f"{name} is not valid Unicode: it has a lone surrogate at offset {found.start()}")
    if is_empty(text):
        raise InputError(f"{name} is empty")


def analyse(text: str, splitter: Splitter, glossary: Glossary | None = None) -> Sentence:
    """Split a checked text into phrases. A value or a glossary term is never cut in two."""
    morphemes = read_morphemes(text)
    joined = {first: Group(tuple(morphemes[first:end]), value) for first, end, value in find_values(morphemes)}
    for first, end, term in glossary.find(morphemes) if glossary else ():
        values = [i for i, group in joined.items() if i < end and first < i + len(group.morphemes)]
        if all(first <= i and i + len(joined[i].morphemes) <= end for i in values):  # 1日 is no term inside 11日
            joined = {i: group for i, group in joined.items() if i not in values}
            joined[first] = Group(tuple(morphemes[first:end]), term=term)

    starts = splitter.starts(morphemes)
    forces = read_force(morphemes)
    runs: list[list[Group]] = []
    done = 0
    for i, morpheme in enumerate(morphemes):
        if i < done:
            continue
        if starts[i] or i == 0 or _always_cuts(text, runs[-1], morpheme):
            runs.append([])
        group = joined.get(i) or Group((morpheme,), None, None, forces[i])
        runs[-1].append(group)
        done = i + len(group.morphemes)
    phrases = tuple(filter(None, map(build_phrase, runs)))
    if not phrases:
        raise InputError("the text is empty")
    covered = sum([phrase.end - phrase.start for phrase in phrases])
    return Sentence(text, phrases if covered == len(text) else tuple(_with_controls(text, phrases)))


def _with_controls(text: str, phrases: Sequence[Phrase]) -> Iterator[Phrase]:
    """The models read control characters as spaces, but the spans leave out only real whitespace."""
    end = 0
    for phrase in phrases:
        start = phrase.start - len(text[end : phrase.start].lstrip())
        end = max(phrase.end, len(text.rstrip())) if phrase is phrases[-1] else phrase.end
        yield phrase if (start, end) == (phrase.start, phrase.end) else replace(phrase, start=start, end=end)


def _always_cuts(text: str, run: list[Group], after: Morpheme) -> bool:
    """Where spec lines and notices end an item, in ways that the splitter's single sentences of prose never show."""
    before = run[-1].morphemes[-1]
    if not (before.blank or before.surface in _ENDS):
        return False
    if before.blank and text[before.start : before.end].strip(" "):  # a line break, a tab or a wide space
        return True
    if after.pos[0] in ("助詞", "助動詞") or after.pos[1] in _CLOSING or after.surface == "/":
        return False
    if before.blank and len(run) > 1 and not after.surface.isascii():
        return run[-2].value is not None or run[-2].morphemes[-1].surface == "/"
    return before.surface in _ENDS
