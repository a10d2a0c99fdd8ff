"""Decision trees, and the ONNX operator that adds them up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from onnx import numpy_helper

from pulsecrete_export.graph.builder import FLOAT, Graph

Values = Mapping[int, float]  # by output column


class Leaf(NamedTuple):
    adds: Values


class Branch(NamedTuple):
    """A row goes left if its column is at most the threshold. NaN goes right."""

    column: int
    threshold: float
    left: "Tree"
    right: "Tree"


Tree: TypeAlias = Leaf | Branch


def branches(tree: Tree) -> Iterator[Branch]:
    if isinstance(tree, Branch):
        yield tree
        yield from branches(tree.left)
        yield from branches(tree.right)


def add_trees(
    graph: Graph, tensor: str, trees: Sequence[Tree], outputs: int = 1, in_float32: bool = False
) -> str:
    """Rows x outputs of the trees' sums, which the operator rounds to float32.

    It compares and adds in float64, unless `in_float32`.
    """
    attributes: dict[str, Any] = defaultdict(list)
    for number, tree in enumerate(trees):
        _list_nodes(tree, number, count(), attributes)
    if in_float32:
        tensor = graph.cast(tensor, FLOAT)
    else:  # a plain list would be stored as float32
        for name in ("nodes_values", "target_weights"):
            exact = np.array(attributes.pop(name), dtype=np.float64)
            attributes[f"{name}_as_tensor"] = numpy_helper.from_array(exact)
    return graph.op(
        "TreeEnsembleRegressor", tensor, domain="ai.onnx.ml", n_targets=outputs, **attributes
    )


def _list_nodes(tree: Tree, number: int, ids: Iterator[int], lists: dict[str, Any]) -> int:
    """Append a tree to the operator's parallel lists, and return its root's id."""
    node = next(ids)
    position = len(lists["nodes_nodeids"])
    lists["nodes_treeids"].append(number)
    lists["nodes_nodeids"].append(node)
    lists["nodes_truenodeids"].append(0)
    lists["nodes_falsenodeids"].append(0)
    if isinstance(tree, Branch):
        lists["nodes_modes"].append("BRANCH_LEQ")
        lists["nodes_featureids"].append(tree.column)
        lists["nodes_values"].append(float(tree.threshold))
        lists["nodes_truenodeids"][position] = _list_nodes(tree.left, number, ids, lists)
        lists["nodes_falsenodeids"][position] = _list_nodes(tree.right, number, ids, lists)
        return node

    lists["nodes_modes"].append("LEAF")
    lists["nodes_featureids"].append(0)
    lists["nodes_values"].append(0.0)
    adds = tree.adds or {0: 0.0}  # every leaf needs a weight
    for output, value in adds.items():
        lists["target_treeids"].append(number)
        lists["target_nodeids"].append(node)
        lists["target_ids"].append(output)
        lists["target_weights"].append(float(value))
    return node
