"""Writes a bundle, with its manifest and its card, whole or not at all."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from konkyo.errors import InputError
from konkyo.inference.bundle import DEFAULT_FOLDER, FORMAT, MANIFEST, SPLITTER, checksum, task_of
from konkyo_export.errors import ExportError
from konkyo_export.work import report

CARD = "README.md"
CARD_NAMES = {"test_auc": "Test AUC", "test_pearson": "Test Pearson"}  # where a key with spaces would not do
TOLERANCE = 1e-3

# Of a pair model.
LABELS = ("dissimilar", "similar")
MAX_CHARACTERS = 2000  # a quick refusal; the model's window, in tokens, is the limit that counts
CLASSIFIER_CHARACTERS = 50_000  # a classifier reads a long text in windows, so this bounds its time

Measured = tuple[dict[str, Any], list[dict[str, Any]]]  # a bundle's figures, and its reference scores


def check_destination(folder: Path, *, knowledge: bool = False) -> None:
    """Refuse a destination where replacing would lose anything but an earlier model, or graph. Call it early."""
    if not folder.exists():
        return
    try:
        manifest = folder / MANIFEST
        own = {MANIFEST, CARD, *json.loads(manifest.read_bytes())["files"]} if manifest.exists() else set()
        foreign = sorted(path.name for path in folder.iterdir() if path.name not in own)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} exists and is not a bundle: choose another folder") from error
    if foreign:
        raise InputError(f"{folder} holds {foreign[0]}, which is no part of a bundle: choose another folder")
    if own and (task_of(folder) == "knowledge") != knowledge:
        raise InputError(f"{folder} holds a {'model' if knowledge else 'knowledge graph'}: choose another folder")


@contextmanager
def drafting(folder: Path, *, knowledge: bool = False) -> Iterator[Path]:
    """An empty folder to build a bundle in. It takes the place of `folder` only if the block succeeds."""
    folder = folder.resolve()
    check_destination(folder, knowledge=knowledge)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        draft, previous = Path(scratch, "draft"), Path(scratch, "previous")
        draft.mkdir()
        yield draft
        check_destination(folder, knowledge=knowledge)
        try:
            if folder.exists():
                folder.rename(previous)
            draft.rename(folder)
        finally:
            if previous.exists() and not folder.exists():
                previous.rename(folder)


def finish_bundle(
    draft: Path, summary: str, provenance: dict[str, Any], measure: Callable[[], Measured], **about: Any
) -> dict[str, Any]:
    """Write a model's manifest and card, and give its figures. `about` holds `write_manifest`'s other arguments.

    `measure` opens the draft as the runtime will, so a first manifest is written for it.
    """
    write_manifest(draft, **about, provenance={}, references=[])
    report("Checking the bundle against PyTorch")
    figures, references = measure()
    provenance = provenance | {"figures": figures}
    write_manifest(draft, **about, provenance=provenance, references=references)
    write_card(draft, about["name"], summary, provenance)
    return figures


def write_manifest(
    draft: Path,
    *,
    name: str,
    task: str,
    scorer: str,
    labels: Sequence[str],
    max_characters: int,
    settings: dict[str, Any],
    provenance: dict[str, Any],
    references: Sequence[dict[str, Any]],
) -> None:
    """Describe the files in `draft` but the card, which may be edited. A model gets the shipped splitter by default."""
    if task != "knowledge" and not (draft / SPLITTER).exists():
        shutil.copyfile(DEFAULT_FOLDER / SPLITTER, draft / SPLITTER)
    manifest = {
        "format": FORMAT,
        "name": name,
        "task": task,
        "scorer": scorer,
        "labels": list(labels),
        "max_characters": max_characters,
        "settings": settings,
        "provenance": provenance,
        "references": list(references),
        "files": {path.name: checksum(path) for path in sorted(draft.iterdir()) if path.name not in (MANIFEST, CARD)},
    }
    (draft / MANIFEST).write_text(json.dumps(manifest, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def check_agreement(expected: Sequence[float], found: Sequence[float], what: str = "probabilities") -> float:
    """The largest gap between PyTorch's numbers and the runtime's; an error if it is past the tolerance."""
    gaps = [abs(x - y) for x, y in zip(expected, found, strict=True)]
    bad = [gap for gap in gaps if not gap <= TOLERANCE]  # NaN is bad too
    if bad:
        raise ExportError(f"the bundle's {what} differ from PyTorch's by {max(bad):.2g}, so it was not written")
    return float(max(gaps))


def write_card(draft: Path, name: str, summary: str, provenance: Mapping[str, Mapping[str, Any]]) -> None:
    lines = [f"# {_text(name)}", "", summary]
    for section, entries in provenance.items():
        lines += ["", f"## {section.capitalize()}", ""]
        for key, value in entries.items():
            title = CARD_NAMES.get(key) or key.replace("_", " ").capitalize()
            lines.append(f"- {title}: {_text(value)}")
    lines += ["", "The terms of the models and of the data named here also apply to this bundle."]
    (draft / CARD).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key.replace('_', ' ')} {_text(item)}" for key, item in value.items()) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.3g}"
    if value is None:
        return "not given"
    return " ".join(str(value).split()).replace("<", "&lt;")
