"""What an explanation holds."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from konkyo.knowledge.effects import LinkedEntity
from konkyo.render.report import Reportable
from konkyo.span import Span

Label = Literal["similar", "dissimilar"]
Relation = Literal["common", "differs", "only_a", "only_b"]
Reason = Literal["number", "negation", "term", "role"]

UNCERTAIN_LOG_ODDS = 0.6  # at threshold 0.5, probabilities from 0.35 to 0.65


@dataclass(frozen=True, slots=True)
class Evidence:
    """Phrases that were masked together. `effect` is in log-odds, and positive speaks for similar."""

    a: Span | None
    b: Span | None
    relation: Relation
    reason: Reason | None
    cosine: float | None
    masked_probability: float
    flips: bool
    effect: float

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"a": self.a and self.a.to_dict(), "b": self.b and self.b.to_dict()}


@dataclass(frozen=True, slots=True)
class Explanation(Reportable):
    """A verdict and its evidence.

    `flipping_set` holds the indices of a few evidence items that flip the verdict when they are masked together. It
    is empty if none was found. `baseline_probability`, with everything masked, is given by the shapley method.
    `knowledge` is None unless the model has a knowledge graph.
    """

    a: str
    b: str
    label: Label
    probability: float
    uncertain: bool
    threshold: float
    method: str
    model: str
    evidence: tuple[Evidence, ...]
    flipping_set: tuple[int, ...]
    baseline_probability: float | None = None
    knowledge: tuple[LinkedEntity, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        if (knowledge := fields.pop("knowledge")) is not None:
            fields["knowledge"] = [item.to_dict() for item in knowledge]
        return fields | {"evidence": [e.to_dict() for e in self.evidence], "flipping_set": list(self.flipping_set)}


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def verdict(probability: float, threshold: float) -> tuple[Label, bool]:
    """The label, and whether the probability is too near the threshold to be sure of it."""
    near = 0 < probability < 1 and abs(log_odds(probability) - log_odds(threshold)) < UNCERTAIN_LOG_ODDS
    return "similar" if probability >= threshold else "dissimilar", near
