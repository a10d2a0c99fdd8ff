"""A stack's last forest in float32, on rows that are sorted so that neighbours walk alike.

Deep trees wait on memory and on branches. Float32 nodes are smaller, and the members' estimates
agree so well that rows which are sorted by their sum take nearly the same branches.
"""

import math

import numpy as np

from pulsecrete_export.forests import Forest, float32_at_or_below
from pulsecrete_export.graph.builder import FEATURES, FEW_ROWS, FLOAT, INT64, Graph, Part
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, add_trees, branches

_FEWEST_BRANCHES = 10_000  # a smaller forest stays in the processor's cache
_MOST_ERROR_MPA = 0.00005  # the standard deviation of the sum's rounding
_GOLDEN = (5**0.5 - 1) / 2  # its multiples are a low-discrepancy sequence


def as_sorted_float32(graph: Graph, part: Part) -> str | None:
    """The speed pass. Each row reaches the same leaves, whose sum moves by about 0.00003 MPa."""
    forest = part.model
    # Its inputs are float32 values, and no further tree magnifies the last digit of its sum.
    is_meta_learner = part.tensor == graph.stages.get("meta/round")
    if not isinstance(forest, Forest) or not is_meta_learner or forest.base:
        return None
    count = sum(1 for tree in forest.trees for _ in branches(tree))
    step = _exact_step(forest)
    if count < _FEWEST_BRANCHES or step * math.sqrt(len(forest.trees) / 6) > _MOST_ERROR_MPA:
        return None
    # Many trees share a leaf's value. Each rounds it from another offset, so the errors cancel.
    trees = [_in_float32(tree, step, n * _GOLDEN % 1) for n, tree in enumerate(forest.trees)]
    trees = [_larger_side_right(tree, part.width)[0] for tree in trees]

    inputs = graph.cast(part.tensor, FLOAT)
    rows = graph.op("Shape", FEATURES, end=1)
    order = graph.if_else(
        graph.has_few_rows(),
        lambda: graph.op("Slice", np.arange(FEW_ROWS), np.array([0]), rows),
        lambda: _sorted_order(graph, inputs, rows),
        INT64,
    )
    signs = np.kron([1, -1], np.eye(part.width)).astype(np.float32)
    both_signs = graph.op("MatMul", graph.op("Gather", inputs, order), signs)
    sums = add_trees(graph, both_signs, trees, in_float32=True)
    places = graph.op("Unsqueeze", order, np.array([1]))
    return graph.cast(graph.op("ScatterElements", sums, places, sums))


def _sorted_order(graph: Graph, inputs: str, rows: str) -> str:
    key = graph.op("ReduceSum", inputs, np.array([1]), keepdims=0)
    # NaN has no place in an order, and the sort must give each row once.
    key = graph.op("Where", graph.op("IsNaN", key), np.float32(0), key)
    return graph.op_with_outputs(2, "TopK", key, rows)[1]


def _larger_side_right(tree: Tree, width: int) -> tuple[Tree, int]:
    """The same tree of float32 inputs and then their negatives, and its count of leaves.

    onnxruntime stores a right child beside its parent, so most steps stay in one cache line.
    """
    if isinstance(tree, Leaf):
        return tree, 1
    left, on_left = _larger_side_right(tree.left, width)
    right, on_right = _larger_side_right(tree.right, width)
    if on_left <= on_right:
        return Branch(tree.column, tree.threshold, left, right), on_left + on_right
    first_right = np.nextafter(np.float32(tree.threshold), np.float32(np.inf))
    return Branch(width + tree.column, -float(first_right), right, left), on_left + on_right


def _exact_step(forest: Forest) -> float:
    """Multiples of it add up in float32 without rounding, and so on any number of threads."""
    largest_sum = sum(map(_largest_leaf, forest.trees))
    return float(np.spacing(np.float32(largest_sum * 1.001)))


def _largest_leaf(tree: Tree) -> float:
    if isinstance(tree, Leaf):
        return abs(tree.adds[0])
    return max(_largest_leaf(tree.left), _largest_leaf(tree.right))


def _in_float32(tree: Tree, step: float, offset: float) -> Tree:
    if isinstance(tree, Leaf):
        return Leaf({0: math.floor(tree.adds[0] / step + offset) * step})
    left, right = (_in_float32(side, step, offset) for side in (tree.left, tree.right))
    return Branch(tree.column, float(float32_at_or_below(tree.threshold)), left, right)
