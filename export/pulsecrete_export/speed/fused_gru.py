"""A few rows of a ConvGRU on ONNX's own GRU operator, as their time goes by the count of nodes."""

from functools import partial
from typing import Any

import numpy as np

from pulsecrete_export.graph.builder import FLOAT, Graph, Part


def with_fused_gru(graph: Graph, part: Part) -> str | None:
    """The speed pass. More rows still take the plain way."""
    network = part.model
    layers = [type(layer).__name__ for layer in getattr(network, "layers", ())]
    # onnxruntime's GRU operator is for float32 only.
    if layers[:3] != ["Conv1D", "GRU", "Flatten"] or network.layers[0].dtype != "float32":
        return None

    def several_rows() -> str:
        few = partial(_fused, network, graph, part.tensor, is_one_row=False)
        return graph.if_else(graph.has_few_rows(), few, part.plain, FLOAT)

    one_row = partial(_fused, network, graph, part.tensor, is_one_row=True)
    is_one_row = graph.op("Equal", graph.op("Size", part.tensor), np.int64(part.width))
    return graph.if_else(is_one_row, one_row, several_rows, FLOAT)


def _fused(network: Any, graph: Graph, inputs: str, is_one_row: bool) -> str:
    """The operator takes and gives steps first. For one row, that is the order of rows first."""
    convolution, gru, _, *dense = network.layers
    kernel, bias = convolution.get_weights()
    steps = network.input_shape[1] - len(kernel) + 1
    banded = [np.pad(kernel[:, 0], ((step, steps - 1 - step), (0, 0))) for step in range(steps)]
    sequence = graph.op("Relu", graph.op("Gemm", inputs, np.hstack(banded), np.tile(bias, steps)))
    if is_one_row:
        sequence = graph.op("Reshape", sequence, np.array([steps, 1, len(bias)]))
    else:
        by_row = graph.op("Reshape", sequence, np.array([-1, steps, len(bias)]))
        sequence = graph.op("Transpose", by_row, perm=[1, 0, 2])

    kernel, recurrent, bias = gru.get_weights()
    weights = (kernel.T[None], recurrent.T[None], bias.reshape(1, -1))
    states = graph.op("GRU", sequence, *weights, hidden_size=gru.units, linear_before_reset=1)
    if is_one_row:
        values = graph.op("Flatten", states, axis=0)
    else:
        values = graph.op("Flatten", graph.op("Transpose", states, perm=[2, 0, 1, 3]))
    for layer in dense:
        activation = layer.activation.__name__.capitalize()
        values = graph.op(activation, graph.op("Gemm", values, *layer.get_weights()))
    return values
