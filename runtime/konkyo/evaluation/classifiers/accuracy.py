"""How well predicted labels agree with the true ones."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from konkyo.evaluation.metrics import Estimate, mean


@dataclass(frozen=True, slots=True)
class LabelMetrics:
    """`count` texts have the label. A figure that would divide by zero is None."""

    label: str
    count: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True, slots=True)
class Confusion:
    expected: str
    predicted: str
    count: int


@dataclass(frozen=True, slots=True)
class ClassifierMetrics:
    """`macro_f1` is the mean over the labels that are true of some text, or were given to one."""

    accuracy: Estimate
    macro_f1: float
    labels: list[LabelMetrics]
    confusions: list[Confusion]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def classifier_metrics(labels: Sequence[str], outcomes: Sequence[tuple[str, str]]) -> ClassifierMetrics:
    """Each outcome is a text's true label and its predicted one."""
    true, given = (Counter(column) for column in zip(*outcomes, strict=True))
    hits = Counter(expected for expected, predicted in outcomes if expected == predicted)
    each = [
        LabelMetrics(
            label,
            true[label],
            precision=share(hits[label], given[label]),
            recall=share(hits[label], true[label]),
            f1=share(2 * hits[label], true[label] + given[label]),
        )
        for label in labels
    ]
    accuracy = mean(expected == predicted for expected, predicted in outcomes)
    macro_f1 = statistics.fmean(label.f1 for label in each if label.f1 is not None)
    return ClassifierMetrics(accuracy, macro_f1, each, confusions(outcomes))


def confusions(outcomes: Iterable[tuple[str, str]]) -> list[Confusion]:
    """The kinds of mistake, the most frequent first."""
    counts = Counter((expected, predicted) for expected, predicted in outcomes if expected != predicted)
    return [Confusion(*kind, count) for kind, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))]


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
