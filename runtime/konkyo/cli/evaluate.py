"""The `evaluate` command."""

import argparse
import sys
from typing import Any

from konkyo.cli import options
from konkyo.cli.labelled import add_labelled_file, labelled_pairs, labelled_texts
from konkyo.cli.output import emit


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("evaluate", help="measure a model and its evidence on labelled pairs or texts")
    add_labelled_file(parser)
    parser.add_argument(
        "--methods",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="LIST",
        help="default: pairs,paper,shapley,random, and there is also random-words; for a classifier, "
        "attention,wd,attention-wd,proposed,occlusion,shapley,random. Both have lime, which is slow",
    )
    parser.add_argument("--limit", type=int, metavar="N", help="rows to try them on (default: 200 pairs, or 40 texts)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for all that is random (default: 0)")
    options.add_either_task_options(parser, method=False)
    options.add_output_options(parser, "json")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    given = {name: value for name in ("methods", "limit", "seed") if (value := getattr(args, name)) is not None}
    (_pairs if options.settle_task(args) == "pair" else _texts)(args, given)


def _pairs(args: argparse.Namespace, settings: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from konkyo.evaluation.comparison import evaluate
    from konkyo.render.evaluation import evaluation

    pairs, explainer = labelled_pairs(args), options.explainer_from(args)
    # The bar is drawn only between pairs: a thread that drew it would be timed with the methods.
    with Progress(
        console=Console(stderr=True), auto_refresh=False, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Comparing methods", total=None)

        def progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, refresh=True)

        result = evaluate(explainer, pairs, progress=progress, **settings)
    emit(args, result, evaluation)


def _texts(args: argparse.Namespace, settings: dict[str, Any]) -> None:
    from konkyo.batch.progress import show_progress
    from konkyo.evaluation.classifiers.comparison import evaluate_classifier
    from konkyo.render.classifier_evaluation import classifier_evaluation

    texts, classifier = labelled_texts(args), options.classifier_from(args)
    with show_progress() as progress:
        result = evaluate_classifier(classifier, texts, progress=progress, **settings)
    emit(args, result, classifier_evaluation)
