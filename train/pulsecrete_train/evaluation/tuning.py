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
from pulsecrete_train.estimators.routing import fit_with_groups, groups_of
from pulsecrete_train.evaluation.splits import kind_within_study, make_splits, strictest_kind
from pulsecrete_train.recipes import Recipe

_INNER_FOLDS = 3


def build_variants(recipe: Recipe, samples: Samples) -> list[BaseEstimator]:
    """The unfitted estimator at each point of the grid. Raises InputError on a bad setting."""
    return [variant.build(samples) for variant in _variants(recipe)]


def tuned(recipe: Recipe, samples: Samples, kind: str) -> Recipe:
    """The variant with the least squared error, in folds that keep a mix or a study together."""
    if not recipe.grid:
        return recipe
    samples = plausible(samples)
    # The outer split may have left only one study.
    inner_kind = strictest_kind(samples) if kind == "study" else kind_within_study(samples)
    search = GridSearchCV(
        _Variant(),
        {"estimator": build_variants(recipe, samples)},
        scoring=make_scorer(_summed_squares, greater_is_better=False),
        cv=make_splits(samples, inner_kind, recipe.seed, _INNER_FOLDS).pairs,
        refit=False,
        error_score="raise",
    )
    with recipe.fitting(samples):
        search.fit(samples.features, samples.measured, **groups_of(samples))
    return _variants(recipe)[search.best_index_]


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
