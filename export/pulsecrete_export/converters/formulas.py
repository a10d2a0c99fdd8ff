"""Our own estimators, whose numpy formulas are traced."""

import numpy as np

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.symbols import Symbol, stacked
from pulsecrete_train.estimators.mix_columns import MixColumns
from pulsecrete_train.estimators.mixed_model import MixedModel
from pulsecrete_train.recipes.own_lab import GaussianProcess


@convert.register(MixColumns)
def _mix_columns(step: MixColumns, graph: Graph, tensor: str, path: str = "") -> str:
    return stacked(step.columns(Symbol(graph, tensor))).T.tensor


@convert.register(GaussianProcess)
def _gaussian_process(model: GaussianProcess, graph: Graph, tensor: str, path: str = "") -> str:
    return model.column(Symbol(graph, tensor)).tensor


@convert.register(MixedModel)
def _mixed_model(model: MixedModel, graph: Graph, tensor: str, path: str = "") -> str:
    strength = np.exp(model.log_strength(Symbol(graph, tensor)))
    return strength.op("Reshape", np.array([-1, 1])).tensor
