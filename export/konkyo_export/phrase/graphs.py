"""Writes the network's files: its tables, with the word vectors in 8 bits, and the classifier as two ONNX graphs.

The graphs compute in float32. 8 bits would be little faster, and would make a score depend on the rest of its batch.
"""

import io
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from konkyo.inference.bundle import Bundle
from konkyo.inference.engine import save_optimised
from konkyo.pairs.scorers.phrase_model import CLASSIFIER, PREPARER
from konkyo.pairs.scorers.word_table import ENDINGS, SCALES, VECTORS
from konkyo_export.phrase.network import Comparer, Prepared, Shape
from konkyo_export.phrase.training import Network

WEIGHTS = "weights.npz"
OPSET = 18  # in later ones, onnxruntime has no CUDA kernel for some of the graph's operators

_SIZES = {"pair": 11, "variant": 13, "word": 17}  # of the free axes when a graph is traced; no fixed axis has one


class _Preparer(nn.Module):
    def __init__(self, comparer: Comparer) -> None:
        super().__init__()
        self.comparer = comparer

    def forward(self, *inputs: Tensor) -> Prepared:
        return self.comparer.prepare(*inputs)


class _Classifier(nn.Module):
    """A row for each variant, as a `Scorer` gives it."""

    def __init__(self, comparer: Comparer) -> None:
        super().__init__()
        self.comparer = comparer

    def forward(self, keep: Tensor, *prepared: Tensor) -> Tensor:
        judgement = self.comparer.decide(Prepared(*prepared), keep)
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
    _write_graphs(network.comparer, folder)


def read_network(bundle: Bundle) -> Network:
    """The network that `write_network` wrote."""
    vectors = torch.from_numpy(np.load(bundle.path(VECTORS)) * np.load(bundle.path(SCALES)))
    weights = {"tables.vectors": vectors, "tables.endings": torch.from_numpy(np.load(bundle.path(ENDINGS))).float()}
    with np.load(bundle.path(WEIGHTS)) as stored:
        weights |= {f"comparer.{name}": torch.from_numpy(values) for name, values in stored.items()}
    network = Network(vectors, Shape(**bundle.settings["shape"]))
    network.load_state_dict(weights)
    return network


def _write_graphs(comparer: Comparer, folder: Path) -> None:
    shape = comparer.eval().shape
    words = _SIZES["pair"], 2, _SIZES["word"]
    inputs = {
        "states": torch.ones(*words, shape.state),
        "places": torch.ones(words, dtype=torch.int64),
        "heads": torch.ones(words, dtype=torch.int64),
        "traits": torch.ones(*words, shape.traits, dtype=torch.uint8),
        "facts": torch.ones(_SIZES["pair"], _SIZES["word"], _SIZES["word"], shape.facts, dtype=torch.uint8),
    }
    prepared = comparer.prepare(**inputs)._asdict()
    keep = torch.ones(_SIZES["pair"], _SIZES["variant"], 2, _SIZES["word"])
    _write_graph(_Preparer(comparer), inputs, list(prepared), folder / PREPARER)
    _write_graph(_Classifier(comparer), {"keep": keep, **prepared}, ["outputs"], folder / CLASSIFIER)


def _write_graph(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    names = {size: name for name, size in _SIZES.items()}
    free_axes = {}
    for name, example in inputs.items():
        free_axes[name] = {axis: names[size] for axis, size in enumerate(example.shape) if size in names}
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=free_axes,
            opset_version=OPSET,
            dynamo=False,
        )
    save_optimised(traced.getvalue(), path)
