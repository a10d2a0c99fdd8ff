"""Trace numpy's arithmetic into a graph, so that a formula is written only once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pulsecrete_export.graph.builder import DOUBLE, Graph

_OPS: dict[Callable[..., Any], str] = {
    np.add: "Add",
    np.subtract: "Sub",
    np.multiply: "Mul",
    np.divide: "Div",
    np.minimum: "Min",
    np.maximum: "Max",
    np.clip: "Clip",
    np.negative: "Neg",
    np.absolute: "Abs",
    np.power: "Pow",
    np.rint: "Round",
    np.floor: "Floor",
    np.equal: "Equal",
    np.greater: "Greater",
    np.greater_equal: "GreaterOrEqual",
    np.less: "Less",
    np.less_equal: "LessOrEqual",
    np.bitwise_and: "And",
    np.bitwise_or: "Or",
    np.invert: "Not",
    np.isnan: "IsNaN",
    np.sign: "Sign",
    np.log: "Log",
    np.exp: "Exp",
    np.sqrt: "Sqrt",
    np.matmul: "MatMul",
    np.where: "Where",
}


class Symbol(NDArrayOperatorsMixin):
    """A tensor of the graph, which numpy's operators and functions add nodes to."""

    def __init__(self, graph: Graph, tensor: str) -> None:
        self.graph = graph
        self.tensor = tensor
        self.picked_from: tuple[Symbol, list[int]] | None = None  # if it is some rows of another
        self.transposed_from: Symbol | None = None

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> "Symbol":
        first, *_ = inputs
        is_matrix = isinstance(first, np.ndarray) and first.ndim == 2
        if ufunc is np.matmul and is_matrix and self.transposed_from:
            # onnxruntime 1.20 fuses Transpose and MatMul into an op that lacks float64.
            return np.inner(first, self.transposed_from)  # type: ignore[arg-type]
        return self._traced(ufunc, inputs)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> "Symbol":
        if function is np.vstack:
            return stacked(inputs[0])
        if function is np.inner:  # of two matrices
            return Symbol(self.graph, self.graph.op("Gemm", *map(_operand, inputs), transB=1))
        if function is np.concatenate:
            first, *others = inputs[0]
            axis = options.get("axis", 0)
            return stacked(inputs[0]) if axis == 0 else first.op("Concat", *others, axis=axis)
        return self._traced(function, inputs)

    def __getitem__(self, index: Any) -> "Symbol":
        """Along the first axis, or as `[:, index]` along the second. A slice states its end.

        One row of a matrix stays a matrix, so that `stacked` need not reshape it.
        """
        axis = 0
        if isinstance(index, tuple):
            axis, index = 1, index[1]
        elif isinstance(index, int):
            index = [index]
        if index is None:
            return self.op("Unsqueeze", np.array([axis]))
        if isinstance(index, slice):
            index = range(index.start or 0, index.stop)
        picked = self.op("Gather", np.asarray(index, dtype=np.int64), axis=axis)
        if axis == 0:
            picked.picked_from = self, list(index)
        return picked

    def astype(self, kind: type[float]) -> "Symbol":
        return self.op("Cast", to=DOUBLE)

    def reshape(self, shape: list[int]) -> "Symbol":
        return self.op("Reshape", np.array(shape))

    def sum(self, axis: int) -> "Symbol":
        return self.op("ReduceSum", np.array([axis]), keepdims=0)

    def any(self, axis: int) -> "Symbol":
        return self.astype(float).sum(axis) > 0

    def all(self, axis: int) -> "Symbol":
        return ~(~self).any(axis)

    @property
    def T(self) -> "Symbol":
        transposed = self.op("Transpose")
        transposed.transposed_from = self
        return transposed

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> "Symbol":
        """Any other operator, with this tensor as its first input."""
        others = [x.tensor if isinstance(x, Symbol) else x for x in inputs]
        tensor = self.graph.op(kind, self.tensor, *others, **attributes)
        return Symbol(self.graph, tensor)

    def _traced(self, function: Callable[..., Any], inputs: tuple[Any, ...]) -> "Symbol":
        if function not in _OPS:
            known = ", ".join(known.__name__ for known in _OPS)
            raise TypeError(f"numpy's {function.__name__} cannot be exported. These can: {known}.")
        return Symbol(self.graph, self.graph.op(_OPS[function], *map(_operand, inputs)))


def _operand(value: Any) -> Any:
    if isinstance(value, Symbol):
        return value.tensor
    array = np.asarray(value)
    return array if array.dtype == bool else array.astype(float)


def stacked(rows: list[Symbol]) -> Symbol:
    """Matrices, one under another. Neighbours that are rows of one matrix are picked together."""
    parts = [rows[0]]
    for row in rows[1:]:
        before, own = (getattr(part, "picked_from", None) for part in (parts[-1], row))
        if before and own and before[0] is own[0]:
            parts[-1] = own[0][before[1] + own[1]]
        else:
            parts.append(row)
    first, *others = parts
    return first.op("Concat", *others, axis=0) if others else first
