"""A tree ensemble as tables, which C walks with no branch and no floating-point test.

Each input is first placed among its thresholds. A node then compares two small integers, which is
exact, and quick on a processor with no hardware for doubles.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from pulsecrete.core.api import InputError
from pulsecrete_export.c.function import Tensor
from pulsecrete_export.c.unit import TranslationUnit, c_type
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, branches

_TREES_AT_ONCE = 4  # a processor works on the others while one waits for its next node
_MOST_PADDING = 2.5  # at which full trees, which need no links, take about as much room as linked


def define_forest(unit: TranslationUnit, attributes: Mapping[str, Any], row: Tensor) -> str:
    """The name of a function for the operator TreeEnsembleRegressor."""
    forest = _Forest(_read_trees(attributes), row.cells.size, attributes["n_targets"], row.dtype)
    is_shallow = len(forest.trees) * 2**forest.depth <= _MOST_PADDING * forest.leaves
    tables = forest.full_tables() if is_shallow else forest.linked_tables()
    # One threshold to spare, as C has no empty array.
    tables["thresholds"] = np.concatenate([*forest.thresholds, [0]]).astype(row.dtype)
    tables["starts"] = _narrowest(np.cumsum([0, *map(len, forest.thresholds)]))
    return unit.helper(
        "full_forest" if is_shallow else "linked_forest",
        unit.new_name("forest"),
        kind=c_type(row.dtype),
        forest=forest,
        at_once=_TREES_AT_ONCE,
        **{name: unit.table(table) for name, table in tables.items()},
    )


def _read_trees(attributes: Mapping[str, Any]) -> list[Tree]:
    """The operator's trees, as graph/trees.py wrote them."""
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


class _Forest:
    def __init__(self, trees: list[Tree], columns: int, outputs: int, dtype: np.dtype) -> None:
        self.trees = trees + [Leaf({})] * (-len(trees) % _TREES_AT_ONCE)
        self.columns, self.outputs, self._dtype = columns, outputs, dtype
        tests = [branch for tree in trees for branch in branches(tree)]
        self.thresholds = [
            sorted({test.threshold for test in tests if test.column == column})
            for column in range(columns)
        ]
        self.highest_bin = max(map(len, self.thresholds))
        self.leaves = len(tests) + len(self.trees)
        self._depths = list(map(_depth, self.trees))
        self.depth = max(*self._depths, 1)

    def full_tables(self) -> dict[str, np.ndarray]:
        """Each tree level by level, filled out to the same depth."""
        tests: list[tuple[int, int]] = []
        leaves: list[tuple[float, ...]] = []
        for tree in self.trees:
            level = [tree]
            for _ in range(self.depth):
                tests += map(self._test, level)
                level = [child for node in level for child in _children(node)]
            leaves += map(self._values, level)
        columns, bins = map(_narrowest, np.transpose(tests))
        return {"columns": columns, "bins": bins, "leaves": np.array(leaves, self._dtype)}

    def linked_tables(self) -> dict[str, np.ndarray]:
        """Each node with its left child's place in its tree. The right one is next to that.

        A leaf leads to itself: its bin is past all others, by the row of its values.
        """
        nodes: list[tuple[int, int, int]] = []
        roots = []
        rows: dict[tuple[float, ...], int] = {}
        for tree in self.trees:
            roots.append(len(nodes))
            queue = [tree]
            for place, node in enumerate(queue):  # which grows as it is read
                if isinstance(node, Branch):
                    nodes.append((*self._test(node), len(queue)))
                    queue += _children(node)
                else:
                    row = rows.setdefault(self._values(node), len(rows))
                    nodes.append((0, self.highest_bin + row, place))
        columns, bins, lefts = map(_narrowest, np.transpose(nodes))
        return {
            "columns": columns,
            "bins": bins,
            "lefts": lefts,
            "roots": _narrowest(roots),
            "depths": _narrowest(np.reshape(self._depths, (-1, _TREES_AT_ONCE)).max(axis=1)),
            "leaves": np.array(list(rows), self._dtype),
        }

    def _test(self, node: Tree) -> tuple[int, int]:
        """A row goes right if this column's bin is above this one."""
        if isinstance(node, Leaf):
            return 0, 0
        return node.column, bisect_left(self.thresholds[node.column], node.threshold)

    def _values(self, leaf: Any) -> tuple[float, ...]:
        return tuple(leaf.adds.get(output, 0.0) for output in range(self.outputs))


def _children(node: Tree) -> tuple[Tree, Tree]:
    """A leaf stands for both of its own."""
    return (node.left, node.right) if isinstance(node, Branch) else (node, node)


def _depth(tree: Tree) -> int:
    return 1 + max(_depth(tree.left), _depth(tree.right)) if isinstance(tree, Branch) else 0


def _narrowest(numbers: Any) -> np.ndarray:
    return np.asarray(numbers).astype(np.min_scalar_type(np.max(numbers)))
