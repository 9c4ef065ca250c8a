"""Results as HTML, through one escaping template engine. A report has no script and loads nothing."""

import base64
import functools
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule
from markupsafe import Markup

from konkyo.core.printing import decimals, printable_lines
from konkyo.core.spans import Span
from konkyo.render.table import GROUP_WASHES, INKS, WASHES, in_cell
from konkyo.render.wording import Language, tone, wording

_MOST_LINKED_ITEMS = 300  # each costs a selector, and a document can have thousands


class Piece(NamedTuple):
    """A stretch of a text, and the number of the evidence item that it belongs to, if any."""

    text: str
    item: int | None


def report(name: str, result: object, language: Language, *, whole: bool = True) -> str:
    """A whole page, or the part that a notebook takes. All of its styles are scoped to the report.

    The template `name` may set its own `title`, and a `style` that is added to the shared one.
    """
    items = {0}
    drawn = _draw(f"{name}.html", language, result=result, linked=_noting(items))
    style = stylesheet(min(max(items) + 1, _MOST_LINKED_ITEMS)) + getattr(drawn, "style", "")
    title = getattr(drawn, "title", None) or wording(language)[name]
    settings = {"style": style, "whole": whole, "policy": policy(style), "title": title}
    return str(render("report.html", language, content=Markup(drawn), **settings))


def in_any_language(template: str, **context: Any) -> str:
    """Markup for the kiosk, in which each word is an empty element that the page fills."""
    slots = {key: Markup('<span data-word="{}"></span>').format(key) for key in wording("ja")}
    return str(render(template, "ja", words=slots, linked=_noting(set()), **context))


def fragment(template: str, language: Language, **context: Any) -> str:
    """Markup for a page that has the `stylesheet` already."""
    return str(render(template, language, linked=_noting(set()), **context))


def stylesheet(items: int) -> Markup:
    """The styles of a report whose longest list of evidence has `items` items."""
    return render("report.css", "en", items=items)


def policy(style: str, script: str | None = None) -> str:
    """A content security policy that allows this style and script alone; the script may call its own server."""
    scripting = f"; script-src {_digest(script)}; connect-src 'self'" if script else ""
    return f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {_digest(style)}{scripting}"


def render(template: str, language: Language, **context: Any) -> Markup:
    return Markup(_draw(template, language, **context))


def pieces(text: str, spans: Iterable[Span | None]) -> Iterator[Piece]:
    """All of a text, cut at the spans. Each span's piece has its place among them."""
    numbered = [(item, span) for item, span in enumerate(spans) if span]
    end = 0
    for item, span in sorted(numbered, key=lambda found: found[1].start):
        yield Piece(text[end : span.start], None)
        yield Piece(span.text, item)
        end = span.end
    yield Piece(text[end:], None)


def _draw(template: str, language: Language, **context: Any) -> TemplateModule:
    context = {"language": language, "words": wording(language)} | context
    return _environment().get_template(template).make_module(context)


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("konkyo.render"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(pieces=pieces, ranked=_ranked, numbered=_numbered, offsets=_offsets)
    environment.filters.update(percent="{:.1%}".format, thousands="{:,}".format)
    environment.filters.update(decimals=decimals, tone=lambda item: tone(item.relation, item.effect))
    environment.filters.update(in_cell=in_cell)
    environment.globals.update(inks=INKS, washes=WASHES, group_washes=GROUP_WASHES)
    return environment


def _visible(value: object) -> object:
    """Control characters as the terminal shows them: a browser would drop some, and let others reorder a line."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable_lines(value)
    return value


def _noting(items: set[int]) -> Callable[[int], str]:
    """Gives a template the classes that link an item's appearances, and notes which items the styles must cover."""

    def linked(number: int) -> str:
        items.add(number)
        return f"k-item k-{number}"

    return linked


def _ranked(evidence: Sequence[Any]) -> list[tuple[int, Any]]:
    return sorted(enumerate(evidence), key=lambda found: found[1].effect)


def _numbered(some: Iterable[Any], evidence: Sequence[Any]) -> list[tuple[int, Any]]:
    return [(evidence.index(item), item) for item in some]


def _offsets(evidence: Sequence[Any]) -> list[list[tuple[int, int] | None]]:
    return [[(span.start, span.end) if span else None for span in (item.a, item.b)] for item in evidence]


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode('utf-8')).digest()).decode('ascii')}'"
