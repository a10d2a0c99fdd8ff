"""A fitted model of mixes, adjusted for recycled sand and for ages past its training data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from pulsecrete.core.api import FALLS, RISES, Floats, Term
from pulsecrete_train.estimators.abilities import SiteTerm, site_terms_of
from pulsecrete_train.estimators.mixed_model import site_term
from pulsecrete_train.estimators.stored_names import stored_as

LATE_GAIN_SD = 1.0  # no training row shows that gain, so it is in doubt by as much as itself
_USUAL_LATE_GAIN = 0.1
_NO_CEILING = 1e30  # within float32


def immaturity(age_days: Any) -> Any:
    """Log strength rises as this falls, as in EN 1992-1-1, and so levels off."""
    return np.sqrt(28 / age_days)


@stored_as("adjusted-model")
@dataclass(eq=False, repr=False)
class AdjustedModel(BaseEstimator):
    """With natural sand and up to `oldest_days`, it gives just what `model` does.

    `model` must ignore the amounts of sand. Replacing all of it adds `sand_slope` to log strength.
    A late mix gains by the mean of `late_rates`, weighted by its binders, per unit of maturity.
    The methods take numpy arrays, or the export's symbols.
    """

    model: BaseEstimator
    names: tuple[str, ...]
    sand_slope: float
    sand_sd: float
    oldest_days: float
    late_rates: dict[str, float]

    def predict(self, features: Floats) -> Floats:
        with np.errstate(all="ignore"):  # on rows that the guard refuses
            return self.model.predict(self.at_known_age(features)) * np.exp(self.shift(features))

    def at_known_age(self, features: Any) -> Any:
        is_age = np.equal(self.names, "age_days")
        return np.minimum(features, np.where(is_age, self.oldest_days, _NO_CEILING))

    def shift(self, features: Any) -> Any:
        """What the adjustments add to each row's log strength."""
        return np.array([self.sand_slope, 1.0]) @ self._share_and_gain(features)

    def added_variance(self, features: Any) -> Any:
        """And to its variance, where there is no calibration.

        It grows with the share and not with its square, as a small share can do much harm.
        """
        per_unit = np.array([self.sand_sd**2, LATE_GAIN_SD**2 * _USUAL_LATE_GAIN])
        return per_unit @ self._share_and_gain(features)

    def adjusted_site_terms(self, features: Any, log_estimate: Any) -> list[SiteTerm]:
        """The model's own, as they are without the adjustments, and one for each of those."""
        unadjusted = log_estimate - self.shift(features)
        terms = self._share_and_gain(features)
        return [
            *site_terms_of(self.model, self.at_known_age(features), unadjusted),
            site_term(Term("recycled sand", terms[0], FALLS), self.sand_slope),
            site_term(Term("late gain", terms[1], RISES), 1.0),
        ]

    def _share_and_gain(self, features: Any) -> Any:
        """Two rows: the recycled share of the sand, and the late gain in log strength.

        They are worked out together, which keeps the exported graph short.
        """

        def sums(*weights: dict[str, float]) -> Any:
            matrix = [[row.get(name, 0.0) for name in self.names] for row in weights]
            return np.inner(np.array(matrix), features)

        totals = sums({"rfa": 1, "nfa": 1}, dict.fromkeys(self.late_rates, 1))
        share_and_rate = sums({"rfa": 1}, self.late_rates) / np.maximum(totals, 1)
        age = np.maximum(features.T[self.names.index("age_days")], self.oldest_days)
        matured = immaturity(self.oldest_days) - immaturity(age)
        return share_and_rate * (matured * [[0], [1]] + [[1], [0]])
