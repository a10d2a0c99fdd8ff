"""A tree ensemble as tables, which C walks with no branch and no floating-point test.

Each input is first placed among its thresholds. A node then compares two small integers, which is
exact, and quick on a processor with no hardware for doubles.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pulsecrete.core.api import InputError, Ints
from pulsecrete_export.c.nodes import DOUBLE, KEY, SINGLE, Helper, Node, concatenated, constant
from pulsecrete_export.c.operators import apply, cast, key
from pulsecrete_export.c.thresholds import moved_to_source
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, branches

_TREES_AT_ONCE = 4  # a processor works on the others while one waits for its next node
_MOST_PADDING = 2.5  # at which full trees, which need no links, take about as much room as linked
_BIN = np.dtype(np.uint32)
_LEAF_STEPS = 2**16 - 1
_MOST_LEAF_ERROR = 1e-5  # of the range of the trees' sum


@dataclass(frozen=True, eq=False)
class Ensemble:
    trees: list[Tree]
    outputs: int


def read_ensemble(attributes: Mapping[str, Any]) -> Ensemble:
    """The trees of the operator TreeEnsembleRegressor, as graph/trees.py wrote them."""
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

    trees = [subtree(tree, 0) for tree in dict.fromkeys(attributes["nodes_treeids"])]
    return Ensemble(trees, attributes["n_targets"])


def forest_call(forest: Node, exact: Mapping[Node, Node], is_exact: bool) -> Node:
    """Its rows always take the exact branches. Its sum `is_exact` too, or is good to a float."""
    tables = _Tables(forest.detail)
    bins = [
        _bin(*moved_to_source(forest.operands[column], thresholds), exact)
        for column, thresholds in tables.thresholds.items()
    ]
    dtype = forest.operands[0].dtype if is_exact else SINGLE
    is_shallow = len(tables.trees) * 2**tables.depth <= _MOST_PADDING * tables.leaves
    *structure, leaves = tables.full() if is_shallow else tables.linked()
    if is_shallow:
        ends = (constant(n + 1 << tables.bin_bits, _BIN) for n in range(len(bins)))
        bins = [apply("Sub", *pair) for pair in zip(bins, ends, strict=True)]
    step, base = 0.0, 0.0
    if is_shallow and not is_exact and _fits_in_16_bits(leaves):
        least = leaves.min(axis=1, keepdims=True)
        step, base = np.max(leaves - least) / _LEAF_STEPS, least.sum()
        leaves, dtype = np.rint((leaves - least) / step), np.dtype(np.uint16)
    helper = Helper.of(
        "full_forest" if is_shallow else "linked_forest",
        trees=len(tables.trees),
        depth=tables.depth,
        outputs=forest.size,
        bin_bits=tables.bin_bits,
        highest_bin=tables.highest_bin,
        at_once=_TREES_AT_ONCE,
        step=step,
        base=base,
    )
    operands = (concatenated(bins), *structure, constant(leaves.ravel(), dtype))
    return helper.call(SINGLE, *operands, size=forest.size)


def _bin(source: Node, thresholds: Ints, exact: Mapping[Node, Node]) -> Node:
    if not len(thresholds):
        return constant(0, _BIN)
    helper = Helper.of("bin", count=len(thresholds))
    return helper.call(_BIN, key(cast(exact[source], DOUBLE)), constant(thresholds, KEY))


def _fits_in_16_bits(leaves: np.ndarray) -> bool:
    """True of trees that are alike in size, as a random forest's are. `leaves` is by tree."""
    spans = np.ptp(leaves, axis=1)
    worst_error = np.count_nonzero(spans) * spans.max() / _LEAF_STEPS / 2
    return spans.shape[1] == 1 and 0 < worst_error <= _MOST_LEAF_ERROR * spans.sum()


class _Tables:
    def __init__(self, ensemble: Ensemble) -> None:
        self.trees = ensemble.trees + [Leaf({})] * (-len(ensemble.trees) % _TREES_AT_ONCE)
        self._outputs = ensemble.outputs
        tests = [branch for tree in self.trees for branch in branches(tree)]
        self.thresholds = {
            column: sorted({test.threshold for test in tests if test.column == column})
            for column in sorted({test.column for test in tests} or {0})
        }
        self._positions = {column: position for position, column in enumerate(self.thresholds)}
        self.highest_bin = max(map(len, self.thresholds.values()))
        self.bin_bits = self.highest_bin.bit_length()
        self.leaves = len(tests) + len(self.trees)
        self._depths = list(map(_depth, self.trees))
        self.depth = max(*self._depths, 1)

    def full(self) -> tuple[Any, ...]:
        """Each tree level by level, filled out to one depth. Then trees x leaves x outputs."""
        tests, leaves = [], []
        for tree in self.trees:
            level = [tree]
            tests.append(0)  # so that the root is node 1, and node n leads to 2n and 2n + 1
            for _ in range(self.depth):
                tests += map(self._packed_test, level)
                level = [child for node in level for child in _children(node)]
            leaves.append(list(map(self._values, level)))
        return _narrowest(tests), np.array(leaves)

    def linked(self) -> tuple[Any, ...]:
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
        depths = np.reshape(self._depths, (-1, _TREES_AT_ONCE)).max(axis=1)
        return *map(_narrowest, (*np.transpose(nodes), roots, depths)), np.array(list(rows))

    def _packed_test(self, node: Tree) -> int:
        """Its column's entry among the bins is the row's bin less `end`, modulo 2 to the 32."""
        column, last_left = self._test(node)
        end = column + 1 << self.bin_bits
        return end - 1 - last_left

    def _test(self, node: Tree) -> tuple[int, int]:
        """A row goes right if this column's bin is above this one."""
        if isinstance(node, Leaf):
            return 0, 0
        edges = self.thresholds[node.column]
        return self._positions[node.column], bisect_left(edges, node.threshold)

    def _values(self, leaf: Any) -> tuple[float, ...]:
        return tuple(leaf.adds.get(output, 0.0) for output in range(self._outputs))


def _children(node: Tree) -> tuple[Tree, Tree]:
    """A leaf stands for both of its own."""
    return (node.left, node.right) if isinstance(node, Branch) else (node, node)


def _depth(tree: Tree) -> int:
    return 1 + max(_depth(tree.left), _depth(tree.right)) if isinstance(tree, Branch) else 0


def _narrowest(numbers: Any) -> Node:
    return constant(numbers, np.min_scalar_type(np.max(numbers)))
