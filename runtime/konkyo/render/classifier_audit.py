"""A classifier's audit, laid out for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from konkyo.evaluation.classifiers.audit import ClassifierAudit, Misclassification
from konkyo.render.audit import misleading_table
from konkyo.render.classification import classification
from konkyo.render.classifier_evaluation import confusion_table
from konkyo.render.omissions import refusals
from konkyo.render.terminal import one_line, printable

_OPENING = 80  # characters
_BASES = {
    "alone": "Masking {} puts it right",
    "together": "Masking {} together puts it right",
    "strongest": "No mask was found that puts it right. Its strongest support is {}",
}


def classifier_audit_report(result: ClassifierAudit) -> RenderableType:
    """Each mistake, and then the summary, which so stays on the screen."""
    return Group(
        *(part for mistake in result.mistakes for part in _mistake(mistake)),
        Text(f"{printable(result.model)}: {len(result.mistakes):,} of {result.texts:,} labels wrong", "bold"),
        *refusals(result.refused),
        *confusion_table(result.confusions),
        *misleading_table([(x.text, x.towards, x.places, x.seen) for x in result.misleading], "places"),
    )


def caption(place: str, expected: str) -> Text:
    return Text.assemble((printable(place), "bold"), f"  labelled {printable(expected)}")


def opening(text: str) -> Text:
    """Enough of a text to know it by."""
    return Text(one_line(text[:_OPENING]).strip() + "…" * (len(text) > _OPENING))


def _mistake(mistake: Misclassification) -> Iterator[RenderableType]:
    found = mistake.classification
    yield from (caption(mistake.place, mistake.expected), opening(found.text), classification(found))
    if not mistake.causes:
        yield Text("\nNo word speaks for this label.\n")
        return
    basis = _BASES[mistake.basis].format(" + ".join(f"[{cause.text}]" for cause in mistake.causes))
    change = f"from {found.probabilities[mistake.expected]:.2f} to {mistake.masked_probability:.2f}"
    yield from (Text(), Text(one_line(f"{basis}: P({mistake.expected}) goes {change}.")), Text())
