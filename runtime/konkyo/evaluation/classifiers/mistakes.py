"""Traces each wrong label to the words that caused it."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Sequence

from konkyo.classification.methods import DEFAULT_METHOD, Method, top_words
from konkyo.classification.reading import Reading
from konkyo.classification.result import ScoredSpan
from konkyo.classifier import TOP, Classifier
from konkyo.evaluation.audit import Basis
from konkyo.evaluation.classifiers.accuracy import confusions
from konkyo.evaluation.classifiers.audit import ClassifierAudit, Misclassification, MisleadingWords
from konkyo.evaluation.classifiers.readings import accept
from konkyo.methods.flipping import LARGEST_SET
from konkyo.tables.texts import LabelledText
from konkyo.text.phrases import Range


def audit_classifier(
    classifier: Classifier,
    labelled: Sequence[LabelledText],
    method: Method = DEFAULT_METHOD,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> ClassifierAudit:
    """Explain every wrong label on the labelled texts."""
    classifier.check_request(method)
    rows, refused = accept(labelled, classifier)
    mistakes = []
    readings = classifier.read_many(row.text for row in rows)
    for index, (row, reading) in enumerate(zip(rows, readings, strict=True)):
        progress(index, len(rows))
        if classifier.result(reading).label != row.label:
            mistakes.append(_trace(classifier, row, reading, method))
    misleading = _misleading(mistakes, rows)
    kinds = confusions((mistake.expected, mistake.classification.label) for mistake in mistakes)
    mistakes.sort(key=lambda mistake: -max(mistake.classification.probabilities.values()))
    return ClassifierAudit(
        classifier.bundle.name, method, len(rows), refused, tuple(mistakes), tuple(kinds), tuple(misleading)
    )


def _trace(classifier: Classifier, row: LabelledText, reading: Reading, method: Method) -> Misclassification:
    everything = classifier.explain_reading(reading, method, top=None)
    strongest = top_words(row.text, [((item.start, item.end), item.score) for item in everything.evidence], method, TOP)
    evidence = tuple(ScoredSpan.of(row.text, *places[0], score) for places, score in strongest)
    found = dataclasses.replace(everything, evidence=evidence)
    suspects = tuple(item for item in found.evidence[:LARGEST_SET] if item.score > 0)

    expected = classifier.labels.index(row.label)
    mask: list[Range] = []
    chances = []
    for size, (places, _) in enumerate(strongest[: len(suspects)], 1):  # one at a time, since the first often suffices
        [scores] = reading.masked([mask := mask + places])
        chances.append(reading.reader.head.probabilities(scores)[expected])
        if scores.argmax() == expected:
            basis: Basis = "alone" if size == 1 else "together"
            return Misclassification(row.place, row.label, found, basis, suspects[:size], chances[-1])
    chance = chances[0] if chances else found.probabilities[row.label]
    return Misclassification(row.place, row.label, found, "strongest", suspects[:1], chance)


def _misleading(mistakes: Sequence[Misclassification], rows: Sequence[LabelledText]) -> list[MisleadingWords]:
    blamed = defaultdict(list)
    for mistake in mistakes:
        for cause in mistake.causes:
            blamed[cause.text, mistake.classification.label].append(mistake.place)
    found = [
        MisleadingWords(text, towards, tuple(places), sum(row.label != towards and text in row.text for row in rows))
        for (text, towards), places in blamed.items()
    ]
    return sorted(found, key=lambda words: (-len(words.places), words.seen))
