"""The labelled file that `evaluate` and `audit` read."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from konkyo.cli.output import check_output
from konkyo.errors import InputError
from konkyo.tables.options import add_table_options

if TYPE_CHECKING:
    from konkyo.tables.pairs import LabelledPairs
    from konkyo.tables.texts import LabelledText


def add_labelled_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table of two texts and a label or rating; for a classifier, a table of a text and a label, "
        "or a folder that holds a folder for each label",
    )
    add_table_options(parser, "a", "b", "text", "label")


def labelled_pairs(args: argparse.Namespace) -> "LabelledPairs":
    from konkyo.tables.pairs import read_labelled_pairs

    check_output(args.output, args.file, args.glossary)
    return read_labelled_pairs(args.file, a=args.column_a, b=args.column_b, label=args.column_label, sheet=args.sheet)


def labelled_texts(args: argparse.Namespace) -> list["LabelledText"]:
    from konkyo.tables.texts import read_labelled_texts

    check_output(args.output, args.file)
    if args.output and args.file.resolve() in args.output.resolve().parents[1:]:
        raise InputError(f"{args.output} would be among the labelled texts: choose another folder for -o")
    return read_labelled_texts(args.file, text=args.column_text, label=args.column_label, sheet=args.sheet)
