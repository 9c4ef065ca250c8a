"""Ways to rank a text's words or phrases as evidence for a label. Each gives ranges with their scores."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from konkyo.classification.reading import Reading, Window
from konkyo.classification.words import Term
from konkyo.core.arrays import Floats
from konkyo.core.progress import Progress
from konkyo.core.spans import Range
from konkyo.errors import InputError
from konkyo.inference import lime

ClassifierMethodName = Literal["shapley", "occlusion", "lime", "attention", "wd", "attention-wd", "proposed"]
ScoredRanges = list[tuple[Range, float]]
Candidates = list[list[Range]]  # the places of each term

DEFAULT_METHOD: ClassifierMethodName = "shapley"
SLOW_METHODS = ("occlusion", "lime")
WORDS_AT_ONCE = 256  # between two looks at `cancel`
PROPOSED_SHARE = 0.1
CANDIDATES = 12  # in a group, for `shapley`
CANDIDATE_TOKENS = 128  # a longer window has more of them
MOST_CANDIDATES = 36  # in a long text, which has more of them too,
WINDOW_CANDIDATES = 3  # while a window holds no more than these on average: each costs it two passes
TELLING_NEGATION = 1.0  # what a negation must add to its word's wd, to be part of the evidence
LIME_TOKENS = 100_000  # what LIME's samples of one text may cost in all
FEWEST_LIME_SAMPLES = 100


@dataclass(frozen=True)
class ClassifierMethod:
    """An `additive` method shares a word's score out among its places, so that they add up to it.

    `batch_characters` is how much text to explain at once: masks fill the model's batches anyway, and a run that is
    stopped loses only this much.
    """

    find: Callable[[Reading, int, Progress], ScoredRanges]
    additive: bool = False
    batch_characters: int = 200


def by_shapley(reading: Reading, label: int, progress: Progress, fewest: int = CANDIDATES) -> ScoredRanges:
    """An estimate of each likely term's Shapley value in the label's log-odds, shared among its places.

    It is the mean of the fall from masking the term first of its group of candidates, and from masking it last. A long
    text is one group, of `fewest` terms or more, if n-grams can pick them. Otherwise each window is a group.
    """
    screening, masking = progress.split(1, 9)
    if reading.reader.ngrams and len(reading.windows) > 1:
        groups = [_candidates_by_ngrams(reading, label, fewest, screening)]
    else:
        groups = _candidates_by_wd(reading, label, screening)
    groups = [candidates for candidates in groups if candidates]
    whole = reading.reader.head.log_odds(reading.scores, label)
    scored = []
    for candidates, stage in zip(groups, masking.split(*map(len, groups)), strict=True):
        every = list(itertools.chain(*candidates))
        others = [[place for place in every if place not in own] for own in map(set, candidates)]
        masked = _masked(reading, label, [*candidates, *others, every], stage)
        masked_first = whole - masked[: len(candidates)]
        masked_last = masked[len(candidates) : -1] - masked[-1]
        values = (masked_first + masked_last) / 2
        for places, value in zip(candidates, values.tolist(), strict=True):
            scored += [(place, value / len(places)) for place in places]
    return scored


def by_occlusion(reading: Reading, label: int, progress: Progress) -> ScoredRanges:
    """The fall in the label's log-odds when one content phrase is masked."""
    masked = _masked(reading, label, [[phrase] for phrase in reading.phrases], progress)
    return _scored(reading.phrases, reading.reader.head.log_odds(reading.scores, label) - masked)


def by_lime(reading: Reading, label: int, progress: Progress) -> ScoredRanges:
    """LIME's weight of each word in the label's log-odds, found for one window at a time."""
    affordable = LIME_TOKENS // max(1, reading.masker.tokens(reading.text))
    samples = min(lime.SAMPLES, max(FEWEST_LIME_SAMPLES, affordable))

    def predict(words: list[Range], stage: Progress, hidden: list[tuple[int, ...]]) -> Floats:
        masks = [[words[index] for index in sample] for sample in hidden]
        return _masked(reading, label, masks, stage)

    every = _words(reading)
    scored = []
    for window, stage in _by_window(reading, progress):
        words = [word for word in every if window.start <= word[0] < window.end]
        if words:
            weights = lime.lime_weights(len(words), functools.partial(predict, words, stage), samples, top=len(words))
            scored += [(words[index], weight) for index, weight in weights]
    return scored


def by_attention(reading: Reading, label: int, progress: Progress) -> ScoredRanges:
    """The attention that a word gets, whatever the label."""
    return _scored(_words(reading), _attention(reading))


def by_wd(reading: Reading, label: int, progress: Progress) -> ScoredRanges:
    """The label's score when the word alone is the input."""
    return _scored(_words(reading), _wd(reading, label, progress))


def by_attention_wd(reading: Reading, label: int, progress: Progress) -> ScoredRanges:
    """Attention, with the sign of wd."""
    return _scored(_words(reading), np.copysign(_attention(reading), _wd(reading, label, progress)))


def by_proposed(reading: Reading, label: int, progress: Progress) -> ScoredRanges:
    """Attention, for the tenth of the different words that is highest in wd."""
    spellings = [word.surface for word in reading.words]
    wd = dict(zip(spellings, _wd(reading, label, progress).tolist(), strict=True))
    ranked = sorted(wd, key=lambda spelling: -wd[spelling])
    best = set(ranked[: math.ceil(PROPOSED_SHARE * len(ranked))])
    scored = by_attention(reading, label, progress)
    return [item for item, spelling in zip(scored, spellings, strict=True) if spelling in best]


