"""Follow an ONNX graph for one row, and give each of its outputs as expressions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from pulsecrete.core.api import InputError
from pulsecrete_export.c import tensors
from pulsecrete_export.c.forests import read_ensemble
from pulsecrete_export.c.nodes import SINGLE, Node, node
from pulsecrete_export.c.operators import COMPOSITES, OPERATORS, apply, cast
from pulsecrete_export.c.tensors import Tensor, elementwise, is_constant, nodes_of
from pulsecrete_export.graph.builder import OPSETS
from pulsecrete_export.graph.nesting import all_nodes

Operators = Mapping[str, Callable[..., list[Tensor]]]  # those that ONNX lacks, by name
# Operators that only move numbers, each with the positions of the inputs that it moves.
_MOVES = {
    "Concat": slice(None),
    "ScatterElements": slice(0, 3, 2),
    **dict.fromkeys(("Flatten", "Gather", "GatherElements", "Identity", "Reshape"), slice(1)),
    **dict.fromkeys(("Slice", "Split", "Squeeze", "Transpose", "Unsqueeze", "Expand"), slice(1)),
}


def follow(
    graph: onnx.GraphProto, inputs: Mapping[str, Tensor], own_operators: Operators | None = None
) -> dict[str, list[Node]]:
    """The numbers of each output, by its name."""
    values: dict[str, Any] = {"": None, **inputs}
    outputs = _follow(graph, values, own_operators or {})
    return {
        port.name: list(nodes_of(output).flat)
        for port, output in zip(graph.output, outputs, strict=True)
    }


def _follow(graph: onnx.GraphProto, values: dict[str, Any], own: Operators) -> list[Tensor]:
    values |= {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for step in graph.node:
        inputs = [values[name] for name in step.input]
        if step.op_type == "If":
            outputs = _follow(_general_branch(_attributes(step)), values, own)
        elif step.op_type in own:
            outputs = own[step.op_type](*inputs)
        else:
            outputs = _outputs(step, inputs)
        values.update(zip(step.output, outputs, strict=True))
    return [values[output.name] for output in graph.output]


def _general_branch(attributes: Mapping[str, Any]) -> onnx.GraphProto:
    """Both branches give the same result, so take the general one, unless it loops."""
    general = attributes["else_branch"]
    has_loop = any(step.op_type == "Loop" for step in all_nodes(general.node))
    return attributes["then_branch"] if has_loop else general


def _outputs(step: onnx.NodeProto, inputs: list[Any]) -> list[Tensor]:
    operator = step.op_type
    if operator in ("Shape", "Size"):
        return _evaluated(step, [np.zeros(inputs[0].shape)])
    if all(value is None or is_constant(value) for value in inputs) and not step.domain:
        return _evaluated(step, inputs)
    if operator.startswith("Gather") and not is_constant(inputs[1]):
        return [tensors.look_up(*inputs)]
    if operator in _MOVES:
        return _rearranged(step, inputs)
    if operator == "TopK" and inputs[0].shape == (1,):
        return [inputs[0], np.zeros(1, dtype=np.int64)]
    return [_computed(operator, inputs, _attributes(step))]


def _computed(operator: str, inputs: Sequence[Any], attributes: Mapping[str, Any]) -> Tensor:
    if operator in OPERATORS or operator in COMPOSITES:
        return elementwise(partial(apply, operator), *inputs)
    first = inputs[0]
    match operator:
        case "Cast":
            dtype = tensors.element_type(helper.tensor_dtype_to_np_dtype(attributes["to"]))
            return elementwise(partial(cast, dtype=dtype), first)
        case "MatMul":
            return tensors.matmul(*inputs)
        case "Gemm" if attributes.get("alpha", 1) == attributes.get("beta", 1) == 1:
            left = first.T if attributes.get("transA") else first
            right = inputs[1].T if attributes.get("transB") else inputs[1]
            product = tensors.matmul(left, right)
            return _computed("Add", [product, inputs[2]], {}) if inputs[2:] else product
        case "ReduceSum":
            axis = inputs[1].item()
            return _with_axis_kept(tensors.total(first, axis), axis, attributes)
        case "ArgMin":
            axis = attributes.get("axis", 0)
            return _with_axis_kept(tensors.argmin(first, axis), axis, attributes)
        case "TreeEnsembleRegressor":
            trees, row = read_ensemble(attributes), nodes_of(first).flat
            sums = node("Forest", SINGLE, *row, size=trees.outputs, detail=trees)
            return tensors.elements(sums)[None]
    raise InputError(f"The model uses the operator {operator}, which cannot be written as C.")


def _rearranged(step: onnx.NodeProto, inputs: list[Any]) -> list[Tensor]:
    """ONNX's reference code moves no objects, so it is given their positions."""
    moved = _MOVES[step.op_type]
    sources = [nodes_of(value) for value in inputs[moved]]
    ends = np.cumsum([source.size for source in sources])
    inputs[moved] = [
        np.arange(end - source.size, end).reshape(source.shape)
        for source, end in zip(sources, ends, strict=True)
    ]
    pool = np.concatenate([source.ravel() for source in sources])
    return [tensors.folded(np.asarray(pool[found])) for found in _evaluated(step, inputs)]


def _with_axis_kept(tensor: Tensor, axis: int, attributes: Mapping[str, Any]) -> Tensor:
    return np.expand_dims(tensor, axis) if attributes.get("keepdims", 1) else tensor


def _attributes(step: onnx.NodeProto) -> dict[str, Any]:
    found = {each.name: helper.get_attribute_value(each) for each in step.attribute}
    return {
        name: numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
        for name, value in found.items()
    }


def _evaluated(step: onnx.NodeProto, inputs: list[Any]) -> list[np.ndarray]:
    """What ONNX's own reference code gives for a node of constants."""
    feed = dict(zip(step.input, inputs, strict=True))
    sources = [onnx.ValueInfoProto(name=name) for name in feed]
    results = [onnx.ValueInfoProto(name=name) for name in step.output]
    evaluator = ReferenceEvaluator(helper.make_graph([step], "", sources, results), opsets=OPSETS)
    return [np.asarray(output) for output in evaluator.run(None, feed)]
