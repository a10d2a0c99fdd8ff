"""`best`: a monotone mixed model of log strength, chosen by its error on unseen studies."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.optimize import lsq_linear
from sklearn.base import BaseEstimator, RegressorMixin

from pulsecrete.arrays import Floats, Texts
from pulsecrete_train.estimators.physical_terms import PhysicalTerms, Term
from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.registry import Context, configured, recipe


@stored_as("mixed-model")
class MixedModel(RegressorMixin, BaseEstimator):
    """Linear in physical terms, with an intercept and slopes of its own for each study.

    Those effects soak up what is peculiar to a laboratory, and are left out of predictions.
    A study of n rows weighs as n to the power of `size_power`. `ridge` and `smoothing` are
    penalties for each study, on the terms' effects and on the bends within a curve.
    """

    def __init__(
        self,
        task: str = "",
        names: tuple[str, ...] = (),
        study_sd: float = 0.2,
        noise_sd: float = 0.12,
        size_power: float = 0.5,
        ridge: float = 2.0,
        smoothing: float = 0.6,
    ) -> None:
        self.task = task
        self.names = names
        self.study_sd = study_sd
        self.noise_sd = noise_sd
        self.size_power = size_power
        self.ridge = ridge
        self.smoothing = smoothing

    def fit(self, features: Floats, measured: Floats, groups: Texts | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        self.terms_ = PhysicalTerms(self.task, self.names).fit(features)
        values, terms = self.terms_.transform(features), self.terms_.descriptions()
        centre, spread = values.mean(axis=0), values.std(axis=0)
        # In standard units, so that a user's columns of any size are solved alike.
        table = np.column_stack(
            [np.ones(len(values)), (values - centre) / spread, np.log(measured)]
        )
        study = (
            np.zeros(len(table)) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        studies = [table[study == number] for number in np.unique(study)]
        effects = self._study_effects(terms, spread) * (len(studies) > 1)
        products = np.sum([self._whitened_products(rows, effects) for rows in studies], axis=0)

        root = np.linalg.cholesky(products[:-1, :-1] + len(studies) * self._penalty(terms, spread))
        signs = np.array([0, *(term.sign for term in terms)])
        limits = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
        solved = lsq_linear(root.T, np.linalg.solve(root, products[:-1, -1]), limits, "bvls").x
        self.coef_ = np.clip(solved, *limits)[1:] / spread
        self.intercept_ = float(solved[0] - centre @ self.coef_)
        return self

    def predict(self, features: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.exp(self.terms_.transform(features) @ self.coef_ + self.intercept_)

    def ignores(self, index: int, values: tuple[float, float]) -> bool:
        """Whether two values of an input give the same terms, as 10 and 100 years of age do."""
        rows = np.tile(self.terms_.fill_, (2, 1))
        rows[:, index] = values
        return bool(np.array_equal(*self.terms_.transform(rows)))

    def _study_effects(self, terms: list[Term], spread: Floats) -> Floats:
        """Each study's random effects, by column of the table. A curve's pieces share one."""
        slopes = [
            [0, *(spread * [t.between_studies * (t.name == name) for t in terms]), 0]
            for name in dict.fromkeys(term.name for term in terms)
        ]
        return np.array([[self.study_sd] + [0] * (len(terms) + 1), *slopes]).T

    def _whitened_products(self, rows: Floats, effects: Floats) -> Floats:
        """A study's share of the normal equations, with its random effects integrated out."""
        products = rows.T @ rows / (self.noise_sd**2 * len(rows) ** (1 - self.size_power))
        reach = products @ effects
        return products - reach @ np.linalg.solve(
            np.eye(effects.shape[1]) + effects.T @ reach, reach.T
        )

    def _penalty(self, terms: list[Term], spread: Floats) -> Floats:
        slopes = np.diag(np.r_[0, 1 / spread])[1:]
        joined = [a.name == b.name == "velocity" for a, b in pairwise(terms)]
        bends = np.diff(slopes, axis=0)[np.array(joined, dtype=bool)]
        return np.diag([0] + [self.ridge] * len(terms)) + self.smoothing * bends.T @ bends


@recipe("best")
def best(context: Context, **settings: Any) -> BaseEstimator:
    return configured(MixedModel(*context.task_and_names()), settings)
