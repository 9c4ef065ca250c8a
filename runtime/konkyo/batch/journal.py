"""The rows of an unfinished run and their results so far, which outlive a kill."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from konkyo.batch.work import Answer, Fields, RowTexts, encode_json
from konkyo.errors import InputError

JOURNAL = "journal.sqlite"
_PAGE = 500
_SETUP = """
    PRAGMA page_size = 16384;
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS rows (job TEXT, number INTEGER, fields TEXT, result TEXT, PRIMARY KEY (job, number));
    DELETE FROM rows WHERE result IS NULL;
"""


class Journal:
    """A result is found again only by the same job, for the same row with the same texts."""

    def __init__(self, database: sqlite3.Connection, job: str) -> None:
        self._database = database
        self._job = job

    def enqueue(self, tasks: Iterable[RowTexts]) -> int:
        """Note the rows that have no result yet, and count them."""
        with self._database:
            return self._database.executemany(
                "INSERT INTO rows VALUES (?, ?, ?, NULL) ON CONFLICT (job, number) "
                "DO UPDATE SET fields = excluded.fields, result = NULL WHERE fields != excluded.fields",
                ((self._job, number, encode_json(fields)) for number, fields in tasks),
            ).rowcount

    def pending(self) -> Iterator[RowTexts]:
        """The rows without a result, in order. Results may be recorded meanwhile."""
        query = "SELECT number, fields FROM rows WHERE job = ? AND number > ? AND result IS NULL ORDER BY 1 LIMIT ?"
        number = 0
        while page := self._database.execute(query, (self._job, number, _PAGE)).fetchall():
            for number, fields in page:
                yield number, json.loads(fields)

    def record(self, answers: Iterable[Answer]) -> None:
        """Keep all of a batch's results or, if the run dies here, none."""
        with self._database:
            self._database.executemany(
                "UPDATE rows SET result = ? WHERE job = ? AND number = ?",
                ((result, self._job, number) for number, result in answers),
            )

    def result(self, number: int, fields: Fields) -> str | None:
        """As JSON."""
        query = "SELECT result FROM rows WHERE job = ? AND number = ? AND fields = ? AND result IS NOT NULL"
        found = self._database.execute(query, (self._job, number, encode_json(fields))).fetchone()
        return found[0] if found else None

    def has_results(self) -> bool:
        """Whether any job has left one."""
        return self._database.execute("SELECT 1 FROM rows WHERE result IS NOT NULL").fetchone() is not None


@contextmanager
def open_journal(folder: Path, job: str) -> Iterator[Journal]:
    """Hold the folder's journal against other runs. It is removed unless the block fails with results to keep."""
    # On Windows a private folder would pass its rights on to the output, which is moved out of it.
    folder.mkdir(0o700 if os.name == "posix" else 0o777, exist_ok=True)
    keep = True
    try:
        with closing(sqlite3.connect(folder / JOURNAL, timeout=0)) as database:
            database.executescript(_SETUP)
            journal = Journal(database, job)
            try:
                yield journal
            except BaseException:
                keep = journal.has_results()
                raise
            keep = False
    except sqlite3.Error as error:
        raise InputError(_trouble(folder, error)) from error
    finally:
        if not keep:
            with suppress(OSError):  # whatever else has been put in the folder stays
                (folder / JOURNAL).unlink()
                folder.rmdir()


def _trouble(folder: Path, error: sqlite3.Error) -> str:
    match getattr(error, "sqlite_errorname", None):
        case "SQLITE_BUSY":
            return f"another konkyo batch is working in {folder}: wait for it, or choose another file for -o"
        case "SQLITE_CORRUPT" | "SQLITE_NOTADB":
            return f"the unfinished run in {folder} is damaged: delete that folder to start again"
        case _:
            return f"cannot keep results in {folder} ({error}): put that right and run the same command again"
