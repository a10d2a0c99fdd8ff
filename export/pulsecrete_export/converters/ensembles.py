"""Estimators that hold other estimators. Their parts are the stages that `verify` compares."""

from collections.abc import Iterator

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import StackingRegressor
from sklearn.pipeline import Pipeline

from pulsecrete.core.api import Floats
from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import Graph


@convert.register(Pipeline)
def _pipeline(pipeline: Pipeline, graph: Graph, tensor: str, path: str = "") -> str:
    for name, step in pipeline.steps:
        tensor = graph.stages[path + name] = convert(step, graph, tensor, f"{path}{name}/")
    return tensor


@convert.register(StackingRegressor)
def _stack(stack: StackingRegressor, graph: Graph, tensor: str, path: str = "") -> str:
    members = [
        convert(member, graph, tensor, f"{path}{name}/")
        for name, member in stack.named_estimators_.items()
    ]
    joined = graph.op("Concat", *members, axis=1)
    return convert(stack.final_estimator_, graph, joined, f"{path}meta/")


def original_stages(
    estimator: BaseEstimator, values: Floats, path: str = ""
) -> Iterator[tuple[str, Floats]]:
    """What the original libraries give at each stage, in order, under the graph's names."""
    if isinstance(estimator, StackingRegressor):
        for name, member in estimator.named_estimators_.items():
            yield from original_stages(member, values, f"{path}{name}/")
        joined = estimator.transform(values)
        yield from original_stages(estimator.final_estimator_, joined, f"{path}meta/")
    elif isinstance(estimator, Pipeline):
        for name, step in estimator.steps:
            yield from original_stages(step, values, f"{path}{name}/")
            is_last = step is estimator.steps[-1][1]
            values = np.c_[step.predict(values)] if is_last else step.transform(values)
            yield path + name, values
