"""The command-line options of every command that reads a table."""

import argparse

CONTENTS = {"a": "the first text", "b": "the second text"}


def add_table_options(parser: argparse.ArgumentParser, *roles: str) -> None:
    """Add --sheet, and --column-ROLE for each role."""
    group = parser.add_argument_group("reading the table")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of an xlsx file (default: the one with the columns)")
    for role in roles:
        content = CONTENTS.get(role, f"the {role}")
        group.add_argument(f"--column-{role}", metavar="NAME", help=f"the header of the column with {content}")
