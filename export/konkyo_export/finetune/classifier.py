"""`konkyo-export classifier`: from labelled texts to a classifier's bundle."""

import dataclasses
import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import TrainerCallback

from konkyo.classification.ngrams import NgramModel
from konkyo.classification.reading import cut_windows, inputs
from konkyo.core.arrays import Floats
from konkyo.errors import InputError
from konkyo.inference.head import ClassifierHead
from konkyo.inference.masking import Masker
from konkyo.tables.texts import LabelledText
from konkyo_export.bundles.checking import TorchClassifier
from konkyo_export.bundles.cutting import cut_classifier
from konkyo_export.bundles.transformers import write_classifier_bundle
from konkyo_export.checkpoints import loading, tokenizing
from konkyo_export.finetune.base import Base, check_destinations
from konkyo_export.finetune.data import TextData
from konkyo_export.finetune.ngrams import fit_weights, ngram_scores, train_ngrams, weighted
from konkyo_export.finetune.recipe import DEFAULT_BASE, FineTuneRecipe, Split
from konkyo_export.finetune.trainer import classifier_trainer, fit, read_history
from konkyo_export.work import once, report, working

WINDOWS_IN_AN_EPOCH = 2  # of each text, so that a long one neither outweighs the others nor sets the time
LONG_TEXT_WINDOWS = 2  # texts are long if they have more on average
VALIDATION_SCORES = "validation.npy"


def export_classifier(
    data: TextData, output: Path, recipe: FineTuneRecipe, base: Base, checkpoint: Path | None = None
) -> dict[str, Any]:
    """Fine-tune, convert, check and write the bundle, and give its figures."""
    check_destinations(output, checkpoint)
    split = data.split(recipe.seed)
    report(f"{len(data.labels)} labels; {len(split.train):,} texts for training, {len(split.valid):,} for validation")
    provenance = {"models": {"base": loading.public_name(base.name)}, "data": data.describe(split)}
    provenance |= base.report_links([row.text for row in split.train])

    with working(output, dataclasses.asdict(split), dataclasses.asdict(recipe), base.identity) as work:
        trained = once(work / "classifier", lambda folder: fine_tune(base, data.labels, split, recipe, folder))
        model, tokenizer = base.load_trained(trained)
        window = base.window_of(model, tokenizer)
        ngrams, validation = add_linear_part(data.labels, split, trained)
        provenance["training"] = dataclasses.asdict(recipe) | read_history(trained)
        provenance["training"]["layers"] = model.config.num_hidden_layers
        provenance["validation"] = validation
        if base.cut:
            texts, samples = [row.text for row in split.train], [(row.text,) for row in split.valid]
            model, tokenizer, provenance["cut"] = cut_classifier(model, tokenizer, texts, samples)
        classifier = TorchClassifier(model, tokenizer, data.labels, ClassifierHead(), window, base.knowledge, ngrams)
        figures = write_classifier_bundle(output, classifier, [row.text for row in split.valid], provenance)
        if checkpoint:
            shutil.copytree(trained, checkpoint, ignore=shutil.ignore_patterns(VALIDATION_SCORES), dirs_exist_ok=True)
    return figures | {"validation_accuracy": validation["accuracy"]}


def fine_tune(base: Base, labels: list[str], split: Split[LabelledText], recipe: FineTuneRecipe, folder: Path) -> None:
    """Train on windows, and leave the epoch with the best Brier score on whole texts in `folder`, with its scores."""
    model, tokenizer = base.load(labels, recipe.seed)
    window = base.window_of(model, tokenizer)
    masker = tokenizing.runtime_masker(model, tokenizer, folder, base.knowledge)
    report("Fine-tuning the classifier")
    windows = Windows(split.train, labels, masker, window)
    _keep_layers(model, _layers(base, model, windows))
    train = WindowSampler(windows, recipe.seed)
    valid = Windows(split.valid, labels, masker, window)
    trainer = classifier_trainer(
        model, tokenizer, train, valid.rows, recipe, folder, metric_for_best_model="brier", greater_is_better=False
    )
    trainer.compute_metrics = valid.metrics
    trainer.add_callback(train)
    fit(trainer, recipe, folder)
    np.save(folder / VALIDATION_SCORES, valid.scores(trainer.predict(valid.rows).predictions))


