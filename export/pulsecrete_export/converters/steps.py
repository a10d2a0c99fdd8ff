"""Encoders, scalers and the other steps that are plain arithmetic."""

import numpy as np
import skl2onnx
from skl2onnx.common.data_types import DoubleTensorType
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import FLOAT, OPSETS, Graph
from pulsecrete_train.estimators.clusters import ClusterLabel, RawClusterLabel
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.single_precision import SinglePrecision
from pulsecrete_train.recipes.stack import WeightedAverage


@convert.register(StandardScaler)
@convert.register(LinearRegression)
@convert.register(MLPRegressor)
def _by_skl2onnx(estimator: BaseEstimator, graph: Graph, tensor: str, path: str = "") -> str:
    """Given float64, skl2onnx scales with Sub and Div, and not with the inexact Scaler op."""
    signature = [("input", DoubleTensorType([None, estimator.n_features_in_]))]
    return graph.splice(
        skl2onnx.to_onnx(estimator, initial_types=signature, target_opset=OPSETS), tensor
    )


@convert.register(MinMaxScaler)
def _min_max(scaler: MinMaxScaler, graph: Graph, tensor: str, path: str = "") -> str:
    """One product is several times faster than skl2onnx's two broadcasts over a short axis."""
    return graph.op("Gemm", tensor, np.diag(scaler.scale_), scaler.min_)


@convert.register(Encoder)
def _encoder(encoder: Encoder, graph: Graph, tensor: str, path: str = "") -> str:
    missing = graph.op("IsNaN", tensor)
    filled = tensor
    if tensor not in graph.complete:
        filled = graph.op("Where", missing, encoder.fill_values(), tensor)
    parts = []
    if len(encoder.numbers_) == encoder.n_features_in_:
        parts.append(filled)
    elif encoder.numbers_:
        parts.append(_columns(graph, filled, encoder.numbers_))
    if encoder.levels_:
        categories = _columns(graph, filled, encoder.level_sources())
        codes = np.concatenate(list(encoder.levels_.values()))
        parts.append(graph.cast(graph.op("Equal", categories, codes)))
    if encoder.gaps_:
        parts.append(graph.cast(_columns(graph, missing, encoder.gaps_)))
    return graph.op("Concat", *parts, axis=1) if len(parts) > 1 else parts[0]


@convert.register(SinglePrecision)
def _round(step: SinglePrecision, graph: Graph, tensor: str, path: str = "") -> str:
    return graph.cast(graph.cast(tensor, FLOAT))


@convert.register(TransformedTargetRegressor)
def _scaled_target(
    model: TransformedTargetRegressor, graph: Graph, tensor: str, path: str = ""
) -> str:
    scaled = convert(model.regressor_, graph, tensor, path)
    return graph.op(
        "Add", graph.op("Mul", scaled, model.transformer_.scale_), model.transformer_.mean_
    )


@convert.register(WeightedAverage)
def _average(model: WeightedAverage, graph: Graph, tensor: str, path: str = "") -> str:
    return graph.op("MatMul", tensor, model.coef_[:, None])


@convert.register(ClusterLabel)
def _cluster(step: ClusterLabel, graph: Graph, tensor: str, path: str = "") -> str:
    nearer_level = graph.cast(graph.op("Greater", tensor, 0.5))
    snapped = graph.op("Where", step.categorical_, nearer_level, tensor)
    offsets = graph.op("Sub", graph.op("Unsqueeze", snapped, np.array([1])), step.centres_)
    squares = graph.op("Mul", graph.op("Mul", offsets, offsets), step.column_weights_)
    costs = graph.op("ReduceSum", squares, np.array([2]), keepdims=0)
    label = graph.op("Mul", graph.cast(graph.op("ArgMin", costs, axis=1)), step.label_scale)
    return graph.op("Concat", tensor, label, axis=1)


@convert.register(RawClusterLabel)
def _raw_cluster(step: RawClusterLabel, graph: Graph, tensor: str, path: str = "") -> str:
    return _cluster(step, graph, convert(step.scaler_, graph, tensor))


def _columns(graph: Graph, tensor: str, indices: list[int]) -> str:
    """Some columns of a matrix."""
    return graph.op("Gather", tensor, np.asarray(indices, dtype=np.int64), axis=1)
