"""A scorer that answers a few masks at a time, so that any method reports progress and can be cancelled."""

from collections.abc import Sequence

import numpy as np

from konkyo.engine import Floats
from konkyo.pair import Pair
from konkyo.progress import TOTAL, Progress
from konkyo.scorers import Mask, Scorer
from konkyo.text.sentence import Sentence

MASKS_AT_ONCE = 16


class Watched:
    """Serves one explanation."""

    def __init__(self, scorer: Scorer, progress: Progress) -> None:
        self._scorer = scorer
        self._progress = progress
        self._left = TOTAL

    @property
    def chance_cosine(self) -> float:
        return self._scorer.chance_cosine

    def check(self, pair: Pair) -> None:
        self._scorer.check(pair)

    def forget(self) -> None:
        self._scorer.forget()

    def embed(self, sentences: Sequence[Sentence]) -> list[Floats]:
        return self._scorer.embed(sentences)

    def score(self, questions: Sequence[tuple[Pair, Sequence[Mask]]]) -> list[Floats]:
        return [self._answer(pair, masks) for pair, masks in questions]

    def finish(self) -> None:
        self._progress.finish()

    def _answer(self, pair: Pair, masks: Sequence[Mask]) -> Floats:
        share = self._left * 9 // 10  # a method asks its long question first, and then a short one or two
        self._left -= share
        steps = self._progress.batches(masks, MASKS_AT_ONCE, share)
        return np.concatenate([self._scorer.score([(pair, step)])[0] for step in steps])
