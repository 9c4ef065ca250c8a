"""Reads Markdown as the page that it makes, with the address of each link kept."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from konkyo.files import spelling
from konkyo.files.assembly import Part, Unreadable
from konkyo.files.html import BLOCK_TAGS, read_html

_MOST_NESTING = 100
_MARKUP_TAGS = BLOCK_TAGS.difference(["text"]).union(
    "a abbr b big br cite code col colgroup del em font i img input ins kbd mark picture rb rp rt ruby s script small "
    "source span strike strong style sub sup time tt u wbr".split()
)
_TAG = re.compile(r"</?([A-Za-z][\w-]*)[^<>]*>")
# CommonMark wants a space beside bold text that starts or ends with punctuation, and Japanese has none: **注:**雨
_UNPARSED_BOLD = re.compile(
    r"(?<![*_])(\*\*|__)(?=[^*_]*[ぁ-鿿])([「『（(【“][^*_]+|[^*_]+[」』）)】”:：。、!！?？])\1(?![*_])"
)
_TASK = re.compile(r"\[([ xX])\](?=\s)")


class _Parser(MarkdownIt):
    """Leaves addresses as they are written, since they are read and never followed."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


def read_markdown(source: str) -> list[Part]:
    parser = _Parser("commonmark", {"maxNesting": _MOST_NESTING}).enable("table")
    parser.disable("reference")  # definitions stay as text: the parser would drop unused ones, and footnotes with them
    tokens = parser.parse(source)
    lines = re.split(r"\r\n?|\n", source)
    for index, token in enumerate(tokens):
        if token.level >= _MOST_NESTING - 1:  # the parser skips what lies deeper
            raise Unreadable("has lists or quotations that are nested too deeply: flatten them")
        if token.type == "html_block":
            token.content = _TAG.sub(_keep_placeholder, token.content)
        elif token.type == "tr_open" and token.map:
            _keep_extra_cells(tokens, index, lines[token.map[0]])
        elif token.children:
            _mend_inline(token.children, in_item=tokens[index - 2].type == "list_item_open")
    return read_html(parser.renderer.render(tokens, parser.options, {}), link_targets=True)


def _keep_placeholder(tag: re.Match[str]) -> str:
    """<name> or List<String> is text to its writer, although it would pass for a tag."""
    return tag[0] if tag[1].lower() in _MARKUP_TAGS else escape(tag[0])


def _keep_extra_cells(tokens: list[Token], row: int, line: str) -> None:
    """The parser drops the cells that a row has beyond its header's; they join the last one."""
    end = row
    while tokens[end].type != "tr_close":
        end += 1
    cells = [token for token in tokens[row:end] if token.type == "inline"]
    written = escapedSplit(line.lstrip("> \t").strip().removeprefix("|"))
    extra = " ".join(written[len(cells) :]).strip()
    if extra:
        cells[-1].children = [*(cells[-1].children or []), Token("text", "", 0, content=f" {extra}")]


def _mend_inline(tokens: list[Token], in_item: bool) -> None:
    task = _TASK.match(tokens[0].content)
    if in_item and task:
        box = spelling.UNTICKED if task[1] == " " else spelling.TICKED
        tokens[0].content = box + tokens[0].content[task.end() :]
    for index, token in enumerate(tokens):
        before = tokens[index - 1].content if index else ""
        after = "".join(following.content for following in tokens[index + 1 : index + 5])
        if token.type == "html_inline":
            token.content = _TAG.sub(_keep_placeholder, token.content)
        elif token.type == "text":
            token.content = _UNPARSED_BOLD.sub(r"\2", token.content)
        elif token.type == "softbreak" and (spelling.starts_item(after) or after.startswith(spelling.BULLET)):
            token.type = "hardbreak"
        elif token.tag == "em" and before[-1:].isdigit() and after[:1].isdigit():  # 10*20*30 is a size
            token.type = "text"
            token.content = token.markup
