"""The phrase model's Sentence-BERT, which reads each phrase once and on its own."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from konkyo.engine import Floats, Graph
from konkyo.scorers.cache import Cache

Segments = tuple[str, ...]

CACHED_PHRASES = 4096
_ROW = 32  # phrases are packed into rows of about this many tokens, so that little is padding
_TOKENS_PER_RUN = 1024


class States(NamedTuple):
    """Mean token states: of each segment of a phrase, and of the whole."""

    segments: Floats
    phrase: Floats


class PhraseEncoder:
    def __init__(self, tokenizer: Tokenizer, graph: Graph) -> None:
        self.tokenizer = tokenizer
        self._graph = graph
        self.cache: Cache[Segments, States] = Cache(CACHED_PHRASES)

    def encode(self, phrases: Sequence[Segments]) -> list[States]:
        return self.cache.get_many(phrases, self._encode)

    def _encode(self, phrases: list[Segments]) -> list[States]:
        pieces = [[segment_ids(self.tokenizer, segment) for segment in phrase] for phrase in phrases]
        ids = [list(itertools.chain(*phrase)) for phrase in pieces]
        found: dict[int, States] = {}
        for rows in _pack([len(tokens) for tokens in ids]):
            order = list(itertools.chain(*rows))
            states = self._run([[ids[i] for i in row] for row in rows])
            sizes = np.array([len(segment) for i in order for segment in pieces[i]])
            sums = np.add.reduceat(states, np.cumsum(sizes) - sizes)
            means = sums / sizes[:, None].astype(np.float32)
            end = 0
            for i in order:
                start, end = end, end + len(pieces[i])
                found[i] = States(means[start:end].copy(), sums[start:end].sum(0) / len(ids[i]))
        return [found[i] for i in range(len(phrases))]

    def _run(self, rows: list[list[list[int]]]) -> Floats:
        """The states of all the tokens, in order. A token sees only those with its phrase number."""
        width = max(sum(map(len, row)) for row in rows)
        cells = np.zeros((3, len(rows), width), np.int64)
        for r, row in enumerate(rows):
            tokens = [(token, at, n) for n, phrase in enumerate(row, 1) for at, token in enumerate(phrase)]
            cells[:, r, : len(tokens)] = np.array(tokens).T
        (states,) = self._graph.run({"tokens": cells[0], "positions": cells[1], "phrases": cells[2]})
        filled: Floats = states[cells[2] > 0]
        return filled


def segment_ids(tokenizer: Tokenizer, segment: str) -> list[int]:
    """The vocabulary knows Latin words and numbers with a leading space, and Japanese ones without."""
    text = " " + segment if segment[0].isascii() and segment[0].isalnum() else segment
    return [token.id for token in tokenizer.model.tokenize(text.replace(" ", "▁"))]


def _pack(lengths: list[int]) -> Iterator[list[list[int]]]:
    """Runs of rows of phrase indices. A row takes the longest phrase that fits, again and again."""
    waiting = sorted(range(len(lengths)), key=lengths.__getitem__)
    if sum(lengths) <= 4 * _ROW:
        yield [waiting]
        return
    by_length = {length: list(group) for length, group in itertools.groupby(waiting, lengths.__getitem__)}
    while by_length:
        width = max(_ROW, *by_length)
        rows: list[list[int]] = []
        while by_length and len(rows) * width < _TOKENS_PER_RUN:
            rows.append([])
            room = width
            while length := max((length for length in by_length if length <= room), default=0):
                rows[-1].append(by_length[length].pop())
                room -= length
                if not by_length[length]:
                    del by_length[length]
        yield rows


class WordVectorIndex:
    """Finds a lemma's row in the classifier's table of word vectors, by checksum. Row 0 is for unknown words."""

    def __init__(self, table: NDArray[np.uint32]) -> None:
        self._keys, self._rows = table

    @staticmethod
    def key(lemma: str) -> int:
        return zlib.crc32(lemma.encode("utf-8"))

    def rows(self, lemmas: Sequence[str]) -> NDArray[np.int64]:
        keys = np.array([self.key(lemma) for lemma in lemmas], np.uint32)
        at = np.searchsorted(self._keys, keys) % len(self._keys)
        return np.where(self._keys[at] == keys, self._rows[at], 0).astype(np.int64)
