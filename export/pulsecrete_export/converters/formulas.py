"""Our own estimators, whose numpy formulas are traced."""

import numpy as np

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.symbols import Symbol, stacked
from pulsecrete_train.estimators.adjusted_model import AdjustedModel
from pulsecrete_train.estimators.mix_columns import MixColumns
from pulsecrete_train.estimators.mixed_model import MixedModel
from pulsecrete_train.recipes.own_lab import GaussianProcess
from pulsecrete_train.recipes.tuned_convgru import Logarithms, OnDrawnRows
from pulsecrete_train.recipes.tuned_stack import TermStack


@convert.register(MixColumns)
@convert.register(Logarithms)
def _columns(step: MixColumns | Logarithms, graph: Graph, tensor: str, path: str = "") -> str:
    return stacked(step.columns(Symbol(graph, tensor))).T.tensor


@convert.register(GaussianProcess)
def _gaussian_process(model: GaussianProcess, graph: Graph, tensor: str, path: str = "") -> str:
    return model.column(Symbol(graph, tensor)).tensor


@convert.register(MixedModel)
def _mixed_model(model: MixedModel, graph: Graph, tensor: str, path: str = "") -> str:
    strength = np.exp(model.log_strength(Symbol(graph, tensor)))
    return strength.op("Reshape", np.array([-1, 1])).tensor


@convert.register(AdjustedModel)
def _adjusted_model(model: AdjustedModel, graph: Graph, tensor: str, path: str = "") -> str:
    features = Symbol(graph, tensor)
    unadjusted = convert(model.model, graph, model.at_known_age(features).tensor, path)
    return (Symbol(graph, unadjusted) * np.exp(model.shift(features))[:, None]).tensor


@convert.register(OnDrawnRows)
def _on_drawn_rows(model: OnDrawnRows, graph: Graph, tensor: str, path: str = "") -> str:
    """The tuned recipes, this one and the next, estimate log strength."""
    return graph.op("Exp", convert(model.model_, graph, tensor, path))


@convert.register(TermStack)
def _term_stack(stack: TermStack, graph: Graph, tensor: str, path: str = "") -> str:
    terms = convert(stack.rounding_, graph, stacked(stack.terms(Symbol(graph, tensor))).T.tensor)
    members = [convert(member, graph, terms) for member in stack.members_]
    return graph.op("Exp", convert(stack.meta_, graph, graph.op("Concat", *members, axis=1)))
