"""The linear part of a classifier: weights for a text's character n-grams, which are known only by their hashes."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.spans import Range
from konkyo.text.characters import fold

LONGEST = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing

Hashes = NDArray[np.uint32]
Integers = NDArray[np.int64]


class Characters(NamedTuple):
    """A text's folded characters, and the range of the text that each came from."""

    codes: Hashes
    starts: Integers
    ends: Integers


def read_characters(text: str) -> Characters:
    """With Latin letters in lower case, one space for each run of them, and none at either end."""
    folded, offsets = fold(text)
    codes = np.frombuffer(folded.encode("utf-32-le"), "<u4").copy()
    codes[(codes >= ord("A")) & (codes <= ord("Z"))] += ord("a") - ord("A")
    edges = np.array(offsets or range(len(codes) + 1), np.float64)  # NaN inside a character
    starts = np.fmax.accumulate(edges)[:-1].astype(np.int64)
    ends = np.fmin.accumulate(edges[::-1])[::-1][1:].astype(np.int64)
    kept = codes != ord(" ")
    kept[1:] |= kept[:-1]
    kept[len(folded.rstrip(" ")) :] = False
    return Characters(codes[kept], starts[kept], ends[kept])


def hash_ngrams(codes: Hashes) -> list[Hashes]:
    """For each length from 1 up, the hash of the n-gram that starts at each character."""
    state = np.zeros(len(codes), np.uint64)
    hashes = []
    for skipped in range(LONGEST):
        following = codes[skipped:]
        state = (state[: len(following)] + following) * _MULTIPLIER
        state ^= state >> np.uint64(29)
        hashes.append((state >> np.uint64(32)).astype(np.uint32))
    return hashes


def find_rows(known: Hashes, hashes: Hashes) -> Integers:
    """The place of each hash among the sorted `known` ones, or -1."""
    rows = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    return np.where(known[rows] == hashes, rows, -1)


def term_frequency(counts: Integers) -> NDArray[np.float64]:
    """1 + log of each count, and 0 for none."""
    return np.where(counts > 0, 1 + np.log(counts.clip(min=1)), 0.0)


@dataclass(frozen=True)
class NgramModel:
    """A text's vector is each n-gram's term frequency times its `scales`, at length 1. `weights` turn it into scores.

    A classifier adds those to its transformer's scores times `transformer_weight`.
    """

    hashes: Hashes
    scales: NDArray[np.float16]
    weights: NDArray[np.float16]
    bias: Floats
    transformer_weight: float

    @classmethod
    def load(cls, path: Path) -> "NgramModel":
        try:
            with np.load(path) as file:
                arrays = [file[name] for name in ("hashes", "scales", "weights", "bias")]
                return cls(*arrays, transformer_weight=float(file["transformer_weight"]))  # type: ignore[misc]
        except (zipfile.BadZipFile, EOFError) as error:
            raise ValueError(error) from error

    def save(self, path: Path) -> None:
        np.savez(path, **vars(self))


class NgramReading:
    """One text's n-grams. A mask takes away each one that it touches, and costs only those."""

    def __init__(self, model: NgramModel, text: str) -> None:
        self._characters = read_characters(text)
        self._rows = [find_rows(model.hashes, hashes) for hashes in hash_ngrams(self._characters.codes)]
        self._model = model
        self._known, self._counts = _count(self._rows)
        values = term_frequency(self._counts) * model.scales[self._known]
        self._total = values @ model.weights[self._known]
        self._squares = values @ values

    def scores(self, mask: Sequence[Range] = ()) -> Floats:
        model = self._model
        rows, lost = _count(self._touched(mask))
        if lost.sum() == self._counts.sum():
            return model.bias
        counts = self._counts[np.searchsorted(self._known, rows)]
        before = term_frequency(counts) * model.scales[rows]
        after = term_frequency(counts - lost) * model.scales[rows]
        total = self._total + (after - before) @ model.weights[rows]
        length = np.sqrt(self._squares + after @ after - before @ before)
        scores: Floats = (total / length + model.bias).astype(np.float32)
        return scores

    def _touched(self, mask: Sequence[Range]) -> list[Integers]:
        codes, starts, ends = self._characters
        hidden = np.zeros(len(codes), bool)
        for start, end in mask:
            hidden[ends.searchsorted(start, "right") : starts.searchsorted(end)] = True
        touched = []
        for rows in self._rows:
            touched.append(rows[hidden])
            hidden = hidden[:-1] | hidden[1:]
        return touched


def _count(rows: Sequence[Integers]) -> tuple[Integers, Integers]:
    """The different known rows, and how often each is there."""
    every = np.concatenate(rows)
    return np.unique(every[every >= 0], return_counts=True)
