"""Reads a checkpoint's configuration, before any library acts on it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentence_transformers.util import load_file_path

from konkyo.errors import InputError, KonkyoError
from konkyo_export.writing import ExportError

# Those that load no further class by name, apart from Dense's activation.
MODULES = ("Transformer", "Pooling", "Dense", "Normalize", "LayerNorm", "Dropout")


@dataclass(frozen=True)
class Checkpoint:
    """`config` is transformers' part; `modules` and `options` are sentence-transformers' and may be empty."""

    name: str
    config: dict[str, Any]
    modules: list[str]
    options: dict[str, Any]


def inspect(name: str) -> Checkpoint:
    """Refuse a model that needs code of its own: sentence-transformers runs a folder's code even when told not to."""
    with loading(name):
        modules = _read(name, "modules.json") or []
        for module in modules:
            path = module["type"]
            if not path.startswith("sentence_transformers."):
                raise _own_code(name, path)
            if (kind := path.rpartition(".")[2]) not in MODULES:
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


@contextmanager
def loading(name: str) -> Iterator[None]:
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
