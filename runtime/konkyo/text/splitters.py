"""Splits morphemes into bunsetsu: quickly with a logistic model, or with GiNZA, which taught it."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from konkyo.core.forking import ForkSafeLock
from konkyo.errors import require
from konkyo.text.morphemes import Morpheme

_EDGE = ("", "", "", "")


class Splitter(Protocol):
    def starts(self, morphemes: Sequence[Morpheme]) -> list[bool]:
        """For each morpheme, whether a bunsetsu starts there."""


class FastSplitter:
    """A bunsetsu starts where the weights of a gap's features sum to more than zero."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights

    @classmethod
    def load(cls, path: Path) -> "FastSplitter":
        return cls(json.loads(path.read_bytes()))

    def starts(self, morphemes: Sequence[Morpheme]) -> list[bool]:
        weight, unknown = self.weights.get, itertools.repeat(0)
        return [True] + [sum(map(weight, gap, unknown)) > 0 for gap in gap_features(morphemes)]


def gap_features(morphemes: Sequence[Morpheme]) -> Iterator[tuple[str, ...]]:
    """The features of the gap before each morpheme but the first."""
    views = [_EDGE, *[(m.surface, m.lemma, "".join(m.pos[:3]), m.pos[5]) for m in morphemes], _EDGE]
    for far, left, right, beyond in zip(views, views[1:], views[2:], views[3:], strict=False):
        far_text, _, far_pos, _ = far
        left_text, _, left_pos, left_form = left
        right_text, right_lemma, right_pos, _ = right
        beyond_text, _, beyond_pos, _ = beyond
        yield (
            f"a {left_pos}",
            f"b {right_pos}",
            f"c {left_text}",
            f"d {right_lemma}",
            f"e {left_pos} {right_pos}",
            f"f {left_form} {right_pos}",
            f"g {left_text} {right_pos}",
            f"h {left_pos} {right_lemma}",
            f"i {left_text} {right_lemma}",
            f"j {far_pos} {left_pos} {right_pos}",
            f"k {left_pos} {right_pos} {beyond_pos}",
            f"l {far_pos} {left_text} {right_lemma}",
            f"m {far_text} {left_text} {right_pos}",
            f"n {left_text} {right_text} {beyond_text}",
            f"o {right_lemma} {beyond_text}",
        )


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
