"""Runs the model for HTTP requests, on a few threads."""

import asyncio
import bisect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request

from konkyo.errors import Cancelled
from konkyo.server import settings as limits
from konkyo.text.sentence import check_text

T = TypeVar("T")


class _Queue:
    def __init__(self, workers: int) -> None:
        self.pool = ThreadPoolExecutor(workers, "konkyo")
        self.sizes: list[int] = []  # touched only on the event loop


class Jobs:
    """Refuses work that would wait long, drops work that nobody waits for, and leaves no text in a cache."""

    def __init__(self, forget: Callable[[], None] = lambda: None) -> None:
        """`forget` empties the model's caches, if it has any."""
        self._forget = forget
        self._queues = [_Queue(workers) for workers in limits.QUEUE_WORKERS]

    async def run(
        self, request: Request, texts: Mapping[str, str], work: Callable[[threading.Event], T], effort: int = 1
    ) -> T:
        """`texts` are keyed by their names in an error. `work` gets an event that is set when the client goes away.

        `effort` is the cost of a character, as in `Operation.effort`.
        """
        for name, text in texts.items():
            check_text(text, limits.MAX_CHARACTERS, name)
        return await self.submit(request, sum(map(len, texts.values())), work, effort)

    async def submit(self, request: Request, size: int, work: Callable[[threading.Event], T], effort: int = 1) -> T:
        """`run` for work that counts as `size` characters."""
        queue = self._queues[bisect.bisect_left(limits.QUEUE_COSTS, size * effort)]
        if len(queue.sizes) >= limits.MAX_JOBS or sum(queue.sizes) + size > limits.MAX_JOB_CHARACTERS:
            raise HTTPException(503, "the server is busy: try again in a moment", {"Retry-After": "1"})
        cancel = threading.Event()
        watcher = asyncio.create_task(_watch(request, cancel))
        queue.sizes.append(size)
        try:
            return await asyncio.wrap_future(queue.pool.submit(self._do, work, cancel))
        finally:
            queue.sizes.remove(size)
            watcher.cancel()
            cancel.set()

    def _do(self, work: Callable[[threading.Event], T], cancel: threading.Event) -> T:
        if cancel.is_set():
            raise Cancelled("the client went away")
        try:
            return work(cancel)
        finally:
            self._forget()


async def _watch(request: Request, cancel: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    cancel.set()
