"""Follow a graph for one row, and write what is left once all that is constant is worked out."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from pulsecrete.core.api import InputError
from pulsecrete_export.c.elementwise import EXPRESSIONS, Elementwise
from pulsecrete_export.c.forests import define_forest
from pulsecrete_export.c.function import BufferCell, Function, Tensor, Value
from pulsecrete_export.c.products import Products, transposed
from pulsecrete_export.c.rendering import render
from pulsecrete_export.c.unit import TranslationUnit
from pulsecrete_export.graph.builder import OPSETS
from pulsecrete_export.graph.nesting import all_nodes

CALL = "Call"  # a node that stands for another compiled function, with its `function` and `width`
# Operators that only move cells, each with the positions of the inputs that it moves.
_MOVES = {
    "Concat": slice(None),
    "ScatterElements": slice(0, 3, 2),
    **dict.fromkeys(("Flatten", "Gather", "GatherElements", "Identity", "Reshape"), slice(1)),
    **dict.fromkeys(("Slice", "Split", "Squeeze", "Transpose", "Unsqueeze"), slice(1)),
}


def compile_function(
    unit: TranslationUnit, name: str, graph: onnx.GraphProto, outputs: Sequence[str]
) -> int:
    """Define `name(inputs..., result)`, which puts the outputs side by side in `result`.

    It returns the bytes of the function's arrays. All arguments are arrays of doubles.
    """
    compiler = _Compiler(unit)
    function = compiler.function
    for port in graph.input:
        shape = [axis.dim_value or 1 for axis in port.type.tensor_type.shape.dim]
        argument = function.tensor(function.buffer(int(np.prod(shape)), float, port.name))
        compiler.values[port.name] = argument.at(argument.cells.reshape(shape))
    compiler.follow(graph)
    doubles = [compiler.each.cast(compiler.values[output], np.dtype(float)) for output in outputs]
    cells = np.concatenate([tensor.cells.ravel() for tensor in doubles])
    result = function.buffer(len(cells), float, "result")
    function.copy(cells, result)

    body, array_bytes = render(function, unit, result)
    arguments = "".join(f"const double *{port.name}, " for port in graph.input)
    unit.define(name, f"static void {name}({arguments}double *result)\n{{\n{body}\n}}")
    return array_bytes


class _Compiler:
    def __init__(self, unit: TranslationUnit) -> None:
        self.function, self._unit = Function(), unit
        self.values: dict[str, Any] = {"": None}
        self.each = Elementwise(self.function, unit)
        self._products = Products(self.function, unit)

    def follow(self, graph: onnx.GraphProto) -> None:
        self.values |= {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        for node in graph.node:
            outputs = self._node(node, [self.values[name] for name in node.input])
            self.values.update(zip(node.output, outputs, strict=True))

    def _node(self, node: onnx.NodeProto, inputs: list[Any]) -> Sequence[Value]:
        operator, attributes = node.op_type, _attributes(node)
        if operator == "If":
            return self._if(attributes)
        if operator in ("Shape", "Size"):
            return _evaluated(node, [np.zeros(inputs[0].shape)])
        if not any(isinstance(value, Tensor) for value in inputs) and not node.domain:
            return _evaluated(node, inputs)
        if operator.startswith("Gather") and isinstance(inputs[1], Tensor):
            return [self._look_up(*inputs)]
        if operator in _MOVES:
            return self._rearranged(node, inputs)
        if operator == "TopK" and inputs[0].shape == (1,):
            return [inputs[0], np.zeros(1, dtype=np.int64)]
        return [self._computed(operator, inputs, attributes)]

    def _computed(self, operator: str, inputs: list[Any], attributes: Mapping[str, Any]) -> Value:
        if operator in EXPRESSIONS:
            return self.each.apply(operator, *inputs)
        first = inputs[0]
        match operator:
            case "Cast":
                return self.each.cast(first, helper.tensor_dtype_to_np_dtype(attributes["to"]))
            case "MatMul":
                return self._products.matmul(*inputs)
            case "Gemm" if attributes.get("alpha", 1) == attributes.get("beta", 1) == 1:
                left = transposed(first) if attributes.get("transA") else first
                right = transposed(inputs[1]) if attributes.get("transB") else inputs[1]
                product = self._products.matmul(left, right)
                return self.each.apply("Add", product, inputs[2]) if inputs[2:] else product
            case "ReduceSum":
                axis = inputs[1].item()
                return _kept(self._products.sum(first, axis), axis, attributes)
            case "ArgMin":
                axis = attributes.get("axis", 0)
                return _kept(self._products.argmin(first, axis), axis, attributes)
            case "TreeEnsembleRegressor":
                row = self.function.tensor(first)
                forest = partial(define_forest, self._unit, attributes, row)
                return self.function.call(forest, row, attributes["n_targets"], np.float32)
        if operator == CALL:
            return self.function.call(attributes["function"].decode(), first, attributes["width"])
        raise InputError(f"The model uses the operator {operator}, which cannot be written as C.")

    def _if(self, attributes: Mapping[str, Any]) -> list[Value]:
        """Both branches give the same result, so compile the general one, unless it loops."""
        branch = attributes["else_branch"]
        if any(node.op_type == "Loop" for node in all_nodes(branch.node)):
            branch = attributes["then_branch"]
        self.follow(branch)
        return [self.values[output.name] for output in branch.output]

    def _rearranged(self, node: onnx.NodeProto, inputs: list[Any]) -> list[Value]:
        """Run the operator on the cells' indices, so that no data is copied."""
        moved = _MOVES[node.op_type]
        tensors = [self.function.tensor(value) for value in inputs[moved]]
        inputs[moved] = [tensor.cells for tensor in tensors]
        return [self.function.folded(tensors[0].at(cells)) for cells in _evaluated(node, inputs)]

    def _look_up(self, table: np.ndarray, indices: Tensor) -> Tensor:
        """Entries or rows of a constant table, at indices that the graph works out."""
        start = self.function.side_by_side(table, "address")
        if table.ndim == 1:
            found = self.function.buffer(indices.cells.size, table.dtype)
            each = self.function.side_by_side(indices, "run" if found.size > 1 else "cell")
            self.function.add(BufferCell(found, 0, each.form), [start, "[", each, "]"], found.size)
            return Tensor(self.function.tensor(found).cells.reshape(indices.shape), table.dtype)
        rows = []
        for cell in indices.cells.flat:
            row = self.function.buffer(table[0].size, table.dtype)
            row.is_pointer = True
            self.function.add(
                BufferCell(row), [start, f" + {row.size} * ", self.function.place(cell)]
            )
            rows.append(self.function.tensor(row).cells)
        return Tensor(np.reshape(rows, indices.shape + table.shape[1:]), table.dtype)


def _kept(tensor: Tensor, axis: int, attributes: Mapping[str, Any]) -> Tensor:
    keeps_axis = attributes.get("keepdims", 1)
    return tensor.at(np.expand_dims(tensor.cells, axis)) if keeps_axis else tensor


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    found = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {
        name: numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
        for name, value in found.items()
    }


def _evaluated(node: onnx.NodeProto, inputs: list[Any]) -> list[np.ndarray]:
    """What ONNX's own reference code gives for a node of constants."""
    feed = dict(zip(node.input, inputs, strict=True))
    sources = [onnx.ValueInfoProto(name=name) for name in feed]
    results = [onnx.ValueInfoProto(name=name) for name in node.output]
    evaluator = ReferenceEvaluator(helper.make_graph([node], "", sources, results), opsets=OPSETS)
    return [np.asarray(output) for output in evaluator.run(None, feed)]
