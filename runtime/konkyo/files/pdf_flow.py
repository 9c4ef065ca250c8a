"""From the lines of a PDF's pages to paragraphs and tables that run on across them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from konkyo.files import spelling
from konkyo.files.assembly import Paragraph, Part, Table, flatten
from konkyo.files.pdf_lines import Box, Line, reading_order

_MARGIN = 0.12  # of the page's height, where running heads are looked for
_HEADING_SIZE = 1.15  # times the body's
_PAGE_NUMBER = re.compile(r"\W*(?:p|page)?\W*(\d{1,4})\s*(?:(?:/|of)\s*\d+)?\s*(?:ページ|頁)?\W*", re.IGNORECASE)
_NUMBER_AT_EDGE = re.compile(r"^\W*(\d{1,4})\s|\s(\d{1,4})\W*(?:/\s*\d+|ページ|頁)?\W*$")
_SENTENCE_END = re.compile(r"[。！？.!?](?: <[^<>]*>)?$")
_OPENING = re.compile(r"[(（][^)）]+[)）]$|[・①-⒛]|[(（]\w{1,3}[)）]")


@dataclass
class Page:
    """`sheet` is the paper, turned by `turns` as the lines are."""

    number: int
    sheet: Box
    turns: int
    lines: list[Line]
    tables: list[tuple[Box, Table]]


@dataclass(frozen=True)
class _Placed:
    """A line, with the room that was left after it (None if that is unknown) and its page's usual gap."""

    line: Line
    page: int
    room: float | None
    leading: float


def remove_running_heads(pages: Sequence[Page]) -> None:
    """Drop the page numbers, and what stands apart in the margin and recurs there within two pages."""
    found: dict[tuple[str, int, bool], list[tuple[Page, Line]]] = defaultdict(list)
    body_size = _body_size(pages)
    for page in pages:
        for line, at_top in _marginal_lines(page):
            text = unicodedata.normalize("NFKC", line.text)
            number = _PAGE_NUMBER.fullmatch(text)
            if number:
                found["", int(number[1]) - page.number, at_top].append((page, line))
            elif line.size < _HEADING_SIZE * body_size:
                found[text, 0, at_top].append((page, line))
                for counted in _NUMBER_AT_EDGE.finditer(text):  # a head that holds the page number
                    rest = text[: counted.start()] + "#" + text[counted.end() :]
                    found[rest, int(counted[1] or counted[2]) - page.number, at_top].append((page, line))
    for (text, offset, _), places in found.items():
        numbers = {page.number for page, _ in places}
        for page, line in places:
            recurs = any(page.number + step in numbers for step in (-2, -1, 1, 2))
            if (recurs or (text, offset) == ("", 0)) and line in page.lines:
                page.lines.remove(line)


def flow(pages: Sequence[Page]) -> Iterator[Part]:
    body_size = _body_size(pages)
    sizes = {round(line.size) for page in pages for line in page.lines if line.size >= _HEADING_SIZE * body_size}
    ranks = {size: rank for rank, size in enumerate(sorted(sizes, reverse=True), 1)}
    for group in _groups(pages):
        if isinstance(group, list):
            yield group
            continue
        first = group[0]
        text = join_lines([placed.line for placed in group])
        is_heading = first.line.size >= _HEADING_SIZE * body_size and len(group) <= 2 and not text.endswith("。")
        if is_heading:
            yield Paragraph(text, "heading", ranks[round(first.line.size)], first.page)
        else:
            yield Paragraph(text, page=first.page)


def join_lines(lines: Sequence[Line], width: float = 0) -> str:
    """In a cell of this `width`, a line that is far from full was ended on purpose, and a space marks the place."""
    text = lines[0].text if lines else ""
    for last, line in pairwise(lines):
        is_short = last.box.width + line.first_word + 2.5 * last.size < width
        if last.spaced or is_short or spelling.starts_item(line.text):
            text += " "
        elif not re.search(r"\S[-/]$", last.text):
            text += spelling.wrap_gap(spelling.spell_effects(last.text), spelling.spell_effects(line.text))
        text += line.text
    return re.sub("^[•◦▪・] ?", spelling.BULLET, spelling.spell_effects(text))


def _body_size(pages: Sequence[Page]) -> float:
    characters: Counter[float] = Counter()
    for page in pages:
        for line in page.lines:
            characters[round(line.size, 1)] += len(line.text)
    return max(characters, key=characters.__getitem__, default=0.0)


