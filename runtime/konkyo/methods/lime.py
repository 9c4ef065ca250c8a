"""The `lime` method: the lime package over Sudachi's words, with the paper's settings."""

from collections.abc import Callable, Sequence

import numpy as np

from konkyo.engine import Floats
from konkyo.errors import require
from konkyo.explanation import probability
from konkyo.methods import Finding, Findings
from konkyo.pair import Pair
from konkyo.scorers import Mask, Scorer
from konkyo.text.phrases import Range
from konkyo.text.sentence import Sentence

SAMPLES = 5000
TOP_WORDS = 10


def by_lime(scorer: Scorer, pairs: Sequence[Pair]) -> list[Findings]:
    return [_explain(scorer, pair) for pair in pairs]


def lime_weights(
    count: int, predict: Callable[[list[tuple[int, ...]]], Floats], samples: int = SAMPLES, top: int = TOP_WORDS
) -> list[tuple[int, float]]:
    """LIME's top words among `count`, in order, with their weights. `predict` scores each tuple of masked words."""
    lime_text = require("lime.lime_text", "lime")

    # LIME perturbs strings, so it is given the words' numbers: it cannot split Japanese, and it merges repeats.
    def probabilities(texts: list[str]) -> np.ndarray:
        distinct = list(dict.fromkeys(texts))
        masked = [tuple(sorted(set(range(count)) - set(map(int, text.split())))) for text in distinct]
        known = dict(zip(distinct, predict(masked).tolist(), strict=True))
        return np.array([(1 - known[text], known[text]) for text in texts])

    explainer = lime_text.LimeTextExplainer(split_expression=" ", random_state=0)
    numbers = " ".join(map(str, range(count)))
    found = explainer.explain_instance(numbers, probabilities, num_features=top, num_samples=samples)
    return sorted((int(word), float(weight)) for word, weight in found.as_list())


def word_ranges(sentence: Sentence) -> list[Range]:
    return [(m.start, m.end) for p in sentence.phrases for group in p.groups for m in group.morphemes if not m.blank]


def _explain(scorer: Scorer, pair: Pair) -> Findings:
    words = [Mask(a=(word,)) for word in word_ranges(pair.a)] + [Mask(b=(word,)) for word in word_ranges(pair.b)]

    def predict(samples: list[tuple[int, ...]]) -> Floats:
        (scores,) = scorer.score([(pair, [Mask.union([words[i] for i in sample]) for sample in samples])])
        return np.array(list(map(probability, scores.tolist())), np.float32)

    weights = lime_weights(len(words), predict)
    score, *masked = scorer.score([(pair, [Mask(), *(words[i] for i, _ in weights)])])[0].tolist()
    return Findings(score, [Finding(words[i], None, s, weight) for (i, weight), s in zip(weights, masked, strict=True)])
