"""Loads PyTorch models by hub name or from a folder. Code that comes with a model never runs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentence_transformers import SentenceTransformer, SentenceTransformerModelCardData
from sentence_transformers.util import load_file_path
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from konkyo.errors import InputError, KonkyoError
from konkyo_export.checkpoints import injection, tokenizing
from konkyo_export.checkpoints.injection import Knowledge
from konkyo_export.errors import ExportError

# Those that load no further class by name, apart from Dense's activation.
MODULES = ("Transformer", "Pooling", "Dense", "Normalize", "LayerNorm", "Dropout")


@dataclass(frozen=True)
class Checkpoint:
    """`config` is transformers' part; `modules` and `options` are sentence-transformers' and may be empty."""

    name: str
    config: dict[str, Any]
    modules: list[str]
    options: dict[str, Any]


def inspect_checkpoint(name: str) -> Checkpoint:
    """Refuse a model that needs code of its own: sentence-transformers runs a folder's code even when told not to."""
    with _load_errors(name):
        modules = _read(name, "modules.json") or []
        for module in modules:
            path = module["type"]
            if not path.startswith("sentence_transformers."):
                raise _own_code(name, path)
            kind = path.rpartition(".")[2]
            if kind not in MODULES:
                raise ExportError(f"{name} has a {kind} module, which cannot be converted")
            activation = _read(name, "config.json", module["path"]).get("activation_function")
            if kind == "Dense" and activation and not activation.startswith("torch.nn."):
                raise _own_code(name, activation)
        folder = modules[0]["path"] if modules else ""
        config = _read(name, "config.json", folder)
        if not config:
            raise InputError(f"cannot load the model {name}: found no folder or hub model with a config.json")
        for settings in (config, _read(name, "tokenizer_config.json", folder)):
            if settings.get("auto_map"):
                raise _own_code(name, "auto_map")
        options = _read(name, "sentence_bert_config.json", folder) | _read(name, "config_sentence_transformers.json")
        return Checkpoint(name, config, [module["type"].rpartition(".")[2] for module in modules], options)


def load_tokenizer(name: str, dictionary: str | None = None) -> Any:
    """`dictionary` is MeCab's, for a model that does not name its own."""
    with _load_errors(name):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return tokenizing.settle_dictionary(tokenizer, name, dictionary)


def load_classifier(name: str, knowledge: Knowledge | None = None) -> Any:
    """A fine-tuned sequence classifier, with the knowledge that it was trained with."""
    with _load_errors(name):
        model, found = AutoModelForSequenceClassification.from_pretrained(
            name, trust_remote_code=False, dtype="float32", output_loading_info=True
        )
    missing = sorted(found["missing_keys"])
    if missing:
        raise ExportError(f"{name} has no weights for {missing[0]}, so its scores would be random")
    extra = [key for key in found["unexpected_keys"] if injection.PROJECTION not in key]
    if knowledge:
        injection.inject(model, knowledge, Path(name))
    elif extra != found["unexpected_keys"]:
        raise ExportError(f"{name} was trained with a knowledge graph, and only its own bundle can give it entities")
    # RoBERTa's classifiers leave the pooler unused.
    unused = sorted(key for key in extra if not key.startswith(("roberta.pooler.", "cls.")))
    if unused:
        raise ExportError(f"{name} has weights that {type(model).__name__} does not use, such as {unused[0]}")
    return model


def load_base(name: str, labels: Sequence[str]) -> Any:
    """An encoder with a head for `labels`, ready to be fine-tuned. A single label names the output of a regression."""
    inspect_checkpoint(name)
    with _load_errors(name):
        return AutoModelForSequenceClassification.from_pretrained(
            name,
            id2label=dict(enumerate(labels)),
            label2id={label: i for i, label in enumerate(labels)},
            problem_type="single_label_classification" if len(labels) > 1 else "regression",
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
            dtype="float32",
        )


def load_embedder(name: str, dictionary: str | None = None) -> Any:
    """A Sentence-BERT; a plain encoder gets mean pooling."""
    inspect_checkpoint(name)
    # By default, its model card looks up the names of local folders on the hub.
    card = SentenceTransformerModelCardData(local_files_only=True)
    with _load_errors(name):
        model: Any = SentenceTransformer(name, device="cpu", trust_remote_code=False, model_card_data=card).float()
        length = model.max_seq_length
        model[0].processor = tokenizing.settle_dictionary(model.tokenizer, name, dictionary)
        model.max_seq_length = length
        if not hasattr(model[0].auto_model.config, "type_vocab_size"):  # ModernBERT fails if it is given segment ids
            model.tokenizer.model_input_names = ["input_ids", "attention_mask"]
    return model


def public_name(name: str) -> str:
    """A hub name as it is, and a folder without the path to it."""
    return Path(name).resolve().name if Path(name).exists() else name


@contextmanager
def _load_errors(name: str) -> Iterator[None]:
    """Turn whatever goes wrong with a model's files into one line."""
    try:
        yield
    except KonkyoError:
        raise
    except Exception as error:  # these libraries' errors share no base class
        raise InputError(f"cannot load the model {name}: {' '.join(str(error).split())}") from error


def _read(name: str, file: str, folder: str = "") -> Any:
    path = load_file_path(name, file, subfolder=folder)
    return json.loads(Path(path).read_bytes()) if path else {}


def _own_code(name: str, where: str) -> ExportError:
    return ExportError(f"{name} needs code of its own ({where}), which konkyo never runs")
