"""The `pairs` and `paper` methods: link the phrases, then mask one link at a time."""

from collections.abc import Sequence

from konkyo.alignment import Link, align, align_greedily
from konkyo.methods import Finding, Findings, phrase_vectors
from konkyo.pair import Pair
from konkyo.scorers import Mask, Scorer


def best_links(scorer: Scorer, pairs: Sequence[Pair]) -> list[list[Link]]:
    vectors = phrase_vectors(scorer, pairs)
    return [align(pair, a, b, scorer.chance_cosine) for pair, (a, b) in zip(pairs, vectors, strict=True)]


def by_pairs(scorer: Scorer, pairs: Sequence[Pair]) -> list[Findings]:
    return _occlude(scorer, pairs, best_links(scorer, pairs))


def by_paper(scorer: Scorer, pairs: Sequence[Pair]) -> list[Findings]:
    return _occlude(scorer, pairs, [align_greedily(*vectors) for vectors in phrase_vectors(scorer, pairs)])


def _occlude(scorer: Scorer, pairs: Sequence[Pair], alignments: list[list[Link]]) -> list[Findings]:
    masks = [[link.mask(pair) for link in links] for pair, links in zip(pairs, alignments, strict=True)]
    answers = scorer.score([(pair, [Mask(), *own]) for pair, own in zip(pairs, masks, strict=True)])
    findings = []
    for links, own, answer in zip(alignments, masks, answers, strict=True):
        score, *masked = answer.tolist()
        findings.append(Findings(score, [Finding(*x, score - x[2]) for x in zip(own, links, masked, strict=True)]))
    return findings
