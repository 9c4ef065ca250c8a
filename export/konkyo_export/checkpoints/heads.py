"""Settles what a checkpoint reads and what its outputs mean, which its weights do not tell, or asks the user."""

import re
from collections.abc import Sequence
from typing import Any

from konkyo.inference.head import ClassifierHead, PairHead
from konkyo.tables.pairs import ENTAILMENT_LABELS, ENTAILMENT_WORDS
from konkyo_export.checkpoints.loading import Checkpoint
from konkyo_export.checkpoints.request import KINDS, Request, Task
from konkyo_export.errors import ExportError

SINGLE_TEXT_TASKS = {"cola", "jcola", "sst2", "marcja"}
CROSS_ENCODER_KEYS = {"sentence_transformers", "sbert_ce_default_activation_function"}
SIMILAR = {"similar", "same", "paraphrase", "duplicate", "equivalent", "類似", "同義", "同じ", "言い換え"}

# A sentence, a paraphrase of it, and another statement on its topic.
TRIPLES = (
    ("子どもが砂場で遊んでいます。", "砂場で幼い子が遊んでいるところです。", "子どもが教室で絵を描いています。"),
    ("駅までは歩いて10分です。", "駅へは徒歩10分で着きます。", "駅の前には大きな駐車場があります。"),
    ("パスワードを忘れました。", "パスワードが思い出せません。", "メールアドレスを変更したいです。"),
    ("この鞄は軽くて丈夫です。", "軽量で頑丈なバッグです。", "この鞄は三つの色から選べます。"),
    ("明日は雨が降るでしょう。", "あすの天気は雨の見込みです。", "昨日は一日中風が強かった。"),
    ("会議は来週に延期されました。", "打ち合わせは来週へ先送りになった。", "会議の資料を印刷しておきます。"),
    ("男性が海辺で釣りをしています。", "海岸で男の人が魚を釣っています。", "男性が海辺で犬と走っています。"),
    ("送料はかかりません。", "配送は無料です。", "商品は三日以内に届きます。"),
)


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


def output_names(config: Any) -> list[str]:
    """Names that are not numbered from 0 cannot be matched to the outputs, and count as none."""
    positions = range(config.num_labels)
    usable = set(config.id2label) == set(positions)
    return [str(config.id2label[i]) if usable else f"LABEL_{i}" for i in positions]


def read_pair_head(checkpoint: Checkpoint, config: Any, label: str | None, boundary: float | None) -> PairHead:
    """`label` is the user's name for the output that means similar, and `boundary` the score from which it does."""
    name, labels = checkpoint.name, output_names(config)
    gives = _kind_of_output(checkpoint, config)
    entailment = _entailment_outputs(labels) if label is None and gives == "softmax" else None
    if entailment:
        similar = entailment[0]
    else:
        similar = _guess_similar_output(name, labels) if label is None else _find_output(name, labels, label)
    _check_boundary(name, gives, boundary, "--similar-from", "a pair is similar")
    return PairHead(similar, gives == "softmax", boundary or 0.0, entailment=entailment)


def read_classifier_head(checkpoint: Checkpoint, config: Any, boundary: float | None) -> ClassifierHead:
    """`boundary` is the score from which a single output speaks for the second label."""
    name, gives = checkpoint.name, _kind_of_output(checkpoint, config)
    if gives == "score" and config.num_labels > 1:
        raise ExportError(f"{name} is a regression with {config.num_labels} outputs, which cannot be read as labels")
    _check_boundary(name, gives, boundary, "--boundary", "a text gets the second of two labels")
    return ClassifierHead(gives == "softmax" or config.num_labels == 1, boundary or 0.0)


def read_labels(name: str, config: Any, given: list[str] | None, boundary: float | None) -> list[str]:
    """A classifier's labels: the user's, or else its own. A single output has two."""
    own = output_names(config)
    if len(own) == 1:
        own = [f"not {own[0]}", own[0]] if boundary is None else [f"below {boundary:g}", f"{boundary:g} or more"]
    if given is None:
        if len(set(map(str.strip, own)) - {""}) < len(own):
            raise ExportError(f"{name} has labels that are empty or alike ({', '.join(own)}): name them with --labels")
        return own
    if len(given) != len(own):
        raise ExportError(f"--labels has {len(given)} names, and {name} needs {len(own)}, for {', '.join(own)}")
    for label, replaced in zip(given, own, strict=True):
        if label in own and label != replaced:
            raise ExportError(f"--labels would give the name {label} to {replaced}: the order is {', '.join(own)}")
    return given


def find_boundary(model: Any) -> float:
    """The cosine from which a bi-encoder's pair is similar, since each model's cosines have a range of their own.

    It is halfway between the mean for paraphrases and the mean for sentences that share only a topic.
    """
    first, same, other = (
        model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        for texts in zip(*TRIPLES, strict=True)
    )
    return round(float((first * (same + other)).sum(axis=1).mean() / 2), 3)


def _signs(checkpoint: Checkpoint, request: Request) -> dict[Task, str]:
    """A reason for each task that has one."""
    if _is_sentence_transformers(checkpoint):
        return {"pair": "its sentence-transformers format"}
    labels = checkpoint.config.get("id2label") or {}
    trained_on = checkpoint.config.get("finetuning_task")
    reasons = [f"its label {label}" for label in labels.values() if str(label).lower() in SIMILAR]
    if _entailment_outputs([str(label) for label in labels.values()]):
        reasons.append("its labels of entailment")
    reasons += request.given("pair")
    signs: dict[Task, str] = {}
    if reasons:
        signs["pair"] = reasons[0]
    if re.sub("[-_]", "", str(trained_on).lower()) in SINGLE_TEXT_TASKS:
        signs["classifier"] = f"its fine-tuning on {trained_on}"
    return signs


def _is_sentence_transformers(checkpoint: Checkpoint) -> bool:
    return bool(checkpoint.modules or CROSS_ENCODER_KEYS & checkpoint.config.keys())


def _check_boundary(name: str, gives: str, boundary: float | None, option: str, meaning: str) -> None:
    if gives == "score" and boundary is None:
        raise ExportError(
            f"{name} gives a score and no probability: give the score from which {meaning} with {option} "
            "(0 if the score is a logit)"
        )
    if gives != "score" and boundary is not None:
        raise ExportError(f"{name} gives probabilities, so {option} does not apply")


def _entailment_outputs(labels: Sequence[str]) -> list[int] | None:
    """The positions of entailment, neutral and contradiction, if those are the labels."""
    names = [ENTAILMENT_WORDS.get(label.lower(), label) for label in labels]
    return [names.index(name) for name in ENTAILMENT_LABELS] if sorted(names) == sorted(ENTAILMENT_LABELS) else None


def _guess_similar_output(name: str, labels: Sequence[str]) -> int:
    found = [i for i, label in enumerate(labels) if label.lower() in SIMILAR]
    if len(found) == 1 or labels == ["LABEL_0"]:
        return found[0] if found else 0
    raise ExportError(
        f"cannot tell which label of {name} means similar ({', '.join(labels)}): name one with --similar-label"
    )


def _find_output(name: str, labels: Sequence[str], label: str) -> int:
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
