"""The tuned recipes, which estimate log strength."""

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.symbols import Symbol, stacked
from pulsecrete_train.recipes.tuned_convgru import Logarithms, OnDrawnRows
from pulsecrete_train.recipes.tuned_stack import TermStack


@convert.register(Logarithms)
def _logarithms(step: Logarithms, graph: Graph, tensor: str, path: str = "") -> str:
    return stacked(step.columns(Symbol(graph, tensor))).T.tensor


@convert.register(OnDrawnRows)
def _on_drawn_rows(model: OnDrawnRows, graph: Graph, tensor: str, path: str = "") -> str:
    return graph.op("Exp", convert(model.model_, graph, tensor, path))


@convert.register(TermStack)
def _term_stack(stack: TermStack, graph: Graph, tensor: str, path: str = "") -> str:
    terms = convert(stack.rounding_, graph, stacked(stack.terms(Symbol(graph, tensor))).T.tensor)
    members = [convert(member, graph, terms) for member in stack.members_]
    return graph.op("Exp", convert(stack.meta_, graph, graph.op("Concat", *members, axis=1)))
