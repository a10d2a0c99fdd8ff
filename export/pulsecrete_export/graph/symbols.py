"""Trace numpy's arithmetic into a graph, so that a formula is written only once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pulsecrete_export.graph.builder import Graph

_OPS: dict[Callable[..., Any], str] = {
    np.add: "Add",
    np.subtract: "Sub",
    np.multiply: "Mul",
    np.divide: "Div",
    np.minimum: "Min",
    np.maximum: "Max",
    np.greater: "Greater",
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

    def __init__(self, graph: Graph, tensor: str, dtype: type = np.float64) -> None:
        self.graph = graph
        self.tensor = tensor
        self.dtype = dtype  # of the plain numbers that it is combined with

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> "Symbol":
        return self._traced(ufunc, inputs)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> "Symbol":
        if function is np.vstack:
            return stacked(inputs[0])
        return self._traced(function, inputs)

    def __getitem__(self, row: int) -> "Symbol":
        """One row of a matrix. It stays a matrix, so that `stacked` need not reshape it."""
        return self.op("Gather", np.array([row]), axis=0)

    @property
    def T(self) -> "Symbol":
        return self.op("Transpose")

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> "Symbol":
        """Any other operator, with this tensor as its first input."""
        others = [x.tensor if isinstance(x, Symbol) else x for x in inputs]
        tensor = self.graph.op(kind, self.tensor, *others, **attributes)
        return Symbol(self.graph, tensor, self.dtype)

    def _traced(self, function: Callable[..., Any], inputs: tuple[Any, ...]) -> "Symbol":
        if function not in _OPS:
            known = ", ".join(known.__name__ for known in _OPS)
            raise TypeError(f"numpy's {function.__name__} cannot be exported. These can: {known}.")
        operands = [
            x.tensor if isinstance(x, Symbol) else np.asarray(x, self.dtype) for x in inputs
        ]
        return Symbol(self.graph, self.graph.op(_OPS[function], *operands), self.dtype)


def stacked(rows: list[Symbol]) -> Symbol:
    """Matrices of one row each, as one matrix."""
    first, *others = rows
    return first.op("Concat", *others, axis=0) if others else first
