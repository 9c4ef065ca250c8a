"""The phrase model's table of word vectors, looked up by lemma."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from konkyo.engine import Floats


class WordVectorIndex:
    """Finds a lemma's row by its checksum, among sorted checksums. Row 0 is for unknown words."""

    def __init__(self, table: NDArray[np.uint32]) -> None:
        self._keys, self._rows = table

    @staticmethod
    def key(lemma: str) -> int:
        return zlib.crc32(lemma.encode("utf-8"))

    def rows(self, lemmas: Sequence[str]) -> NDArray[np.int64]:
        keys = np.array([self.key(lemma) for lemma in lemmas], np.uint32)
        at = np.searchsorted(self._keys, keys) % len(self._keys)
        return np.where(self._keys[at] == keys, self._rows[at], 0).astype(np.int64)


class WordVectors:
    """Rows of whole numbers, each with a scale."""

    def __init__(self, index: Path, table: Path) -> None:
        self._index = WordVectorIndex(np.load(index))
        with np.load(table) as arrays:
            self._steps, self._scales = arrays["steps"], arrays["scales"]

    def of(self, lemmas: Sequence[str]) -> Floats:
        rows = self._index.rows(lemmas)
        vectors: Floats = self._steps[rows] * self._scales[rows]
        return vectors
