"""Many shallow trees as table look-ups, which is several times faster than walking them.

A tree's thresholds cut the inputs into a grid of cells, and it has one value in each. A cell's
number is a sum with one term per input. So each input is binned once, its bin selects a row with
its term for every tree, and the sum of those rows indexes the values. A tree with too many cells
is cut into pieces.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete_export.forests.reading import Forest
from pulsecrete_export.graph.builder import DOUBLE, FLOAT, INT32, Graph
from pulsecrete_export.graph.staircases import Staircase, add_staircases

_MOST_CELLS = 768  # more makes the file too large, and fewer makes more pieces to add up
_FEWEST_TREES = 100
_MOST_LEAVES_PER_TREE = 16
_MOST_TERMS = 16_000_000
_ROWS_PER_CHUNK = 16

Box = dict[int, tuple[float, float]]  # column -> the values above the first and up to the second
Leaves = list[tuple[Box, float]]


class Piece(NamedTuple):
    """Part of a tree: its thresholds by column, and its value in each cell between them."""

    edges: dict[int, list[float]]
    values: Floats


def suits_lookup(forest: Forest) -> bool:
    """Deep trees have too many cells, and a few trees are quicker to walk."""
    trees = int(forest.tree.max()) + 1
    shallow = np.bincount(forest.tree[forest.is_leaf]).max() <= _MOST_LEAVES_PER_TREE
    terms = len(forest.boundaries()) * trees
    if trees < _FEWEST_TREES or not shallow or not 0 < terms <= _MOST_TERMS:
        return False
    # A single leaf at the end of a long chain of tests can have too many cells as well.
    return all(_cells(_edges(group)) <= _MOST_CELLS for tree in _trees(forest) for group in tree)


def add_lookup(forest: Forest, graph: Graph, tensor: str) -> str:
    """The forest's sum in float64, rounded to float32 as the tree operator's is."""
    pieces = _merged([piece for leaves in _trees(forest) for piece in leaves])
    tests = forest.boundaries()
    staircases, rows = [], list[np.ndarray]()
    for output, column in enumerate(np.unique(tests[:, 0]).astype(int).tolist()):
        edges, first = tests[tests[:, 0] == column, 1], sum(map(len, rows))
        steps = [{output: float(first + step)} for step in range(len(edges) + 1)]
        staircases.append(Staircase(column, edges.tolist(), steps))
        rows.append(np.column_stack([_terms(piece, column, edges) for piece in pieces]))
    terms = graph.cast(graph.constant(np.vstack(rows)), FLOAT)  # cast once, on loading
    starts = np.cumsum([0] + [piece.values.size for piece in pieces[:-1]]).astype(np.float32)
    values = np.concatenate([piece.values.ravel() for piece in pieces])
    values[: pieces[0].values.size] += forest.base
    bins = graph.cast(add_staircases(graph, tensor, staircases, len(staircases)), INT32)

    def look_up(bins: str) -> str:
        selected = graph.op("Gather", terms, graph.op("Transpose", bins))
        cells = graph.op("Add", graph.op("ReduceSum", selected, np.array([0]), keepdims=0), starts)
        flat = graph.op("Reshape", graph.cast(cells, INT32), np.array([-1]))
        found = graph.op(
            "Reshape", graph.op("GatherElements", values, flat), np.array([-1, len(pieces)])
        )
        return graph.op("ReduceSum", found, np.array([1]))

    # Chunks keep the selected rows in the processor's cache, and memory flat for any caller.
    total = graph.by_size(
        bins,
        _ROWS_PER_CHUNK * len(staircases),
        lambda: look_up(bins),
        lambda: graph.in_chunks(bins, _ROWS_PER_CHUNK, look_up),
        DOUBLE,
    )
    return graph.cast(graph.cast(total, FLOAT))


def _trees(forest: Forest) -> Iterator[list[Leaves]]:
    """Each tree's leaves, in groups that are small enough for a piece."""
    keys = zip(forest.tree.tolist(), forest.node.tolist(), strict=True)
    position = {key: index for index, key in enumerate(keys)}

    def groups(tree: int, node: int, box: Box) -> list[Leaves]:
        at = position[tree, node]
        if forest.is_leaf[at]:
            return [[(box, forest.value[at])]]
        column, edge = int(forest.column[at]), float(forest.threshold[at])
        low, high = box.get(column, (-math.inf, math.inf))
        left = groups(tree, forest.left[at], box | {column: (low, min(high, edge))})
        right = groups(tree, forest.right[at], box | {column: (max(low, edge), high)})
        joined = left[-1] + right[0]
        return (
            [*left[:-1], joined, *right[1:]]
            if _cells(_edges(joined)) <= _MOST_CELLS
            else left + right
        )

    for tree in np.unique(forest.tree).tolist():
        yield groups(tree, 0, {})


def _edges(leaves: Leaves) -> dict[int, frozenset[float]]:
    edges: dict[int, set[float]] = {}
    for box, _ in leaves:
        for column, ends in box.items():
            edges.setdefault(column, set()).update(filter(math.isfinite, ends))
    return {column: frozenset(found) for column, found in edges.items()}


def _cells(edges: dict[int, frozenset[float]]) -> int:
    return math.prod(len(found) + 1 for found in edges.values())


def _merged(groups: list[Leaves]) -> list[Piece]:
    """Join groups, of any trees, while their common grid stays small."""
    pieces: list[Leaves] = []
    width = 1 + max(column for group in groups for box, _ in group for column in box)
    counts = np.zeros((len(groups), width))
    holders: dict[tuple[int, float], list[int]] = {}  # a test -> the pieces that have it
    for group in sorted(groups, key=lambda group: -_cells(_edges(group))):
        tests = [(column, edge) for column, found in _edges(group).items() for edge in found]
        joined = counts[: len(pieces) + 1].copy()  # the last is a new piece
        for test in tests:
            joined[:, test[0]] += 1
            joined[holders.get(test, []), test[0]] -= 1
        cells = (joined + 1).prod(axis=1)
        growth = np.where(
            cells <= _MOST_CELLS, cells / (counts[: len(joined)] + 1).prod(axis=1), np.inf
        )
        chosen = int(growth[:-1].argmin()) if np.isfinite(growth[:-1]).any() else len(pieces)
        pieces += [[]] * (chosen == len(pieces))
        pieces[chosen] = pieces[chosen] + group
        counts[chosen] = joined[chosen]
        for test in tests:
            if chosen not in holders.setdefault(test, []):
                holders[test].append(chosen)
    return [_piece(leaves) for leaves in pieces]


def _piece(leaves: Leaves) -> Piece:
    edges = {column: sorted(found) for column, found in _edges(leaves).items()}
    values = np.zeros([len(found) + 1 for found in edges.values()])
    for box, value in leaves:
        ends = ((found, *box.get(column, (-math.inf, math.inf))) for column, found in edges.items())
        values[
            tuple(slice(bisect_right(f, low), bisect_left(f, high) + 1) for f, low, high in ends)
        ] += value
    return Piece(edges, values)


def _terms(piece: Piece, column: int, edges: Floats) -> np.ndarray:
    """For each of the column's bins, its term in the piece's cell number."""
    if column not in piece.edges:
        return np.zeros(len(edges) + 1, dtype=np.uint16)
    stride = math.prod(piece.values.shape[list(piece.edges).index(column) + 1 :])
    return (np.searchsorted(piece.edges[column], np.append(edges, np.inf)) * stride).astype(
        np.uint16
    )
