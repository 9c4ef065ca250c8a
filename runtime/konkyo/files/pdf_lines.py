"""From the glyphs of a PDF page to its lines, in the order in which they are read.

Coordinates are turned so that text runs to the right and lines go down: vertical writing needs no code of its own.
Distances are in ems, the height of the line that they are measured from.
"""

import heapq
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from konkyo.files import spelling

RULE_WIDTH = 3  # in points; a thicker filled rectangle is shading

_KANA = re.compile(r"[ぁ-ヿ\s]+")
_KANJI = re.compile(r"[々〆\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
# The gap that is a space between two Latin glyphs, a Latin and a Japanese one (which are set apart), and two Japanese.
_SPACE_WIDTHS = (0.15, 0.7, 0.45)
_RUBY_SIZE = 0.65  # ruby is set at half the size of its base


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def turned(self, quarters: int) -> "Box":
        """Turned to the left about the origin."""
        box = self
        for _ in range(quarters % 4):
            box = Box(box.top, -box.right, box.bottom, -box.left)
        return box

    def gap_across(self, other: "Box") -> float:
        """The horizontal gap, which is negative where one is above the other."""
        return max(self.left, other.left) - min(self.right, other.right)

    def gap_down(self, other: "Box") -> float:
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def is_level_with(self, other: "Box") -> bool:
        return -self.gap_down(other) > 0.5 * min(self.height, other.height)


class Glyph(NamedTuple):
    text: str
    box: Box
    struck: bool = False
    link: str = ""  # the address of a link that ends with it, as it is spelled


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    box: Box
    size: float
    first_word: float  # the width that the line before would have needed to take it
    spaced: bool = False  # it ends in a space


def enclose(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def writing_direction(glyphs: Sequence[Glyph]) -> int:
    """The quarter turns that make most glyphs follow the one before to the right. 1 is vertical writing."""
    steps = Counter({0: 1})
    for first, second in pairwise(glyphs):
        across = second.box.centre[0] - first.box.centre[0]
        down = second.box.centre[1] - first.box.centre[1]
        if abs(across) + abs(down) > 1.5 * max(first.box.width, first.box.height):
            continue
        if abs(down) > abs(across):
            steps[1 if down > 0 else 3] += 1
        else:
            steps[0 if across >= 0 else 2] += 1
    return steps.most_common(1)[0][0]


def mark_struck(glyphs: Sequence[Glyph], rules: Sequence[Box]) -> list[Glyph]:
    """Mark the glyphs that a rule runs through. An underline lies lower."""
    strokes = sorted((rule for rule in rules if rule.height < 0.25 * rule.width), key=lambda rule: rule.centre[1])
    strokes = [stroke for stroke in strokes if stroke.height < RULE_WIDTH]
    heights = [stroke.centre[1] for stroke in strokes]
    marked = []
    for glyph in glyphs:
        box = glyph.box
        first = bisect_right(heights, box.top + 0.3 * box.height)
        last = bisect_right(heights, box.bottom - 0.22 * box.height)
        struck = any(stroke.left < box.centre[0] < stroke.right for stroke in strokes[first:last])
        marked.append(glyph._replace(struck=True) if struck and not glyph.text.isspace() else glyph)
    return marked


def find_lines(glyphs: Sequence[Glyph], reach: float = math.inf) -> list[Line]:
    """The lines without their ruby, in the order in which they are drawn. A gap of `reach` points ends a line."""
    runs, crosswise = _take_crosswise(_runs(glyphs, reach))
    runs = [run for run in runs if any(glyph.text.strip() for glyph in run)]
    lines = [_line(run) for run in _merge_level(_without_ruby(runs))]
    return lines + crosswise


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """As drawn, which keeps columns apart, except that nothing comes before what stands above it."""
    left, top, right, bottom = np.array(boxes).reshape(-1, 4).T
    middle = (top + bottom) / 2
    above = (left[:, None] < right) & (left < right[:, None]) & (middle[:, None] < middle)
    waiting = above.sum(axis=0)
    ready: list[int] = np.flatnonzero(waiting == 0).tolist()
    order = []
    while ready:
        index = heapq.heappop(ready)
        order.append(index)
        waiting -= above[index]
        for freed in np.flatnonzero(above[index] & (waiting == 0)).tolist():
            heapq.heappush(ready, freed)
    return order


def _runs(glyphs: Sequence[Glyph], reach: float) -> list[list[Glyph]]:
    """Glyphs that are drawn one after another along a line."""
    runs: list[list[Glyph]] = []
    for glyph in glyphs:
        last = runs[-1][-1].box if runs else None
        if last and _follows(last, glyph.box) and last.gap_across(glyph.box) < reach:
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return runs


def _follows(last: Box, box: Box) -> bool:
    if abs(box.left - last.left) < 0.1 * last.width:  # drawn twice for bold, or two digits across a vertical line
        return box.gap_down(last) < 0.1 * last.width and box.height + last.height < 1.5 * last.width
    return box.left > last.left and box.is_level_with(last)


def _take_crosswise(runs: list[list[Glyph]]) -> tuple[list[list[Glyph]], list[Line]]:
    """Text that is written across the page's direction, as in a figure, comes as a chain of single glyphs."""
    chains: list[list[list[Glyph]]] = []
    for run in runs:
        last = chains[-1][-1] if chains else []
        if len(run) == len(last) == 1 and _are_stacked(last[0].box, run[0].box):
            chains[-1].append(run)
        else:
            chains.append([run])
    along = []
    crosswise = []
    for chain in chains:
        text = "".join(run[0].text for run in chain).strip()
        if len(chain) == 1:
            along.append(chain[0])
        elif text:
            box = enclose([run[0].box for run in chain])
            crosswise.append(Line(text, box, box.width, box.width))
    return along, crosswise


def _are_stacked(first: Box, second: Box) -> bool:
    return (
        first.gap_across(second) < 0 and not first.is_level_with(second) and first.gap_down(second) < 0.15 * first.width
    )


def _without_ruby(runs: list[list[Glyph]]) -> list[list[Glyph]]:
    kanji = [glyph.box for run in runs for glyph in run if _KANJI.match(glyph.text)]
    kept = []
    for run in runs:
        if _KANA.fullmatch("".join(glyph.text for glyph in run)):
            box = enclose([glyph.box for glyph in run])
            if any(_is_ruby_of(box, base) for base in kanji):
                continue
        kept.append(run)
    return kept


def _is_ruby_of(ruby: Box, base: Box) -> bool:
    is_small = ruby.height < _RUBY_SIZE * base.height
    return is_small and abs(base.top - ruby.bottom) < 0.35 * base.height and ruby.gap_across(base) < 0


def _merge_level(runs: list[list[Glyph]]) -> list[list[Glyph]]:
    """Join the pieces of a line that were drawn apart. A gutter between columns is wider than their gaps."""
    lines: list[tuple[Box, list[Glyph]]] = []
    for run in runs:
        box = enclose([glyph.box for glyph in run])
        pieces = [index for index, (other, _) in enumerate(lines) if _are_one_line(box, other)]
        if not pieces:
            lines.append((box, run))
            continue
        glyphs = [glyph for index in pieces for glyph in lines[index][1]] + run
        glyphs.sort(key=lambda glyph: round(glyph.box.left, 1))
        lines[pieces[0]] = (enclose([glyph.box for glyph in glyphs]), glyphs)
        for index in reversed(pieces[1:]):
            del lines[index]
    return [glyphs for _, glyphs in lines]


def _are_one_line(first: Box, second: Box) -> bool:
    low, high = sorted((first.height, second.height))
    is_label = min(first.width, second.width) < 4 * low
    reach = (1.2 if is_label else 0.5) * low
    return first.is_level_with(second) and first.gap_across(second) < reach and high < 2.5 * low


def _line(run: list[Glyph]) -> Line:
    glyphs = run[:1] + [glyph for last, glyph in pairwise(run) if not _is_overprint(last, glyph)]
    inked = [glyph for glyph in glyphs if glyph.text.strip()]
    size = median(glyph.box.height for glyph in inked)
    baseline = median(glyph.box.bottom for glyph in inked)
    gaps = [glyph.box.left - last.box.right for last, glyph in pairwise(glyphs)]
    tracking = min(max(median(gaps), 0), 0.3 * size) if len(gaps) > 3 else 0  # justified lines are spread

    text = ""
    for index, glyph in enumerate(glyphs):
        last = glyphs[index - 1].text
        if index and last.strip() and glyph.text.strip():
            wide_sides = spelling.is_wide(last[-1]) + spelling.is_wide(glyph.text[0])
            if gaps[index - 1] - tracking > _SPACE_WIDTHS[wide_sides] * size:
                text += " "
        piece = glyph.text
        is_small = glyph.box.height < 0.8 * size and glyph.box.width < 0.45 * size
        if is_small and glyph.box.bottom < baseline - 0.25 * size:
            piece = spelling.RAISED.format(piece)
        elif is_small and glyph.box.bottom > baseline + 0.02 * size:
            piece = spelling.LOWERED.format(piece)
        text += spelling.STRUCK.format(piece) if glyph.struck else piece
        text += glyph.link

    word = re.match(r"[!-~]*", "".join(glyph.text for glyph in glyphs).lstrip())
    letters = min(len(word[0]) if word else 0, len(inked))
    first_word = inked[max(letters - 1, 0)].box.right - inked[0].box.left
    return Line(text.strip(), enclose([glyph.box for glyph in inked]), size, first_word, text.endswith(" "))


def _is_overprint(last: Glyph, glyph: Glyph) -> bool:
    across = abs(glyph.box.left - last.box.left)
    down = abs(glyph.box.top - last.box.top)
    return glyph.text == last.text and across < 0.2 * last.box.width and down < 0.2 * last.box.height
