"""One exact form for every library's trees."""

from dataclasses import dataclass

import numpy as np

from pulsecrete.core.api import Floats
from pulsecrete_export.graph.trees import Tree, branches


@dataclass(frozen=True)
class Forest:
    """A sum of trees on complete inputs, which starts from `base`. Each has one output."""

    trees: list[Tree]
    base: float = 0.0
    sums_in_float32: bool = False
    adds_in_any_order: bool = True

    def boundaries(self) -> Floats:
        """The distinct tests, as sorted rows of column and threshold."""
        tests = {(each.column, each.threshold) for tree in self.trees for each in branches(tree)}
        return np.array(sorted(tests), dtype=float).reshape(-1, 2)


def float32_at_or_below(values: Floats | float) -> np.ndarray:
    """The last float32 that goes left at each threshold."""
    nearest = np.asarray(values).astype(np.float32)
    return np.where(nearest.astype(float) > values, np.nextafter(nearest, -np.inf), nearest)
