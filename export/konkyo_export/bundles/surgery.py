"""Changes to an exported ONNX graph that optimum cannot make."""

import math
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper, parser

from konkyo_export.errors import ExportError

LARGEST_STEP = 127
_FEWEST_WEIGHTS = 1024  # that are worth the nodes

# The fused node keeps its probabilities to itself, so the first token's are computed again. Its query is carried
# through the key weights, which spares computing any token's key.
_FUSED_ATTENTION = """
@query_weight = Slice ({weights}, @start, @middle, attention_last)
@key_columns = Slice ({weights}, @middle, @end, attention_last)
@key_rows = Transpose (@key_columns)
@key_weight = Reshape (@key_rows, @key_shape)
@first = Gather <axis = 1> ({states}, attention_zero)
@query = Gemm (@first, @query_weight, @query_bias)
@scaled = Mul (@query, @query_scale)
@heads = Reshape (@scaled, @shape)
@by_head = Transpose <perm = [1, 0, 2]> (@heads)
@carried = MatMul (@by_head, @key_weight)
@by_row = Transpose <perm = [1, 2, 0]> (@carried)
@scores = MatMul ({states}, @by_row)
@open = Add (@scores, attention_padding)
@shares = Softmax <axis = 1> (@open)
@paid = ReduceMean <keepdims = 0> (@shares, attention_last)
"""
_PLAIN_ATTENTION = """
@heads = ReduceMean <keepdims = 0> ({shares}, attention_one)
@asked = Mul (@heads, attention_readers)
@paid = ReduceSum <keepdims = 0> (@asked, attention_one)
"""
_MASKS = """
attention_real = Cast <to = 1> (attention_mask)
attention_column = Unsqueeze (attention_real, attention_last)
attention_padding = Log (attention_column)
"""
_FIRST_READS = """
attention_rank = CumSum (attention_column, attention_axis)
attention_is_first = Equal (attention_rank, attention_unit)
attention_readers = Cast <to = 1> (attention_is_first)
"""
_ALL_READ = """
attention_length = ReduceSum (attention_column, attention_one)
attention_readers = Div (attention_column, attention_length)
"""
_ENTITIES = """
entity_scaled = MatMul (entity_vectors, entity_weight)
entity_states = Add (entity_scaled, entity_bias)
{states} = Where (is_entity, entity_states, token_states)
"""
_SCALED_ROWS = """
{own_steps} = Gather ({steps}, {ids})
{own_scales} = Gather ({scales}, {ids})
{floats} = Cast <to = 1> ({own_steps})
{result} = Mul ({floats}, {own_scales})
"""


def keep_first_token(graph: onnx.GraphProto) -> None:
    """The head reads only the first token, so drop the others after the last attention."""
    nodes = list(graph.node)
    attention = [node for node in nodes if node.op_type == "Attention"][-1]
    states = (attention.input[0], attention.output[0])
    after = nodes.index(attention) + 1
    for node in nodes[after:]:
        node.input[:] = [f"{name}/first" if name in states else name for name in node.input]
    _add_weights(graph, first_position=np.zeros(1, np.int64))
    for name in states:
        graph.node.insert(after, helper.make_node("Gather", [name, "first_position"], [f"{name}/first"], axis=1))
    del graph.value_info[:]


def add_attention(graph: onnx.GraphProto, config: Any) -> None:
    """Add the output `attention`: what each token gets from the tokens that the head reads.

    It is the mean over the attention heads, summed over the layers.
    """
    layers = [node for node in graph.node if node.op_type in ("Attention", "Softmax")]
    if len(layers) != config.num_hidden_layers:
        raise ExportError(f"found the attention of {len(layers)} of the model's {config.num_hidden_layers} layers")
    _add_weights(graph, attention_last=np.array([-1]))
    graph.node.extend(_nodes(_MASKS))
    if layers[0].op_type == "Attention":
        _add_weights(graph, attention_zero=np.array(0))
        for number, node in enumerate(layers):
            _add_query_and_key(graph, node, config.num_attention_heads, f"attention_{number}_")
            text = _FUSED_ATTENTION.replace("@", f"attention_{number}_")
            graph.node.extend(_nodes(text, states=node.input[0], weights=node.input[1]))
    else:
        _add_weights(graph, attention_one=np.array([1]), attention_axis=np.array(1), attention_unit=np.ones(1, "f"))
        graph.node.extend(_nodes(_ALL_READ if getattr(config, "classifier_pooling", None) == "mean" else _FIRST_READS))
        # In this order ONNX Runtime frees each layer's probabilities before it computes the next's.
        for number, node in reversed(list(enumerate(layers))):
            graph.node.extend(_nodes(_PLAIN_ATTENTION.replace("@", f"attention_{number}_"), shares=node.output[0]))
    graph.node.append(helper.make_node("Sum", [f"attention_{i}_paid" for i in range(len(layers))], ["attention"]))
    graph.output.append(
        helper.make_tensor_value_info("attention", TensorProto.FLOAT, ["batch_size", "sequence_length"])
    )


