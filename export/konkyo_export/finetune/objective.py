"""What a cross-encoder learns from a table's labels, and how its outputs are then read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from konkyo.inference.head import PairHead
from konkyo.tables.pairs import ENTAILMENT_LABELS, MIDDLE_RATING, LabelledPair
from konkyo_export.bundles.writing import LABELS
from konkyo_export.finetune.recipe import DEFAULT_BASE, PAIR_RECIPE, PAPER_RECIPE, FineTuneRecipe

# Each meaning as entailment from A to B, and from B to A.
_DIRECTIONS = {
    "same": ("entailment", "entailment"),
    "a_says_more": ("entailment", "neutral"),
    "b_says_more": ("neutral", "entailment"),
    "conflict": ("contradiction", "contradiction"),
    "different": ("neutral", "neutral"),
}
_USUAL_RATE = 3e-5  # a base-size model may not survive MiniLM's
_LOGISTIC_SLOPE = 1.7  # at which the sigmoid is nearest to the normal distribution
_LEAST_ERROR = 0.25  # of a rating, so that a few easy validation pairs cannot make the model sure of everything

Kind = Literal["two labels", "ratings", "meanings", "entailment", "own labels"]


@dataclass(frozen=True)
class Objective:
    """`outputs` names the model's outputs, of which number `similar` speaks for similar."""

    kind: Kind
    outputs: tuple[str, ...]
    similar: int = 0

    @classmethod
    def of(cls, pairs: Sequence[LabelledPair], similar_label: str | None = None) -> "Objective":
        if similar_label is not None:
            similar = {str(pair.label): pair.similar for pair in pairs}
            names = sorted(similar)
            return cls("own labels", tuple(names), [similar[name] for name in names].index(True))
        if all(pair.label for pair in pairs):
            return cls("entailment", ENTAILMENT_LABELS)
        if all(pair.meaning for pair in pairs):
            return cls("meanings", ENTAILMENT_LABELS)
        if all(pair.rating is not None for pair in pairs):
            return cls("ratings", ("rating",))
        return TWO_LABELS

    def recipe(self, base: str) -> FineTuneRecipe:
        if self.kind == "two labels":
            return PAPER_RECIPE
        return PAIR_RECIPE if base == DEFAULT_BASE else replace(PAIR_RECIPE, learning_rate=_USUAL_RATE)

    def examples(self, pair: LabelledPair) -> list[tuple[str, str, float]]:
        """Two texts in the order that the model reads them, and their rating or the number of their output."""
        if self.kind == "meanings":
            forwards, backwards = map(self.outputs.index, _DIRECTIONS[str(pair.meaning)])
            return [(pair.a, pair.b, forwards), (pair.b, pair.a, backwards)]
        if self.kind == "ratings":
            return [(pair.a, pair.b, float(pair.rating or 0))]
        target = int(pair.similar) if self.kind == "two labels" else self.outputs.index(str(pair.label))
        return [(pair.a, pair.b, target)]

    def head(self, validation_loss: float) -> PairHead:
        """For ratings, the probability is that of people rating the pair above the middle, given the model's error."""
        if self.kind == "ratings":
            error = max(math.sqrt(validation_loss), _LEAST_ERROR)
            return PairHead(0, softmax=False, boundary=round(MIDDLE_RATING, 6), scale=round(_LOGISTIC_SLOPE / error, 2))
        if self.kind in ("meanings", "entailment"):
            return PairHead(0, entailment=(0, 1, 2))
        return PairHead(self.similar)


TWO_LABELS = Objective("two labels", LABELS, similar=1)
