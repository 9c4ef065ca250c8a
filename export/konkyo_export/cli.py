"""The konkyo-export command."""

import argparse
import logging
import math
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from konkyo.errors import InputError, KonkyoError, require
from konkyo.knowledge.linking import Linking
from konkyo.scorers.mecab import DICTIONARIES
from konkyo.tables.options import add_table_options
from konkyo.tables.pairs import read_labelled_pairs
from konkyo.tables.texts import read_labelled_texts
from konkyo_export.pair_data import PairData
from konkyo_export.recipe import CLASSIFIER_RECIPE, DEFAULT_BASE, DEFAULT_WINDOW, Recipe
from konkyo_export.text_data import TextData

if TYPE_CHECKING:
    from konkyo_export.injection import Knowledge

EXPORT_MODULES = (
    "torch",
    "transformers",
    "accelerate",
    "datasets",
    "sentence_transformers",
    "onnx",
    "optimum.exporters.onnx",
)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except (KonkyoError, OSError) as error:
        line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(str(error).split()))
        print(f"konkyo-export: {line}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nkonkyo-export: interrupted; run the same command again to resume", file=sys.stderr)
        return 130
    return 0


def _pair(arguments: argparse.Namespace) -> None:
    labelled = read_labelled_pairs(
        arguments.train, a=arguments.column_a, b=arguments.column_b, label=arguments.column_label, sheet=arguments.sheet
    )
    _load_libraries()
    from konkyo_export.pair import export_pair

    figures = export_pair(
        PairData(arguments.train, labelled, arguments.limit, arguments.data_credit, arguments.data_licence),
        arguments.output,
        _recipe_of(arguments),
        base=arguments.base,
        embedder=arguments.embedder,
        keep_embedder=arguments.keep_embedder,
        checkpoint=arguments.save_checkpoint,
        dictionary=arguments.mecab_dictionary,
        knowledge=_knowledge_of(arguments),
    )
    _wrote(arguments.output, figures, f"test accuracy {figures['test_accuracy']:.3f}, ")


def _classifier(arguments: argparse.Namespace) -> None:
    texts = read_labelled_texts(
        arguments.train, text=arguments.column_text, label=arguments.column_label, sheet=arguments.sheet
    )
    data = TextData(arguments.train, texts, arguments.data_credit, arguments.data_licence)
    data.split(arguments.seed)  # bad data is refused before the slow imports
    _load_libraries()
    from konkyo_export.classifier import Base, export_classifier

    base = Base(arguments.base, arguments.mecab_dictionary, arguments.window, _knowledge_of(arguments))
    figures = export_classifier(data, arguments.output, _recipe_of(arguments), base, arguments.save_checkpoint)
    _wrote(arguments.output, figures, f"validation accuracy {figures['validation_accuracy']:.3f}, ")


def _convert(arguments: argparse.Namespace) -> None:
    _load_libraries()
    from konkyo_export.convert import convert

    figures = convert(
        arguments.checkpoint,
        arguments.output,
        embedder=arguments.embedder,
        similar_label=arguments.similar_label,
        similar_from=arguments.similar_from,
        dictionary=arguments.mecab_dictionary,
    )
    boundary = f"similar from a cosine of {figures['similar_from']:g}, " if "similar_from" in figures else ""
    _wrote(arguments.output, figures, boundary)


def _default(arguments: argparse.Namespace) -> None:
    _load_libraries()
    from konkyo_export.default.build import build_default

    output = arguments.output.resolve()
    work = arguments.work or output.with_name(f"{output.name}.work")
    build_default(arguments.data, arguments.pairs, arguments.output, work)


def _recipe_of(arguments: argparse.Namespace) -> Recipe:
    return Recipe(**{field.name: getattr(arguments, field.name) for field in fields(Recipe)})


def _knowledge_of(arguments: argparse.Namespace) -> "Knowledge | None":
    from konkyo_export.injection import Knowledge

    if arguments.linking and not arguments.knowledge:
        raise InputError("--linking needs --knowledge")
    return Knowledge.open(arguments.knowledge, arguments.linking or "context") if arguments.knowledge else None


def _wrote(output: Path, figures: dict[str, Any], news: str) -> None:
    print(f"Wrote {output}: {news}probabilities within {figures['largest_probability_gap']:.0e} of PyTorch's")


