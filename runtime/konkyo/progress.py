"""Tells the caller how far a long call is, and stops it on request."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from konkyo.errors import Cancelled

T = TypeVar("T")

TOTAL = 100


class Progress:
    """Each stage of the work takes its share of `TOTAL`."""

    def __init__(self, report: Callable[[int, int], None] | None, cancel: threading.Event | None) -> None:
        self._report = report
        self._cancel = cancel
        self._done = -1
        self._reach(0)

    def each(self, items: Sequence[T], share: int) -> Iterator[T]:
        start = self._done
        for count, item in enumerate(items):
            self._reach(start + share * count // len(items))
            yield item
        self._reach(start + share)

    def batches(self, items: Sequence[T], size: int, share: int) -> Iterator[Sequence[T]]:
        return self.each([items[at : at + size] for at in range(0, len(items), size)], share)

    def finish(self) -> None:
        self._reach(TOTAL)

    def check(self) -> None:
        """Raise if the call has been cancelled."""
        if self._cancel and self._cancel.is_set():
            raise Cancelled("the call was cancelled")

    def _reach(self, done: int) -> None:
        if done > self._done and self._report:
            self._report(done, TOTAL)
        self._done = done
        self.check()
