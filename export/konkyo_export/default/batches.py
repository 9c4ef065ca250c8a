"""Serves the arrays of `tensors.py` as padded batches."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from konkyo_export.default.network import Encoder


class Ragged:
    """Rows of different lengths, kept end to end."""

    def __init__(self, lengths: Tensor) -> None:
        self.lengths = lengths
        self.starts = lengths.cumsum(0) - lengths

    def cells(self, rows: Tensor, width: int | None = None) -> tuple[Tensor, Tensor]:
        """The flat index of each cell of the padded rows, and whether the cell is filled."""
        columns = torch.arange(width or int(self.lengths[rows].max()), device=rows.device)
        filled = columns < self.lengths[rows][..., None]
        return (self.starts[rows][..., None] + columns) * filled, filled


class Texts(NamedTuple):
    """A row for each text. Phrases and words are numbered from 1 within it; 0 is padding, or a function word."""

    tokens: Tensor
    positions: Tensor
    token_phrases: Tensor
    token_words: Tensor
    places: Tensor  # the phrase of each word
    traits: Tensor
    vectors: Tensor

    def encode(self, encoder: Encoder) -> tuple[Tensor, Tensor]:
        """For each word, its mean token state and its phrase's."""
        states = encoder(self.tokens, self.positions, self.token_phrases)
        numbers = torch.arange(1, self.places.shape[1] + 1, device=states.device)
        in_word = self.token_words[:, None] == numbers[:, None]
        in_phrase = (self.token_phrases[:, None] == self.places[..., None]) & (self.places[..., None] > 0)
        words, phrases = (functional.normalize(x.float(), 1, -1) @ states for x in (in_word, in_phrase))
        return words.float(), phrases.float()


class Batch(NamedTuple):
    texts: Texts  # a and b alternate
    facts: Tensor
    differs: Tensor
    marked: Tensor
    target: Tensor
    source: Tensor


class Lessons:
    """All the examples, on the device that trains."""

    def __init__(self, path: Path, device: str) -> None:
        with np.load(path) as stored:
            arrays = dict(stored)
        self.sources, self.traits, self.facts = (
            arrays.pop(n).tolist() for n in ("sources", "trait_names", "fact_names")
        )
        self.data = data = {
            name: torch.from_numpy(x.astype(np.int64) if x.dtype.kind in "iu" else x).to(device)
            for name, x in arrays.items()
        }
        self.phrase_tokens, self.phrase_words = Ragged(data["phrase_tokens"]), Ragged(data["phrase_words"])

        # Spell each text out as its phrases' tokens and words.
        phrases, counts = data["text_phrases"], data["text_lengths"]
        text, place = _spread(counts)
        self._token_owner, self._token_position = _spread(data["phrase_tokens"][phrases])
        word_owner, word_position = _spread(data["phrase_words"][phrases])
        self._tokens, self._words = Ragged(text[self._token_owner].bincount()), Ragged(text[word_owner].bincount())
        self._token = self.phrase_tokens.starts[phrases][self._token_owner] + self._token_position
        self._word = self.phrase_words.starts[phrases][word_owner] + word_position
        self._token_place, self._word_place = place[self._token_owner] + 1, place[word_owner] + 1
        words_before = Ragged(data["phrase_words"][phrases]).starts - self._words.starts[text]
        own = data["token_words"][self._token]
        self._token_word = (own + words_before[self._token_owner]) * (own > 0)

        self._pairs = data["example_texts"].view(-1, 2)
        self._sizes = self._words.lengths[self._pairs]
        self._facts, self._differs = Ragged(self._sizes.prod(1)), Ragged(self._sizes.flatten())

    def of_source(self, name: str) -> Tensor:
        return (self.data["example_source"] == self.sources.index(name)).nonzero()[:, 0]

    def texts(self, numbers: Tensor) -> Texts:
        tokens, has_token = self._tokens.cells(numbers)
        words, has_word = self._words.cells(numbers)
        return Texts(
            self.data["tokens"][self._token[tokens]],
            self._token_position[tokens],
            self._token_place[tokens] * has_token,
            self._token_word[tokens] * has_token,
            self._word_place[words] * has_word,
            _bits(self.data["word_traits"][self._word[words]], len(self.traits)),
            self.data["word_vectors"][self._word[words]],
        )

    def batch(self, examples: Tensor) -> Batch:
        texts = self.texts(self._pairs[examples].flatten())
        size = texts.places.shape[1]
        cells, filled = self._differs.cells(torch.stack([2 * examples, 2 * examples + 1], 1), size)
        columns = torch.arange(size, device=examples.device)
        grid = (
            self._facts.starts[examples, None, None] + columns[:, None] * self._sizes[examples, 1, None, None] + columns
        )
        real = filled[:, 0, :, None] & filled[:, 1, None]
        facts = _bits(self.data["facts"][grid * real] * real, len(self.facts))
        marked, target, source = (self.data[f"example_{name}"][examples] for name in ("marked", "target", "source"))
        return Batch(texts, facts, self.data["word_differs"][cells] & filled, marked, target, source)

    def schedule(self, shares: Mapping[str, float], steps: int, size: int, seed: int) -> Iterator[Tensor]:
        """Batches of like length, drawn from the sources in the given shares."""
        generator = torch.Generator().manual_seed(seed)
        drawn = []
        for name, share in shares.items():
            own = self.of_source(name).cpu()
            count = round(steps * size * share / sum(shares.values())) + 1
            passes = [own[torch.randperm(len(own), generator=generator)] for _ in range(-(-count // len(own)))]
            drawn.append(torch.cat(passes)[:count])
        examples = torch.cat(drawn)
        examples = examples[torch.randperm(len(examples), generator=generator)][: steps * size].to(self._pairs.device)
        for pool in examples.split(6 * size):
            batches = pool[self._sizes[pool].amax(1).argsort(stable=True)].split(size)
            yield from (batches[i] for i in torch.randperm(len(batches), generator=generator))


def _spread(lengths: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell of ragged rows, its row and its column."""
    rows = torch.repeat_interleave(lengths)
    return rows, torch.arange(len(rows), device=rows.device) - Ragged(lengths).starts[rows]


def _bits(numbers: Tensor, count: int) -> Tensor:
    return (numbers[..., None] >> torch.arange(count, device=numbers.device) & 1).bool()
