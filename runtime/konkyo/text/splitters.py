"""Splits morphemes into bunsetsu: quickly with a logistic model, or with GiNZA, which taught it."""

import functools
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from konkyo.core.forking import ForkSafeLock
from konkyo.errors import require
from konkyo.text.morphemes import Morpheme

_View = tuple[str, str, str, str]  # a morpheme's surface, lemma, part of speech and form

_EDGE = ("", "", "", "")
_HOPELESS = -500  # by the parts of speech alone, as 40% of gaps are; the words would turn one in 100,000 of those


class Splitter(Protocol):
    def starts(self, morphemes: Sequence[Morpheme]) -> list[bool]:
        """For each morpheme, whether a bunsetsu starts there."""


class FastSplitter:
    """A bunsetsu starts where the weights of a gap's features sum to more than zero."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights
        self._of_setting = functools.lru_cache(maxsize=4096)(self._weigh_setting)  # it holds nobody's words

    @classmethod
    def load(cls, path: Path) -> "FastSplitter":
        return cls(json.loads(path.read_bytes()))

    def starts(self, morphemes: Sequence[Morpheme]) -> list[bool]:
        weight, unknown = self.weights.get, itertools.repeat(0)
        starts = [True]
        for far, left, right, beyond in _gaps(morphemes):
            score = self._of_setting(far[2], left[2], left[3], right[2], beyond[2])
            if score > _HOPELESS:
                score = sum(map(weight, _word_features(far, left, right, beyond), unknown), score)
            starts.append(score > 0)
        return starts

    def _weigh_setting(self, *setting: str) -> float:
        return sum(map(self.weights.get, _setting_features(*setting), itertools.repeat(0)))


def gap_features(morphemes: Sequence[Morpheme]) -> Iterator[tuple[str, ...]]:
    """The features of the gap before each morpheme but the first."""
    for far, left, right, beyond in _gaps(morphemes):
        setting = _setting_features(far[2], left[2], left[3], right[2], beyond[2])
        yield setting + _word_features(far, left, right, beyond)


def _gaps(morphemes: Sequence[Morpheme]) -> Iterator[tuple[_View, _View, _View, _View]]:
    """The two morphemes on each side of each gap."""
    views = [_EDGE, *[(m.surface, m.lemma, _class_of(m.pos), m.pos[5]) for m in morphemes], _EDGE]
    return zip(views, views[1:], views[2:], views[3:], strict=False)


def _word_features(far: _View, left: _View, right: _View, beyond: _View) -> tuple[str, ...]:
    far_text, _, far_pos, _ = far
    left_text, _, left_pos, _ = left
    right_text, right_lemma, right_pos, _ = right
    beyond_text = beyond[0]
    return (
        f"c {left_text}",
        f"d {right_lemma}",
        f"g {left_text} {right_pos}",
        f"h {left_pos} {right_lemma}",
        f"i {left_text} {right_lemma}",
        f"l {far_pos} {left_text} {right_lemma}",
        f"m {far_text} {left_text} {right_pos}",
        f"n {left_text} {right_text} {beyond_text}",
        f"o {right_lemma} {beyond_text}",
    )


def _setting_features(far: str, left: str, left_form: str, right: str, beyond: str) -> tuple[str, ...]:
    """Those of the parts of speech, and of the form before the gap."""
    return (
        f"a {left}",
        f"b {right}",
        f"e {left} {right}",
        f"f {left_form} {right}",
        f"j {far} {left} {right}",
        f"k {left} {right} {beyond}",
    )


@functools.cache
def _class_of(pos: tuple[str, ...]) -> str:
    return "".join(pos[:3])


class GinzaSplitter:
    """Bunsetsu from GiNZA's dependency parser."""

    def __init__(self) -> None:
        self._ginza = require("ginza", "ginza")
        require("ja_ginza", "ginza")
        self._nlp = require("spacy", "ginza").load("ja_ginza")
        self._lock = ForkSafeLock()

    def starts(self, morphemes: Sequence[Morpheme]) -> list[bool]:
        """For each morpheme, whether a bunsetsu starts there."""
        with self._lock:
            return next(self.starts_many([morphemes]))

    def starts_many(self, texts: Iterable[Sequence[Morpheme]]) -> Iterator[list[bool]]:
        inputs = (("".join(m.surface for m in morphemes), morphemes) for morphemes in texts)
        for doc, morphemes in self._nlp.pipe(inputs, as_tuples=True, batch_size=64):
            starts = {span.start_char for span in self._ginza.bunsetu_spans(doc)}
            offsets = itertools.accumulate((len(m.surface) for m in morphemes[:-1]), initial=0)
            yield [offset in starts for offset in offsets]
