"""Ways to rank a text's words or phrases as evidence for a label. Each gives ranges with their scores."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np

from konkyo.classification.reading import Reading
from konkyo.classification.windows import Window
from konkyo.engine import Floats
from konkyo.errors import InputError
from konkyo.methods import lime
from konkyo.progress import TOTAL, Progress
from konkyo.text.phrases import Range

Method = Literal["shapley", "occlusion", "lime", "attention", "wd", "attention-wd", "proposed"]
Scored = list[tuple[Range, float]]

DEFAULT_METHOD: Method = "shapley"
AT_ONCE = 32  # variants between two looks at `cancel`
PROPOSED_SHARE = 0.1
CANDIDATES = 12  # in a window, for `shapley`
CANDIDATE_TOKENS = 128  # a longer window has more of them
TELLING_NEGATION = 1.0  # what a negation must add to its word's wd, to be part of the evidence
LIME_TOKENS = 100_000  # what LIME's samples of one text may cost in all
FEWEST_LIME_SAMPLES = 100


def by_shapley(reading: Reading, label: int, progress: Progress) -> Scored:
    """An estimate of each likely term's Shapley value in the label's log-odds, shared among its places in a window.

    It is the mean of the fall from masking the term first of its window's candidates, and from masking it last.
    """
    spellings = {form.spelling for term in reading.terms for form in (term, term.bare) if form}
    wd = _alone(reading, label, spellings, progress, TOTAL // 10)
    terms = [t.bare if t.bare and wd[t.spelling] < wd[t.bare.spelling] + TELLING_NEGATION else t for t in reading.terms]
    whole, scored = reading.reader.head.log_odds(reading.scores, label), []
    for window, share in _with_shares(reading.windows, TOTAL - TOTAL // 10):
        places = defaultdict(list)
        for term in terms:
            if window.start <= term.start < window.end:
                places[term.content, wd[term.spelling], term.spelling].append((term.start, term.end))
        room = CANDIDATES * math.ceil(reading.masker.count(reading.text[window.start : window.end]) / CANDIDATE_TOKENS)
        if not (candidates := [places[key] for key in sorted(places, reverse=True)[:room]]):
            continue
        every = [place for own in candidates for place in own]
        others = [[place for place in every if place not in own] for own in candidates]
        masked = _masked(reading, label, [*candidates, *others, every], progress, share)
        first, last = whole - masked[: len(candidates)], masked[len(candidates) : -1] - masked[-1]
        values = ((first + last) / 2).tolist()
        scored += [(place, value / len(own)) for own, value in zip(candidates, values, strict=True) for place in own]
    return scored


def by_occlusion(reading: Reading, label: int, progress: Progress) -> Scored:
    """The fall in the label's log-odds when one content phrase is masked."""
    masked = _masked(reading, label, [[phrase] for phrase in reading.phrases], progress, TOTAL)
    return _scored(reading.phrases, reading.reader.head.log_odds(reading.scores, label) - masked)


def by_lime(reading: Reading, label: int, progress: Progress) -> Scored:
    """LIME's weight of each word in the label's log-odds, found for one window at a time."""
    samples = min(lime.SAMPLES, max(FEWEST_LIME_SAMPLES, LIME_TOKENS // max(1, reading.masker.tokens(reading.text))))

    def predict(words: list[Range], share: int, hidden: list[tuple[int, ...]]) -> Floats:
        return _masked(reading, label, [[words[i] for i in sample] for sample in hidden], progress, share)

    scored, every = [], _words(reading)
    for window, share in _with_shares(reading.windows, TOTAL):
        if words := [word for word in every if window.start <= word[0] < window.end]:
            weights = lime.lime_weights(len(words), functools.partial(predict, words, share), samples, top=len(words))
            scored += [(words[i], weight) for i, weight in weights]
    return scored


def by_attention(reading: Reading, label: int, progress: Progress) -> Scored:
    """The attention that a word gets, whatever the label."""
    return _scored(_words(reading), _attention(reading))


def by_wd(reading: Reading, label: int, progress: Progress) -> Scored:
    """The label's score when the word alone is the input."""
    return _scored(_words(reading), _wd(reading, label, progress))


def by_attention_wd(reading: Reading, label: int, progress: Progress) -> Scored:
    """Attention, with the sign of wd."""
    return _scored(_words(reading), np.copysign(_attention(reading), _wd(reading, label, progress)))


def by_proposed(reading: Reading, label: int, progress: Progress) -> Scored:
    """Attention, for the tenth of the different words that is highest in wd."""
    spellings = [word.surface for word in reading.words]
    wd = dict(zip(spellings, _wd(reading, label, progress).tolist(), strict=True))
    best = set(sorted(wd, key=lambda spelling: -wd[spelling])[: math.ceil(PROPOSED_SHARE * len(wd))])
    scored = by_attention(reading, label, progress)
    return [item for item, spelling in zip(scored, spellings, strict=True) if spelling in best]


METHODS: dict[str, Callable[[Reading, int, Progress], Scored]] = {
    "shapley": by_shapley,
    "occlusion": by_occlusion,
    "lime": by_lime,
    "attention": by_attention,
    "wd": by_wd,
    "attention-wd": by_attention_wd,
    "proposed": by_proposed,
}


def top_words(text: str, scored: Scored, method: str, count: int) -> list[tuple[list[Range], float]]:
    """The `count` strongest different words or phrases, each with its places from the strongest down, and its score.

    The score is that of the strongest place. `shapley` shares a word's value out, so there it is the places' sum.
    """
    words: dict[str, Scored] = defaultdict(list)
    for place, score in sorted(scored, key=lambda item: -item[1]):
        words[text[slice(*place)]].append((place, score))
    found = [
        ([place for place, _ in own], sum(score for _, score in own) if method == "shapley" else own[0][1])
        for own in words.values()
    ]
    return sorted(found, key=lambda word: -word[1])[:count]


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"unknown method {method!r} for a classifier: choose {', '.join(METHODS)}")


def _masked(reading: Reading, label: int, masks: Sequence[list[Range]], progress: Progress, share: int) -> Floats:
    steps, log_odds = progress.batches(masks, AT_ONCE, share), reading.reader.head.log_odds
    return np.array([value for step in steps for value in log_odds(reading.masked(step), label)])


def _attention(reading: Reading) -> Floats:
    received = reading.attention()
    return np.array([received[start:end].sum() for start, end in _words(reading)])


def _wd(reading: Reading, label: int, progress: Progress) -> Floats:
    wd = _alone(reading, label, {word.surface for word in reading.words}, progress, TOTAL)
    return np.array([wd[word.surface] for word in reading.words])


def _alone(reading: Reading, label: int, spellings: set[str], progress: Progress, share: int) -> dict[str, float]:
    ordered = sorted(spellings, key=lambda spelling: (len(spelling), spelling))
    steps = progress.batches(ordered, 8 * AT_ONCE, share)
    return dict(zip(ordered, (float(row[label]) for step in steps for row in reading.alone(step)), strict=True))


def _with_shares(windows: Sequence[Window], total: int) -> Iterator[tuple[Window, int]]:
    """Each window with its share of the progress."""
    return zip(windows, np.diff(np.linspace(0, total, len(windows) + 1, dtype=int)).tolist(), strict=True)


def _words(reading: Reading) -> list[Range]:
    return [(word.start, word.end) for word in reading.words]


def _scored(ranges: Sequence[Range], scores: Floats) -> Scored:
    return list(zip(ranges, scores.tolist(), strict=True))
