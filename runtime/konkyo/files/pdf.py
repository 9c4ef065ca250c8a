"""Reads the text of a PDF. PDFium checks the file quickly, and pdfplumber gives its glyphs and ruled tables."""

import logging
import math
import re
import threading
import unicodedata
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any

import pdfplumber
import pypdfium2
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfexceptions import PDFObjectNotFound
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.psexceptions import PSException
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text
from pdfplumber.page import Page as PlumberPage
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException
from pypdfium2 import raw as pdfium

from konkyo.files import spelling
from konkyo.files.assembly import DOCUMENT_CHARACTERS, Cell, Paragraph, Part, Table, TooLong, Unreadable
from konkyo.files.pdf_flow import Page, flow, join_lines, remove_running_heads
from konkyo.files.pdf_lines import (
    RULE_WIDTH,
    Box,
    Glyph,
    Line,
    find_lines,
    mark_struck,
    reading_order,
    writing_direction,
)

MOST_PAGES = 2000
MOST_UNPACKED_BYTES = 200_000_000  # besides pictures
_SCANNED = "has pictures of pages and no text to read, as a scan has: run OCR on it, or use the original"
_FEW_CHARACTERS = 100  # a scan may be stamped with a number or a date
_VERTICAL_REACH = 30  # in points; a page number may stand below a vertical line, and is no part of it
_PUSH_BUTTON = 1 << 16
_HIDDEN_ANNOTATION = 1 << 1
# Fonts map their glyphs to radicals that look like kanji, to ligatures, and to forms for vertical writing.
_GLYPH_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufb06\ufe10-\ufe19\ufe30-\ufe48]")
_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe

# Without a handler, Python prints the library's remarks on each font's metrics.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def read_pdf(data: bytes, most_characters: int = DOCUMENT_CHARACTERS, *, link_targets: bool = False) -> Iterator[Part]:
    """With `link_targets`, the address of each link follows its text."""
    try:
        with _PDFIUM_LOCK, closing(pypdfium2.PdfDocument(data)) as opened:
            count = len(opened)
            if count > MOST_PAGES:
                raise Unreadable(f"has {count:,} pages, and the limit is {MOST_PAGES:,}: split it")
            pdf = pdfplumber.open(BytesIO(data))
            _check_streams(pdf.doc)
            pictures = _survey(opened, most_characters)
        pages = [_read_page(page, link_targets) for page in pdf.pages]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("is locked with a password: save a copy without one") from error
        raise Unreadable("is damaged or cut short, and cannot be opened as a PDF: save it again") from error
    except (PdfminerException, MalformedPDFException, PSException, zlib.error) as error:
        raise Unreadable(f"is damaged ({error}): save it again") from error
    if len(pages) != count:
        raise Unreadable(f"is damaged ({len(pages)} of its {count} pages can be read): save it again")
    remove_running_heads(pages)
    if pictures and not any(page.lines or page.tables for page in pages):
        raise Unreadable(_SCANNED)
    for number, checksum in pictures.items():  # so that a change on such a page still shows
        sheet = pages[number - 1].sheet
        corner = Box(sheet.left, sheet.top, sheet.right, sheet.top)
        pages[number - 1].lines.insert(0, Line(f"[unread picture {checksum:08x}]", corner, 0, 0))
    return flow(pages)


def has_links(path: Path) -> bool:
    """Of a PDF that has been read, in a small part of the time that took."""
    with pdfplumber.open(path) as pdf:
        return any(page.hyperlinks for page in pdf.pages)