METHODS = {
    "shapley": ClassifierMethod(by_shapley, additive=True),
    "occlusion": ClassifierMethod(by_occlusion),
    "lime": ClassifierMethod(by_lime, batch_characters=0),
    "attention": ClassifierMethod(by_attention),
    "wd": ClassifierMethod(by_wd),
    "attention-wd": ClassifierMethod(by_attention_wd),
    "proposed": ClassifierMethod(by_proposed),
}


def classifier_method(name: str) -> ClassifierMethod:
    if name not in METHODS:
        raise InputError(f"unknown method {name!r} for a classifier: choose {', '.join(METHODS)}")
    return METHODS[name]


def find_evidence(reading: Reading, method: str, label: int, top: int | None, progress: Progress) -> ScoredRanges:
    """All that the method scores. `shapley` scores few words, so it is told how many are wanted."""
    if method == "shapley":
        return by_shapley(reading, label, progress, max(CANDIDATES, top or 0))
    return classifier_method(method).find(reading, label, progress)


def top_words(text: str, scored: ScoredRanges, method: str, count: int) -> list[tuple[list[Range], float]]:
    """The `count` strongest different words or phrases, each with its places from the strongest down, and its score.

    The score is that of the strongest place or, for an additive method, the places' sum.
    """
    additive = method in METHODS and METHODS[method].additive
    by_spelling: dict[str, ScoredRanges] = defaultdict(list)
    for (start, end), score in sorted(scored, key=lambda item: -item[1]):
        by_spelling[text[start:end]].append(((start, end), score))
    words = []
    for occurrences in by_spelling.values():
        places, scores = zip(*occurrences, strict=True)
        words.append((list(places), sum(scores) if additive else scores[0]))
    return sorted(words, key=lambda word: -word[1])[:count]


def _telling_form(term: Term, wd: dict[str, float]) -> Term:
    """A term with its negation, only if that speaks for the label."""
    if term.bare and wd[term.spelling] < wd[term.bare.spelling] + TELLING_NEGATION:
        return term.bare
    return term


def _candidates_by_wd(reading: Reading, label: int, progress: Progress) -> list[Candidates]:
    """For each window, its likeliest terms: content words first, and then by wd."""
    wd = _alone(reading, label, _spellings(reading.terms), progress)
    terms = [_telling_form(term, wd) for term in reading.terms]
    groups = []
    for window in reading.windows:
        places = defaultdict(list)
        for term in terms:
            if window.start <= term.start < window.end:
                places[term.content, wd[term.spelling], term.spelling].append((term.start, term.end))
        tokens = reading.masker.count(reading.text[window.start : window.end])
        room = CANDIDATES * math.ceil(tokens / CANDIDATE_TOKENS)
        groups.append([places[key] for key in sorted(places, reverse=True)[:room]])
    return groups


def _candidates_by_ngrams(reading: Reading, label: int, fewest: int, progress: Progress) -> Candidates:
    """The whole text's likeliest terms: content words first, and then by what masking costs the linear part."""
    wd = _alone(reading, label, _spellings(term for term in reading.terms if term.bare), progress)
    places = defaultdict(list)
    content = set()
    for term in (_telling_form(term, wd) for term in reading.terms):
        places[term.spelling].append((term.start, term.end))
        if term.content:
            content.add(term.spelling)
    log_odds = reading.reader.head.log_odds(reading.masked_in_ngrams(list(places.values())), label)
    remaining = dict(zip(places, log_odds.tolist(), strict=True))
    candidates: Candidates = []
    room = WINDOW_CANDIDATES * len(reading.windows)
    for spelling in sorted(places, key=lambda spelling: (spelling not in content, remaining[spelling])):
        room -= len(reading.by_window(places[spelling]))
        if len(candidates) >= fewest and (room < 0 or len(candidates) >= MOST_CANDIDATES):
            break
        candidates.append(places[spelling])
    return candidates


def _spellings(terms: Iterable[Term]) -> set[str]:
    return {form.spelling for term in terms for form in (term, term.bare) if form}


def _masked(reading: Reading, label: int, masks: Sequence[list[Range]], progress: Progress) -> Floats:
    return reading.reader.head.log_odds(reading.masked(masks, progress), label)


def _attention(reading: Reading) -> Floats:
    received = reading.attention()
    return np.array([received[start:end].sum() for start, end in _words(reading)])


def _wd(reading: Reading, label: int, progress: Progress) -> Floats:
    wd = _alone(reading, label, {word.surface for word in reading.words}, progress)
    return np.array([wd[word.surface] for word in reading.words])


def _alone(reading: Reading, label: int, spellings: set[str], progress: Progress) -> dict[str, float]:
    ordered = sorted(spellings, key=lambda spelling: (len(spelling), spelling))
    scores = progress.map(lambda some: reading.alone(some)[:, label], ordered, WORDS_AT_ONCE)
    return dict(zip(ordered, scores.tolist(), strict=True))


def _by_window(reading: Reading, progress: Progress) -> Iterator[tuple[Window, Progress]]:
    stages = progress.split(*(window.weight for window in reading.windows))
    return zip(reading.windows, stages, strict=True)


def _words(reading: Reading) -> list[Range]:
    return [(word.start, word.end) for word in reading.words]


def _scored(ranges: Sequence[Range], scores: Floats) -> ScoredRanges:
    return list(zip(ranges, scores.tolist(), strict=True))
