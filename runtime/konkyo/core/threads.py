"""Shares work among threads that last for one call, so that none is left to idle, or to be lost in a fork."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def do_each(work: Callable[[T], None], items: Sequence[T], threads: int) -> None:
    """The calling thread is one of the `threads`. After an error or Ctrl-C, no further item is begun.

    An executor would refuse the work of a thread that outlives the main one.
    """
    waiting = deque(items)
    errors: list[BaseException] = []

    def take_turns() -> None:
        while not errors:
            try:
                item = waiting.pop()
            except IndexError:
                return
            try:
                work(item)
            except BaseException as error:
                errors.append(error)

    helpers = [threading.Thread(target=take_turns) for _ in range(min(threads, len(items)) - 1)]
    try:
        for helper in helpers:
            helper.start()
        take_turns()
    finally:
        waiting.clear()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
