"""What can be asked of a pair model, and of a classifier. The command line, HTTP and stdio answer from these tables."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from konkyo.classification import methods as classifier_methods
from konkyo.classification.model import TOP as TOP_WORDS
from konkyo.classification.result import Classification
from konkyo.classifier import Classifier
from konkyo.core.progress import OnProgress
from konkyo.core.records import Record
from konkyo.core.spans import Span
from konkyo.documents.result import ClaimCheck, Comparison
from konkyo.errors import InputError
from konkyo.explainer import Explainer
from konkyo.matching.index import TOP, Index, Match, check_search
from konkyo.pairs.methods import DEFAULT_METHOD, METHODS
from konkyo.pairs.result import Explanation
from konkyo.pairs.verdict import Verdict
from konkyo.server.settings import QUEUE_COSTS

Fields = Mapping[str, Any]
Served = Explainer | Classifier

_PAIR = {"a": "text A", "b": "text B"}
_TEXT = {"text": "the text"}
_PASSES = 10  # about what a classifier's evidence costs, where its label costs 1


@dataclass(frozen=True, slots=True)
class Split(Record):
    """A text and its bunsetsu."""

    text: str
    phrases: list[Span]


@dataclass(frozen=True, slots=True)
class Search(Record):
    """A query and its best matches."""

    query: str
    matches: list[Match]


@dataclass(frozen=True, slots=True)
class Probabilities(Record):
    """A classifier's likeliest label, and each label's probability."""

    label: str
    probabilities: dict[str, float]


@dataclass(frozen=True)
class Call:
    """A request's fields, how its caller follows and stops it, and the server's catalog if it has one."""

    fields: Fields
    progress: OnProgress | None = None
    cancel: threading.Event | None = None
    catalog: Index | None = None


@dataclass(frozen=True)
class Operation:
    """`texts` are the fields that a request must have, with their names in an error. It may have the `options`.

    `run` takes the kind of model whose table it is in.
    """

    summary: str
    run: Callable[[Any, Call], Record]
    result: type[Record]
    texts: Mapping[str, str]
    options: Mapping[str, type] = field(default_factory=dict)
    reports_progress: bool = False
    slow: bool = False

    def takes_long(self, fields: Fields) -> bool:
        return self.slow or _has_slow_method(fields)

    def effort(self, fields: Fields) -> int:
        """Roughly what a character costs, where the default explanation is 1 and a single pass is next to nothing."""
        if not self.reports_progress:
            return 0
        return 10 if _has_slow_method(fields) else 1


class ClassifierOperation(Operation):
    """A transformer reads the text, so even its label takes time."""

    def takes_long(self, fields: Fields) -> bool:
        return self.effort(fields) * len(fields["text"]) > QUEUE_COSTS[-1]

    def effort(self, fields: Fields) -> int:
        if not self.reports_progress:
            return 1
        return _PASSES**2 if fields.get("method") in classifier_methods.SLOW_METHODS else _PASSES


def _has_slow_method(fields: Fields) -> bool:
    method = METHODS.get(fields.get("method", DEFAULT_METHOD))
    return method is not None and method.slow


def _explain(explainer: Explainer, call: Call) -> Explanation:
    method = call.fields.get("method", DEFAULT_METHOD)
    return explainer.explain(call.fields["a"], call.fields["b"], method, progress=call.progress, cancel=call.cancel)


def _score(explainer: Explainer, call: Call) -> Verdict:
    masks = call.fields.get("mask_a", ()), call.fields.get("mask_b", ())
    return explainer.judge(call.fields["a"], call.fields["b"], *masks)


def _split(explainer: Explainer, call: Call) -> Split:
    text = call.fields["text"]
    return Split(text, explainer.split(text))


def _compare(explainer: Explainer, call: Call) -> Comparison:
    return explainer.compare(call.fields["a"], call.fields["b"], progress=call.progress, cancel=call.cancel)


def _search(explainer: Explainer, call: Call) -> Search:
    query, texts, top = call.fields["query"], call.fields.get("texts"), call.fields.get("top", TOP)
    check_search(query, top)
    index = call.catalog if texts is None else explainer.index(texts, progress=call.progress, cancel=call.cancel)
    if index is None:
        raise InputError('search needs "texts", since there is no catalog')
    return Search(query, index.search(query, top))


def _check(explainer: Explainer, call: Call) -> ClaimCheck:
    return explainer.check(call.fields["claims"], call.fields["source"], progress=call.progress, cancel=call.cancel)


def _classify(classifier: Classifier, call: Call) -> Classification:
    method = call.fields.get("method", classifier_methods.DEFAULT_METHOD)
    label, top = call.fields.get("label"), call.fields.get("top", TOP_WORDS)
    return classifier.explain(
        call.fields["text"], method, label=label, top=top, progress=call.progress, cancel=call.cancel
    )


def _score_text(classifier: Classifier, call: Call) -> Probabilities:
    probabilities = classifier.score_masked(call.fields["text"], call.fields.get("mask", ()))
    return Probabilities(max(probabilities, key=probabilities.__getitem__), probabilities)


def operations_of(served: Served) -> Mapping[str, Operation]:
    return CLASSIFIER_OPERATIONS if isinstance(served, Classifier) else OPERATIONS


OPERATIONS = {
    "explain": Operation(
        "say how two texts relate, and why",
        _explain,
        Explanation,
        _PAIR,
        {"method": str},
        reports_progress=True,
    ),
    "score": Operation(
        "give the verdict alone, with any spans masked", _score, Verdict, _PAIR, {"mask_a": list, "mask_b": list}
    ),
    "split": Operation("split a text into bunsetsu", _split, Split, _TEXT),
    "compare": Operation(
        "show what two documents share and where they differ",
        _compare,
        Comparison,
        _PAIR,
        reports_progress=True,
        slow=True,
    ),
    "check": Operation(
        "say whether a source supports each sentence of a text",
        _check,
        ClaimCheck,
        {"claims": "the text of the claims", "source": "the source"},
        reports_progress=True,
        slow=True,
    ),
    "search": Operation(
        "find the texts that best match a query, in a list or in the catalog",
        _search,
        Search,
        {"query": "the query"},
        {"texts": list, "top": int},
        reports_progress=True,
        slow=True,
    ),
}

CLASSIFIER_OPERATIONS = {
    "classify": ClassifierOperation(
        "give a text its label, and the words that decide it",
        _classify,
        Classification,
        _TEXT,
        {"method": str, "label": str, "top": int},
        reports_progress=True,
    ),
    "score": ClassifierOperation(
        "give the label alone, with any spans masked", _score_text, Probabilities, _TEXT, {"mask": list}
    ),
}
