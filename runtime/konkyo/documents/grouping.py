"""Puts clauses back together where the cut between them told the two documents nothing."""

from collections.abc import Sequence

from konkyo.documents.affinity import affinity
from konkyo.documents.assignment import Edge
from konkyo.documents.passages import Document, Passage
from konkyo.documents.subjects import Subject, Subjects
from konkyo.progress import Progress

_SENTENCE_GAIN = 0.1  # a clause joins for any gain in affinity, another sentence only for this much
Match = list[Subject]  # one of each document


def grow(
    subjects: Subjects,
    documents: Sequence[Document],
    sides: Sequence[Sequence[Subject]],
    edges: Sequence[Edge],
    progress: Progress,
    share: int,
) -> list[tuple[Subject, Subject]]:
    """Add each unmatched passage to a match beside it on its line, if that brings the match's sides closer."""
    matches = [[sides[0][i], sides[1][j]] for i, j in edges]
    owners = [{edge[side]: match for edge, match in zip(edges, matches, strict=True)} for side in (0, 1)]
    loose = [(side, at) for side in (0, 1) for at in range(len(sides[side])) if at not in owners[side]]
    tried = set()
    for side, at in progress.each(loose + loose[::-1], share):
        passage, most = sides[side][at].passage, 0.0
        best: tuple[Match, Subject] | None = None
        for beside in () if at in owners[side] else (at - 1, at + 1):
            match, neighbour = owners[side].get(beside), (side, at, beside)
            if not match or neighbour in tried or match[side].passage.statement.line != passage.statement.line:
                continue
            tried.add(neighbour)
            if joined := documents[side].joined(*sorted((passage, match[side].passage), key=lambda p: p.start)):
                (grown,) = subjects.read([joined])
                gain = affinity(subjects.explainer, grown, match[1 - side]) - affinity(
                    subjects.explainer, match[side], match[1 - side]
                )
                gain -= 0 if sides[side][beside].passage.statement is passage.statement else _SENTENCE_GAIN
                if gain > most:
                    best, most = (match, grown), gain
        if best:
            owners[side][at] = best[0]
            best[0][side] = best[1]
    return [(a, b) for a, b in matches]


def leftovers(passages: Sequence[Passage], matched: Sequence[Passage]) -> list[Passage]:
    """The passages that are in no match, with the neighbouring clauses of a sentence as one again."""
    taken = {at for passage in matched for at in range(passage.start, passage.end)}
    left: list[Passage] = []
    for before, passage in zip([None, *passages], passages, strict=False):
        if passage.start in taken:
            continue
        if before and before.start not in taken and before.statement is passage.statement:
            left[-1] = Passage(left[-1].start, passage.end, passage.statement, None)
        else:
            left.append(passage)
    return left
