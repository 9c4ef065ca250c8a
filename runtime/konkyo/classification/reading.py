"""A text that a classifier has read in windows, and all that a method may ask about it."""

import bisect
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from konkyo.classification.ngrams import NgramModel, NgramReading
from konkyo.classification.words import Term, content_phrases, find_terms
from konkyo.core.arrays import Floats
from konkyo.core.forking import cached_property
from konkyo.core.progress import Progress
from konkyo.core.spans import Range
from konkyo.inference.head import ClassifierHead
from konkyo.inference.masking import Masker, Tokens
from konkyo.inference.transformer import Transformer
from konkyo.knowledge.linking import EntityLink
from konkyo.text.cuts import long_morphemes, stretches
from konkyo.text.morphemes import Morpheme
from konkyo.text.splitters import Splitter

WINDOWS_AT_ONCE = 32  # between two looks at `cancel`


class Window(NamedTuple):
    """The weights of a text's windows sum to 1."""

    start: int
    end: int
    weight: float


def cut_windows(text: str, masker: Masker, tokens: int) -> list[Window]:
    """Windows that cover the text, each of `tokens` at most with the special ones. A text that fits is one window."""
    room = tokens - masker.template.single_overhead
    if masker.tokens(text) <= room and masker.count(text) <= room:
        return [Window(0, len(text), 1.0)]
    ranges, start = [], 0
    while start < len(text):
        end = start + _first_window(text[start:], masker, room)
        ranges.append((start, end))
        start = end
    counts = [masker.count(text[start:end]) for start, end in ranges]
    return [Window(*place, count / sum(counts)) for place, count in zip(ranges, counts, strict=True) if count]


