"""Tells the user how an export is going."""

import sys


def report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
