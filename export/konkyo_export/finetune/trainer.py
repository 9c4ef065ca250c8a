"""Fine-tunes with the transformers Trainer: seeded, stopped early, and resumed after an interruption."""

import json
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from sentence_transformers import SentenceTransformerTrainer, SentenceTransformerTrainingArguments
from sentence_transformers.sentence_transformer.losses import CoSENTLoss
from transformers import (
    DataCollatorWithPadding,
    EarlyStoppingCallback,
    PrinterCallback,
    ProgressCallback,
    Trainer,
    TrainingArguments,
)

from konkyo_export.finetune.recipe import FineTuneRecipe
from konkyo_export.work import report

HISTORY = "history.json"


def classifier_trainer(
    model: Any, tokenizer: Any, train: Any, valid: Any, recipe: FineTuneRecipe, folder: Path, **settings: Any
) -> Any:
    """A Trainer for `fit`. `settings` replace its usual arguments."""
    model.get_input_embeddings().weight.requires_grad_(recipe.train_vocabulary)
    if not recipe.dropout:
        _stop_dropout(model)
    return Trainer(
        model,
        TrainingArguments(**_settings(recipe, folder) | settings),
        DataCollatorWithPadding(tokenizer),
        train_dataset=train,
        eval_dataset=valid,
        processing_class=tokenizer,
    )


def train_embedder(
    model: Any, train: list[dict[str, Any]], valid: list[dict[str, Any]], recipe: FineTuneRecipe, folder: Path
) -> None:
    """Fine-tune a Sentence-BERT so that the cosines of `a` and `b` rank as `score` does, and leave it in `folder`."""
    model[0].auto_model.get_input_embeddings().requires_grad_(recipe.train_vocabulary)
    trainer = _EmbedderTrainer(
        model,
        SentenceTransformerTrainingArguments(**_settings(recipe, folder)),
        train_dataset=Dataset.from_list(train),
        eval_dataset=Dataset.from_list(valid),
        loss=CoSENTLoss(model),
    )
    fit(trainer, recipe, folder)


def fit(trainer: Any, recipe: FineTuneRecipe, folder: Path) -> None:
    """Train from the last finished epoch, if any; save the best one and the validation losses in `folder`."""
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    for callback in (EarlyStoppingCallback(recipe.patience), _Progress()):
        trainer.add_callback(callback)
    epochs = Path(trainer.args.output_dir)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "mtime may not be reliable")  # said of any epoch that takes under a second
        trainer.train(resume_from_checkpoint=_last_checkpoint(epochs))
    trainer.save_model(str(folder))
    for private in ("training_args.bin", "README.md"):  # they hold local paths
        (folder / private).unlink(missing_ok=True)
    metric = f"eval_{trainer.args.metric_for_best_model}"
    losses = [entry[metric] for entry in trainer.state.log_history if metric in entry]
    (folder / HISTORY).write_text(json.dumps(losses), encoding="utf-8")
    shutil.rmtree(epochs)


def read_history(folder: Path) -> dict[str, Any]:
    """How many epochs ran, which was kept, and its loss."""
    losses = json.loads((folder / HISTORY).read_bytes())
    return {"epochs_run": len(losses), "best_epoch": losses.index(min(losses)) + 1, "validation_loss": min(losses)}


class _EmbedderTrainer(SentenceTransformerTrainer):
    def add_model_card_callback(self, default_args_dict: dict[str, Any]) -> None:
        """No card: it would quote the training data."""


class _Progress(ProgressCallback):
    """The Trainer's progress bar, with a line for each epoch in place of its dictionaries."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        if "eval_loss" in logs:
            bar: Any = self.training_bar
            accuracy = f", accuracy {logs['eval_accuracy']:.3f}" if "eval_accuracy" in logs else ""
            loss = logs[f"eval_{args.metric_for_best_model}"]
            bar.write(f"Epoch {state.epoch:.0f}: validation loss {loss:.4f}{accuracy}", sys.stderr)

    def on_prediction_step(self, *args: Any, **kwargs: Any) -> None:
        """No second bar for validation."""


def _settings(recipe: FineTuneRecipe, folder: Path) -> dict[str, Any]:
    return {
        "output_dir": str(folder / "epochs"),
        "num_train_epochs": recipe.epochs,
        "per_device_train_batch_size": recipe.batch_size,
        "per_device_eval_batch_size": recipe.batch_size,
        "learning_rate": recipe.learning_rate,
        "warmup_ratio": recipe.warmup,
        "seed": recipe.seed,
        "optim": "adamw_torch_fused",
        "eval_strategy": "epoch",
        "save_strategy": "epoch",
        "logging_strategy": "no",
        "save_total_limit": 2,
        "load_best_model_at_end": True,
        "metric_for_best_model": "loss",
        "restore_callback_states_from_checkpoint": True,
        "dataloader_pin_memory": torch.cuda.is_available(),
        "report_to": "none",
        **_precision(),
    }


def _precision() -> dict[str, bool]:
    """Multiply in bfloat16 where the processor can do so itself. The weights stay in float32."""
    if torch.cuda.is_available():
        return {"bf16": torch.cuda.is_bf16_supported(including_emulation=False)}
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
    return {"bf16": True, "use_cpu": True} if native and native() else {}


def _stop_dropout(model: Any) -> None:
    """On a CPU, drawing its random numbers takes a third of the time, and a few epochs are no worse without it."""
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        if hasattr(module, "dropout_prob"):  # fused attention keeps its own
            module.dropout_prob = 0.0


def _last_checkpoint(epochs: Path) -> str | None:
    finished = {}
    for checkpoint in epochs.glob("checkpoint-*"):
        try:  # the Trainer writes this file last
            state = json.loads((checkpoint / "trainer_state.json").read_bytes())
            finished[round(state["epoch"])] = checkpoint
        except (OSError, ValueError):
            shutil.rmtree(checkpoint)
    if not finished:
        return None
    report(f"Resuming after epoch {max(finished)}")
    return str(finished[max(finished)])
