"""Fine-tunes the encoder and the classifier together, on whole pairs and on their masked variants."""

import copy
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from konkyo_export.default.batches import Batch, Lessons
from konkyo_export.default.network import Comparer, Encoder, Judgement, Shape
from konkyo_export.default.steps import optimise

SHARES = {
    "jsts": 12, "jsick": 1.5, "janli": 1, "written": 40, "close": 5, "specs": 7, "terms": 16, "swaps": 3, "long": 5,
    "declared": 1.5, "same": 2, "unrelated": 2,
}  # fmt: skip
_LOOKED_UP = "SYNONYM", "LISTED_SAME", "LISTED_CONTRAST"


@dataclass(frozen=True)
class Recipe:
    layers: int = 4
    distillation_steps: int = 2000
    distillation_batch_size: int = 1024
    steps: int = 3000
    batch_size: int = 384
    encoder_rate: float = 1e-4
    classifier_rate: float = 2e-3
    anchor: float = 1.0
    caption_weight: float = 1.0
    seed: int = 0
    shares: dict[str, float] = field(default_factory=lambda: dict(SHARES))


class PhraseNetwork(nn.Module):
    def __init__(self, shape: Shape, vectors: Tensor) -> None:
        super().__init__()
        self.encoder = Encoder(shape)
        self.comparer = Comparer(shape, vectors)
        self.coach = nn.ModuleDict({"differs": nn.Linear(shape.width, 1), "rating": nn.Linear(shape.width, 1)})

    def judge(self, batch: Batch, states: tuple[Tensor, Tensor], keep: Tensor) -> Judgement:
        inputs = (*states, batch.texts.vectors, batch.texts.places, batch.texts.traits)
        judgement: Judgement = self.comparer(*(x.unflatten(0, (-1, 2)) for x in inputs), batch.facts, keep.float())
        return judgement

    @torch.no_grad()
    def scores(self, lessons: Lessons, examples: Tensor) -> Tensor:
        batches = map(lessons.batch, examples.split(64))
        return torch.cat(
            [self.judge(b, b.texts.encode(self.encoder), _present(b)[:, None]).score[:, 0] for b in batches]
        )


def fine_tune(network: PhraseNetwork, lessons: Lessons, recipe: Recipe, checkpoint: Path) -> None:
    anchor = copy.deepcopy(network.encoder).eval().requires_grad_(False)

    def loss(examples: Tensor) -> Tensor:
        batch = _forget_lookups(lessons.batch(examples), lessons)
        states = batch.texts.encode(network.encoder)
        # Fine-tuning alone would cost the encoder what it knows of the words that no example has.
        drift = [
            1 - functional.cosine_similarity(x, y, -1) for x, y in zip(states, batch.texts.encode(anchor), strict=True)
        ]
        return _loss(network, batch, states, lessons, recipe) + recipe.anchor * _mean(
            drift[0] + drift[1], batch.texts.places > 0
        )

    rates = {
        network.encoder: recipe.encoder_rate,
        network.comparer: recipe.classifier_rate,
        network.coach: recipe.classifier_rate,
    }
    batches = lessons.schedule(recipe.shares, recipe.steps, recipe.batch_size, recipe.seed)
    optimise(network, rates, batches, recipe.steps, loss, checkpoint)


def _loss(
    network: PhraseNetwork, batch: Batch, states: tuple[Tensor, Tensor], lessons: Lessons, recipe: Recipe
) -> Tensor:
    present = _present(batch)
    shared, has_shared = _shared_phrases(batch, lessons)
    mended = present & ~batch.differs
    judgement = network.judge(batch, states, torch.stack([present, mended, present & ~shared], 1))
    whole, without_difference, without_shared = judgement.score.unbind(1)
    captions = batch.source == lessons.sources.index("jsts")
    cross_entropy = functional.binary_cross_entropy_with_logits

    target = batch.target.clamp(0.01, 0.99)
    verdict = (
        cross_entropy(whole, target, reduction="none") * torch.where(captions, recipe.caption_weight, 1.0)
    ).mean()
    # With its marked difference masked, a pair is similar; with a phrase that both sides have masked, it is less so.
    repaired = cross_entropy(without_difference, torch.full_like(whole, 0.93), reduction="none")
    repaired = _mean(repaired, batch.differs.any(2).all(1) & mended.any(2).all(1))
    monotone = _mean((without_shared - whole + 0.15).relu(), has_shared)
    # Two side tasks, for a richer signal than one bit a pair: which words differ, and JSTS's rating.
    guess = network.coach["differs"](judgement.words[:, 0]).float()[..., 0]
    pointing = _mean(
        cross_entropy(guess, batch.differs.float(), reduction="none"), present & batch.marked[:, None, None]
    )
    rating = network.coach["rating"](judgement.summary[:, 0]).float()[:, 0]
    rated = ((rating - batch.target.logit(1e-3) / 1.6) ** 2 * captions).mean() * recipe.caption_weight
    return verdict + 0.2 * repaired + 0.5 * monotone + 0.7 * pointing + 0.5 * rated


def _present(batch: Batch) -> Tensor:
    return batch.texts.places.unflatten(0, (-1, 2)) > 0


def _shared_phrases(batch: Batch, lessons: Lessons) -> tuple[Tensor, Tensor]:
    """The words of one random pair of phrases that agree, and whether the example has such a pair."""
    same_phrase, same_word = (batch.facts[..., lessons.facts.index(name)] for name in ("SAME_PHRASE", "SAME_WORD"))
    agree = (
        (same_phrase | same_word & batch.marked[:, None, None])
        & ~batch.differs[:, 0, :, None]
        & ~batch.differs[:, 1, None]
    )
    lots, cell = (torch.rand(agree.shape, device=agree.device) * agree).flatten(1).max(1)
    places = batch.texts.places.unflatten(0, (-1, 2))
    words = torch.stack([cell // agree.shape[2], cell % agree.shape[2]], 1)
    # In JaNLI the same phrases in other roles are the difference.
    return places == places.gather(2, words[..., None]), (lots > 0) & (batch.source != lessons.sources.index("janli"))


def _forget_lookups(batch: Batch, lessons: Lessons) -> Batch:
    """Hide the dictionaries' facts at times, mostly in examples made from them, so that the encoder learns too."""
    made = (batch.source == lessons.sources.index("terms")) | (batch.source == lessons.sources.index("swaps"))
    forget = torch.rand(len(made), device=made.device) < torch.where(made, 0.75, 0.1)
    for name in _LOOKED_UP:
        batch.facts[..., lessons.facts.index(name)] &= ~forget[:, None, None]
    return batch


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)
