"""Tree models as one TreeEnsembleRegressor, with thresholds and leaves at full precision."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from onnx import numpy_helper

from pulsecrete_export.converters.dispatch import convert
from pulsecrete_export.forests.lookup import add_lookup, suits_lookup
from pulsecrete_export.forests.reading import TREE_MODELS, Forest, read_forest
from pulsecrete_export.graph.builder import FLOAT, Graph
from pulsecrete_train.recipes.trees import OrderFreeXGBRegressor


def _trees(model: Any, graph: Graph, tensor: str, path: str = "") -> str:
    forest = read_forest(model)
    any_order = not forest.sums_in_float32 or isinstance(model, OrderFreeXGBRegressor)
    quick = any_order and not graph.compact and suits_lookup(forest)
    return (add_lookup if quick else add_forest)(forest, graph, tensor)


for _kind in TREE_MODELS:
    convert.register(_kind, _trees)


def add_forest(forest: Forest, graph: Graph, tensor: str) -> str:
    """The forest's sum, which the operator rounds to float32."""
    forest = _with_base_as_first_tree(forest)
    leaf = forest.is_leaf
    if forest.sums_in_float32:  # the operator sums in the type of its input
        tensor = graph.cast(tensor, FLOAT)
        numbers = {
            "nodes_values": forest.threshold.astype(np.float32).tolist(),
            "target_weights": forest.value[leaf].tolist(),
        }
    else:
        numbers = {
            "nodes_values_as_tensor": numpy_helper.from_array(forest.threshold),
            "target_weights_as_tensor": numpy_helper.from_array(forest.value[leaf]),
        }
    total = graph.op(
        "TreeEnsembleRegressor",
        tensor,
        domain="ai.onnx.ml",
        n_targets=1,
        nodes_treeids=forest.tree.tolist(),
        nodes_nodeids=forest.node.tolist(),
        nodes_featureids=forest.column.tolist(),
        nodes_modes=np.where(leaf, "LEAF", "BRANCH_LEQ").tolist(),
        nodes_truenodeids=forest.left.tolist(),
        nodes_falsenodeids=forest.right.tolist(),
        target_treeids=forest.tree[leaf].tolist(),
        target_nodeids=forest.node[leaf].tolist(),
        target_ids=[0] * int(leaf.sum()),
        **numbers,
    )
    return graph.cast(total)


def _with_base_as_first_tree(forest: Forest) -> Forest:
    """The libraries start from the base; the operator would add it last, and round otherwise."""
    if not forest.base:
        return forest
    stump = {"tree": -1, "is_leaf": True, "value": forest.base}
    arrays: dict[str, Any] = {
        field.name: np.insert(values, 0, stump.get(field.name, 0))
        for field in fields(forest)
        if isinstance(values := getattr(forest, field.name), np.ndarray)
    }
    arrays["tree"] += 1
    return replace(forest, **arrays, base=0.0)
