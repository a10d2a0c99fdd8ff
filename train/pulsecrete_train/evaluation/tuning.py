"""Grid search. It sees only the rows that it is given, so inside a split it is nested."""

from dataclasses import replace

import numpy as np
from sklearn.model_selection import ParameterGrid

from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import honest_kind, make_splits
from pulsecrete_train.recipes import Recipe

_INNER_FOLDS = 3


def candidates(recipe: Recipe) -> list[Recipe]:
    """The recipe at each point of its grid."""
    grid = ParameterGrid(recipe.grid)
    return [replace(recipe, settings=recipe.settings | point, grid={}) for point in grid]


def check_settings(recipe: Recipe, samples: Samples) -> None:
    """Stop on a bad setting anywhere in the grid, before the long work."""
    for candidate in candidates(recipe):
        candidate.build(samples.inputs)


def tuned(recipe: Recipe, samples: Samples, kind: str) -> Recipe:
    """The candidate with the least squared error, in folds of the same kind as the outer split."""
    if not recipe.grid:
        return recipe
    kind = {"monte-carlo": "random", "study": honest_kind(samples)}.get(kind, kind)
    pairs = make_splits(samples, kind, recipe.seed, _INNER_FOLDS).pairs

    def squared_error(candidate: Recipe) -> float:
        errors = [
            candidate.fit(samples.take(rows)).predict(samples.features[test])
            - samples.measured[test]
            for rows, test in pairs
        ]
        return float(np.mean(np.concatenate(errors) ** 2))

    return min(candidates(recipe), key=squared_error)
