"""Results for a terminal. A user's text is only ever passed as `Text`, with its control characters made visible."""

import math
import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from konkyo.explanation import Evidence, Explanation
from konkyo.knowledge.effects import LinkedEntity
from konkyo.render.wording import wording
from konkyo.span import Span

BLUE, ORANGE = "dodger_blue1", "dark_orange"

_UNSEEN = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"  # C1 controls, and marks that reorder a line
_CONTROLS = re.compile(f"[\x00-\x1f{_UNSEEN}]")
_LEFT_BY_JSON = re.compile(f"[{_UNSEEN}]")
_SLIGHT = 0.05  # an effect that is shown in neither colour
_MOST_DECIMALS = 5


def printable(text: str) -> str:
    """The text on one line, unable to give a terminal orders."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode("ascii"), text)


def one_line(text: str) -> str:
    """`printable` for part of a document, whose tabs and line breaks are layout, and no controls to expose."""
    return printable(text.replace("\r\n", " ").translate(dict.fromkeys(b"\r\n\t", " ")))


def escape_controls(document: str) -> str:
    """The same JSON, with the control characters that `json.dumps` leaves raw escaped too."""
    return _LEFT_BY_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", document)


def phrases(spans: Sequence[Span]) -> RenderableType:
    return Text(" | ".join(printable(span.text) for span in spans))


def explanation(result: Explanation) -> RenderableType:
    """The verdict, both texts with their evidence in colour, and the evidence from most against to most for."""
    verdict = Text.assemble(
        (result.label, f"bold {BLUE if result.label == 'similar' else ORANGE}"),
        " (uncertain)" if result.uncertain else "",
        f"  P(similar) = {result.probability:.2f}",
    )
    a = _marked("A  ", result.a, ((item.a, item) for item in result.evidence))
    b = _marked("B  ", result.b, ((item.b, item) for item in result.evidence))
    return Group(verdict, a, b, Text(), _table(result), Text(), _flip(result), *knowledge(result.knowledge))


def knowledge(entities: Sequence[LinkedEntity] | None, most: int | None = None) -> list[RenderableType]:
    """The table of linked entities, to go below a result. A model without a graph has none."""
    if entities is None:
        return []
    if not entities:
        return [Text(), Text(wording("en")["no_entities"])]
    links = strongest_links(entities)
    places = decimals(link.effect for link in links)
    table = new_table(*(("text",) if links[0].side else ()), "words", "entity", "description", "effect>")
    for link in links[:most]:
        table.add_row(
            *((link.side.upper(),) if link.side else ()),
            Text(one_line(link.text), sign_style(link.effect)),
            Text(printable(link.entity)),
            Text(one_line(link.description)),
            f"{link.effect:+.{places}f}",
        )
    if most is None:
        return [Text(), Text(wording("en")["knowledge"]), Text(wording("en")["entity_effect"], "dim"), Text(), table]
    return [Text(), table, *([Text(f"and {len(links) - most:,} more", "dim")] if links[most:] else [])]


def strongest_links(entities: Iterable[LinkedEntity]) -> list[LinkedEntity]:
    """The largest effects first, of either sign. A link that a text repeats is given once, at its strongest place."""
    firsts: dict[tuple[str | None, str, str], LinkedEntity] = {}
    for link in sorted(entities, key=lambda link: -abs(link.effect)):
        firsts.setdefault((link.side, link.text, link.entity), link)
    return list(firsts.values())


def decimals(scores: Iterable[float]) -> int:
    """Enough places for two digits of the largest score: in a long text, one word counts for little."""
    largest = max(map(abs, scores), default=0) or 1
    return min(_MOST_DECIMALS, max(2, 1 - math.floor(math.log10(largest))))


def sign_style(score: float) -> str:
    return f"underline {ORANGE}" if score < 0 else BLUE


def new_table(*headings: str) -> Table:
    """A plain table. A heading that ends in ">" is for a column of numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading.rstrip(">"), justify="right" if heading.endswith(">") else "left", overflow="fold")
    return table


def _style(item: Evidence) -> str:
    """Underlining repeats what orange says, for those who cannot see it."""
    if item.relation == "differs" or (item.relation != "common" and item.effect <= -_SLIGHT):
        style = f"underline {ORANGE}"
    else:
        style = BLUE if item.effect >= _SLIGHT else ""
    return f"bold {style}" if item.flips else style


def _marked(name: str, text: str, items: Iterable[tuple[Span | None, Evidence]]) -> Text:
    line, end = Text.assemble((name, "dim")), 0
    for span, item in sorted(((span, item) for span, item in items if span), key=lambda found: found[0].start):
        line.append(printable(text[end : span.start])).append(printable(span.text), _style(item))
        end = span.end
    return line.append(printable(text[end:]))


def _table(result: Explanation) -> Table:
    table = new_table("A", "B", "relation", "effect>", "P masked>")
    for item in sorted(result.evidence, key=lambda item: item.effect):
        table.add_row(
            *(Text(printable(span.text), _style(item)) if span else Text("-", "dim") for span in (item.a, item.b)),
            item.relation + (f" ({item.reason})" if item.reason else ""),
            f"{item.effect:+.2f}",
            f"{'flips ' if item.flips else ''}{item.masked_probability:.2f}",
        )
    return table


def _flip(result: Explanation) -> Text:
    if not result.flipping_set:
        return Text(
            f"No {'single pair' if result.method == 'paper' else 'small set'} was found that flips the verdict."
        )
    items = [result.evidence[i] for i in result.flipping_set]
    names = [" / ".join(printable(span.text) for span in (item.a, item.b) if span) for item in items]
    return Text(f"Masking {' + '.join(f'[{name}]' for name in names)} flips the verdict.")
