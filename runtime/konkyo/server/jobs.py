"""Runs the model off the event loop, with a short queue."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException, Request

from konkyo.errors import Cancelled
from konkyo.explainer import Explainer
from konkyo.server import limits
from konkyo.server.schemas import Texts
from konkyo.text.sentence import check_text

T = TypeVar("T")


class Jobs:
    """Refuses work that would wait long, drops work that nobody waits for, and leaves no text in a cache."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer = explainer
        self._pool = ThreadPoolExecutor(limits.WORKERS, "konkyo")
        self._sizes: list[int] = []  # touched only on the event loop

    async def run(self, request: Request, texts: Texts, work: Callable[[threading.Event], T]) -> T:
        """`work` is given an event that is set when the client goes away."""
        check_text(texts.a, limits.MAX_CHARACTERS, "text A")
        check_text(texts.b, limits.MAX_CHARACTERS, "text B")
        size = len(texts.a) + len(texts.b)
        if len(self._sizes) >= limits.MAX_JOBS or sum(self._sizes) + size > limits.MAX_JOB_CHARACTERS:
            raise HTTPException(503, "the server is busy: try again in a moment", {"Retry-After": "1"})
        cancel = threading.Event()
        watcher = asyncio.create_task(_watch(request, cancel))
        self._sizes.append(size)
        try:
            return await asyncio.wrap_future(self._pool.submit(self._do, work, cancel))
        finally:
            self._sizes.remove(size)
            watcher.cancel()
            cancel.set()

    def _do(self, work: Callable[[threading.Event], T], cancel: threading.Event) -> T:
        if cancel.is_set():
            raise Cancelled("the client went away")
        try:
            return work(cancel)
        finally:
            self._explainer.forget()


async def _watch(request: Request, cancel: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    cancel.set()
