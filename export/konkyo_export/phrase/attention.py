"""How the words of one text attend to each other. No mask changes a score, so they are worked out once for a pair."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from konkyo_export.phrase.reshaping import reshape

NEVER = -1e4  # a score that exp turns into exactly 0
HIGHEST = 30.0  # a score, so that a sum of their exps cannot overflow
PROBE = 12  # numbers in a query or a key

_WORD_REACH, _PHRASE_REACH = 4, 8  # distances are told apart up to here
_SETS = 3  # of heads


def attend(weights: Tensor, values: Tensor, keep: Tensor, size: int) -> Tensor:
    """What each word gathers from the unmasked others. It may also attend to nothing, which weighs 1.

    `weights` is one set of `Surroundings`, `keep` is (pair, side, word, variant), and `values` is (pair, side, variant,
    word, width), 0 for masked words. With the variants side by side, a head of `size` values takes one product.
    """
    by_head = reshape(values, 4, -1, size).permute(0, 1, 4, 3, 2, 5)
    sums = reshape(weights @ reshape(by_head, 4, -1), 4, -1, size)
    totals = weights @ keep[:, :, None] + 1
    return reshape((sums / totals[..., None]).permute(0, 1, 4, 3, 2, 5), 4, -1)


class Surroundings(nn.Module):
    """Three sets of heads, whose scores go by the two words, how far apart they are, and how they are tied."""

    def __init__(self, reading: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.probes = nn.Linear(reading, 2 * _SETS * heads * PROBE)
        self.distance = nn.Parameter(_first_distances(_SETS * heads))
        self.tie = nn.Parameter(torch.zeros(4, _SETS * heads))
        with torch.no_grad():
            self.tie[1, 2::4] = self.tie[2, 3::4] = 1

    def forward(self, words: Tensor, places: Tensor, heads: Tensor, apart: Tensor) -> tuple[Tensor, ...]:
        """The exp of each score, as (pair, side, head, word, word) for each set. A word never attends to itself.

        `heads` are the places of the phrases that the words depend on.
        """
        query, key = reshape(self.probes(words), 3, -1, PROBE).split(_SETS * self.heads, 3)
        scores = query.transpose(2, 3) @ key.permute(0, 1, 3, 4, 2) * PROBE**-0.5
        scores = scores + self._bias(apart, _ties(places, heads))
        return tuple(scores.clamp(max=HIGHEST).exp().split(self.heads, 2))

    def _bias(self, apart: Tensor, ties: Tensor) -> Tensor:
        """Words are counted only within neighbouring phrases, so that the length of a masked phrase cannot show."""
        positions = torch.arange(apart.size(2), dtype=apart.dtype)
        steps = _offsets(positions, _WORD_REACH) * (apart.abs() < 1.5)
        distances = len(self.distance)
        distance = apart * (2 * _WORD_REACH + 1) + steps + distances // 2
        itself = torch.zeros_like(self.distance)
        itself[distances // 2] = NEVER
        table = 4 * (self.distance + self.tie[:, None]) + itself
        return functional.embedding(distance.long() + ties * distances, table.flatten(0, 1)).permute(0, 1, 4, 2, 3)


def phrases_apart(places: Tensor) -> Tensor:
    """For each two words, how many phrases later the second is."""
    return _offsets(places.float(), _PHRASE_REACH)


def _offsets(positions: Tensor, reach: int) -> Tensor:
    return (positions.unsqueeze(-2) - positions.unsqueeze(-1)).clamp(-reach, reach)


def _ties(places: Tensor, heads: Tensor) -> Tensor:
    """For each two words: 1 if the second is in the first's head, 2 the other way round, 3 if they share a head."""
    own = heads.unsqueeze(-1)
    governed = (own == places.unsqueeze(-2)).long()
    siblings = (own == heads.unsqueeze(-2)).long()
    return torch.maximum(governed + 2 * governed.transpose(-1, -2), 3 * siblings)


def _first_distances(heads: int) -> Tensor:
    """Heads start out looking a word or two, or a phrase or two, to either side."""
    phrases = torch.arange(-_PHRASE_REACH, _PHRASE_REACH + 1).repeat_interleave(2 * _WORD_REACH + 1)
    words = torch.arange(-_WORD_REACH, _WORD_REACH + 1).repeat(2 * _PHRASE_REACH + 1)
    steps = torch.where(phrases.abs() > 1, phrases + phrases.sign(), words)
    favoured = torch.tensor([-1, 1, 2, -2]).repeat(heads)[:heads]
    return (0.5 - 0.25 * (steps[:, None] - favoured).abs()).clamp(min=-1.25)
