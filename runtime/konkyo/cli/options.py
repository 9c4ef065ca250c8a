"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import TypeAlias, get_args

from konkyo.engine import Device
from konkyo.explainer import METHODS, Explainer

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="DIR", help="a bundle (default: the shipped one)")
    parser.add_argument("--device", choices=get_args(Device), default="auto", help="default: auto")
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads (default: one for each core)")


def add_explainer_options(parser: argparse.ArgumentParser) -> None:
    add_engine_options(parser)
    add_splitter_option(parser)
    parser.add_argument("--glossary", type=Path, metavar="FILE", help="terms declared the same or different")
    parser.add_argument("--threshold", type=float, default=0.5, metavar="P", help="similar from here (default: 0.5)")


def add_splitter_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--splitter", choices=("fast", "ginza"), default="fast", help="default: fast")


def add_method_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=list(METHODS), default="pairs", help="default: pairs")


def add_output_options(parser: argparse.ArgumentParser, *formats: str) -> None:
    parser.add_argument("--format", choices=("text", *formats), help="default: by the ending of -o, or else text")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here, in UTF-8")
    parser.set_defaults(formats=formats)


def explainer_from(args: argparse.Namespace) -> Explainer:
    return Explainer(
        args.model, args.device, args.threads, args.splitter, glossary=args.glossary, threshold=args.threshold
    )
