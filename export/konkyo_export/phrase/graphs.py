"""Writes the network's files: its tables, with the word vectors in 8 bits, and the classifier as an ONNX graph.

The graph computes in float32. 8 bits would be little faster, and would make a score depend on the rest of its batch.
"""

import io
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import save_optimised
from konkyo.pairs.scorers.phrase_model import CLASSIFIER
from konkyo.pairs.scorers.word_table import ENDINGS, SCALES, VECTORS
from konkyo_export.phrase.network import Comparer, Shape
from konkyo_export.phrase.training import Network

WEIGHTS = "weights.npz"
OPSET = 18  # in later ones, onnxruntime has no CUDA kernel for some of the graph's operators


class _Outputs(nn.Module):
    """A row for each variant, as a `Scorer` gives it."""

    def __init__(self, comparer: Comparer) -> None:
        super().__init__()
        self.comparer = comparer

    def forward(self, *inputs: Tensor) -> Tensor:
        judgement = self.comparer(*inputs)
        return torch.cat([judgement.closeness[..., None], judgement.meanings.exp()], -1)


@torch.no_grad()
def write_network(network: Network, folder: Path) -> None:
    """The network's tables are rounded as they are written, so that PyTorch then has exactly the stored model."""
    vectors, endings = network.tables.vectors, network.tables.endings
    scales = vectors.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
    steps = (vectors / scales).round().to(torch.int8)
    vectors.copy_(steps * scales)
    endings.copy_(endings.half())
    np.save(folder / VECTORS, steps.numpy())
    np.save(folder / SCALES, scales.numpy())
    np.save(folder / ENDINGS, endings.half().numpy())
    np.savez(folder / WEIGHTS, **network.comparer.state_dict())
    _write_classifier(network.comparer, folder / CLASSIFIER)


def read_network(bundle: Bundle) -> Network:
    """The network that `write_network` wrote."""
    vectors = torch.from_numpy(np.load(bundle.path(VECTORS)) * np.load(bundle.path(SCALES)))
    weights = {"tables.vectors": vectors, "tables.endings": torch.from_numpy(np.load(bundle.path(ENDINGS))).float()}
    with np.load(bundle.path(WEIGHTS)) as stored:
        weights |= {f"comparer.{name}": torch.from_numpy(values) for name, values in stored.items()}
    network = Network(vectors, Shape(**bundle.settings["shape"]))
    network.load_state_dict(weights)
    return network


def _write_classifier(comparer: Comparer, path: Path) -> None:
    shape = comparer.shape
    inputs: dict[str, tuple[tuple[str | int, ...], torch.dtype]] = {
        "states": (("pair", 2, "word", shape.state), torch.float32),
        "places": (("pair", 2, "word"), torch.int64),
        "heads": (("pair", 2, "word"), torch.int64),
        "traits": (("pair", 2, "word", shape.traits), torch.uint8),
        "facts": (("pair", "word", "word", shape.facts), torch.uint8),
        "keep": (("pair", "variant", 2, "word"), torch.float32),
    }
    sizes: dict[str | int, int] = {"pair": 3, "variant": 5, "word": 7}
    example = []
    free_axes = {}
    for name, (axes, kind) in inputs.items():
        example.append(torch.ones([int(sizes.get(axis, axis)) for axis in axes], dtype=kind))
        free_axes[name] = {number: axis for number, axis in enumerate(axes) if isinstance(axis, str)}
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Outputs(comparer).eval(),
            tuple(example),
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=["outputs"],
            dynamic_axes=free_axes,
            opset_version=OPSET,
            dynamo=False,
        )
    save_optimised(traced.getvalue(), path)
