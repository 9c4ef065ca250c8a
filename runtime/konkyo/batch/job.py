"""A batch job: note the rows, work on those without a result, then write the output in one piece."""

import functools
import hashlib
import json
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from konkyo.batch.journal import Journal, open_journal
from konkyo.batch.work import Answer, RowTexts, Work
from konkyo.batch.writers import OutputColumns, check_fit, open_writer
from konkyo.core.progress import OnProgress
from konkyo.errors import InputError
from konkyo.files.writing import check_replaceable, replacing
from konkyo.inference.bundle import checksum
from konkyo.tables.rows import Table, TableRow

PARTIAL = ".konkyo-partial"

Source = Callable[[], AbstractContextManager[Table]]


class Runner(Protocol):
    """Where the work is done."""

    work: Work[Any]

    def answers(self, batches: Iterable[list[RowTexts]]) -> Generator[list[Answer], None, None]: ...


@dataclass
class Count:
    """`resumed` of the rows had their result from an earlier run. `bad` ones have an error."""

    rows: int = 0
    resumed: int = 0
    bad: int = 0
    first_error: str | None = None


def run_job(
    source: Source, output: Path, runner: Runner, *, overwrite: bool = False, progress: OnProgress = lambda *_: None
) -> Count:
    """Write each row of a table with its result. `progress` is told how many rows are done, and of how many."""
    check_replaceable(output, overwrite)
    target = output.resolve()
    folder = target.with_name(target.name + PARTIAL)
    with open_journal(folder, _job_key(runner.work)) as journal:
        with source() as table:
            survey = _Survey(width=len(table.header))
            waiting = journal.enqueue(survey.tasks(table))
        layout = OutputColumns.of(table, survey.width, runner.work.columns)
        check_fit(output, survey.rows, layout)
        done = survey.rows - waiting
        progress(done, survey.rows)
        if waiting:
            with closing(runner.answers(runner.work.batches(journal.pending()))) as answered:
                for answers in answered:
                    journal.record(answers)
                    done += len(answers)
                    progress(done, survey.rows)
        count = Count(resumed=survey.good - waiting)
        # In the journal's folder, the draft of a killed run is taken over by the next one.
        with (
            source() as again,
            replacing(output, overwrite=overwrite, draft=folder / f"draft{output.suffix}") as draft,
            open_writer(draft, layout) as write,
        ):
            for row, result in _results(again, table.header, survey, journal):
                count.rows += 1
                error = write(row, result)
                if error:
                    count.bad += 1
                    count.first_error = count.first_error or error
    return count


@dataclass
class _Survey:
    """The size of a table, learnt while its good rows go by."""

    width: int
    rows: int = 0
    good: int = 0

    def tasks(self, table: Table) -> Iterator[RowTexts]:
        for row in table:
            self.rows += 1
            self.width = max(self.width, len(row.cells))
            if not row.error:
                self.good += 1
                yield row.number, row.fields


def _results(table: Table, header: list[str], survey: _Survey, journal: Journal) -> Iterator[tuple[TableRow, str]]:
    changed = InputError("the input changed during the run: run the same command again to do the rows that changed")
    seen = 0
    for row in table:
        if row.error:
            result: str | None = json.dumps({"error": row.error}, ensure_ascii=False)
        else:
            result = journal.result(row.number, row.fields)
        if result is None or len(row.cells) > survey.width or table.header != header:
            raise changed
        seen += 1
        yield row, result
    if seen != survey.rows:
        raise changed


def _job_key(work: Work[Any]) -> str:
    return hashlib.sha256(json.dumps([_code(), work.identity]).encode("utf-8")).hexdigest()[:32]


@functools.cache
def _code() -> list[str]:
    """Stands for konkyo's version, which a clone changes without a new number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py")) or [Path(sys.executable)]  # a frozen program has none
    return [checksum(path) for path in sources]
