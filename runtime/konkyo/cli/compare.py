"""The `compare` command."""

import argparse
from pathlib import Path

from konkyo.cli import options
from konkyo.cli.output import check_output, emit
from konkyo.errors import InputError

_MOST_BYTES_PER_CHARACTER = 4


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("compare", help="show what two documents share and where they differ")
    parser.add_argument("a", type=Path, metavar="A", help='a text file, or "-" for standard input')
    parser.add_argument("b", type=Path, metavar="B", help="the other file")
    options.add_explainer_options(parser)
    options.add_output_options(parser, "json", "html")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from konkyo.render.comparison import comparison_report

    if str(args.a) == str(args.b) == "-":
        raise InputError("only one of the two documents can come from standard input")
    check_output(args.output, args.a, args.b, args.glossary)
    a, b = _read(args.a), _read(args.b)
    emit(args, options.explainer_from(args).compare(a, b), comparison_report)


def _read(path: Path) -> str:
    from konkyo.documents.comparing import MAX_CHARACTERS
    from konkyo.tables.decoding import read_text

    if path.is_file() and (size := path.stat().st_size) > _MOST_BYTES_PER_CHARACTER * (MAX_CHARACTERS + 1):
        raise InputError(
            f"{path} has {size:,} bytes, and the limit is {MAX_CHARACTERS:,} characters: compare it in parts"
        )
    return read_text(path)
