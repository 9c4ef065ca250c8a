"""The output of a batch, in the format that its ending names."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from konkyo.batch.work import Result
from konkyo.core.printing import escape_controls
from konkyo.errors import InputError
from konkyo.tables.columns import unique_names
from konkyo.tables.number_formats import shown_text
from konkyo.tables.rows import Table, TableRow, cell_text

PREFIX = "konkyo_"
XLSX_ROWS, XLSX_COLUMNS = 1_048_576, 16_384

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")  # Japanese Excel takes the full-width signs too
_HARMLESS = re.compile(r"\s*(?:[+-](?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?%?|[+\-＋－]+)\s*")

# Writes a row with its result, which is JSON, and gives the row's error, if it has one.
Write = Callable[[TableRow, str], str | None]


@dataclass(frozen=True)
class OutputColumns:
    """The user's columns, by unique name and as headed, then the product's. `texts` are the roles' positions."""

    names: list[str]
    header: list[str]
    texts: set[int]
    columns: Mapping[str, Callable[[Result], object]]

    @classmethod
    def of(cls, table: Table, width: int, columns: Mapping[str, Callable[[Result], object]]) -> "OutputColumns":
        """`width` passes the header's where a bad row has cells too many, which are kept too."""
        written = table.written_header + [""] * (width - len(table.header))
        names = unique_names([*table.header, *written[len(table.header) :], *(PREFIX + n for n in [*columns, "error"])])
        texts = {table.header.index(name) for name in table.roles.values()}
        return cls(names[:width], written + names[width:], texts, columns)

    def cells(self, row: TableRow, result: Result) -> list[object]:
        """A spreadsheet's row, but for the last cell, which is the error."""
        own = [row.cells.get(name) for name in self.names] if isinstance(row.cells, dict) else row.cells
        added = [None if "error" in result else cell(result) for cell in self.columns.values()]
        return [*own, *[None] * (len(self.names) - len(own)), *added]


def check_ending(output: Path) -> None:
    if output.suffix.lower() not in _WRITERS:
        raise InputError(f"cannot tell the format of {output}: end its name in {', '.join(_WRITERS)}")


def check_fit(output: Path, rows: int, layout: OutputColumns) -> None:
    """Refuse, before any work, a table that the format cannot hold."""
    if output.suffix.lower() == ".xlsx" and (rows >= XLSX_ROWS or len(layout.header) > XLSX_COLUMNS):
        raise InputError(
            f"{rows:,} rows of {len(layout.header):,} columns do not fit a sheet, which holds {XLSX_ROWS - 1:,} rows "
            f"of {XLSX_COLUMNS:,}: write .csv or .jsonl"
        )


def open_writer(path: Path, layout: OutputColumns) -> AbstractContextManager[Write]:
    return _WRITERS[path.suffix.lower()](path, layout)


@contextmanager
def _json_lines(path: Path, layout: OutputColumns) -> Iterator[Write]:
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    with path.open("w", encoding="utf-8", newline="") as file:

        def write(row: TableRow, answer: str) -> str | None:
            own = row.cells if isinstance(row.cells, dict) else dict(zip(layout.names, row.cells, strict=False))
            opening = encode({"row_number": row.number, "row": own})
            # The two objects are joined as text: one process writes for all, and parsing would be most of its work.
            file.write(escape_controls(f"{opening[:-1]}, {answer[1:]}\n"))
            return _error(row, json.loads(answer).get("error")) if '"error"' in answer else None

        yield write


@contextmanager
def _csv(path: Path, layout: OutputColumns) -> Iterator[Write]:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the BOM, Excel reads Shift_JIS
        writer = csv.writer(file)
        writer.writerow(map(_csv_cell, layout.header))

        def write(row: TableRow, answer: str) -> str | None:
            result = json.loads(answer)
            cells = layout.cells(row, result)
            for position in layout.texts & row.formats.keys():
                cells[position] = shown_text(cells[position], row.formats[position]) or cells[position]
            error = _error(row, result.get("error"))
            writer.writerow(map(_csv_cell, [*cells, error]))
            return error

        yield write


@contextmanager
def _xlsx(path: Path, layout: OutputColumns) -> Iterator[Write]:
    from konkyo.files.sheet import MAX_CHARACTERS, is_too_long, open_sheet  # openpyxl is slow to import

    with open_sheet(path, layout.header) as append:

        def write(row: TableRow, answer: str) -> str | None:
            result = json.loads(answer)
            cells = [_flat(cell) for cell in layout.cells(row, result)]
            cuts = [
                f"column {name!r} is cut here, as a cell holds {MAX_CHARACTERS:,} characters (.jsonl and .csv hold all)"
                for name, cell in zip(layout.header, cells, strict=False)
                if is_too_long(cell)
            ]
            error = _error(row, result.get("error"), *cuts)
            append([*cells, error], row.formats)
            return error

        yield write


def _error(row: TableRow, *errors: str | None) -> str | None:
    return f"row {row.number}: {'; '.join(filter(None, errors))}" if any(errors) else None


def _flat(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _csv_cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    text = repr(value) if isinstance(value, float) else cell_text(_flat(value))
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


_WRITERS = {".jsonl": _json_lines, ".csv": _csv, ".xlsx": _xlsx}
