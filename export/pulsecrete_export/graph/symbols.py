"""Trace numpy's elementwise arithmetic into a graph, so that a formula is written only once."""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pulsecrete_export.graph.builder import Graph

_OPS = {
    np.add: "Add",
    np.subtract: "Sub",
    np.multiply: "Mul",
    np.divide: "Div",
    np.minimum: "Min",
    np.maximum: "Max",
    np.log: "Log",
    np.exp: "Exp",
    np.sqrt: "Sqrt",
    np.matmul: "MatMul",
}


class Symbol(NDArrayOperatorsMixin):
    """A tensor of the graph, which numpy's operators and functions add nodes to."""

    def __init__(self, graph: Graph, tensor: str, dtype: type = np.float64) -> None:
        self.graph, self.tensor, self.dtype = graph, tensor, dtype

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> "Symbol":
        operands = [
            x.tensor if isinstance(x, Symbol) else np.asarray(x, self.dtype) for x in inputs
        ]
        return Symbol(self.graph, self.graph.op(_OPS[ufunc], *operands), self.dtype)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> "Symbol":
        """Any other operator, with this tensor as its first input."""
        others = [x.tensor if isinstance(x, Symbol) else x for x in inputs]
        return Symbol(
            self.graph, self.graph.op(kind, self.tensor, *others, **attributes), self.dtype
        )
