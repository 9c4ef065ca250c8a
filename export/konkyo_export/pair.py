"""`konkyo-export pair`: from labelled pairs to a cross-encoder bundle."""

import dataclasses
import functools
import shutil
from pathlib import Path
from typing import Any

from transformers import set_seed

from konkyo.tables.pairs import LabelledPair
from konkyo_export import checkpoints, graphs, injection, tokenizing, training
from konkyo_export.bundling import usable_embedder, write_pair_bundle
from konkyo_export.injection import Knowledge
from konkyo_export.messages import report
from konkyo_export.pair_data import LABELS, PairData
from konkyo_export.recipe import Recipe, Split
from konkyo_export.work import fingerprint, identify, once, working
from konkyo_export.writing import check_destination


def export_pair(
    data: PairData,
    output: Path,
    recipe: Recipe,
    *,
    base: str,
    embedder: str,
    keep_embedder: bool = False,
    checkpoint: Path | None = None,
    dictionary: str | None = None,
    knowledge: Knowledge | None = None,
) -> dict[str, Any]:
    """Fine-tune, convert, check and write the bundle, and give its figures."""
    check_destination(output)
    if checkpoint:
        checkpoints.check_checkpoint_destination(checkpoint, output)
    split = data.split(recipe.seed)
    report(
        f"{len(split.train):,} pairs for training, {len(split.valid):,} for validation, {len(split.test):,} for testing"
    )
    texts = [text for pair in split.train for text in (pair.a, pair.b)]
    links = {"knowledge": training.report_links(knowledge, texts)} if knowledge else {}
    sentence_bert = usable_embedder(embedder, dictionary)

    start = [identify(base), dictionary, knowledge and knowledge.identity]
    with working(output, dataclasses.asdict(split), dataclasses.asdict(recipe), start) as work:
        train = functools.partial(_train_cross_encoder, base, dictionary, knowledge, data, split, recipe)
        trained = once(work / "cross-encoder", train)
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
            **links,
            "training": dataclasses.asdict(recipe) | history,
        }
        model, tokenizer = (
            checkpoints.load_classifier(str(trained), knowledge),
            checkpoints.load_tokenizer(str(trained)),
        )
        figures = write_pair_bundle(output, model, tokenizer, sentence_bert, split.test, provenance, None, knowledge)
        if checkpoint:
            shutil.copytree(trained, checkpoint, dirs_exist_ok=True)
            if not keep_embedder:
                shutil.copytree(tuned, checkpoint / "embedder")
    return figures


def _train_cross_encoder(
    base: str,
    dictionary: str | None,
    knowledge: Knowledge | None,
    data: PairData,
    split: Split[LabelledPair],
    recipe: Recipe,
    folder: Path,
) -> None:
    set_seed(recipe.seed)  # for the new head's weights
    model, tokenizer = checkpoints.load_base(base, LABELS), checkpoints.load_tokenizer(base, dictionary)
    graphs.check_architecture(model, base)
    tokenizing.check_tokenizer(tokenizer, base)
    tokenizing.mark_segments(model, tokenizer)
    if knowledge:
        injection.inject(model, knowledge)
    masker = tokenizing.runtime_masker(model, tokenizer, folder, knowledge)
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
