"""Reads the text that a browser shows of an HTML page. Nothing is fetched, and no script or style sheet is applied."""

import re
import zlib
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from konkyo.files import spelling
from konkyo.files.assembly import Cell, Paragraph, Part, Table
from konkyo.files.blocks import BlockKind

UNSEEN_TAGS = frozenset(
    "annotation datalist desc head iframe metadata noembed noframes noscript rp rt rtc script style template "
    "title".split()
)
BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre search section summary table "
    "tbody td text textarea tfoot th thead tr ul".split()
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LISTS = ("ol", "ul", "menu", "dir")
_LIST_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_STYLE_ALIASES = {"lower-latin": "lower-alpha", "upper-latin": "upper-alpha", "cjk-ideographic": "japanese-informal"}
_BULLET_STYLES = ("disc", "circle", "square")
_HIDDEN = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*(?:(?:inside|outside)\s+)?([\w-]+)")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BREAK = "\u2028"  # a line break that is shown, among those of the source that are not
_MOST_COLUMNS = 1000  # the HTML standard's bound on colspan


@dataclass
class _List:
    style: str
    number: int
    step: int


@dataclass(frozen=True)
class _Context:
    """What the elements around a text make of it."""

    kind: BlockKind = "paragraph"
    level: int = 0
    lists: tuple[_List, ...] = ()
    preformatted: bool = False
    struck: bool = False


def read_html(source: str, *, link_targets: bool = False) -> list[Part]:
    """With `link_targets`, the address of each link and picture follows its text."""
    page = LexborHTMLParser(source)
    opened: set[str] = set()
    for control in page.css("[aria-controls]"):
        opened.update(_attribute(control, "aria-controls").split())
    if page.body is None:
        return []
    return _Flow(opened, link_targets).read(page.body, _Context())


class _Flow:
    """Gathers the paragraphs of a page or of one cell."""

    def __init__(self, opened: set[str], link_targets: bool) -> None:
        self._opened = opened
        self._link_targets = link_targets
        self._parts: list[Part] = []
        self._pieces: list[str] = []
        self._marker = ""  # waits for the item's first text, which may be inside a further block

    def read(self, node: LexborNode, context: _Context) -> list[Part]:
        self._visit(node, context)
        self._end_paragraph(context)
        return self._parts

    def _visit(self, node: LexborNode, outer: _Context) -> None:
        if node.is_text_node:
            self._write(node.text_content or "", outer)
            return
        if not node.is_element_node or self._is_unseen(node):
            return
        context = _enter(node, outer)
        if node.tag in BLOCK_TAGS:
            self._end_paragraph(outer)
        if node.tag == "table" and not _is_layout(node):
            self._read_table(node, context)
            return
        if node.tag == "li":
            self._marker += _marker(node, context)

        self._write(_own_text(node), context)
        first = len(self._pieces)
        for child in node.iter(include_text=True):
            self._visit(child, context)
        if self._link_targets:
            self._write(_target(node, "".join(self._pieces[first:])), context)
        if node.tag in BLOCK_TAGS:
            self._end_paragraph(context)
        if node.tag == "li":
            self._marker = ""

    def _is_unseen(self, node: LexborNode) -> bool:
        """What a tab or a button opens is seen, although it starts hidden, unless it is a menu."""
        if node.tag in UNSEEN_TAGS:
            return True
        if "hidden" not in node.attributes and not _HIDDEN.search(_attribute(node, "style")):
            return False
        if node.css_first("nav, [role=navigation], [role=menu]") is not None:
            return True
        is_panel = _attribute(node, "role") == "tabpanel" or _attribute(node, "hidden") == "until-found"
        return not is_panel and node.id not in self._opened

    def _write(self, text: str, context: _Context) -> None:
        if context.preformatted:
            text = text.replace("\n", _BREAK)
        if context.struck and text.strip():
            text = spelling.STRUCK.format(text)
        self._pieces.append(text)

    def _end_paragraph(self, context: _Context) -> None:
        text = spelling.spell_effects("".join(self._pieces))
        self._pieces = []
        if not context.preformatted:
            text = _SPACES.sub(_collapse, text)
        if text.strip():
            self._parts.append(Paragraph(self._marker + text.strip(), context.kind, context.level))
            self._marker = ""

    def _read_table(self, node: LexborNode, context: _Context) -> None:
        table: Table = []
        top = 0
        groups = [child for child in node.iter() if child.is_element_node and not self._is_unseen(child)]
        for group in sorted(groups, key=lambda group: (group.tag != "thead", group.tag == "tfoot")):
            if group.tag == "caption":
                self._visit(group, context)
                continue
            rows = [row for row in group.iter() if row.tag == "tr" and not self._is_unseen(row)]
            table += self._read_rows(rows, top, context)
            top += len(rows)
        self._parts.append(table)

    def _read_rows(self, rows: list[LexborNode], top: int, context: _Context) -> Table:
        cells: Table = []
        end = top + len(rows)
        taken_until: dict[int, int] = {}  # for each column, the first row that no cell from above covers
        for row, node in enumerate(rows, top):
            column = 0
            for cell in node.iter():
                if cell.tag not in ("td", "th") or self._is_unseen(cell):
                    continue
                while taken_until.get(column, 0) > row:
                    column += 1
                height = _integer(cell, "rowspan", 1) or len(rows)
                width = min(_integer(cell, "colspan", 1), _MOST_COLUMNS)
                covered = range(row, min(row + max(height, 1), end))
                columns = range(column, column + max(width, 1))
                content = _Flow(self._opened, self._link_targets).read(cell, _enter(node, context))
                cells.append(Cell(covered, columns, content))
                taken_until.update(dict.fromkeys(columns, covered.stop))
                column = columns.stop
        return cells


