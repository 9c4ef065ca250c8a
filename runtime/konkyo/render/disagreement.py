"""Two models' audit against each other, laid out for a terminal."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Column, Table
from rich.text import Text

from konkyo.classification.result import Classification
from konkyo.evaluation.disagreement import Case, Disagreement
from konkyo.explanation import Explanation
from konkyo.render.classification import compact_classification
from konkyo.render.classifier_audit import caption, opening
from konkyo.render.omissions import omissions, refusals
from konkyo.render.terminal import explanation, new_table, printable

_NARROWEST = {"pair": 120, "classifier": 70}  # columns


class _SideBySide:
    """Two columns, or one above the other in a terminal too narrow to read them."""

    def __init__(self, left: RenderableType, right: RenderableType, narrowest: int) -> None:
        self.left, self.right, self.narrowest = left, right, narrowest

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        table = Table.grid(Column(overflow="fold"), Column(overflow="fold"), padding=(0, 3))
        table.add_row(self.left, self.right)
        yield table if options.max_width >= self.narrowest else Group(self.left, Text(), self.right)


def disagreement_report(result: Disagreement) -> RenderableType:
    """Each case, and then the counts, which so stay on the screen."""
    counts = result.counts
    table = new_table("both right>", "only 1 right>", "only 2 right>", "both wrong>", "McNemar's p>")
    cells = counts.both_right, counts.only_first_right, counts.only_second_right, counts.both_wrong
    table.add_row(*(f"{count:,}" for count in cells), f"{counts.p_value:.3g}")
    models = ((1, result.first, counts.only_first_right), (2, result.second, counts.only_second_right))
    return Group(
        *(part for case in result.cases for part in _case(case, result)),
        *(
            Text.assemble(
                (printable(f"Model {number}, {model.name}"), "bold"),
                printable(f" ({model.folder}): {counts.both_right + alone:,} of {counts.total:,} right"),
            )
            for number, model, alone in models
        ),
        *omissions(result.left_out, ()),
        *refusals(result.refused),
        *(Text(printable(f"{x.place} is counted, but could not be explained: {x.reason}")) for x in result.unexplained),
        Text(),
        table,
    )


def _case(case: Case, result: Disagreement) -> Iterator[RenderableType]:
    yield caption(case.place, case.expected)
    if isinstance(case.first, Classification):
        yield opening(case.first.text)
    left, right = [
        Group(
            Text(printable(f"Model {number}, {model.name}: {'right' if won else 'wrong'}"), "reverse"),
            explanation(found) if isinstance(found, Explanation) else compact_classification(found),
        )
        for number, model, found, won in (
            (1, result.first, case.first, case.right == "first"),
            (2, result.second, case.second, case.right == "second"),
        )
    ]
    yield from (_SideBySide(left, right, _NARROWEST[result.task]), Text())
