"""The one question that every method asks of a model: score this pair with these spans masked."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from konkyo.engine import Floats
from konkyo.pair import Pair
from konkyo.text.phrases import Range
from konkyo.text.sentence import Sentence


class Mask(NamedTuple):
    """The ranges to hide in each text, in code points. They do not overlap."""

    a: tuple[Range, ...] = ()
    b: tuple[Range, ...] = ()

    @classmethod
    def union(cls, masks: Sequence["Mask"]) -> "Mask":
        return cls(tuple(sorted(r for m in masks for r in m.a)), tuple(sorted(r for m in masks for r in m.b)))


class Scorer(Protocol):
    """A pair model. Threads may share it, and no answer depends on what else is in the call."""

    @property
    def chance_cosine(self) -> float:
        """The cosine that `embed` gives to phrases that have nothing to do with each other."""

    def check(self, pair: Pair) -> None:
        """Raise an InputError if the pair does not fit the model, before it can spoil a batch."""

    def forget(self) -> None:
        """Empty the cache of phrases."""

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        """For each sentence, one unit vector for each of its phrases."""

    def score(self, questions: Sequence[tuple[Pair, Sequence[Mask]]]) -> list[Floats]:
        """For each pair, the log-odds of similar under each of its masks."""
