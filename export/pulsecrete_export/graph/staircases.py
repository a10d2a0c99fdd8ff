"""Step functions of single columns. One tree operator does the work of dozens of small nodes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import numpy_helper

from pulsecrete_export.graph.builder import Graph

Values = Mapping[int, float]  # what a step adds, by output column


class Staircase(NamedTuple):
    """Step i holds up to and including `edges[i]`; the last step holds above them all."""

    column: int
    edges: Sequence[float]
    steps: Sequence[Values]
    if_empty: Values | None = None  # for NaN, which otherwise takes the last step
    usual: int | None = None  # a step to reach in the fewest tests


def add_staircases(graph: Graph, tensor: str, staircases: Sequence[Staircase], outputs: int) -> str:
    """Rows x outputs in float32: the sum of each staircase's step."""
    nodes: list[list[Any]] = []
    leaves: list[tuple[int, int, int, float]] = []
    for tree, staircase in enumerate(staircases):
        _add_tree(tree, staircase, nodes, leaves)
    node_names = (
        "treeids",
        "nodeids",
        "featureids",
        "modes",
        "values",
        "truenodeids",
        "falsenodeids",
    )
    attributes = {
        f"nodes_{n}": c for n, c in zip(node_names, zip(*nodes, strict=True), strict=True)
    }
    leaf_names = ("treeids", "nodeids", "ids", "weights")
    attributes |= {
        f"target_{n}": c for n, c in zip(leaf_names, zip(*leaves, strict=True), strict=True)
    }
    exact = {
        f"{name}_as_tensor": numpy_helper.from_array(np.array(attributes.pop(name), dtype=float))
        for name in ("nodes_values", "target_weights")
    }
    return graph.op(
        "TreeEnsembleRegressor",
        tensor,
        domain="ai.onnx.ml",
        n_targets=outputs,
        **attributes,
        **exact,
    )


def _add_tree(tree: int, staircase: Staircase, nodes: list[list[Any]], leaves: list[Any]) -> None:
    edges, steps, first = list(staircase.edges), list(staircase.steps), len(nodes)
    if staircase.if_empty is not None:  # NaN alone fails the test "at most infinity"
        edges, steps = [*edges, np.inf], [*steps, staircase.if_empty]

    def grow(low: int, high: int) -> int:
        """The node that tells steps `low` to `high` apart."""
        node: list[Any] = [tree, len(nodes) - first, 0, "LEAF", 0.0, 0, 0]
        nodes.append(node)
        if low == high:
            leaves.extend((tree, node[1], *entry) for entry in (steps[low] or {0: 0.0}).items())
        else:
            cut = (low + high) // 2
            if staircase.usual is not None and low <= staircase.usual <= high:
                cut = min(staircase.usual, high - 1)
            node[2:] = (
                staircase.column,
                "BRANCH_LEQ",
                edges[cut],
                grow(low, cut),
                grow(cut + 1, high),
            )
        return node[1]

    grow(0, len(edges))
