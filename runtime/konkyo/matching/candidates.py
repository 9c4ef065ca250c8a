"""For each subject of one document, the few of another that are worth weighing, in about linear time."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import matmul
from konkyo.core.progress import Progress
from konkyo.matching.postings import Ints, Postings, Queries, ranked, runs
from konkyo.matching.subjects import NO_SECTION, Subject, Subjects
from konkyo.matching.words import NEIGHBOUR, cover, unit
from konkyo.text.morphemes import KANJI
from konkyo.text.phrases import Word

Edge = tuple[int, int]
Sections = Mapping[int, int]  # for headings that match, from the start of one to the start of the other

_SAME_SECTION = 0.15
_DRIFT = 0.02  # repeated passages tie; the slight pull to the diagonal pairs them in order
_FEW_PAIRS = 200  # up to here, all are weighed
_POSTINGS, _SHORTLIST, _CANDIDATES = 400, 16, 5  # for each subject
_MEAN_VECTOR = 0.6  # its share in a nearness; the shared terms have the rest
_MARGIN = 0.07  # a candidate that is further behind the nearest is not weighed
_LIKE_WORDS = 8  # for each word
_MOST_LIKE_WORDS = 64  # bounds the memory where thousands of codes are all alike
_LIKE_WEIGHT = 2  # a word that is shared counts through its kanji and its synonyms too
_AT_ONCE = 256
_TRIGRAM = re.compile("(?=([ァ-ヶーa-z]{3}))")


class Side:
    """The subjects of one document, and where they stand."""

    def __init__(self, subjects: Sequence[Subject], sections: Sections) -> None:
        """`sections` leads from its headings to those of the other side."""
        self.subjects = subjects
        self._sections = np.array([subject.section for subject in subjects])
        self._wanted = np.array([sections.get(subject.section, NO_SECTION - 1) for subject in subjects])

    def __len__(self) -> int:
        return len(self.subjects)

    def together(self, other: "Side", own: Ints, others: Ints) -> NDArray[np.bool_]:
        """Whether each pair stands under two headings that match."""
        together: NDArray[np.bool_] = self._wanted[own] == other._sections[others]
        return together

    def bias(self, other: "Side", own: Ints, others: Ints) -> Floats:
        """What their places add to the gain of each pair."""
        drift = abs(own / len(self) - others / len(other))
        bias: Floats = _SAME_SECTION * self.together(other, own, others) + _DRIFT * (1 - drift)
        return bias

    def guesses(self, other: "Side") -> Ints:
        """Where on the other side each subject would stand: in its section, or else as far along as it is here."""
        places = {section: at for at, section in enumerate(other._sections.tolist())}
        along = np.arange(len(self)) * len(other) // len(self)
        return np.array(list(map(places.get, self._wanted.tolist(), along.tolist())))


class _Indexed(NamedTuple):
    """A side as it is looked up: each subject's terms and mean vector, and the words that may have like ones."""

    side: Side
    terms: list[Ints]
    means: Floats
    vocabulary: Ints


class _LikeWords(NamedTuple):
    """Pairs of words, and how much of it the second stands for."""

    words: Ints
    others: Ints
    shares: Floats

    def likest(self) -> "_LikeWords":
        """The first few of each word, in the order of the words."""
        best = _greatest(self.words, self.shares, _LIKE_WORDS)
        return _LikeWords(self.words[best], self.others[best], self.shares[best])


def candidates(subjects: Subjects, a: Side, b: Side, progress: Progress) -> list[Edge]:
    """The pairs in which either subject is among the nearest to the other."""
    if len(a) * len(b) <= _FEW_PAIRS:
        return [(i, j) for i in range(len(a)) for j in range(len(b))]
    liking, forwards, backwards = progress.split(1, 1, 1)
    first, second = _indexed(subjects, a, b)
    in_a, in_b, shares = _like_words(subjects, first.vocabulary, second.vocabulary, liking)
    edges = set(_nearest(first, second, _LikeWords(in_a, in_b, shares).likest(), forwards))
    edges.update((i, j) for j, i in _nearest(second, first, _LikeWords(in_b, in_a, shares).likest(), backwards))
    return sorted(edges)


