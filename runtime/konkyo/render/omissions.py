"""Tells a terminal which rows of a labelled file were not used."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from konkyo.evaluation.classifiers.readings import Refused
from konkyo.evaluation.verdicts import Refusal
from konkyo.render.terminal import printable


def omissions(left_out: int, refused: Sequence[Refusal]) -> Iterator[Text]:
    if left_out:
        yield Text(f"Left out for a rating outside the bands: {left_out:,}")
    for refusal in refused:
        yield Text(f"Row {refusal.row} was refused: {printable(refusal.reason)}")


def refusals(refused: Sequence[Refused]) -> Iterator[Text]:
    for refusal in refused:
        yield Text(printable(f"{refusal.place} was refused: {refusal.reason}"))
