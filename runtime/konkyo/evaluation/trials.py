"""Tries one method on one pair: its time, its ranking, and what removing that ranking's top does."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from konkyo.evaluation.faithfulness import Falls, falls, makeup, rank, size
from konkyo.evaluation.function_words import function_characters
from konkyo.evaluation.replacement import fillers, replace
from konkyo.explainer import Explainer
from konkyo.explanation import Explanation, Label, probability, verdict
from konkyo.methods import Method
from konkyo.methods.lime import word_ranges
from konkyo.methods.occlusion import best_links
from konkyo.pair import Pair
from konkyo.scorers import Mask
from konkyo.tables.pairs import LabelledPair

BASELINES = ("random", "random-words")
EVIDENCE_SHARE = 0.2  # the top of a ranking, in which function words are counted


@dataclass(frozen=True, slots=True)
class Trial:
    """`lone_function_words` are those in units that hold nothing else. A random ranking is not timed."""

    row: int
    predicted: Label
    masked: Falls
    replaced: Falls
    function_words: float
    lone_function_words: float
    seconds: float | None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return fields | {"masked": self.masked.to_dict(), "replaced": self.replaced.to_dict()}


def try_method(explainer: Explainer, row: LabelledPair, method: str, seed: int) -> Trial:
    """What is left to chance depends on the seed and the row's number alone."""
    pair, key = explainer.pair(row.a, row.b), f"{seed} {row.number}"
    label, _ = verdict(explainer.score_pairs([pair])[0], explainer.threshold)
    sign = 1 if label == "similar" else -1
    supports, seconds = _supports(explainer, pair, method)
    ranked = rank(((unit, sign * effect) for unit, effect in supports.items()), random.Random(key))

    def masked(sets: list[Sequence[Mask]]) -> list[float]:
        (scores,) = explainer.scorer.score([(pair, [Mask.union(units) for units in sets])])
        return [probability(sign * score) for score in scores.tolist()]

    def replaced(sets: list[Sequence[Mask]]) -> list[float]:
        a, b = fillers(0, row.a, row.b), fillers(1, row.a, row.b)
        masks = map(Mask.union, sets)
        pairs = [explainer.pair(replace(row.a, m.a, a, f"{key} a"), replace(row.b, m.b, b, f"{key} b")) for m in masks]
        return [chance if sign > 0 else 1 - chance for chance in explainer.score_pairs(pairs)]

    sizes = [size("".join([row.a[i:j] for i, j in unit.a] + [row.b[i:j] for i, j in unit.b])) for unit in ranked]
    function = [function_characters(pair.a, unit.a) + function_characters(pair.b, unit.b) for unit in ranked]
    lone = [count if count >= whole else 0 for count, whole in zip(function, sizes, strict=True)]
    return Trial(
        row.number,
        label,
        falls(ranked, sizes, masked),
        falls(ranked, sizes, replaced),
        makeup(sizes, function, EVIDENCE_SHARE),
        makeup(sizes, lone, EVIDENCE_SHARE),
        seconds,
    )


def _supports(explainer: Explainer, pair: Pair, method: str) -> tuple[dict[Mask, float], float | None]:
    """Units that cover both texts, each with its support for similar; and the seconds that the method took."""
    words = [Mask(a=(word,)) for word in word_ranges(pair.a)] + [Mask(b=(word,)) for word in word_ranges(pair.b)]
    if method in BASELINES:
        links = [link.mask(pair) for link in best_links(explainer.scorer, [pair])[0]]
        return dict.fromkeys(links if method == "random" else words, 0.0), None
    explainer.forget()
    start = time.perf_counter()
    explanation = explainer.explain(pair.a.text, pair.b.text, cast(Method, method))
    seconds = time.perf_counter() - start
    unnamed = dict.fromkeys(words if method == "lime" else (), 0.0)
    return unnamed | _effects(explanation), seconds


def _effects(explanation: Explanation) -> dict[Mask, float]:
    return {
        Mask(*(((span.start, span.end),) if span else () for span in (item.a, item.b))): item.effect
        for item in explanation.evidence
    }
