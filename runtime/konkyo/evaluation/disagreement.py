"""What two models' audit against each other holds: the counts, and each case that only one gets right."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from konkyo.classification.result import Classification
from konkyo.evaluation.classifiers.readings import Refused
from konkyo.explanation import Explanation
from konkyo.render.report import Reportable


@dataclass(frozen=True, slots=True)
class Model:
    """Two bundles can have one name, so the folder is given too."""

    name: str
    folder: str


@dataclass(frozen=True, slots=True)
class Counts:
    both_right: int
    only_first_right: int
    only_second_right: int
    both_wrong: int

    @classmethod
    def of(cls, outcomes: Iterable[tuple[bool, bool]]) -> Self:
        """Each outcome is whether the first model is right, and whether the second is."""
        counts = Counter(outcomes)
        return cls(counts[True, True], counts[True, False], counts[False, True], counts[False, False])

    @property
    def total(self) -> int:
        return sum(asdict(self).values())

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided: the chance of so uneven a split if the models are equally good."""
        split = self.only_first_right, self.only_second_right
        return min(1.0, 2 * sum(math.comb(sum(split), k) for k in range(min(split) + 1)) / (1 << sum(split)))


@dataclass(frozen=True, slots=True)
class Case:
    """A row that one model gets right and the other wrong. Each model explains its own answer."""

    place: str
    expected: str
    first: Explanation | Classification
    second: Explanation | Classification

    @property
    def right(self) -> Literal["first", "second"]:
        return "first" if self.first.label == self.expected else "second"

    def to_dict(self) -> dict[str, Any]:
        results = {"first": self.first.to_dict(), "second": self.second.to_dict()}
        return {"place": self.place, "expected": self.expected, "right": self.right} | results


@dataclass(frozen=True, slots=True)
class Disagreement(Reportable):
    """`counts` cover the rows that both models take, and `cases` are in the file's order.

    A case that a model cannot explain is counted, and listed in `unexplained`. `left_out` counts ratings outside the
    bands.
    """

    task: Literal["pair", "classifier"]
    first: Model
    second: Model
    method: str
    counts: Counts
    cases: tuple[Case, ...]
    refused: tuple[Refused, ...]
    unexplained: tuple[Refused, ...] = ()
    left_out: int = 0

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        parts = {name: asdict(fields[name]) for name in ("first", "second", "counts")}
        lists = {name: [x.to_dict() for x in fields[name]] for name in ("cases", "refused", "unexplained")}
        return fields | parts | lists | {"p_value": self.counts.p_value}
