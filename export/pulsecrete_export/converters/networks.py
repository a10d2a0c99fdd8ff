"""Networks, with the inverse scaling of their target."""

import numpy as np

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph import DOUBLE, FLOAT, OPSETS, Graph
from pulsecrete_train.networks.regressor import NetworkRegressor


@convert.register(NetworkRegressor)
def _network(model: NetworkRegressor, graph: Graph, tensor: str, path: str = "") -> str:
    from pulsecrete_export.converters.unrolled import to_onnx  # imports TensorFlow

    converted = to_onnx(model.network(), model.precision, OPSETS[""])
    kind = FLOAT if model.precision == "float32" else DOUBLE
    scaled = graph.cast(graph.splice(converted, graph.cast(tensor, kind)))
    stretched = graph.op("Mul", scaled, np.float64(model.target_span_))
    return graph.op("Add", stretched, np.float64(model.target_low_))
