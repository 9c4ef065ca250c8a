"""An open table and its rows, whatever the format."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from konkyo.tables.records import is_blank


@dataclass(frozen=True)
class Row:
    """The user's own `cells` and each role's text; a bad row has an `error` and no `fields`."""

    number: int
    cells: list[object] | dict[str, object]
    fields: dict[str, str]
    error: str | None = None


@dataclass(frozen=True)
class Table:
    """Rows to go through once; `header` is `written_header` made unique, and `roles` gives names in it."""

    header: list[str]
    written_header: list[str]
    roles: dict[str, str]
    rows: Iterator[Row]

    def __iter__(self) -> Iterator[Row]:
        return self.rows


def empty_field(fields: Mapping[str, str], roles: Mapping[str, str]) -> str | None:
    """Name the first column that should have text and has none."""
    return next((f"column {roles[role]!r} is empty" for role, text in fields.items() if is_blank(text)), None)
