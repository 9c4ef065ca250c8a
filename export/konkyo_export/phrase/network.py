"""The classifier in PyTorch: it aligns the words of two texts, and each word votes on what it found.

An explanation scores many masked variants of one pair. `prepare` works out, once, all that depends on single words
and on pairs of words. In `decide`, a variant only leaves some words out of the sums over them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from konkyo.pairs.scorers.word_table import ENDING_ROWS, SPELLING_FEATURES
from konkyo.text.facts import FACT_NAMES
from konkyo.text.traits import TRAIT_NAMES
from konkyo_export.phrase.attention import HIGHEST, PROBE, Surroundings, attend, phrases_apart
from konkyo_export.phrase.reshaping import other_side, reshape
from konkyo_export.phrase.tally import JUDGED, is_verbatim, tally


@dataclass(frozen=True)
class Shape:
    vector: int = 224
    ending: int = 48
    reading: int = 128  # numbers for a word by itself
    width: int = 96  # for a word in a variant
    channels: int = 24  # for a pair of words
    heads: int = 4
    choices: int = 2  # ways in which a word looks for its partner
    traits: int = len(TRAIT_NAMES)
    facts: int = len(FACT_NAMES)

    @property
    def state(self) -> int:
        return self.vector + SPELLING_FEATURES + self.ending

    @property
    def findings(self) -> int:
        """How many numbers tell a word what it found on the other side."""
        return self.choices * (self.channels + 2 + self.heads + 5) + self.heads + 1


class Prepared(NamedTuple):
    """All that no mask changes. An axis of 1 stands for the variant."""

    vectors: Tensor  # pair, side, word, vector
    own: Tensor  # pair, side, 1, word, width; and so are the next two
    gate: Tensor
    values: Tensor
    denials: Tensor  # pair, side, 1, word
    nearby: Tensor  # pair, side, word, word: whether the first is in the second's phrase or the next
    context: Tensor  # pair, side, head, word, word: weights of attention; and so is the next
    review: Tensor
    near_a: Tensor  # pair, head, word, neighbour
    near_b: Tensor  # pair, head, neighbour, word
    kinship: Tensor  # pair, side, word, word of the other side, channel
    matches: Tensor  # pair, head, word of A, 1, word of B
    powers: Tensor  # pair, side, head, word, word of the other side: the matches to the eighth
    appeal: Tensor  # pair, 1, 1, choice, word of A, word of B
    same_phrase: Tensor  # pair, 1, 1, word of A, word of B


class Judgement(NamedTuple):
    closeness: Tensor  # pair, variant: the log-odds of similar
    meanings: Tensor  # pair, variant, meaning: log-probabilities
    votes: Tensor  # pair, variant, side, word, vote: the log-odds that an unmasked word is extra, and that it clashes


class Tables(nn.Module):
    """What the runtime's `WordTable` looks up. Row 0 of each is zero."""

    def __init__(self, vectors: Tensor, shape: Shape) -> None:
        super().__init__()
        self.vectors = nn.Parameter(vectors.clone())
        self.endings = nn.Parameter(torch.zeros(ENDING_ROWS, shape.ending))

    def forward(self, pieces: Tensor, spelling: Tensor, endings: Tensor) -> Tensor:
        """The states of some words, each with a padded row of pieces and of endings."""
        vectors = functional.embedding_bag(pieces, self.vectors, mode="mean", sparse=True, padding_idx=0)
        suffixes = functional.embedding_bag(endings, self.endings, mode="sum", sparse=True, padding_idx=0)
        return torch.cat([vectors, spelling, suffixes], -1)


