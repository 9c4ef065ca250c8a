"""Reads a whole document, with the reader for its format."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from konkyo.errors import InputError, require
from konkyo.files.assembly import DOCUMENT_CHARACTERS as DOCUMENT_CHARACTERS
from konkyo.files.assembly import Part, TooLong, Unreadable, assemble
from konkyo.files.blocks import Document
from konkyo.files.decoding import decode, open_bytes, read_text

_FORMATS = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".docx": "docx",
    ".docm": "docx",
    ".pdf": "pdf",
}
DOCUMENT_ENDINGS = tuple(_FORMATS)
MOST_FILE_BYTES = 200_000_000  # of a Word file or a PDF, which is mostly pictures by then

_MOST_BYTES_PER_CHARACTER = 4
_SHARED_BY_VERSIONS = 0.4  # of the shorter one's lines
_SIGNATURES = {b"%PDF-": "pdf", b"PK\x03\x04": "docx", b"{\\rtf": ".rtf", b"\xd0\xcf\x11\xe0": "compound"}
_UNREAD_FORMATS = {
    "is in Word's old format: save it as .docx": ".doc .dot",
    "is in Rich Text Format: save it as .docx": ".rtf",
    "is another word processor's file: save it as .docx or PDF": ".odt .fodt .pages .jtd .wps .wpd",
    "is a spreadsheet: save it as PDF or as tab-separated text": ".xls .xlsx .xlsm .xlsb .ods .numbers",
    "is a presentation: save it as PDF": ".ppt .pptx .odp",
    "is a packed page or book: save it as .html or PDF": ".mht .mhtml .webarchive .epub .xps .xdw",
    "is a picture: run OCR on it": ".png .jpg .jpeg .gif .bmp .tif .tiff .heic .webp",
    "is an archive: unpack it": ".zip .gz .7z .lzh",
}


def read_document(path: str | os.PathLike[str], encoding: str | None = None, *, links: bool = False) -> Document:
    """Read a text, Markdown, HTML, Word or PDF file, or text from standard input for "-".

    `encoding` is for a text, Markdown or HTML file that is not UTF-8. With `links`, each link is followed by its
    address, as it always is in Markdown.
    """
    path = Path(path)
    try:
        form = _format(path)
        if form == "text":
            return Document(read_text(path, encoding), name=path.name)
        return assemble(_read_parts(path, form, encoding, links), path.name)
    except Unreadable as error:
        raise InputError(f"{path} {error}") from error
    except RecursionError as error:
        raise InputError(f"{path} has elements that are nested too deeply: save it as text or PDF") from error


def with_links(documents: Sequence[Document], paths: Sequence[Path], encoding: str | None) -> Sequence[Document]:
    """Two versions of an HTML, Word or PDF file, read again with their links' addresses.

    Other documents stay as they are: between those, the addresses would all be edits, or stand on one side only.
    """
    forms = {_format(path) if path.is_file() else "text" for path in paths}
    if forms not in ({"html"}, {"docx"}, {"pdf"}):
        return documents
    lines_a, lines_b = (set(document.text.splitlines()) for document in documents)
    if len(lines_a & lines_b) < _SHARED_BY_VERSIONS * min(len(lines_a), len(lines_b)):
        return documents
    if forms == {"pdf"}:
        from konkyo.files.pdf import has_links

        if not all(map(has_links, paths)):  # printing to a PDF drops them all
            return documents
    linked = [read_document(path, encoding, links=True) for path in paths]
    return [replace(new, name=old.name) for old, new in zip(documents, linked, strict=True)]


def read_upload(data: bytes, most_characters: int) -> Document:
    """Read a Word, PDF or text file that must stay in memory. Its first bytes say which it is."""
    form = _signed_format(data, "text")
    if form == "text":
        document = Document(decode(data, "the file"))
    elif form in ("docx", "pdf"):
        document = assemble(_read_packed(io.BytesIO(data), form, most_characters), "")
    else:
        raise Unreadable("is not a Word, PDF or text file")
    if len(document.text) > most_characters:
        raise TooLong(most_characters)
    return document


def _signed_format(head: bytes, otherwise: str) -> str:
    return next((form for signature, form in _SIGNATURES.items() if head.startswith(signature)), otherwise)


def _format(path: Path) -> str:
    """A file's first bytes say more than its ending does. Only a regular file can be looked into beforehand."""
    ending = path.suffix.lower()
    named = _FORMATS.get(ending, "text")
    if str(path) == "-" or not path.is_file():
        return named
    with open_bytes(path) as file:
        head = file.read(8)
    form = _signed_format(head, named)
    for reason, endings in _UNREAD_FORMATS.items():
        if {ending, form} & set(endings.split()):
            raise Unreadable(reason)
    if form == "compound":  # the container of both
        raise Unreadable("is locked with a password, or is in an old Office format: save it as .docx without one")

    size = path.stat().st_size
    if form == "text" and size > _MOST_BYTES_PER_CHARACTER * (DOCUMENT_CHARACTERS + 1):
        raise Unreadable(f"has {size:,} bytes, and the limit is {DOCUMENT_CHARACTERS:,} characters: split it")
    if size > MOST_FILE_BYTES:
        raise Unreadable(f"has {size:,} bytes, and the limit is {MOST_FILE_BYTES:,}: split it")
    return form


def _read_parts(path: Path, form: str, encoding: str | None, links: bool) -> Iterable[Part]:
    """A reader and its libraries are imported only for a file that needs them."""
    if form == "markdown":
        from konkyo.files.markdown import read_markdown

        yield from read_markdown(read_text(path, encoding))
    elif form == "html":
        from konkyo.files.html import read_html

        yield from read_html(read_text(path, encoding), link_targets=links)
    else:
        with open_bytes(path) as file:
            yield from _read_packed(file, form, DOCUMENT_CHARACTERS, links)


def _read_packed(file: BinaryIO, form: str, most_characters: int, links: bool = False) -> Iterable[Part]:
    if form == "docx":
        from konkyo.files.docx import read_docx

        return read_docx(file, link_targets=links)
    require("pdfplumber", "documents")
    from konkyo.files.pdf import read_pdf

    return read_pdf(file.read(MOST_FILE_BYTES), most_characters, link_targets=links)
