"""What a transformer's outputs mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from konkyo.core.arrays import Floats


@dataclass(frozen=True)
class ClassifierHead:
    """The labels compete in a softmax, or each has its own sigmoid.

    A single output serves two labels: it speaks for the second from `boundary` up.
    """

    softmax: bool = True
    boundary: float = 0.0

    def scores(self, logits: Floats) -> Floats:
        """A signed score for each label, along the last axis."""
        return (logits - self.boundary) * np.array([-0.5, 0.5], np.float32) if logits.shape[-1] == 1 else logits

    def log_odds(self, scores: Floats, label: int) -> Floats:
        return _against_rest(scores, label) if self.softmax else scores[..., label]

    def probabilities(self, scores: Floats) -> list[float]:
        exact = scores.astype(np.float64)
        total = np.logaddexp.reduce(exact) if self.softmax else np.logaddexp(exact, 0)
        return list(np.exp(exact - total).tolist())


@dataclass(frozen=True)
class PairHead:
    """Output number `similar` competes with the others in a softmax, or is `scale` times its lead over `boundary`.

    A model that is read in both directions has `entailment`: the numbers of its outputs for entailment, neutral and
    contradiction.
    """

    similar: int = 1
    softmax: bool = True
    boundary: float = 0.0
    scale: float = 1.0
    entailment: Sequence[int] | None = None

    def log_odds(self, logits: Floats) -> float:
        if self.softmax:
            return float(_against_rest(logits, self.similar))
        return float(self.scale * (logits[self.similar] - self.boundary))


def _against_rest(logits: Floats, index: int) -> Floats:
    """The log-odds of one output in a softmax over the last axis."""
    rest: Floats = np.logaddexp.reduce(np.delete(logits, index, axis=-1), axis=-1)
    return logits[..., index] - rest
