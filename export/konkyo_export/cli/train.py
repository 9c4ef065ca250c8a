"""The `pair` and `classifier` commands."""

import argparse
import dataclasses
from pathlib import Path

from konkyo.cli.options import add_table_options
from konkyo.tables.texts import read_labelled_texts
from konkyo_export.cli import options
from konkyo_export.cli.options import load_libraries, print_written
from konkyo_export.finetune.data import PairData, TextData
from konkyo_export.finetune.recipe import CLASSIFIER_RECIPE, DEFAULT_BASE, DEFAULT_WINDOW, FineTuneRecipe


def register(commands: options.Commands) -> None:
    _register_pair(commands)
    _register_classifier(commands)


def _register_pair(commands: options.Commands) -> None:
    parser = options.add_command(commands, "pair", _pair, "fine-tune a cross-encoder on rated or labelled pairs")
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="FILE", help="a table of pairs: CSV, TSV, JSON Lines or xlsx")
    options.add_training_options(parser)
    add("--embedder", default=DEFAULT_BASE, metavar="MODEL", help="the Sentence-BERT that pairs phrases (same default)")
    add("--keep-embedder", action="store_true", help="take the embedder as it is, as the paper does")
    add("--limit", type=options.count, metavar="N", help="use at most N pairs, drawn at random (the paper: 4000)")
    options.add_recipe_options(parser, FineTuneRecipe())
    add_table_options(parser, "a", "b", "label")


def _pair(arguments: argparse.Namespace) -> None:
    options.check_knowledge(arguments)
    labelled = options.pairs_from(arguments)
    load_libraries()
    from konkyo_export.finetune.pair import export_pair

    figures = export_pair(
        PairData(arguments.train, labelled, arguments.limit, arguments.data_credit, arguments.data_licence),
        arguments.output,
        options.recipe_from(arguments),
        options.base_from(arguments),
        embedder=arguments.embedder,
        keep_embedder=arguments.keep_embedder,
        checkpoint=arguments.save_checkpoint,
    )
    print_written(arguments.output, figures, f"test accuracy {figures['test_accuracy']:.3f}")


def _register_classifier(commands: options.Commands) -> None:
    parser = options.add_command(commands, "classifier", _classifier, "fine-tune a classifier on labelled texts")
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="FILE", help="a table of texts and labels, or a folder of folders")
    options.add_training_options(parser)
    add("--window", type=options.window, metavar="N", help=f"tokens read at a time (default: {DEFAULT_WINDOW})")
    add("--layers", type=options.count, metavar="N", help="keep the lowest N (default: all; MiniLM's 6 for long texts)")
    options.add_recipe_options(parser, CLASSIFIER_RECIPE)
    add_table_options(parser, "text", "label")


def _classifier(arguments: argparse.Namespace) -> None:
    options.check_knowledge(arguments)
    texts = read_labelled_texts(
        arguments.train,
        text=arguments.column_text,
        label=arguments.column_label,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
    )
    data = TextData(arguments.train, texts, arguments.data_credit, arguments.data_licence)
    data.split(arguments.seed)  # bad data is refused before the slow imports
    load_libraries()
    from konkyo_export.finetune.classifier import export_classifier

    base = dataclasses.replace(options.base_from(arguments, arguments.window), layers=arguments.layers)
    figures = export_classifier(data, arguments.output, options.recipe_from(arguments), base, arguments.save_checkpoint)
    print_written(arguments.output, figures, f"validation accuracy {figures['validation_accuracy']:.3f}")
