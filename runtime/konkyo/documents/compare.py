"""Compares two documents: cut them into passages, match those, judge each match in its place, and list the rows."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from konkyo.core.progress import Progress
from konkyo.documents.alignment import Alignment, align
from konkyo.documents.edits import changes, moved_spaces, same_characters
from konkyo.documents.judging import Question, judge
from konkyo.documents.layout import read_layouts
from konkyo.documents.locating import Locator, checked_document
from konkyo.documents.passages import Layout, Match, Passage
from konkyo.documents.places import Places
from konkyo.documents.references import Checked, References
from konkyo.documents.result import Comparison, Edit, Row
from konkyo.documents.rewording import match_by_subject
from konkyo.documents.signs import Signs
from konkyo.files.blocks import Document
from konkyo.pairs.model import PairModel
from konkyo.pairs.verdict import Meaning, combined
from konkyo.text.sentence import Sentence

_RARELY = 1000  # collections of the middle generation for each full one, where Python has 10


class _PlacedRow(NamedTuple):
    row: Row
    a: Passage | None
    b: Passage | None


@contextmanager
def _fewer_full_collections() -> Iterator[None]:
    """The analysed passages hold no garbage, yet Python would spend a fifth of the time searching them for it."""
    young, middle, old = gc.get_threshold()
    if old >= _RARELY:  # another comparison is under way, and will put it back
        yield
        return
    gc.set_threshold(young, middle, _RARELY)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)


@_fewer_full_collections()
def compare(model: PairModel, a: str | Document, b: str | Document, progress: Progress) -> Comparison:
    a = checked_document(a, "document A", ": compare it in parts")
    b = checked_document(b, "document B", ": compare it in parts")
    reading, aligning, matching, judging = progress.split(4, 4, 42, 50)
    layouts = read_layouts(a, b)
    reading.finish()

    alignment = align(*layouts, aligning)
    sentences = match_by_subject(model, alignment, matching)
    alignment.add(list(Places(alignment).replaced_parents()))

    source_a, source_b = map(Locator, layouts)
    rows = list(_matched_rows(model, alignment, sentences, source_a, source_b, judging))
    for passage in _leftovers(alignment.a, [match.a for match in alignment.matches]):
        span, place = source_a.span(passage.start, passage.end), source_a.place(passage)
        row = Row(span, None, "only_a", None, edits=(Edit(span, None),), place_a=place)
        rows.append(_PlacedRow(row, passage, None))
    for passage in _leftovers(alignment.b, [match.b for match in alignment.matches]):
        span, place = source_b.span(passage.start, passage.end), source_b.place(passage)
        row = Row(None, span, "only_b", None, edits=(Edit(None, span),), place_b=place)
        rows.append(_PlacedRow(row, None, passage))
    ordered = _with_footnotes_moved_up(_in_order(rows, alignment.is_revision))
    return Comparison(a.text, b.text, model.bundle.name, tuple(ordered), a.name, b.name, alignment.is_revision)


def _matched_rows(
    model: PairModel,
    alignment: Alignment,
    sentences: dict[str, Sentence],
    a: Locator,
    b: Locator,
    progress: Progress,
) -> Iterator[_PlacedRow]:
    matches = alignment.matches
    references = References(alignment.a, alignment.b, matches)
    checked = [references.check(match) for match in matches]
    questions = [_question(alignment, match, readings) for match, readings in zip(matches, checked, strict=True)]
    answers = judge(model, questions, sentences, alignment.is_revision, progress)

    other_signs = set(filter(Signs(alignment).differ, matches))
    edits = {match: tuple(_edits(a, b, match)) for match in matches}
    by_words: dict[Match, Meaning] = {}
    for match, readings, answer in zip(matches, checked, answers, strict=True):
        by_signs: Meaning = "conflict" if match in other_signs else "same"
        by_spaces: Meaning = "different" if any(map(_moves_a_space, edits[match])) else "same"
        by_words[match] = combined([answer.meaning, readings.meaning, by_signs, by_spaces])

    places = Places(alignment)
    for match, question, answer in zip(matches, questions, answers, strict=True):
        displaced = places.is_displaced(match)
        meaning = by_words[match]
        if meaning == "same":
            meaning = "different" if displaced else places.inherited(match, by_words)
        row = Row(
            a=a.span(match.a.start, match.a.end),
            b=b.span(match.b.start, match.b.end),
            relation="common" if meaning == "same" else "differs",
            explanation=answer,
            meaning=meaning,
            identical=question.identical and match not in other_signs,
            edits=edits[match],
            moved=displaced or match in places.reordered,
            place_a=a.place(match.a),
            place_b=b.place(match.b),
        )
        yield _PlacedRow(row, *match)


def _question(alignment: Alignment, match: Match, readings: Checked) -> Question:
    a, b = alignment.a.written(match.a), alignment.b.written(match.b)
    identical = same_characters(a, b) or same_characters(alignment.a.words(match.a), alignment.b.words(match.b))
    if alignment.is_revision:  # there, words that are put in are put in on purpose
        return Question(a, b, readings.a, readings.b, identical)
    return Question(a, b, readings.a, readings.b, identical, alignment.a.context(match.a), alignment.b.context(match.b))


def _edits(a: Locator, b: Locator, match: Match) -> Iterator[Edit]:
    """Those of the bullet or number, and then those of the words."""
    x, y = match
    if same_characters(a.text[x.start : x.end], b.text[y.start : y.end]):
        return
    for in_a, in_b in (((x.start, x.body), (y.start, y.body)), ((x.body, x.end), (y.body, y.end))):
        for change in changes(a.text[slice(*in_a)], b.text[slice(*in_b)]):
            yield Edit(a.part(in_a[0], change.a), b.part(in_b[0], change.b))


def _moves_a_space(edit: Edit) -> bool:
    """The model reads through a space, so it cannot tell."""
    return bool(edit.a and edit.b and moved_spaces(edit.a.text, edit.b.text))


def _leftovers(layout: Layout, matched: Sequence[Passage]) -> Iterator[Passage]:
    """The passages, or the parts of them, that are in no match."""
    taken = bytearray(len(layout.text))
    for passage in matched:
        taken[passage.start : passage.end] = b"\1" * (passage.end - passage.start)
    free = re.compile(b"\0+")
    for passage in layout.passages:
        for run in free.finditer(taken, passage.start, passage.end):
            part = layout.part(passage, *run.span())
            if part:
                yield part


def _in_order(rows: list[_PlacedRow], is_revision: bool) -> list[_PlacedRow]:
    """In the order of A. What only B has follows the row that it follows in B, and what was deleted there."""
    in_a = sorted((row for row in rows if row.a), key=lambda row: row.a.start if row.a else 0)
    positions = {row.a: at for at, row in enumerate(in_a)}
    added: dict[int, list[_PlacedRow]] = {}
    before = 0
    for row in sorted((row for row in rows if row.b), key=lambda row: row.b.start if row.b else 0):
        if row.a and not (is_revision and row.row.moved):
            before = positions[row.a] + 1
        elif not row.a:
            while before < len(in_a) and not in_a[before].b:
                before += 1
            added.setdefault(before, []).append(row)
    ordered = []
    for at, row in enumerate(in_a):
        ordered += [*added.get(at, ()), row]
    return ordered + added.get(len(in_a), [])


def _with_footnotes_moved_up(rows: list[_PlacedRow]) -> list[Row]:
    """Each footnote follows the line that cites it."""
    passages = [{side: passage for side, passage in enumerate((a, b)) if passage} for _, a, b in rows]
    last_of_line: dict[tuple[int, int], int] = {}
    for at, own in enumerate(passages):
        last_of_line |= {(side, passage.line): at for side, passage in own.items()}

    def position(at: int) -> tuple[int, bool]:
        for side, passage in passages[at].items():
            if passage.kind == "footnote" and passage.parents:
                return last_of_line.get((side, passage.parents[0].line), at), True
        return at, False

    return [rows[at].row for at in sorted(range(len(rows)), key=position)]
