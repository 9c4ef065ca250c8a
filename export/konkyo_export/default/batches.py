"""Serves the arrays of `tensors.py` as padded batches."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from konkyo_export.default.network import Encoder

_POOL = 24  # batches that are sorted by length together


class Ragged:
    """Rows of different lengths, kept end to end."""

    def __init__(self, lengths: Tensor) -> None:
        self.lengths = lengths
        self.starts = lengths.cumsum(0) - lengths

    def cells(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The flat index of each cell of the padded rows, and whether the cell is filled."""
        columns = torch.arange(int(self.lengths[rows].max()))
        filled = columns < self.lengths[rows][..., None]
        return (self.starts[rows][..., None] + columns) * filled, filled

    def spread(self) -> tuple[Tensor, Tensor]:
        """The row and the column of each cell."""
        rows = torch.repeat_interleave(self.lengths)
        return rows, torch.arange(len(rows)) - self.starts[rows]


class Batch(NamedTuple):
    words: Tensor
    phrases: Tensor
    vectors: Tensor
    places: Tensor
    traits: Tensor
    facts: Tensor
    present: Tensor  # pair, side, word
    differs: Tensor
    marked: Tensor  # pair
    target: Tensor
    source: Tensor


class Lessons:
    """All the examples. Call `encode` before asking for batches."""

    def __init__(self, stored: Mapping[str, NDArray[Any]]) -> None:
        arrays = dict(stored)
        self.sources, self.traits, self.facts = (
            tuple(arrays.pop(f"{n}_names").tolist()) for n in ("source", "trait", "fact")
        )
        self.data = data = {
            n: torch.from_numpy(x.astype(np.int64) if x.dtype.kind in "iu" else x) for n, x in arrays.items()
        }

        # Spell each text out as its phrases' words.
        phrases = data["text_phrases"]
        self._phrase_words = Ragged(data["phrase_words"])
        text, place = Ragged(data["text_lengths"]).spread()
        owner, position = Ragged(data["phrase_words"][phrases]).spread()
        self._texts = Ragged(text[owner].bincount())
        self._phrase, self._place = phrases[owner], place[owner]
        self._word = self._phrase_words.starts[self._phrase] + position

        self._pairs = data["example_texts"].view(-1, 2)
        self._sizes = self._texts.lengths[self._pairs]
        self._facts, self._differs = Ragged(self._sizes.prod(1)), Ragged(self._sizes.flatten())

    def of_source(self, name: str) -> Tensor:
        return (self.data["example_source"] == self.sources.index(name)).nonzero()[:, 0]

    @torch.no_grad()
    def encode(self, encoder: Encoder, examples: Tensor | None = None) -> Tensor:
        """Work out the states of the examples' phrases, or of all, and return their mean."""
        tokens, width = Ragged(self.data["phrase_tokens"]), encoder.norm.normalized_shape[0]
        wanted = (
            self._phrase if examples is None else self._phrase[self._texts.cells(self._pairs[examples])[0]]
        ).unique()
        self._word_states = torch.zeros(len(self.data["word_traits"]), width)
        self._phrase_states = torch.zeros(len(tokens.lengths), width)
        for rows in tqdm(wanted[tokens.lengths[wanted].argsort(stable=True)].split(256), "encoding", mininterval=5):
            (cells, filled), (words, has_word) = tokens.cells(rows), self._phrase_words.cells(rows)
            states = encoder(self.data["tokens"][cells], torch.arange(cells.shape[1]).expand_as(cells), filled)
            in_word = (self.data["token_words"][cells] * filled)[:, None] == torch.arange(1, words.shape[1] + 1)[
                :, None
            ]
            means = functional.normalize(torch.cat([filled[:, None], in_word], 1).float(), 1, -1) @ states
            self._phrase_states[rows], self._word_states[words[has_word]] = means[:, 0], means[:, 1:][has_word]
        return self._phrase_states.sum(0) / len(wanted)

    def batch(self, examples: Tensor) -> Batch:
        cells, present = self._texts.cells(self._pairs[examples])
        words, columns = self._word[cells], torch.arange(cells.shape[2])
        grid = (
            self._facts.starts[examples, None, None] + columns[:, None] * self._sizes[examples, 1, None, None] + columns
        )
        real = present[:, 0, :, None] & present[:, 1, None]
        return Batch(
            self._word_states[words],
            self._phrase_states[self._phrase[cells]],
            self.data["word_vectors"][words] * present,
            self._place[cells],
            _bits(self.data["word_traits"][words], len(self.traits)),
            _bits(self.data["facts"][grid * real] * real, len(self.facts)),
            present,
            self.data["word_differs"][self._differs.cells(2 * examples[:, None] + torch.arange(2))[0]] & present,
            *(self.data[f"example_{name}"][examples] for name in ("marked", "target", "source")),
        )

    def schedule(self, shares: Mapping[str, float], steps: int, size: int, seed: int) -> Iterator[Tensor]:
        """Batches of like length, drawn from the sources in the given shares."""
        generator = torch.Generator().manual_seed(seed)
        drawn = []
        for name, share in shares.items():
            if len(own := self.of_source(name)):
                count = round(steps * size * share / sum(shares.values())) + 1
                passes = [own[torch.randperm(len(own), generator=generator)] for _ in range(-(-count // len(own)))]
                drawn.append(torch.cat(passes)[:count])
        examples = torch.cat(drawn)
        for pool in examples[torch.randperm(len(examples), generator=generator)].split(_POOL * size):
            batches = pool[self._sizes[pool].amax(1).argsort(stable=True)].split(size)
            yield from (batches[i] for i in torch.randperm(len(batches), generator=generator))


def _bits(numbers: Tensor, count: int) -> Tensor:
    return (numbers[..., None] >> torch.arange(count) & 1).bool()
