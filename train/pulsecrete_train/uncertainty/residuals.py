"""A recipe's errors on held-out rows, from which the bounds and the site prior are fitted."""

from typing import NamedTuple, Self

import numpy as np

from pulsecrete.core.api import Floats, Ints, SitePrior
from pulsecrete_train.data.samples import Samples

TAIL = 0.05
PRIOR_STUDIES = 10  # what is assumed before any study is seen is worth as much as this many


class Residuals(NamedTuple):
    """One entry per row, in logarithms of strength. `level` is the estimate less `centre`."""

    errors: Floats
    level: Floats
    centre: float
    study: Ints
    weights: Floats

    @classmethod
    def of(cls, samples: Samples, held_out: Floats, centre: float | None = None) -> Self:
        study = samples.study_numbers()
        # Between counting rows and counting studies, as users meet both large and small sites.
        weights = 1 / np.sqrt(np.bincount(study)[study])
        if centre is None:
            centre = float(np.average(np.log(held_out), weights=weights))
        errors = np.log(samples.measured / held_out)
        return cls(errors, np.log(held_out) - centre, centre, study, weights)

    def noise(self, prior: SitePrior) -> Floats:
        """Each row's standard deviation within a typical site."""
        return prior.noise_sd * np.exp(prior.noise_exponent * self.level)

    def scatter_exponent(self) -> float:
        """The likeliest power of strength by which relative scatter changes."""
        powers = np.linspace(-0.6, 0.2, 17)
        scales = np.exp(powers[:, None] * self.level)
        scatter = np.average(np.abs(self.errors) / scales, axis=1, weights=self.weights)
        cost = np.log(scatter + 1e-12) + powers * np.average(self.level, weights=self.weights)
        return round(float(powers[cost.argmin()]), 2)


def tail_points(scores: Floats, weights: Floats, sample_size: int | None) -> tuple[float, float]:
    """The 5% and 95% points, moved out as conformal prediction asks of a small sample.

    With no `sample_size`, they are not moved. The estimate always lies between the bounds.
    """
    tail = TAIL if sample_size is None else TAIL * sample_size / (sample_size + PRIOR_STUDIES)
    lower, upper = np.quantile(scores, (tail, 1 - tail), weights=weights, method="inverted_cdf")
    return min(float(lower), -0.1), max(float(upper), 0.1)
