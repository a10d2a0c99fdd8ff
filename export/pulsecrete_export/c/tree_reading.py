"""Read ai.onnx.ml's TreeEnsembleRegressor back into trees, as graph/trees.py wrote them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pulsecrete.core.api import InputError
from pulsecrete_export.graph.trees import Branch, Leaf, Tree


def read_trees(attributes: Mapping[str, Any]) -> list[Tree]:
    if set(attributes["nodes_modes"]) - {b"BRANCH_LEQ", b"LEAF"} or "base_values" in attributes:
        raise InputError("The model's trees are of a kind that cannot be written as C.")
    thresholds, weights = (
        attributes[name] if name in attributes else attributes[f"{name}_as_tensor"].tolist()
        for name in ("nodes_values", "target_weights")
    )
    adds: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    targets = [attributes[f"target_{name}"] for name in ("treeids", "nodeids", "ids")]
    for tree, node, output, weight in zip(*targets, weights, strict=True):
        adds[tree, node][output] = weight
    ids = zip(attributes["nodes_treeids"], attributes["nodes_nodeids"], strict=True)
    positions = {key: position for position, key in enumerate(ids)}

    def subtree(tree: int, node: int) -> Tree:
        at = positions[tree, node]
        if attributes["nodes_modes"][at] == b"LEAF":
            return Leaf(adds[tree, node])
        left = subtree(tree, attributes["nodes_truenodeids"][at])
        right = subtree(tree, attributes["nodes_falsenodeids"][at])
        return Branch(attributes["nodes_featureids"][at], thresholds[at], left, right)

    return [subtree(tree, 0) for tree in dict.fromkeys(attributes["nodes_treeids"])]