def _check_streams(document: PDFDocument) -> None:
    """Both libraries pass over the rest of a damaged stream in silence, and unpack one of any size."""
    room = MOST_UNPACKED_BYTES
    for number in {number for table in document.xrefs for number in table.get_objids()}:
        stream = None
        with suppress(PDFObjectNotFound):  # sound files list objects that they do not have
            stream = document.getobj(number)
        if not isinstance(stream, PDFStream) or not stream.rawdata or _name(stream.get("Subtype")) == "Image":
            continue
        filters = [_name(name) for name, _ in stream.get_filters()]
        if filters[:1] != ["FlateDecode"] or _name(stream.get("Type")) in ("XRef", "Metadata", "EmbeddedFile"):
            continue
        packed = stream.rawdata
        if stream.decipher:
            packed = stream.decipher(number, stream.genno or 0, packed, stream.attrs)
        room -= len(zlib.decompressobj().decompress(packed, room + 1))
        if room < 0:
            raise Unreadable(f"unpacks to more than the limit of {MOST_UNPACKED_BYTES:,} bytes: split it")


def _survey(pdf: Any, most_characters: int) -> dict[int, int]:
    """Refuse a scan or too much text before the slow work, and give a checksum of each page that is a picture."""
    characters = 0
    textless = 0
    pictures = {}
    for number, page in enumerate(pdf, 1):
        length = len("".join(page.get_textpage().get_text_range().split()))
        characters += length
        if characters > 1.2 * most_characters:  # running heads and ruby will not count
            raise TooLong(most_characters)
        if length < _FEW_CHARACTERS and _is_picture(page, length):
            textless += length == 0
            if textless > len(pdf) / 2:
                raise Unreadable(_SCANNED)
            bitmap = page.render(scale=1000 / max(page.get_size()), grayscale=True)
            pictures[number] = zlib.crc32(bitmap.buffer)
            bitmap.close()
        page.close()
    return pictures


