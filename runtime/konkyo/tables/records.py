"""A row as a file holds it, before its columns have a meaning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time


@dataclass(frozen=True)
class Record:
    """A row of a grid; `error` condemns all of it, `faults` single cells. Both mappings are by position."""

    number: int
    cells: list[object]
    error: str | None = None
    faults: Mapping[int, str] = field(default_factory=dict)
    formats: Mapping[int, str] = field(default_factory=dict)


def cell_text(value: object) -> str:
    """Spell a typed value as text."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return "" if math.isnan(value) else f"{value:.15g}"
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case _:
            return str(value)


def is_blank(value: object) -> bool:
    """Tell whether a cell looks empty."""
    return not cell_text(value).strip()
