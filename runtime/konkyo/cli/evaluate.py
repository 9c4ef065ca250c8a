"""The `evaluate` command."""

import argparse
import sys
from pathlib import Path

from konkyo.cli import options
from konkyo.cli.output import check_output, emit
from konkyo.tables.options import add_table_options


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure a model and its evidence on labelled pairs")
    parser.add_argument("file", type=Path, metavar="FILE", help="a table of two texts and a label or rating")
    parser.add_argument(
        "--methods",
        default="pairs,paper,shapley,random",
        metavar="LIST",
        help="default: %(default)s; there are also lime (slow) and random-words",
    )
    parser.add_argument("--limit", type=int, default=200, metavar="N", help="pairs to try them on (default: 200)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for all that is random (default: 0)")
    options.add_explainer_options(parser)
    options.add_output_options(parser, "json")
    add_table_options(parser, "a", "b", "label")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from konkyo.evaluation.comparison import evaluate
    from konkyo.render.evaluation import evaluation
    from konkyo.tables.pairs import read_labelled_pairs

    check_output(args.output, args.file, args.glossary)
    pairs = read_labelled_pairs(args.file, a=args.column_a, b=args.column_b, label=args.column_label, sheet=args.sheet)
    explainer = options.explainer_from(args)
    methods = [name.strip() for name in args.methods.split(",")]
    # The bar is drawn only between pairs: a thread that drew it would be timed with the methods.
    with Progress(
        console=Console(stderr=True), auto_refresh=False, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Comparing methods", total=None)

        def progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, refresh=True)

        result = evaluate(explainer, pairs, methods, args.limit, args.seed, progress)
    emit(args, result, evaluation)
