"""Networks, with the inverse scaling of their target."""

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import DOUBLE, FLOAT, OPSETS, Graph, Part
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor


@convert.register(NetworkRegressor)
def _network(model: NetworkRegressor, graph: Graph, tensor: str, path: str = "") -> str:
    from pulsecrete_export.converters.unrolled import to_onnx  # imports TensorFlow

    network = model.network()
    unrolled = to_onnx(network, model.precision, OPSETS[""])
    kind = FLOAT if model.precision == "float32" else DOUBLE
    inputs = graph.cast(tensor, kind)
    scaled = graph.part(Part(network, inputs, lambda: graph.splice(unrolled, inputs)))
    return graph.op("Gemm", graph.cast(scaled), [[model.target_span_]], [model.target_low_])
