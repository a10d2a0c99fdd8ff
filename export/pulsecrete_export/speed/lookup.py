"""Many shallow trees as table look-ups, which is several times faster than walking them.

A piece's thresholds cut the inputs into a grid of cells, and it has one value in each. A cell's
number is a sum with one offset per input. So each input is binned once, its bin selects a row with
its offset for every piece, and the sum of those rows indexes the values.
"""

import math

import numpy as np

from pulsecrete.core.api import Floats
from pulsecrete_export.forests import Forest
from pulsecrete_export.graph.builder import DOUBLE, FEW_ROWS, FLOAT, INT32, Graph, Part
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, add_trees, branches
from pulsecrete_export.speed.pieces import Piece, cut_into_pieces

_FEWEST_TREES = 100
_MOST_LEAVES_PER_TREE = 16
_MOST_OFFSETS = 16_000_000


def as_lookups(graph: Graph, part: Part) -> str | None:
    """The speed pass. It makes the file several times larger."""
    forest = part.model
    if not isinstance(forest, Forest) or not forest.adds_in_any_order:
        return None
    pieces = lookup_pieces(forest)
    return _add_lookup(graph, part.tensor, forest, pieces) if pieces else None


def lookup_pieces(forest: Forest) -> list[Piece] | None:
    """None for deep trees, which have too many cells, and for a few, which are quicker to walk."""
    if len(forest.trees) < _FEWEST_TREES:
        return None
    most_leaves = 1 + max(len(list(branches(tree))) for tree in forest.trees)
    if most_leaves > _MOST_LEAVES_PER_TREE:
        return None
    offsets = len(forest.boundaries()) * len(forest.trees)
    if not 0 < offsets <= _MOST_OFFSETS:
        return None
    return cut_into_pieces(forest.trees)


def _add_lookup(graph: Graph, tensor: str, forest: Forest, pieces: list[Piece]) -> str:
    """The forest's sum in float64, rounded to float32 as the tree operator's is."""
    binning, blocks = _binning(forest.boundaries(), pieces)
    table = np.vstack(blocks)
    starts = np.cumsum([0] + [piece.values.size for piece in pieces[:-1]]).astype(np.float32)
    # Each row takes one of the first input's bins, so those hold where each piece starts.
    is_of_first_input = np.arange(len(table))[:, None] < len(blocks[0])
    starts_by_bin = graph.op("Mul", is_of_first_input.astype(np.float32), starts)
    offsets = graph.op("Add", graph.cast(graph.constant(table), FLOAT), starts_by_bin)  # on loading
    values = np.concatenate([piece.values.ravel() for piece in pieces])
    values[: pieces[0].values.size] += forest.base
    # One tree operator does the work of dozens of small nodes.
    bins = graph.cast(add_trees(graph, tensor, binning, len(binning)), INT32)

    def look_up(bins: str) -> str:
        selected = graph.op("Gather", offsets, graph.op("Transpose", bins))
        by_input = graph.op("Flatten", selected)
        # A product with ones is several times as fast as ReduceSum.
        cells = graph.op("MatMul", np.ones(len(binning), np.float32), by_input)
        flat = graph.cast(cells, INT32)
        found = graph.op("GatherElements", values, flat)
        by_piece = graph.op("Reshape", found, np.array([-1, len(pieces)]))
        return graph.op("ReduceSum", by_piece, np.array([1]))

    # Chunks keep the selected rows in the processor's cache, and memory flat for any caller.
    total = graph.if_else(
        graph.has_few_rows(),
        lambda: look_up(bins),
        lambda: graph.in_chunks(bins, FEW_ROWS, look_up),
        DOUBLE,
    )
    return graph.cast(graph.cast(total, FLOAT))


def _binning(tests: Floats, pieces: list[Piece]) -> tuple[list[Tree], list[np.ndarray]]:
    """For each input, a tree that gives its bin's row, and its block of the bins x pieces."""
    trees, blocks = [], []
    first_row = 0
    for output, column in enumerate(np.unique(tests[:, 0]).astype(int).tolist()):
        edges = tests[tests[:, 0] == column, 1]
        rows = range(first_row, first_row + len(edges) + 1)
        trees.append(_search_tree(column, edges.tolist(), [Leaf({output: row}) for row in rows]))
        blocks.append(np.column_stack([_offsets(piece, column, edges) for piece in pieces]))
        first_row = rows.stop
    return trees, blocks


def _search_tree(column: int, edges: list[float], leaves: list[Leaf]) -> Tree:
    """Leaf i holds up to and including `edges[i]`, and the last holds above them all."""
    if not edges:
        return leaves[0]
    cut = len(edges) // 2
    left = _search_tree(column, edges[:cut], leaves[: cut + 1])
    right = _search_tree(column, edges[cut + 1 :], leaves[cut + 1 :])
    return Branch(column, edges[cut], left, right)


def _offsets(piece: Piece, column: int, edges: Floats) -> np.ndarray:
    """For each of the column's bins, its share of the piece's cell number."""
    if column not in piece.edges:
        return np.zeros(len(edges) + 1, dtype=np.uint16)
    axis = list(piece.edges).index(column)
    stride = math.prod(piece.values.shape[axis + 1 :])
    positions = np.searchsorted(piece.edges[column], np.append(edges, np.inf))
    return (positions * stride).astype(np.uint16)
