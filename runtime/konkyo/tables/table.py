"""An open table and its rows, whatever the format."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from konkyo.tables.records import is_blank

# As they stay behind when a sheet is saved as text.
EXCEL_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}


@dataclass(frozen=True)
class Row:
    """The user's own `cells` and each role's text; a bad row has an `error` and no `fields`.

    `formats` holds the number formats of a sheet's numbers and dates, by position.
    """

    number: int
    cells: list[object] | dict[str, object]
    fields: dict[str, str]
    error: str | None = None
    formats: Mapping[int, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Table:
    """Rows to go through once; `header` is `written_header` made unique, and `roles` gives names in it."""

    header: list[str]
    written_header: list[str]
    roles: dict[str, str]
    rows: Iterator[Row]

    def __iter__(self) -> Iterator[Row]:
        return self.rows


def bad_field(fields: Mapping[str, str], roles: Mapping[str, str]) -> str | None:
    """Name the first column that should have text and has none."""
    for role, text in fields.items():
        if is_blank(text):
            return f"column {roles[role]!r} is empty"
        if text in EXCEL_ERRORS:
            return f"column {roles[role]!r} holds the Excel error {text}"
    return None
