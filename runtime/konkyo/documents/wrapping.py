"""Joins the lines that were broken only to fit a page."""

import itertools
import re
from collections.abc import Iterator

from konkyo.core.spans import Range
from konkyo.documents.edits import squeezed
from konkyo.documents.lines import NO_BREAK, Line, line_ranges, read_lines, width
from konkyo.files.blocks import Document

_WRAPPED_WIDTH = 40  # columns; narrower wrapping shows only against the other document
_GOES_ON = re.compile(r"(?:[、，]|[^ぁ-ん][はをがの]|ので|ため)$")
_ENDING = re.compile(r"[ぁぃぅぇぉっゃゅょんをー、。]|ま[すせし][^ぁ-ん]|ません|せん。|ない。|[で]?す。")
_CLOSED = re.compile(r"(?:[。｡．！？!?）)」』]|[でま]す|ません|さい)$")
_WORD = re.compile(r"[^\s\u200b\ufeff\xad]+")
# Characters on each side of a line break: to look it up in the other document, and to know it for one that both have.
_NEAR, _FAR = 5, 40


def unwrap(a: Document, b: Document) -> tuple[str, str]:
    """The two texts, of the same lengths as before, with a filler for each line break that only wraps.

    No guess is right at every width. So a line is also joined wherever the other document runs on, and then text that
    both have is cut alike in both.
    """
    first, second = (_filled(document.text, dict.fromkeys(_wraps(document), NO_BREAK)) for document in (a, b))
    return _filled(first, _run_on(first, second)), _filled(second, _run_on(second, first))


def _wraps(document: Document) -> Iterator[Range]:
    lines = read_lines(document.text, document.blocks)
    widths = [width(line.plain) for line in lines]
    page = max(_WRAPPED_WIDTH, max(widths, default=0) - 4)
    for (before, line), columns in zip(itertools.pairwise(lines), widths, strict=False):
        broken = len(document.text[before.end : line.start + 1].splitlines()) > 1
        if not broken or line.block is not before.block or line.cell:
            continue
        typeset = line.block and line.block.page  # a page's lines end where it does
        if typeset or _goes_on(before, line, columns >= page, page):
            yield before.end, line.start


def _goes_on(before: Line, line: Line, fills_page: bool, page: int) -> bool:
    if line.style or line.after_gap or line.kind in ("attribute", "footnote"):
        return False
    if _GOES_ON.search(before.plain[-3:]):
        return True
    if _CLOSED.search(before.plain[-3:]):
        return False
    if _ENDING.match(line.plain):
        return True
    return fills_page and before.kind != "attribute" and ("。" in line.plain or width(line.plain) >= page)


def _run_on(text: str, other: str) -> dict[Range, str]:
    """The line breaks of a text that the other has amid a line, each with the filler that makes them alike."""
    characters, breaks = _line_breaks(text)
    characters_of_other, breaks_of_other = _line_breaks(other)
    shared = {_around(characters_of_other, at, _FAR) for at in breaks_of_other}
    breaks = {at: gap for at, gap in breaks.items() if _around(characters, at, _FAR) not in shared}
    wanted = {_around(characters, at, _NEAR) for at in breaks}

    fillers = {}
    at = end = 0
    for word in _WORD.finditer(other):
        gap = other[end : word.start()].strip(NO_BREAK)
        parted = "\t" in gap or at in breaks_of_other
        for inside in range(at + parted, at + len(word[0])):
            around = _around(characters_of_other, inside, _NEAR)
            if around in wanted:
                fillers[around] = " " if gap and inside == at else NO_BREAK
        at, end = at + len(word[0]), word.end()
    found = {gap: fillers.get(_around(characters, at, _NEAR)) for at, gap in breaks.items()}
    return {gap: filler for gap, filler in found.items() if filler and "\t" not in text[slice(*gap)]}


def _line_breaks(text: str) -> tuple[str, dict[int, Range]]:
    """A text without its blanks, and its line breaks by how many characters precede each."""
    breaks = {}
    count = 0
    for (start, end), (following, _) in itertools.pairwise(line_ranges(text)):
        count += len(squeezed(text[start:end]))
        breaks[count] = end, following
    return squeezed(text), breaks


def _around(characters: str, at: int, reach: int) -> tuple[str, str]:
    return characters[max(0, at - reach) : at], characters[at : at + reach]


def _filled(text: str, fillers: dict[Range, str]) -> str:
    pieces = []
    end = 0
    for (start, following), filler in sorted(fillers.items()):
        pieces += [text[end:start], filler.ljust(following - start, NO_BREAK)]
        end = following
    return "".join(pieces) + text[end:]
