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
    if masker.count(text) <= room:
        return [Window(0, len(text), 1.0)]
    ranges = list(stretches(text, masker.count, room))
    counts = [masker.count(text[start:end]) for start, end in ranges]
    return [Window(*place, count / sum(counts)) for place, count in zip(ranges, counts, strict=True) if count]


def inputs(ids: Sequence[int], masker: Masker) -> list[Tokens]:
    """The model's input for a window's ids. Masks can make a full window longer: then two overlapping ones."""
    room = masker.template.window - masker.template.single_overhead
    starts = np.linspace(0, max(0, len(ids) - room), max(1, math.ceil(len(ids) / room)), dtype=int)
    return [masker.template.single(ids[start : start + room]) for start in starts]
