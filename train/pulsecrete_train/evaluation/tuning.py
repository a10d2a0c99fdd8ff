"""Grid search. It sees only the rows that it is given, so inside a split it is nested."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, ParameterGrid

from pulsecrete.core.api import Floats
from pulsecrete_train.data.envelopes import plausible
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.boosters import refuse_unexportable
from pulsecrete_train.estimators.routing import fit_with_groups, groups_of
from pulsecrete_train.evaluation.splits import honest_kind, make_splits, row_kind
from pulsecrete_train.recipes import Recipe

_INNER_FOLDS = 3


def check_settings(recipe: Recipe, samples: Samples) -> None:
    """Stop on a bad setting anywhere in the grid, before the long work."""
    for variant in _variants(recipe):
        variant.build(samples)


def check_exports(recipe: Recipe, samples: Samples) -> None:
    """The same, and also on a setting that fits and will not export."""
    for variant in _variants(recipe):
        refuse_unexportable(variant.build(samples))


def tuned(recipe: Recipe, samples: Samples, kind: str) -> Recipe:
    """The variant with the least squared error, in folds that keep a mix or a study together."""
    if not recipe.grid:
        return recipe
    samples = plausible(samples)
    variants = _variants(recipe)
    # The outer split may have left only one study.
    inner_kind = honest_kind(samples) if kind == "study" else row_kind(samples)
    search = GridSearchCV(
        _Variant(),
        {"estimator": [variant.build(samples) for variant in variants]},
        scoring=make_scorer(_summed_squares, greater_is_better=False),
        cv=make_splits(samples, inner_kind, recipe.seed, _INNER_FOLDS).pairs,
        refit=False,
        error_score="raise",
    )
    with recipe.fitting(samples):
        search.fit(samples.features, samples.measured, **groups_of(samples))
    return variants[search.best_index_]


def _variants(recipe: Recipe) -> list[Recipe]:
    """The recipe at each point of its grid."""
    grid = ParameterGrid(recipe.grid)
    return [replace(recipe, settings=recipe.settings | point, grid={}) for point in grid]


def _summed_squares(measured: Floats, estimated: Floats) -> float:
    """A sum, so that rows count alike in folds of unequal size."""
    return float(np.sum((estimated - measured) ** 2))


class _Variant(RegressorMixin, BaseEstimator):
    """Holds a whole estimator as its one parameter, as a setting may change a stack's members."""

    def __init__(self, estimator: BaseEstimator | None = None) -> None:
        self.estimator = estimator

    def fit(self, features: Floats, measured: Floats, **groups: Any) -> Self:
        self.estimator_ = fit_with_groups(clone(self.estimator), features, measured, groups)
        return self

    def predict(self, features: Floats) -> Floats:
        return self.estimator_.predict(features)
