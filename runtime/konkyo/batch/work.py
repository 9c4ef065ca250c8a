"""What a kind of row work gives the job, and the threads and processes that do it on this machine."""

import json
import queue
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from konkyo.batch import processes
from konkyo.core.batching import batched
from konkyo.core.threads import usable_cores
from konkyo.errors import BundleError, InputError
from konkyo.inference.engine import Device

T = TypeVar("T")

Fields = Mapping[str, str]
Result = dict[str, Any]
RowTexts = tuple[int, Fields]  # a row's number, and its text for each role
Answer = tuple[int, str]  # a row's number, and its result as JSON

MAX_THREADS = 4  # more would only wait for the interpreter's lock
MAX_PROCESSES = 16  # more would only wait for the one that reads and writes the rows

encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass(frozen=True)
class Work(Generic[T]):
    """A loaded model and what it does with rows. Threads share it.

    `identity` holds, as JSON values, everything besides a row's texts that its result depends on. `prepare` takes one
    row and raises InputError for a bad one; `finish` takes about `characters` of prepared rows. `columns` turns a
    result into the cells of a spreadsheet. `light` work has a small model on the CPU, and spends much of its time in
    Python.
    """

    identity: Sequence[object]
    characters: int
    prepare: Callable[[Fields], T]
    finish: Callable[[list[T]], Iterable[Result]]
    columns: Mapping[str, Callable[[Result], object]]
    light: bool = False

    def batches(self, tasks: Iterable[RowTexts]) -> Iterator[list[RowTexts]]:
        return batched(tasks, _characters, self.characters)

    def answer(self, batch: Sequence[RowTexts]) -> list[Answer]:
        """The result of each row; a bad row's is its error."""
        prepared: dict[int, T] = {}
        results: dict[int, Result] = {}
        for number, fields in batch:
            try:
                prepared[number] = self.prepare(fields)
            except InputError as error:
                results[number] = {"error": str(error)}
        results.update(zip(prepared, self._finished(list(prepared.values())), strict=True))
        return [(number, encode_json(results[number])) for number, _ in batch]

    def _finished(self, rows: list[T]) -> list[Result]:
        try:
            return list(self.finish(rows)) if rows else []
        except InputError as error:  # a pair can fit a cross-encoder, and one of its masked variants not
            if len(rows) == 1:
                return [{"error": str(error)}]
            return [self._finished([row])[0] for row in rows]


# Takes a device and a number of threads. It must pickle, since a spawned or Ray worker loads its own model.
Loader = Callable[[Device, int], Work[Any]]


def load_again(load: Loader, device: Device, threads: int, identity: object) -> processes.Task:
    """`Work.answer` for a worker that does not share this process's model."""
    work = load(device, threads)
    if work.identity != identity:
        raise BundleError("the model or the glossary differs from the one where the command was given")
    return work.answer


class Threads:
    """Keeps `threads` cores busy: with processes if the work is light, or else with threads that share one model."""

    def __init__(self, load: Loader, device: Device = "auto", threads: int | None = None) -> None:
        cores = usable_cores() if threads is None else threads
        count = max(1, min(cores, MAX_THREADS))
        # Each of the threads is itself the first of its calls, and ONNX Runtime's others are shared.
        self.work = load(device, cores - count + 1)
        self._others: list[processes.Worker] = []
        self._stop_others = weakref.finalize(self, _stop, self._others)
        if self.work.light and processes.can_start():
            if cores > count:
                self.work = load(device, 1)
            again = partial(load_again, load, device, 1, self.work.identity)
            for _ in range(min(cores, MAX_PROCESSES) - 1):
                self._others.append(processes.Worker(self.work.answer, again, self._others))
            count = 1
        self._own: list[processes.Task] = [self.work.answer] * count

    def answers(self, batches: Iterable[list[RowTexts]]) -> Generator[list[Answer], None, None]:
        """Each batch's answers, in order, reading only a few batches ahead."""
        workers: list[processes.Task] = [*self._own, *self._others]
        idle: queue.SimpleQueue[processes.Task] = queue.SimpleQueue()
        for worker in workers:
            idle.put(worker)

        def answer(batch: list[RowTexts]) -> Any:
            worker = idle.get()
            try:
                return worker(batch)
            finally:
                idle.put(worker)

        pool = ThreadPoolExecutor(len(workers))
        running: deque[Future[list[Answer]]] = deque()
        try:
            for batch in batches:
                running.append(pool.submit(answer, batch))
                if len(running) >= 2 * len(workers):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self._stop_others()
            pool.shutdown()


def _stop(workers: list[processes.Worker]) -> None:
    while workers:
        workers.pop().stop()


def _characters(row: RowTexts) -> int:
    _, fields = row
    return sum(map(len, fields.values()))
