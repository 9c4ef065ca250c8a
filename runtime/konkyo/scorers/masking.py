"""Builds a transformer's input from texts with some ranges masked."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from konkyo.errors import InputError
from konkyo.text.phrases import Range
from konkyo.text.sentence import Sentence

# The ids of a stretch of text, given whether a mask comes right before it.
Encode = Callable[[str, bool], Sequence[int]]


class Tokens(NamedTuple):
    """One input of a model. The first `first_segment` ids have segment id 0."""

    ids: tuple[int, ...]
    first_segment: int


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


class Masker:
    """Builds the variants of one input, and tokenizes what they share only once."""

    def __init__(self, encode: Encode, template: Template) -> None:
        self._encode = functools.cache(encode)
        self.template = template

    def single(self, text: str, ranges: Sequence[Range] = ()) -> Tokens:
        ids = (*self.template.opening, *self.ids(text, ranges), *self.template.closing)
        return self._checked(Tokens(ids, len(ids)), "the masked text" if ranges else "the text")

    def pair(self, a: str, b: str, in_a: Sequence[Range] = (), in_b: Sequence[Range] = ()) -> Tokens:
        first = (*self.template.opening, *self.ids(a, in_a), *self.template.separator)
        ids = (*first, *self.ids(b, in_b), *self.template.closing)
        tokens = Tokens(ids, len(first if self.template.segmented else ids))
        return self._checked(tokens, "the masked pair" if in_a or in_b else "the pair")

    def ids(self, text: str, ranges: Sequence[Range] = ()) -> list[int]:
        """The ids of `text`, with one mask token for each range."""
        # The tokenizer sees only the stretches between the ranges, so no token can straddle one or leak from it.
        ids: list[int] = []
        position = 0
        for start, end in sorted(ranges):
            ids += self._encode(text[position:start], position > 0)
            ids.append(self.template.mask)
            position = end
        ids += self._encode(text[position:], position > 0)
        return ids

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
