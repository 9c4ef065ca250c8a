"""Teaches a few layers to give each word and phrase the vector that the whole Sentence-BERT gives it."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from konkyo_export.default.batches import Lessons, Ragged
from konkyo_export.default.network import Encoder, Shape
from konkyo_export.default.steps import optimise

_OPEN, _CLOSE = 0, 1
_LONGEST = 12  # tokens; longer phrases are rare, and would pad every batch


def distil(base: dict[str, Tensor], shape: Shape, lessons: Lessons, steps: int, size: int, checkpoint: Path) -> Encoder:
    """The student reads no opening or closing token: in phrases of three or four tokens, they are a third of the work."""
    device = lessons.data["tokens"].device
    teacher = Encoder(replace(shape, layers=sum(name.endswith("query.bias") for name in base))).to(device).eval()
    teacher.load_state_dict(base)
    student = Encoder(shape).to(device)
    student.load_state_dict(base, strict=False)

    data = lessons.data
    tokens = torch.cat([data["tokens"], data["spare_tokens"]])
    first_word = torch.cat([data["token_words"], torch.ones_like(data["spare_tokens"])]) == 1
    phrases = Ragged(torch.cat([data["phrase_tokens"], data["spare_lengths"]]))
    short = (phrases.lengths <= _LONGEST).nonzero()[:, 0]

    @torch.no_grad()
    def taught(ids: Tensor, chosen: Tensor) -> Tensor:
        """The teacher's vector for the chosen tokens of each row, read alone."""
        ids = ids.gather(1, (~chosen).byte().argsort(dim=1, stable=True))
        lengths = chosen.sum(1, keepdim=True)
        ids = functional.pad(ids, (1, 1), value=_OPEN).scatter(1, lengths + 1, _CLOSE)
        positions = torch.arange(ids.shape[1], device=device).expand_as(ids)
        return _mean(teacher(ids, positions, positions <= lengths + 1), positions <= lengths + 1)

    def loss(rows: Tensor) -> Tensor:
        cells, filled = phrases.cells(rows)
        states = student(tokens[cells], torch.arange(cells.shape[1], device=device).expand_as(cells), filled)
        parts = filled, filled & first_word[cells]
        return torch.stack([functional.mse_loss(_mean(states, p), taught(tokens[cells], p)) for p in parts]).sum() * 10

    generator = torch.Generator().manual_seed(0)
    pools = (short[torch.randint(len(short), (4 * size,), generator=generator)] for _ in range(steps))
    batches = (batch for pool in pools for batch in pool[phrases.lengths[pool].argsort(stable=True)].split(size))
    optimise(student, {student: 6e-4}, batches, steps, loss, checkpoint)
    return student


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    return (states.float() * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True)
