"""An explainer and a classifier whose models can be worked out by hand."""

import copy
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from konkyo import Classifier
from konkyo.classification.model import ClassifierModel
from konkyo.classification.reading import Reading, Window
from konkyo.inference.bundle import DEFAULT_FOLDER, SPLITTER
from konkyo.inference.head import ClassifierHead
from konkyo.tables.pairs import LabelledPair, LabelledPairs
from konkyo.tables.texts import LabelledText
from konkyo.text.splitters import FastSplitter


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
def toy(shipped):
    def make(bias, weights, threshold=0.5):
        explainer = copy.copy(shipped)
        explainer.model = copy.copy(shipped.model)
        explainer.model.scorer, explainer.threshold = ToyScorer(bias, weights), threshold
        return explainer

    return make


@pytest.fixture(scope="session")
def labelled():
    """Makes pairs of (a, b, similar), numbered from 2 as under a header."""
    return lambda *rows: LabelledPairs([LabelledPair(n, *row, None) for n, row in enumerate(rows, 2)], 0)


class ToyReading(Reading):
    def masked(self, masks, progress=None):
        self.reader.masks += masks
        seen = ("".join("_" if any(i <= n < j for i, j in m) else c for n, c in enumerate(self.text)) for m in masks)
        return self.alone(list(seen))

    def alone(self, words):
        return np.array([self.reader.score(word) for word in words], np.float32)

    def attention(self):
        return np.array([self.reader.attention.get(c, 0) for c in self.text], np.float32)


class ToyReader:
    """A label's logit sums the weights of its words, wherever they can be seen. Attention is listed by character."""

    head, transformer, ngrams = ClassifierHead(), SimpleNamespace(entities=None), None

    def __init__(self, weights, attention):
        self.weights, self.attention, self.masks = weights, attention, []
        self.splitter = FastSplitter.load(DEFAULT_FOLDER / SPLITTER)

    def score(self, text):
        return [sum(weight * text.count(word) for word, weight in own.items()) for own in self.weights.values()]

    def read(self, texts):
        masker = SimpleNamespace(count=len)
        return [ToyReading(self, masker, t, [Window(0, len(t), 1)], np.float32([self.score(t)])) for t in texts]


class ToyClassifier(Classifier):
    def __init__(self, weights, attention=None, limit=100):
        self.model = model = object.__new__(ClassifierModel)
        self.labels = model.labels = list(weights)
        model._reader = ToyReader(weights, attention or {})
        model.bundle = SimpleNamespace(name="toy", folder=Path("toy"), max_characters=limit)


@pytest.fixture(scope="session")
def toy_classifier():
    """Makes a classifier from each label's weights."""
    return ToyClassifier


@pytest.fixture(scope="session")
def texts():
    """Makes labelled texts of (text, label), numbered from 2 as under a header."""
    return lambda *rows: [LabelledText(f"row {n}", *row) for n, row in enumerate(rows, 2)]
