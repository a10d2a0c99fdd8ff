"""Networks, with the inverse scaling of their target."""

from typing import Any

import numpy as np

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import DOUBLE, FLOAT, OPSETS, Graph
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor

_MOST_FUSED_ROWS = 16


@convert.register(NetworkRegressor)
def _network(model: NetworkRegressor, graph: Graph, tensor: str, path: str = "") -> str:
    from pulsecrete_export.converters.unrolled import to_onnx  # imports TensorFlow

    network, width = model.network(), model.n_features_in_
    unrolled = to_onnx(network, model.precision, OPSETS[""])
    kind = FLOAT if model.precision == "float32" else DOUBLE
    inputs = graph.cast(tensor, kind)
    layers = [type(layer).__name__ for layer in network.layers]
    # onnxruntime's GRU operator is for float32 only.
    if kind == FLOAT and layers[:3] == ["Conv1D", "GRU", "Flatten"]:
        scaled = graph.by_size(
            inputs,
            _MOST_FUSED_ROWS * width,
            lambda: _fused(network, graph, inputs),
            lambda: graph.splice(unrolled, inputs),
            kind,
        )
    else:
        scaled = graph.splice(unrolled, inputs)
    return graph.op("Gemm", graph.cast(scaled), [[model.target_span_]], [model.target_low_])


def _fused(network: Any, graph: Graph, inputs: str) -> str:
    """The paper's ConvGRU on ONNX's own GRU operator: few nodes, which is what a few rows need."""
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
