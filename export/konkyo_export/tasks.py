"""Settles whether a checkpoint reads pairs or single texts, which its weights do not tell."""

import re

from konkyo_export.heads import SIMILAR
from konkyo_export.inspection import Checkpoint
from konkyo_export.request import KINDS, Request, Task
from konkyo_export.writing import ExportError

SINGLE_TEXT_TASKS = {"cola", "jcola", "sst2", "marcja"}
CROSS_ENCODER_KEYS = {"sentence_transformers", "sbert_ce_default_activation_function"}


def find_task(checkpoint: Checkpoint, request: Request) -> Task:
    """The user's choice, or else the one task that the signs point to."""
    name, signs = checkpoint.name, _signs(checkpoint, request)
    if request.task == "classifier" and _is_sentence_transformers(checkpoint):
        raise ExportError(f"{name} is a sentence-transformers model, which compares two texts: give --task pair")
    if request.task:
        signs = {request.task: f"--task {request.task}"}
    if len(signs) != 1:
        doubt = f" ({' and '.join(signs.values())} disagree)" if signs else ""
        choices = ", or ".join(f"--task {task} for {kind}" for task, kind in KINDS.items())
        raise ExportError(f"cannot tell what {name} reads{doubt}: give {choices}")
    [(task, reason)] = signs.items()
    request.check(task, reason)
    return task


def _signs(checkpoint: Checkpoint, request: Request) -> dict[Task, str]:
    """A reason for each task that has one."""
    if _is_sentence_transformers(checkpoint):
        return {"pair": "its sentence-transformers format"}
    labels, trained_on = checkpoint.config.get("id2label") or {}, checkpoint.config.get("finetuning_task")
    similar = [f"its label {label}" for label in labels.values() if str(label).lower() in SIMILAR]
    signs: dict[Task, str] = {}
    if reasons := similar + request.given("pair"):
        signs["pair"] = reasons[0]
    if re.sub("[-_]", "", str(trained_on).lower()) in SINGLE_TEXT_TASKS:
        signs["classifier"] = f"its fine-tuning on {trained_on}"
    return signs


def _is_sentence_transformers(checkpoint: Checkpoint) -> bool:
    return bool(checkpoint.modules or CROSS_ENCODER_KEYS & checkpoint.config.keys())
