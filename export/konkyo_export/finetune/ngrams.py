"""Trains a classifier's linear part, and weighs it against the transformer."""

import dataclasses
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import optimize, sparse, special
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from konkyo.classification.ngrams import (
    Hashes,
    Integers,
    NgramModel,
    NgramReading,
    find_rows,
    hash_ngrams,
    read_characters,
    term_frequency,
)
from konkyo.core.arrays import Floats
from konkyo.tables.texts import LabelledText

MOST_BYTES = 4_000_000
FEWEST_TEXTS = 2  # what only one text has is never stored: its n-grams could be chained to spell it
SMOOTHING = 0.2  # texts of each label, added to an n-gram's counts
SVM_C = 3.0
# The weights of the transformer's logits and of the SVM's margins, until validation shows better ones.
USUAL_WEIGHTS = (0.5, 5.0)
WEIGHT_SPREAD = 0.5  # the standard deviation of their logarithms


def train_ngrams(texts: Sequence[LabelledText], labels: Sequence[str]) -> NgramModel | None:
    """A linear SVM, or None if the texts have no character in common."""
    counted = {row.text: _count(row.text) for row in texts}
    hashes = _commonest([own for own, _ in counted.values()], MOST_BYTES // (6 + 2 * len(labels)))
    if not len(hashes):
        return None
    targets = np.array([labels.index(row.label) for row in texts])
    frequencies = _matrix([counted[row.text] for row in texts], hashes)
    scales = _concentration(frequencies, targets, len(labels)).astype(np.float16)
    vectors = normalize(frequencies @ sparse.diags(scales.astype(np.float32)))
    weights = np.zeros((len(hashes), len(labels)), np.float16)
    bias = np.full(len(labels), -1, np.float32)
    for label in np.unique(targets):
        if (targets != label).any():
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # texts with two labels
                svm = LinearSVC(C=SVM_C, dual=True, tol=0.01, random_state=0).fit(vectors, targets == label)
            weights[:, label], bias[label] = svm.coef_[0], svm.intercept_[0]
    return NgramModel(hashes, scales, weights, bias, transformer_weight=1.0)


def ngram_scores(model: NgramModel, texts: Sequence[LabelledText]) -> Floats:
    return np.array([NgramReading(model, row.text).scores() for row in texts])


def fit_weights(transformer: Floats, linear: Floats, targets: Integers) -> tuple[float, float]:
    """The likeliest weights of the two parts, from their scores on texts that neither has learned.

    A few dozen texts say little, and if all are right they would ask for endless weights. So there is a prior.
    """

    def loss(shifts: Any) -> float:
        first, second = USUAL_WEIGHTS * np.exp(shifts)
        chances = special.log_softmax(first * transformer.astype(float) + second * linear.astype(float), axis=1)
        return float(-chances[np.arange(len(targets)), targets].sum() + shifts @ shifts / (2 * WEIGHT_SPREAD**2))

    first, second = USUAL_WEIGHTS * np.exp(optimize.minimize(loss, np.zeros(2), bounds=[(-4, 4)] * 2).x)
    return round(float(first), 3), round(float(second), 3)


def weighted(model: NgramModel, transformer_weight: float, own_weight: float) -> NgramModel:
    weights, bias = own_weight * model.weights, own_weight * model.bias
    return dataclasses.replace(model, weights=weights, bias=bias, transformer_weight=transformer_weight)


def _count(text: str) -> tuple[Hashes, Integers]:
    return np.unique(np.concatenate(hash_ngrams(read_characters(text).codes)), return_counts=True)


def _commonest(each_text: Sequence[Hashes], room: int) -> Hashes:
    hashes, texts = np.unique(np.concatenate(each_text), return_counts=True)
    best = np.argsort(-texts, kind="stable")[:room]
    return np.sort(hashes[best[texts[best] >= FEWEST_TEXTS]])


def _matrix(counted: Sequence[tuple[Hashes, Integers]], known: Hashes) -> Any:
    """Each text's term frequencies, in a sparse row."""
    columns, values, ends = [], [], [0]
    for hashes, counts in counted:
        rows = find_rows(known, hashes)
        columns.append(rows[rows >= 0].astype(np.int32))
        values.append(term_frequency(counts[rows >= 0]).astype(np.float32))
        ends.append(ends[-1] + len(columns[-1]))
    return sparse.csr_matrix((np.concatenate(values), np.concatenate(columns), ends), (len(counted), len(known)))


def _concentration(frequencies: Any, targets: Integers, labels: int) -> Any:
    """How far each n-gram keeps to few labels, by its entropy over them. It tells more than IDF does."""
    members = np.eye(labels, dtype=np.float32)[targets]
    sizes = members.sum(axis=0)
    rates = (frequencies > 0).T @ members / sizes.clip(min=1) + SMOOTHING / sizes.mean()
    entropy = special.entr(rates / rates.sum(axis=1, keepdims=True)).sum(axis=1)
    return np.sqrt(1.001 - entropy / np.log(labels))  # never 0, so that a known n-gram gives a vector some length
