"""A monotone mixed model of log strength on physical terms."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from msgspec.structs import replace
from scipy.optimize import lsq_linear
from sklearn.base import BaseEstimator, RegressorMixin

from pulsecrete.core.api import (
    FALLS,
    FREE,
    RISES,
    Column,
    Envelope,
    Floats,
    Input,
    Task,
    Term,
    Texts,
)
from pulsecrete_train.data.envelopes import MARGIN, seen_envelope
from pulsecrete_train.data.samples import Samples, rows_by_group
from pulsecrete_train.estimators.abilities import SLOPE_KEPT, SiteTerm
from pulsecrete_train.estimators.physical_terms import PhysicalTerms
from pulsecrete_train.estimators.stored_names import stored_as


@stored_as("mixed-model")
@dataclass(eq=False, repr=False)
class MixedModel(RegressorMixin, BaseEstimator):
    """Linear in physical terms, with an intercept and slopes of its own for each study.

    Those effects soak up what is peculiar to a laboratory, and are left out of predictions.
    A study of n rows weighs as n to the power of `size_power`. `ridge` and `smoothing` are
    penalties for each study, on the terms' effects and on the bends within a curve.
    """

    __metadata_request__fit: ClassVar = {"study": True}

    task: Task
    names: tuple[str, ...]
    study_sd: float = 0.2
    noise_sd: float = 0.12
    size_power: float = 0.5
    ridge: float = 2.0
    smoothing: float = 0.6

    def fit(self, features: Floats, measured: Floats, study: Texts | None = None) -> Self:
        self.n_features_in_ = features.shape[1]
        self.terms_ = PhysicalTerms(self.task, self.names).fit(features)
        self.coef_, self.intercept_ = self._solve(self.terms_.terms(features), measured, study)
        return self

    def predict(self, features: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.exp(self.terms_.transform(features) @ self.coef_ + self.intercept_)

    def log_strength(self, features: Any) -> Any:
        """For rows x inputs, which is a numpy array or the export's symbol."""
        return weighted_sum(self.terms_.terms(features), self.coef_) + self.intercept_

    def site_terms(self, features: Any) -> list[SiteTerm]:
        return list(map(site_term, self.terms_.terms(features), self.coef_.tolist()))

    def envelope(self, samples: Samples) -> Envelope:
        """Physical terms carry further past the data than trees or networks do."""
        seen = seen_envelope(samples, 2 * MARGIN)
        return replace(
            seen, inputs=tuple(map(self._unlimited_where_flat, seen.inputs, samples.inputs))
        )

    def _unlimited_where_flat(self, entry: Input, column: Column) -> Input:
        """Past an end where the terms stop changing, an optional input has its physical limit."""
        has_physical_limits = np.isfinite(column.limits).all()
        if column.empty != "unknown" or not has_physical_limits or np.ptp(entry.range) == 0:
            return entry
        low, high = entry.limits
        if self._same_terms(column.name, entry.range[0], column.limits[0]):
            low = column.limits[0]
        if self._same_terms(column.name, entry.range[1], column.limits[1]):
            high = column.limits[1]
        return replace(entry, limits=(low, high))

    def _same_terms(self, name: str, first: float, second: float) -> bool:
        """Whether two values of an input are alike to the model, as 10 and 100 years of age are."""
        rows = np.tile(self.terms_.fill_, (2, 1))
        rows[:, self.names.index(name)] = first, second
        of_first, of_second = self.terms_.transform(rows)
        return bool(np.array_equal(of_first, of_second))

    def _solve(
        self, terms: list[Term], measured: Floats, study: Texts | None
    ) -> tuple[Floats, float]:
        """The terms' coefficients, and the intercept."""
        values = np.column_stack([term.values for term in terms])
        centre, spread = values.mean(axis=0), values.std(axis=0)
        # In standard units, so that a user's columns of any size are solved alike.
        standard = (values - centre) / spread
        table = np.column_stack([np.ones(len(values)), standard, np.log(measured)])
        studies = [table] if study is None else [table[rows] for rows in rows_by_group(study)]

        effects = self._study_effects(terms, spread)
        if len(studies) == 1:  # one study's effects cannot be told from the common ones
            effects = np.zeros_like(effects)
        products = np.sum([self._whitened_products(rows, effects) for rows in studies], axis=0)
        normal_matrix = products[:-1, :-1] + len(studies) * self._penalty(terms, spread)
        signs = [FREE, *(term.sign for term in terms)]
        solved = _solve_with_signs(normal_matrix, products[:-1, -1], signs)
        slopes = solved[1:] / spread
        return slopes, float(solved[0] - centre @ slopes)

    def _study_effects(self, terms: list[Term], spread: Floats) -> Floats:
        """The table's columns x a study's random effects: its intercept, and a slope per curve."""
        curves = list(dict.fromkeys(term.name for term in terms))
        effects = np.zeros((len(terms) + 2, len(curves) + 1))
        effects[0, 0] = self.study_sd
        for index, term in enumerate(terms):
            effects[1 + index, 1 + curves.index(term.name)] = spread[index] * term.between_studies
        return effects

    def _whitened_products(self, rows: Floats, effects: Floats) -> Floats:
        """A study's share of the normal equations, with its random effects integrated out."""
        products = rows.T @ rows / (self.noise_sd**2 * len(rows) ** (1 - self.size_power))
        cross = products @ effects
        precision = np.eye(effects.shape[1]) + effects.T @ cross
        return products - cross @ np.linalg.solve(precision, cross.T)

    def _penalty(self, terms: list[Term], spread: Floats) -> Floats:
        """The penalty's matrix, for the intercept and the terms in standard units."""
        slopes = np.column_stack([np.zeros(len(terms)), np.diag(1 / spread)])
        smoothed = [term.is_smooth and term.name == before.name for before, term in pairwise(terms)]
        bends = np.diff(slopes, axis=0)[np.array(smoothed, dtype=bool)]
        ridge = np.diag([0] + [self.ridge] * len(terms))
        return ridge + self.smoothing * bends.T @ bends


def weighted_sum(terms: list[Term], slopes: Any) -> Any:
    """As one product, which keeps the exported graph short."""
    return (np.array([slopes]) @ np.vstack([term.values for term in terms]))[0]


def site_term(term: Term, slope: float) -> SiteTerm:
    """A site may change each slope, but keeps some of any slope whose sign is fixed."""
    flattest = (SLOPE_KEPT - 1) * slope
    lowest = flattest if term.sign == RISES else None
    highest = flattest if term.sign == FALLS else None
    return SiteTerm(term.name, term.values, lowest, highest)


def _solve_with_signs(matrix: Floats, right_side: Floats, signs: list[int]) -> Floats:
    """Solve normal equations for unknowns that may each have a fixed sign."""
    lowest = [0 if sign == RISES else -np.inf for sign in signs]
    highest = [0 if sign == FALLS else np.inf for sign in signs]
    root = np.linalg.cholesky(matrix)
    solved = lsq_linear(root.T, np.linalg.solve(root, right_side), (lowest, highest), "bvls").x
    return np.clip(solved, lowest, highest)
