"""Trains the classifier on whole pairs and on their masked variants."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from konkyo.text.facts import FACT_NAMES
from konkyo_export.phrase.network import Comparer, Judgement, Shape, Tables
from konkyo_export.phrase.optimiser import optimise
from konkyo_export.phrase.tensors import Batch, Dataset, Shares

_LOOKED_UP = [FACT_NAMES.index(name) for name in ("SYNONYM", "LISTED_SAME", "LISTED_CONTRAST")]
_MASKING_EVERY = 3  # batches; the others have no masked variant, and take half the time
_SMALL_EDIT_COST = 2.0
_SMOOTHING = 0.004  # how well any meaning accounts for any label


@dataclass(frozen=True)
class Schedule:
    steps: int = 38_000
    batch_size: int = 96
    rate: float = 3e-3
    table_rate: float = 4e-3
    seed: int = 0


class Network(nn.Module):
    """The tables and the classifier together."""

    def __init__(self, vectors: Tensor, shape: Shape) -> None:
        super().__init__()
        self.tables = Tables(vectors, shape)
        self.comparer = Comparer(shape)

    def forward(self, batch: Batch, *variants: Tensor) -> Judgement:
        """Each variant says which words are kept."""
        words = self.tables(batch.pieces, batch.spelling, batch.endings)
        states = words.new_zeros(*batch.present.shape, words.shape[-1]).index_put([batch.present], words)
        keep = torch.stack(variants, 1).float()
        judgement: Judgement = self.comparer(states, batch.places, batch.heads, batch.traits, batch.facts, keep)
        return judgement


def train(
    network: Network,
    dataset: Dataset,
    shares: Shares,
    forgetting: Mapping[str, float],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """`forgetting` is how often a source's examples lose the dictionaries' facts, so that the vectors learn too."""
    chances = torch.tensor([forgetting.get(name, 0.15) for name in dataset.sources])

    def loss(step: int, examples: Tensor) -> Tensor:
        batch = dataset.batch(examples)
        forgets = torch.rand(len(examples)) < chances[batch.source]
        for fact in _LOOKED_UP:
            batch.facts[forgets, :, :, fact] = 0
        if step % _MASKING_EVERY:
            return _label_loss(network(batch, batch.present), batch)
        return _masking_loss(network, batch)

    batches = dataset.schedule(shares, schedule.steps, schedule.batch_size, schedule.seed)
    rates = schedule.rate, schedule.table_rate
    optimise(network.comparer, network.tables, rates, batches, schedule.steps, loss, checkpoint)


@torch.no_grad()
def predict(network: Network, dataset: Dataset, examples: Tensor) -> tuple[Tensor, Tensor]:
    """The log-odds of similar, and the log-probabilities of the meanings."""
    batches = map(dataset.batch, examples.split(32))
    judgements = [network.eval()(batch, batch.present) for batch in batches]
    return torch.cat([j.closeness[:, 0] for j in judgements]), torch.cat([j.meanings[:, 0] for j in judgements])


def calibrate(network: Network, dataset: Dataset, labelled: Tensor, rated: Tensor, caution: float) -> None:
    """Fit the classifier's few last numbers: the meanings to the labelled examples, and closeness to the rated.

    The log-odds of same are not fitted but lowered by `caution`, since a fit would take both errors for equally bad.
    """
    network.eval().requires_grad_(False)
    network.comparer.calibration[1] = -caution
    calibration = network.comparer.calibration.requires_grad_()
    optimiser = torch.optim.LBFGS([calibration], max_iter=12, line_search_fn="strong_wolfe")
    of_meanings = [dataset.batch(examples) for examples in dataset.by_length(labelled).split(64)]
    of_closeness = dataset.batch(rated)

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = _cross_entropy(
            network(of_closeness, of_closeness.present).closeness[:, 0], of_closeness.closeness
        ).mean()
        for batch in of_meanings:
            total = total + _meaning_loss(network(batch, batch.present), batch).sum() / len(labelled)
        total.backward()
        assert calibration.grad is not None
        calibration.grad[1] = 0
        return total

    optimiser.step(loss)
    calibration.requires_grad_(False)


def _meaning_loss(judgement: Judgement, batch: Batch) -> Tensor:
    return -torch.logsumexp(judgement.meanings[:, 0] + torch.log(batch.label + _SMOOTHING), -1)


def _label_loss(judgement: Judgement, batch: Batch) -> Tensor:
    """Of the first variant, which is the whole pair."""
    meaning = (_meaning_loss(judgement, batch) * _costs(batch)).mean()
    rated = ~batch.closeness.isnan()
    closeness = (_cross_entropy(judgement.closeness[:, 0], batch.closeness.nan_to_num()) * rated).mean()
    # Where the differences are marked, no other word may vote.
    innocent = batch.present & ~batch.differs & batch.marked[:, None, None]
    votes = functional.softplus(judgement.votes[:, 0]).sum(-1)
    stray = (votes * innocent).sum((1, 2)).log1p().mean()
    # And each of several must have votes of its own, though one would settle the meaning.
    several = batch.first.flatten(1).any(1)
    silent = torch.zeros(())
    for marks in (batch.first, batch.differs & ~batch.first):
        total = (votes * marks).sum((1, 2))
        silent = silent - (torch.log(1.02 - torch.exp(-total)) * (several & marks.flatten(1).any(1))).mean()
    return meaning + 0.7 * closeness + 0.3 * stray + 0.5 * silent


def _costs(batch: Batch) -> Tensor:
    """A difference counts for more the more of the two texts is word for word: a small edit is the easiest to miss."""
    same_word = batch.facts[..., FACT_NAMES.index("SAME_WORD")]
    verbatim = (same_word.amax(1).sum(1) + same_word.amax(2).sum(1)) / batch.present.sum((1, 2))
    return 1 + _SMALL_EDIT_COST * verbatim * (batch.label[:, 0] == 0)


def _masking_loss(network: Network, batch: Batch) -> Tensor:
    """What the evidence needs of the second variant.

    Without its differences a pair is similar, without one of several it is closer, and without a phrase that both
    sides have it is no closer.
    """
    several = _leaves_a_pair(batch, batch.first) & (batch.differs & ~batch.first).flatten(1).any(1)
    mends = _leaves_a_pair(batch, batch.differs) & ~several & (torch.rand(len(several)) < 0.6)
    shared, has_shared = _shared_phrases(batch)
    hidden = torch.where(mends[:, None, None], batch.differs, shared)
    hidden = torch.where(several[:, None, None], batch.first, hidden)
    judgement = network(batch, batch.present, batch.present & ~hidden)
    whole, masked = judgement.closeness.unbind(1)
    repaired = _cross_entropy(masked, torch.full_like(masked, 0.95)) * mends
    graded = ((whole - masked + 1.5).relu() + _cross_entropy(masked, torch.full_like(masked, 0.08))) * several
    monotone = (masked - whole + 0.1).relu() * (has_shared & ~mends & ~several)
    total: Tensor = _label_loss(judgement, batch) + 0.5 * (repaired + graded + monotone).mean()
    return total


def _leaves_a_pair(batch: Batch, marks: Tensor) -> Tensor:
    """Whether masking the marked phrases takes a difference away and no more.

    It does not where one side alone is marked, and a marked word is on the other side too, as 損害 is in 間接損害.
    """
    sides = marks.any(2)
    same = batch.facts[..., FACT_NAMES.index("SAME_WORD")] > 0
    shares_a_word = (same & (marks[:, 0, :, None] | marks[:, 1, None])).flatten(1).any(1)
    something_left = (batch.present & ~marks).any(2).all(1)
    return something_left & (sides.all(1) | (sides.any(1) & ~shares_a_word))


def _shared_phrases(batch: Batch) -> tuple[Tensor, Tensor]:
    """The words of one random phrase that both sides have, and whether the example has one."""
    agree = batch.facts[..., FACT_NAMES.index("SAME_PHRASE")] > 0
    agree &= ~batch.differs[:, 0, :, None] & ~batch.differs[:, 1, None]
    lots, cell = (torch.rand(agree.shape) * agree).flatten(1).max(1)
    words = torch.stack([cell // agree.shape[2], cell % agree.shape[2]], 1)
    return batch.places == batch.places.gather(2, words[..., None]), lots > 0


def _cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores, targets, reduction="none")
