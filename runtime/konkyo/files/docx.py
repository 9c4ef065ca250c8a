"""Reads a Word file as it stands once its tracked changes are accepted.

The XML is walked here because the libraries for the format skip automatic numbers, insertions, text boxes and notes.
Every element is entered unless it is known not to be shown, so that an unfamiliar wrapper loses no text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import BinaryIO
from xml.etree.ElementTree import Element

from konkyo.files import spelling
from konkyo.files.archives import Archive
from konkyo.files.assembly import Cell, Paragraph, Part, Table, Unreadable, flatten
from konkyo.files.docx_styles import Numbering, Styles, integer, is_on, value

_UNSEEN = frozenset("del moveFrom rt pPr rPr sdtPr tblPr trPr tcPr sectPr".split())
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FORMULAS = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
_SCRIPTS = {"superscript": spelling.RAISED, "subscript": spelling.LOWERED}
_MOST_COLUMNS = 1000
# Older versions of Word store ruby, and a character in a circle, as the code of an EQ field.
_RUBY_CODE = re.compile(r"\\s\\(?:up|do) ?\d+\([^)]*\)[,;]")
_EQUATION_CODE = re.compile(r'^\s*eq\b|\\\* *(?:"[^"]*"|\w+)|\\[a-z]+ ?\d*|[(),;]', re.IGNORECASE)


@dataclass
class _Field:
    """A field's code is not shown; its result, which follows, is."""

    code: str = ""
    in_code: bool = True


@dataclass
class _Story:
    """A flow of text: the body, a note or a first page's header."""

    relations: dict[str, str]
    fields: list[_Field] = field(default_factory=list)
    floating: list[Element] = field(default_factory=list)  # text boxes and charts, to follow their paragraph
    note_mark: str = ""


def read_docx(file: BinaryIO, *, link_targets: bool = False) -> Iterator[Part]:
    """With `link_targets`, the address of each link follows its text."""
    archive = Archive(file)
    main = archive.relations("").get("officeDocument")
    body = None if main is None else archive.xml(main).find("body")
    if main is None or body is None:
        raise Unreadable("is an archive but not a Word document: save it as .docx or PDF")
    return _Reader(archive, archive.relations(main), link_targets).read(body)


