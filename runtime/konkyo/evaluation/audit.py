"""What an audit holds: each wrong verdict with its causes, and the phrases that mislead most often."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from konkyo.evaluation.verdicts import Refusal
from konkyo.explanation import Evidence, Explanation, Label
from konkyo.render.report import Reportable

Basis = Literal["alone", "together", "strongest"]


@dataclass(frozen=True, slots=True)
class OneSide:
    """P(similar) with only one side of a weak pair masked, and whether that puts the verdict right."""

    masked_probability: float
    flips: bool


@dataclass(frozen=True, slots=True)
class Cause:
    """Evidence behind a wrong verdict. `a_alone` and `b_alone` are set where its two sides are a weak pair."""

    evidence: Evidence
    a_alone: OneSide | None
    b_alone: OneSide | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Mistake:
    """A wrong verdict, with its causes from the strongest down.

    `basis` says what masking does. "alone": each cause, or one side of it, puts the verdict right. "together": only
    all of them at once do. "strongest": nothing tried does, and the cause is the verdict's strongest support, if any.
    """

    row: int
    expected: Label
    rating: float | None
    explanation: Explanation
    basis: Basis
    causes: tuple[Cause, ...]

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"explanation": self.explanation.to_dict(), "causes": [c.to_dict() for c in self.causes]}


@dataclass(frozen=True, slots=True)
class MisleadingPhrase:
    """A phrase behind the wrong verdict `towards` in `rows`, of `seen` pairs that have it and the other label."""

    text: str
    towards: Label
    rows: tuple[int, ...]
    seen: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"rows": list(self.rows)}


@dataclass(frozen=True, slots=True)
class Audit(Reportable):
    """The mistakes among `pairs` pairs, the most confident first. `left_out` counts ratings outside the bands."""

    model: str
    method: str
    threshold: float
    pairs: int
    left_out: int
    refused: tuple[Refusal, ...]
    mistakes: tuple[Mistake, ...]
    misleading: tuple[MisleadingPhrase, ...]

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {name: [x.to_dict() for x in fields[name]] for name in ("refused", "mistakes", "misleading")}
