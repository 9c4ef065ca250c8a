"""Opens a bundle: a folder of ONNX graphs and data files, described and checksummed by its manifest."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from konkyo.errors import BundleError

FORMAT = 2
MANIFEST = "manifest.json"
SPLITTER = "splitter.json"

# What the bundle of each task is, and where it is used.
_TASKS = {
    "pair": ("a model of pairs", "use it with konkyo explain or compare, or with Explainer"),
    "classifier": ("a classifier of single texts", "use it with konkyo classify, or with Classifier"),
    "knowledge": ("a knowledge graph", "train a model with it, as --knowledge of konkyo-export classifier or pair"),
}

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the default bundle inside the package; a clone keeps it under models/.
DEFAULT_FOLDER = _PACKAGE / "default" if (_PACKAGE / "default").is_dir() else _PACKAGE.parents[1] / "models/default"


@dataclass(frozen=True)
class Bundle:
    """A bundle whose files have been checked against its manifest. docs/design.md describes the fields."""

    folder: Path
    format: int
    name: str
    task: str
    scorer: str
    labels: list[str]
    max_characters: int
    settings: dict[str, Any]
    provenance: dict[str, Any]
    references: list[dict[str, Any]]
    files: dict[str, str]

    def path(self, name: str) -> Path:
        if name not in self.files:
            raise BundleError(f"the bundle {self.folder} is damaged: its manifest does not list {name}")
        return self.folder / name

    @contextmanager
    def reading(self, part: str) -> Iterator[None]:
        """Blame the bundle for whatever the block finds missing or malformed in its settings."""
        try:
            yield
        except (KeyError, TypeError, ValueError) as error:
            raise BundleError(f"the bundle {self.folder} is damaged: cannot read its {part} ({error})") from error


def open_bundle(folder: str | os.PathLike[str] | None, task: str | None = None) -> Bundle:
    """Read and verify a bundle, the shipped one if `folder` is None."""
    folder = DEFAULT_FOLDER if folder is None else Path(folder)
    if not (folder / MANIFEST).is_file():
        raise BundleError(f"no bundle at {folder}: expected a folder with a {MANIFEST}, as konkyo-export writes")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise BundleError(
                f"the bundle {folder} has format {manifest['format']}, and this konkyo reads up to {FORMAT}: "
                "upgrade konkyo"
            )
        bundle = Bundle(folder, **manifest)
        for name, expected in bundle.files.items():
            if Path(name).name != name or checksum(folder / name) != expected:
                raise BundleError(f"the bundle {folder} is damaged: {name} does not match its checksum")
    except OSError as error:
        raise BundleError(f"the bundle {folder} is damaged: {error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BundleError(f"the bundle {folder} is damaged: cannot read {MANIFEST} ({error})") from error
    if task is not None and task != bundle.task:
        kind, advice = _TASKS.get(str(bundle.task), (f"for the unknown task {bundle.task}", "upgrade konkyo"))
        raise BundleError(f"the bundle {folder} is {kind}, and this needs {_TASKS[task][0]}: {advice}")
    return bundle


def task_of(folder: Path | None) -> str:
    """What a bundle is for, without the wait for its checksums. One that cannot be read is left to `open_bundle`."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(json.loads(((folder or DEFAULT_FOLDER) / MANIFEST).read_bytes())["task"])
    return "pair"


def bundle_files(folder: Path | None) -> list[Path]:
    """The manifest and the files that it lists, or nothing where there is no bundle."""
    folder = folder or DEFAULT_FOLDER
    with suppress(OSError, ValueError, KeyError, TypeError):
        names = json.loads((folder / MANIFEST).read_bytes())["files"]
        return [folder / name for name in (MANIFEST, *names)]
    return []


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
