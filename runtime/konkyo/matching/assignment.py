"""Which subjects of one document answer to which of the other, without comparing each with each."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from konkyo.core.progress import Progress
from konkyo.matching.affinity import affinities
from konkyo.matching.candidates import Edge, Sections, Side, candidates
from konkyo.matching.subjects import Subject, Subjects

LEAST_AFFINITY, SURE_AFFINITY = 0.28, 0.65

_HEADING_LEVELS = 2
_IN_ITS_SECTION = 2  # times the gain: the same name under the same heading goes before the same value elsewhere


def match_headings(
    subjects: Subjects, a: Sequence[Subject], b: Sequence[Subject], known: Sections, least: float, progress: Progress
) -> Sections:
    """Which headings answer to each other, so that the same attribute can be told apart under two of them."""
    headings_a = [subject for subject in a if subject.kind == "heading"]
    headings_b = [subject for subject in b if subject.kind == "heading"]
    sections = {subject.section: known[subject.section] for subject in a if subject.section in known}
    for stage in progress.split(*[1] * _HEADING_LEVELS):
        edges = match(subjects, headings_a, headings_b, sections, least, stage)
        sections |= {headings_a[i].start: headings_b[j].start for i, j in edges}
    return sections


def assign(gains: Mapping[Edge, float]) -> list[Edge]:
    """The edges that share no end and gain most in all.

    This is the Hungarian method by shortest paths. Each search stays near its start, where `lap`'s sweeps every column
    and so takes time with the square of a document's length.
    """
    options: dict[int, dict[int, float]] = {}
    for (row, column), gain in sorted(gains.items()):
        options.setdefault(row, {~row: 0.0})[column] = gain  # with a column of its own, to stay unpaired in
    prices: dict[int, float] = defaultdict(float)
    holders: dict[int, int] = {}
    for start in options:
        _make_room(start, options, prices, holders)
    return sorted((row, column) for column, row in holders.items() if column >= 0)


def _make_room(
    start: int, options: Mapping[int, Mapping[int, float]], prices: dict[int, float], holders: dict[int, int]
) -> None:
    """Give one more row a column, by the chain of rows moving over that loses least."""
    reached: dict[int, tuple[float, int]] = {}  # each column's loss, and the column that its new row leaves
    heap = [(prices[column] - gain, column in holders, column, column) for column, gain in options[start].items()]
    heapq.heapify(heap)
    while True:
        loss, is_held, column, left = heapq.heappop(heap)
        if column in reached:
            continue
        reached[column] = loss, left
        if not is_held:
            break
        gains = options[holders[column]]
        given_up = loss + gains[column] - prices[column]
        for other, gain in gains.items():
            heapq.heappush(heap, (given_up - gain + prices[other], other in holders, other, column))
    for other, (lesser, _) in reached.items():
        prices[other] += loss - lesser
    while left != column:
        holders[column] = holders[left]
        column, left = left, reached[left][1]
    holders[column] = start


def match(
    subjects: Subjects, a: Sequence[Subject], b: Sequence[Subject], sections: Sections, least: float, progress: Progress
) -> list[Edge]:
    """The best overall pairing of subjects with an affinity above `least`."""
    searching, weighing = progress.split(1, 1)
    side_a = Side(a, sections)
    side_b = Side(b, {in_b: in_a for in_a, in_b in sections.items()})
    edges = candidates(subjects, side_a, side_b, searching)
    if not edges:
        return []
    gains = affinities(subjects, [(a[i], b[j]) for i, j in edges], weighing) - least
    i, j = np.array(edges).T
    is_attribute = np.array([subject.kind == "attribute" for subject in a])
    is_at_home = side_a.together(side_b, i, j) & is_attribute[i]
    biased = gains * np.where(is_at_home, _IN_ITS_SECTION, 1) + side_a.bias(side_b, i, j)
    return assign({edges[at]: float(biased[at]) for at in np.flatnonzero(gains > 0)})
