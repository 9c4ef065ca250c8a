"""A text as a classifier reads it: in windows, whose scores are averaged by their length."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from konkyo.scorers.masking import Masker, Tokens
from konkyo.text.stretches import stretches


class Window(NamedTuple):
    """The weights of a text's windows sum to 1."""

    start: int
    end: int
    weight: float


def cut_windows(text: str, masker: Masker, tokens: int) -> list[Window]:
    """Windows that cover the text, each of `tokens` at most with the special ones. A text that fits is one window."""
    room = tokens - masker.template.single_overhead
    if masker.tokens(text) <= room and masker.count(text) <= room:
        return [Window(0, len(text), 1.0)]
    ranges, start = [], 0
    while start < len(text):
        ranges.append((start, start := start + _first_window(text[start:], masker, room)))
    counts = [masker.count(text[start:end]) for start, end in ranges]
    return [Window(*place, count / sum(counts)) for place, count in zip(ranges, counts, strict=True) if count]


def _first_window(text: str, masker: Masker, room: int) -> int:
    """Its length. Linking is slow, so it is cut by tokens, and cut again only if its entities do not fit as well."""
    limit = room
    while True:
        _, end = next(stretches(text, masker.tokens, limit))
        if limit <= 1 or (count := masker.count(text[:end])) <= room:
            return end
        limit = max(1, min(limit, masker.tokens(text[:end])) * room // count)


def inputs(ids: Sequence[int], masker: Masker) -> list[Tokens]:
    """The model's input for a window's ids. Masks can make a full window longer: then two overlapping ones."""
    room = masker.template.window - masker.template.single_overhead
    starts = np.linspace(0, max(0, len(ids) - room), max(1, math.ceil(len(ids) / room)), dtype=int)
    return [masker.template.single(ids[start : start + room]) for start in starts]
