"""Writes the card of a fine-tuned bundle from its provenance."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from konkyo_export.writing import CARD

NAMES = {"test_auc": "Test AUC"}


def write_card(draft: Path, name: str, summary: str, provenance: Mapping[str, Mapping[str, Any]]) -> None:
    lines = [f"# {_text(name)}", "", summary]
    for section, entries in provenance.items():
        lines += ["", f"## {section.capitalize()}", "", *_items(entries)]
    lines += ["", "The terms of the models and of the data named here also apply to this bundle."]
    (draft / CARD).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _items(entries: Mapping[str, Any]) -> list[str]:
    return [
        f"- {NAMES.get(key) or key.replace('_', ' ').capitalize()}: {_text(value)}" for key, value in entries.items()
    ]


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key.replace('_', ' ')} {_text(item)}" for key, item in value.items()) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3g}"
    return "not given" if value is None else " ".join(str(value).split()).replace("<", "&lt;")
