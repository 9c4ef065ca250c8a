"""The `convert` command."""

import argparse

from konkyo_export.cli import options
from konkyo_export.cli.libraries import load_libraries
from konkyo_export.cli.output import print_written


def register(commands: options.Commands) -> None:
    parser = options.add_command(commands, "convert", _convert, "convert a trained cross-encoder or bi-encoder")
    add = parser.add_argument
    add("checkpoint", metavar="CHECKPOINT", help="a hub name or a folder, of a model that compares two texts")
    options.add_output_option(parser)
    add("--similar-label", metavar="LABEL", help="the label that means similar, by name or by position from 0")
    add("--similar-from", type=options.number, metavar="X", help="the cosine or raw score from which a pair is similar")
    add("--embedder", metavar="MODEL", help="what pairs a cross-encoder's phrases (default: multilingual MiniLM)")
    options.add_dictionary_option(parser)


def _convert(arguments: argparse.Namespace) -> None:
    load_libraries()
    from konkyo_export.convert import convert

    figures = convert(
        arguments.checkpoint,
        arguments.output,
        embedder=arguments.embedder,
        similar_label=arguments.similar_label,
        similar_from=arguments.similar_from,
        dictionary=arguments.mecab_dictionary,
    )
    news = [f"similar from a cosine of {figures['similar_from']:g}"] if "similar_from" in figures else []
    print_written(arguments.output, figures, *news)
