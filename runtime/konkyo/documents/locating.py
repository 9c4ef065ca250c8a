"""Takes in a document that a caller gave, and says where in it a result's text stands."""

import bisect
import re

from konkyo.core.spans import Range, Span
from konkyo.documents.passages import Layout, Passage
from konkyo.documents.result import Place
from konkyo.files.blocks import Document
from konkyo.files.documents import DOCUMENT_CHARACTERS
from konkyo.text.sentence import check_text

_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Locator:
    """Gives the spans and places of one document. `Span.of` would encode all that comes before each span."""

    def __init__(self, layout: Layout) -> None:
        self.text = layout.text
        self._wide = [found.start() for found in _TWO_UTF16_UNITS.finditer(layout.text)]
        paragraphs = {passage.address[:3] for passage in layout.passages}
        self._divided = {address[:2] for address in paragraphs if address[2:] and address[2] != ("項", (1,))}

    def span(self, start: int, end: int) -> Span:
        utf16_start, utf16_end = (at + bisect.bisect_left(self._wide, at) for at in (start, end))
        return Span(self.text[start:end], start, end, utf16_start, utf16_end)

    def part(self, origin: int, part: Range) -> Span | None:
        return self.span(origin + part[0], origin + part[1]) if part[0] < part[1] else None

    def place(self, passage: Passage) -> Place:
        undivided = passage.address and passage.address[:2] not in self._divided
        label = passage.label.replace("第1項", "", 1) if undivided else passage.label
        return Place(label, passage.block.page if passage.block else None)


def checked_document(given: str | Document, name: str, advice: str) -> Document:
    document = given if isinstance(given, Document) else Document(given)
    check_text(document.text, DOCUMENT_CHARACTERS, document.name or name, advice)
    return document
