"""The table of a JSON Lines file."""

import json
from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from konkyo.errors import InputError
from konkyo.tables.columns import Column, assign_roles
from konkyo.tables.decoding import read_lines
from konkyo.tables.records import cell_text
from konkyo.tables.table import Row, Table, bad_field


def json_lines_table(path: Path, columns: Mapping[str, Column], stack: ExitStack) -> Table:
    """Make a table whose header is every key in the file, which takes a pass of its own."""
    header = list({key: None for _, cells, _ in _objects(path) for key in cells})
    if not header:
        raise InputError(f"{path} has no line that is a JSON object; write one object a line, with no array around")
    roles = {role: header[position] for role, position in assign_roles(header, columns, str(path)).items()}
    objects = stack.enter_context(closing(_objects(path)))
    return Table(header, header, roles, (_row(number, cells, error, roles) for number, cells, error in objects))


def _objects(path: Path) -> Generator[tuple[int, dict[str, object], str | None], None, None]:
    with closing(read_lines(path)) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield number, *_parse(line)


def _parse(line: str) -> tuple[dict[str, object], str | None]:
    try:
        value = json.loads(line.strip(), strict=False)
        json.dumps(value, ensure_ascii=False).encode("utf-8")
    except UnicodeEncodeError:
        return {}, "a \\u escape is half of a character (a lone surrogate)"
    except (ValueError, RecursionError) as error:
        return {}, f"not valid JSON ({getattr(error, 'msg', error)}); write one object a line"
    return (value, None) if isinstance(value, dict) else ({}, "not a JSON object; write one object a line")


def _row(number: int, cells: dict[str, object], error: str | None, roles: Mapping[str, str]) -> Row:
    fields = {role: cell_text(cells.get(key)) for role, key in roles.items()}
    nested = (f"column {key!r} is not text" for key in roles.values() if isinstance(cells.get(key), list | dict))
    error = error or next(nested, None) or bad_field(fields, roles)
    return Row(number, cells, {} if error else fields, error)
