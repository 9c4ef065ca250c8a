"""The `convert` command."""

import argparse
import unicodedata
from dataclasses import fields
from typing import get_args

from konkyo_export.bundles.writing import check_destination
from konkyo_export.checkpoints.request import Request, Task
from konkyo_export.cli import options
from konkyo_export.cli.options import load_libraries, print_written


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "convert", _convert, "convert a trained pair model or classifier")
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="a hub name or a folder")
    options.add_output_option(parser)
    parser.add_argument("--task", choices=get_args(Task), help="whether it reads two texts or one, if that is unclear")
    options.add_transformer_options(parser)
    add = parser.add_argument_group("for a model that compares two texts").add_argument
    add("--similar-label", metavar="LABEL", help="the label that means similar, by name or by position from 0")
    add("--similar-from", type=options.number, metavar="X", help="the cosine or raw score from which a pair is similar")
    add("--embedder", metavar="MODEL", help="a Sentence-BERT to pair phrases (default: konkyo's word vectors)")
    add = parser.add_argument_group("for a classifier of single texts").add_argument
    add("--labels", type=_labels, metavar="A,B,...", help="names for the outputs, in order; two for a single output")
    add("--boundary", type=options.number, metavar="X", help="the raw score from which a text gets the second label")
    add("--window", type=options.window, metavar="N", help="tokens read at a time (default: all that the model can)")


def _convert(arguments: argparse.Namespace) -> None:
    request = Request(**{field.name: getattr(arguments, field.name) for field in fields(Request)})
    if request.task:
        request.check(request.task, f"--task {request.task}")
    check_destination(arguments.output)
    load_libraries()
    from konkyo_export.convert import convert

    figures, news = convert(arguments.checkpoint, arguments.output, request)
    print_written(arguments.output, figures, *news)


def _labels(text: str) -> list[str]:
    names = [" ".join(name.split()) for name in unicodedata.normalize("NFC", text).split(",")]
    if len(set(names)) < max(2, len(names)) or not all(name and name.isprintable() for name in names):
        raise argparse.ArgumentTypeError(f"expected two or more different names with commas between, not {text!r}")
    return names
