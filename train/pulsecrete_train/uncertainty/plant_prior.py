"""How a plant's mixes and batches differ, with each held-out study as a plant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from pulsecrete.calibration.api import (
    DriftingCurve,
    FitValues,
    Observations,
    Process,
    ResultCovariance,
    coordinates_of,
    hyperparameters,
    new_layout,
    noise_grid,
    packed_root,
    with_hyperparameters,
)
from pulsecrete.core.api import Flags, Floats, Groups, Ints, SiteLayout, SitePrior
from pulsecrete_train.data.mixes import mixes
from pulsecrete_train.data.samples import Samples, rows_by_group
from pulsecrete_train.uncertainty.residuals import PRIOR_STUDIES, Residuals, tail_points

_BATCH_COUNTS = (1, 3, 6, 12)
_DRAWS = 8
_FEWEST_UNTESTED = 3  # mixes
_MOST_RESULTS = 80  # of a study, in the likelihood, whose time grows with their cube
_EVALUATIONS = 15
_RIDGE_PENALTY = 0.1
_DIFFERENCE_STEP = 1e-5


class _Study(NamedTuple):
    coordinates: Floats
    terms: Floats
    errors: Floats
    noise: Floats
    estimates: Floats
    mix: Ints

    def take(self, rows: Ints | Flags) -> "_Study":
        return _Study._make(column[rows] for column in self)

    def some_mixes(self, count: int, random: np.random.Generator) -> Flags:
        return np.isin(self.mix, random.permutation(np.unique(self.mix))[:count])

    @property
    def mixes(self) -> int:
        return len(np.unique(self.mix))


def fit_plant_prior(
    prior: SitePrior, samples: Samples, terms: Floats, residuals: Residuals, seed: int
) -> SitePrior:
    """The prior with its part for plants, and with bounds for each number of batches.

    `terms` are the samples' site terms, less their centres.
    """
    noise = residuals.noise(prior)
    layout = new_layout(samples.task, samples.names)
    coordinates = coordinates_of(layout.coordinates, samples.names, np.nan_to_num(samples.features))
    estimates = np.exp(residuals.level + residuals.centre)
    whole = _Study(coordinates, terms, residuals.errors, noise, estimates, mixes(samples))
    studies = [whole.take(rows) for rows in rows_by_group(residuals.study)]
    studies = [study for study in studies if study.mixes > _FEWEST_UNTESTED]
    if len(studies) < PRIOR_STUDIES:
        return prior
    random = np.random.default_rng(seed)
    parts = [
        study.take(study.some_mixes(1 + study.mixes * _MOST_RESULTS // len(study.mix), random))
        for study in studies
    ]
    prior = _StudiesLikelihood(prior, layout.coordinates, parts).likeliest()

    points = {}
    for count in _BATCH_COUNTS:
        large = [study for study in studies if study.mixes >= count + _FEWEST_UNTESTED]
        if len(large) >= PRIOR_STUDIES:
            points[count] = _simulated_points(prior, layout, large, count, random)
    lower, upper = zip(*points.values(), strict=True)
    return replace(prior, cores=tuple(points), lower_z=lower, upper_z=upper)


class _StudiesLikelihood:
    """Of the studies' errors, by the process's whole covariance matrix."""

    def __init__(self, prior: SitePrior, names: Sequence[str], studies: list[_Study]) -> None:
        self._prior, self._coordinate_names, self._studies = prior, names, studies
        self._steps, self._levels = noise_grid(prior)
        self._first = np.log([prior.plant.site_scale, *hyperparameters(prior, names)])
        self._matrices = [
            ResultCovariance(prior, names, study.coordinates, study.terms, study.noise, study.mix)
            for study in studies
        ]

    def likeliest(self) -> SitePrior:
        ranges, options = np.add.outer(self._first, [-3, 3]), {"maxfun": _EVALUATIONS}
        found = minimize(self._cost, self._first, jac=True, bounds=ranges, options=options)
        values = np.exp(found.x.round(3))
        prior = with_hyperparameters(self._prior, self._coordinate_names, values[1:])
        return replace(prior, plant=replace(prior.plant, site_scale=float(values[0])))

    def _cost(self, logs: Floats) -> tuple[float, Floats]:
        """The negative log likelihood, with a weak prior, and its gradient."""
        cost, gradient = 0.0, np.zeros(len(logs))
        at_logs = self._covariances(logs)
        slopes = []
        for study, covariances in zip(self._studies, at_logs, strict=True):
            own_cost, own_slopes = self._study_cost(study, *covariances)
            weight = len(study.mix) ** -0.5  # as elsewhere, a study counts as the root of its size
            cost += weight * own_cost
            slopes.append(weight * own_slopes)
        for index, step in enumerate(_DIFFERENCE_STEP * np.eye(len(logs))):
            changes = map(np.subtract, self._covariances(logs + step), at_logs)
            gradient[index] = sum(map(np.vdot, slopes, changes)) / _DIFFERENCE_STEP
        away = logs - self._first
        cost += _RIDGE_PENALTY * float(away @ away)
        return cost, gradient + 2 * _RIDGE_PENALTY * away

    def _covariances(self, logs: Floats) -> list[Floats]:
        """For each study: the site's part, and the part that grows with its noise level."""
        away = logs - self._first
        return [
            np.array([matrix.of_site * np.exp(2 * away[0]), matrix.of_drift_and_noise(away[1:])])
            for matrix in self._matrices
        ]

    def _study_cost(self, study: _Study, of_site: Floats, of_rest: Floats) -> tuple[float, Floats]:
        """Averaged over the noise levels, with its slopes in both matrices."""
        root = np.linalg.cholesky(of_rest)
        whitening = solve_triangular(root, np.eye(len(root)), lower=True)
        sizes, axes = np.linalg.eigh(whitening @ of_site @ whitening.T)
        axes = axes.T @ whitening
        errors = axes @ (study.errors - study.terms @ self._prior.mean)
        variances = np.maximum(sizes, 0) + self._levels[:, None]
        costs = (self._steps**2 + (errors**2 / variances + np.log(variances)).sum(axis=1)) / 2
        chances = np.exp(costs.min() - costs)
        solved = errors / variances @ axes
        slopes = [
            axes.T * (weights @ (1 / variances)) @ axes - solved.T * weights @ solved
            for weights in (chances, chances * self._levels)
        ]
        cost = costs.min() - np.log(chances.sum()) + np.log(np.diag(root)).sum()
        return float(cost), np.array(slopes) / (2 * chances.sum())


