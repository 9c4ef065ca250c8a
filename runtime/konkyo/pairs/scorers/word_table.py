"""Gives each word of a phrase its state by looking it up: a vector for its lemma, and one for its phrase's endings."""

import bisect
import itertools
import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.inference.bundle import Bundle
from konkyo.pairs.scorers.scorer import Cache
from konkyo.text.phrases import Phrase
from konkyo.text.traits import Trait

WORDS, VECTORS, SCALES, ENDINGS = "words.npy", "vectors.npy", "scales.npy", "endings.npy"
FILES = (WORDS, VECTORS, SCALES, ENDINGS)

CACHED_PHRASES = 4096
MOST_PIECES = 4  # of a word that has no row of its own
MOST_ENDINGS = 12  # function words and their bigrams, from the end of a phrase
ENDING_ROWS = 8192  # they share rows by checksum, and row 0 is for none
SPELLING_FEATURES = 2

_LONGEST_PIECE = 8
_LIGHT_WEIGHT = 0.2  # of する and its kind, in a phrase's vector


class States(NamedTuple):
    """A row of the classifier's input for each word of a phrase, and the phrase's unit vector for pairing."""

    words: Floats
    vector: Floats


class WordIndex:
    """Finds a lemma's row by its checksum, among sorted checksums. Row 0 is for unknown words."""

    def __init__(self, table: NDArray[np.uint32]) -> None:
        self._keys, self._rows = table[0].data, table[1].data  # numpy would take longer to call than to search

    @staticmethod
    def build(words: Sequence[str]) -> NDArray[np.uint32]:
        """The table for words whose rows count from 1. Of two with one checksum, the first keeps it."""
        rows: dict[int, int] = {}
        for row, word in enumerate(words, 1):
            rows.setdefault(_checksum(word), row)
        return np.ascontiguousarray(np.array(sorted(rows.items()), np.uint32).T)

    def row(self, lemma: str) -> int:
        key = _checksum(lemma)
        at = bisect.bisect_left(self._keys, key) % len(self._keys)
        return self._rows[at] if self._keys[at] == key else 0

    def rows(self, lemmas: Sequence[str]) -> NDArray[np.int64]:
        return np.array([self.row(lemma) for lemma in lemmas], np.int64)

    def pieces(self, lemma: str) -> list[int]:
        """The lemma's own row or, failing that, those of the longest words that it is made of, from its end."""
        row = self.row(lemma)
        if row:
            return [row]
        pieces: list[int] = []
        text = lemma.lower()
        while text and len(pieces) < MOST_PIECES:
            tail = text[-_LONGEST_PIECE:]
            while len(tail) > 1 and not self.row(tail):
                tail = tail[1:]
            row = self.row(tail)
            if row:
                pieces.append(row)
            text = text.removesuffix(tail)
        return pieces


class WordTable:
    """The vectors are whole numbers with a scale for each row, mapped from the file and read only where needed."""

    def __init__(self, bundle: Bundle) -> None:
        self._index = WordIndex(np.load(bundle.path(WORDS)))
        self._steps = np.asarray(np.load(bundle.path(VECTORS), mmap_mode="r"))
        self._scales = np.load(bundle.path(SCALES))
        self._endings = np.load(bundle.path(ENDINGS)).astype(np.float32)
        self.cache: Cache[str, States] = Cache(CACHED_PHRASES // 2)  # they take more room than time

    def encode(self, phrases: Sequence[Phrase]) -> list[States]:
        by_key = {phrase.key: phrase for phrase in phrases}
        keys = [phrase.key for phrase in phrases]
        return self.cache.get_many(keys, lambda missing: self._look_up([by_key[key] for key in missing]))

    def forget(self) -> None:
        self.cache.clear()

    def _look_up(self, phrases: list[Phrase]) -> list[States]:
        """All at once: each call to numpy costs more than a word's arithmetic."""
        words = [word for phrase in phrases for word in phrase.words]
        counts = [len(phrase.words) for phrase in phrases]
        edges = [0, *itertools.accumulate(counts)]
        pieces = [self._index.pieces(word.lemma) for word in words]

        vectors = self._vectors([own[0] if own else 0 for own in pieces])
        for at, own in enumerate(pieces):
            if len(own) > 1:
                vectors[at] = np.add.reduce(self._vectors(own)) / len(own)
        spellings = [spelling_features(word.lemma, own) for word, own in zip(words, pieces, strict=True)]
        endings = self._endings.take(_padded([ending_rows(phrase) for phrase in phrases]), 0).sum(0)
        states = np.concatenate([vectors, spellings, endings.repeat(counts, 0)], 1, dtype=np.float32)

        vectors *= np.array([_LIGHT_WEIGHT if word.traits & Trait.LIGHT else 1 for word in words], np.float32)[:, None]
        # With a constant, so that a bare number has a direction too.
        sums = np.ones((len(phrases), vectors.shape[1] + 1), np.float32)
        sums[:, :-1] = np.add.reduceat(vectors, edges[:-1])
        sums /= np.sqrt((sums * sums).sum(1, keepdims=True))
        # Copies, or one cached phrase would keep its whole batch in memory.
        return [States(states[edges[i] : edges[i + 1]].copy(), own.copy()) for i, own in enumerate(sums)]

    def _vectors(self, rows: list[int]) -> Floats:
        places = np.array(rows)
        vectors: Floats = self._steps.take(places, 0) * self._scales.take(places, 0)
        return vectors


def spelling_features(lemma: str, rows: Sequence[int]) -> tuple[float, float]:
    """A word's length, which tells which of two contains the other, and whether its vector is only pieced together."""
    return math.log(len(lemma)), float(len(rows) != 1)


def ending_rows(phrase: Phrase) -> list[int]:
    rows: list[int] = []
    before = ""
    for ending in phrase.endings:
        rows += 1 + _checksum(ending) % (ENDING_ROWS - 1), 1 + _checksum(f"{before} {ending}") % (ENDING_ROWS - 1)
        before = ending
    return rows[-MOST_ENDINGS:]


def _padded(rows: Sequence[list[int]]) -> NDArray[np.int64]:
    """A column for each list, filled up with row 0, which is zero in every table."""
    return np.array(list(itertools.zip_longest(*rows, fillvalue=0)), np.int64).reshape(-1, len(rows))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())
