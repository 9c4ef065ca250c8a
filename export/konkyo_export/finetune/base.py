"""What fine-tuning on pairs and on single texts both start from: an encoder, and places to write to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transformers import set_seed

from konkyo.errors import InputError
from konkyo_export.bundles.transformers import check_convertible
from konkyo_export.bundles.writing import check_destination
from konkyo_export.checkpoints import injection, loading, tokenizing
from konkyo_export.checkpoints.injection import Knowledge
from konkyo_export.finetune.recipe import DEFAULT_BASE, DEFAULT_WINDOW
from konkyo_export.work import identify, report


@dataclass(frozen=True)
class Base:
    """The encoder to start from, how it is to read, and whether it is `cut` down once it is trained.

    Only a classifier of single texts has a `window` and `layers`.
    """

    name: str = DEFAULT_BASE
    dictionary: str | None = None
    window: int | None = None
    knowledge: Knowledge | None = None
    layers: int | None = None
    cut: bool = True

    @property
    def identity(self) -> list[object]:
        knowledge = self.knowledge and self.knowledge.identity
        return [identify(self.name), self.dictionary, self.window, knowledge, self.layers]

    def load(self, labels: Sequence[str], seed: int) -> tuple[Any, Any]:
        """The encoder with a new head for `labels`, and its tokenizer."""
        set_seed(seed)  # for the new layers' weights
        model = loading.load_base(self.name, labels)
        tokenizer = loading.load_tokenizer(self.name, self.dictionary)
        check_convertible(model, tokenizer, self.name)
        if self.knowledge:
            injection.inject(model, self.knowledge)
        return model, tokenizer

    def load_trained(self, folder: Path) -> tuple[Any, Any]:
        """The model that fine-tuning this one left in `folder`, and its tokenizer."""
        return loading.load_classifier(str(folder), self.knowledge), loading.load_tokenizer(str(folder))

    def window_of(self, model: Any, tokenizer: Any) -> int:
        """The window that was asked for, or else the default one if it fits."""
        longest = tokenizing.read_template(model, tokenizer).window
        if self.window and self.window > longest:
            raise InputError(f"--window is {self.window:,}, and {self.name} reads at most {longest:,} tokens")
        return self.window or min(DEFAULT_WINDOW, longest)

    def report_links(self, texts: Sequence[str]) -> dict[str, Any]:
        """Say how much of the graph the training texts use, and give the card's section on it, if there is a graph."""
        if not self.knowledge:
            return {}
        about = self.knowledge.provenance(texts)
        share, mean = about["texts_with_a_link"], about["links_in_a_text"]
        if not mean:
            graph = self.knowledge.bundle.folder
            raise InputError(f"no training text names an entity of {graph}, so none could be learned")
        report(f"{share:.0%} of the training texts have a linked entity; a text has {mean:.1f} on average")
        return {"knowledge": about}


def check_destinations(bundle: Path, checkpoint: Path | None) -> None:
    """Refuse places where saving would lose something. Call it before training."""
    check_destination(bundle)
    if not checkpoint:
        return
    bundle, checkpoint = bundle.resolve(), checkpoint.resolve()
    if checkpoint.is_relative_to(bundle) or bundle.is_relative_to(checkpoint):
        raise InputError("the checkpoint and the bundle need separate folders, neither inside the other")
    if checkpoint.exists() and (checkpoint.is_file() or any(checkpoint.iterdir())):
        raise InputError(f"{checkpoint} exists and is not an empty folder: choose another place for the checkpoint")
