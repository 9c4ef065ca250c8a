"""Pairs the passages that are on one subject in other words, with the model's word vectors."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from konkyo.core.arrays import Floats
from konkyo.core.progress import Progress
from konkyo.documents.alignment import Alignment, Gap
from konkyo.documents.passages import Layout, Match, Passage
from konkyo.documents.windows import LONGEST_WINDOW, analysed
from konkyo.matching.affinity import affinities
from konkyo.matching.assignment import LEAST_AFFINITY, SURE_AFFINITY, match, match_headings
from konkyo.matching.candidates import Edge, Sections
from konkyo.matching.subjects import NO_SECTION, Excerpt, Subject, Subjects
from konkyo.pairs.model import PairModel
from konkyo.text.cuts import clause_ends, forced_cut
from konkyo.text.sentence import Sentence, is_empty

_PASSAGES_AT_ONCE = 256
_LONGEST_NAME = 3  # words; a longer heading says something by itself
_SENTENCE_GAIN = 0.1  # a clause joins a match for any gain in affinity, another sentence only for this much


class _Clause(NamedTuple):
    """A part of the passage `whole` that the model can read."""

    passage: Passage
    whole: Passage
    sentence: Sentence


class _Side(NamedTuple):
    """A clause, or several. Its `subject` has its `own` words, and those of its `heading` if that lends them."""

    passage: Passage
    whole: Passage
    own: Subject
    subject: Subject
    heading: Subject | None = None

    def under(self, heading: Subject | None) -> "_Side":
        return self._replace(subject=self.own.under(heading), heading=heading) if heading else self


class _Trial(NamedTuple):
    """The match of this `number`, with the clause `at` a place on one `side` joined to it."""

    number: int
    side: int
    at: int
    grown: _Side


def match_by_subject(model: PairModel, alignment: Alignment, progress: Progress) -> dict[str, Sentence]:
    """Add matches among the loose passages. It gives the texts that it analysed."""
    cutting_a, cutting_b, reading_a, reading_b, outlining, matching, growing = progress.split(4, 4, 1, 1, 0, 8, 1)
    loose_a, loose_b = alignment.loose()
    if not (loose_a and loose_b):
        return {}
    clauses_a = _clauses(model, alignment.a, loose_a, alignment.is_revision, cutting_a)
    clauses_b = _clauses(model, alignment.b, loose_b, alignment.is_revision, cutting_b)
    subjects = Subjects(model, [clause.sentence for clause in clauses_a + clauses_b])
    a = [side for batch in reading_a.batches(clauses_a, _PASSAGES_AT_ONCE) for side in _read(subjects, batch)]
    b = [side for batch in reading_b.batches(clauses_b, _PASSAGES_AT_ONCE) for side in _read(subjects, batch)]
    sections: Sections = {x.start: y.start for x, y in alignment.matches if x.kind == y.kind == "heading"}
    if alignment.is_revision:
        edges = _in_revision(subjects, a, b, sections, alignment.gaps(), matching)
    else:
        untitled_a, untitled_b = ([side.subject for side in own if not side.passage.is_title] for own in (a, b))
        sections = match_headings(subjects, untitled_a, untitled_b, sections, LEAST_AFFINITY, outlining)
        a, b = _under_headings(a, b, sections.keys()), _under_headings(b, a, set(sections.values()))
        edges = match(subjects, _subjects(a), _subjects(b), sections, LEAST_AFFINITY, matching)

    matches = _grow(subjects, (alignment.a, alignment.b), (a, b), edges, growing)
    alignment.add(Match(x.passage, y.passage) for x, y in matches)
    return {clause.sentence.text: clause.sentence for clause in clauses_a + clauses_b}


def _in_revision(
    subjects: Subjects, a: list[_Side], b: list[_Side], known: Sections, gaps: list[Gap], progress: Progress
) -> list[Edge]:
    """Each gap by itself, and then the rest: a match that is far from its place must be a sure one."""

    def among(own: list[int], other: list[int], least: float, stage: Progress) -> list[Edge]:
        in_a, in_b = [a[i].subject for i in own], [b[j].subject for j in other]
        outlining, matching = stage.split(0, 1)
        sections = match_headings(subjects, in_a, in_b, known, least, outlining)
        return [(own[i], other[j]) for i, j in match(subjects, in_a, in_b, sections, least, matching)]

    nearby, anywhere = progress.split(1, 4)
    index = {side.whole: at for sides in (a, b) for at, side in enumerate(sides)}
    edges = []
    for gap in nearby.each(gaps):
        own, other = ([index[passage] for passage in passages if passage in index] for passages in gap)
        edges += among(own, other, LEAST_AFFINITY, Progress())
    left_a = sorted(set(range(len(a))) - {i for i, _ in edges})
    left_b = sorted(set(range(len(b))) - {j for _, j in edges})
    return edges + among(left_a, left_b, SURE_AFFINITY, anywhere)


def _subjects(sides: list[_Side]) -> list[Subject]:
    return [side.subject for side in sides]


def _under_headings(own: list[_Side], other: list[_Side], matched: Collection[int]) -> list[_Side]:
    """A heading that has no partner becomes part of what stands below it, if the other text has it in a line."""
    unmatched = {side.subject.section for side in own}.difference(matched)
    headings = [side.subject for side in own if side.passage.governs and side.subject.start in unmatched]
    if not headings:
        return own
    users: dict[int, set[int]] = defaultdict(set)
    for at, side in enumerate(other):
        for word in () if side.passage.governs else side.subject.telling_words():
            users[word].add(at)
    lending = {}
    for heading in headings:
        lines = [users[word] for word in heading.telling_words()]
        if lines and len(heading.words) <= _LONGEST_NAME and set.intersection(*lines):
            lending[heading.start] = heading
    return [side.under(lending.get(side.subject.section)) for side in own if side.subject.start not in lending]


def _clauses(
    model: PairModel, layout: Layout, passages: Sequence[Passage], uncut: bool, progress: Progress
) -> list[_Clause]:
    """In a revision sentences stay `uncut`: the clauses that two provisions share are mostly set phrases."""
    clauses = []
    for whole in progress.each(passages):
        if uncut:
            sentence = analysed(model, layout.reading(whole), LONGEST_WINDOW)
            clauses += [_Clause(whole, whole, sentence)] if sentence else []
            continue
        running = layout.plain[whole.start : whole.note] if whole.kind == "text" and not whole.governs else ""
        edges = [whole.start, *(whole.start + end for end in clause_ends(running)), whole.end]
        for start, end in itertools.pairwise(edges):
            clauses += _fitted(model, layout, whole, start, end)
    return clauses


def _fitted(model: PairModel, layout: Layout, whole: Passage, start: int, end: int) -> Iterator[_Clause]:
    part = layout.part(whole, start, end)
    if not part or is_empty(layout.reading(part)):
        return
    sentence = analysed(model, layout.reading(part), LONGEST_WINDOW)
    if sentence:
        yield _Clause(part, whole, sentence)
    elif part.end - part.start > 1:
        cut = part.start + forced_cut(layout.reading(part))
        yield from _fitted(model, layout, whole, part.start, cut)
        yield from _fitted(model, layout, whole, cut, part.end)


def _read(subjects: Subjects, clauses: Sequence[_Clause]) -> list[_Side]:
    excerpts = []
    for passage, _, sentence in clauses:
        headings = (above.start for above in passage.ancestors() if above.kind == "heading")
        note = passage.note - passage.start
        excerpts.append(Excerpt(sentence, passage.kind, passage.start, next(headings, NO_SECTION), note))
    read = zip(clauses, subjects.read(excerpts), strict=True)
    return [_Side(clause.passage, clause.whole, subject, subject) for clause, subject in read]


def _grow(
    subjects: Subjects,
    layouts: Sequence[Layout],
    sides: Sequence[Sequence[_Side]],
    edges: Sequence[Edge],
    progress: Progress,
) -> list[list[_Side]]:
    """Add each unmatched clause to a match beside it, if that brings the match's sides closer.

    In each round a match takes its best clause, and then those beside it are tried again.
    """
    matches = [[sides[0][i], sides[1][j]] for i, j in edges]
    taken = {(side, at) for edge in edges for side, at in enumerate(edge)}
    members = [list(enumerate(edge)) for edge in edges]
    growing = list(range(len(edges)))
    while growing:
        trials = []
        for number in progress.each(growing):
            beside = {(side, at + step) for side, at in members[number] for step in (-1, 1)}
            for side, at in sorted(beside - taken):
                if 0 <= at < len(sides[side]):
                    own, partner = matches[number][side], matches[number][1 - side]
                    grown = _joined(layouts[side], sides[side][at], own, partner)
                    trials += [_Trial(number, side, at, grown)] if grown else []
        gains = _gains(subjects, sides, matches, trials, progress)
        grew = set()
        for best in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]:
            number, side, at, grown = trials[best]
            if number not in grew and (side, at) not in taken:
                matches[number][side] = grown
                members[number].append((side, at))
                taken.add((side, at))
                grew.add(number)
        growing = sorted(grew)
    return matches


def _gains(
    subjects: Subjects,
    sides: Sequence[Sequence[_Side]],
    matches: list[list[_Side]],
    trials: list[_Trial],
    progress: Progress,
) -> Floats:
    pairs, costs = [], []
    for number, side, at, grown in trials:
        own, partner = matches[number][side], matches[number][1 - side]
        pairs += [(own.subject, partner.subject), (grown.subject, partner.subject)]
        sentence = sides[side][at].whole
        is_another = sentence.end <= own.passage.start or own.passage.end <= sentence.start
        is_called_for = sentence.line != own.passage.line and sentence.kind == "attribute"  # by `_goes_on`
        costs.append(-1 if is_called_for else _SENTENCE_GAIN * is_another)
    before, after = affinities(subjects, pairs, progress).reshape(-1, 2).T
    gains: Floats = after - before - costs
    return gains


def _joined(layout: Layout, clause: _Side, own: _Side, partner: _Side) -> _Side | None:
    """A clause and one side of a match as one, if they follow each other and are not too long together."""
    first, last = sorted((clause, own), key=lambda side: side.passage.start)
    joined = first.passage.up_to(last.passage)
    if layout.text[first.passage.end : last.passage.start].strip() or joined.end - joined.start > LONGEST_WINDOW:
        return None
    if first.passage.line != last.passage.line and not _goes_on(clause, own, partner):
        return None
    subject = first.own.followed_by(last.own)
    return _Side(joined, own.whole, subject, subject).under(own.heading)


def _goes_on(clause: _Side, own: _Side, partner: _Side) -> bool:
    """Whether an attribute is another part of what the partner has in one: 奥行 after 幅, against 幅48×奥行38cm."""
    if not (clause.passage.kind == own.passage.kind == "attribute" and clause.passage.parents == own.passage.parents):
        return False
    name = clause.own.words[clause.own.words["is_named"]]
    return set() < set(name["number"].tolist()) - own.subject.telling_words() <= partner.subject.telling_words()
