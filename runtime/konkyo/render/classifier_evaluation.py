"""A classifier's evaluation, laid out for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from konkyo.evaluation.classifiers.accuracy import Confusion
from konkyo.evaluation.classifiers.comparison import ClassifierEvaluation, MeanMasking
from konkyo.evaluation.classifiers.trials import REFERENCE, TOP
from konkyo.render.evaluation import figure
from konkyo.render.omissions import refusals
from konkyo.render.terminal import new_table, printable

_SHOWN_CONFUSIONS = 10


def classifier_evaluation(result: ClassifierEvaluation) -> RenderableType:
    """The model's figures, then the methods'."""
    metrics = result.metrics
    table = new_table("label", "precision>", "recall>", "F1>", "texts>")
    for row in metrics.labels:
        table.add_row(Text(printable(row.label)), *map(_number, (row.precision, row.recall, row.f1)), f"{row.count:,}")
    return Group(
        Text(f"{printable(result.model)} on {result.texts:,} text{'s' * (result.texts != 1)}", "bold"),
        *refusals(result.refused),
        Text(f"accuracy {figure(metrics.accuracy)}, macro F1 {metrics.macro_f1:.3f}\n"),
        table,
        *confusion_table(metrics.confusions),
        *(_comparison(result) if result.methods else ()),
        Text("\n± is one standard error.", "dim"),
    )


def confusion_table(confusions: Sequence[Confusion]) -> Iterator[RenderableType]:
    if not confusions:
        return
    table = new_table("labelled", "classified as", "texts>")
    for kind in confusions[:_SHOWN_CONFUSIONS]:
        table.add_row(Text(printable(kind.expected)), Text(printable(kind.predicted)), f"{kind.count:,}")
    yield from (Text("\nThe most frequent confusions\n"), table)
    if len(confusions) > _SHOWN_CONFUSIONS:
        yield Text(f"--format json lists all {len(confusions):,}.", "dim")


def _comparison(result: ClassifierEvaluation) -> Iterator[RenderableType]:
    top = new_table("method", "logit fall>", "characters>", "content words>")
    budgeted = new_table(
        "method", "logit fall>", f"minus\n{REFERENCE}>", "log-odds\nfall>", "chars>", "content\nwords>", "sec./\ntext>"
    )
    budgeted.collapse_padding = True  # to fit 80 columns
    for method in result.methods:
        top.add_row(method.method, figure(method.top.logit_fall), *_amounts(method.top))
        same = method.budgeted
        budgeted.add_row(
            method.method,
            figure(same.logit_fall),
            "-" if method.method == REFERENCE else figure(same.logit_fall_minus_proposed, "+"),
            figure(same.log_odds_fall),
            *_amounts(same),
            _number(method.seconds),
        )
    yield Text(f"\nMethods on a sample of {len(result.sample):,}, seed {result.seed}", "bold")
    yield Text("Each explains the true label. Every masked word becomes one mask token.")
    yield from (Text(f"\nThe top {TOP} different words or phrases, masked wherever they occur\n"), top)
    yield from (Text(f"\nThe same amount of text: as many characters as {REFERENCE} masks above\n"), budgeted)


def _amounts(masking: MeanMasking) -> tuple[str, str]:
    return f"{masking.characters:,.1f}", _number(masking.content_share)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.3f}"
