"""Measures a bundle through the runtime."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from konkyo import Explainer, Explanation
from konkyo_export.default.corpora import Corpora
from konkyo_export.default.families import Example, Part, expand, read_families


def jsts_figures(explainer: Explainer, corpora: Corpora) -> dict[str, float]:
    """On JSTS valid. The band is the paper's task: ratings from 3.8 against those from 2.0 to 2.6."""
    rows = corpora.records("jsts_valid")
    results = list(explainer.explain_many((row["sentence1"], row["sentence2"]) for row in rows))
    ratings, probabilities = np.array([row["label"] for row in rows]), np.array([r.probability for r in results])
    band = (ratings >= 3.8) | ((ratings >= 2.0) & (ratings <= 2.6))
    identical = [e.effect for r in results for e in r.evidence if e.a and e.b and e.a.text == e.b.text]
    return {
        "band AUC": float(roc_auc_score(ratings[band] > 3, probabilities[band])),
        "band accuracy": float(np.mean((probabilities[band] >= 0.5) == (ratings[band] > 3))),
        "identical phrases with an effect below -0.1": float(np.mean(np.array(identical) < -0.1)),
        "lowest probability of a text against itself": min(explainer.score_many((r.a, r.a) for r in results)),
    }


def family_examples(pairs: Path, part: Part) -> list[Example]:
    """One similar and one dissimilar pair from each family."""
    rng = random.Random(0)
    return [example for family in read_families(pairs, part) for example in expand(family, rng, 1)]


def contrast_figures(explainer: Explainer, examples: Sequence[Example]) -> dict[str, float]:
    """On pairs whose difference is marked."""
    results = list(explainer.explain_many((example.a, example.b) for example in examples))
    said = [result.label == "similar" for result in results]
    found = [
        points_at(result, example) for result, example in zip(results, examples, strict=True) if not example.target
    ]
    return {
        "balanced accuracy": float(balanced_accuracy_score([example.target > 0.5 for example in examples], said)),
        "marked difference is the strongest evidence against": float(np.mean(found)),
    }


def points_at(result: Explanation, example: Example) -> bool:
    """Whether the item with the lowest effect speaks against similarity and overlaps the marked difference."""
    item = min(result.evidence, key=lambda item: item.effect)
    sides = zip((item.a, item.b), example.differences or ((), ()), strict=True)
    return item.effect < 0 and any(
        s and s.start < end and start < s.end for s, ranges in sides for start, end in ranges
    )
