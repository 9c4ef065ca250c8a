"""The phrase model in PyTorch: a BERT that reads each phrase alone, and a classifier that compares their words."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_NEVER = -1e4  # an attention score that softmax turns into exactly 0
_VERBATIM = 2.5  # the least log-odds of a text against itself, however unlike the training texts it is
_REACH = 4  # distances between words, and between phrases, are told apart up to here


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    traits: tuple[str, ...]
    facts: tuple[str, ...]
    layers: int
    hidden: int
    inner: int
    heads: int = 12
    positions: int = 64
    width: int = 128  # of a word in the classifier
    channels: int = 32  # of a pair of words


class Block(nn.Module):
    """BERT's layer."""

    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.heads, self.width = heads, width
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.up, self.down = nn.Linear(width, inner), nn.Linear(inner, width)
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        shape = x.shape
        q, k, v = (f(x).view(shape[0], shape[1], self.heads, -1) for f in (self.query, self.key, self.value))
        scores = q.transpose(1, 2) @ k.permute(0, 2, 3, 1) * (self.width // self.heads) ** -0.5
        attended = ((scores + bias).softmax(-1) @ v.transpose(1, 2)).transpose(1, 2).reshape(shape)
        x = self.first_norm(x + self.mix(attended))
        output: Tensor = self.second_norm(x + self.down(functional.gelu(self.up(x))))
        return output


class Encoder(nn.Module):
    """A row holds many phrases, and a token attends only to those with its own phrase number."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.tokens = nn.Embedding(shape.vocabulary, shape.hidden)
        self.positions = nn.Embedding(shape.positions, shape.hidden)
        self.norm = nn.LayerNorm(shape.hidden)
        self.blocks = nn.ModuleList(Block(shape.hidden, shape.heads, shape.inner) for _ in range(shape.layers))

    def forward(self, tokens: Tensor, positions: Tensor, phrases: Tensor) -> Tensor:
        x: Tensor = self.norm(self.tokens(tokens) + self.positions(positions.clamp(max=Shape.positions - 1)))
        bias = torch.where(phrases[:, None, :, None] == phrases[:, None, None], 0.0, _NEVER)
        for block in self.blocks:
            x = block(x, bias)
        return x


class Judgement(NamedTuple):
    score: Tensor  # pair, variant
    summary: Tensor  # pair, variant, width
    words: Tensor  # pair, variant, side, word, width


class Comparer(nn.Module):
    """Scores every variant of every pair. Both sides go through the same weights, so their order cannot matter.

    Each word looks for its match on the other side, by what the two words are and by whether their neighbours match
    too. The score is a judgement of the whole, plus support that grows slowly with what is shared, minus a sum of
    conflicts, which no amount of shared text can dilute.
    """

    def __init__(self, shape: Shape, vectors: Tensor) -> None:
        super().__init__()
        width, channels, self.views = shape.width, shape.channels, 4
        self.vectors = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=0)
        self.parts = [shape.hidden, shape.hidden, vectors.shape[1]]
        self.same_phrase_bit = shape.facts.index("SAME_PHRASE")
        self.denial_bits = [shape.traits.index(name) for name in ("NEGATIVE", "NO", "NEGATED", "HEAD")]
        self.dropout = nn.Dropout(0.1)
        self.meaning = nn.Linear(shape.hidden + vectors.shape[1], 2 * width)
        self.reading = nn.Linear(2 * shape.hidden + vectors.shape[1] + len(shape.traits), width)
        self.norm = nn.LayerNorm(width)
        self.kinship = _mlp(len(shape.facts) + 3 + 2 * self.views, channels, channels + self.views)
        self.distance = nn.Embedding((2 * _REACH + 1) ** 2, 3 * self.views)
        self.context = Block(width, self.views, 2 * width)
        self.probes = nn.Linear(width, 3 * width // 2)
        self.denial = nn.Linear(width, 1)
        self.surroundings = nn.Linear(2 * self.views + 2, channels)
        self.choice = nn.Linear(channels, 1)
        self.compare = nn.Sequential(nn.Linear(3 * width + 2 * channels + 2, width), nn.GELU(), nn.LayerNorm(width))
        self.review = Block(width, self.views, 2 * width)
        self.votes = nn.Linear(width, 3)
        self.summarise = nn.Sequential(nn.Linear(4 * width + 4, width), nn.GELU())
        self.judge = nn.Linear(width, 1)
        self.calibration = nn.Linear(1, 1)
        with torch.no_grad():
            steps = (torch.arange(len(self.distance.weight)) // (2 * _REACH + 1) - _REACH)[:, None]
            favoured = torch.tensor([-1, 1, -2, 2] * 3)
            self.distance.weight.copy_(0.5 - 0.25 * (steps - favoured).abs())
            self.votes.bias.copy_(torch.tensor([0.0, 0.0, -3.0]))
            self.denial.weight.mul_(0.1)
            self.denial.bias.zero_()
            self.calibration.weight.fill_(1)
            self.calibration.bias.zero_()
        self.calibration.requires_grad_(False)

    def forward(self, states: Tensor, places: Tensor, traits: Tensor, facts: Tensor, keep: Tensor) -> Judgement:
        """`states` holds each word's mean token state, its phrase's, and its row of `vectors`.

        Inputs are (pair, side, word, ...), but `facts` is (pair, word, word, bit), and `keep` has a variant axis
        after the first.
        """
        words, phrases, static = states.split(self.parts, -1)
        x = self.norm(self.reading(torch.cat([self.dropout(states), traits.float()], -1)))
        kinship, matches = self._kinship(words, phrases, static, facts.float())

        # From here on a row is one side of one variant.
        pairs, variants, _, size = keep.shape
        kept = keep.reshape(-1, size)
        hidden = (1 - kept) * _NEVER
        near, context_bias, review_bias = (self._distances(places, keep) + hidden[:, None, None]).split(self.views, 1)
        x = self.context(x[:, None].expand(-1, variants, -1, -1, -1).flatten(0, 2), context_bias)

        local, overall_polarity = self._polarity(x, traits, keep)
        around = torch.cat([self._surroundings(x, near, matches.unsqueeze(1), keep), local], 1)
        grid = self.surroundings(around.permute(0, 2, 3, 1)).view(pairs, variants, 2, size, size, -1)
        grid = (grid + kinship.unsqueeze(1)).relu().flatten(0, 2)
        choice = _softmax_or_none(2 * self.choice(grid).squeeze(-1) + _other(hidden)[:, None])
        mutual = (choice * _other(choice).transpose(1, 2)).sum(-1, keepdim=True)
        best = (grid * _other(kept)[:, None, :, None]).amax(2)
        chosen, partner = (choice.unsqueeze(2) @ grid).squeeze(2), choice @ _other(x)
        seen = [x, x * partner, (x - partner).abs(), chosen, best, mutual, choice.sum(-1, keepdim=True)]
        x = self.review(self.compare(torch.cat(seen, -1)), review_bias)

        votes = functional.softplus(self.votes(x).float()) * kept.unsqueeze(-1)
        weight, support, conflict = votes.sum(1).view(pairs, variants, 2, 3).unbind(-1)
        mean = (votes[..., :1].transpose(1, 2) @ x).view(pairs, variants, 2, -1) / (weight.unsqueeze(-1) + 0.1)
        peak = (x.relu() * kept.unsqueeze(-1)).amax(1).view(pairs, variants, 2, -1)
        one, two = torch.cat([mean, peak], -1).unbind(2)
        overall = [_overall_cosine(part, keep) for part in (words, phrases, static)]
        summary = self.summarise(torch.cat([one + two, (one - two).abs(), *overall, overall_polarity], -1))
        score = self.judge(summary).float().squeeze(-1) + torch.log(1 + support.sum(-1)) - conflict.sum(-1)
        score = self.calibration.weight[0] * score + self.calibration.bias
        if not self.training:
            score = torch.maximum(score, torch.where(self._verbatim(facts, keep), _VERBATIM, _NEVER))
        return Judgement(score * keep.amax((2, 3)), summary, x.view(pairs, variants, 2, size, -1))

    def _verbatim(self, facts: Tensor, keep: Tensor) -> Tensor:
        """Whether the unmasked words of the two sides are those of the same phrases, in the same order."""
        a, b = (keep.cumsum(-1) * keep).unbind(2)
        in_step = (a.unsqueeze(-1) == b.unsqueeze(-2)) * keep[:, :, 0, :, None]
        matched = (in_step * facts[:, None, :, :, self.same_phrase_bit].float()).sum((2, 3))
        return matched == keep.sum(-1).amax(-1)

    def _kinship(self, words: Tensor, phrases: Tensor, static: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        """What no mask changes: features of each pair of words, and a few soft answers to "do they match?"."""
        learned = self.meaning(self.dropout(torch.cat([words, static], -1)))
        learned = learned.view(words.shape[0], 2, words.shape[2], 2 * self.views, -1).transpose(2, 3)
        cosines = torch.cat(
            [_cosines(x) for x in (words[:, :, None], phrases[:, :, None], static[:, :, None], learned)], 1
        )
        features = self.kinship(torch.cat([facts, 2 * cosines.permute(0, 2, 3, 1)], -1))
        kinship, matches = torch.stack([features, features.transpose(1, 2)], 1).split(
            features.shape[-1] - self.views, -1
        )
        return kinship, matches.sigmoid().permute(0, 1, 4, 2, 3)

    def _distances(self, places: Tensor, keep: Tensor) -> Tensor:
        """Attention biases by how many unmasked words, and how many phrases, lie between two words."""
        words = _offsets(keep.cumsum(-1)) * (2 * _REACH + 1)
        biases: Tensor = self.distance((words + _offsets(places.float()).unsqueeze(1)).long().flatten(0, 2))
        return 4 * biases.permute(0, 3, 1, 2)

    def _surroundings(self, x: Tensor, near: Tensor, matches: Tensor, keep: Tensor) -> Tensor:
        """For each pair of words, how well their neighbours match: this is what ties 30cm to 幅 and not to 高さ."""
        rows, size, _ = x.shape
        probes = self.probes(x).view(rows, size, 3 * self.views, -1).transpose(1, 2)
        query, key, probe = probes.split(self.views, 1)
        index = torch.arange(size, device=x.device)
        itself = torch.where(index[:, None] == index, _NEVER, 0.0)
        neighbours = _softmax_or_none(query @ key.transpose(2, 3) * 0.25 + near + itself)
        reached = neighbours.view(keep.shape[0], keep.shape[1], 2, self.views, size, size) @ matches
        structure = reached.flatten(0, 2) @ _other(neighbours).transpose(2, 3)
        likeness = probe @ _other(probe).transpose(2, 3) * 0.1
        return torch.cat([4 * structure, likeness], 1)

    def _polarity(self, x: Tensor, traits: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
        """Whether denials agree: for each pair of words, with the two words after each; and for the whole texts.

        A denial is half a turn, so that two cancel: 不要 agrees with 必要は|ありません. The grammar's denials are a
        start, and the rest (中止, お控えください) are learned.
        """
        negative, no, negated, head = (traits[..., bit].float() for bit in self.denial_bits)
        grammar = (negative + no + negated * head).unsqueeze(1)
        turns = math.pi * keep * (grammar + 0.2 * self.denial(x).float().view_as(keep))
        counts = keep.cumsum(-1)
        ahead = counts.unsqueeze(-2) - counts.unsqueeze(-1)
        nearby = (((ahead >= 0) & (ahead <= 2)) * turns.unsqueeze(-2)).sum(-1).flatten(0, 2)
        whole = turns.sum(-1).flatten()
        local = torch.cos(nearby.unsqueeze(2) - _other(nearby).unsqueeze(1))
        agreement = torch.cos(whole - _other(whole))
        both = torch.stack([local, agreement[:, None, None].expand_as(local)], 1)
        return 2 * both, 2 * agreement.view_as(keep[..., 0])[..., :1]


def _mlp(inputs: int, inner: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * inner), nn.ReLU(), nn.Linear(2 * inner, outputs))


def _other(x: Tensor) -> Tensor:
    """Each row's opposite side."""
    rows = torch.arange(x.shape[0], device=x.device)
    return x.index_select(0, rows + 1 - 2 * (rows % 2))


def _offsets(positions: Tensor) -> Tensor:
    return (positions.unsqueeze(-2) - positions.unsqueeze(-1)).clamp(-_REACH, _REACH) + _REACH


def _softmax_or_none(scores: Tensor) -> Tensor:
    """A softmax that may also choose nothing, which has the score 0."""
    return torch.cat([scores, torch.zeros_like(scores[..., :1])], -1).softmax(-1)[..., :-1]


def _unit(x: Tensor) -> Tensor:
    return x / torch.sqrt((x * x).sum(-1, keepdim=True) + 1e-6)


def _cosines(x: Tensor) -> Tensor:
    a, b = _unit(x).unbind(1)
    return a @ b.transpose(-1, -2)


def _overall_cosine(states: Tensor, keep: Tensor) -> Tensor:
    a, b = _unit(keep.transpose(1, 2) @ states).unbind(1)
    return 2 * (a * b).sum(-1, keepdim=True)
