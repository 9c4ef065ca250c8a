"""Loads PyTorch models by hub name or from a folder. Code that comes with a model never runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sentence_transformers import SentenceTransformer, SentenceTransformerModelCardData
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from konkyo.errors import InputError
from konkyo_export import injection, japanese
from konkyo_export.injection import Knowledge
from konkyo_export.inspection import inspect, loading
from konkyo_export.writing import ExportError


def load_tokenizer(name: str, dictionary: str | None = None) -> Any:
    """`dictionary` is MeCab's, for a model that does not name its own."""
    with loading(name):
        return japanese.settle(AutoTokenizer.from_pretrained(name, trust_remote_code=False), name, dictionary)


def load_classifier(name: str, knowledge: Knowledge | None = None) -> Any:
    """A fine-tuned sequence classifier, with the knowledge that it was trained with."""
    with loading(name):
        model, found = AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, dtype="float32", output_loading_info=True
        )
    if missing := sorted(found["missing_keys"]):
        raise ExportError(f"{name} has no weights for {missing[0]}, so its scores would be random")
    extra = [key for key in found["unexpected_keys"] if injection.PROJECTION not in key]
    if knowledge:
        injection.inject(model, knowledge, Path(name))
    elif extra != found["unexpected_keys"]:
        raise ExportError(f"{name} was trained with a knowledge graph, and only its own bundle can give it entities")
    # RoBERTa's classifiers leave the pooler unused.
    if unused := sorted(key for key in extra if not key.startswith(("roberta.pooler.", "cls."))):
        raise ExportError(f"{name} has weights that {type(model).__name__} does not use, such as {unused[0]}")
    return model


def load_base(name: str, labels: Sequence[str]) -> Any:
    """An encoder with a head for `labels`, ready to be fine-tuned."""
    inspect(name)
    with loading(name):
        return AutoModelForSequenceClassification.from_pretrained(
            name,
            id2label=dict(enumerate(labels)),
            label2id={label: i for i, label in enumerate(labels)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
            dtype="float32",
        )


def load_embedder(name: str, dictionary: str | None = None) -> Any:
    """A Sentence-BERT; a plain encoder gets mean pooling."""
    inspect(name)
    # By default, its model card looks up the names of local folders on the hub.
    card = SentenceTransformerModelCardData(local_files_only=True)
    with loading(name):
        model: Any = SentenceTransformer(name, device="cpu", trust_remote_code=False, model_card_data=card).float()
        length = model.max_seq_length
        model[0].processor = japanese.settle(model.tokenizer, name, dictionary)
        model.max_seq_length = length
        if not hasattr(model[0].auto_model.config, "type_vocab_size"):  # ModernBERT fails if it is given segment ids
            model.tokenizer.model_input_names = ["input_ids", "attention_mask"]
    return model


def check_checkpoint_destination(folder: Path, bundle: Path) -> None:
    """Refuse a place where saving a checkpoint would lose something. Call it before training."""
    folder, bundle = folder.resolve(), bundle.resolve()
    if folder.is_relative_to(bundle) or bundle.is_relative_to(folder):
        raise InputError("the checkpoint and the bundle need separate folders, neither inside the other")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder: choose another place for the checkpoint")


def public_name(name: str) -> str:
    """A hub name as it is, and a folder without the path to it."""
    return Path(name).resolve().name if Path(name).exists() else name