def _enter(node: LexborNode, context: _Context) -> _Context:
    style = _attribute(node, "style")
    if node.tag in ("del", "s", "strike") or "line-through" in style:
        context = replace(context, struck=True)
    if node.tag in ("pre", "textarea") or re.search(r"white-space\s*:\s*pre", style):
        context = replace(context, preformatted=True)
    if node.tag in _HEADINGS:
        return replace(context, kind="heading", level=_HEADINGS.index(node.tag) + 1)
    if node.tag in _LISTS:
        return replace(context, lists=(*context.lists, _open_list(node)))
    if node.tag == "li":
        return replace(context, kind="item", level=max(len(context.lists), 1))
    return context


def _open_list(node: LexborNode) -> _List:
    style = _list_style(node, "decimal" if node.tag == "ol" else "disc")
    if "reversed" not in node.attributes:
        return _List(style, _integer(node, "start", 1), 1)
    items = sum(child.tag == "li" for child in node.iter())
    return _List(style, _integer(node, "start", items), -1)


def _list_style(node: LexborNode, inherited: str) -> str:
    found = _LIST_STYLE.search(_attribute(node, "style"))
    if found:
        return _STYLE_ALIASES.get(found[1], found[1])
    return _LIST_TYPES.get(_attribute(node, "type"), inherited)


def _marker(item: LexborNode, context: _Context) -> str:
    if not context.lists:
        return spelling.BULLET
    counter = context.lists[-1]
    number = _integer(item, "value", counter.number)
    counter.number = number + counter.step
    style = _list_style(item, counter.style)
    if style == "none":
        return ""
    if style in _BULLET_STYLES:
        return spelling.BULLET
    return f"{spelling.spell_number(number, style)}. "


def _own_text(node: LexborNode) -> str:
    """What an element shows besides its children."""
    kind = _attribute(node, "type").lower()
    match node.tag:
        case "br":
            return _BREAK
        case "sup":
            return spelling.RAISED.format("")
        case "sub":
            return spelling.LOWERED.format("")
        case "img":
            return _attribute(node, "alt")
        case "option":
            return " " + (spelling.TICKED if "selected" in node.attributes else spelling.UNTICKED)
        case "input" if kind in ("checkbox", "radio"):
            return spelling.TICKED if "checked" in node.attributes else spelling.UNTICKED
        case "input" if kind not in ("hidden", "password"):
            return _attribute(node, "value") or _attribute(node, "placeholder")
    return ""


def _target(node: LexborNode, label: str) -> str:
    address = _attribute(node, "href") or _attribute(node, "src")
    if address.startswith("data:"):  # a picture itself, which may be longer than any text
        address = f"data:{zlib.crc32(address.encode()):08x}"
    return spelling.spell_link(label, address, _attribute(node, "title"))


def _is_layout(table: LexborNode) -> bool:
    """Whether a table only arranges the page, as in older sites and in mail."""
    if _attribute(table, "role") == "presentation":
        return True
    if table.css_first("th") is not None and len(table.css("table")) == 1:
        return False
    return len(table.css("table, h1, h2, h3")) > 1  # the table finds itself


def _collapse(spaces: re.Match[str]) -> str:
    if "\n" not in spaces[0]:
        return " "
    start, end = spaces.span()
    if start < 12 and spelling.starts_item(spaces.string[:start].lstrip() + " " + spaces.string[end : end + 1]):
        return " "  # the gap after a number such as 第1条
    return spelling.wrap_gap(spaces.string[start - 1 : start], spaces.string[end : end + 1])


def _attribute(node: LexborNode, name: str) -> str:
    return node.attributes.get(name) or ""


def _integer(node: LexborNode, name: str, default: int) -> int:
    found = re.match(r"\s*(-?[0-9]{1,9})", _attribute(node, name))
    return int(found[1]) if found else default
