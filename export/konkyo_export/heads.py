"""Settles what a classifier's outputs mean, or asks the user."""

import re
from collections.abc import Sequence
from typing import Any

from konkyo.scorers.cross_encoder import Head
from konkyo_export.inspection import Checkpoint
from konkyo_export.writing import ExportError

SIMILAR = {"similar", "same", "paraphrase", "duplicate", "equivalent", "類似", "同義", "同じ", "言い換え"}
SINGLE_TEXT_TASKS = {"cola", "jcola", "sst2", "marcja"}
ONLY_PAIRS = "a classifier of single texts cannot be converted, as konkyo explains pairs"


def read_head(checkpoint: Checkpoint, config: Any, label: str | None, boundary: float | None) -> Head:
    """`label` is the user's name for the output that means similar, and `boundary` the score from which it does."""
    name = checkpoint.name
    if re.sub("[-_]", "", str(config.finetuning_task).lower()) in SINGLE_TEXT_TASKS:
        raise ExportError(f"{name} was fine-tuned on {config.finetuning_task}: {ONLY_PAIRS}")
    labels = [str(config.id2label[i]) for i in range(config.num_labels)]
    similar = _named(name, labels, label) if label is not None else _plain(name, labels)
    gives = _kind_of_output(checkpoint, config)
    if gives == "score" and boundary is None:
        raise ExportError(
            f"{name} gives a score and no probability: give the score from which a pair is similar with "
            "--similar-from (0 if the score is a logit)"
        )
    if gives != "score" and boundary is not None:
        raise ExportError(f"{name} gives probabilities, so --similar-from does not apply")
    return Head(similar, gives == "softmax", boundary or 0.0)


def _plain(name: str, labels: Sequence[str]) -> int:
    found = [i for i, label in enumerate(labels) if label.lower() in SIMILAR]
    if len(found) == 1 or labels == ["LABEL_0"]:
        return found[0] if found else 0
    raise ExportError(
        f"cannot tell which label of {name} means similar ({', '.join(labels)}): if it reads pairs, "
        f"name one with --similar-label; {ONLY_PAIRS}"
    )


def _named(name: str, labels: Sequence[str], label: str) -> int:
    """A name comes before a position, as labels may be digits."""
    for choices in (labels, [str(i) for i in range(len(labels))]):
        if choices.count(label) == 1:
            return choices.index(label)
    raise ExportError(f"--similar-label {label} is not one of the labels of {name}: {', '.join(labels)}")


def _kind_of_output(checkpoint: Checkpoint, config: Any) -> str:
    """softmax, sigmoid or score, as the model's own library would read it."""
    path = (
        checkpoint.options.get("activation_fn")
        or checkpoint.config.get("sentence_transformers", {}).get("activation_fn")
        or checkpoint.config.get("sbert_ce_default_activation_function")
    )
    activation = path.rpartition(".")[2] if path and path.startswith("torch.nn.") else path
    if activation not in (None, "Identity", "Sigmoid") and (activation != "Softmax" or config.num_labels == 1):
        raise ExportError(f"{checkpoint.name} ends in {path}, which cannot be read as a probability")
    if activation == "Sigmoid" or config.problem_type == "multi_label_classification":
        return "sigmoid"
    if config.problem_type == "regression" or (activation and config.num_labels == 1):
        return "score"
    return "softmax" if config.num_labels > 1 else "sigmoid"
