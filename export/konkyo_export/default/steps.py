"""A training loop that shows progress and resumes where it was interrupted."""

import itertools
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

T = TypeVar("T")

_SECONDS_BETWEEN_CHECKPOINTS = 120


def optimise(
    model: nn.Module,
    rates: Mapping[nn.Module, float],
    batches: Iterable[T],
    steps: int,
    loss: Callable[[T], Tensor],
    checkpoint: Path,
) -> None:
    """AdamW with a linear warm-up and decay. `batches` must be the same on every call, for a resumed run to match."""
    device = next(model.parameters()).device.type
    groups = [{"params": [p for p in part.parameters() if p.requires_grad], "lr": rate} for part, rate in rates.items()]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / (0.06 * steps), 1) * (1 - n / steps)
    )
    parts: dict[str, Any] = {"model": model, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    model.train()
    saved_at, done = time.monotonic(), schedule.last_epoch
    remaining = enumerate(itertools.islice(batches, done, steps), done)
    for step, batch in tqdm(remaining, checkpoint.stem, steps, initial=done, mininterval=5):
        torch.manual_seed(step)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            value = loss(batch)
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            save({name: part.state_dict() for name, part in parts.items()}, checkpoint)
            saved_at = time.monotonic()
    model.eval()


def save(state: object, path: Path) -> None:
    torch.save(state, draft := path.with_suffix(".part"))
    draft.replace(path)
