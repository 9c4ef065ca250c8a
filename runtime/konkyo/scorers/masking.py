"""Builds a transformer's input from texts with some ranges masked."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from konkyo.errors import InputError
from konkyo.knowledge.linking import Link, Linker
from konkyo.text.phrases import Range
from konkyo.text.sentence import Sentence

# The ids of a stretch of text, given whether a mask comes right before it.
Encode = Callable[[str, bool], Sequence[int]]


class Piece(NamedTuple):
    """A token and its place in the text as it was given, in code points."""

    id: int
    start: int
    end: int


class Tokens(NamedTuple):
    """One input of a model. The first `first_segment` ids have segment id 0. An entity's id is -1 - its row."""

    ids: tuple[int, ...]
    first_segment: int

    def without(self, position: int) -> "Tokens":
        return Tokens(
            self.ids[:position] + self.ids[position + 1 :], self.first_segment - (position < self.first_segment)
        )


@dataclass(frozen=True)
class Template:
    """A model reads `opening` A `closing`, or `opening` A `separator` B `closing`, in at most `window` tokens."""

    opening: Sequence[int]
    separator: Sequence[int]
    closing: Sequence[int]
    segmented: bool
    mask: int
    pad: int
    window: int

    @property
    def single_overhead(self) -> int:
        return len(self.opening) + len(self.closing)

    def single(self, ids: Sequence[int]) -> Tokens:
        return Tokens((*self.opening, *ids, *self.closing), len(ids) + self.single_overhead)


class Masker:
    """Builds the variants of one input, and tokenizes what they share only once."""

    def __init__(self, encode: Encode, template: Template, linker: Linker | None = None) -> None:
        self._encode, self._encode_once = functools.cache(encode), encode
        self.links: Callable[[str], Sequence[Link]] = functools.cache(lambda text: linker(text) if linker else ())
        self.template = template

    def single(self, text: str, ranges: Sequence[Range] = ()) -> Tokens:
        return self._checked(self.template.single(self.ids(text, ranges)), "the masked text" if ranges else "the text")

    def pair(self, a: str, b: str, in_a: Sequence[Range] = (), in_b: Sequence[Range] = ()) -> Tokens:
        first = (*self.template.opening, *self.ids(a, in_a), *self.template.separator)
        ids = (*first, *self.ids(b, in_b), *self.template.closing)
        tokens = Tokens(ids, len(first if self.template.segmented else ids))
        return self._checked(tokens, "the masked pair" if in_a or in_b else "the pair")

    def ids(self, text: str, ranges: Sequence[Range] = ()) -> list[int]:
        """The ids of `text`, with one mask token for each range, and then the entities that no range touches."""
        # The tokenizer sees only the stretches between the ranges, so no token can straddle one or leak from it.
        ids: list[int] = []
        position = 0
        for start, end in sorted(ranges):
            ids += self._encode(text[position:start], position > 0)
            ids.append(self.template.mask)
            position = end
        ids += self._encode(text[position:], position > 0)
        return ids + [
            -1 - row for start, end, row in self.links(text) if not any(a < end and start < b for a, b in ranges)
        ]

    def count(self, text: str) -> int:
        """Its tokens and entities."""
        return len(self.ids(text))

    def tokens(self, text: str) -> int:
        """Its tokens alone, which is quicker, and leaves nothing in the caches."""
        return len(self._encode_once(text, False))

    def longest_variant(self, sentence: Sentence) -> list[Range]:
        """The phrase, if any, whose mask makes the sentence longest: a mask can cut a token in two."""
        variants: list[list[Range]] = [[], *([(phrase.start, phrase.end)] for phrase in sentence.phrases)]
        return max(variants, key=lambda ranges: len(self.ids(sentence.text, ranges)))

    def _checked(self, tokens: Tokens, name: str) -> Tokens:
        if len(tokens.ids) > self.template.window:
            raise InputError(
                f"{name} has {len(tokens.ids):,} tokens, and this model reads at most {self.template.window:,}"
            )
        return tokens
