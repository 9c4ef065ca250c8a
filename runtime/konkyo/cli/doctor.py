"""The `doctor` command: what is installed, and whether it gives the right scores on this machine."""

import argparse
import platform
from collections.abc import Iterator

from konkyo.classification.model import ClassifierModel
from konkyo.classifier import Classifier
from konkyo.cli import options
from konkyo.core.printing import printable
from konkyo.errors import KonkyoError
from konkyo.explainer import Explainer
from konkyo.inference.bundle import task_of
from konkyo.inference.engine import GPU_FIX, installed_wheels, providers
from konkyo.pairs.model import PairModel

_PACKAGES = "konkyo", "numpy", "tokenizers", "sudachipy", "sudachidict-core"
_TOLERANCE = 1e-3


def register(commands: options.Commands) -> None:
    parser = commands.add_parser("doctor", help="check this installation")
    options.add_engine_options(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    healthy = True
    for subject, finding in _findings(args):
        print(f"{subject:<17}{printable(finding)}")
        healthy &= subject != "problem"
    return 0 if healthy else 1


def _findings(args: argparse.Namespace) -> Iterator[tuple[str, str]]:
    from importlib import metadata  # slow to import, and every command imports this module

    yield "python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    for package in _PACKAGES:
        yield package, next((found.version for found in metadata.distributions(name=package)), "not installed")
    wheels = installed_wheels()
    yield from wheels.items()
    yield "providers", ", ".join(providers())
    if len(wheels) > 1:
        yield "problem", f"{' and '.join(wheels)} overwrite each other's files. To keep the GPU one: {GPU_FIX}"
    task = task_of(args.model)
    if task == "knowledge":
        yield "problem", f"{args.model} is a knowledge graph, and has no scores to check: train a model with it first"
        return
    try:
        model, gaps = _try_classifier(args) if task == "classifier" else _try_explainer(args)
    except KonkyoError as error:
        yield "problem", str(error)
        return
    bundle = model.bundle
    yield "bundle", f"{bundle.name} ({bundle.scorer}, format {bundle.format}) at {bundle.folder}"
    yield "device", model.engine.device
    if all(gap <= _TOLERANCE for gap in gaps):
        yield "references", f"{len(gaps)} stored scores match, within {max(gaps, default=0):.0e}"
    else:
        yield "problem", f"scores differ from the bundle's stored ones by up to {max(gaps):.2g}"


def _try_explainer(args: argparse.Namespace) -> tuple[PairModel, list[float]]:
    """The model, once it has explained something, and how far it is from each stored score."""
    explainer = Explainer(args.model, args.device, args.threads)
    explainer.explain("猫が庭を走る。", "犬が走る。")
    model = explainer.model
    return model, [abs(explainer.score(row["a"], row["b"]) - row["probability"]) for row in model.bundle.references]


def _try_classifier(args: argparse.Namespace) -> tuple[ClassifierModel, list[float]]:
    classifier = Classifier(args.model, args.device, args.threads)
    classifier.explain("猫が庭を走る。")
    model = classifier.model
    gaps = []
    for row in model.bundle.references:
        probabilities = classifier.classify(row["text"]).probabilities
        gaps += [abs(chance - row["probabilities"][label]) for label, chance in probabilities.items()]
    return model, gaps
