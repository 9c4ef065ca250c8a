"""The `audit` command."""

import argparse
from pathlib import Path

from konkyo.cli import options
from konkyo.cli.output import check_output, emit
from konkyo.tables.options import add_table_options


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("audit", help="trace each wrong verdict on labelled pairs to its phrases")
    parser.add_argument("file", type=Path, metavar="FILE", help="a table of two texts and a label or rating")
    options.add_method_option(parser)
    options.add_explainer_options(parser)
    options.add_output_options(parser, "json", "html")
    add_table_options(parser, "a", "b", "label")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from konkyo.evaluation.mistakes import audit
    from konkyo.render.audit import audit_report
    from konkyo.tables.pairs import read_labelled_pairs

    check_output(args.output, args.file, args.glossary)
    pairs = read_labelled_pairs(args.file, a=args.column_a, b=args.column_b, label=args.column_label, sheet=args.sheet)
    emit(args, audit(options.explainer_from(args), pairs, args.method), audit_report)