def _leading(lines: Sequence[Line]) -> float:
    """The usual gap between the lines of a paragraph."""
    gaps = sorted(
        below.box.top - line.box.bottom for line, below in pairwise(lines) if below.box.top > line.box.centre[1]
    )
    usual = gaps[len(gaps) // 4] if gaps else 0.0
    return min(usual, 1.5 * median(line.size for line in lines)) if lines else 0.0


def _marginal_lines(page: Page) -> Iterator[tuple[Line, bool]]:
    """The lines in the top or bottom margin of the paper that a gap parts from the body, and whether at the top."""
    boxes = [line.box for line in page.lines] + [box for box, _ in page.tables]
    leading = 0.0 if page.turns else _leading(page.lines)
    for at_top in (True, False):
        turns = -page.turns + (0 if at_top else 2)
        sheet = page.sheet.turned(turns)
        turned = [box.turned(turns) for box in boxes]
        order = sorted(range(len(boxes)), key=lambda index: turned[index].top)
        pending: list[Line] = []
        for place, index in enumerate(order):
            box = turned[index]
            if index >= len(page.lines) or box.bottom > sheet.top + _MARGIN * sheet.height:
                break
            pending.append(page.lines[index])
            gap = turned[order[place + 1]].top - box.bottom if place + 1 < len(order) else sheet.height
            if gap > leading + 0.3 * box.height or _PAGE_NUMBER.fullmatch(page.lines[index].text):
                yield from ((line, at_top) for line in pending)
                pending = []
                if gap > leading + 0.3 * box.height:
                    break


def _groups(pages: Sequence[Page]) -> list[tuple[_Placed, ...] | Table]:
    """The lines of each paragraph, and the tables, in order."""
    groups: list[tuple[_Placed, ...] | Table] = []
    for page in pages:
        leading = _leading(page.lines)
        for place, index in enumerate(_order(page)):
            last = groups[-1] if groups else None
            if index >= len(page.lines):
                table = page.tables[index - len(page.lines)][1]
                if place == 0 and isinstance(last, list) and _width(last) == _width(table):
                    _continue_table(last, table)
                else:
                    groups.append(table)
                continue
            placed = _Placed(page.lines[index], page.number, _room(page.lines[index], page), leading)
            if isinstance(last, tuple) and _runs_on(last, placed):
                groups[-1] = (*last, placed)
            else:
                groups.append((placed,))
    return groups


def _order(page: Page) -> list[int]:
    """Indices into the lines followed by the tables. A table stands before the first line that is below it."""
    boxes = [line.box for line in page.lines] + [box for box, _ in page.tables]
    drawn = list(range(len(page.lines)))
    for table in range(len(page.lines), len(boxes)):
        below = [place for place, index in enumerate(drawn) if boxes[index].top >= boxes[table].bottom - 1]
        drawn.insert(below[0] if below else len(drawn), table)
    return [drawn[place] for place in reading_order([boxes[index] for index in drawn])]


def _room(line: Line, page: Page) -> float | None:
    """The distance to the edge at which the text around a line wraps: its column's, or else the page's."""
    beside = [other.box for other in page.lines if other.box.gap_across(line.box) < 0]
    flush = [box.right for box in beside if abs(box.right - line.box.right) < 1.2 * line.size]
    longer = [box.right for box in beside if box.right - line.box.right >= 1.2 * line.size]
    if len(flush) >= 2 and len(flush) > 2 * len(longer) and line.box.width >= 10 * line.size:
        return max(median(flush) - line.box.right, 0)
    rights = sorted(box.right for box in beside) or [line.box.right]
    edge = rights[-1 - len(rights) // 10]  # a few lines hang into the margin
    indent = min(other.box.left for other in page.lines) - page.sheet.left
    margin = max(indent + 2 * line.size, 0.15 * page.sheet.width)
    if edge >= page.sheet.right - margin or len([right for right in rights if abs(right - edge) < line.size]) >= 3:
        return edge - line.box.right if line.box.width >= 8 * line.size else None
    return None


def _runs_on(paragraph: tuple[_Placed, ...], following: _Placed) -> bool:
    """Whether a paragraph's last line ended only because it was full."""
    last = paragraph[-1]
    line, after = last.line, following.line
    if last.room is None or abs(line.size - after.size) > 0.1 * line.size or spelling.starts_item(after.text):
        return False
    is_below = last.page == following.page and after.box.top > line.box.centre[1]
    if is_below and after.box.top - line.box.bottom > last.leading + 0.6 * line.size:
        return False
    if is_below and line.box.gap_across(after.box) > 0 and after.box.left > line.box.left:
        return False
    shift = after.box.left - line.box.left
    if _SENTENCE_END.search(line.text):
        is_aligned = abs(shift) < 0.6 * line.size or (len(paragraph) == 1 and abs(shift) < 2.5 * line.size)
        return last.room < after.first_word and is_aligned and not _OPENING.match(after.text)
    if _OPENING.match(after.text) and last.room >= line.size and not line.text.endswith("、"):
        return last.room < 2 * line.size and after.text[0] in "(（"
    # A line also ends early to keep a bracket or a full stop with its neighbour.
    return last.room < after.first_word + 2.2 * line.size


def _width(table: Table) -> int:
    return max(cell.columns.stop for cell in table)


def _continue_table(table: Table, rest: Table) -> None:
    """Add the rows from the next page, less the header rows that are repeated there."""

    def row_text(cells: Table, row: int) -> list[str]:
        return [flatten(cell.content) for cell in cells if row in cell.rows]

    repeated = 0
    while row_text(rest, repeated) and row_text(rest, repeated) == row_text(table, repeated):
        repeated += 1
    if not row_text(rest, repeated):
        repeated = 0  # the same table twice is not a header
    shift = max(cell.rows.stop for cell in table) - repeated
    for cell in rest:
        if cell.rows.stop > repeated:
            table.append(replace(cell, rows=range(max(cell.rows.start, repeated) + shift, cell.rows.stop + shift)))
