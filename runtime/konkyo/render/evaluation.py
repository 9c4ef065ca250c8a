"""An evaluation, laid out for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from konkyo.evaluation.comparison import MEASURES, Evaluation, MethodResult
from konkyo.evaluation.metrics import Estimate, mean
from konkyo.evaluation.trials import EVIDENCE_SHARE
from konkyo.render.omissions import omissions
from konkyo.render.terminal import new_table, printable

_HEADINGS = [f"{removal}\n{'compr. ↑' if name == 'comprehensiveness' else 'suff. ↓'}>" for removal, name in MEASURES]


def evaluation(result: Evaluation) -> RenderableType:
    """The model's figures, then the methods'."""
    metrics = result.metrics
    table = new_table("accuracy>", "balanced>", "AUC>", "ECE>", "Brier>")
    figures = metrics.accuracy, metrics.balanced_accuracy, metrics.auc, Estimate(metrics.ece, None), metrics.brier
    table.add_row(*map(figure, figures))
    counts = f"{result.similar:,} similar and {result.pairs - result.similar:,} dissimilar pairs"
    return Group(
        Text(f"{printable(result.model)} on {counts}, at threshold {result.threshold:g}", "bold"),
        *omissions(result.left_out, result.refused),
        Text(),
        table,
        *(_comparison(result) if result.methods else ()),
        Text(),
        *(Text(f"Row {r.row} was left out of the sample: {printable(r.reason)}") for r in result.unsampled),
        Text("± is one standard error.", "dim"),
    )


def _comparison(result: Evaluation) -> Iterator[RenderableType]:
    first, *others = result.methods
    shares = ", ".join(f"{share:.0%}" for share in result.shares)
    yield Text(f"\nMethods on a sample of {len(first.trials):,}, seed {result.seed}", "bold")
    yield Text(f"Mean fall in the predicted label's probability, over the top {shares}")
    yield Text("of the text: without it (comprehensiveness), and with it alone (sufficiency).\n")
    table = new_table("method", *_HEADINGS)
    for method in result.methods:
        table.add_row(method.method, *(figure(mean(method.values(*measure))) for measure in MEASURES))
    yield table
    if others:
        table = new_table(f"{first.method}\nminus", *_HEADINGS)
        for other in others:
            table.add_row(other.method, *(figure(first.minus(other, *measure), "+") for measure in MEASURES))
        yield from (Text("\nDifferences, pair by pair\n"), table)
    yield Text(f"\nFunction words in the top {EVIDENCE_SHARE:.0%}, and time with a cold phrase cache\n")
    yield _costs(result.methods)


def _costs(methods: Sequence[MethodResult]) -> Table:
    table = new_table("method", "function words>", "standing alone>", "median ms>")
    for method in methods:
        time = "-" if method.median_seconds is None else f"{method.median_seconds * 1000:,.1f}"
        table.add_row(method.method, figure(method.function_words), figure(method.lone_function_words), time)
    return table


def figure(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:{sign}z.3f}" + ("" if estimate.error is None else f" ±{estimate.error:.3f}")
