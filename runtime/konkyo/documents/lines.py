"""What each line of a document is: a heading, an attribute with its value, a footnote or running text."""

import bisect
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from konkyo.core.spans import Range
from konkyo.documents.markers import DIVISIONS, Marker, is_unit, read_markers
from konkyo.files.blocks import Block
from konkyo.matching.subjects import Kind
from konkyo.text.cuts import without_stop

NO_BREAK = "\u200b"  # the analyser reads through it, so a word that a line break cut is whole again

_LINE = re.compile(r"\S(?:[^\n\r\v\f\x85\u2028\u2029]*\S)?")
_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_APPENDIX = re.compile(r"\s*(?:[附付]\s*則|別[表紙添記])(?:\s*第?[\d一二三四五六七八九十]+)?(?:[\s(（][^。]{0,40})?")
_BRACKETED = re.compile(r"[【\[［<＜〈《〔(（](?P<name>[^】\]］>＞〉》〕)）]{1,30})[】\]］>＞〉》〕)）]")
_ATTRIBUTE = re.compile(
    r"(?P<name>[^。:：\t|…‥]{1,30}?)"
    r"(?P<gap>\s*(?:(?:(?<!\d)[:：]|[:：](?!\d\d(?!\d|[,.]\d)))(?!//)|\t|\|"
    r"|(?<![でま]す)[…‥]+(?!.*。)|[.・･]{3,}(?!.*。))\s*)"
)
_SPACED_ATTRIBUTE = re.compile(
    r"(?P<name>[^。、]{1,20}?)(?P<gap>\s{2,}|\u3000|(?<=[ぁ-ヿ一-鿿]) (?=約?\d|[○◯×]$))(?![^。]*。)"
)
_UNIT_IN_NAME = re.compile(r"[(（\[](?P<unit>[^\s()（）:]{1,8})[)）\]]\s*:\s*(?P<figures>[約\d.,~〜～×x/-]*\d)(?=\s*$)")
_NEXT_ATTRIBUTE = re.compile(r"(?<=[\s／/、,;；])[^\s\d／/、,;；:：。()（）]{1,12}[:：](?!//)")
_NOTE_MARK = re.compile(r"[(（]?(?P<key>※\d{0,2}|[*＊]\d{1,2}|注\d{1,2}|(?<=[(（])注(?=[)）]))[)）]?")
_AFTER_MARK = re.compile(r"[\s:：。、※]|$")
_NUMBERED_MARK = re.compile(rf"※\d{{1,2}}(?={_AFTER_MARK.pattern})")
_SENTENCE_LIKE = re.compile(r"[。｡．！!]|(?:[でま]す|ません|ました|さい|[すれきえけせめいあ]る|ない|こと)$")
_LIST_BULLETS = frozenset([*"・･•◦‣-*+–—✓✔☑☐☒✅", "[]"])
_LONGEST_HEADING = 30


@dataclass(frozen=True, slots=True)
class Line:
    """`plain` is `document[start:end]` as the model should read it, character for character.

    Markers and footnote marks are spaces there, and whatever parts an attribute from its value is a colon. Lines with
    one `style` are of one list, or headings of one rank. `keys` are the footnote marks that it cites, or the one that
    it explains. A table's cell is a line too.
    """

    start: int
    end: int
    plain: str
    kind: Kind
    marker: Marker
    style: str = ""
    keys: tuple[str, ...] = ()
    after_gap: bool = False
    block: Block | None = None

    @property
    def rank(self) -> int:
        """That of a heading which has one, from 1. Otherwise 0."""
        if self.block and self.block.kind == "heading":
            return max(1, self.block.level)
        if _APPENDIX.fullmatch(self.plain) and not self.cell:
            return 1
        style = self.marker.style
        return DIVISIONS.index(style) + 1 if style and style in DIVISIONS else style.count("#")

    @property
    def cell(self) -> Block | None:
        return self.block if self.block and self.block.kind == "cell" else None


def line_ranges(text: str, start: int = 0, end: int | None = None) -> list[Range]:
    """The lines that are not blank, without the blanks around them."""
    return [line.span() for line in _LINE.finditer(text, start, len(text) if end is None else end)]


def block_at(blocks: Sequence[Block], offset: int) -> Block | None:
    at = bisect.bisect_right(blocks, offset, key=lambda block: block.start) - 1
    return blocks[at] if at >= 0 and offset < blocks[at].end else None


def read_lines(text: str, blocks: Sequence[Block] = ()) -> list[Line]:
    """The lines that are not blank. One that holds several attributes or cells gives a line for each."""
    ranges = _ranges(text, blocks)
    marks = [mark for start, end in ranges if (mark := _NOTE_MARK.match(text, start, end))]
    # A number after ※ may as well begin the note, as in ※1日2回まで.
    set_apart = {_key(mark) for mark in _NOTE_MARK.finditer(text) if _is_set_apart(mark)}
    explained = {_key(mark) for mark in marks} & (set_apart | {"※"})
    has_headings = any(block.kind == "heading" for block in blocks)

    owners = [block_at(blocks, start) for start, _ in ranges]
    # A cell's sign or number is its value.
    openings = [text[slice(*at)] if not _is_cell(block) else "" for at, block in zip(ranges, owners, strict=True)]
    lines: list[Line] = []
    for (start, end), block, marker in zip(ranges, owners, read_markers(openings), strict=True):
        gap = len(_BREAK.findall(text, lines[-1].end if lines else 0, start)) > 1
        line = Line(start, end, text[start:end], "text", marker, marker.style, (), gap, block)
        if line.cell:
            lines.append(replace(line, plain=line.plain.replace("|", " ")))
        else:
            lines.append(_as_its_block(_read_line(line, explained), has_headings))
    return lines


