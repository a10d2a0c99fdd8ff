"""The update of a site prior by a plant's results.

log(measured / estimate) is the sum of four parts: a site's linear function, the drift of its
coefficients from mix to mix, an effect that a batch's results share, and each result's own noise.
Time and memory grow in proportion to the number of results.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.covariance import Observations, adapted
from pulsecrete.calibration.device_values import AnchorValues, DriftValues
from pulsecrete.calibration.drift import choose_anchors, drift_variances, drifting
from pulsecrete.calibration.posterior import Posterior, Updater
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.site_layout import SiteLayout
from pulsecrete.core.modelfile.site_prior import SitePrior

_NOISE_LEVELS = 121  # thousands of results tell levels apart that a few cores cannot
_STEP_VARIANCE = 1.3**2
_STEP_POWER = 0.125
_STEPS_PER_SD = 2.0
_MOST_STEPS = 8
_BATCHES_AT_ONCE = 256


class _Steps(NamedTuple):
    """How far a plant is from the prior: in its drift, its batch effect, and its noise's tilt."""

    drift: int
    batch: int
    tilt: int  # of the power of strength by which relative scatter changes

    def neighbours(self) -> list["_Steps"]:
        moves = np.vstack([np.eye(len(self), dtype=int), -np.eye(len(self), dtype=int)])
        return [
            _Steps(*row) for row in (moves + self).tolist() if max(map(abs, row)) <= _MOST_STEPS
        ]


class _Table(NamedTuple):
    """The anchors' factor, the site terms and the residuals, each row over its noise."""

    tilt: float
    noise: Floats
    rows: Floats
    products: Floats  # of its columns
    sums: Floats  # by batch
    unexplained: Floats  # by batch: the drift's variance that the anchors miss


class _Solution(NamedTuple):
    """At some steps from the prior. Variances are at a noise level of 1."""

    deviance: float
    posterior: Posterior
    table: _Table
    drift_scale: float
    batch_variance: float  # over the square of a result's site noise
    shared: Floats  # by batch: the same, with the unexplained drift
    products: Floats  # of the table's columns, with the batch effects integrated out
    precision: Floats  # of the anchors' weights
    weights: Floats  # the anchors', in a regression of each site term and then the residuals


class BatchEvidence(NamedTuple):
    """What the results say of a shift in each batch's log strength.

    The shifts' precision matrix is diag(weights) - loadings @ loadings.T.
    """

    weights: Floats
    loadings: Floats
    scores: Floats  # the log likelihood's gradient

    def precision_times(self, shifts: Floats) -> Floats:
        return (shifts.T * self.weights).T - self.loadings @ (self.loadings.T @ shifts)

    def plus(self, shifts: Floats) -> "BatchEvidence":
        """As if these had been added to the batches' residuals."""
        return self._replace(scores=self.scores + self.precision_times(shifts))


