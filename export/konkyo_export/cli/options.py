"""What the commands share: options, the types of their values, the slow imports and the last line."""

import argparse
import logging
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from konkyo.core.printing import printable
from konkyo.errors import InputError, require
from konkyo.inference.bundle import open_bundle
from konkyo.inference.mecab import DICTIONARIES
from konkyo.knowledge.linking import Linking
from konkyo.tables.pairs import LabelledPairs, read_labelled_pairs
from konkyo_export.finetune.recipe import DEFAULT_BASE, PAPER_RECIPE, FineTuneRecipe

if TYPE_CHECKING:
    from konkyo_export.finetune.base import Base

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

EXPORT_MODULES = (
    "torch",
    "transformers",
    "accelerate",
    "datasets",
    "sentence_transformers",
    "onnx",
    "optimum.exporters.onnx",
)


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], purpose: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
    parser.set_defaults(run=run)
    return parser


def add_output_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the bundle's folder")


def add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_output_option(parser)
    add("--base", default=DEFAULT_BASE, metavar="MODEL", help="a hub name or a folder (default: multilingual MiniLM)")
    add("--knowledge", type=Path, metavar="DIR", help="a graph from konkyo-export knowledge, to link the texts to")
    add("--linking", choices=get_args(Linking), help="choose a label's sense by context (default), or take its first")
    add("--save-checkpoint", type=Path, metavar="DIR", help="also keep the fine-tuned PyTorch weights, in a new folder")
    add("--data-credit", metavar="TEXT", help="who made the data, for the card")
    add("--data-licence", metavar="TEXT", help="the data's licence, for the card")
    add_transformer_options(parser)


def add_transformer_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--uncut", action="store_true", help="keep the whole vocabulary, and the weights in 32 bits")
    parser.add_argument("--mecab-dictionary", choices=DICTIONARIES, help="for a MeCab model that does not name its own")


def add_recipe_options(
    parser: argparse.ArgumentParser, recipe: FineTuneRecipe, paper: FineTuneRecipe | None = None
) -> None:
    """With `paper`, which is for two labels, the defaults wait until the labels are known."""

    def default(name: str) -> str:
        other = f", or {getattr(paper, name)} for two labels" if paper else ""
        return f"(default: {getattr(recipe, name)}{other})"

    add = parser.add_argument_group("training").add_argument
    add("--epochs", type=count, metavar="N", help=f"the most epochs {default('epochs')}")
    add(
        "--patience",
        type=count,
        metavar="N",
        help=f"stop after N epochs with no better validation loss ({recipe.patience})",
    )
    add("--batch-size", type=count, metavar="N", help=f"examples in a step {default('batch_size')}")
    add("--learning-rate", type=rate, metavar="X", help=f"AdamW's highest rate {default('learning_rate')}")
    add("--seed", type=seed, metavar="N", help=f"for the split and the training (default: {recipe.seed})")
    add("--train-vocabulary", action="store_true", help="also train the table of token vectors, which is slower")
    parser.set_defaults(**(dict.fromkeys(vars(recipe)) if paper else vars(recipe)))


def recipe_from(arguments: argparse.Namespace, defaults: FineTuneRecipe = PAPER_RECIPE) -> FineTuneRecipe:
    given = {name: getattr(arguments, name) for name in vars(defaults)}
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})


def pairs_from(arguments: argparse.Namespace, **reading: Any) -> LabelledPairs:
    return read_labelled_pairs(
        arguments.train,
        a=arguments.column_a,
        b=arguments.column_b,
        label=arguments.column_label,
        sheet=arguments.sheet,
        encoding=arguments.encoding,
        **reading,
    )


def check_knowledge(arguments: argparse.Namespace) -> None:
    """Refuse what `base_from` could not use. Call it before the slow imports."""
    if arguments.knowledge:
        open_bundle(arguments.knowledge, "knowledge")
    elif arguments.linking:
        raise InputError("--linking needs --knowledge")


def base_from(arguments: argparse.Namespace, window: int | None = None) -> "Base":
    from konkyo_export.checkpoints.injection import Knowledge
    from konkyo_export.finetune.base import Base

    knowledge = Knowledge.open(arguments.knowledge, arguments.linking or "context") if arguments.knowledge else None
    return Base(arguments.base, arguments.mecab_dictionary, window, knowledge, cut=not arguments.uncut)


def load_libraries() -> None:
    """Import the export extra, with its telemetry off and its notes to developers hidden."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # or transformers asks the hub to convert old checkpoints
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads train far slower on a busy machine
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    for module in EXPORT_MODULES:
        require(module, "export")
    logging.basicConfig(level=logging.ERROR)


def print_written(output: Path, figures: dict[str, Any], *news: str) -> None:
    agreement = f"probabilities within {figures['largest_probability_gap']:.0e} of PyTorch's"
    megabytes = sum(path.stat().st_size for path in output.iterdir()) / 1e6
    print(printable(f"Wrote {output}: {', '.join([*news, agreement])}; {megabytes:,.0f} MB"))


def bounded(kind: Callable[[str], float], low: float, high: float, wanted: str) -> Callable[[str], float]:
    """The type of an option whose value lies strictly between `low` and `high`."""

    def parse(text: str) -> float:
        with suppress(ValueError):
            value = kind(text)
            if low < value < high:
                return value
        raise argparse.ArgumentTypeError(f"expected {wanted}, not {text!r}")

    return parse


count = bounded(int, 0, math.inf, "a whole number from 1 up")
window = bounded(int, 15, math.inf, "a whole number from 16 up")
seed = bounded(int, -1, 2**32, "a whole number from 0 to 4294967295")
number = bounded(float, -math.inf, math.inf, "a number")
rate = bounded(float, 0, 1, "a number between 0 and 1")
