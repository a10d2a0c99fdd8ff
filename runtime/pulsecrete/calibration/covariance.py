"""The whole covariance matrix of a plant's results, as a function of its hyperparameters.

Those are the length scales, the drifts' deviations, and the batch and result noises, in that order.
Training fits them to all studies, and a calibration adapts them to one plant.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.drift import drifting, matern
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.site_prior import SitePrior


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


def _split(values: Floats, lengths: int) -> list[Floats]:
    return np.split(values, [lengths, -2])


def _drifting_names(prior: SitePrior) -> list[str]:
    return list(dict.fromkeys(prior.terms[index] for index in drifting(prior)))
