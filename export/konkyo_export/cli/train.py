"""The `pair` and `classifier` commands."""

import argparse
import dataclasses
from pathlib import Path

from konkyo.cli.options import add_table_options
from konkyo.tables.texts import read_labelled_texts
from konkyo_export.cli import options
from konkyo_export.cli.options import load_libraries, print_written
from konkyo_export.finetune.data import PairData, TextData
from konkyo_export.finetune.objective import TWO_LABELS, Objective
from konkyo_export.finetune.recipe import CLASSIFIER_RECIPE, DEFAULT_BASE, DEFAULT_WINDOW, PAIR_RECIPE, PAPER_RECIPE


def register(commands: options.Commands) -> None:
    _register_pair(commands)
    _register_classifier(commands)


def _register_pair(commands: options.Commands) -> None:
    parser = options.add_command(commands, "pair", _pair, "fine-tune a cross-encoder on pairs with ratings or labels")
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="FILE", help="a table of pairs: CSV, TSV, JSON Lines or xlsx")
    options.add_training_options(parser)
    add("--embedder", metavar="MODEL", help="a Sentence-BERT to fine-tune for pairing phrases (default: word vectors)")
    add("--keep-embedder", action="store_true", help="take it, or else MiniLM, as it is, as the paper does")
    add("--limit", type=options.count, metavar="N", help="use at most N pairs, drawn at random (the paper: 4000)")
    labels = parser.add_mutually_exclusive_group().add_argument
    labels("--bands", action="store_true", help="make two labels of the ratings, and drop the rest, as the paper does")
    labels("--similar-label", metavar="LABEL", help="learn whatever labels the table has, of which this means similar")
    options.add_recipe_options(parser, PAIR_RECIPE, PAPER_RECIPE)
    add_table_options(parser, "a", "b", "label")


def _pair(arguments: argparse.Namespace) -> None:
    options.check_knowledge(arguments)
    bands, similar_label = arguments.bands, arguments.similar_label
    labelled = options.pairs_from(arguments, bands=bands, entailment=not bands, similar_label=similar_label)
    objective = TWO_LABELS if bands else Objective.of(labelled.pairs, similar_label)
    load_libraries()
    from konkyo_export.finetune.pair import export_pair

    figures = export_pair(
        PairData(arguments.train, labelled, arguments.limit, arguments.data_credit, arguments.data_licence, objective),
        arguments.output,
        options.recipe_from(arguments, objective.recipe(arguments.base)),
        options.base_from(arguments),
        embedder=arguments.embedder or (DEFAULT_BASE if arguments.keep_embedder else None),
        keep_embedder=arguments.keep_embedder,
        checkpoint=arguments.save_checkpoint,
    )
    news = [f"test accuracy {figures['test_accuracy']:.3f}"]
    if "test_pearson" in figures:
        news.append(f"Pearson {figures['test_pearson']:.3f}")
    print_written(arguments.output, figures, *news)


def _register_classifier(commands: options.Commands) -> None:
    parser = options.add_command(commands, "classifier", _classifier, "fine-tune a classifier on labelled texts")
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="FILE", help="a table of texts and labels, or a folder of folders")
    options.add_training_options(parser)
    add("--window", type=options.window, metavar="N", help=f"tokens read at a time (default: {DEFAULT_WINDOW})")
    add("--layers", type=options.count, metavar="N", help="keep N (default: all, or 6 of MiniLM's for long texts)")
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