def _is_picture(page: Any, characters: int) -> bool:
    """Whether a page with little text is filled by a picture, or has only drawings, as when text is outlined."""
    if not characters:
        drawn = [each.type for each in page.get_objects()]
        return pdfium.FPDF_PAGEOBJ_IMAGE in drawn or drawn.count(pdfium.FPDF_PAGEOBJ_PATH) > 20
    area = sum(_area(Box(*image.get_bounds())) for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return bool(area > 0.5 * page.get_width() * page.get_height())


def _area(box: Box) -> float:
    return box.width * box.height


def _read_page(page: PlumberPage, link_targets: bool) -> Page:
    ruled = page.filter(_is_rule)
    glyphs = _glyphs(page)
    if link_targets:
        _add_links(glyphs, page)
    turns = writing_direction(glyphs)
    for typed in _typed_in(page):  # each goes after the label on its left, as if it were drawn there
        labels = [index for index, glyph in enumerate(glyphs) if glyph.box.is_level_with(typed.box)]
        labels = [index for index in labels if glyphs[index].box.left < typed.box.left]
        glyphs.insert(labels[-1] + 1 if labels else len(glyphs), typed)
    glyphs = [glyph._replace(box=glyph.box.turned(turns)) for glyph in glyphs]
    glyphs = mark_struck(glyphs, [_box(rule).turned(turns) for rule in ruled.lines + ruled.rects])
    tables = []
    for found in sorted(ruled.find_tables(), key=lambda table: _area(Box(*table.bbox))):
        frames = [Box(*cell).turned(turns) for cell in found.cells]
        table, outside = _fill_table(frames, glyphs, page.page_number)
        if table:
            tables.append((Box(*found.bbox).turned(turns), table))
            glyphs = outside
    sheet = Box(*page.bbox).turned(turns)
    page.close()
    reach = _VERTICAL_REACH if turns == 1 else math.inf
    return Page(page.page_number, sheet, turns, find_lines(glyphs, reach), tables)


def _is_rule(drawn: dict[str, Any]) -> bool:
    if drawn["object_type"] not in ("line", "rect", "curve"):
        return False
    return bool(drawn["stroke"]) or min(drawn["width"], drawn["height"]) < RULE_WIDTH


def _box(drawn: dict[str, Any]) -> Box:
    return Box(drawn["x0"], drawn["top"], drawn["x1"], drawn["bottom"])


def _glyphs(page: PlumberPage) -> list[Glyph]:
    glyphs = []
    unknown = 0
    for character in page.chars:
        text = spelling.spell_symbols(character["text"], str(character["fontname"]))
        text = _GLYPH_FORMS.sub(_plain_form, text)
        unknown += text.startswith(("(cid:", "\0", "\ufffd"))
        if text:
            glyphs.append(Glyph(text, _box(character)))
    if unknown > 0.2 * len(glyphs):
        raise Unreadable(
            f"has a font on page {page.page_number} that does not say which characters it draws: "
            "run OCR on it, or use the original"
        )
    return glyphs


def _add_links(glyphs: list[Glyph], page: PlumberPage) -> None:
    """A link that is wrapped has a frame on each of its lines."""
    frames = [(_box(link), link["uri"]) for link in page.hyperlinks]

    def address(at: int) -> str:
        x, y = glyphs[at].box.centre
        return next((uri for box, uri in frames if box.left < x < box.right and box.top < y < box.bottom), "")

    inked = [at for at, glyph in enumerate(glyphs) if glyph.text.strip()]
    for uri, run in groupby(inked, address):
        places = list(run)
        label = "".join(glyphs[at].text for at in places)
        glyphs[places[-1]] = glyphs[places[-1]]._replace(link=spelling.spell_link(label, uri))


def _plain_form(form: re.Match[str]) -> str:
    plain = unicodedata.normalize("NFKC", form[0])
    is_widened = form[0] >= "\ufe10" and len(plain) == 1 and plain.isascii()
    return chr(ord(plain) + 0xFEE0) if is_widened else plain


def _typed_in(page: PlumberPage) -> list[Glyph]:
    """What was filled into a form, or typed onto the page, is kept apart from the page's own text."""
    glyphs = []
    for annotation in page.annots:
        entries = annotation["data"]
        if (entries.get("F") or 0) & _HIDDEN_ANNOTATION:
            continue
        kind = _name(entries.get("Subtype"))
        field = {**(resolve1(entries.get("Parent")) or {}), **entries}
        text = ""
        if kind == "FreeText":
            text = annotation["contents"] or ""
        elif kind == "Widget" and _name(field.get("FT")) != "Btn":
            chosen = resolve1(field.get("V"))
            text = " ".join(map(_name, chosen)) if isinstance(chosen, list) else _name(chosen)
        elif kind == "Widget" and not (field.get("Ff") or 0) & _PUSH_BUTTON:
            text = spelling.UNTICKED if _name(field.get("AS") or field.get("V")) in ("", "Off") else spelling.TICKED
        if text.strip():
            glyphs.append(Glyph(" ".join(text.split()), _box(annotation)))
    return glyphs


def _name(entry: object) -> str:
    entry = resolve1(entry)
    if isinstance(entry, PSLiteral):
        return str(entry.name)
    return decode_text(entry) if isinstance(entry, bytes) else ""


def _fill_table(frames: list[Box], glyphs: list[Glyph], page: int) -> tuple[Table, list[Glyph]]:
    """The cells, and the glyphs that are in none. Rules that part no text into columns make no table."""
    xs = sorted({edge for frame in frames for edge in (frame.left, frame.right)})
    ys = sorted({edge for frame in frames for edge in (frame.top, frame.bottom)})
    frames = sorted(frames, key=lambda frame: (frame.top, frame.left))
    spans = []
    owners = {}
    for index, frame in enumerate(frames):
        rows = range(ys.index(frame.top), ys.index(frame.bottom))
        columns = range(xs.index(frame.left), xs.index(frame.right))
        spans.append((rows, columns))
        owners.update({(row, column): index for row in rows for column in columns})

    held: dict[int | None, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        x, y = glyph.box.centre
        held[owners.get((bisect_right(ys, y) - 1, bisect_right(xs, x) - 1))].append(glyph)

    table = []
    filled_columns = set()
    for index, (rows, columns) in enumerate(spans):
        lines = find_lines(held[index])
        order = reading_order([line.box for line in lines])
        text = join_lines([lines[place] for place in order], frames[index].width)
        table.append(Cell(rows, columns, [Paragraph(text)], page))
        if text:
            filled_columns.add(columns.start)
    return (table, held[None]) if len(filled_columns) > 1 else ([], glyphs)
