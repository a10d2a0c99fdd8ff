"""The whole covariance matrix of a plant's results, as a function of its hyperparameters.

Those are the length scales, the drifts' deviations, and the batch and result noises, in that order.
Training fits them to all studies, and a calibration adapts them to one plant.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.drift import drifting, matern
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.groups import Groups
from pulsecrete.core.modelfile.site_prior import SitePrior

FEWEST_MIXES = 12
_MOST_RESULTS = 300  # in the likelihood, whose time grows with their cube
_MOST_PER_BATCH = 6
_ROUNDS = 6
_LOG_SD = 0.5  # of a plant's hyperparameters about the prior's
_LONGEST_STEP = 0.5
_MANY_MIXES = 15
_SLOPE_SCALE = 0.25
_TRIED_EFFECT = 0.05  # in log strength: a slope's deviation, over the plant's span of its term
_LONGER = {"sand share": 3, "aggregate": 3}  # between a few mixes, these only tell them apart


class Observations(NamedTuple):
    """A plant's results, as its Gaussian process sees them. One entry per result."""

    terms: Floats
    coordinates: Floats  # of its mix
    residuals: Floats  # log(measured / estimate)
    noise: Floats  # as on a typical site
    estimates: Floats  # the model's own
    batches: Groups


def hyperparameters(prior: SitePrior, coordinate_names: Sequence[str]) -> Floats:
    plant = prior.plant
    drift_sd = [plant.drift_sd[name] for name in _drifting_names(prior)]
    noises = [plant.batch_noise, plant.result_noise]
    return np.array(plant.lengths_of(coordinate_names) + drift_sd + noises)


def with_hyperparameters(
    prior: SitePrior, coordinate_names: Sequence[str], values: Floats
) -> SitePrior:
    lengths, drift_sd, noises = _split(values, len(coordinate_names))
    plant = replace(
        prior.plant,
        lengths=dict(zip(coordinate_names, lengths.tolist(), strict=True)),
        drift_sd=dict(zip(_drifting_names(prior), drift_sd.tolist(), strict=True)),
        batch_noise=float(noises[0]),
        result_noise=float(noises[1]),
    )
    return replace(prior, plant=plant)


class ResultCovariance:
    """The methods take the logarithms of factors on the prior's hyperparameters."""

    def __init__(
        self,
        prior: SitePrior,
        coordinate_names: Sequence[str],
        coordinates: Floats,
        terms: Floats,
        noise: Floats,
        batch: Ints,
    ) -> None:
        plant = prior.plant
        self.of_site = plant.site_scale**2 * terms @ prior.covariance @ terms.T
        scaled = (coordinates / plant.lengths_of(coordinate_names)).T
        self._squares = 3 * np.square(scaled[:, :, None] - scaled[:, None])
        by_name = (
            terms[:, np.equal(prior.terms, name)] * plant.drift_sd[name]
            for name in _drifting_names(prior)
        )
        self._drifts = np.array([columns @ columns.T for columns in by_name])
        of_batch = (batch[:, None] == batch) * np.outer(noise, noise) * plant.batch_noise**2
        self._noises = np.array([of_batch, np.diag(np.square(noise * plant.result_noise))])

    def of_drift_and_noise(self, logs: Floats) -> Floats:
        """All of the covariance but `of_site`."""
        squares, drifts, noises = self._scaled(logs)
        correlation = matern(np.sqrt(squares.sum(axis=0)))
        return np.concatenate([drifts * correlation, noises]).sum(axis=0)

    def derivatives(self, logs: Floats) -> Floats:
        """A matrix for each of `logs`."""
        squares, drifts, noises = self._scaled(logs)
        distance = np.sqrt(squares.sum(axis=0))
        by_length = squares * (np.exp(-distance) * drifts.sum(axis=0))
        return np.concatenate([by_length, 2 * drifts * matern(distance), 2 * noises])

    def _scaled(self, logs: Floats) -> tuple[Floats, Floats, Floats]:
        lengths, drifts, noises = _split(np.exp(2 * logs)[:, None, None], len(self._squares))
        return self._squares / lengths, self._drifts * drifts, self._noises * noises


def adapted(prior: SitePrior, coordinate_names: Sequence[str], results: Observations) -> SitePrior:
    """The prior with a plant's likeliest hyperparameters, by Fisher scoring, given enough mixes.

    Its sand may matter more than other plants' does, or its mixes may all gain strength alike.
    """
    mixes = len(np.unique(results.coordinates, axis=0))
    if mixes < FEWEST_MIXES:
        return prior
    if mixes >= _MANY_MIXES:
        prior = _for_many_mixes(prior, coordinate_names, results.terms)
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


def _for_many_mixes(prior: SitePrior, coordinate_names: Sequence[str], terms: Floats) -> SitePrior:
    """The drift then maps a plant better than straight slopes do, which overshoot at its edges.

    A slope that the plant has hardly tried keeps its doubt, and so does the offset.
    """
    covariance = np.array(prior.covariance)
    is_tried = np.ptp(terms, axis=0) * np.sqrt(np.diag(covariance)) > _TRIED_EFFECT
    scales = np.where(is_tried, _SLOPE_SCALE, 1)
    lengths = {
        name: length * _LONGER.get(name, 1)
        for name, length in zip(
            coordinate_names, prior.plant.lengths_of(coordinate_names), strict=True
        )
    }
    covariance *= np.outer(scales, scales)
    plant = replace(prior.plant, lengths=lengths)
    return replace(prior, covariance=covariance.tolist(), plant=plant)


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


def _split(values: Floats, lengths: int) -> list[Floats]:
    return np.split(values, [lengths, -2])


def _drifting_names(prior: SitePrior) -> list[str]:
    return list(dict.fromkeys(prior.terms[index] for index in drifting(prior)))