class Process:
    """A plant's Gaussian process. `posterior` is that of the coefficients which all mixes share."""

    def __init__(self, prior: SitePrior, layout: SiteLayout, results: Observations) -> None:
        prior = adapted(prior, layout.coordinates, results)
        self._prior, self._layout, self._results = prior, layout, results
        self._lengths = np.array(prior.plant.lengths_of(layout.coordinates))
        self._coordinates = results.coordinates / self._lengths
        covariance = np.array(prior.covariance) * prior.plant.site_scale**2
        self._updater = Updater(replace(prior, covariance=covariance.tolist()), _NOISE_LEVELS)
        self._own_variance = prior.plant.result_noise**2
        terms, variances = results.terms[:, drifting(prior)], drift_variances(prior)
        self._anchors = choose_anchors(self._coordinates, terms, variances, layout.anchors)
        self._usual_estimate = float(np.exp(np.log(results.estimates).mean()))
        self._sizes = np.bincount(results.batches.of_row)
        self._order = np.argsort(results.batches.of_row)
        self._starts = np.cumsum(self._sizes) - self._sizes  # of each batch, in that order

        self._steps = self._likeliest()
        self.refit(results.residuals)

    def refit(self, residuals: Floats) -> None:
        """To other residuals of the same results, with the same hyperparameters."""
        self._results = self._results._replace(residuals=residuals)
        self._best = self._solved(self._steps, self._table(self._steps.tilt))
        level, batch_variance = self._best.posterior.noise_ratio, self._best.batch_variance
        noise_ratio = level * (batch_variance + self._own_variance)
        self.posterior = self._best.posterior._replace(noise_ratio=noise_ratio)
        self.batch_share = batch_variance / (batch_variance + self._own_variance)  # of that noise

    def values(self) -> tuple[DriftValues, AnchorValues]:
        """For the arithmetic."""
        best, rows = self._best, self._anchors.rows
        level = best.posterior.noise_ratio
        # From the covariances with the anchors to the factor's columns.
        to_factor = np.linalg.inv(self._anchors.factor[rows]).T
        weights = to_factor @ (best.weights[:, -1] - best.weights[:, :-1] @ best.posterior.mean)
        terms = self._results.terms[rows][:, drifting(self._prior)] * drift_variances(self._prior)
        precisions, axes = np.linalg.eigh(best.precision)
        explained = level * np.maximum(best.drift_scale - 1 / precisions, 0)
        root = to_factor @ (axes * np.sqrt(explained))[:, -self._layout.axes :]
        anchors = AnchorValues(
            coordinates=self._coordinates[rows],
            weights=weights[:, None],
            terms=terms,
            overlap=to_factor @ best.weights[:, :-1],
            explained=np.linalg.qr(root.T)[1].T,
        )
        drift = DriftValues(
            lengths=self._lengths,
            variances=drift_variances(self._prior) * best.drift_scale * level,
            tilt=best.table.tilt,
            log_usual_estimate=np.log(self._usual_estimate),
        )
        return drift, anchors

    def left_out(self) -> tuple[Floats, Floats]:
        """Each residual as the other batches predict it, and the deviation of that prediction."""
        best, table, noise = self._best, self._best.table.rows, self._best.table.noise
        root, fitted, misfit = self._all_coefficients()
        kept = 1 / np.sqrt(1 + self._sizes * best.shared / self._own_variance)
        removed = best.table.sums * ((1 - kept) / self._sizes)[:, None]

        predicted, variance = np.empty((2, len(table)))
        for size, alike in self._batches_by_size():
            # Batches x their results.
            rows = self._order[self._starts[alike, None] + np.arange(size)]
            white = (table[rows] - removed[alike, None]) / np.sqrt(self._own_variance)
            errors = white[..., -1] - white[..., :-1] @ fitted
            left, leverage, axes = np.linalg.svd(white[..., :-1] @ root, full_matrices=False)
            growth = leverage / (1 - leverage**2)
            scores = np.einsum("bra,br->ba", left, errors)
            spread = table[rows, :-1] @ root
            along = spread @ axes.transpose(0, 2, 1)
            shifts = np.einsum("bra,ba->br", along, growth * scores)
            predicted[rows] = table[rows, :-1] @ fitted - shifts
            uncertain = np.square(spread).sum(axis=2)
            uncertain += np.einsum("bra,ba->br", along**2, growth * leverage)
            own_misfit = (errors**2).sum(axis=1) + (scores**2 * growth * leverage).sum(axis=1)
            level = self._level(misfit - own_misfit, len(table) - size)[:, None]
            variance[rows] = level * (uncertain + best.shared[alike, None] + self._own_variance)
        return predicted * noise, np.sqrt(variance) * noise

    def batch_evidence(self) -> BatchEvidence:
        best, table = self._best, self._best.table
        root, fitted, _ = self._all_coefficients()
        shift = 1 / table.noise  # as a column of the table
        columns = np.column_stack([table.rows, shift])[self._order]
        sums = np.add.reduceat(columns, self._starts)
        products = np.add.reduceat(columns * shift[self._order, None], self._starts)
        of_batch = best.shared / (self._own_variance + self._sizes * best.shared)
        products = (products - sums * (of_batch * sums[:, -1])[:, None]) / self._own_variance
        of_terms, of_residuals, of_shift = products[:, :-2], products[:, -2], products[:, -1]
        level = best.posterior.noise_ratio
        scores = (of_residuals - of_terms @ fitted) / level
        return BatchEvidence(of_shift / level, of_terms @ root / np.sqrt(level), scores)

    def _batches_by_size(self) -> Iterator[tuple[int, Ints]]:
        """Batches of one size can be worked on together, in parts that need little memory."""
        for size in np.unique(self._sizes).tolist():
            alike = np.flatnonzero(self._sizes == size)
            for start in range(0, len(alike), _BATCHES_AT_ONCE):
                yield size, alike[start : start + _BATCHES_AT_ONCE]

    def _all_coefficients(self) -> tuple[Floats, Floats, float]:
        """Of anchors and site terms together: a root of their covariance, their mean and misfit."""
        best, count = self._best, len(self._anchors.rows)
        of_terms = np.linalg.inv(self._updater.covariance) * best.posterior.noise_ratio
        prior = np.eye(count + len(of_terms)) / best.drift_scale
        prior[count:, count:] = of_terms
        mean = np.concatenate([np.zeros(count), self._updater.mean])
        root = np.linalg.inv(np.linalg.cholesky(best.products[:-1, :-1] + prior)).T
        whitened = root.T @ (best.products[:-1, -1] + prior @ mean)
        misfit = best.products[-1, -1] + mean @ prior @ mean - whitened @ whitened
        return root, root @ whitened, misfit

    def _level(self, misfit: Floats, results: int) -> Floats:
        """The noise level by the other batches alone, so that an outlier cannot hide itself."""
        prior_results = 0.5 / self._prior.noise_spread**2
        return (prior_results + np.maximum(misfit, 0)) / (prior_results + results)

    def _likeliest(self) -> _Steps:
        """Hill climbing from the prior's hyperparameters."""
        table_at = lru_cache(maxsize=3)(self._table)
        deviance = cache(lambda steps: self._solved(steps, table_at(steps.tilt)).deviance)
        here = _Steps(0, 0, 0)
        while (best := min([here, *here.neighbours()], key=deviance)) != here:
            here = best
        return here

    def _table(self, tilt_steps: int) -> _Table:
        terms, _, residuals, noise, estimates, batches = self._results
        tilt = _STEP_POWER * tilt_steps
        noise = noise * (estimates / self._usual_estimate) ** tilt
        rows = np.column_stack([self._anchors.factor, terms, residuals])
        rows /= noise[:, None]
        sums = np.add.reduceat(rows[self._order], self._starts)
        unexplained = batches.mean(self._anchors.unexplained / noise**2)
        return _Table(tilt, noise, rows, rows.T @ rows, sums, unexplained)

    def _solved(self, steps: _Steps, table: _Table) -> _Solution:
        own, count = self._own_variance, len(self._anchors.rows)
        drift_scale = _STEP_VARIANCE**steps.drift
        batch_variance = self._prior.plant.batch_noise**2 * _STEP_VARIANCE**steps.batch
        shared = batch_variance + drift_scale * table.unexplained
        sums = table.sums * np.sqrt(shared / (own + self._sizes * shared))[:, None]
        products: Floats = (table.products - sums.T @ sums) / own

        precision: Floats = products[:count, :count] + np.eye(count) / drift_scale
        weights = np.linalg.solve(precision, products[:count, count:]).astype(float)
        remaining = products[count:, count:] - products[count:, :count] @ weights
        posterior, deviance = self._updater.update_by_products(remaining, len(table.rows))
        deviance += np.log1p(self._sizes * shared / own).sum()
        deviance += np.linalg.slogdet(precision * drift_scale)[1]
        deviance += np.square(steps).sum() / _STEPS_PER_SD**2
        sizes = (drift_scale, batch_variance, shared)
        return _Solution(deviance, posterior, table, *sizes, products, precision, weights)
