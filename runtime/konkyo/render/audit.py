"""An audit, laid out for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from konkyo.evaluation.audit import Audit, Mistake, OneSide
from konkyo.render.omissions import omissions
from konkyo.render.terminal import knowledge, new_table, printable

_SHOWN_PHRASES, _SHOWN_ROWS = 20, 5
_BASES = {
    "alone": 'Each mask marked "flips" puts it right:',
    "together": "Masking these together puts it right:",
    "strongest": "No mask was found that puts it right. Its strongest support:",
}


def audit_report(result: Audit) -> RenderableType:
    """Each mistake, and then the summary, which so stays on the screen."""
    count = f"{len(result.mistakes):,} of {result.pairs:,} verdicts wrong"
    return Group(
        *(part for mistake in result.mistakes for part in _mistake(mistake)),
        Text(f"{printable(result.model)}: {count}, at threshold {result.threshold:g}", "bold"),
        *omissions(result.left_out, result.refused),
        *misleading_table([(x.text, x.towards, x.rows, x.seen) for x in result.misleading], "rows"),
    )


def _mistake(mistake: Mistake) -> Iterator[RenderableType]:
    found = mistake.explanation
    rating = "" if mistake.rating is None else f" ({mistake.rating:g})"
    yield Text.assemble(
        (f"Row {mistake.row}", "bold"),
        f"  judged {found.label}, labelled {mistake.expected}{rating}  P(similar) = {found.probability:.2f}",
    )
    yield Text.assemble(("A  ", "dim"), printable(found.a))
    yield Text.assemble(("B  ", "dim"), printable(found.b))
    if not mistake.causes:
        yield from (Text("No phrase speaks for this verdict."), *knowledge(found.knowledge), Text())
        return
    weak = any(cause.a_alone for cause in mistake.causes)
    table = new_table("A", "B", "effect>", "P masked>", *(("A masked>", "B masked>") if weak else ()))
    for cause in mistake.causes:
        item = cause.evidence
        masked = [OneSide(item.masked_probability, item.flips), *((cause.a_alone, cause.b_alone) if weak else ())]
        table.add_row(
            *(Text(printable(span.text)) if span else Text("-", "dim") for span in (item.a, item.b)),
            f"{item.effect:+.2f}",
            *(f"{'flips ' if side.flips else ''}{side.masked_probability:.2f}" if side else "" for side in masked),
        )
    yield from (Text(_BASES[mistake.basis]), table, *knowledge(found.knowledge), Text())


def misleading_table(
    phrases: Sequence[tuple[str, str, Sequence[object], int]], heading: str
) -> Iterator[RenderableType]:
    """Each phrase comes with the wrong label, the rows or files that it misled, and how many it could have."""
    if not phrases:
        return
    table = new_table("phrase", "towards", "misled>", "seen in>", heading)
    for text, towards, places, seen in phrases[:_SHOWN_PHRASES]:
        where = ", ".join(map(str, places[:_SHOWN_ROWS])) + (", ..." if len(places) > _SHOWN_ROWS else "")
        table.add_row(
            Text(printable(text)), Text(printable(towards)), f"{len(places):,}", f"{seen:,}", Text(printable(where))
        )
    yield from (Text("\nThe phrases that mislead most often\n"), table)
    if len(phrases) > _SHOWN_PHRASES:
        yield Text(f"--format json lists all {len(phrases):,}.", "dim")
