"""What a classifier's outputs mean."""

from dataclasses import dataclass

import numpy as np

from konkyo.engine import Floats


@dataclass(frozen=True)
class Head:
    """The labels compete in a softmax, or each has its own sigmoid.

    A single output serves two labels: it speaks for the second from `boundary` up.
    """

    softmax: bool = True
    boundary: float = 0.0

    def scores(self, logits: Floats) -> Floats:
        """A signed score for each label, along the last axis."""
        return (logits - self.boundary) * np.array([-0.5, 0.5], np.float32) if logits.shape[-1] == 1 else logits

    def log_odds(self, scores: Floats, label: int) -> Floats:
        rivals = np.logaddexp.reduce(np.delete(scores, label, axis=-1), axis=-1) if self.softmax else 0
        return scores[..., label] - rivals

    def probabilities(self, scores: Floats) -> list[float]:
        exact = scores.astype(np.float64)
        total = np.logaddexp.reduce(exact) if self.softmax else np.logaddexp(exact, 0)
        return list(np.exp(exact - total).tolist())
