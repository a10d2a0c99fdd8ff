"""Tree models, with thresholds and leaves at full precision."""

from typing import Any

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.forests.lookup import add_lookup, lookup_pieces
from pulsecrete_export.forests.reading import TreeModel, read_forest
from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.trees import Leaf, add_trees
from pulsecrete_train.recipes.trees import OrderFreeXGBRegressor


@convert.register(TreeModel)
def _trees(model: Any, graph: Graph, tensor: str, path: str = "") -> str:
    forest = read_forest(model)
    adds_in_any_order = not forest.sums_in_float32 or isinstance(model, OrderFreeXGBRegressor)
    if adds_in_any_order and not graph.compact and (pieces := lookup_pieces(forest)):
        return add_lookup(graph, tensor, forest, pieces)
    # The libraries start from the base; the operator would add it last, and round otherwise.
    trees = [Leaf({0: forest.base}), *forest.trees] if forest.base else forest.trees
    return graph.cast(add_trees(graph, tensor, trees, in_float32=forest.sums_in_float32))
