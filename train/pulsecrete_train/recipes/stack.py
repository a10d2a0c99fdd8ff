"""The RAC paper's stack, with any recipes as its members and as its meta-learner."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import StackingRegressor
from sklearn.model_selection import GroupKFold, KFold
from sklearn.utils.metadata_routing import MetadataRouter

from pulsecrete.core.api import Floats, InputError, Ints
from pulsecrete_train.data.mixes import has_repeats
from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.registry import Context, build, recipe

META = "meta"
PAPER_MEMBERS = ("rf", "gbdt", "lightgbm", "xgboost")
# The paper lists no settings for its meta-learner, and leaves unlisted ones at their defaults.
_DEFAULT_FOREST: dict[str, Any] = {"n_estimators": 100, "max_features": 1.0, "max_depth": None}


@stored_as("stack")
class Stack(StackingRegressor):
    """A stack whose folds keep a mix together.

    Otherwise the meta-learner would trust whichever member best recalls a mix's other rows.
    """

    __metadata_request__fit: ClassVar = {"mix": True}
    cv: Any

    def fit(self, features: Floats, measured: Floats, mix: Ints | None = None, **rest: Any) -> Self:
        if mix is None:
            return super().fit(features, measured, **rest)
        by_row = self.cv
        if has_repeats(mix):
            count = min(by_row.n_splits, len(np.unique(mix)))
            by_mix = GroupKFold(count, shuffle=True, random_state=by_row.random_state)
            self.cv = list(by_mix.split(features, groups=mix))
        try:
            return super().fit(features, measured, mix=mix, **rest)
        finally:
            self.cv = by_row

    def get_metadata_routing(self) -> MetadataRouter:
        return super().get_metadata_routing().add_self_request(self)


@recipe("stack")
def stack(
    context: Context,
    members: str | Sequence[str] = PAPER_MEMBERS,
    meta: str = "rf",
    folds: int = 5,
    by_mix: bool = True,
    **settings: Any,
) -> BaseEstimator:
    """A setting such as `xgboost.max_depth` or `meta.n_estimators` goes to that part.

    A stack as the meta-learner adds a level: `meta=stack meta.members=rf,gbdt`.
    Without `by_mix`, the inner folds are of random rows, as in the paper.
    """
    names = members.split(",") if isinstance(members, str) else list(members)
    if len(set(names)) < len(names):
        raise InputError(f"A stack's members must differ: {', '.join(names)}.")
    parts = settings_by_part(settings, [*names, META], own="members, meta, folds, by_mix")
    if meta == "rf":
        parts[META] = _DEFAULT_FOREST | parts[META]
    stacking = Stack if by_mix else StackingRegressor
    return stacking(
        [(name, build(name, replace(context, in_stack=True), parts[name])) for name in names],
        build(meta, replace(context, inputs=None), parts[META]),
        cv=KFold(folds, shuffle=True, random_state=context.seed),
    )


def settings_by_part(
    settings: dict[str, Any], names: Sequence[str], own: str
) -> dict[str, dict[str, Any]]:
    """Sort settings of the form PART.NAME by part. `own` lists the stack's other settings."""
    parts: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in settings.items():
        part, _, setting = key.partition(".")
        if part not in parts or not setting:
            raise InputError(
                f"There is no setting {key!r}. This stack has {own}, "
                f"and PART.NAME for each of {', '.join(names)}."
            )
        parts[part][setting] = value
    return parts


@stored_as("weighted-average")
class WeightedAverage(RegressorMixin, BaseEstimator):
    """The mean of the members' predictions, each weighted by one over its squared error."""

    def fit(self, predictions: Floats, measured: Floats) -> Self:
        precision = 1 / (np.mean((predictions - measured[:, None]) ** 2, axis=0) + 1e-12)
        self.n_features_in_ = predictions.shape[1]
        self.coef_ = precision / precision.sum()
        return self

    def predict(self, predictions: Floats) -> Floats:
        return predictions @ self.coef_


@recipe("wae")
def weighted_average(context: Context, **settings: Any) -> BaseEstimator:
    """A stack whose out-of-fold predictions only set the weights."""
    ensemble = stack(context, **{"folds": 3, **settings})
    average = replace(context, inputs=None).pipeline(None, WeightedAverage())
    return ensemble.set_params(final_estimator=average)
