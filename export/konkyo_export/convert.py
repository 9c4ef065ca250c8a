"""`konkyo-export convert`: from a trained model to a bundle."""

from pathlib import Path
from typing import Any

from konkyo.errors import InputError
from konkyo_export.bundles import cutting
from konkyo_export.bundles.checking import TorchClassifier
from konkyo_export.bundles.transformers import (
    check_convertible,
    embedder_name,
    usable_embedder,
    write_classifier_bundle,
    write_cosine_bundle,
    write_pair_bundle,
)
from konkyo_export.checkpoints import heads, loading, tokenizing
from konkyo_export.checkpoints.loading import Checkpoint, inspect_checkpoint
from konkyo_export.checkpoints.request import Request
from konkyo_export.errors import ExportError
from konkyo_export.finetune.base import Base

Converted = tuple[dict[str, Any], list[str]]  # a bundle's figures, and remarks on how the model was read


def convert(name: str, output: Path, request: Request) -> Converted:
    """Convert, check and write the bundle."""
    checkpoint = inspect_checkpoint(name)
    classes = checkpoint.config.get("architectures") or []
    if checkpoint.modules and checkpoint.options.get("model_type", "SentenceTransformer") == "SentenceTransformer":
        heads.find_task(checkpoint, request)
        return _convert_bi_encoder(name, output, request)
    if not any(kind.endswith("ForSequenceClassification") for kind in classes):
        raise ExportError(
            f"{name} ({', '.join(classes) or 'of no stated class'}) is neither a sequence classifier nor a "
            "sentence-transformers bi-encoder: fine-tune it with konkyo-export pair or classifier, as their --base"
        )
    if heads.find_task(checkpoint, request) == "classifier":
        return _convert_classifier(checkpoint, output, request)
    return _convert_cross_encoder(checkpoint, output, request)


def _convert_classifier(checkpoint: Checkpoint, output: Path, request: Request) -> Converted:
    name = checkpoint.name
    model, tokenizer = _load(name, request.mecab_dictionary)
    _check_dictionary(request.mecab_dictionary, tokenizer)
    head = heads.read_classifier_head(checkpoint, model.config, request.boundary)
    labels = heads.read_labels(name, model.config, request.labels, request.boundary)
    own_window = min(tokenizing.read_template(model, tokenizer).window, int(tokenizer.model_max_length))
    window = Base(name, window=request.window or own_window).window_of(model, tokenizer)
    models = {
        "classifier": loading.public_name(name),
        "labels": ", ".join(labels),
        **({} if request.boundary is None else {"boundary": request.boundary}),
        "window": window,
    }
    provenance = {"models": models}
    if not request.uncut:
        model, tokenizer, provenance["cut"] = cutting.cut_classifier(
            model, tokenizer, [], cutting.OWN_TEXTS, head.boundary
        )
    source = TorchClassifier(model, tokenizer, labels, head, window)
    figures = write_classifier_bundle(output, source, [], provenance)
    kind = "labels" if head.softmax else "independent labels"
    return figures, [f"{len(labels)} {kind} ({', '.join(labels)})", f"{window:,} tokens at a time"]


def _convert_cross_encoder(checkpoint: Checkpoint, output: Path, request: Request) -> Converted:
    _check_plain(checkpoint)
    model, tokenizer = _load(checkpoint.name, request.mecab_dictionary)
    head = heads.read_pair_head(checkpoint, model.config, request.similar_label, request.similar_from)
    label = heads.output_names(model.config)[head.similar]
    if head.entailment:
        label += " in both directions"
    models = {
        "classifier": loading.public_name(checkpoint.name),
        "label_that_means_similar": label,
        **({} if request.similar_from is None else {"similar_from": request.similar_from}),
        "embedder": embedder_name(request.embedder),
    }
    provenance = {"models": models}
    embedder = usable_embedder(request.embedder, request.mecab_dictionary) if request.embedder else None
    _check_dictionary(request.mecab_dictionary, tokenizer, *([embedder.tokenizer] if embedder else []))
    if not request.uncut:
        model, tokenizer, provenance["cut"] = cutting.cut_classifier(
            model, tokenizer, [], cutting.OWN_PAIRS, head.boundary
        )
    if embedder and not request.uncut:
        embedder, _, provenance["cut of the embedder"] = cutting.cut_embedder(embedder, [])
    figures = write_pair_bundle(output, model, tokenizer, embedder, [], provenance, head)
    return figures, [f"a pair is similar by the output {label}"]


def _convert_bi_encoder(name: str, output: Path, request: Request) -> Converted:
    if request.embedder or request.similar_label is not None:
        raise InputError(f"{name} is a bi-encoder, so --embedder and --similar-label do not apply")
    boundary = request.similar_from
    if boundary is not None and not -1 < boundary < 1:
        raise InputError(f"--similar-from is a cosine for a bi-encoder, between -1 and 1, and not {boundary:g}")
    model = usable_embedder(name, request.mecab_dictionary)
    _check_dictionary(request.mecab_dictionary, model.tokenizer)
    if model.similarity_fn_name != "cosine" and type(model[-1]).__name__ != "Normalize":
        raise ExportError(f"{name} compares vectors by {model.similarity_fn_name}, and konkyo explains only a cosine")
    boundary = heads.find_boundary(model) if boundary is None else boundary
    provenance = {"models": {"bi-encoder": loading.public_name(name), "similar_from": boundary}}
    if not request.uncut:
        model, _, provenance["cut"] = cutting.cut_embedder(model, [])
    figures = write_cosine_bundle(output, model, boundary, provenance)
    return figures, [f"similar from a cosine of {boundary:g}"]


def _load(name: str, dictionary: str | None) -> tuple[Any, Any]:
    """A sequence classifier that can be converted, and its tokenizer."""
    model, tokenizer = loading.load_classifier(name), loading.load_tokenizer(name, dictionary)
    check_convertible(model, tokenizer, name)
    return model, tokenizer


def _check_dictionary(dictionary: str | None, *tokenizers: Any) -> None:
    used = [tokenizer.mecab_kwargs["mecab_dic"] for tokenizer in tokenizers if not tokenizer.is_fast]
    if dictionary and dictionary not in used:
        reason = f"names its own, {used[0]}" if used else "does not use MeCab"
        raise InputError(f"--mecab-dictionary does not apply, as the model {reason}")


def _check_plain(checkpoint: Checkpoint) -> None:
    """Refuse a cross-encoder to which sentence-transformers adds a step, since only the classifier is converted."""
    steps = {
        "further modules": len(checkpoint.modules) > 1,
        "a default prompt": checkpoint.options.get("prompts", {}).get(checkpoint.options.get("default_prompt_name")),
        "lower-casing": checkpoint.options.get("do_lower_case"),
    }
    for step, found in steps.items():
        if found:
            raise ExportError(f"{checkpoint.name} adds {step} to its classifier, which cannot be converted")
