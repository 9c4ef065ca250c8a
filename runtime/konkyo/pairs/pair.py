"""Two analysed texts, and the parts of them that are masked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from konkyo.core.forking import cached_property
from konkyo.core.spans import Range
from konkyo.text.facts import Facts, Vocabulary, with_hidden_counts
from konkyo.text.sentence import Sentence


@dataclass(frozen=True)
class Pair:
    a: Sentence
    b: Sentence
    vocabulary: Vocabulary

    @cached_property
    def facts(self) -> Facts:
        """The `Fact` bits between each word of a and each word of b."""
        return self.vocabulary.facts(self.a.phrases, self.b.phrases)

    @cached_property
    def facts_for_rules(self) -> Facts:
        """`facts`, and those that no model has learned from."""
        return with_hidden_counts(self.facts, self.a.words, self.b.words)


class Mask(NamedTuple):
    """The ranges to hide in each text, in code points. They do not overlap."""

    a: tuple[Range, ...] = ()
    b: tuple[Range, ...] = ()

    @classmethod
    def union(cls, masks: Sequence["Mask"]) -> "Mask":
        return cls(tuple(sorted(r for m in masks for r in m.a)), tuple(sorted(r for m in masks for r in m.b)))
