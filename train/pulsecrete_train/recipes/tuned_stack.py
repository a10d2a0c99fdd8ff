"""`tuned-stack`: the RAC paper's two levels and four members, set up for unseen studies."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import GroupKFold, KFold

from pulsecrete.core.api import RISES, Floats, Ints, Task, Texts
from pulsecrete_train.compute.hardware import xgboost_device
from pulsecrete_train.data.mixes import has_repeats
from pulsecrete_train.estimators.boosters import new_lightgbm, new_xgboost
from pulsecrete_train.estimators.levelling import level_studies
from pulsecrete_train.estimators.single_precision import SinglePrecision
from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.registry import Context, configured, recipe
from pulsecrete_train.recipes.stack import PAPER_MEMBERS, WeightedAverage, settings_by_part

_LEAF_ROWS = 15
_LARGEST_TERM = 1e30  # within float32
_BOOSTING: dict[str, Any] = {"n_estimators": 200, "learning_rate": 0.1, "max_depth": 2}


@stored_as("term-stack")
@dataclass(eq=False, repr=False)
class TermStack(RegressorMixin, BaseEstimator):
    """Tree ensembles under a weighted average, for log strength with the studies levelled.

    The members see the task's physical terms and the mixed model's estimate, and are monotone in
    them where their library can be. The average's weights come from folds of whole studies.
    """

    __metadata_request__fit: ClassVar = {"study": True, "mix": True}

    task: Task
    names: tuple[str, ...]
    members: dict[str, BaseEstimator]
    folds: int = 3
    random_state: int = 0

    def fit(
        self,
        features: Floats,
        measured: Floats,
        study: Texts | None = None,
        mix: Ints | None = None,
    ) -> Self:
        self.n_features_in_ = features.shape[1]
        levelled = level_studies(self.task, self.names, features, measured, study)
        self.trend_ = levelled.trend
        self.rounding_ = SinglePrecision().fit(features)
        terms = self._rounded_terms(features)
        target = np.log(self.trend_.predict(features)) + levelled.departures
        signs = [*(term.sign for term in self.trend_.terms_.descriptions()), RISES]

        def fitted(rows: Any) -> list[BaseEstimator]:
            members = (_monotone(clone(member), signs) for member in self.members.values())
            weights = levelled.weights[rows]
            return [m.fit(terms[rows], target[rows], sample_weight=weights) for m in members]

        out_of_fold = np.empty((len(target), len(self.members)))
        for rows, test in self._splits(levelled.study, mix):
            out_of_fold[test] = _side_by_side(fitted(rows), terms[test])
        self.meta_ = WeightedAverage().fit(out_of_fold, target)
        self.members_ = fitted(slice(None))
        return self

    def predict(self, features: Floats) -> Floats:
        estimates = _side_by_side(self.members_, self._rounded_terms(features))
        return np.exp(self.meta_.predict(estimates))

    def terms(self, features: Any) -> list[Any]:
        """What the members see of rows x inputs, which is a numpy array or the export's symbol."""
        physical = [term.values for term in self.trend_.terms_.terms(features)]
        return [*physical, self.trend_.log_strength(features)]

    def _rounded_terms(self, features: Floats) -> Floats:
        """Rounded, so that a logarithm's last digit cannot choose a branch."""
        with np.errstate(all="ignore"):  # on rows that the guard refuses
            terms = np.nan_to_num(np.column_stack(self.terms(features)), posinf=0, neginf=0)
            return self.rounding_.transform(terms.clip(-_LARGEST_TERM, _LARGEST_TERM))

    def _splits(self, study: Ints, mix: Ints | None) -> list[tuple[Ints, Ints]]:
        """By study, or else by mix, or else by row."""
        if study.any():
            groups = study
        elif mix is not None and has_repeats(mix):
            groups = mix
        else:
            by_row = KFold(self.folds, shuffle=True, random_state=self.random_state)
            return list(by_row.split(study))
        by_group = GroupKFold(min(self.folds, len(np.unique(groups))))
        return list(by_group.split(groups, groups=groups))


def _side_by_side(members: list[BaseEstimator], terms: Floats) -> Floats:
    return np.column_stack([member.predict(terms) for member in members])


def _monotone(member: BaseEstimator, signs: list[int]) -> BaseEstimator:
    if isinstance(member, RandomForestRegressor):
        return member.set_params(monotonic_cst=signs)
    if isinstance(member, GradientBoostingRegressor):  # scikit-learn's has no such setting
        return member
    return member.set_params(monotone_constraints=tuple(signs))


@recipe("tuned-stack")
def tuned_stack(context: Context, folds: int = 3, **settings: Any) -> BaseEstimator:
    """A setting such as `xgboost.max_depth` goes to that member."""
    seed: dict[str, Any] = {"random_state": context.seed}
    members = {
        "rf": RandomForestRegressor(30, max_depth=8, min_samples_leaf=_LEAF_ROWS, **seed),
        "gbdt": GradientBoostingRegressor(
            min_samples_leaf=_LEAF_ROWS, max_features=0.5, **_BOOSTING, **seed
        ),
        "lightgbm": new_lightgbm(**_BOOSTING, **seed),
        "xgboost": new_xgboost(
            min_child_weight=_LEAF_ROWS, device=xgboost_device(context.device), **_BOOSTING, **seed
        ),
    }
    for name, chosen in settings_by_part(settings, PAPER_MEMBERS, own="folds").items():
        configured(members[name], chosen)
    return TermStack(context.task, context.input_names(), members, folds, context.seed)
