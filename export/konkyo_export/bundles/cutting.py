"""Cuts a trained transformer down, in PyTorch: a smaller vocabulary, and weights that 8 bits can hold.

The result is a model like any other, so its bundle is held to the usual agreement with PyTorch. What the cut itself
changed is measured here.
"""

import copy
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from konkyo_export.bundles.surgery import LARGEST_STEP
from konkyo_export.checkpoints import vocabulary
from konkyo_export.checkpoints.heads import TRIPLES
from konkyo_export.checkpoints.injection import EntityEmbedding
from konkyo_export.errors import ExportError
from konkyo_export.work import report

MOST_COMPARED = 64
COMPARED_CHARACTERS = 40  # of each text, which any model's window holds
TOLERATED_CHANGE = 0.05  # on average, in a probability or a cosine

OWN_TEXTS = [(text,) for triple in TRIPLES for text in triple]
OWN_PAIRS = [(first, other) for first, *others in TRIPLES for other in others]


class Cut(NamedTuple):
    """`figures` is the card's section on the cut."""

    model: Any
    tokenizer: Any
    figures: dict[str, Any]


def cut_classifier(
    model: Any, tokenizer: Any, texts: Sequence[str], samples: Sequence[Sequence[str]], boundary: float = 0.0
) -> Cut:
    """A cut copy of a sequence classifier that was trained on `texts`.

    The two are compared on `samples`, each one text or two. A single output is measured against `boundary`.
    """
    embedding = model.get_input_embeddings()
    shared = {id(embedding.entities): embedding.entities} if isinstance(embedding, EntityEmbedding) else {}
    small = copy.deepcopy(model.cpu().eval(), shared)
    trimmed = _cut(small, tokenizer, texts)
    changes = []
    for sample in _comparable(samples, tokenizer):
        before = _chances(model, tokenizer, sample, boundary)
        after = _chances(small, trimmed, sample, boundary)
        changes.append(float((before - after).abs().max()))
    return Cut(small, trimmed, _figures(tokenizer, trimmed, changes, "a_probability"))


def cut_embedder(model: Any, texts: Sequence[str]) -> Cut:
    """A cut copy of a Sentence-BERT that was trained on `texts`."""
    small = copy.deepcopy(model.cpu().eval())
    small[0].processor = _cut(small[0].auto_model, model.tokenizer, texts)
    small.max_seq_length = model.max_seq_length
    samples = [text for (text,) in _comparable([*OWN_TEXTS, *zip(texts)], model.tokenizer)]
    changes = []
    if samples:
        before, after = (
            one.encode(samples, normalize_embeddings=True, show_progress_bar=False) for one in (model, small)
        )
        changes = abs(before @ before.T - after @ after.T).ravel().tolist()
    return Cut(small, small.tokenizer, _figures(model.tokenizer, small.tokenizer, changes, "a_cosine"))


@torch.no_grad()
def _cut(model: Any, tokenizer: Any, texts: Sequence[str]) -> Any:
    """Change the model in place, and give its new tokenizer."""
    report("Cutting the model down")
    table = model.get_input_embeddings().weight
    trimmed = vocabulary.trim(tokenizer, texts)
    if trimmed:
        unknown = tokenizer.unk_token_id
        tokenizer, old_ids = trimmed
        table.data = _rows(table.data, old_ids, unknown)
        model.config.vocab_size = len(old_ids)
    layers = [module.weight for module in model.base_model.modules() if isinstance(module, torch.nn.Linear)]
    for weights in (table, *layers):
        step = weights.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / LARGEST_STEP
        weights.copy_((weights / step).round() * step)
    return tokenizer


def _rows(table: torch.Tensor, old_ids: Sequence[int | None], unknown: int | None) -> torch.Tensor:
    """A new token starts from the unknown one, and differs from it as much as the tokens differ from their mean."""
    rows = table[[(unknown or 0) if number is None else number for number in old_ids]]
    new = torch.tensor([number is None for number in old_ids])
    noise = torch.randn(int(new.sum()), rows.shape[1], generator=torch.Generator().manual_seed(0))
    rows[new] += noise * rows.std(dim=0)
    return rows


def _comparable(samples: Sequence[Sequence[str]], tokenizer: Any) -> list[Sequence[str]]:
    """Not those with an unknown character, which the cut model is meant to read differently."""
    known = (
        sample
        for sample in samples
        if tokenizer.unk_token_id not in _inputs(tokenizer, sample)["input_ids"][0].tolist()
    )
    return list(itertools.islice(known, MOST_COMPARED))


def _inputs(tokenizer: Any, sample: Sequence[str]) -> dict[str, torch.Tensor]:
    return dict(tokenizer(*(text[:COMPARED_CHARACTERS] for text in sample), return_tensors="pt"))


@torch.inference_mode()
def _chances(model: Any, tokenizer: Any, sample: Sequence[str], boundary: float) -> torch.Tensor:
    inputs = _inputs(tokenizer, sample)
    if not hasattr(model.config, "type_vocab_size"):
        inputs.pop("token_type_ids", None)
    logits: torch.Tensor = model(**inputs).logits[0]
    return logits.softmax(-1) if len(logits) > 1 else (logits - boundary).sigmoid()


def _figures(before: Any, after: Any, changes: Sequence[float], measure: str) -> dict[str, Any]:
    figures: dict[str, Any] = {"tokens": {"before": len(before), "after": len(after)}}
    if changes:
        mean = sum(changes) / len(changes)
        if not mean <= TOLERATED_CHANGE:
            raise ExportError(
                f"cutting the model down changes {measure.replace('_', ' ')} by {mean:.2g} on average, so the bundle "
                "was not written: run the command again with --uncut"
            )
        figures[f"change_in_{measure}"] = {"mean": mean, "largest": max(changes)}
    return figures
