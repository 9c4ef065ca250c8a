"""Row work on single texts: a classifier's labels, or labels with their evidence."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from konkyo.batch.work import SEPARATOR, Columns, Fields, Result, Work
from konkyo.bundle import MANIFEST, checksum
from konkyo.classification.methods import Method
from konkyo.classifier import Classifier
from konkyo.engine import Device
from konkyo.explainer import CHARACTERS_PER_BATCH

EXPLAINED_AT_ONCE = 200  # characters: masks fill the model's batches, and a stopped run loses only a little


def classifying(model: Path, device: Device, threads: int) -> Work[str]:
    """The label of each text."""
    classifier = Classifier(model, device, threads)

    def finish(texts: list[str]) -> list[Result]:
        return [classifier.result(reading).to_dict() for reading in classifier.read(texts)]

    identity = ["labels", checksum(model / MANIFEST)]
    return Work(identity, CHARACTERS_PER_BATCH, partial(_text, classifier), finish, label_columns(classifier.labels))


def explaining(model: Path, method: Method, label: str | None, top: int, device: Device, threads: int) -> Work[str]:
    """The label of each text, with the `top` items of evidence for it, or for `label`."""
    classifier = Classifier(model, device, threads)
    classifier.check_request(method, label, top)

    def finish(texts: list[str]) -> list[Result]:
        readings = classifier.read(texts)
        return [classifier.explain_reading(reading, method, label=label, top=top).to_dict() for reading in readings]

    columns = label_columns(classifier.labels) | {"evidence": evidence_cell}
    if "knowledge" in classifier.bundle.settings["classifier"]:
        columns["knowledge"] = knowledge_cell
    identity = [method, label, top, checksum(model / MANIFEST)]
    return Work(identity, 0 if method == "lime" else EXPLAINED_AT_ONCE, partial(_text, classifier), finish, columns)


def label_columns(labels: Iterable[str]) -> Columns:
    return {
        "label": lambda result: result["label"],
        "probability": lambda result: _probability(result["label"], result),
        **{f"probability_{label}": partial(_probability, label) for label in labels},
    }


def evidence_cell(result: Result) -> str:
    return SEPARATOR.join(f"{_words(item)} ({item['score']:+.3g})" for item in result["evidence"])


def knowledge_cell(result: Result) -> str:
    """The weightiest link first."""
    links = sorted(result["knowledge"], key=lambda link: -abs(link["effect"]))
    return SEPARATOR.join(f"{_words(link)} → {link['entity']} ({link['effect']:+.3g})" for link in links)


def _text(classifier: Classifier, fields: Fields) -> str:
    return classifier.checked(fields["text"])


def _probability(label: str, result: Result) -> float:
    return round(float(result["probabilities"][label]), 4)


def _words(span: Result) -> str:
    return " ".join(span["text"].split())
