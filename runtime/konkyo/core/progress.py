"""Tells the caller how far a long call is, and stops it on request."""

import copy
import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from konkyo.core.arrays import Floats
from konkyo.errors import Cancelled

T = TypeVar("T")

OnProgress = Callable[[int, int], None]  # takes how much is done, and of how much

TOTAL = 100


class Progress:
    """A stage of a call. It can be split into smaller stages, none of which knows its share of the whole."""

    def __init__(self, report: OnProgress | None = None, cancel: threading.Event | None = None) -> None:
        self.watched = report is not None or cancel is not None
        self._meter = _Meter(report, cancel)
        self._start = 0.0
        self._share = 1.0
        self._reach(0)

    def split(self, *weights: float) -> list["Progress"]:
        """A stage for each weight, in order, with its part of this one."""
        if not self.watched:
            return [self] * len(weights)
        total = sum(weights)
        stages = []
        for before, weight in zip(itertools.accumulate(weights, initial=0), weights, strict=False):
            stage = copy.copy(self)
            stage._start = self._start + self._share * before / total
            stage._share = self._share * weight / total
            stages.append(stage)
        return stages

    def each(self, items: Sequence[T]) -> Iterator[T]:
        for count, item in enumerate(items):
            self._reach(count / len(items))
            yield item
        self.finish()

    def batches(self, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
        return self.each([items[start : start + size] for start in range(0, len(items), size)])

    def map(self, score: Callable[[Sequence[T]], Floats], items: Sequence[T], size: int) -> Floats:
        """What `score` gives for all the items, worked out `size` at a time."""
        parts = [score(batch) for batch in self.batches(items, size)]
        return np.concatenate(parts) if parts else np.zeros(0, np.float32)

    def finish(self) -> None:
        self._reach(1)

    def check(self) -> None:
        """Raise if the call has been cancelled."""
        self._reach(0)

    def _reach(self, fraction: float) -> None:
        self._meter.reach(round(TOTAL * (self._start + self._share * fraction)))


class _Meter:
    """What all the stages of one call share."""

    def __init__(self, report: OnProgress | None, cancel: threading.Event | None) -> None:
        self._report = report
        self._cancel = cancel
        self._done = -1

    def reach(self, done: int) -> None:
        if done > self._done:
            self._done = done
            if self._report:
                self._report(done, TOTAL)
        if self._cancel and self._cancel.is_set():
            raise Cancelled("the call was cancelled")
