"""`konkyo-export pair`: from labelled pairs to a cross-encoder bundle."""

import dataclasses
import functools
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.metrics import roc_auc_score
from transformers import set_seed

from konkyo.bundle import open_bundle
from konkyo.engine import Engine
from konkyo.scorers.cross_encoder import CrossEncoder
from konkyo.tables.pairs import LabelledPair
from konkyo_export import checking, checkpoints, graphs, tokenizing, training
from konkyo_export.card import write_card
from konkyo_export.pair_data import LABELS, MAX_CHARACTERS, PairData
from konkyo_export.recipe import Recipe, Split
from konkyo_export.training import report
from konkyo_export.work import fingerprint, identify, once, working
from konkyo_export.writing import check_destination, drafting, write_manifest

SUMMARY = """\
A konkyo bundle that says whether two Japanese texts mean the same. A cross-encoder reads both texts, and a
Sentence-BERT pairs their phrases. To use it: `konkyo explain A B --model FOLDER`."""


def export_pair(
    data: PairData,
    output: Path,
    recipe: Recipe,
    *,
    base: str,
    embedder: str,
    keep_embedder: bool = False,
    checkpoint: Path | None = None,
) -> dict[str, Any]:
    """Fine-tune, convert, check and write the bundle, and give its figures."""
    check_destination(output)
    if checkpoint:
        checkpoints.check_checkpoint_destination(checkpoint, output)
    split = data.split(recipe.seed)
    report(
        f"{len(split.train):,} pairs for training, {len(split.valid):,} for validation, {len(split.test):,} for testing"
    )
    sentence_bert = checkpoints.load_embedder(embedder)
    graphs.check_architecture(sentence_bert[0].auto_model, embedder)
    tokenizing.check_tokenizer(sentence_bert.tokenizer, embedder)

    with working(output, dataclasses.asdict(split), dataclasses.asdict(recipe), identify(base)) as work:
        trained = once(work / "cross-encoder", functools.partial(_train_cross_encoder, base, data, split, recipe))
        history = {"cross-encoder": training.read_history(trained)}
        if not keep_embedder:
            train = functools.partial(_train_embedder, sentence_bert, split, recipe)
            tuned = once(work / f"embedder-{fingerprint(identify(embedder))}", train)
            sentence_bert = checkpoints.load_embedder(str(tuned))
            history["embedder"] = training.read_history(tuned)
        provenance = {
            "models": {
                "base": checkpoints.public_name(base),
                "embedder": checkpoints.public_name(embedder),
                "embedder_fine-tuned": not keep_embedder,
            },
            "data": data.describe(split),
            "training": dataclasses.asdict(recipe) | history,
        }
        model, tokenizer = checkpoints.load_classifier(str(trained)), checkpoints.load_tokenizer(str(trained))
        figures = write_pair_bundle(output, model, tokenizer, sentence_bert, split.test, provenance)
        if checkpoint:
            shutil.copytree(trained, checkpoint, dirs_exist_ok=True)
            if not keep_embedder:
                shutil.copytree(tuned, checkpoint / "embedder")
    return figures


def write_pair_bundle(
    output: Path, model: Any, tokenizer: Any, embedder: Any, test: Sequence[LabelledPair], provenance: dict[str, Any]
) -> dict[str, Any]:
    """Convert a cross-encoder and a Sentence-BERT, and let the bundle take its place if it agrees with them."""
    name = output.resolve().name
    with drafting(output) as draft:
        report("Converting to ONNX")
        fused = {
            "classifier": graphs.write_classifier(model, draft / "classifier.onnx"),
            "embedder": graphs.write_embedder(embedder, draft / "embedder.onnx"),
        }
        parts = {"classifier": (model, tokenizer), "embedder": (embedder[0].auto_model, embedder.tokenizer)}
        describe = functools.partial(
            write_manifest,
            draft,
            name=name,
            task="pair",
            scorer="cross-encoder",
            labels=LABELS,
            max_characters=MAX_CHARACTERS,
            settings={
                role: {"graph": f"{role}.onnx"} | tokenizing.write_tokenizer(*part, draft, role)
                for role, part in parts.items()
            },
        )
        describe(provenance={}, references=[])

        report("Checking the bundle against PyTorch")
        scorer = CrossEncoder(open_bundle(draft), Engine("cpu"))
        texts = [(pair.a, pair.b) for pair in test]
        figures = _test_figures(checking.probabilities(scorer, texts), [pair.similar for pair in test]) | {
            "largest_probability_gap": checking.check_classifier(scorer, model, tokenizer, texts),
            "largest_vector_gap": checking.check_embedder(scorer, embedder, texts),
            **{f"fused_{role}_nodes": counts for role, counts in fused.items()},
        }
        scores = zip(checking.REFERENCE_PAIRS, checking.probabilities(scorer, checking.REFERENCE_PAIRS), strict=True)
        provenance = provenance | {"figures": figures}
        describe(provenance=provenance, references=[{"a": a, "b": b, "probability": p} for (a, b), p in scores])
        write_card(draft, name, SUMMARY, provenance)
    return figures


def _train_cross_encoder(base: str, data: PairData, split: Split[LabelledPair], recipe: Recipe, folder: Path) -> None:
    set_seed(recipe.seed)  # for the new head's weights
    model, tokenizer = checkpoints.load_base(base, LABELS), checkpoints.load_tokenizer(base)
    graphs.check_architecture(model, base)
    tokenizing.check_tokenizer(tokenizer, base)
    tokenizing.mark_segments(model, tokenizer)
    masker = tokenizing.runtime_masker(model, tokenizer, folder)
    train, valid, _ = (data.tokenize(pairs, masker) for pairs in (split.train, split.valid, split.test))
    report("Fine-tuning the cross-encoder")
    training.train_classifier(model, tokenizer, train, valid, recipe, folder)


def _train_embedder(model: Any, split: Split[LabelledPair], recipe: Recipe, folder: Path) -> None:
    model.max_seq_length = tokenizing.read_template(model[0].auto_model, model.tokenizer).window
    train, valid = (
        [(pair.a, pair.b, float(pair.similar) if pair.rating is None else pair.rating / 5) for pair in pairs]
        for pairs in (split.train, split.valid)
    )
    report("Fine-tuning the embedder")
    training.train_embedder(model, train, valid, recipe, folder)


def _test_figures(probabilities: Sequence[float], similar: Sequence[bool]) -> dict[str, Any]:
    if not similar:
        return {}
    right = sum((p >= 0.5) == label for p, label in zip(probabilities, similar, strict=True))
    figures = {"test_accuracy": right / len(similar)}
    return figures | ({"test_auc": float(roc_auc_score(similar, probabilities))} if len(set(similar)) > 1 else {})
