"""The items that a visitor can pick: a folder of text files."""

from pathlib import Path
from typing import NamedTuple

from konkyo.errors import InputError
from konkyo.render.terminal import printable
from konkyo.server.limits import MAX_BODY_BYTES, MAX_CHARACTERS
from konkyo.tables.decoding import read_text
from konkyo.text.sentence import check_text


class Item(NamedTuple):
    name: str
    text: str


def read_catalog(folder: Path) -> list[Item]:
    """Each .txt file, named by its file, in order. All are checked now, so that no visitor meets a bad one."""
    if not folder.is_dir():
        raise InputError(f"the catalog {folder} is not a folder")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".txt" and not path.name.startswith("."))
    if not paths:
        raise InputError(f"the catalog {folder} has no .txt file: give it one for each item")
    return [_read(path) for path in paths]


def _read(path: Path) -> Item:
    if path.is_file() and path.stat().st_size > MAX_BODY_BYTES:
        raise InputError(f"{path} is too large: the limit is {MAX_CHARACTERS:,} characters")
    text = "\n".join(read_text(path).splitlines()).strip("\n")
    check_text(text, MAX_CHARACTERS, str(path))
    return Item(printable(path.stem), text)
