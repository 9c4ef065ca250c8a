"""Cuts a long text into stretches of a bounded size, where a reader would pause."""

import bisect
import re
import unicodedata
from collections.abc import Callable, Iterator

from konkyo.text.morphemes import Morpheme, clings, read_morphemes
from konkyo.text.phrases import Range

ANALYSED_AT_ONCE = 2000  # characters once normalised, well within what Sudachi takes
_MOST_CHARACTERS_PER_UNIT = 16
# From the best place for a cut to the worst: after a sentence, after a clause or a space, before a likely word.
_PAUSES = [
    re.compile(r"(?:[。！？!?｡]+[」』）)”]*|\.(?=\s)|[\r\n])\s*"),
    re.compile(r"[、，､\s]+"),
    re.compile(r"[ぁ-ん](?![ぁ-んー])"),
]


def stretches(text: str, size: Callable[[str], int], limit: int) -> Iterator[Range]:
    """Ranges that cover the text from end to end, each of about `limit` in `size` at most."""
    start = 0
    while start < len(text):
        rest = text[start : start + _MOST_CHARACTERS_PER_UNIT * limit]
        end = len(rest) if size(rest) <= limit else _longest(rest, size, limit)
        if start + end < len(text):
            end = _pause(text[start : start + end + 1])
        yield start, (start := start + end)


def long_morphemes(text: str, *, short: bool = False) -> list[Morpheme]:
    """`read_morphemes` for a text of any length."""
    parts = stretches(text, lambda part: len(unicodedata.normalize("NFKC", part)), ANALYSED_AT_ONCE)
    return [
        m._replace(start=start + m.start, end=start + m.end) if start else m
        for start, end in parts
        for m in read_morphemes(text[start:end], short=short)
    ]


def _longest(text: str, size: Callable[[str], int], limit: int) -> int:
    """How many of the text's first characters fit, and at least one."""
    high = limit
    while size(text[:high]) <= limit:
        high *= 2
    return max(1, bisect.bisect_right(range(1, high), limit, key=lambda end: size(text[:end])))


def _pause(text: str) -> int:
    """The best cut in the later half of the text, before its last character at the latest."""
    places = [end for end in range(max(1, len(text) // 2), len(text)) if not clings(text[end])] or [len(text) - 1]
    for pattern in _PAUSES:
        if ends := {found.end() for found in pattern.finditer(text)}.intersection(places):
            return max(ends)
    return places[-1]