def _simulated_points(
    prior: SitePrior,
    layout: SiteLayout,
    studies: list[_Study],
    count: int,
    random: np.random.Generator,
) -> tuple[float, float]:
    """Calibrate each study on random whole mixes, and see how its other results scatter."""
    scores, weights = [], []
    for study in studies:
        for _ in range(_DRAWS):
            is_tested = study.some_mixes(count, random)
            tested, rest = study.take(is_tested), study.take(~is_tested)
            batches = Groups(np.unique(tested.mix, return_inverse=True)[1], count)
            measures = (tested.errors, tested.noise, tested.estimates)
            results = Observations(tested.terms, tested.coordinates, *measures, batches)
            process = Process(prior, layout, results)
            mean, covariance, noise_ratio = process.posterior
            fit = FitValues(None, None, None, None, noise_ratio, mean, packed_root(covariance))
            curve = DriftingCurve(prior, *process.values(), rest.coordinates)
            noise = curve.noise(rest.noise, rest.estimates)
            variance = curve.variance(fit, rest.terms) + noise_ratio * noise**2
            scores.append((rest.errors - curve.shift(fit, rest.terms)) / np.sqrt(variance))
            weights.append(np.full(len(rest.mix), len(study.mix) ** 0.5 / len(rest.mix)))
    return tail_points(np.concatenate(scores), np.concatenate(weights), len(studies))
