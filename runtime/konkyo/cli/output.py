"""Sends a command's result to the terminal or to a file, in the format that was asked for, and shows progress."""

import argparse
import io
import json
import locale
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from konkyo.core.printing import escape_controls
from konkyo.core.progress import OnProgress
from konkyo.errors import InputError
from konkyo.files.writing import check_replaceable, replacing
from konkyo.inference.bundle import bundle_files
from konkyo.render.wording import Language

if TYPE_CHECKING:  # rich is slow to import, and only people need it
    from rich.console import RenderableType

_UNWRAPPED = 200  # columns, where no terminal sets the width
_OFFICE_ENDINGS = "docx", "xlsx"
_BINARY_ENDINGS = "pdf", "pptx", "odt", "ods", *_OFFICE_ENDINGS
_TEXT_ENDINGS = "txt", "text", "log", "out"
_STANDARD_INPUT = 0

SECONDS_BETWEEN_LINES = 10


def check_output(args: argparse.Namespace) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace what should stay."""
    output: Path | None = getattr(args, "output", None)
    if not output:
        if getattr(args, "format", None) in _OFFICE_ENDINGS and sys.stdout.isatty():
            raise InputError(f"a terminal cannot show a .{args.format} file: name one with -o")
        return
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: give a file in a folder that exists")
    if output.is_file() and _is_input(output, args):
        raise InputError(f"{output} is also an input, and would be overwritten: choose another file for -o")
    if "formats" in args:
        _check_ending(args)
    check_replaceable(output, _may_replace(args))


def _is_input(output: Path, args: argparse.Namespace) -> bool:
    """Every other path among the arguments is read, as are the files of a bundle and standard input for "-"."""
    inputs: list[Path | int] = [*bundle_files(None)]
    for name, argument in vars(args).items():
        for value in argument if isinstance(argument, list) else [argument]:
            if name == "output":
                continue
            if str(value) == "-":
                inputs.append(_STANDARD_INPUT)
            elif isinstance(value, Path):
                inputs += [value, *bundle_files(value)]
    for source in inputs:
        with suppress(OSError):  # a missing input is reported by its reader
            if os.path.samestat(output.stat(), os.stat(source)):  # noqa: PTH116 (it may be a descriptor)
                return True
    return False


def _may_replace(args: argparse.Namespace) -> bool:
    """A report can be made again, but people go on to edit an Office file."""
    is_office = _ending(args.output) in _OFFICE_ENDINGS or getattr(args, "format", None) in _OFFICE_ENDINGS
    return args.overwrite or not is_office


def _check_ending(args: argparse.Namespace) -> None:
    """Refuse a name that promises another format. --format may give text any name but that of a binary format."""
    ending = _ending(args.output)
    if not args.format and ending not in ("", *_TEXT_ENDINGS, *args.formats):
        offered = " or ".join(f".{name}" for name in ("txt", *args.formats))
        raise InputError(f"this command does not write .{ending} files: end the name {args.output} in {offered}")
    if args.format and ending in _BINARY_ENDINGS and ending != args.format:
        raise InputError(f"{args.output} would not be a .{ending} file with --format {args.format}: rename it")


def language(args: argparse.Namespace) -> Language:
    """That of --language, or else of the locale. Windows sets no variables, and calls its locale Japanese_Japan."""
    if args.language:
        return cast(Language, args.language)
    variables = [os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG")]
    name = next(filter(None, variables), None) or locale.setlocale(locale.LC_CTYPE)
    return "ja" if name.lower().startswith("ja") else "en"


def emit(args: argparse.Namespace, result: Any, text: Callable[[Any], "RenderableType"]) -> None:
    """`result` has `to_dict`, and `to_html` and so on for the command's formats; `text` lays it out for a terminal."""
    ending = _ending(args.output)
    form = args.format or (ending if ending in args.formats else "text")
    if form == "text" and not args.output:
        _draw(text(result), width=None if sys.stdout.isatty() else _UNWRAPPED, highlight=False)
        return
    if form == "text":
        page = io.StringIO()
        _draw(text(result), file=page, width=_UNWRAPPED, force_terminal=False)
        content = page.getvalue().encode("utf-8")
    elif form == "json":
        document = escape_controls(json.dumps(result.to_dict(), ensure_ascii=False, indent=2))
        content = f"{document}\n".encode()
    elif form == "html":
        content = result.to_html(language(args)).encode("utf-8")
    else:
        content = getattr(result, f"to_{form}")(language(args))
    if args.output:
        with replacing(args.output, overwrite=_may_replace(args)) as draft:
            draft.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def _draw(view: "RenderableType", **settings: Any) -> None:
    from rich.console import Console

    Console(emoji=False, **settings).print(view)


@contextmanager
def show_progress(title: str = "", *, rows: bool = True, animated: bool = True) -> Iterator[OnProgress]:
    """On a terminal, a bar that pulses until the first step is done, and leaves nothing behind.

    Elsewhere, a count of `rows` gets a line now and then. A bar that is not `animated` is drawn only when it is told
    of progress, and needs no thread.
    """
    if not sys.stderr.isatty():
        yield _log_lines() if rows else lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    amount = MofNCompleteColumn() if rows else TaskProgressColumn()
    columns = title, BarColumn(), amount, "rows" if rows else "", TimeRemainingColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, auto_refresh=animated, transient=True, refresh_per_second=2) as bar:
        task = bar.add_task(title, total=None)

        def update(done: int, total: int) -> None:
            known = total if rows or done else None
            bar.update(task, completed=done, total=known, refresh=not animated)

        yield update


def _log_lines() -> OnProgress:
    last = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{done:,} of {total:,} rows", file=sys.stderr, flush=True)

    return log


def _ending(output: Path | None) -> str:
    ending = output.suffix.lower().lstrip(".") if output else ""
    return "html" if ending == "htm" else ending