class _Reader:
    def __init__(self, archive: Archive, relations: dict[str, str], link_targets: bool) -> None:
        self._archive = archive
        self._relations = relations
        self._link_targets = link_targets
        self._styles = Styles(self._part("styles"))
        self._numbering = Numbering(self._part("numbering"), self._styles)
        self._notes: dict[tuple[str, str], str] = {}  # each one's mark, in the order of the text

    def read(self, body: Element) -> Iterator[Part]:
        yield from self._first_page(body, "headerReference")
        yield from self._blocks(body, _Story(self._relations))
        for kind in ("footnote", "endnote"):
            notes = {note.get("id"): note for note in self._part(f"{kind}s")}
            relations = self._archive.relations(self._relations.get(f"{kind}s", ""))
            for (cited, number), mark in list(self._notes.items()):
                if cited == kind and number in notes:
                    yield from self._blocks(notes[number], _Story(relations, note_mark=mark))
        yield from self._first_page(body, "footerReference")

    def _part(self, relation: str) -> Element:
        return self._archive.xml(self._relations[relation]) if relation in self._relations else Element(relation)

    def _first_page(self, body: Element, tag: str) -> Iterator[Part]:
        """A header or footer for the first page alone, such as a letterhead, is no running head."""
        section = body.find(".//sectPr")
        name = value(section, f"{tag}[@type='first']", "id")
        if section is None or not is_on(section.find("titlePg")) or name not in self._relations:
            return
        story = _Story(self._archive.relations(self._relations[name]))
        for part in self._blocks(self._part(name), story):
            if not re.fullmatch(r"[\d\s/()-]*", flatten([part])):  # a page number
                yield part

    def _blocks(self, container: Element, story: _Story) -> Iterator[Part]:
        carried = ""
        for element in _find_shown(container, "p", "tbl", "altChunk"):
            if element.tag == "altChunk":
                raise Unreadable("holds another file that Word has yet to merge into it: open and save it in Word")
            if element.tag == "tbl":
                yield Paragraph(spelling.spell_effects(carried))
                carried = ""
                yield self._table(element, story)
                continue
            carried += self._text(element, story)
            # Where the paragraph's end was deleted, its text runs on into the next.
            if element.find("pPr/rPr/del") is None and element.find("pPr/rPr/moveFrom") is None:
                yield self._paragraph(element, spelling.spell_effects(carried))
                carried = ""
            floating, story.floating = story.floating, []
            for box in floating:
                yield from self._blocks(box, replace(story, fields=[], floating=[]))
        yield Paragraph(spelling.spell_effects(carried))

    def _paragraph(self, element: Element, text: str) -> Paragraph:
        if not text and is_on(element.find("pPr/rPr/vanish")):
            return Paragraph("")
        label, depth = self._numbering.next_label(element)
        rank = self._styles.heading_rank(element)
        if rank:
            return Paragraph(label + text, "heading", rank)
        return Paragraph(label + text, "item" if depth else "paragraph", depth)

    def _table(self, element: Element, story: _Story) -> Table:
        cells: Table = []
        above: dict[range, int] = {}  # the last cell in these columns
        rows = [row for row in _find_shown(element, "tr") if row.find("trPr/del") is None]
        for number, row in enumerate(rows):
            column = _columns(row, "trPr/gridBefore", 0)
            for cell in _find_shown(row, "tc"):
                if cell.find("tcPr/cellDel") is not None:
                    continue
                columns = range(column, column + _columns(cell, "tcPr/gridSpan", 1))
                column = columns.stop
                content = list(self._blocks(cell, story))
                if _continues(cell, "vMerge") and columns in above:
                    upper = cells[above[columns]]
                    cells[above[columns]] = Cell(range(upper.rows.start, number + 1), columns, upper.content + content)
                elif _continues(cell, "hMerge") and cells and number in cells[-1].rows:
                    left = cells[-1]
                    cells[-1] = Cell(left.rows, range(left.columns.start, column), left.content + content)
                else:
                    above[columns] = len(cells)
                    cells.append(Cell(range(number, number + 1), columns, content))
        return cells

    def _text(self, element: Element, story: _Story) -> str:
        return "".join([self._inline(child, story) for child in _shown_children(element)])

    def _inline(self, element: Element, story: _Story) -> str:
        match element.tag:
            case "r":
                return self._run(element, story)
            case "t":
                return "" if any(each.in_code for each in story.fields) else element.text or ""
            case "sym":
                code = element.get("char", "")
                symbol = chr(int(code, 16)) if re.fullmatch(r"[0-9A-Fa-f]{2,4}", code) else "\ufffd"
                return spelling.spell_symbols(symbol, element.get("font", ""))
            case "fldChar" | "instrText":
                is_end = element.get("fldCharType") == "end" and story.fields
                address = _field_address(story.fields[-1].code) if is_end and self._link_targets else ""
                return _field_text(element, story.fields) + spelling.spell_link("", address)
            case "hyperlink" | "fldSimple" if self._link_targets:
                label = self._text(element, story)
                address = story.relations.get(element.get("id", "")) or _field_address(element.get("instr", ""))
                return label and label + spelling.spell_link(label, address)
            case "footnoteReference" | "endnoteReference":
                note = (element.tag.removesuffix("Reference"), element.get("id", ""))
                return self._notes.setdefault(note, f"[{len(self._notes) + 1}]")
            case "footnoteRef" | "endnoteRef":
                return story.note_mark
            case "textpath":  # WordArt
                return element.get("string", "")
            case "chr" | "begChr":  # the sign of a sum or an integral, or a formula's bracket
                return element.get("val", "")
            case "OLEObject" if story.relations.get(element.get("id", ""), "") in self._archive:
                return f"[embedded object {self._archive.checksum(story.relations[element.attrib['id']]):08x}]"
            case "txbxContent":
                story.floating.append(element)
                return ""
            case "chart" | "relIds":
                story.floating.append(self._drawing(story.relations.get(element.get("dm") or element.get("id", ""))))
                return ""
            case tag if tag in _CHARACTERS:
                return _CHARACTERS[tag]
        text = self._text(element, story)
        return _FORMULAS.get(element.tag, "{}").format(text) if text else ""

    def _run(self, run: Element, story: _Story) -> str:
        text = self._text(run, story)
        if not text.strip() or run.find("rPr") is None:
            return text
        if is_on(self._styles.find(run, "rPr", "vanish")):
            return ""
        font = value(run.find("rPr"), "rFonts", "ascii")
        if font.startswith("Wingdings"):
            text = spelling.spell_symbols(text, font)
        text = _SCRIPTS.get(value(self._styles.find(run, "rPr", "vertAlign"), "."), "{}").format(text)
        if is_on(self._styles.find(run, "rPr", "strike")) or is_on(self._styles.find(run, "rPr", "dstrike")):
            text = spelling.STRUCK.format(text)
        return text

    def _drawing(self, name: str | None) -> Element:
        """The paragraphs of SmartArt or a chart, and one for each of a chart's series."""
        box = Element("txbxContent")
        for element in _find_shown(self._archive.xml(name), "p", "ser") if name else ():
            if element.tag == "ser":
                values = Element("t")
                values.text = " ".join(each.text or "" for each in element.iter() if each.tag in ("v", "t"))
                element = Element("p")
                element.append(values)
            box.append(element)
        return box