def _load_libraries() -> None:
    """Import the export extra, with its telemetry off and its notes to developers hidden."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or transformers asks the hub to convert old checkpoints
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads train far slower on a busy machine
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    for module in EXPORT_MODULES:
        require(module, "export")
    logging.basicConfig(level=logging.ERROR)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="konkyo-export", description="Train or convert a model into a konkyo bundle.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: Callable[[argparse.Namespace], None], purpose: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        subparser.set_defaults(run=run)
        return subparser

    _add_pair_options(command("pair", _pair, "fine-tune a cross-encoder on rated or labelled pairs"))
    _add_classifier_options(command("classifier", _classifier, "fine-tune a classifier on labelled texts"))
    _add_convert_options(command("convert", _convert, "convert a trained cross-encoder or bi-encoder"))
    _add_default_options(command("default", _default, "rebuild the bundle that konkyo ships"))
    return parser


def _add_pair_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="FILE", help="a table of pairs: CSV, TSV, JSON Lines or xlsx")
    _add_training_options(parser)
    add("--embedder", default=DEFAULT_BASE, metavar="MODEL", help="the Sentence-BERT that pairs phrases (same default)")
    add("--keep-embedder", action="store_true", help="take the embedder as it is, as the paper does")
    add("--limit", type=_count, metavar="N", help="use at most N pairs, drawn at random (the paper: 4000)")
    _add_recipe_options(parser, Recipe())
    add_table_options(parser, "a", "b", "label")


def _add_classifier_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--train", type=Path, required=True, metavar="FILE", help="a table of texts and labels, or a folder of folders")
    _add_training_options(parser)
    add("--window", type=_window, metavar="N", help=f"tokens read at a time (default: {DEFAULT_WINDOW})")
    _add_recipe_options(parser, CLASSIFIER_RECIPE)
    add_table_options(parser, "text", "label")


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    add("--base", default=DEFAULT_BASE, metavar="MODEL", help="a hub name or a folder (default: multilingual MiniLM)")
    add("--knowledge", type=Path, metavar="DIR", help="a graph from konkyo-export knowledge, to link the texts to")
    add("--linking", choices=get_args(Linking), help="choose a label's sense by context (default), or take its first")
    add("--save-checkpoint", type=Path, metavar="DIR", help="also keep the fine-tuned PyTorch weights, in a new folder")
    add("--data-credit", metavar="TEXT", help="who made the data, for the card")
    add("--data-licence", metavar="TEXT", help="the data's licence, for the card")
    _add_dictionary_option(parser)


def _add_convert_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("checkpoint", metavar="CHECKPOINT", help="a hub name or a folder, of a model that compares two texts")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the bundle's folder")
    add("--similar-label", metavar="LABEL", help="the label that means similar, by name or by position from 0")
    add("--similar-from", type=_number, metavar="X", help="the cosine or raw score from which a pair is similar")
    add("--embedder", metavar="MODEL", help="what pairs a cross-encoder's phrases (default: multilingual MiniLM)")
    _add_dictionary_option(parser)


def _add_dictionary_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mecab-dictionary", choices=DICTIONARIES, help="for a MeCab model that does not name its own")


def _add_recipe_options(parser: argparse.ArgumentParser, recipe: Recipe) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--epochs", type=_count, metavar="N", help="the most epochs (default: %(default)s)")
    add("--patience", type=_count, metavar="N", help="stop after N epochs with no better validation loss (%(default)s)")
    add("--batch-size", type=_count, metavar="N", help="examples in a step (default: %(default)s)")
    add("--learning-rate", type=_rate, metavar="X", help="AdamW's highest rate (default: %(default)s)")
    add("--seed", type=_seed, metavar="N", help="for the split and the training (default: %(default)s)")
    add("--train-vocabulary", action="store_true", help="also train the table of token vectors, which is slower")
    parser.set_defaults(**vars(recipe))


def _add_default_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="the folder of public data sets")
    add("-o", "--output", type=Path, default="models/default", metavar="DIR", help="the bundle (default: %(default)s)")
    add("--pairs", type=Path, default="models/pairs", metavar="DIR", help="konkyo's own pairs (default: %(default)s)")
    add("--work", type=Path, metavar="DIR", help="where finished stages are kept (default: the bundle's name + .work)")


def _bounded(kind: Callable[[str], float], low: float, high: float, wanted: str) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if low < (value := kind(text)) < high:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {wanted}, not {text!r}")

    return parse


_count = _bounded(int, 0, math.inf, "a whole number from 1 up")
_window = _bounded(int, 15, math.inf, "a whole number from 16 up")
_seed = _bounded(int, -1, 2**32, "a whole number from 0 to 4294967295")
_number = _bounded(float, -math.inf, math.inf, "a number")
_rate = _bounded(float, 0, 1, "a number between 0 and 1")
