"""Ways to rearrange a tensor that are one step each for onnxruntime."""

from typing import Any

import torch
from torch import Tensor


class _Reshape(torch.autograd.Function):
    """In ONNX a size of 0 keeps an axis, which saves the several steps that would look its size up."""

    @staticmethod
    def forward(_: Any, x: Tensor, sizes: tuple[int, ...]) -> Tensor:
        return x.reshape([size or x.size(axis) for axis, size in enumerate(sizes)])

    @staticmethod
    def symbolic(graph: Any, x: Any, sizes: tuple[int, ...]) -> Any:
        return graph.op("Reshape", x, graph.op("Constant", value_t=torch.tensor(sizes)))


def reshape(x: Tensor, axes: int, *sizes: int) -> Tensor:
    """Keep the first `axes` axes, and give the rest these sizes."""
    if torch.onnx.is_in_onnx_export():
        reshaped: Tensor = _Reshape.apply(x, (0,) * axes + sizes)  # type: ignore[no-untyped-call]
        return reshaped
    return x.reshape(*x.shape[:axes], *sizes)


def other_side(x: Tensor) -> Tensor:
    """Of a tensor that starts with (pair, side)."""
    return x.flip(1)
