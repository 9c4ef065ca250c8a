"""Scores labelled pairs, and keeps account of those that the model refuses."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from konkyo.errors import InputError
from konkyo.explainer import Explainer
from konkyo.pair import Pair
from konkyo.tables.pairs import LabelledPair

_ROWS_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Refusal:
    """A row that the model could not take, and why."""

    row: int
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Scored(NamedTuple):
    row: LabelledPair
    pair: Pair
    probability: float


def score_rows(explainer: Explainer, rows: Sequence[LabelledPair], refused: list[Refusal]) -> Iterator[Scored]:
    """The rows that the model takes, in order. The others are added to `refused`; it is an error if all are."""
    if not rows:
        raise InputError("there are no labelled pairs (ratings count only from 2.0 to 2.6, and from 3.8)")
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        taken, pairs = [], []
        for row in rows[start : start + _ROWS_AT_ONCE]:
            try:
                pairs.append(explainer.pair(row.a, row.b))
                taken.append(row)
            except InputError as error:
                refused.append(Refusal(row.number, str(error)))
        yield from map(Scored, taken, pairs, explainer.score_pairs(pairs))
    if len(refused) == len(rows):
        raise InputError(f"the model refuses every pair; row {refused[0].row}: {refused[0].reason}")
