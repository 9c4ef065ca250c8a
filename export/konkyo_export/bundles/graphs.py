"""Converts PyTorch models to fused ONNX graphs with optimum."""

import copy
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import onnx

from konkyo_export.bundles import surgery
from konkyo_export.checkpoints import injection
from konkyo_export.errors import ExportError

FUSABLE = ("bert", "roberta", "xlm-roberta")
ARCHITECTURES = (*FUSABLE, "modernbert", "deberta-v2")  # onnxruntime has no fusion for these two's attention
OPSET = 18
FUSED_PER_LAYER = {"Attention": 1, "SkipLayerNormalization": 2}


def check_architecture(model: Any, name: str) -> None:
    """Refuse a transformer that cannot be converted. Call it before training."""
    kind = model.config.model_type
    if kind not in ARCHITECTURES:
        raise ExportError(f"{name} is an unsupported kind of model, {kind}: use {', '.join(ARCHITECTURES)}")
    if 4 * model.num_parameters() >= onnx.checker.MAXIMUM_PROTOBUF:
        raise ExportError(f"{name} has {model.num_parameters():,} weights, and an ONNX file holds at most 2 GB")


def write_classifier(model: Any, path: Path, *, attention: bool = False) -> dict[str, int]:
    """Write a graph that gives `logits`, and `attention` if asked, and count its fused nodes."""
    with injection.plain(model.cpu()) as projection:
        graph = _convert(model, model.config, "text-classification", path.parent)
    if model.config.model_type in FUSABLE:
        surgery.keep_first_token(graph.graph)
    if attention:
        surgery.add_attention(graph.graph, model.config)
    if projection:
        surgery.add_entities(graph.graph, *projection)
    return _save(graph, path)


def write_embedder(model: Any, path: Path) -> dict[str, int]:
    """Write a graph that gives a Sentence-BERT's `sentence_embedding`, and count its fused nodes."""
    # optimum patches a Sentence-BERT's attributes and does not put them back.
    graph = _convert(copy.deepcopy(model), model[0].auto_model.config, "feature-extraction", path.parent)
    return _save(graph, path)


def _convert(model: Any, config: Any, task: str, parent: Path) -> onnx.ModelProto:
    # Late, so that konkyo has turned onnxruntime's telemetry off.
    from optimum.exporters.onnx import onnx_export_from_model
    from optimum.onnxruntime import OptimizationConfig, ORTOptimizer

    with tempfile.TemporaryDirectory(dir=parent) as scratch, warnings.catch_warnings(action="ignore"):
        model.config.name_or_path = scratch  # or optimum goes to the hub for files that we do not use
        try:
            onnx_export_from_model(model.cpu().eval(), scratch, OPSET, task=task, do_validation=False)
        except (RuntimeError, ValueError, KeyError) as error:
            raise ExportError(f"optimum cannot convert this {config.model_type} model: {error}") from error
        if config.model_type not in FUSABLE:
            return onnx.load(Path(scratch, "model.onnx"))
        # Level 1 with the transformer fusions keeps the graph exact, and free of any one processor's kernels.
        options = OptimizationConfig(optimization_level=1, disable_shape_inference=True)
        ORTOptimizer([Path(scratch, "model.onnx")], config).optimize(options, scratch)
        graph = onnx.load(Path(scratch, "model_optimized.onnx"))
    fused = _fused(graph)
    for kind, per_layer in FUSED_PER_LAYER.items():
        found = fused.get(kind, 0)
        expected = per_layer * config.num_hidden_layers
        if found < expected:
            raise ExportError(f"optimum fused {found} of the model's {expected} {kind} nodes, so it would run slowly")
    return graph


def _save(graph: onnx.ModelProto, path: Path) -> dict[str, int]:
    surgery.store_in_8_bits(graph.graph)
    for node in graph.graph.node:
        node.doc_string = ""  # may hold a Python stack trace, with local paths
    onnx.save(graph, path)
    return _fused(graph)


def _fused(graph: onnx.ModelProto) -> dict[str, int]:
    counts = Counter(node.op_type for node in graph.graph.node if node.domain == "com.microsoft")
    return dict(sorted(counts.items()))
