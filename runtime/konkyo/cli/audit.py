"""The `audit` command."""

import argparse
from pathlib import Path

from konkyo.cli import options
from konkyo.cli.labelled import add_labelled_file, labelled_pairs, labelled_texts
from konkyo.cli.output import emit
from konkyo.errors import InputError


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("audit", help="trace each mistake on labelled pairs or texts to its phrases")
    add_labelled_file(parser)
    options.add_either_task_options(parser)
    parser.add_argument(
        "--against", type=Path, metavar="DIR", help="another bundle: show what only one of the two gets right"
    )
    options.add_output_options(parser, "json", "html")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    task = options.settle_task(args)
    if args.against:
        _against(args, task)
    else:
        (_pairs if task == "pair" else _texts)(args)


def _pairs(args: argparse.Namespace) -> None:
    from konkyo.evaluation.mistakes import audit
    from konkyo.render.audit import audit_report

    pairs = labelled_pairs(args)
    emit(args, audit(options.explainer_from(args), pairs, args.method), audit_report)


def _texts(args: argparse.Namespace) -> None:
    from konkyo.batch.progress import show_progress
    from konkyo.evaluation.classifiers.mistakes import audit_classifier
    from konkyo.render.classifier_audit import classifier_audit_report

    texts, classifier = labelled_texts(args), options.classifier_from(args)
    with show_progress() as progress:
        result = audit_classifier(classifier, texts, args.method, progress)
    emit(args, result, classifier_audit_report)


def _against(args: argparse.Namespace, task: str) -> None:
    from konkyo.batch.progress import show_progress
    from konkyo.evaluation.against import classifier_against, pair_against
    from konkyo.render.disagreement import disagreement_report

    if (other := options.bundle_task(args.against)) != task:
        raise InputError(
            f"{args.model or 'the default model'} is {options.TASK_NAMES[task]} and {args.against} is "
            f"{options.TASK_NAMES[other]}: --model and --against must be of one kind"
        )
    rival = argparse.Namespace(**vars(args) | {"model": args.against})
    with show_progress() as progress:
        if task == "pair":
            pairs = labelled_pairs(args)
            explainers = options.explainer_from(args), options.explainer_from(rival)
            result = pair_against(*explainers, pairs, args.method, progress)
        else:
            texts = labelled_texts(args)
            classifiers = options.classifier_from(args), options.classifier_from(rival)
            result = classifier_against(*classifiers, texts, args.method, progress)
    emit(args, result, disagreement_report)