class Layer(nn.Module):
    """Updates each word from itself and from what it attended to."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.feed = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, rows: Tensor, attended: Tensor) -> Tensor:
        output: Tensor = self.norm(rows + self.feed(torch.cat([rows, attended.reshape(-1, self.width)], 1)))
        return output


class Comparer(nn.Module):
    """Judges every variant of every pair. Both sides go through the same weights, so their order cannot matter.

    Each word looks for its partner on the other side, by what the two words are and by whether their neighbours match
    too. It then votes that it is extra, or that it clashes. Votes add up, so no amount of shared text dilutes one.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        width, heads, channels = shape.width, shape.heads, shape.channels
        self.dropout = nn.Dropout(0.1)
        self.reading = nn.Sequential(nn.Linear(shape.state + shape.traits, shape.reading), nn.LayerNorm(shape.reading))
        self.project = nn.Linear(shape.reading, 3 * width)
        self.surroundings = Surroundings(shape.reading, heads)
        self.senses = nn.Linear(shape.vector, 2 * heads * 32)
        self.kinship = nn.Sequential(
            nn.Linear(shape.facts + 1 + 2 * heads, 2 * channels),
            nn.ReLU(),
            nn.Linear(2 * channels, channels + heads + shape.choices),
        )
        self.context = nn.Linear(width, width)
        self.context_norm = nn.LayerNorm(width)
        self.likeness = nn.Linear(width, shape.choices * PROBE)
        self.denial = nn.Linear(width, 1)
        self.support = nn.Parameter(torch.full((shape.choices, heads), 0.5))
        self.compare = nn.Sequential(nn.Linear(3 * width + shape.findings, width), nn.ReLU(), nn.LayerNorm(width))
        self.review = Layer(width)
        self.votes = nn.Linear(width, 3)
        self.summarise = nn.Sequential(nn.Linear(4 * width + 8, width), nn.ReLU())
        self.judge = nn.Linear(width, JUDGED)
        self.calibration = nn.Parameter(torch.tensor([1.0, 0.0, 0.0]), requires_grad=False)
        with torch.no_grad():
            self.votes.bias.copy_(torch.tensor([-3.5, -4.0, 0.0]))
            self.denial.weight.mul_(0.1)
            self.denial.bias.zero_()
            self.judge.weight.mul_(0.1)

    def forward(
        self, states: Tensor, places: Tensor, heads: Tensor, traits: Tensor, facts: Tensor, keep: Tensor
    ) -> Judgement:
        return self.decide(self.prepare(states, places, heads, traits, facts), keep)

    def prepare(self, states: Tensor, places: Tensor, heads: Tensor, traits: Tensor, facts: Tensor) -> Prepared:
        """`states`, `traits`, and the `places` of their phrases and of those phrases' `heads`, are (pair, side, word).

        `facts` is (pair, word, word, bit).
        """
        shape = self.shape
        traits, facts = traits.float(), facts[:, None].float()
        words = self.reading(torch.cat([self.dropout(states), traits], -1))
        own, gate, values = self.project(words)[:, :, None].split(shape.width, -1)
        vectors, length, _ = states.split([shape.vector, 1, shape.state - shape.vector - 1], -1)
        kinship, matches, appeal = self._kinship(vectors, length, facts)
        apart = phrases_apart(places)
        near, context, review = self.surroundings(words, places, heads, apart)
        near_a, near_b = near.unbind(1)
        powers = matches.float().square().square().square()
        return Prepared(
            vectors=vectors,
            own=own,
            gate=gate,
            values=values,
            denials=_denials(traits),
            nearby=((apart + 0.5).abs() < 1).float(),
            context=context,
            review=review,
            near_a=near_a,
            near_b=near_b.transpose(-1, -2),
            kinship=kinship,
            matches=matches.permute(0, 2, 3, 1, 4),
            powers=torch.cat([powers, powers.transpose(-1, -2)], 1),
            appeal=appeal[:, None],
            same_phrase=_fact(facts, "SAME_PHRASE")[:, None],
        )

    def decide(self, pair: Prepared, keep: Tensor) -> Judgement:
        """`keep` is (pair, variant, side, word), and 0 where a word is masked."""
        shape = self.shape
        size = shape.width // shape.heads

        # From here on, a tensor starts with (pair, side, variant). One of two words has a single side: A against B.
        keep, columns = keep.transpose(1, 2), keep.permute(0, 2, 3, 1)
        kept = keep[..., None]
        attended = attend(pair.context, pair.values * kept, columns, size)
        x = self.context_norm(pair.own + self.context((pair.gate + attended).relu()))

        structure = _structure(pair, keep, columns)
        support = 4 * self.support @ reshape(structure, 4, -1)
        like_a, like_b = reshape(self.likeness(x), 4, -1, PROBE).split(1, 1)
        likeness = 0.2 * like_a.transpose(3, 4) @ like_b.permute(0, 1, 2, 4, 5, 3)
        odds = (likeness + support.view_as(likeness) + pair.appeal).clamp(max=HIGHEST).exp()

        polarity, agreement = self._polarity(x, pair, keep)
        partner, findings = self._found(odds, structure, pair.kinship, x, polarity, keep)
        best = self._best(pair.powers, columns)
        seen = [x, x * partner, (x - partner).abs(), *findings, best, agreement[..., None] * kept]
        rows = self.compare(torch.cat(seen, -1).view(-1, 3 * shape.width + shape.findings))
        x = self.review(rows, attend(pair.review, rows.view_as(x) * kept, columns, size)).view_as(x)

        votes = self.votes(x).float()
        summed = _unit(keep @ pair.vectors)
        whole = 2 * (summed * other_side(summed)).sum(-1, keepdim=True)
        closeness, meanings = self._verdict(x, votes, torch.cat([whole, agreement], -1), keep, pair.same_phrase)
        return Judgement(closeness, meanings, votes[..., :2].transpose(1, 2))

    def _kinship(self, vectors: Tensor, length: Tensor, facts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each word with each of the other side: features, soft answers to "do they match?", and their appeal."""
        shape = self.shape
        senses = reshape(self.senses(self.dropout(vectors)), 3, 2 * shape.heads, -1).transpose(2, 3)
        plain = _cosines(vectors[:, :, None])
        cosines = torch.cat([plain, _cosines(senses)], 2).permute(0, 1, 3, 4, 2)
        grid = self.kinship(torch.cat([facts, 2 * cosines], -1))
        features, answers = grid.split([shape.channels, shape.heads + shape.choices], -1)

        length_a, length_b = length.split(1, 1)
        longer = (length_a - length_b.transpose(2, 3)).sign()
        directed = torch.stack([longer * _fact(facts, "CONTAINS"), longer], -1)
        forward, backward = torch.cat([features, directed], -1), torch.cat([features, -directed], -1)
        kinship = torch.cat([forward, backward.transpose(2, 3)], 1)

        # Like words match from the first step of training.
        start = 2 * ((_fact(facts, "SAME_WORD") + _fact(facts, "SAME_VALUE"))[:, None] + plain) - 1
        matches, appeal = answers.permute(0, 1, 4, 2, 3).split([shape.heads, shape.choices], 2)
        return kinship, (matches + start).sigmoid(), 2 * appeal + start

    def _polarity(self, x: Tensor, pair: Prepared, keep: Tensor) -> tuple[Tensor, Tensor]:
        """The denials in each word's phrase and the next, as a direction; and whether the whole texts' agree.

        A denial is half a turn, so that two cancel: 不要 agrees with 必要は|ありません. The grammar's denials are a
        start, and the rest (中止, お控えください) are learned.
        """
        turns = math.pi * keep * (pair.denials + 0.2 * self.denial(x).float().squeeze(-1))
        with torch.autocast("cpu", enabled=False):  # an angle needs more digits than bfloat16 has
            nearby = (turns @ pair.nearby)[..., None]
        whole = turns.sum(-1, keepdim=True)
        return torch.cat([nearby.cos(), nearby.sin()], -1), 2 * torch.cos(whole - other_side(whole))

    def _found(
        self, odds: Tensor, structure: Tensor, kinship: Tensor, x: Tensor, polarity: Tensor, keep: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """Each word's first partner; what it has in common with the partners that it chose, and who else chose them."""
        shape = self.shape
        keep_a, keep_b = reshape(keep, 3, 1, 1, -1).split(1, 1)
        odds = odds * (keep_a.transpose(-1, -2) * keep_b)
        both = torch.cat([odds, odds.transpose(-1, -2)], 1)
        totals = both.sum(-1, keepdim=True) + 1
        choice = both / totals  # pair, side, variant, choice, word, word

        by_word = choice.permute(0, 1, 4, 2, 3, 5).flatten(3, 4)
        kin = reshape(by_word @ kinship, 3, -1, shape.choices * (shape.channels + 2)).transpose(2, 3)
        supported = odds.unsqueeze(4) * structure.unsqueeze(3)
        around = torch.cat([supported.sum(-1), supported.sum(-2)], 1).transpose(-1, -2) / totals

        load = choice.sum(-2).clamp(max=3)[..., None]
        position = reshape(keep.cumsum(-1) / (keep.sum(-1, keepdim=True) + 1), 3, 1, -1, 1)
        polarity = polarity[:, :, :, None]
        total = 1 - 1 / totals
        theirs = choice @ other_side(torch.cat([polarity, position], -1))
        their_polarity, their_position = theirs.split([2, 1], -1)
        scalars = [
            4 * around,
            total,
            other_side(load),
            choice @ load,
            2 * (their_polarity * polarity).sum(-1, keepdim=True),
            3 * (their_position - total * position),
        ]
        partner = choice[:, :, :, 0] @ other_side(x)
        return partner, [kin, reshape(torch.cat(scalars, -1).transpose(3, 4), 4, -1)]

    def _best(self, powers: Tensor, columns: Tensor) -> Tensor:
        """About how well each word's best match on the other side does: a norm of a high power is near the maximum."""
        sums = (powers @ other_side(columns)[:, :, None]).float()
        return (2 * (sums + 1e-6).sqrt().sqrt().sqrt()).transpose(2, 4)

    def _verdict(
        self, x: Tensor, votes: Tensor, overall: Tensor, keep: Tensor, same_phrase: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The log-odds of similar, and the log-probability of each meaning."""
        kept = keep[..., None]
        strengths = functional.softplus(votes) * kept
        totals = strengths.sum(3)
        extra, clash, salience = totals.split(1, -1)
        mean = (strengths[..., 2:] * x).sum(3) / (salience + 0.1)
        own = torch.cat([mean, (x * kept).amax(3).relu(), torch.log(1 + totals)], -1)
        judged = self.judge(self.summarise(torch.cat([own, other_side(own), overall], -1))).float()

        verbatim = None if self.training else is_verbatim(same_phrase, keep)
        anything = keep.amax((1, 3))[..., None]
        closeness, meanings = (tally(extra, clash, judged, self.calibration, verbatim) * anything).split([1, 5], -1)
        return closeness.squeeze(2), meanings.log_softmax(-1)


def _denials(traits: Tensor) -> Tensor:
    """Those that the grammar finds."""
    names = "NEGATIVE", "NO", "FORBIDDEN", "DENIED", "HEAD"
    negative, no, forbidden, denied, head = (traits[..., TRAIT_NAMES.index(name)] for name in names)
    return ((negative + no) * (1 - forbidden) + denied * head)[:, :, None]


def _structure(pair: Prepared, keep: Tensor, columns: Tensor) -> Tensor:
    """How well the neighbours of two words match: this is what ties 30cm to 幅, and not to 高さ.

    It is worked out as (pair, head, word, variant, word), so that one product serves all the variants.
    """
    keep_a, keep_b = columns[:, :1], keep[:, 1:]
    matches = pair.matches * (keep_a[..., None] * keep_b[:, :, None])
    from_a = (pair.near_a @ reshape(matches, 3, -1)).view_as(matches)
    from_both = (from_a.flatten(2, 3) @ pair.near_b).view_as(matches)
    totals_a, totals_b = pair.near_a @ keep_a + 1, keep_b @ pair.near_b + 1
    return (from_both / totals_a[..., None] / totals_b[:, :, None]).permute(0, 3, 1, 2, 4)[:, None]


def _fact(facts: Tensor, name: str) -> Tensor:
    return facts[..., FACT_NAMES.index(name)]


def _unit(x: Tensor) -> Tensor:
    return x / torch.sqrt((x * x).sum(-1, keepdim=True) + 1e-3)


def _cosines(x: Tensor) -> Tensor:
    """(pair, side, set, word, number) to (pair, 1, set, word, word)."""
    a, b = torch.split(_unit(x), 1, 1)
    return a @ b.transpose(-1, -2)
