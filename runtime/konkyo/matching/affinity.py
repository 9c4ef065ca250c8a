"""How likely two passages are to be about the same thing, whatever they say of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import matmul
from konkyo.core.progress import Progress
from konkyo.matching.subjects import WORD, Subject, Subjects
from konkyo.matching.words import UNRELATED
from konkyo.text.facts import Fact, Facts, strongest

Flags = NDArray[np.bool_]
Words = NDArray[np.void]  # a row of `WORD`s for each pair, filled up with words that weigh nothing

_SYNONYMOUS = 0.85  # the cosine of two synonyms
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
_RIVAL, _AKIN = 0.1, 0.4
_NAME = 0.6  # the share of the names, where two attributes are compared
_LONE_HEADING = 0.6  # a heading should not take the partner of a sentence below it
_SAME_NUMBER = 0.4  # helps names that are half alike: equal ones need no help, and unrelated ones get none
_SAME_DIMENSION = 0.1  # for an attribute and a sentence that measure in the same kind of unit
_PAIRS_AT_ONCE = 128


def affinities(subjects: Subjects, pairs: Sequence[tuple[Subject, Subject]], progress: Progress) -> Floats:
    """For each pair, from about 0 for nothing in common to about 1 for the same words."""
    found = np.empty(len(pairs), np.float32)
    by_size = sorted(range(len(pairs)), key=lambda at: max(len(subject.words) for subject in pairs[at]))
    for batch in progress.batches(by_size, _PAIRS_AT_ONCE):
        found[batch] = _affinities(subjects, [pairs[at] for at in batch])
    return found


def _affinities(subjects: Subjects, pairs: Sequence[tuple[Subject, Subject]]) -> Floats:
    """Each grid has three axes: the pair, the word of its A, and the word of its B."""
    a, b = (_padded(side) for side in zip(*pairs, strict=True))
    facts = np.zeros((*a.shape, b.shape[1]), np.uint32)
    for grid, (x, y) in zip(facts, pairs, strict=True):
        subjects.vocabulary.add_word_facts(grid, x.sentence.phrases, y.sentence.phrases)
    kinds = np.array([(x.kind, y.kind) for x, y in pairs])
    attributes, headings = (kinds == "attribute").sum(1), (kinds == "heading").sum(1)

    kinship, rivals = _kinship(subjects, a, b, facts), _rivals(a, b, facts)
    kinship[rivals] = _RIVAL
    # Two attributes have names to go by. Elsewhere, that 60秒 and 2年 are both times makes no subject of them.
    unfounded = (attributes < 2) & ~_share_a_word(kinship, a, b)
    idle = _has(facts, Fact.OTHER_VALUE) & unfounded[:, None, None]
    kinship[idle] = 0
    whole = _overlap(kinship, a["weight"], b["weight"])
    numbers = _both(a, b, "is_number") & ~idle
    same_number = _any(numbers & _has(facts, Fact.SAME_VALUE))
    comparable = same_number | _any(numbers & _has(facts, Fact.OTHER_VALUE))

    named = _both(a, b, "is_named")
    names = _overlap(kinship * named, a["weight"] * a["is_named"], b["weight"] * b["is_named"])
    by_name = _NAME * names + (1 - _NAME) * whole
    helped = by_name + _SAME_NUMBER * same_number * np.minimum(names, 1 - names)
    of_attributes = np.where(_any(rivals), by_name, np.maximum(helped, whole))
    of_headings = whole * np.where(headings == 1, _LONE_HEADING, 1)
    of_others = whole + _SAME_DIMENSION * (comparable & (attributes > 0) & ~_any(rivals))
    return np.select([(attributes == 2) & _any(named), headings > 0], [of_attributes, of_headings], of_others)


def _padded(subjects: Sequence[Subject]) -> Words:
    counts = np.array([len(subject.words) for subject in subjects])
    words = np.zeros((len(subjects), counts.max()), WORD)
    # To concatenate them, numpy would compare the fields of each array with those of the next.
    words[np.arange(counts.max()) < counts[:, None]] = np.frombuffer(b"".join([s.words.data for s in subjects]), WORD)
    return words


def _share_a_word(kinship: Floats, a: Words, b: Words) -> Flags:
    """Whether any two words that could name a subject are akin. True of a bare value, which has no such word."""
    telling = _both(a, b, "is_telling")
    return ~_any(telling) | _any(telling & (kinship >= _AKIN))


def _rivals(a: Words, b: Words, facts: Facts) -> Flags:
    """幅 and 高さ, or 大人 and 子供, are close in meaning and yet different subjects."""
    contrast = _has(facts, Fact.LISTED_CONTRAST | Fact.DECLARED_DIFFERENT) & _both(a, b, "is_named")
    return contrast & ~_has(facts, Fact.SYNONYM | Fact.CONTAINS)


def _kinship(subjects: Subjects, a: Words, b: Words, facts: Facts) -> Floats:
    cosines = matmul(subjects.vectors(a["number"]), subjects.vectors(b["number"]).swapaxes(1, 2))
    near = np.clip((cosines - UNRELATED) / (_SYNONYMOUS - UNRELATED), 0, 1)
    near += _SHARED_KANJI * (1 - near) * _has(facts, Fact.SHARED_KANJI)
    near[a["is_value"][:, :, None] | b["is_value"][:, None]] /= 2  # to an encoder, all numbers look alike
    near *= _both(a, b, "weight")
    kinship: Floats = np.maximum(_BY_VECTOR * near, strongest(_KINSHIP, facts), dtype=np.float32)
    return kinship


def _overlap(kinship: Floats, a: Floats, b: Floats) -> Floats:
    """How much of each side's weight the other side covers, on average."""
    of_a = (a * kinship.max(2)).sum(1) / np.maximum(a.sum(1), 1e-6)
    of_b = (b * kinship.max(1)).sum(1) / np.maximum(b.sum(1), 1e-6)
    mean: Floats = (of_a + of_b) / 2
    return mean


def _both(a: Words, b: Words, field: str) -> Flags:
    both: Flags = np.logical_and(a[field][:, :, None], b[field][:, None])
    return both


def _has(facts: Facts, bits: int) -> Flags:
    return facts & bits > 0


def _any(grids: Flags) -> Flags:
    return np.asarray(grids.any((1, 2)))
