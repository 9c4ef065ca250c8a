"""A comparison of two documents, for a terminal."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from rich.console import Group, RenderableType
from rich.text import Text

from konkyo.documents.comparison import Comparison, Row
from konkyo.explanation import Evidence, Relation
from konkyo.render.terminal import BLUE, ORANGE, new_table, one_line
from konkyo.span import Span

_SIGNS = {"common": ("=", BLUE), "differs": ("≠", ORANGE), "only_a": ("<", ""), "only_b": (">", "")}


def comparison_report(result: Comparison) -> RenderableType:
    """The rows side by side. Where they differ, the phrases that do are underlined and named."""
    table = new_table("relation", "A", "B", "where")
    table.columns[0].no_wrap = True
    for row in result.rows:
        sign, colour = _SIGNS[row.relation]
        items = _differences(row)
        table.add_row(
            Text(f"{sign} {row.relation}", colour),
            _marked(row.a, (item.a for item in items)),
            _marked(row.b, (item.b for item in items)),
            Text("\n".join(" / ".join(one_line(s.text) if s else "-" for s in (item.a, item.b)) for item in items)),
        )
    counts = Counter(row.relation for row in result.rows)
    return Group(table, Text(), Text(", ".join(f"{counts[name]:,} {name}" for name in get_args(Relation))))


def _differences(row: Row) -> list[Evidence]:
    """The evidence that differs, or failing that the one item that speaks most against."""
    if row.relation != "differs" or not row.explanation:
        return []
    evidence = row.explanation.evidence
    return [item for item in evidence if item.relation == "differs"] or [min(evidence, key=lambda item: item.effect)]


def _marked(span: Span | None, phrases: Iterable[Span | None]) -> Text:
    if not span:
        return Text("-", "dim")
    line, end = Text(), 0
    for phrase in sorted(filter(None, phrases), key=lambda phrase: phrase.start):
        line.append(one_line(span.text[end : phrase.start])).append(one_line(phrase.text), f"underline {ORANGE}")
        end = phrase.end
    return line.append(one_line(span.text[end:]))
