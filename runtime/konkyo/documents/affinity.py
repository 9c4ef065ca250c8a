"""How likely two passages are to be about the same thing, whatever they say of it."""

import numpy as np
from numpy.typing import NDArray

from konkyo.documents.subjects import Subject
from konkyo.engine import Floats
from konkyo.explainer import Explainer
from konkyo.text.facts import Fact

_UNRELATED, _SYNONYMOUS = 0.27, 0.85  # cosines of words
_BY_VECTOR = 0.85  # the most kinship that a cosine alone can give
_SHARED_KANJI = 0.3
# How strongly a fact says that two words are about the same thing.
_KINSHIP = {
    Fact.LISTED_CONTRAST: 0.5,
    Fact.OTHER_VALUE: 0.6,
    Fact.CONTAINS: 0.75,
    Fact.SAME_READING: 0.8,
    Fact.NEGATED_WORD | Fact.SYNONYM | Fact.LISTED_SAME: 0.9,
    Fact.SAME_WORD | Fact.SAME_VALUE: 1.0,
}
_KINSHIP_BY_FACTS = np.max([(np.arange(1 << 12) & f > 0) * k for f, k in _KINSHIP.items()], 0)
_RIVAL = 0.1
_NAME = 0.7  # the share of the names, where two attributes are compared
_LONE_HEADING = 0.6  # a heading should not take the partner of a sentence below it


def affinity(explainer: Explainer, a: Subject, b: Subject) -> float:
    """From about 0 for nothing in common to 1 for the same words."""
    facts = explainer.pair(a.sentence, b.sentence).facts
    kinship = _kinship(a, b, facts)
    # 幅 and 高さ, or 大人 and 子供, are close in meaning and yet different subjects.
    rivals = (facts & (Fact.LISTED_CONTRAST | Fact.DECLARED_DIFFERENT) > 0) & np.outer(a.named, b.named)
    rivals &= facts & (Fact.SYNONYM | Fact.CONTAINS) == 0
    kinship[rivals] = _RIVAL
    whole = _overlap(kinship, a.weights, b.weights)
    kinds = [a.passage.statement.kind, b.passage.statement.kind]
    if kinds.count("attribute") == 2 and a.named.any() and b.named.any():
        names = _overlap(kinship[a.named][:, b.named], a.weights[a.named], b.weights[b.named])
        by_name = _NAME * names + (1 - _NAME) * whole
        return by_name if rivals.any() else max(by_name, whole)
    return whole * (_LONE_HEADING if kinds.count("heading") == 1 else 1)


def _kinship(a: Subject, b: Subject, facts: NDArray[np.uint16]) -> NDArray[np.float64]:
    cosines = np.array(a.vectors) @ np.array(b.vectors).T
    near = np.clip((cosines - _UNRELATED) / (_SYNONYMOUS - _UNRELATED), 0, 1)
    near += _SHARED_KANJI * (1 - near) * (facts & Fact.SHARED_KANJI > 0)
    near[np.logical_or.outer(_values(a), _values(b))] /= 2  # to an encoder, all numbers look alike
    kinship: NDArray[np.float64] = np.maximum(_BY_VECTOR * near, _KINSHIP_BY_FACTS[facts % len(_KINSHIP_BY_FACTS)])
    return kinship


def _values(subject: Subject) -> list[bool]:
    return [word.value is not None for phrase in subject.sentence.phrases for word in phrase.words]


def _overlap(kinship: NDArray[np.float64], a: Floats, b: Floats) -> float:
    """How much of each side's weight the other side covers, on average."""
    return float(a @ kinship.max(1) / a.sum() + b @ kinship.max(0) / b.sum()) / 2
