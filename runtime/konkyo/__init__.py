"""konkyo says whether two Japanese texts mean the same, and which phrases decide it."""

from konkyo.errors import KonkyoError
from konkyo.explainer import Explainer
from konkyo.explanation import Evidence, Explanation
from konkyo.span import Span

__all__ = ["Evidence", "Explainer", "Explanation", "KonkyoError", "Span"]
