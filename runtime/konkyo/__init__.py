"""konkyo says whether two Japanese texts mean the same, and which phrases decide it."""

from konkyo.documents.comparison import Comparison, Row
from konkyo.errors import Cancelled, KonkyoError
from konkyo.explainer import Explainer
from konkyo.explanation import Evidence, Explanation
from konkyo.span import Span

__all__ = ["Cancelled", "Comparison", "Evidence", "Explainer", "Explanation", "KonkyoError", "Row", "Span"]
