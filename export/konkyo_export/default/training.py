"""Trains the classifier on whole pairs and on their masked variants."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from konkyo_export.default.batches import Batch, Lessons
from konkyo_export.default.network import Comparer, Judgement, Shape
from konkyo_export.default.steps import optimise

SHARES = {
    "jsts": 10, "jsick": 1.5, "janli": 1, "written": 48, "close": 5, "specs": 8, "terms": 9, "swaps": 3, "long": 3,
    "declared": 1.5, "same": 2, "unrelated": 2,
}  # fmt: skip
_LOOKED_UP = "SYNONYM", "LISTED_SAME", "LISTED_CONTRAST"


@dataclass(frozen=True)
class Recipe:
    layers: int = 2
    steps: int = 7000
    batch_size: int = 96
    classifier_rate: float = 3e-3
    vector_rate: float = 3e-3
    polishing_steps: int = 900
    polishing_rate: float = 6e-4
    seed: int = 0
    shares: dict[str, float] = field(default_factory=lambda: dict(SHARES))


def train_comparer(comparer: Comparer, shape: Shape, lessons: Lessons, recipe: Recipe, checkpoint: Path) -> None:
    coach = nn.ModuleDict({"differs": nn.Linear(shape.width, 1), "rating": nn.Linear(shape.width, 1)})
    rates = dict.fromkeys((*comparer.children(), coach), recipe.classifier_rate) | {
        comparer.vectors: recipe.vector_rate
    }
    batches = map(lessons.batch, lessons.schedule(recipe.shares, recipe.steps, recipe.batch_size, recipe.seed))
    optimise(rates, batches, recipe.steps, lambda batch: _loss(comparer, coach, batch, lessons), checkpoint)


def polish_comparer(comparer: Comparer, lessons: Lessons, several: Lessons, recipe: Recipe, checkpoint: Path) -> None:
    """Teach that masking one of several differences helps. Verdicts alone leave the score flat once it is low."""

    def loss(batches: tuple[Batch, Batch]) -> Tensor:
        usual, batch = batches
        mended = batch.present & ~batch.differs
        whole, masked = _judge(comparer, batch, batch.present, mended).score.unbind(1)
        still_differs = _cross_entropy(masked, torch.full_like(masked, 0.03))
        graded = _mean(still_differs + (whole - masked + 2).relu(), batch.marked & mended.any(2).all(1))
        return _loss(comparer, None, usual, lessons) + 0.25 * (graded + _cross_entropy(whole, batch.target).mean())

    steps, size = recipe.polishing_steps, recipe.batch_size // 4
    usual = map(lessons.batch, lessons.schedule(recipe.shares, steps, 3 * size, recipe.seed + 1))
    added = map(several.batch, several.schedule({"several": 30, "signs": 1}, steps, size, recipe.seed))
    optimise({comparer: recipe.polishing_rate}, zip(usual, added, strict=False), steps, loss, checkpoint)


@torch.no_grad()
def scores(comparer: Comparer, lessons: Lessons, examples: Tensor) -> Tensor:
    batches = map(lessons.batch, examples.split(32))
    return torch.cat([_judge(comparer, batch, batch.present).score[:, 0] for batch in batches])


def _judge(comparer: Comparer, batch: Batch, *variants: Tensor) -> Judgement:
    states = torch.cat([batch.words, batch.phrases, comparer.vectors(batch.vectors)], -1)
    judgement: Judgement = comparer(states, batch.places, batch.traits, batch.facts, torch.stack(variants, 1).float())
    return judgement


def _loss(comparer: Comparer, coach: nn.ModuleDict | None, batch: Batch, lessons: Lessons) -> Tensor:
    _forget_lookups(batch, lessons)
    # The second variant masks either the marked difference, or a phrase that both sides have.
    shared, has_shared = _shared_phrases(batch, lessons)
    mended = batch.present & ~batch.differs
    mend = batch.differs.any(2).all(1) & mended.any(2).all(1) & (torch.rand_like(batch.target) < 0.5)
    judgement = _judge(
        comparer, batch, batch.present, torch.where(mend[:, None, None], mended, batch.present & ~shared)
    )
    whole, masked = judgement.score.unbind(1)

    verdict = _cross_entropy(whole, batch.target.clamp(0.01, 0.99)).mean()
    repaired = _mean(_cross_entropy(masked, torch.full_like(masked, 0.93)), mend)
    monotone = _mean((masked - whole + 0.15).relu(), has_shared & ~mend)
    loss = verdict + 0.2 * repaired + 0.5 * monotone
    if coach is None:
        return loss

    # Two side tasks give a richer signal than one bit a pair: which words differ, and JSTS's rating.
    guesses = coach["differs"](judgement.words[:, 0])[..., 0]
    pointing = _mean(_cross_entropy(guesses, batch.differs.float()), batch.present & batch.marked[:, None, None])
    errors = coach["rating"](judgement.summary[:, 0])[:, 0] - batch.target.logit(1e-3) / 1.6
    rating = (errors**2 * _from(batch, lessons, "jsts")).mean()
    total: Tensor = loss + 0.7 * pointing + 0.5 * rating
    return total


def _shared_phrases(batch: Batch, lessons: Lessons) -> tuple[Tensor, Tensor]:
    """The words of one random pair of phrases that agree, and whether the example has such a pair."""
    same_phrase, same_word = (batch.facts[..., lessons.facts.index(name)] for name in ("SAME_PHRASE", "SAME_WORD"))
    agree = same_phrase | same_word & batch.marked[:, None, None]
    agree &= ~batch.differs[:, 0, :, None] & ~batch.differs[:, 1, None]
    lots, cell = (torch.rand(agree.shape) * agree).flatten(1).max(1)
    words = torch.stack([cell // agree.shape[2], cell % agree.shape[2]], 1)
    # In JaNLI, the same phrases in other roles are the difference.
    return batch.places == batch.places.gather(2, words[..., None]), (lots > 0) & ~_from(batch, lessons, "janli")


def _forget_lookups(batch: Batch, lessons: Lessons) -> None:
    """Hide the dictionaries' facts at times, mostly in examples made from them, so that the word vectors learn too."""
    forget = torch.rand_like(batch.target) < torch.where(_from(batch, lessons, "terms", "swaps"), 0.75, 0.1)
    for name in _LOOKED_UP:
        batch.facts[..., lessons.facts.index(name)] &= ~forget[:, None, None]


def _from(batch: Batch, lessons: Lessons, *sources: str) -> Tensor:
    return torch.isin(batch.source, torch.tensor([lessons.sources.index(name) for name in sources]))


def _cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(scores, targets, reduction="none")


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)
