"""Our own estimators, whose numpy formulas are traced. Terms have rows on the last axis."""

from typing import Any

import numpy as np

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_train.estimators.physical_terms import PhysicalTerms
from pulsecrete_train.recipes.best import MixedModel
from pulsecrete_train.recipes.own_lab import GaussianProcess, MixColumns


def physical_terms(step: PhysicalTerms, graph: Graph, features: str) -> Any:
    """Terms x rows."""
    inputs = graph.op("Transpose", features)
    filled = graph.op("Where", graph.op("IsNaN", inputs), step.fill_[:, None], inputs)
    terms = step.terms(_rows(Symbol(graph, filled), step.n_features_in_))
    return _stacked([term.values for term in terms])


def _rows(matrix: Symbol, count: int) -> list[Symbol]:
    return [matrix.op("Gather", np.array([index]), axis=0) for index in range(count)]


def _stacked(rows: list[Symbol]) -> Symbol:
    return rows[0].op("Concat", *rows[1:], axis=0)


@convert.register(MixColumns)
def _mix_columns(step: MixColumns, graph: Graph, tensor: str, path: str = "") -> str:
    inputs = _rows(Symbol(graph, tensor).op("Transpose"), step.n_features_in_)
    return _stacked(step.columns(inputs)).op("Transpose").tensor


@convert.register(GaussianProcess)
def _gaussian_process(model: GaussianProcess, graph: Graph, tensor: str, path: str = "") -> str:
    return model.column(Symbol(graph, tensor)).tensor


@convert.register(MixedModel)
def _mixed_model(model: MixedModel, graph: Graph, tensor: str, path: str = "") -> str:
    terms = physical_terms(model.terms_, graph, tensor)
    strength = np.exp(model.coef_[None] @ terms + model.intercept_)
    return strength.op("Reshape", np.array([-1, 1])).tensor