def _first_window(text: str, masker: Masker, room: int) -> int:
    """Its length. Linking is slow, so it is cut by tokens, and cut again only if its entities do not fit as well."""
    limit = room
    while True:
        _, end = next(stretches(text, masker.tokens, limit))
        if limit <= 1 or (count := masker.count(text[:end])) <= room:
            return end
        limit = max(1, min(limit, masker.tokens(text[:end])) * room // count)


def inputs(ids: Sequence[int], masker: Masker) -> list[Tokens]:
    """The model's input for a window's ids. Masks can make a full window longer: then two overlapping ones."""
    room = masker.template.window - masker.template.single_overhead
    starts = np.linspace(0, max(0, len(ids) - room), max(1, math.ceil(len(ids) / room)), dtype=int)
    return [masker.template.single(ids[start : start + room]) for start in starts]


@dataclass(frozen=True)
class Reader:
    """A classifier's model, whose transformer reads `window` tokens at a time. Threads may share it."""

    transformer: Transformer
    head: ClassifierHead
    window: int
    splitter: Splitter
    ngrams: NgramModel | None = None

    def read(self, texts: Sequence[str]) -> list["Reading"]:
        masker = self.transformer.masker()
        windows = [cut_windows(text, masker, self.window) for text in texts]
        parts = [text[w.start : w.end] for text, own in zip(texts, windows, strict=True) for w in own]
        scores = iter(self.score(masker, [masker.ids(part) for part in parts]))
        return [
            Reading(self, masker, text, own, np.array([next(scores) for _ in own]))
            for text, own in zip(texts, windows, strict=True)
        ]

    def score(self, masker: Masker, windows: Sequence[Sequence[int]]) -> list[Floats]:
        """The transformer's part of every label's score, for each window's ids."""
        rows = [inputs(ids, masker) for ids in windows]
        logits = iter(self.transformer.run([row for own in rows for row in own], "logits"))
        weight = self.ngrams.transformer_weight if self.ngrams else 1
        return [weight * self.head.scores(np.mean([next(logits) for _ in own], axis=0)) for own in rows]


@dataclass(frozen=True)
class Reading:
    """The text's scores are the weighted mean of `window_scores`, plus those of its n-grams if the model has any.

    So a mask costs only the windows that it touches.
    """

    reader: Reader
    masker: Masker
    text: str
    windows: Sequence[Window]
    window_scores: Floats

    @cached_property
    def scores(self) -> Floats:
        """The signed score of each label."""
        return self._transformer_scores + self._ngrams.scores() if self._ngrams else self._transformer_scores

    @cached_property
    def words(self) -> list[Morpheme]:
        return [morpheme for morpheme in self._morphemes if not morpheme.blank]

    @cached_property
    def terms(self) -> list[Term]:
        return [term for own in self._terms for term in own]

    @cached_property
    def phrases(self) -> list[Range]:
        return content_phrases(self._terms)

    @cached_property
    def _transformer_scores(self) -> Floats:
        return np.array([window.weight for window in self.windows], np.float32) @ self.window_scores

    @cached_property
    def _ngrams(self) -> NgramReading | None:
        return NgramReading(self.reader.ngrams, self.text) if self.reader.ngrams else None

    @cached_property
    def _terms(self) -> list[list[Term]]:
        return find_terms(self._morphemes, self.reader.splitter)

    @cached_property
    def _morphemes(self) -> list[Morpheme]:
        return long_morphemes(self.text)

    def masked(self, masks: Sequence[Sequence[Range]], progress: Progress | None = None) -> Floats:
        """A row of `scores` for each mask: some ranges that do not overlap, each hidden behind a mask token."""
        sharing = defaultdict(list)  # the masks that hide the same ranges of a window
        for number, mask in enumerate(masks):
            for window, inside in self.by_window(mask).items():
                sharing[window, tuple(sorted(inside))].append(number)
        scores = self.masked_in_ngrams(masks)
        for variants in (progress or Progress()).batches(list(sharing), WINDOWS_AT_ONCE):
            ids = [self.masker.ids(self._part(window), ranges) for window, ranges in variants]
            for (window, ranges), own in zip(variants, self.reader.score(self.masker, ids), strict=True):
                scores[sharing[window, ranges]] += self._change(window, own)
        return scores

    def masked_in_ngrams(self, masks: Sequence[Sequence[Range]]) -> Floats:
        """What `masked` would give if the transformer still saw the whole text. It costs next to nothing."""
        scores = np.tile(self._transformer_scores, (len(masks), 1))
        if self._ngrams:
            for row, mask in zip(scores, masks, strict=True):
                row += self._ngrams.scores(mask)
        return scores

    def alone(self, words: Sequence[str]) -> Floats:
        """A row of scores for each word, as the whole input."""
        scores = np.array(self.reader.score(self.masker, [self.masker.ids(word) for word in words]))
        if self.reader.ngrams:
            scores += [NgramReading(self.reader.ngrams, word).scores() for word in words]
        return scores

    def attention(self) -> Floats:
        """What each character gets, summed over the layers. A token's attention is shared among its characters."""
        received = np.zeros(len(self.text), np.float32)
        transformer, opening = self.reader.transformer, len(self.masker.template.opening)
        rows = [inputs(self.masker.ids(self._part(i)), self.masker)[0] for i in range(len(self.windows))]
        for window, values in zip(self.windows, transformer.run(rows, "attention"), strict=True):
            pieces = transformer.subwords.pieces(self.text[window.start : window.end])
            for (_, start, end), value in zip(pieces, values[opening:], strict=False):
                received[window.start + start : window.start + end] += window.weight * value / max(1, end - start)
        return received

    def without_entities(self) -> Iterator[tuple[EntityLink, Floats]]:
        """Each linked entity, and the scores when the model gets its words but not it."""
        for number, window in enumerate(self.windows):
            part = self._part(number)
            variants = Tokens(tuple(self.masker.ids(part)), 0).without_each_entity()
            found = self.reader.score(self.masker, [tokens.ids for tokens in variants])
            for link, own in zip(self.masker.links(part), found, strict=True):
                scores = self.scores + self._change(number, own)
                yield EntityLink(window.start + link.start, window.start + link.end, link.row), scores

    def by_window(self, mask: Sequence[Range]) -> dict[int, list[Range]]:
        """The ranges in each window that has any, counted from its start."""
        touched = defaultdict(list)
        for start, end in mask:
            first = bisect.bisect_right(self.windows, start, key=lambda window: window.end)
            for i in range(first, bisect.bisect_left(self.windows, end, key=lambda window: window.start)):
                low, high, _ = self.windows[i]
                touched[i].append((max(start, low) - low, min(end, high) - low))
        return touched

    def _part(self, window: int) -> str:
        return self.text[self.windows[window].start : self.windows[window].end]

    def _change(self, window: int, scores: Floats) -> Floats:
        """What the text's scores gain if a window gets these."""
        change: Floats = self.windows[window].weight * (scores - self.window_scores[window])
        return change
