"""Finds a few pieces of evidence that flip a verdict together, where no single one does."""

from collections.abc import Sequence

from konkyo.methods import Findings
from konkyo.pair import Pair
from konkyo.scorers import Mask, Scorer

LARGEST_SET = 4


def single_flip(findings: Findings, cut: float) -> tuple[int, ...]:
    """The item whose mask takes the score furthest past the log-odds `cut`, if any does."""
    flipping = [i for i, item in enumerate(findings.items) if (item.masked_score >= cut) != (findings.score >= cut)]
    return (max(flipping, key=lambda i: abs(findings.items[i].masked_score - cut)),) if flipping else ()


def flipping_sets(
    scorer: Scorer, pairs: Sequence[Pair], findings: Sequence[Findings], cut: float
) -> list[tuple[int, ...]]:
    """For each pair, the fewest of the verdict's strongest supporters that flip it; empty if none were found."""
    sets = [single_flip(found, cut) for found in findings]
    trials = {n: tried for n, found in enumerate(findings) if not sets[n] and (tried := _candidates(found, cut))}
    questions = [
        (pairs[n], [Mask.union([findings[n].items[i].mask for i in chosen]) for chosen in tried])
        for n, tried in trials.items()
    ]
    for (n, tried), scores in zip(trials.items(), scorer.score(questions) if questions else [], strict=True):
        flipped = (scores >= cut) != (findings[n].score >= cut)
        sets[n] = tried[flipped.argmax()] if flipped.any() else ()
    return sets


def _candidates(findings: Findings, cut: float) -> list[tuple[int, ...]]:
    """The top two supporters, the top three, and so on; never everything, since that leaves nothing to judge."""
    sign = 1 if findings.score >= cut else -1
    support = {i: round(sign * item.effect, 3) for i, item in enumerate(findings.items)}
    ranked = sorted((i for i in support if support[i] > 0), key=lambda i: -support[i])
    largest = min(LARGEST_SET, len(ranked), len(findings.items) - 1)
    return [tuple(sorted(ranked[:size])) for size in range(2, largest + 1)]
