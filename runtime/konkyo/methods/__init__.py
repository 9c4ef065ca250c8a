"""Ways to find the evidence for a verdict. Each takes a scorer and a batch of pairs, and gives their findings."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from konkyo.alignment import Link
from konkyo.engine import Floats
from konkyo.pair import Pair
from konkyo.scorers import Mask, Scorer

Method = Literal["pairs", "paper", "shapley", "lime"]


class Finding(NamedTuple):
    """What one mask does. Scores are log-odds. `link` is None where a word was masked, and not phrases."""

    mask: Mask
    link: Link | None
    masked_score: float
    effect: float


class Findings(NamedTuple):
    score: float
    items: list[Finding]
    baseline: float | None = None


def phrase_vectors(scorer: Scorer, pairs: Sequence[Pair]) -> list[tuple[Floats, Floats]]:
    vectors = scorer.embed([sentence for pair in pairs for sentence in (pair.a, pair.b)])
    return list(zip(vectors[::2], vectors[1::2], strict=True))
