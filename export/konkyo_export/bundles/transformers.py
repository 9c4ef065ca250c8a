"""Converts transformers to a bundle, which takes its place only if it agrees with them."""

import dataclasses
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import StatisticsError, correlation, fmean
from typing import Any

from konkyo.classifier import Classifier
from konkyo.evaluation.metrics import binary_metrics
from konkyo.inference.bundle import open_bundle
from konkyo.inference.engine import Engine
from konkyo.inference.head import PairHead
from konkyo.pairs.scorers import word_table
from konkyo.pairs.scorers.encoders import BiEncoder, CrossEncoder, SentenceBert
from konkyo.pairs.scorers.phrase_model import THESAURUS
from konkyo.pairs.verdict import judge
from konkyo.tables.pairs import LabelledPair
from konkyo_export.bundles import checking, graphs
from konkyo_export.bundles.checking import TorchClassifier
from konkyo_export.bundles.writing import (
    CARD,
    CLASSIFIER_CHARACTERS,
    LABELS,
    MAX_CHARACTERS,
    Measured,
    drafting,
    finish_bundle,
)
from konkyo_export.checkpoints import heads, loading, tokenizing
from konkyo_export.checkpoints.injection import Knowledge
from konkyo_export.errors import ExportError
from konkyo_export.work import report

COSINE_SCALE = 20  # as in sentence-transformers' CoSENT and ranking losses
WORDS_CARD = "word-vectors.md"
PAIR_SUMMARY = """\
A konkyo bundle that says whether two Japanese texts mean the same. {}
To use it: `konkyo explain A B --model FOLDER`."""
WORKINGS = {
    "cross-encoder": "A cross-encoder reads both texts, and an embedder pairs their phrases.",
    "bi-encoder": "A Sentence-BERT reads each text alone, and the cosine of the two is explained.",
}
CLASSIFIER_SUMMARY = """\
A konkyo bundle that classifies a Japanese text, and says which words decide its label.
To use it: `konkyo classify FILE --model FOLDER`."""


def check_convertible(model: Any, tokenizer: Any, name: str) -> None:
    """Refuse a transformer or a tokenizer that no bundle can hold. Call it before training."""
    graphs.check_architecture(model, name)
    tokenizing.check_tokenizer(tokenizer, name)


def embedder_name(name: str | None) -> str:
    """What a card says pairs the phrases."""
    if name:
        return loading.public_name(name)
    return f"the word vectors and thesaurus of konkyo's default model, unchanged, under CC BY-SA 4.0: see {WORDS_CARD}"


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
    """Write a cross-encoder, with a Sentence-BERT or else the default model's word vectors, and give the figures."""
    texts = [(pair.a, pair.b) for pair in test]
    with drafting(output) as draft:
        report("Converting to ONNX")
        fused = {"fused_classifier_nodes": graphs.write_classifier(model, draft / "classifier.onnx")}
        settings = {
            "classifier": tokenizing.write_settings(model, tokenizer, draft, "classifier", knowledge),
            "head": dataclasses.asdict(head or PairHead()),
            "outputs": heads.output_names(model.config),
        }
        if embedder:
            fused["fused_embedder_nodes"] = graphs.write_embedder(embedder, draft / "embedder.onnx")
            settings["embedder"] = tokenizing.write_settings(
                embedder[0].auto_model, embedder.tokenizer, draft, "embedder"
            )
        else:
            _copy_word_vectors(draft)

        def measure() -> Measured:
            scorer = CrossEncoder(open_bundle(draft), Engine("cpu"))
            figures = _test_figures(scorer, test)
            figures["largest_probability_gap"] = checking.check_cross_encoder(scorer, model, tokenizer, texts)
            if isinstance(scorer.pairing, SentenceBert):
                figures["largest_vector_gap"] = checking.check_embedder(scorer.pairing, embedder, texts)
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
    output: Path, source: TorchClassifier, texts: Sequence[str], provenance: dict[str, Any]
) -> dict[str, Any]:
    """Write a classifier of single texts, check it on some of `texts`, and give the figures."""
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
            gap = checking.check_classifier(classifier, source, classifier.read_many(texts))
            return {"largest_probability_gap": gap, "fused_nodes": fused}, checking.text_references(classifier)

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


def _copy_word_vectors(draft: Path) -> None:
    """A copy, so that the bundle's answers never change with konkyo's default. Their card gives their terms."""
    default = open_bundle(None)
    for name in (*word_table.FILES, THESAURUS):
        shutil.copyfile(default.path(name), draft / name)
    shutil.copyfile(default.folder / CARD, draft / WORDS_CARD)


def _test_figures(scorer: CrossEncoder, test: Sequence[LabelledPair]) -> dict[str, Any]:
    """Accuracy is over the pairs' own labels or meanings, if they have them, and otherwise of similar."""
    if not test:
        return {}
    texts = [(pair.a, pair.b) for pair in test]
    if all(pair.label for pair in test):
        labels = [max(chances, key=chances.__getitem__) for chances in scorer.predict(texts)]
        return {"test_accuracy": fmean(label == pair.label for label, pair in zip(labels, test, strict=True))}
    outputs = checking.outputs(scorer, texts)
    verdicts = [judge(output, 0.5) for output in outputs]
    if all(pair.meaning for pair in test):
        return {"test_accuracy": fmean(v.meaning == pair.meaning for v, pair in zip(verdicts, test, strict=True))}
    metrics = binary_metrics([pair.similar for pair in test], [verdict.probability for verdict in verdicts], 0.5)
    figures = {"test_accuracy": metrics.accuracy.value}
    if metrics.auc is not None:
        figures["test_auc"] = metrics.auc.value
    if len(scorer.outputs) == 1:
        with suppress(StatisticsError):  # too few pairs, or all alike
            figures["test_pearson"] = correlation([pair.rating or 0 for pair in test], [row[0] for row in outputs])
    return figures
