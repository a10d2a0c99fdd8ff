"""A tree ensemble as tables, which C walks with no branch and no floating-point test.

Each input is first placed among its thresholds. A node then compares two small integers, which is
exact, and quick on a processor with no hardware for doubles.
"""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.errors import InputError
from pulsecrete_export.c.function import Function, Helper, Place, Tensor
from pulsecrete_export.c.unit import Unit
from pulsecrete_export.c.values import bytes_of, c_type

TREES_AT_ONCE = 4  # a processor works on the others while one waits for its next node


class _Node(NamedTuple):
    """A row goes to `left`, or to the node after it if its column's bin is above `bin`.

    A leaf leads to itself, as its `bin` is past all bins, by the row of its values.
    """

    column: int
    bin: int
    left: int


def add_forest(function: Function, unit: Unit, row: Tensor, attributes: dict[str, Any]) -> Tensor:
    """ai.onnx.ml's TreeEnsembleRegressor, as graph/trees.py writes it."""
    if set(attributes["nodes_modes"]) - {b"BRANCH_LEQ", b"LEAF"} or "base_values" in attributes:
        raise InputError("The model's trees are of a kind that cannot be written as C.")
    result = function.buffer(attributes["n_targets"], np.float32)
    target = Place(result, 0, "address")
    walk = Helper(partial(_define, unit, attributes, row))
    function.add(
        target, [walk, "(", function.side_by_side(row, "address"), ", ", target, ")"], None
    )
    return Tensor(function.tensor(result).cells[None], result.dtype)


def _define(unit: Unit, attributes: dict[str, Any], row: Tensor) -> str:
    tables = _Tables(attributes, row.cells.size, row.dtype)
    fields = [_narrowest(column).dtype for column in np.transpose(tables.nodes)]
    column, bin_, left = kinds = [c_type(field) for field in fields]
    struct = "node_" + "_".join(str(8 * bytes_of(kind)) for kind in kinds)
    unit.declare(f"typedef struct {{ {column} column; {bin_} bin; {left} left; }} {struct};")
    size = np.dtype([("", field) for field in fields], align=True).itemsize
    nodes = unit.records(struct, ["{{{}, {}, {}}}".format(*node) for node in tables.nodes], size)
    # One threshold to spare, as C has no empty array.
    thresholds = np.concatenate([*tables.thresholds, [0]]).astype(row.dtype)
    return unit.helper(
        "forest",
        nodes.replace("table", "forest"),
        kind=c_type(row.dtype),
        node=struct,
        nodes=nodes,
        columns=row.cells.size,
        thresholds=unit.table(thresholds),
        starts=unit.table(_narrowest(np.cumsum([0, *map(len, tables.thresholds)]))),
        roots=unit.table(_narrowest(tables.roots)),
        depths=unit.table(_narrowest(np.reshape(tables.depths, (-1, TREES_AT_ONCE)).max(axis=1))),
        trees=len(tables.roots),
        at_once=TREES_AT_ONCE,
        leaves=unit.table(np.array(list(tables.leaves), dtype=row.dtype)),
        first_leaf=tables.first_leaf,
        outputs=attributes["n_targets"],
    )


def _narrowest(numbers: Any) -> np.ndarray:
    return np.asarray(numbers).astype(np.min_scalar_type(np.max(numbers)))


class _Tables:
    """Each tree's nodes level by level, numbered from its root."""

    def __init__(self, attributes: dict[str, Any], columns: int, dtype: np.dtype) -> None:
        self._attributes = attributes
        values = np.asarray(_exact(attributes, "nodes_values"), dtype=dtype)
        self._is_branch = np.array(attributes["nodes_modes"]) == b"BRANCH_LEQ"
        tested = np.where(self._is_branch, attributes["nodes_featureids"], -1)
        self.thresholds = [np.unique(values[tested == column]) for column in range(columns)]
        self._bins = np.zeros(len(values), dtype=int)
        for column, edges in enumerate(self.thresholds):
            self._bins[tested == column] = np.searchsorted(edges, values[tested == column])
        self.first_leaf = max(map(len, self.thresholds))

        self._nothing = [0.0] * attributes["n_targets"]
        self._adds: dict[tuple[int, int], list[float]] = defaultdict(self._nothing.copy)
        targets = [attributes[f"target_{name}"] for name in ("treeids", "nodeids", "ids")]
        weights = _exact(attributes, "target_weights")
        for tree, node, output, weight in zip(*targets, weights, strict=True):
            self._adds[tree, node][output] += float(weight)
        ids = zip(attributes["nodes_treeids"], attributes["nodes_nodeids"], strict=True)
        self._positions = {key: position for position, key in enumerate(ids)}

        self.nodes: list[_Node] = []
        self.roots: list[int] = []
        self.depths: list[int] = []
        self.leaves: dict[tuple[float, ...], int] = {}  # each distinct one, and its row
        trees = list(dict.fromkeys(attributes["nodes_treeids"]))
        for tree in trees:
            self._add_tree(tree)
        for _ in range(-len(trees) % TREES_AT_ONCE):
            self.roots.append(len(self.nodes))
            self.depths.append(0)
            self.nodes.append(self._leaf(self._nothing, 0))

    def _add_tree(self, tree: int) -> None:
        lists = self._attributes
        self.roots.append(len(self.nodes))
        queue = [(0, 0)]  # each node's id and depth. It grows as it is read.
        for number, (node, depth) in enumerate(queue):
            at = self._positions[tree, node]
            if not self._is_branch[at]:
                self.nodes.append(self._leaf(self._adds[tree, node], number))
                continue
            self.nodes.append(_Node(lists["nodes_featureids"][at], self._bins[at], len(queue)))
            queue += [(lists[f"nodes_{way}nodeids"][at], depth + 1) for way in ("true", "false")]
        self.depths.append(queue[-1][1])

    def _leaf(self, adds: list[float], number: int) -> _Node:
        row = self.leaves.setdefault(tuple(adds), len(self.leaves))
        return _Node(0, self.first_leaf + row, number)


def _exact(attributes: dict[str, Any], name: str) -> Any:
    return attributes[name] if name in attributes else attributes[f"{name}_as_tensor"]
