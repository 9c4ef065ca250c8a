"""konkyo says how two Japanese texts relate, and which phrases decide it."""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from konkyo.classification.result import Classification, ScoredSpan
    from konkyo.classifier import Classifier
    from konkyo.core.spans import Span
    from konkyo.documents.many import ManyComparison
    from konkyo.documents.result import Claim, ClaimCheck, Comparison, Edit, Place, Row
    from konkyo.errors import Cancelled, InputError, KonkyoError
    from konkyo.explainer import Explainer
    from konkyo.files.blocks import Document
    from konkyo.files.documents import read_document
    from konkyo.knowledge.linking import LinkedEntity
    from konkyo.matching.index import Index, Match
    from konkyo.pairs.result import Evidence, Explanation
    from konkyo.pairs.verdict import Verdict

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is first imported, by whomever

__version__ = "0.2.0"

__all__ = [
    "Cancelled",
    "Claim",
    "ClaimCheck",
    "Classification",
    "Classifier",
    "Comparison",
    "Document",
    "Edit",
    "Evidence",
    "Explainer",
    "Explanation",
    "Index",
    "InputError",
    "KonkyoError",
    "LinkedEntity",
    "ManyComparison",
    "Match",
    "Place",
    "Row",
    "ScoredSpan",
    "Span",
    "Verdict",
    "read_document",
]

_NAMES_BY_MODULE = {
    "classification.result": "Classification ScoredSpan",
    "classifier": "Classifier",
    "core.spans": "Span",
    "documents.many": "ManyComparison",
    "documents.result": "Claim ClaimCheck Comparison Edit Place Row",
    "errors": "Cancelled InputError KonkyoError",
    "explainer": "Explainer",
    "files.blocks": "Document",
    "files.documents": "read_document",
    "knowledge.linking": "LinkedEntity",
    "matching.index": "Index Match",
    "pairs.result": "Evidence Explanation",
    "pairs.verdict": "Verdict",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        """A name's module is imported when it is first asked for, so that a program waits only for what it uses."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names.split():
                from konkyo.core.forking import delay_fork

                with delay_fork():  # an import holds a lock
                    globals()[name] = getattr(importlib.import_module(f"konkyo.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'konkyo' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
