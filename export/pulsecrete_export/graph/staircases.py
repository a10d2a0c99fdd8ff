"""Step functions of single columns. One tree operator does the work of dozens of small nodes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, Values, add_trees


class Staircase(NamedTuple):
    """Step i holds up to and including `edges[i]`; the last step holds above them all."""

    column: int
    edges: Sequence[float]
    steps: Sequence[Values]
    if_empty: Values | None = None  # for NaN, which otherwise takes the last step
    usual: int | None = None  # a step to reach in the fewest tests


def add_staircases(graph: Graph, tensor: str, staircases: Sequence[Staircase], outputs: int) -> str:
    """Rows x outputs in float32: the sum of each staircase's step."""
    return add_trees(graph, tensor, [_search_tree(each) for each in staircases], outputs)


def _search_tree(staircase: Staircase) -> Tree:
    edges, steps = list(staircase.edges), list(staircase.steps)
    if staircase.if_empty is not None:  # NaN alone fails the test "at most infinity"
        edges.append(math.inf)
        steps.append(staircase.if_empty)

    def among(first: int, last: int) -> Tree:
        """The tree that tells these steps apart."""
        if first == last:
            return Leaf(steps[first])
        cut = (first + last) // 2
        if staircase.usual is not None and first <= staircase.usual <= last:
            cut = min(staircase.usual, last - 1)
        return Branch(staircase.column, edges[cut], among(first, cut), among(cut + 1, last))

    return among(0, len(edges))
