"""`konkyo-export pair`: from labelled pairs to a cross-encoder bundle."""

import dataclasses
import functools
import shutil
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from konkyo.tables.pairs import LabelledPair
from konkyo_export.bundles.cutting import cut_classifier, cut_embedder
from konkyo_export.bundles.transformers import embedder_name, usable_embedder, write_pair_bundle
from konkyo_export.checkpoints import loading, tokenizing
from konkyo_export.finetune.base import Base, check_destinations
from konkyo_export.finetune.data import PairData
from konkyo_export.finetune.recipe import FineTuneRecipe, Split
from konkyo_export.finetune.trainer import classifier_trainer, fit, read_history, train_embedder
from konkyo_export.work import fingerprint, identify, once, report, working


def export_pair(
    data: PairData,
    output: Path,
    recipe: FineTuneRecipe,
    base: Base,
    *,
    embedder: str | None = None,
    keep_embedder: bool = False,
    checkpoint: Path | None = None,
) -> dict[str, Any]:
    """Fine-tune, convert, check and write the bundle, and give its figures.

    Without an `embedder`, the default model's word vectors pair the phrases.
    """
    check_destinations(output, checkpoint)
    split = data.split(recipe.seed)
    report(
        f"{len(split.train):,} pairs for training, {len(split.valid):,} for validation, {len(split.test):,} for testing"
    )
    texts = [text for pair in split.train for text in (pair.a, pair.b)]
    models: dict[str, Any] = {"base": loading.public_name(base.name), "embedder": embedder_name(embedder)}
    if embedder:
        models["embedder_fine-tuned"] = not keep_embedder
    provenance = {"models": models, "data": data.describe(split)} | base.report_links(texts)
    sentence_bert = usable_embedder(embedder, base.dictionary) if embedder else None

    inputs = dataclasses.asdict(split), dataclasses.asdict(recipe), dataclasses.asdict(data.objective)
    with working(output, *inputs, base.identity) as work:
        trained = once(work / "cross-encoder", functools.partial(_train_cross_encoder, base, data, split, recipe))
        history = {"cross-encoder": read_history(trained)}
        tuned = None
        if embedder and not keep_embedder:
            train = functools.partial(_train_embedder, sentence_bert, split, recipe)
            tuned = once(work / f"embedder-{fingerprint(identify(embedder))}", train)
            sentence_bert = loading.load_embedder(str(tuned))
            history["embedder"] = read_history(tuned)
        provenance["training"] = dataclasses.asdict(recipe) | history
        model, tokenizer = base.load_trained(trained)
        head = data.objective.head(history["cross-encoder"]["validation_loss"])
        if base.cut:
            samples = [(pair.a, pair.b) for pair in split.valid]
            model, tokenizer, provenance["cut"] = cut_classifier(model, tokenizer, texts, samples, head.boundary)
        if base.cut and embedder:
            sentence_bert, _, provenance["cut of the embedder"] = cut_embedder(sentence_bert, texts)
        figures = write_pair_bundle(
            output, model, tokenizer, sentence_bert, split.test, provenance, head, base.knowledge
        )
        if checkpoint:
            shutil.copytree(trained, checkpoint, dirs_exist_ok=True)
            if tuned:
                shutil.copytree(tuned, checkpoint / "embedder")
    return figures


def _train_cross_encoder(
    base: Base, data: PairData, split: Split[LabelledPair], recipe: FineTuneRecipe, folder: Path
) -> None:
    model, tokenizer = base.load(data.objective.outputs, recipe.seed)
    if data.objective.kind == "ratings":
        _start_at(model, fmean(pair.rating or 0 for pair in split.train))
    tokenizing.mark_segments(model, tokenizer)
    masker = tokenizing.runtime_masker(model, tokenizer, folder, base.knowledge)
    train = data.tokenize(split.train, masker)
    valid = data.tokenize(split.valid, masker)
    data.tokenize(split.test, masker)  # a test pair that is too long is refused now, and not after the training
    report("Fine-tuning the cross-encoder")
    fit(classifier_trainer(model, tokenizer, train, valid, recipe, folder, group_by_length=True), recipe, folder)


def _start_at(model: Any, rating: float) -> None:
    """Or the first steps would wreck the encoder only to move its output from 0 to the mean."""
    *_, last = (module for module in model.modules() if isinstance(module, torch.nn.Linear))
    torch.nn.init.constant_(last.bias, rating)


def _train_embedder(model: Any, split: Split[LabelledPair], recipe: FineTuneRecipe, folder: Path) -> None:
    model.max_seq_length = tokenizing.read_template(model[0].auto_model, model.tokenizer).window
    train = [_scored(pair) for pair in split.train]
    valid = [_scored(pair) for pair in split.valid]
    report("Fine-tuning the embedder")
    train_embedder(model, train, valid, recipe, folder)


def _scored(pair: LabelledPair) -> dict[str, Any]:
    score = float(pair.similar) if pair.rating is None else pair.rating / 5
    return {"a": pair.a, "b": pair.b, "score": score}
