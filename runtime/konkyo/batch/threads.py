"""Runs batches on this machine, overlapping one batch's Python with another's ONNX Runtime."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from konkyo.batch.work import Answer, Loader, Task
from konkyo.engine import Device

MAX_WORKERS = 4  # more would only wait for the interpreter's lock


class Threads:
    """Worker threads that share one model, and together keep `threads` cores busy."""

    def __init__(self, load: Loader, device: Device = "auto", threads: int | None = None) -> None:
        cores = _cores() if threads is None else threads
        self._workers = max(1, min(cores, MAX_WORKERS))
        # Each worker is itself the first thread of its calls, and ONNX Runtime's others are shared.
        self.work = load(device, cores - self._workers + 1)

    def answers(self, batches: Iterable[list[Task]]) -> Generator[list[Answer], None, None]:
        """Each batch's answers, in order, reading only a few batches ahead."""
        pool = ThreadPoolExecutor(self._workers)
        running: deque[Future[list[Answer]]] = deque()
        try:
            for batch in batches:
                running.append(pool.submit(self.work.answer, batch))
                if len(running) >= 2 * self._workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
