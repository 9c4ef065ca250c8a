"""`konkyo-export convert`: from a trained pair model to a bundle."""

from pathlib import Path
from typing import Any

from konkyo.errors import InputError
from konkyo_export import bundling, checkpoints, graphs, tokenizing
from konkyo_export.boundary import find_boundary
from konkyo_export.heads import read_head
from konkyo_export.inspection import Checkpoint, inspect
from konkyo_export.recipe import DEFAULT_BASE
from konkyo_export.writing import ExportError, check_destination


def convert(
    name: str,
    output: Path,
    *,
    embedder: str | None = None,
    similar_label: str | None = None,
    similar_from: float | None = None,
    dictionary: str | None = None,
) -> dict[str, Any]:
    """Convert, check and write the bundle, and give its figures."""
    check_destination(output)
    checkpoint = inspect(name)
    classes = checkpoint.config.get("architectures") or []
    if checkpoint.modules and checkpoint.options.get("model_type", "SentenceTransformer") == "SentenceTransformer":
        if embedder or similar_label is not None:
            raise InputError(f"{name} is a bi-encoder, so --embedder and --similar-label do not apply")
        return _convert_bi_encoder(name, output, similar_from, dictionary)
    if not any(kind.endswith("ForSequenceClassification") for kind in classes):
        raise ExportError(
            f"{name} ({', '.join(classes) or 'of no stated class'}) is neither a sequence classifier nor a "
            "sentence-transformers bi-encoder: fine-tune it with konkyo-export pair --base"
        )
    _check_plain(checkpoint)
    model, tokenizer = checkpoints.load_classifier(name), checkpoints.load_tokenizer(name, dictionary)
    graphs.check_architecture(model, name)
    tokenizing.check_tokenizer(tokenizer, name)
    head = read_head(checkpoint, model.config, similar_label, similar_from)
    embedder = embedder or DEFAULT_BASE
    models = {
        "classifier": checkpoints.public_name(name),
        "label_that_means_similar": model.config.id2label[head.similar],
        **({} if similar_from is None else {"similar_from": similar_from}),
        "embedder": checkpoints.public_name(embedder),
    }
    sentence_bert = bundling.usable_embedder(embedder, dictionary)
    return bundling.write_pair_bundle(output, model, tokenizer, sentence_bert, [], {"models": models}, head)


def _convert_bi_encoder(name: str, output: Path, boundary: float | None, dictionary: str | None) -> dict[str, Any]:
    if boundary is not None and not -1 < boundary < 1:
        raise InputError(f"--similar-from is a cosine for a bi-encoder, between -1 and 1, and not {boundary:g}")
    model = bundling.usable_embedder(name, dictionary)
    if model.similarity_fn_name != "cosine" and type(model[-1]).__name__ != "Normalize":
        raise ExportError(f"{name} compares vectors by {model.similarity_fn_name}, and konkyo explains only a cosine")
    boundary = find_boundary(model) if boundary is None else boundary
    provenance = {"models": {"bi-encoder": checkpoints.public_name(name), "similar_from": boundary}}
    return bundling.write_cosine_bundle(output, model, boundary, provenance) | {"similar_from": boundary}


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
