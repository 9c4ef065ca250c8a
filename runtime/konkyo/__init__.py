"""konkyo says whether two Japanese texts mean the same, and which phrases decide it."""

from konkyo.classification.result import Classification, ScoredSpan
from konkyo.classifier import Classifier
from konkyo.documents.comparison import Comparison, Row
from konkyo.errors import Cancelled, KonkyoError
from konkyo.explainer import Explainer
from konkyo.explanation import Evidence, Explanation
from konkyo.knowledge.effects import LinkedEntity
from konkyo.span import Span

__all__ = [
    "Cancelled",
    "Classification",
    "Classifier",
    "Comparison",
    "Evidence",
    "Explainer",
    "Explanation",
    "KonkyoError",
    "LinkedEntity",
    "Row",
    "ScoredSpan",
    "Span",
]
