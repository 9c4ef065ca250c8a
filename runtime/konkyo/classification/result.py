"""What a classification holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from konkyo.knowledge.effects import LinkedEntity
from konkyo.render.report import Reportable
from konkyo.span import Span


@dataclass(frozen=True, slots=True)
class ScoredSpan(Span):
    """A word or a phrase. The higher its `score`, the more it speaks for the label; the scale is the method's."""

    score: float


@dataclass(frozen=True, slots=True)
class Classification(Reportable):
    """The likeliest label of a text, and the evidence for the label `explained`, the strongest first.

    `method` is None, and there is no evidence, if only the label was asked for. `knowledge` is None unless a model
    with a knowledge graph was explained. The text was read in `windows` parts.
    """

    text: str
    label: str
    probabilities: Mapping[str, float]
    model: str
    windows: int
    method: str | None = None
    explained: str | None = None
    evidence: tuple[ScoredSpan, ...] = ()
    knowledge: tuple[LinkedEntity, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}
        spans = {
            name: [item.to_dict() for item in fields[name]] for name in ("evidence", "knowledge") if name in fields
        }
        return fields | spans | {"probabilities": dict(self.probabilities)}
