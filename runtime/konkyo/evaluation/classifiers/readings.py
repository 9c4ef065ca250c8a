"""Keeps account of the labelled texts that a classifier refuses."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from konkyo.classifier import Classifier
from konkyo.errors import InputError
from konkyo.tables.texts import LabelledText


@dataclass(frozen=True, slots=True)
class Refused:
    """A row or a file that the model could not take, and why."""

    place: str
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def accept(rows: Sequence[LabelledText], *classifiers: Classifier) -> tuple[list[LabelledText], tuple[Refused, ...]]:
    """The rows that all the classifiers take, and the others. It is an error if none is left, or a label is unknown."""
    if not rows:
        raise InputError("there are no labelled texts")
    taken, refused = [], []
    for row in rows:
        if row.label not in (labels := classifiers[0].labels):
            raise InputError(f"{row.place}: unknown label {row.label!r}; this model has {', '.join(labels)}")
        try:
            for classifier in classifiers:
                classifier.checked(row.text)
            taken.append(row)
        except InputError as error:
            refused.append(Refused(row.place, str(error)))
    if not taken:
        raise InputError(f"the model refuses every text; {refused[0].place}: {refused[0].reason}")
    return taken, tuple(refused)