def is_sentence(text: str) -> bool:
    text = text.rstrip()
    return bool(_SENTENCE_LIKE.search(text)) or without_stop(text) != text


def width(text: str) -> int:
    """In columns."""
    return len(text) + sum(unicodedata.east_asian_width(c) in "WFA" for c in text)


def note_keys(text: str) -> list[str]:
    """The footnote marks in a text, as `Line.keys` has them."""
    return [_key(mark) for mark in _NOTE_MARK.finditer(text) if _is_citation(mark)]


def _ranges(text: str, blocks: Sequence[Block]) -> list[Range]:
    ranges: list[Range] = []
    end = 0
    for cell in [*filter(_is_cell, blocks), None]:
        for first, last in line_ranges(text, end, cell.start if cell else None):
            ranges += [(first + i, first + j) for i, j in _attributes(text[first:last])]
        if cell:
            ranges += line_ranges(text, cell.start, cell.end)
            end = cell.end
    return ranges


def _is_cell(block: Block | None) -> bool:
    return block is not None and block.kind == "cell"


def _as_its_block(line: Line, has_headings: bool) -> Line:
    """What the format says of a line goes before any guess."""
    if line.rank:
        return replace(line, kind="heading")
    if line.block and line.block.kind == "item":
        return replace(line, style=f"{line.style}{line.block.level}")
    if line.kind == "heading" and has_headings and not line.style:
        return replace(line, kind="text")
    return line


def _attributes(line: str) -> list[tuple[int, int]]:
    """幅：30cm／高さ：40cm is two, while 寸法：幅：30cm／高さ：40cm and a sentence are one."""
    first = _ATTRIBUTE.match(line)
    starts = [m.start() for m in _NEXT_ATTRIBUTE.finditer(line, first.end() + 1)] if first else []
    if not first or not starts or re.search("[。(（※]|[^\\d][:：]", line[first.end() : starts[0]]):
        return [(0, len(line))]
    edges = zip([0, *starts], [*starts, len(line)], strict=True)
    return [(start, start + len(line[start:end].rstrip())) for start, end in edges]


def _read_line(written: Line, explained: set[str]) -> Line:
    text, marker = written.plain, written.marker

    def line(plain: str, kind: Kind, style: str, keys: tuple[str, ...]) -> Line:
        return replace(written, plain=plain if plain.strip(" :") else text, kind=kind, style=style, keys=keys)

    marks = [m for m in _NOTE_MARK.finditer(text) if _key(m) in explained and _is_citation(m)]
    plain = text
    for mark in marks:
        plain = _overwrite(plain, *mark.span())
    plain = _NUMBERED_MARK.sub(lambda mark: "※".ljust(len(mark[0])), plain)  # one that nothing explains
    if marks and marks[0].start() == 0:
        return line(plain, "footnote", "", (_key(marks[0]),))
    if text[0] == "※":
        return line(_overwrite(plain, 0, 1), "footnote", "", ())

    style = marker.style
    words = marker.end or len(text) - len(text.lstrip("\ufeff| "))
    plain = _overwrite(plain, 0, words)
    if text[0] == text[-1] == "|":
        plain = plain[:-1] + " "
    body, keys = plain[words:].rstrip(), tuple(map(_key, marks))
    if bracketed := _BRACKETED.match(plain, words):
        name = _overwrite(_overwrite(plain, words, words + 1), bracketed.end() - 1, bracketed.end())
        if bracketed[0] == body and not is_sentence(bracketed["name"]):
            return line(name, "heading", style + body[0], keys)
        if body[0] in "【[［" and bracketed[0] != body:
            return line(_overwrite(name, bracketed.end() - 1, bracketed.end(), ":"), "attribute", style, keys)
    bare = plain.rstrip()
    attribute = _ATTRIBUTE.match(bare, words) or _SPACED_ATTRIBUTE.match(bare, words)
    if attribute:
        return line(_with_unit_moved(_overwrite(plain, *attribute.span("gap"), ":")), "attribute", style, keys)
    body = body.replace(NO_BREAK, "")
    heading = len(body) <= _LONGEST_HEADING and not is_sentence(body) and style not in _LIST_BULLETS
    return line(plain, "heading" if heading else "text", style, keys)


def _with_unit_moved(plain: str) -> str:
    """質量(kg):6.8 is read as 質量:6.8kg, or its figure would not be set against another weight."""
    found = _UNIT_IN_NAME.search(plain)
    if not (found and is_unit(found["unit"])):
        return plain
    return (
        plain[: found.start()]
        + ":"
        + f"{found['figures']}{found['unit']}".rjust(len(found[0]) - 1)
        + plain[found.end() :]
    )


def _is_set_apart(mark: re.Match[str]) -> bool:
    return mark[0][-1] in ")）" or bool(_AFTER_MARK.match(mark.string, mark.end()))


def _is_citation(mark: re.Match[str]) -> bool:
    """Not the product in 30*1, nor a ※ that opens a note of its own in the middle of a line."""
    if mark.start() == 0:
        return True
    if mark[0][0] in "*＊" and mark.string[mark.start() - 1].isdigit():
        return False
    rest = mark.string[mark.end() : mark.end() + 1]
    return _is_set_apart(mark) or (rest in "のでをにがはと" or (mark["key"] != "※" and not rest.isalnum()))


def _key(mark: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", mark["key"])


def _overwrite(text: str, start: int, end: int, first: str = " ") -> str:
    return text[:start] + first[: end - start].ljust(end - start) + text[end:]