def add_linear_part(
    labels: list[str], split: Split[LabelledText], trained: Path
) -> tuple[NgramModel | None, dict[str, Any]]:
    """The n-gram model to go with the transformer that `fine_tune` left in `trained`, and the card's section on both.

    A trial one is weighed and measured on the validation texts. The final one learns those too.
    """
    report("Training the linear part")
    targets = np.array([labels.index(row.label) for row in split.valid])
    transformer = np.load(trained / VALIDATION_SCORES)
    trial, final = train_ngrams(split.train, labels), train_ngrams(split.train + split.valid, labels)
    if not (trial and final):
        return None, {"accuracy": _accuracy(transformer, targets)}
    linear = ngram_scores(trial, split.valid)
    transformer_weight, linear_weight = fit_weights(transformer, linear, targets)
    validation = {
        "accuracy": _accuracy(transformer_weight * transformer + linear_weight * linear, targets),
        "each_part_alone": {"transformer": _accuracy(transformer, targets), "linear": _accuracy(linear, targets)},
        "weights": {"transformer": transformer_weight, "linear": linear_weight},
    }
    return weighted(final, transformer_weight, linear_weight), validation


class Windows:
    """Every window of some texts, each with its text's label."""

    def __init__(self, texts: Sequence[LabelledText], labels: Sequence[str], masker: Masker, window: int) -> None:
        self.labels = np.array([labels.index(row.label) for row in texts])
        self.rows: list[dict[str, Any]] = []
        self.owners: list[int] = []
        self.weights: list[float] = []
        for owner, (row, label) in enumerate(zip(texts, self.labels.tolist(), strict=True)):
            for start, end, weight in cut_windows(row.text, masker, window):
                parts = inputs(masker.ids(row.text[start:end]), masker)
                for tokens in parts:
                    self.rows.append({"input_ids": list(tokens.ids), "label": label})
                    self.owners.append(owner)
                    self.weights.append(weight / len(parts))

    def scores(self, logits: Any) -> Any:
        """Each text's scores, from the logits of all the rows."""
        scores = np.zeros((len(self.labels), logits.shape[1]), np.float32)
        np.add.at(scores, self.owners, np.array(self.weights)[:, None] * logits)
        return scores

    def metrics(self, prediction: Any) -> dict[str, float]:
        """The Brier score follows accuracy, where cross-entropy rises with a few confident mistakes."""
        chances = torch.from_numpy(self.scores(prediction.predictions)).softmax(-1).numpy()
        errors = chances - np.eye(chances.shape[1])[self.labels]
        return {"brier": (errors**2).sum(axis=1).mean(), "accuracy": _accuracy(chances, self.labels)}


class WindowSampler(TrainerCallback):
    """The rows for training. Each epoch takes the next windows of every text, in a random order fixed by the seed."""

    def __init__(self, windows: Windows, seed: int) -> None:
        self._texts: dict[int, list[dict[str, Any]]] = {}
        pairs = list(zip(windows.owners, windows.rows, strict=True))
        for owner, row in random.Random(seed).sample(pairs, len(pairs)):
            self._texts.setdefault(owner, []).append(row)
        self._slots: list[tuple[list[dict[str, Any]], int]] = []
        for rows in self._texts.values():
            turns = min(len(rows), WINDOWS_IN_AN_EPOCH)
            self._slots += [(rows, turn) for turn in range(turns)]
        self._epoch = 0

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._epoch = round(state.epoch)

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: int) -> dict[str, Any]:
        rows, turn = self._slots[index]
        return rows[(WINDOWS_IN_AN_EPOCH * self._epoch + turn) % len(rows)]


def _layers(base: Base, model: Any, windows: Windows) -> int:
    """Long texts cost the most, and have words enough for the linear part. There half of the default base will do."""
    layers: int = model.config.num_hidden_layers
    if base.layers and base.layers > layers:
        raise InputError(f"--layers is {base.layers:,}, and {base.name} has {layers}")
    is_long = len(windows.rows) > LONG_TEXT_WINDOWS * len(windows.labels)
    return base.layers or (layers // 2 if is_long and base.name == DEFAULT_BASE else layers)


def _keep_layers(model: Any, count: int) -> None:
    """Drop middle ones. Only the top layers bring the text to its first token, which is all that the head sees."""
    if model.config.model_type == "modernbert":  # a layer's kind of attention goes by its number
        del model.base_model.layers[count:]
    else:
        layers, top = model.base_model.encoder.layer, count // 3
        del layers[count - top : len(layers) - top]
    model.config.num_hidden_layers = count


def _accuracy(scores: Floats, targets: Any) -> float:
    return float((scores.argmax(axis=1) == targets).mean())
