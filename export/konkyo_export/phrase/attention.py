"""How the words of one text attend to each other. No mask changes a score, so they are worked out once for a pair."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from konkyo_export.phrase.reshaping import channels_first, reshape

NEVER = -1e4  # a score that exp turns into exactly 0
HIGHEST = 30.0  # a score, so that a sum of their exps cannot overflow
PROBE = 12  # numbers in a query or a key

_WORD_REACH, _PHRASE_REACH = 4, 8  # distances are told apart up to here
_SETS = 3  # of heads


class Attention(NamedTuple):
    """A word never attends to itself, and may attend to nothing."""

    weights: Tensor  # pair, side, 1, head, word, word: the exp of each score
    totals: Tensor  # pair, side, variant, head, word, 1: the sum of those of unmasked words, and 1 for nothing
    size: int  # of one head's values

    def mix(self, values: Tensor) -> Tensor:
        """`values` are 0 for masked words."""
        by_head = reshape(values, 4, -1, self.size).transpose(3, 4)
        return (self.weights @ by_head / self.totals).transpose(3, 4)


class Surroundings(nn.Module):
    """Three sets of heads, whose scores go by the two words, how far apart they are, and how they are tied."""

    def __init__(self, reading: int, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.size = heads, width // heads
        self.probes = nn.Linear(reading, 2 * _SETS * heads * PROBE)
        self.distance = nn.Parameter(_first_distances(_SETS * heads))
        self.tie = nn.Parameter(torch.zeros(4, _SETS * heads))
        with torch.no_grad():
            self.tie[1, 2::4] = self.tie[2, 3::4] = 1

    def forward(self, words: Tensor, places: Tensor, heads: Tensor, apart: Tensor, keep: Tensor) -> list[Attention]:
        """`heads` are the places of the phrases that the words depend on. `keep` is (pair, side, variant, word)."""
        query, key = reshape(self.probes(words), 3, -1, PROBE).transpose(2, 3).split(_SETS * self.heads, 2)
        scores = query @ key.transpose(-1, -2) * PROBE**-0.5 + self._bias(apart, _ties(places, heads))
        weights = scores.clamp(max=HIGHEST).exp()
        totals = keep @ weights.flatten(2, 3).transpose(-1, -2) + 1
        totals = reshape(totals, 3, _SETS * self.heads, -1, 1)
        sets = zip(weights[:, :, None].split(self.heads, 3), totals.split(self.heads, 3), strict=True)
        return [Attention(*own, self.size) for own in sets]

    def _bias(self, apart: Tensor, ties: Tensor) -> Tensor:
        """Words are counted only within neighbouring phrases, so that the length of a masked phrase cannot show."""
        positions = torch.ones_like(apart[0, 0, 0]).cumsum(0)
        steps = _offsets(positions, _WORD_REACH) * (apart.abs() < 1.5)
        distances = len(self.distance)
        distance = apart * (2 * _WORD_REACH + 1) + steps + distances // 2
        itself = torch.zeros_like(self.distance)
        itself[distances // 2] = NEVER
        table = 4 * (self.distance + self.tie[:, None]) + itself
        return channels_first(functional.embedding(distance.long() + ties * distances, table.flatten(0, 1)), 2)


def phrases_apart(places: Tensor) -> Tensor:
    """For each two words, how many phrases later the second is."""
    return _offsets(places.float(), _PHRASE_REACH)


def _offsets(positions: Tensor, reach: int) -> Tensor:
    return (positions.unsqueeze(-2) - positions.unsqueeze(-1)).clamp(-reach, reach)


def _ties(places: Tensor, heads: Tensor) -> Tensor:
    """For each two words: 1 if the second is in the first's head, 2 the other way round, 3 if they share a head."""
    governed = (heads.unsqueeze(-1) == places.unsqueeze(-2)).long()
    siblings = (heads.unsqueeze(-1) == heads.unsqueeze(-2)).long()
    return torch.maximum(governed + 2 * governed.transpose(-1, -2), 3 * siblings)


def _first_distances(heads: int) -> Tensor:
    """Heads start out looking a word or two, or a phrase or two, to either side."""
    phrases = torch.arange(-_PHRASE_REACH, _PHRASE_REACH + 1).repeat_interleave(2 * _WORD_REACH + 1)
    words = torch.arange(-_WORD_REACH, _WORD_REACH + 1).repeat(2 * _PHRASE_REACH + 1)
    steps = torch.where(phrases.abs() > 1, phrases + phrases.sign(), words)
    favoured = torch.tensor([-1, 1, 2, -2]).repeat(heads)[:heads]
    return (0.5 - 0.25 * (steps[:, None] - favoured).abs()).clamp(min=-1.25)
