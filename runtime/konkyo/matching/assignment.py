"""Which subjects of one document answer to which of the other, without comparing each with each."""

from collections.abc import Mapping, Sequence

import lap
import numpy as np

from konkyo.core.progress import Progress
from konkyo.matching.affinity import affinities
from konkyo.matching.candidates import Edge, Sections, Side, candidates
from konkyo.matching.subjects import Subject, Subjects

LEAST_AFFINITY, SURE_AFFINITY = 0.28, 0.65

_HEADING_LEVELS = 2
_IN_ITS_SECTION = 2  # times the gain: the same name under the same heading goes before the same value elsewhere
_SCALE = 1_000_000  # whole-number costs keep the solver clear of rounding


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
    """The edges that share no end and gain most in all."""
    if not gains:
        return []
    rows, columns = (1 + max(ends) for ends in zip(*gains, strict=True))
    # Each side gets a stand-in for each of the other's, so that anything may stay unpaired.
    costs: list[dict[int, int]] = [{columns + i: 0} for i in range(rows)] + [{j: 0} for j in range(columns)]
    for (i, j), gain in gains.items():
        costs[i][j] = -max(1, round(gain * _SCALE / 2))
        costs[rows + j][columns + i] = 0
    cells = np.array([cell for row in costs for cell in sorted(row.items())])
    starts = np.cumsum([0, *map(len, costs)])
    partners, _ = lap.lapmod(len(costs), cells[:, 1] + _SCALE - 1.0, starts, cells[:, 0], return_cost=False)
    return [(i, int(j)) for i, j in enumerate(partners[:rows]) if j < columns]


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
    biased = gains * np.where(side_a.together(side_b, i, j), _IN_ITS_SECTION, 1) + side_a.bias(side_b, i, j)
    return assign({edges[at]: float(biased[at]) for at in np.flatnonzero(gains > 0)})