def add_entities(graph: onnx.GraphProto, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> None:
    """Add the inputs `entity_vectors` and `is_entity`: where that is set, a projected vector stands for the token."""
    _follow_token_lookup(graph, _ENTITIES, "token_states")
    _add_weights(graph, entity_weight=weight.T, entity_bias=bias)
    shape = ["batch_size", "sequence_length"]
    graph.input.append(helper.make_tensor_value_info("entity_vectors", TensorProto.FLOAT, [*shape, weight.shape[1]]))
    graph.input.append(helper.make_tensor_value_info("is_entity", TensorProto.BOOL, [*shape, 1]))


def store_in_8_bits(graph: onnx.GraphProto) -> None:
    """Store as whole numbers and scales each matrix that loses nothing by it, as those of a cut model do.

    ONNX Runtime multiplies them out on loading, so all arithmetic stays in float32. A table that is only looked up in
    stays small in memory too.
    """
    for stored in list(graph.initializer):
        if stored.data_type != TensorProto.FLOAT or len(stored.dims) != 2 or math.prod(stored.dims) < _FEWEST_WEIGHTS:
            continue
        name, exact = stored.name, _steps_and_scales(numpy_helper.to_array(stored))
        if exact is None:
            continue
        steps, scales, axis = exact
        names = {part: f"{name}/{part}" for part in ("steps", "scales", "floats", "own_steps", "own_scales")}
        users = [position for position, node in enumerate(graph.node) if name in node.input]
        if len(users) == 1 and graph.node[users[0]].op_type == "Gather" and axis == 0:
            position = users[0]
            lookup = graph.node.pop(position)
            nodes = _nodes(_SCALED_ROWS, ids=lookup.input[1], result=lookup.output[0], **names)
        else:
            position, scales = 0, scales.ravel()
            nodes = [helper.make_node("DequantizeLinear", [names["steps"], names["scales"]], [name], axis=axis)]
        stored.CopyFrom(numpy_helper.from_array(steps, names["steps"]))
        _add_weights(graph, **{names["scales"]: scales})
        for node in reversed(nodes):
            graph.node.insert(position, node)
    del graph.value_info[:]


def _steps_and_scales(weights: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32], int] | None:
    """With a scale for each row (axis 0) or for each column (axis 1), if either is exact."""
    for axis in (0, 1):
        largest = np.abs(weights).max(1 - axis, keepdims=True)
        scales = np.maximum(largest, np.float32(1e-12)) / np.float32(LARGEST_STEP)
        steps = weights / scales
        whole = steps.round()
        if np.abs(steps - whole).max() < 1e-3:
            return whole.astype(np.int8), scales, axis
    return None


def _add_query_and_key(graph: onnx.GraphProto, attention: onnx.NodeProto, heads: int, prefix: str) -> None:
    """The matrices are sliced from the fused node's own on loading, so that the file does not hold them twice."""
    bias, _, _ = np.split(numpy_helper.to_array(_weight(graph, attention.input[2])), 3)
    width = len(bias) // heads
    weights = {
        "start": np.array([0]),
        "middle": np.array([len(bias)]),
        "end": np.array([2 * len(bias)]),
        "query_bias": bias,
        "query_scale": np.array(1 / math.sqrt(width), np.float32),
        "shape": np.array([-1, heads, width]),
        "key_shape": np.array([heads, width, -1]),
    }
    _add_weights(graph, **{prefix + name: values for name, values in weights.items()})


def _token_lookup(graph: onnx.GraphProto) -> onnx.NodeProto:
    found = [node for node in graph.node if node.op_type == "Gather" and node.input[1] == "input_ids"]
    if len(found) != 1:
        raise ExportError("cannot find where the converted model looks up its tokens")
    lookup: onnx.NodeProto = found[0]
    return lookup


def _follow_token_lookup(graph: onnx.GraphProto, text: str, renamed: str) -> None:
    """Put nodes after the lookup: they get its output as `renamed`, and give {states} in its place."""
    lookup = _token_lookup(graph)
    nodes = _nodes(text, states=lookup.output[0])
    lookup.output[0] = renamed
    for position, node in enumerate(nodes, list(graph.node).index(lookup) + 1):
        graph.node.insert(position, node)


def _nodes(text: str, **names: str) -> list[onnx.NodeProto]:
    quoted = {role: f'"{name}"' for role, name in names.items()}
    return [parser.parse_node(line) for line in text.format(**quoted).strip().splitlines()]


def _weight(graph: onnx.GraphProto, name: str) -> TensorProto:
    found: TensorProto = next(tensor for tensor in graph.initializer if tensor.name == name)
    return found


def _add_weights(graph: onnx.GraphProto, **weights: NDArray[Any]) -> None:
    graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in weights.items())
