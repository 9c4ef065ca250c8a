"""Converts transformers to a bundle, which takes its place only if it agrees with them."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from konkyo.classifier import Classifier
from konkyo.evaluation.metrics import binary_metrics
from konkyo.inference.bundle import open_bundle
from konkyo.inference.engine import Engine
from konkyo.inference.head import PairHead
from konkyo.pairs.scorers.encoders import BiEncoder, CrossEncoder
from konkyo.tables.pairs import LabelledPair
from konkyo.tables.texts import LabelledText
from konkyo_export.bundles import checking, graphs
from konkyo_export.bundles.checking import TorchClassifier
from konkyo_export.bundles.writing import (
    CLASSIFIER_CHARACTERS,
    LABELS,
    MAX_CHARACTERS,
    Measured,
    drafting,
    finish_bundle,
)
from konkyo_export.checkpoints import loading, tokenizing
from konkyo_export.checkpoints.injection import Knowledge
from konkyo_export.errors import ExportError
from konkyo_export.work import report

COSINE_SCALE = 20  # as in sentence-transformers' CoSENT and ranking losses
PAIR_SUMMARY = """\
A konkyo bundle that says whether two Japanese texts mean the same. {}
To use it: `konkyo explain A B --model FOLDER`."""
WORKINGS = {
    "cross-encoder": "A cross-encoder reads both texts, and a Sentence-BERT pairs their phrases.",
    "bi-encoder": "A Sentence-BERT reads each text alone, and the cosine of the two is explained.",
}
CLASSIFIER_SUMMARY = """\
A konkyo bundle that classifies a Japanese text, and says which words decide its label.
To use it: `konkyo classify FILE --model FOLDER`."""


def check_convertible(model: Any, tokenizer: Any, name: str) -> None:
    """Refuse a transformer or a tokenizer that no bundle can hold. Call it before training."""
    graphs.check_architecture(model, name)
    tokenizing.check_tokenizer(tokenizer, name)


def usable_embedder(name: str, dictionary: str | None) -> Any:
    """Load a Sentence-BERT, and refuse one that cannot be converted."""
    model = loading.load_embedder(name, dictionary)
    check_convertible(model[0].auto_model, model.tokenizer, name)
    if model.prompts.get(model.default_prompt_name):
        raise ExportError(f"{name} puts a default prompt before each text, which cannot be converted")
    if model.truncate_dim:
        raise ExportError(f"{name} cuts its vectors short (truncate_dim), which cannot be converted")
    return model


def write_pair_bundle(
    output: Path,
    model: Any,
    tokenizer: Any,
    embedder: Any,
    test: Sequence[LabelledPair],
    provenance: dict[str, Any],
    head: PairHead | None = None,
    knowledge: Knowledge | None = None,
) -> dict[str, Any]:
    """Write a cross-encoder and a Sentence-BERT, and give the figures."""
    texts = [(pair.a, pair.b) for pair in test]
    with drafting(output) as draft:
        report("Converting to ONNX")
        fused = {
            "fused_classifier_nodes": graphs.write_classifier(model, draft / "classifier.onnx"),
            "fused_embedder_nodes": graphs.write_embedder(embedder, draft / "embedder.onnx"),
        }
        settings = {
            "classifier": tokenizing.write_settings(model, tokenizer, draft, "classifier", knowledge),
            "embedder": tokenizing.write_settings(embedder[0].auto_model, embedder.tokenizer, draft, "embedder"),
            "head": dataclasses.asdict(head or PairHead()),
        }

        def measure() -> Measured:
            scorer = CrossEncoder(open_bundle(draft), Engine("cpu"))
            figures = _test_figures(scorer, test)
            figures["largest_probability_gap"] = checking.check_cross_encoder(scorer, model, tokenizer, texts)
            figures["largest_vector_gap"] = checking.check_embedder(scorer, embedder, texts)
            return figures | fused, checking.pair_references(scorer)

        return _finish_pair_bundle(draft, output, "cross-encoder", settings, provenance, measure)


def write_cosine_bundle(output: Path, model: Any, boundary: float, provenance: dict[str, Any]) -> dict[str, Any]:
    """Write a bi-encoder, for which a pair is similar from the cosine `boundary`, and give the figures."""
    with drafting(output) as draft:
        report("Converting to ONNX")
        fused = graphs.write_embedder(model, draft / "embedder.onnx")
        embedder = tokenizing.write_settings(model[0].auto_model, model.tokenizer, draft, "embedder")
        # Past this length the original cuts a text, so the two would disagree.
        embedder["template"]["window"] = min(embedder["template"]["window"], model.max_seq_length)
        settings = {"embedder": embedder, "cosine": {"scale": COSINE_SCALE, "boundary": boundary}}

        def measure() -> Measured:
            scorer = BiEncoder(open_bundle(draft), Engine("cpu"))
            figures = {
                "largest_probability_gap": checking.check_cosines(scorer, model),
                "largest_vector_gap": checking.check_embedder(scorer, model, []),
                "fused_embedder_nodes": fused,
            }
            return figures, checking.pair_references(scorer)

        return _finish_pair_bundle(draft, output, "bi-encoder", settings, provenance, measure)


def write_classifier_bundle(
    output: Path, source: TorchClassifier, valid: Sequence[LabelledText], provenance: dict[str, Any]
) -> dict[str, Any]:
    """Write a classifier of single texts, and give the figures."""
    with drafting(output) as draft:
        report("Converting to ONNX")
        fused = graphs.write_classifier(source.model, draft / "classifier.onnx", attention=True)
        transformer = tokenizing.write_settings(source.model, source.tokenizer, draft, "classifier", source.knowledge)
        settings = {"classifier": transformer, "head": dataclasses.asdict(source.head), "window": source.window}
        if source.ngrams:
            settings["ngrams"] = "ngrams.npz"
            source.ngrams.save(draft / "ngrams.npz")

        def measure() -> Measured:
            classifier = Classifier(draft, "cpu").model
            readings = classifier.read([row.text for row in valid])
            gap = checking.check_classifier(classifier, source, readings)
            figures: dict[str, Any] = {"largest_probability_gap": gap}
            if valid:
                predicted = [classifier.result(reading).label for reading in readings]
                right = sum(label == row.label for label, row in zip(predicted, valid, strict=True))
                figures["validation_accuracy"] = right / len(valid)
            return figures | {"fused_nodes": fused}, checking.text_references(classifier)

        about = {"task": "classifier", "scorer": "windows", "labels": source.labels, "settings": settings}
        name = output.resolve().name
        return finish_bundle(
            draft, CLASSIFIER_SUMMARY, provenance, measure, name=name, max_characters=CLASSIFIER_CHARACTERS, **about
        )


def _finish_pair_bundle(
    draft: Path,
    output: Path,
    kind: str,
    settings: dict[str, Any],
    provenance: dict[str, Any],
    measure: Callable[[], Measured],
) -> dict[str, Any]:
    summary = PAIR_SUMMARY.format(WORKINGS[kind])
    about = {"task": "pair", "scorer": kind, "labels": LABELS, "settings": settings}
    name = output.resolve().name
    return finish_bundle(draft, summary, provenance, measure, name=name, max_characters=MAX_CHARACTERS, **about)


def _test_figures(scorer: CrossEncoder, test: Sequence[LabelledPair]) -> dict[str, Any]:
    if not test:
        return {}
    probabilities = checking.probabilities(scorer, [(pair.a, pair.b) for pair in test])
    metrics = binary_metrics([pair.similar for pair in test], probabilities, threshold=0.5)
    figures = {"test_accuracy": metrics.accuracy.value}
    if metrics.auc is not None:
        figures["test_auc"] = metrics.auc.value
    return figures
