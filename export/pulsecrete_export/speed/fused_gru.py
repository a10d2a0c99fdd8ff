"""A few rows of a ConvGRU on ONNX's own GRU operator, as their time goes by the count of nodes."""

from typing import Any

import numpy as np

from pulsecrete_export.graph.builder import FLOAT, Graph, Part

_MOST_ROWS = 16


def with_fused_gru(graph: Graph, part: Part) -> str | None:
    """The speed pass. More rows still take the plain way."""
    network = part.model
    layers = [type(layer).__name__ for layer in getattr(network, "layers", ())]
    # onnxruntime's GRU operator is for float32 only.
    if layers[:3] != ["Conv1D", "GRU", "Flatten"] or network.layers[0].dtype != "float32":
        return None
    most = _MOST_ROWS * network.input_shape[1]
    return graph.by_size(
        part.tensor, most, lambda: _fused(network, graph, part.tensor), part.plain, FLOAT
    )


def _fused(network: Any, graph: Graph, inputs: str) -> str:
    convolution, gru, _, *dense = network.layers
    kernel, bias = convolution.get_weights()
    steps = network.input_shape[1] - len(kernel) + 1
    banded = [np.pad(kernel[:, 0], ((step, steps - 1 - step), (0, 0))) for step in range(steps)]
    sequence = graph.op("Relu", graph.op("Gemm", inputs, np.hstack(banded), np.tile(bias, steps)))
    sequence = graph.op("Reshape", sequence, np.array([-1, steps, len(bias)]))

    kernel, recurrent, bias = gru.get_weights()
    states = graph.op(
        "GRU",
        graph.op("Transpose", sequence, perm=[1, 0, 2]),
        kernel.T[None],
        recurrent.T[None],
        bias.reshape(1, -1),
        hidden_size=gru.units,
        linear_before_reset=1,
    )
    values = graph.op("Flatten", graph.op("Transpose", states, perm=[2, 0, 1, 3]))
    for layer in dense:
        activation = layer.activation.__name__.capitalize()
        values = graph.op(activation, graph.op("Gemm", values, *layer.get_weights()))
    return values
