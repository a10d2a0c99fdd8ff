"""Cut shallow trees into pieces, each a small grid of cells with one value in each."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import Floats
from pulsecrete_export.graph.trees import Leaf, Tree

_MOST_CELLS = 768  # more makes the file too large, and fewer makes more pieces to add up
_WHOLE_LINE = (-math.inf, math.inf)

Box = dict[int, tuple[float, float]]  # column -> the values above the first and up to the second
Group = list[tuple[Box, float]]  # leaves: where each holds, and its value


class Piece(NamedTuple):
    """Some leaves' thresholds by column, and the leaves' sum in each cell between them."""

    edges: dict[int, list[float]]
    values: Floats


def cut_into_pieces(trees: list[Tree]) -> list[Piece] | None:
    """None if a single leaf, at the end of a long chain of tests, has too many cells."""
    groups = [group for tree in trees for group in _groups(tree, {})]
    if any(_cells(group) > _MOST_CELLS for group in groups):
        return None
    return [_piece(group) for group in _merged(groups)]


def _groups(tree: Tree, box: Box) -> list[Group]:
    """A tree's leaves, with neighbours joined while they are small enough for a piece."""
    if isinstance(tree, Leaf):
        return [[(box, tree.adds[0])]]
    low, high = box.get(tree.column, _WHOLE_LINE)
    left = _groups(tree.left, box | {tree.column: (low, min(high, tree.threshold))})
    right = _groups(tree.right, box | {tree.column: (max(low, tree.threshold), high)})
    neighbours = left[-1] + right[0]
    if _cells(neighbours) > _MOST_CELLS:
        return left + right
    return [*left[:-1], neighbours, *right[1:]]


def _edges(group: Group) -> dict[int, set[float]]:
    edges: dict[int, set[float]] = {}
    for box, _ in group:
        for column, ends in box.items():
            edges.setdefault(column, set()).update(filter(math.isfinite, ends))
    return edges


def _cells(group: Group) -> int:
    return math.prod(len(edges) + 1 for edges in _edges(group).values())


def _merged(groups: list[Group]) -> list[Group]:
    """Join each group, the largest first, to the merged group whose grid it enlarges least."""
    merged: list[Group] = []
    width = 1 + max(column for group in groups for box, _ in group for column in box)
    bins = np.ones((len(groups), width))  # of each merged group, along each column
    holders: dict[tuple[int, float], list[int]] = defaultdict(list)  # of each test
    for group in sorted(groups, key=_cells, reverse=True):
        tests = [(column, edge) for column, edges in _edges(group).items() for edge in edges]
        new = len(merged)
        bins_if_joined = bins[: new + 1].copy()
        for column, edge in tests:
            bins_if_joined[:, column] += 1
            bins_if_joined[holders[column, edge], column] -= 1

        cells = bins_if_joined[:new].prod(axis=1)
        growth = cells / bins[:new].prod(axis=1)
        roomy = np.flatnonzero(cells <= _MOST_CELLS)
        if len(roomy):
            chosen = int(roomy[growth[roomy].argmin()])
        else:
            chosen = new
            merged.append([])

        merged[chosen] += group
        bins[chosen] = bins_if_joined[chosen]
        for test in tests:
            if chosen not in holders[test]:
                holders[test].append(chosen)
    return merged


def _piece(group: Group) -> Piece:
    edges = {column: sorted(found) for column, found in _edges(group).items()}
    values = np.zeros([len(found) + 1 for found in edges.values()])
    for box, value in group:
        cells = []
        for column, found in edges.items():
            low, high = box.get(column, _WHOLE_LINE)
            cells.append(slice(bisect_right(found, low), bisect_left(found, high) + 1))
        values[tuple(cells)] += value
    return Piece(edges, values)
