"""Tree models, with thresholds and leaves at full precision."""

from typing import Any

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.forests.forest import Forest
from pulsecrete_export.forests.reading import TreeModel, read_forest
from pulsecrete_export.graph.builder import Graph, Part
from pulsecrete_export.graph.trees import Leaf, add_trees


@convert.register(TreeModel)
def _trees(model: Any, graph: Graph, tensor: str, path: str = "") -> str:
    forest = read_forest(model)
    return graph.part(Part(forest, tensor, lambda: _add_forest(graph, tensor, forest)))


def _add_forest(graph: Graph, tensor: str, forest: Forest) -> str:
    # The libraries start from the base; the operator would add it last, and round otherwise.
    trees = [Leaf({0: forest.base}), *forest.trees] if forest.base else forest.trees
    return graph.cast(add_trees(graph, tensor, trees, in_float32=forest.sums_in_float32))
