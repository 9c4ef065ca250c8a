"""Loads PyTorch models by hub name or from a folder. Code that comes with a model never runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sentence_transformers import SentenceTransformer, SentenceTransformerModelCardData
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from konkyo.errors import InputError


def load_tokenizer(name: str) -> Any:
    with _loading(name):
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_classifier(name: str) -> Any:
    """A fine-tuned sequence classifier."""
    with _loading(name):
        return AutoModelForSequenceClassification.from_pretrained(name, trust_remote_code=False, dtype="float32")


def load_base(name: str, labels: Sequence[str]) -> Any:
    """An encoder with a head for `labels`, ready to be fine-tuned."""
    with _loading(name):
        return AutoModelForSequenceClassification.from_pretrained(
            name,
            id2label=dict(enumerate(labels)),
            label2id={label: i for i, label in enumerate(labels)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
            dtype="float32",
        )


def load_embedder(name: str) -> Any:
    """A Sentence-BERT; a plain encoder gets mean pooling."""
    # By default, its model card looks up the names of local folders on the hub.
    card = SentenceTransformerModelCardData(local_files_only=True)
    with _loading(name):
        return SentenceTransformer(name, device="cpu", trust_remote_code=False, model_card_data=card).float()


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


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # these libraries' errors share no base class
        raise InputError(f"cannot load the model {name}: {' '.join(str(error).split())}") from error
