"""The `konkyo` command. Each module here adds its own subcommands."""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NoReturn

from konkyo import __version__
from konkyo.core.printing import printable
from konkyo.errors import KonkyoError


def main(argv: Sequence[str] | None = None) -> int:
    with _own_process() if argv is None else nullcontext():
        from konkyo.cli import batch, classify, doctor, evaluate, explain, match, serve
        from konkyo.cli.output import check_output

    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # as in a program without a console
            setattr(sys, name, io.TextIOWrapper(io.FileIO(os.devnull, "w"), encoding="utf-8"))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a cp932 console cannot show every character
    parser = _Parser(prog="konkyo", description="How do two Japanese texts relate, and which phrases decide it?")
    parser.add_argument("--version", action="version", version=f"konkyo {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in (explain, classify, batch, match, evaluate, serve, doctor):
        module.register(commands)
    args = parser.parse_args(argv)
    try:
        check_output(args)
        return int(args.run(args) or 0)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 1
    except (KonkyoError, OSError) as error:
        print(f"konkyo: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


@contextmanager
def _own_process() -> Iterator[None]:
    """Around the imports, the settings that only a program may make, and not a library."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy has little to share out, and idle threads spin
    gc.disable()  # modules and a model's tables hold no garbage, and searching them takes a tenth of a short command
    yield
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    atexit.register(gc.freeze)


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._negative_number_matcher = re.compile(r"-(?![-A-Za-z])")  # -5℃で保存 is a text, not an option

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")
