"""Shows how far a run is: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 10


@contextmanager
def show_progress() -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes the rows done and the rows in all."""
    if not sys.stderr.isatty():
        yield _log_lines()
        return
    columns = BarColumn(), MofNCompleteColumn(), "rows", TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_lines() -> Callable[[int, int], None]:
    last = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{done:,} of {total:,} rows", file=sys.stderr, flush=True)

    return log
