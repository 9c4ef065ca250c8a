"""Compares two documents: cut, match, explain."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from konkyo.documents.affinity import name_likeness
from konkyo.documents.assignment import match
from konkyo.documents.comparison import Comparison, Row
from konkyo.documents.conflicts import relation
from konkyo.documents.grouping import grow, leftovers
from konkyo.documents.layout import read_layout
from konkyo.documents.passages import Document, Passage
from konkyo.documents.subjects import Subject, Subjects
from konkyo.explainer import Explainer
from konkyo.explanation import Explanation
from konkyo.progress import Progress
from konkyo.span import Span
from konkyo.tables.decoding import DOCUMENT_CHARACTERS
from konkyo.text.sentence import Sentence, check_text, is_empty

LONGEST_PASSAGE = 120  # an explanation's time grows with the cube of the length, and it gets hard to read

_PASSAGES_AT_ONCE, _PAIRS_AT_ONCE = 64, 8

_Placed = tuple[Row, Passage | None, Passage | None]


def compare(
    explainer: Explainer, a: str, b: str, report: Callable[[int, int], None] | None, cancel: threading.Event | None
) -> Comparison:
    check_text(a, DOCUMENT_CHARACTERS, "document A", ": compare it in parts")
    check_text(b, DOCUMENT_CHARACTERS, "document B", ": compare it in parts")
    progress = Progress(report, cancel)
    documents, passages = zip(*(_cut(explainer, text, progress, 5) for text in (a, b)), strict=True)
    subjects = Subjects(explainer, [p.sentence for side in passages for p in side if p.sentence])
    sides = [
        [subject for batch in progress.batches(side, _PASSAGES_AT_ONCE, 5) for subject in subjects.read(batch)]
        for side in passages
    ]
    matches = grow(subjects, documents, sides, match(subjects, sides[0], sides[1], progress, 24), progress, 1)
    rows = [row for batch in progress.batches(matches, _PAIRS_AT_ONCE, 55) for row in _explain(explainer, a, b, batch)]
    for p in leftovers(passages[0], [x.passage for x, _ in matches]):
        rows.append((Row(Span.of(a, p.start, p.end), None, "only_a", None), p, None))
    for p in leftovers(passages[1], [y.passage for _, y in matches]):
        rows.append((Row(None, Span.of(b, p.start, p.end), "only_b", None), None, p))
    return Comparison(a, b, explainer.bundle.name, _in_order(rows))


def _cut(explainer: Explainer, text: str, progress: Progress, share: int) -> tuple[Document, list[Passage]]:
    plain, statements = read_layout(text)
    document = Document(text, plain, functools.partial(_analyse, explainer))
    return document, [p for statement in progress.each(statements, share) for p in document.passages(statement)]


def _analyse(explainer: Explainer, text: str) -> Sentence | None:
    if is_empty(text):
        return None
    check_text(text, LONGEST_PASSAGE)
    sentence = explainer.sentence(text)
    explainer.pair(sentence, sentence)  # what fits the model's window twice fits it with any other passage
    return sentence


def _explain(explainer: Explainer, a: str, b: str, matches: Sequence[tuple[Subject, Subject]]) -> list[_Placed]:
    pairs = [explainer.pair(x.sentence, y.sentence) for x, y in matches]
    rows: list[_Placed] = []
    for (x, y), pair, explanation in zip(matches, pairs, explainer.explain_pairs(pairs), strict=True):
        first, second = Span.of(a, x.passage.start, x.passage.end), Span.of(b, y.passage.start, y.passage.end)
        shown = _as_written(explanation, first.text, second.text)
        verdict = relation(pair, explanation, name_likeness(pair, x, y))
        rows.append((Row(first, second, verdict, shown), x.passage, y.passage))
    return rows


def _as_written(explanation: Explanation, a: str, b: str) -> Explanation:
    """The model read the passages without their bullets and marks; the user gets them back."""
    evidence = tuple(
        replace(e, a=e.a and Span.of(a, e.a.start, e.a.end), b=e.b and Span.of(b, e.b.start, e.b.end))
        for e in explanation.evidence
    )
    return replace(explanation, a=a, b=b, evidence=evidence)


def _in_order(rows: list[_Placed]) -> tuple[Row, ...]:
    """In the order of A, then of B, but with each footnote moved up to the line that cites it."""
    rows.sort(key=lambda row: (0, row[1].start) if row[1] else (1, row[2].start if row[2] else 0))
    cited = [[p.statement.cited_at if p else None for p in sides] for _, *sides in rows]
    last_of_line: dict[tuple[int, int | None], int] = {
        (side, p.statement.line): at
        for at, (_, *sides) in enumerate(rows)
        for side, p in enumerate(sides)
        if p and cited[at] == [None, None]
    }
    homes = [
        next((last_of_line[side, line] for side, line in enumerate(lines) if (side, line) in last_of_line), at)
        for at, lines in enumerate(cited)
    ]
    return tuple(rows[at][0] for at in sorted(range(len(rows)), key=lambda at: (homes[at], homes[at] != at, at)))
