"""Forests at full precision, and networks: the parts that a speed pass may replace."""

from functools import partial
from typing import Any

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.forests import Forest, TreeModel, read_forest
from pulsecrete_export.graph.builder import DOUBLE, FLOAT, OPSETS, Graph, Part
from pulsecrete_export.graph.trees import Leaf, add_trees
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor


@convert.register(TreeModel)
def _trees(model: Any, graph: Graph, tensor: str, path: str = "") -> str:
    forest = read_forest(model)
    plain = partial(_add_forest, graph, tensor, forest)
    return graph.part(Part(forest, tensor, model.n_features_in_, plain))


def _add_forest(graph: Graph, tensor: str, forest: Forest) -> str:
    # The libraries start from the base; the operator would add it last, and round otherwise.
    trees = [Leaf({0: forest.base}), *forest.trees] if forest.base else forest.trees
    return graph.cast(add_trees(graph, tensor, trees, in_float32=forest.sums_in_float32))


@convert.register(NetworkRegressor)
def _network(model: NetworkRegressor, graph: Graph, tensor: str, path: str = "") -> str:
    from pulsecrete_export.converters.unrolled import to_onnx  # imports TensorFlow

    network = model.network()
    unrolled = to_onnx(network, model.precision, OPSETS[""])
    kind = FLOAT if model.precision == "float32" else DOUBLE
    inputs = graph.cast(tensor, kind)
    plain = partial(graph.splice, unrolled, inputs)
    scaled = graph.part(Part(network, inputs, model.n_features_in_, plain))
    return graph.op("Gemm", graph.cast(scaled), [[model.target_span_]], [model.target_low_])
