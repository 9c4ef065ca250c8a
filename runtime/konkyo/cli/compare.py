"""The `compare` command."""

import argparse
from pathlib import Path

from konkyo.cli import options
from konkyo.cli.output import check_output, emit
from konkyo.errors import InputError
from konkyo.tables.decoding import read_document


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
    a, b = read_document(args.a), read_document(args.b)
    emit(args, options.explainer_from(args).compare(a, b), comparison_report)