def _indexed(subjects: Subjects, *sides: Side) -> Iterator[_Indexed]:
    """A word's own term is its number, and the others are negative."""
    numbers: dict[Hashable, int] = {}
    of_words: dict[int, list[int]] = {}
    for side in sides:
        terms, means, vocabulary = [], [], set()
        for subject in side.subjects:
            own = set()
            for number, word in zip(subject.words["number"].tolist(), subject.sentence.words, strict=True):
                if number not in of_words:
                    of_words[number] = [number, *(~numbers.setdefault(key, len(numbers)) for key in _shared_by(word))]
                if not word.value:
                    vocabulary.add(number)
                own.update(of_words[number])
            terms.append(np.array(sorted(own)))
            means.append(subject.words["weight"] @ subjects.vectors(subject.words["number"]))
        yield _Indexed(side, terms, unit(np.array(means)), np.array(sorted(vocabulary), np.int64))


def _shared_by(word: Word) -> list[Hashable]:
    """What a word may have in common with another."""
    if word.value:
        return [word.value.dimension]
    return [*KANJI.findall(word.lemma), *_TRIGRAM.findall(word.lemma.lower()), *word.synonyms]


def _nearest(own: _Indexed, other: _Indexed, like_words: _LikeWords, progress: Progress) -> Iterator[Edge]:
    postings = Postings(other.terms)
    guesses = own.side.guesses(other.side)
    for batch in progress.batches(range(len(own.side)), _AT_ONCE):
        queries = _queries([own.terms[at] for at in batch], postings, like_words)
        i, j, shared = postings.sums(queries, _POSTINGS, guesses[batch])
        i += batch[0]
        nearness = (1 - _MEAN_VECTOR) * shared + own.side.bias(other.side, i, j)
        best = _greatest(i, nearness, _SHORTLIST)
        i, j = i[best], j[best]
        nearness = nearness[best] + _MEAN_VECTOR * np.einsum("nd,nd->n", own.means[i], other.means[j])
        contests = 2 * i + own.side.together(other.side, i, j)  # a subject's own section always has a candidate
        best = _greatest(contests, nearness, _CANDIDATES)
        i, j, contests, nearness = i[best], j[best], contests[best], nearness[best]
        close = nearness >= nearness[contests.searchsorted(contests)] - _MARGIN
        yield from zip(i[close].tolist(), j[close].tolist(), strict=True)


def _queries(of_subjects: list[Ints], postings: Postings, like: _LikeWords) -> Queries:
    terms = np.concatenate(of_subjects)
    askers = np.arange(len(of_subjects)).repeat([len(own) for own in of_subjects])
    weights = postings.idf(terms)
    weights /= np.sqrt(np.bincount(askers, weights**2))[askers]
    starts = like.words.searchsorted(terms)
    counts = like.words.searchsorted(terms, "right") - starts
    places = runs(starts, counts)
    return Queries(
        np.concatenate([askers, askers.repeat(counts)]),
        np.concatenate([terms, like.others[places]]),
        np.concatenate([weights, _LIKE_WEIGHT * weights.repeat(counts) * like.shares[places]]),
    )


def _like_words(subjects: Subjects, words: Ints, others: Ints, progress: Progress) -> _LikeWords:
    """Each word is set against each other one, but a vocabulary grows far more slowly than its text."""
    vectors = subjects.vectors(others)
    found = [_LikeWords(words[:0], others[:0], np.zeros(0, np.float32))]
    for start in progress.each(range(0, len(words), _AT_ONCE)):
        batch = words[start : start + _AT_ONCE]
        cosines = matmul(subjects.vectors(batch), vectors.T)
        rows, columns = np.divmod(np.flatnonzero(cosines >= NEIGHBOUR), max(1, len(others)))
        distinct = batch[rows] != others[columns]
        rows, columns = rows[distinct], columns[distinct]
        best = _greatest(rows, cosines[rows, columns], _MOST_LIKE_WORDS)
        rows, columns = rows[best], columns[best]
        found.append(_LikeWords(batch[rows], others[columns], cover(cosines[rows, columns])))
    return _LikeWords(*map(np.concatenate, zip(*found, strict=True)))


def _greatest(groups: Ints, values: Floats, count: int) -> Ints:
    """The places of each group's `count` greatest values, group by group and the greatest first."""
    order = ranked(groups, values)
    groups = groups[order]
    ranks = np.arange(len(groups)) - groups.searchsorted(groups)
    return order[ranks < count]
