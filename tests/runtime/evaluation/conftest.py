"""An explainer whose model can be worked out by hand."""

import zlib

import numpy as np
import pytest

from konkyo import Explainer
from konkyo.tables.pairs import LabelledPair, LabelledPairs


class ToyScorer:
    """The log-odds are a bias, plus the weight of each listed word that can be seen, once for each side."""

    chance_cosine = 0.0

    def __init__(self, bias, weights):
        self.bias, self.weights = bias, weights

    def check(self, pair):
        pass

    def forget(self):
        pass

    def embed(self, sentences):
        """Phrases that begin with the same word have cosine 1, and the others 0.5."""
        keys = [[zlib.crc32(p.words[0].lemma.encode("utf-8")) % 997 for p in s.phrases] for s in sentences]
        return [np.array([np.bincount([key, 997]) / 2**0.5 for key in row], np.float32) for row in keys]

    def score(self, questions):
        return [np.array([self._one(pair, mask) for mask in masks], np.float32) for pair, masks in questions]

    def _one(self, pair, mask):
        score = self.bias
        for text, ranges in zip((pair.a.text, pair.b.text), mask, strict=True):
            seen = "".join("_" if any(i <= at < j for i, j in ranges) else c for at, c in enumerate(text))
            score += sum(weight for word, weight in self.weights.items() if word in seen)
        return score


@pytest.fixture(scope="session")
def toy():
    explainer = Explainer(device="cpu", threads=1)

    def make(bias, weights, threshold=0.5):
        explainer.scorer, explainer.threshold = ToyScorer(bias, weights), threshold
        return explainer

    return make


@pytest.fixture(scope="session")
def labelled():
    """Makes pairs of (a, b, similar), numbered from 2 as under a header."""
    return lambda *rows: LabelledPairs([LabelledPair(n, *row, None) for n, row in enumerate(rows, 2)], 0)
