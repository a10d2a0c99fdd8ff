"""Fit the shape of the drift to a plant that has mixes enough to show it.

Its sand may matter more than other plants' does, or its mixes may all gain strength alike.
"""

from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.covariance import (
    ResultCovariance,
    hyperparameters,
    with_hyperparameters,
)
from pulsecrete.calibration.observations import Observations
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.site_prior import SitePrior

FEWEST_MIXES = 12
_MOST_RESULTS = 300  # in the likelihood, whose time grows with their cube
_MOST_PER_BATCH = 6
_ROUNDS = 6
_LOG_SD = 0.5  # of a plant's hyperparameters about the prior's
_LONGEST_STEP = 0.5


def adapted(prior: SitePrior, coordinate_names: Sequence[str], results: Observations) -> SitePrior:
    """The prior with the likeliest hyperparameters, by Fisher scoring."""
    if len(np.unique(results.coordinates, axis=0)) < FEWEST_MIXES:
        return prior
    rows = _some_batches(results)
    terms, noise, batch = results.terms[rows], results.noise[rows], results.batches.of_row[rows]
    coordinates, errors = results.coordinates[rows], results.residuals[rows] - terms @ prior.mean
    covariance = ResultCovariance(prior, coordinate_names, coordinates, terms, noise, batch)
    start = hyperparameters(prior, coordinate_names)
    logs = np.zeros(len(start))
    for _ in range(_ROUNDS):
        gradient, information = _score(covariance, errors, logs)
        information += np.eye(len(logs)) / _LOG_SD**2
        step = np.linalg.solve(information, gradient - logs / _LOG_SD**2)
        logs += step / max(1, np.abs(step).max() / _LONGEST_STEP)
    return with_hyperparameters(prior, coordinate_names, start * np.exp(logs))


def _score(covariance: ResultCovariance, errors: Floats, logs: Floats) -> tuple[Floats, Floats]:
    """The log likelihood's gradient, and the average information matrix."""
    precision = np.linalg.inv(covariance.of_site + covariance.of_drift_and_noise(logs))
    weights, derivatives = precision @ errors, covariance.derivatives(logs)
    variates = derivatives @ weights
    traces = derivatives.reshape(len(logs), -1) @ precision.ravel()
    return (variates @ weights - traces) / 2, variates @ precision @ variates.T / 2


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