def _shown_children(element: Element) -> list[Element]:
    if element.tag != "AlternateContent":
        return [child for child in element if child.tag not in _UNSEEN]
    # Each child draws the same thing, for one version of Word.
    with_text = [child for child in element if child.find(".//t") is not None]
    return (with_text or list(element))[:1]


def _find_shown(element: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through content controls and other wrappers."""
    for child in _shown_children(element):
        if child.tag in tags:
            yield child
        else:
            yield from _find_shown(child, *tags)


def _field_text(element: Element, fields: list[_Field]) -> str:
    """Follow a field from its beginning to its end, and give what it shows that is not stored as its result."""
    step = element.get("fldCharType")
    if step == "begin":
        fields.append(_Field())
        return _form_text(element)
    if not fields:
        return ""
    if step == "separate":
        fields[-1].in_code = False
    elif step == "end":
        ended = fields.pop()
        if ended.in_code and ended.code.lower().split()[:1] == ["eq"]:
            code = _RUBY_CODE.sub("", ended.code)
            return _EQUATION_CODE.sub("", code).strip() if "\\o" in code.lower() else code.strip()
    else:
        fields[-1].code += element.text or ""
    return ""


def _field_address(code: str) -> str:
    """Where a HYPERLINK field leads, unless that is a place in the document, whose name Word makes up."""
    link = re.match(r'\s*HYPERLINK\s+"([^"]*)"', code, re.IGNORECASE)
    return link[1] if link else ""


def _form_text(start: Element) -> str:
    box = start.find("ffData/checkBox")
    if box is not None:
        state = box.find("default") if box.find("checked") is None else box.find("checked")
        return spelling.TICKED if is_on(state) else spelling.UNTICKED
    entries = start.findall("ffData/ddList/listEntry")
    chosen = integer(value(start, "ffData/ddList/result") or value(start, "ffData/ddList/default"), 0)
    return entries[chosen].get("val", "") if 0 <= chosen < len(entries) else ""


def _columns(element: Element, path: str, least: int) -> int:
    return min(max(integer(value(element, path), least), least), _MOST_COLUMNS)


def _continues(cell: Element, merge: str) -> bool:
    setting = cell.find(f"tcPr/{merge}")
    return setting is not None and setting.get("val") != "restart"
