"""Fit the shape of the drift to a plant that has mixes enough to show it.

Its sand may matter more than other plants' does, or its mixes may all gain strength alike.
"""

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.drift import COORDINATES, drifting
from pulsecrete.calibration.observations import Observations
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.site_prior import SitePrior

FEWEST_MIXES = 12
_MOST_RESULTS = 300  # that are looked at, as time grows with their cube
_MOST_PER_BATCH = 6
_ROUNDS = 6
_LOG_SD = 0.5  # how far a plant's sizes lie from the prior's
_LONGEST_STEP = 0.5


def adapted(prior: SitePrior, results: Observations) -> SitePrior:
    """The prior with the likeliest lengths, drifts and noises, by Fisher's scoring."""
    if len(np.unique(results.coordinates, axis=0)) < FEWEST_MIXES:
        return prior
    likelihood = _Likelihood(prior, results, _some_batches(results))
    logs = np.zeros(likelihood.size)
    for _ in range(_ROUNDS):
        gradient, information = likelihood.slopes(logs)
        information += np.eye(len(logs)) / _LOG_SD**2
        step = np.linalg.solve(information, gradient - logs / _LOG_SD**2)
        logs += step / max(1, np.abs(step).max() / _LONGEST_STEP)
    return likelihood.prior_at(logs)


def _some_batches(results: Observations) -> Ints:
    """The rows of whole batches, spread evenly over the mixes."""
    batches = results.batches
    by_batch = np.lexsort((results.estimates, batches.of_row))
    members = np.split(by_batch, np.cumsum(np.bincount(batches.of_row))[:-1])
    place = results.coordinates[[rows[0] for rows in members]]
    by_mix = np.lexsort((batches.mean(results.residuals), *place.T))
    wanted = _MOST_RESULTS / min(len(by_batch) / batches.count, _MOST_PER_BATCH)
    chosen = [_evenly(members[batch], _MOST_PER_BATCH) for batch in _evenly(by_mix, int(wanted))]
    return np.concatenate(chosen)


def _evenly(values: Ints, most: int) -> Ints:
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]


class _Likelihood:
    """Of some results, by their whole covariance matrix.

    Its argument holds the logarithms of factors on the prior's lengths, drifts and two noises.
    """

    def __init__(self, prior: SitePrior, results: Observations, rows: Ints) -> None:
        self._prior, plant = prior, prior.plant
        terms, noise, batch = results.terms[rows], results.noise[rows], results.batches.of_row[rows]
        self._errors = results.residuals[rows] - terms @ prior.mean
        self._of_site = plant.site_scale**2 * terms @ prior.covariance @ terms.T
        place = (results.coordinates[rows] / plant.lengths_of(COORDINATES)).T
        self._squares = 3 * np.square(place[:, :, None] - place[:, None])
        self._names = list(dict.fromkeys(prior.terms[index] for index in drifting(prior)))
        by_name = (
            terms[:, np.equal(prior.terms, name)] * plant.drift_sd[name] for name in self._names
        )
        self._drifts = np.array([columns @ columns.T for columns in by_name])
        of_batch = (batch[:, None] == batch) * np.outer(noise, noise) * plant.batch_noise**2
        self._noises = np.array([of_batch, np.diag(np.square(noise * plant.result_noise))])
        self.size = len(COORDINATES) + len(self._names) + len(self._noises)

    def slopes(self, logs: Floats) -> tuple[Floats, Floats]:
        """The log likelihood's gradient, and the average information that stands for its curve."""
        of_lengths, of_drifts, of_noises = self._split(np.exp(2 * logs)[:, None, None])
        squares = self._squares / of_lengths
        distance = np.sqrt(squares.sum(axis=0))
        decay, drifts, noises = (
            np.exp(-distance),
            self._drifts * of_drifts,
            self._noises * of_noises,
        )
        parts = np.concatenate([drifts * ((1 + distance) * decay), noises])
        changes = np.concatenate([squares * (decay * drifts.sum(axis=0)), 2 * parts])
        precision = np.linalg.inv(self._of_site + parts.sum(axis=0))
        weights = precision @ self._errors
        pulls = changes @ weights
        gradient = pulls @ weights - changes.reshape(self.size, -1) @ precision.ravel()
        return gradient / 2, pulls @ precision @ pulls.T / 2

    def prior_at(self, logs: Floats) -> SitePrior:
        plant = self._prior.plant
        of_lengths, of_drifts, (of_batch, of_result) = self._split(np.exp(logs))
        lengths = of_lengths * plant.lengths_of(COORDINATES)
        drift_sd = of_drifts * [plant.drift_sd[name] for name in self._names]
        plant = replace(
            plant,
            lengths=dict(zip(COORDINATES, lengths.tolist(), strict=True)),
            drift_sd=dict(zip(self._names, drift_sd.tolist(), strict=True)),
            batch_noise=float(plant.batch_noise * of_batch),
            result_noise=float(plant.result_noise * of_result),
        )
        return replace(self._prior, plant=plant)

    def _split(self, factors: Floats) -> list[Floats]:
        return np.split(factors, [len(COORDINATES), len(COORDINATES) + len(self._names)])
