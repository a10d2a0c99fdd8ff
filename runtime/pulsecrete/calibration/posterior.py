"""The closed-form update of a model's site prior.

On a site, log(measured / estimate) is a linear function of the model's site terms, plus noise.
The coefficients have a normal prior. Sites differ in noise too, so the update is a weighted
mixture of the normal updates at a few noise levels.
"""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.errors import ModelFileError
from pulsecrete.core.modelfile.site_prior import SitePrior

_FURTHEST_NOISE = 3  # in standard deviations of the log noise level
_NOISE_LEVELS = 13


def noise_grid(prior: SitePrior, levels: int = _NOISE_LEVELS) -> tuple[Floats, Floats]:
    """A site's noise levels: in standard deviations, and as ratios to the typical variance."""
    steps = np.linspace(-_FURTHEST_NOISE, _FURTHEST_NOISE, levels)
    return steps, np.exp(2 * prior.noise_spread * steps)


class Posterior(NamedTuple):
    """A site's coefficients, and its noise variance over that of a typical site."""

    mean: Floats
    covariance: Floats
    noise_ratio: float

    def deviation(self, terms: Floats, noise: Floats) -> Floats:
        """The standard deviation of each row's log strength."""
        uncertain = np.einsum("ij,ij->i", terms @ self.covariance, terms)
        return np.sqrt(uncertain + self.noise_ratio * noise**2)


class Updater:
    """A site prior, ready for cores."""

    def __init__(self, prior: SitePrior, noise_levels: int = _NOISE_LEVELS) -> None:
        self.prior = prior
        self.mean = np.array(prior.mean)
        self.covariance = np.array(prior.covariance)
        try:
            self._root = np.linalg.cholesky(self.covariance)
        except np.linalg.LinAlgError as error:
            raise ModelFileError("The model's site prior is damaged. Export it again.") from error
        self._steps, self._ratios = noise_grid(prior, noise_levels)
        self._lowest = np.array([-np.inf if edge is None else edge for edge in prior.lowest])
        self._highest = np.array([np.inf if edge is None else edge for edge in prior.highest])

    def update(self, terms: Floats, residuals: Floats, noise: Floats) -> Posterior:
        """The posterior given cores: their site terms, log(measured / estimate), and noise."""
        rows = self._whitened(terms, residuals, noise)
        return self._solve(rows.T @ rows, len(rows))[0]

    def update_by_products(self, products: Floats, results: int) -> tuple[Posterior, float]:
        """The same, given the products of the terms' and the residuals' columns over their noise.

        With it comes the results' deviance: -2 log likelihood, less what the noise alone adds.
        """
        change = np.eye(len(products))
        change[:-1] = np.column_stack([self._root, -self.mean])
        return self._solve(change.T @ products @ change, results)

    def leave_one_out(self, terms: Floats, residuals: Floats, noise: Floats) -> list[Posterior]:
        """For each core, the posterior given the others."""
        rows = self._whitened(terms, residuals, noise)
        products = rows.T @ rows
        return [self._solve(products - np.outer(row, row), len(rows) - 1)[0] for row in rows]

    def quantiles(self, cores: int, with_rebound: bool = False) -> tuple[float, float]:
        """The 5% and 95% points, in standard deviations, with this many cores."""
        lower, upper = (
            np.interp(cores, self.prior.cores, z) for z in self.prior.tails(with_rebound)
        )
        return float(lower), float(upper)

    def _whitened(self, terms: Floats, residuals: Floats, noise: Floats) -> Floats:
        return np.column_stack([terms @ self._root, residuals - terms @ self.mean]) / noise[:, None]

    def _solve(self, products: Floats, cores: int) -> tuple[Posterior, float]:
        eigenvalues, axes = np.linalg.eigh(products[:-1, :-1])
        projections, ratios = axes.T @ products[:-1, -1], self._ratios[:, None]
        totals = np.maximum(eigenvalues, 0) + ratios
        shifts = projections / totals
        misfit = (products[-1, -1] - shifts @ projections) / ratios[:, 0]
        size = cores * np.log(ratios[:, 0]) + np.log(totals / ratios).sum(axis=1)
        deviance = self._steps**2 + size + misfit
        weights = np.exp((deviance.min() - deviance) / 2)
        marginal_deviance = float(deviance.min() - 2 * np.log(weights.sum()))
        weights /= weights.sum()

        shift = weights @ shifts
        apart = shifts - shift
        spread = np.diag(weights @ (ratios / totals)) + apart.T * weights @ apart
        basis = self._root @ axes
        covariance = basis @ spread @ basis.T
        mean = self._within_limits(self.mean + basis @ shift, covariance)
        return Posterior(mean, covariance, float(weights @ ratios[:, 0])), marginal_deviance

    def _within_limits(self, mean: Floats, covariance: Floats) -> Floats:
        """Hold at its limit any slope that would make strength run the wrong way."""
        held = np.zeros(len(mean), dtype=bool)
        moved = mean
        while (beyond := ((moved < self._lowest) | (moved > self._highest)) & ~held).any():
            held |= beyond
            limits = np.clip(moved, self._lowest, self._highest)[held]
            multipliers = np.linalg.solve(covariance[np.ix_(held, held)], limits - mean[held])
            moved = mean + covariance[:, held] @ multipliers
            moved[held] = limits
        return moved
