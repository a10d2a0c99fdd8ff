"""Step functions of single columns. One tree operator does the work of dozens of small nodes."""

from collections.abc import Sequence
from typing import NamedTuple

from pulsecrete_export.graph.builder import Graph
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, Values, add_trees


class Staircase(NamedTuple):
    """Step i holds up to and including `edges[i]`; the last step holds above them all."""

    column: int
    edges: Sequence[float]
    steps: Sequence[Values]


def add_staircases(graph: Graph, tensor: str, staircases: Sequence[Staircase], outputs: int) -> str:
    """Rows x outputs in float32: the sum of each staircase's step."""
    return add_trees(graph, tensor, [_search_tree(each) for each in staircases], outputs)


def _search_tree(staircase: Staircase) -> Tree:
    column, edges, steps = staircase

    def among(first: int, last: int) -> Tree:
        """The tree that tells these steps apart."""
        if first == last:
            return Leaf(steps[first])
        cut = (first + last) // 2
        return Branch(column, edges[cut], among(first, cut), among(cut + 1, last))

    return among(0, len(edges))
