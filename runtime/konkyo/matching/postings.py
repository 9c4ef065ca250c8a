"""An inverted index: for each term, the texts that have it and its weight in each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats

Ints = NDArray[np.int64]

_UNSEEN_TEXTS = 20  # in a short list, a term that is used twice is not yet a commonplace


class Queries(NamedTuple):
    """Many queries at once. Each field has an entry for each term of each, and `askers` has the query's number."""

    askers: Ints
    terms: Ints
    weights: Floats


class Postings:
    """Each text's weights are the IDFs of its terms, scaled to length 1."""

    def __init__(self, terms: list[Ints]) -> None:
        """`terms` holds the distinct terms of each text."""
        self._texts = len(terms)
        flat = np.concatenate([np.zeros(0, np.int64), *terms])
        owners = np.repeat(np.arange(len(terms), dtype=np.int32), [len(own) for own in terms])
        self._owners = owners[np.argsort(flat, kind="stable")]
        self._terms, counts = np.unique(flat, return_counts=True)
        self._starts = np.concatenate([[0], np.cumsum(counts)])
        weights = np.repeat(self._idf(counts), counts)
        lengths = np.sqrt(np.bincount(self._owners, weights**2)).astype(np.float32)
        self._weights = weights / lengths[self._owners]

    def idf(self, terms: Ints) -> Floats:
        """A term that no text has weighs most."""
        _, counts = self._runs(terms)
        return self._idf(counts)

    def products(self, terms: Ints, weights: Floats, budget: int) -> tuple[NDArray[np.int32], Floats]:
        """The texts that have each term, and its weight in them times its own: summed by text, a dot product.

        The weightiest terms are read first, and no more than `budget` postings, however many texts there are.
        """
        order = np.argsort(-weights, kind="stable")
        starts, counts = self._runs(terms[order])
        read_before = np.cumsum(counts) - counts
        counts = np.clip(budget - read_before, 0, counts)
        places = runs(starts, counts)
        return self._owners[places], self._weights[places] * np.repeat(weights[order], counts)

    def sums(self, queries: Queries, budget: int, around: Ints) -> tuple[Ints, Ints, Floats]:
        """`products` for many queries, summed: in order, each query with each text that it reaches, and their product.

        Of a term whose postings are more than it may read, a query reads those `around` the text that it expects.
        """
        order = ranked(queries.askers, queries.weights)
        askers, terms, weights = queries.askers[order], queries.terms[order], queries.weights[order]
        starts, counts = self._runs(terms)
        read_before = np.cumsum(counts) - counts
        read_before -= read_before[askers.searchsorted(askers)]
        read = np.clip(budget - read_before, 0, counts)
        for at in np.flatnonzero((read > 0) & (read < counts)):
            middle = self._owners[starts[at] : starts[at] + counts[at]].searchsorted(around[askers[at]])
            starts[at] += min(max(0, middle - read[at] // 2), counts[at] - read[at])
        places = runs(starts, read)
        cells = askers.repeat(read) * self._texts + self._owners[places]
        order = _sorting(cells)
        cells, products = cells[order], (self._weights[places] * weights.repeat(read))[order]
        firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        return cells[firsts] // self._texts, cells[firsts] % self._texts, np.add.reduceat(products, firsts)

    def _runs(self, terms: Ints) -> tuple[Ints, Ints]:
        starts = self._starts[self._terms.searchsorted(terms, "left")]
        ends = self._starts[self._terms.searchsorted(terms, "right")]
        return starts, ends - starts

    def _idf(self, counts: Ints) -> Floats:
        return np.log1p((self._texts + _UNSEEN_TEXTS) / (1 + counts)).astype(np.float32)


def runs(starts: Ints, counts: Ints) -> Ints:
    """`counts[0]` numbers from `starts[0]`, then `counts[1]` from `starts[1]`, and so on."""
    before = np.cumsum(counts) - counts
    numbers: Ints = np.repeat(starts - before, counts) + np.arange(counts.sum())
    return numbers


def ranked(groups: Ints, values: Floats) -> Ints:
    """The places in order of their groups, and in each group from the greatest value down, to four decimals."""
    steps = (values * -10_000).astype(np.int64)
    steps -= steps.min(initial=0)
    return _sorting(groups * (steps.max(initial=0) + 1) + steps)


def _sorting(keys: Ints) -> Ints:
    """A stable `argsort` of small keys. Sorting each with its place in its low bits takes a fraction of the time."""
    bits = len(keys).bit_length()
    places: Ints = np.sort(keys << bits | np.arange(len(keys))) & ((1 << bits) - 1)
    return places
