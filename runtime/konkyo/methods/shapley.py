"""The `shapley` method: each link's mean effect over all the orders in which links could be unmasked."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from konkyo.methods import Finding, Findings
from konkyo.methods.occlusion import best_links
from konkyo.pair import Pair
from konkyo.scorers import Mask, Scorer

EXACT_LINKS = 8
SAMPLED_VARIANTS = 512

Step = tuple[int, int, float]  # a set of unmasked links as bits, the link that joins it, and the step's weight


def by_shapley(scorer: Scorer, pairs: Sequence[Pair]) -> list[Findings]:
    findings = []
    for pair, links in zip(pairs, best_links(scorer, pairs), strict=True):
        masks = [link.mask(pair) for link in links]
        steps = _all_steps(len(links)) if len(links) <= EXACT_LINKS else _sampled_steps(len(links))
        everything = (1 << len(links)) - 1
        all_but_one = [everything ^ 1 << i for i in range(len(links))]
        sets = sorted({*all_but_one, *(s for before, i, _ in steps for s in (before, before | 1 << i))})
        variants = [Mask.union([mask for i, mask in enumerate(masks) if not shown >> i & 1]) for shown in sets]
        scores = dict(zip(sets, scorer.score([(pair, variants)])[0].tolist(), strict=True))
        values = np.zeros(len(links))
        for before, i, weight in steps:
            values[i] += weight * (scores[before | 1 << i] - scores[before])
        items = zip(masks, links, [scores[s] for s in all_but_one], values.tolist(), strict=True)
        findings.append(Findings(scores[everything], list(itertools.starmap(Finding, items)), scores[0]))
    return findings


def _all_steps(count: int) -> list[Step]:
    weights = [1 / (count * math.comb(count - 1, size)) for size in range(count)]
    return [(s, i, weights[s.bit_count()]) for s in range(1 << count) for i in range(count) if not s >> i & 1]


def _sampled_steps(count: int) -> list[Step]:
    """Seeded orders, each with its reverse. Every order runs from none to all, so the values keep their sum."""
    generator = random.Random(0)
    orders = [generator.sample(range(count), count) for _ in range(max(2, SAMPLED_VARIANTS // (2 * count)))]
    orders += [order[::-1] for order in orders]
    steps = []
    for order in orders:
        shown = 0
        for i in order:
            steps.append((shown, i, 1 / len(orders)))
            shown |= 1 << i
    return steps
