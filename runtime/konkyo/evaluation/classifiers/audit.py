"""What a classifier's audit holds: each wrong label with its causes, and what goes wrong most often."""

from dataclasses import asdict, dataclass
from typing import Any

from konkyo.classification.result import Classification, ScoredSpan
from konkyo.evaluation.audit import Basis
from konkyo.evaluation.classifiers.accuracy import Confusion
from konkyo.evaluation.classifiers.readings import Refused
from konkyo.render.report import Reportable


@dataclass(frozen=True, slots=True)
class Misclassification:
    """A wrong label, with its causes from the strongest down.

    `basis` says what masking them everywhere does. "alone": the strongest puts the label right. "together": it takes
    all of them. "strongest": nothing tried does, and the cause is the label's strongest support, if any.
    `masked_probability` is that of the `expected` label with the causes masked.
    """

    place: str
    expected: str
    classification: Classification
    basis: Basis
    causes: tuple[ScoredSpan, ...]
    masked_probability: float

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"classification": self.classification.to_dict(), "causes": [c.to_dict() for c in self.causes]}


@dataclass(frozen=True, slots=True)
class MisleadingWords:
    """Words behind the wrong label `towards` in `places`, of `seen` texts that hold them and have another label."""

    text: str
    towards: str
    places: tuple[str, ...]
    seen: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"places": list(self.places)}


@dataclass(frozen=True, slots=True)
class ClassifierAudit(Reportable):
    """The mistakes among `texts` texts, the most confident first."""

    model: str
    method: str
    texts: int
    refused: tuple[Refused, ...]
    mistakes: tuple[Misclassification, ...]
    confusions: tuple[Confusion, ...]
    misleading: tuple[MisleadingWords, ...]

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        lists = {name: [x.to_dict() for x in fields[name]] for name in ("refused", "mistakes", "misleading")}
        return fields | lists | {"confusions": list(map(asdict, self.confusions))}
