"""From numpy's arithmetic, by way of an ONNX graph, to the compiler's expressions."""

from collections.abc import Callable, Sequence

from pulsecrete_export.c.compiler import Operators, follow
from pulsecrete_export.c.nodes import Node
from pulsecrete_export.c.tensors import elements
from pulsecrete_export.graph.builder import Graph, Output
from pulsecrete_export.graph.symbols import Symbol


def traced(
    function: Callable[..., Sequence[Symbol]],
    arguments: Sequence[Node],
    own_operators: Operators | None = None,
) -> list[Node]:
    """The numbers that the function gives, when each array argument is a matrix of one row."""
    graph = Graph()
    results = function(*(Symbol(graph, argument.detail) for argument in arguments))
    model = graph.finish({}, {f"result {n}": Output(x.tensor) for n, x in enumerate(results)})
    inputs = {argument.detail: elements(argument)[None] for argument in arguments}
    outputs = follow(model.graph, inputs, own_operators)
    return [number for numbers in outputs.values() for number in numbers]
