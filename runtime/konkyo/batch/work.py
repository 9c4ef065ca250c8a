"""What a kind of row work gives the job."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from konkyo.engine import Device
from konkyo.errors import InputError

T = TypeVar("T")

Fields = Mapping[str, str]
Result = dict[str, Any]
Task = tuple[int, Fields]  # a row's number, and its text for each role
Answer = tuple[int, str]  # a row's number, and its result as JSON
Columns = dict[str, Callable[[Result], object]]

SEPARATOR = " | "  # between the items in a cell


@dataclass(frozen=True)
class Work(Generic[T]):
    """A loaded model and what it does with rows. Threads share it.

    `identity` holds, as JSON values, everything besides a row's texts that its result depends on. `prepare` takes one
    row and raises InputError for a bad one; `finish` takes about `characters` of prepared rows. `columns` turns a
    result into the cells of a spreadsheet.
    """

    identity: Sequence[object]
    characters: int
    prepare: Callable[[Fields], T]
    finish: Callable[[list[T]], Iterable[Result]]
    columns: Mapping[str, Callable[[Result], object]]

    def batches(self, tasks: Iterable[Task]) -> Iterator[list[Task]]:
        batch: list[Task] = []
        size = 0
        for number, fields in tasks:
            batch.append((number, fields))
            size += sum(map(len, fields.values()))
            if size >= self.characters:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def answer(self, batch: Sequence[Task]) -> list[Answer]:
        """The result of each row; a bad row's is its error."""
        prepared: dict[int, T] = {}
        results: dict[int, Result] = {}
        for number, fields in batch:
            try:
                prepared[number] = self.prepare(fields)
            except InputError as error:
                results[number] = {"error": str(error)}
        results.update(zip(prepared, self._finished(list(prepared.values())), strict=True))
        return [(number, json.dumps(results[number], ensure_ascii=False)) for number, _ in batch]

    def _finished(self, rows: list[T]) -> list[Result]:
        try:
            return list(self.finish(rows)) if rows else []
        except InputError as error:  # a pair can fit a cross-encoder, and one of its masked variants not
            return [{"error": str(error)}] if len(rows) == 1 else [self._finished([row])[0] for row in rows]


# Takes a device and a number of threads. It must pickle, since each Ray worker loads its own model.
Loader = Callable[[Device, int], Work[Any]]
