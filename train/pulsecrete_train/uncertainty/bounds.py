"""Bounds and the site prior, from a recipe's errors on held-out studies."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.linalg import block_diag
from scipy.stats import norm
from sklearn.base import BaseEstimator

from pulsecrete.arrays import Floats, Ints
from pulsecrete.calibration.posterior import Updater
from pulsecrete.modelfile.metadata import Bounds, SitePrior
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.recipes.best import MixedModel

_TAILS = (0.05, 0.95)
_SLOPE_KEPT = 0.2  # the least share of a monotone slope that a site keeps
_CORE_COUNTS = (1, 2, 3, 5, 8, 12)
_DRAWS = 20
_ROUNDS = 15
# Before any study is seen, worth as much as this many of them.
_PRIOR_STUDIES = 10
_SITE_SD, _TERM_EFFECT_SD, _CURVE_CORRELATION, _NOISE_SPREAD = 0.25, 0.06, 0.6, 0.4
_LEAST_NOISE = 0.03


class SiteTerms(NamedTuple):
    """What a site may weigh differently from the model, and the limits that keep it monotone."""

    names: list[str]
    values: Floats
    lowest: list[float | None]
    highest: list[float | None]


def fit_uncertainty(
    estimator: BaseEstimator, samples: Samples, held_out: Floats, seed: int = 0
) -> tuple[Bounds, SitePrior]:
    """`held_out` holds each row's estimate by a fit that saw neither it nor its study."""
    samples, held_out = samples.take(held_out > 0), held_out[held_out > 0]
    residuals = np.log(samples.measured / held_out)
    study = np.unique(samples.study, return_inverse=True)[1]
    # Between counting rows and counting studies, as users meet both large and small sites.
    weights: Floats = 1 / np.sqrt(np.bincount(study)[study])
    centre = float(np.average(np.log(held_out), weights=weights))
    level = np.log(held_out) - centre
    unknown_sd = _unknown_deviations(estimator, samples)
    unknown = np.isnan(samples.features) @ unknown_sd**2

    exponent = _exponent(residuals, level, weights)
    variance = np.average((residuals / np.exp(exponent * level)) ** 2, weights=weights)
    base_sd = np.sqrt(max(variance - np.average(unknown, weights=weights), variance / 2, 1e-6))
    deviation = np.sqrt(base_sd**2 + unknown) * np.exp(exponent * level)
    sample_size = samples.studies if samples.studies > 1 else len(samples)
    # They must hold whether rows or studies are counted.
    points = [_tail_points(residuals / deviation, w, sample_size) for w in (weights**0, weights**2)]
    lower, upper = min(low for low, _ in points), max(high for _, high in points)
    bounds = Bounds(centre, exponent, float(base_sd), tuple(unknown_sd.tolist()), lower, upper)

    terms = _site_terms(estimator, samples, held_out)
    prior = _SitePriorFit(terms, residuals, level, study, weights, seed).prior()
    return bounds, _with_unknown_inputs(prior, samples.names, unknown_sd)


def _site_terms(estimator: BaseEstimator, samples: Samples, held_out: Floats) -> SiteTerms:
    if not isinstance(estimator, MixedModel):
        return SiteTerms(["log estimate"], np.log(held_out)[:, None], [_SLOPE_KEPT - 1], [None])
    terms = estimator.terms_.descriptions()
    limits = list(zip(terms, ((_SLOPE_KEPT - 1) * estimator.coef_).tolist(), strict=True))
    return SiteTerms(
        [term.name for term in terms],
        estimator.terms_.transform(samples.features),
        [limit if term.sign > 0 else None for term, limit in limits],
        [limit if term.sign < 0 else None for term, limit in limits],
    )


def _unknown_deviations(estimator: BaseEstimator, samples: Samples) -> Floats:
    """For each input that may be unknown, how far a log estimate moves when it is."""
    deviations = np.zeros(len(samples.inputs))
    for index, column in enumerate(samples.inputs):
        rows = samples.features[~np.isnan(samples.features[:, index])]
        if column.empty == "unknown" and len(rows):
            blanked = np.where(np.arange(rows.shape[1]) == index, np.nan, rows)
            logs = [np.log(np.maximum(estimator.predict(part), 1.0)) for part in (rows, blanked)]
            deviations[index] = np.sqrt(np.mean((logs[0] - logs[1]) ** 2))
    return np.where(deviations > 1e-3, deviations, 0.0)


def _exponent(residuals: Floats, level: Floats, weights: Floats) -> float:
    """The likeliest power of strength by which relative scatter changes."""
    powers = np.linspace(-0.6, 0.2, 17)
    scales = np.exp(powers[:, None] * level)
    scatter = np.average(np.abs(residuals) / scales, axis=1, weights=weights)
    cost = np.log(scatter + 1e-12) + powers * np.average(level, weights=weights)
    return round(float(powers[cost.argmin()]), 2)


def _tail_points(scores: Floats, weights: Floats, sample_size: int) -> tuple[float, float]:
    """The 5% and 95% points, moved out as conformal prediction asks of a small sample.

    The estimate always lies between the bounds.
    """
    tail = _TAILS[0] * sample_size / (sample_size + _PRIOR_STUDIES)
    lower, upper = np.quantile(scores, (tail, 1 - tail), weights=weights, method="inverted_cdf")
    return min(float(lower), -0.1), max(float(upper), 0.1)


def _with_unknown_inputs(prior: SitePrior, names: list[str], unknown_sd: Floats) -> SitePrior:
    """A site's unknown input is one more offset, which its cores reveal if they lack it too."""
    flagged = np.flatnonzero(unknown_sd)
    covariance = block_diag(prior.covariance, np.diag(unknown_sd[flagged] ** 2))
    zeros, nones = (0.0,) * len(flagged), (None,) * len(flagged)
    return replace(
        prior,
        terms=prior.terms + tuple(f"{names[index]} unknown" for index in flagged),
        centres=prior.centres + zeros,
        mean=prior.mean + zeros,
        covariance=tuple(map(tuple, covariance.tolist())),
        lowest=prior.lowest + nones,
        highest=prior.highest + nones,
    )


class _SitePriorFit:
    """Expectation-maximisation, with each held-out study as a site."""

    def __init__(
        self,
        terms: SiteTerms,
        residuals: Floats,
        level: Floats,
        study: Ints,
        weights: Floats,
        seed: int,
    ) -> None:
        self._terms, self._residuals, self._level = terms, residuals, level
        self._weights, self._seed = weights, seed
        self._centres = np.average(terms.values, axis=0, weights=weights)
        self._design = np.column_stack([np.ones(len(level)), terms.values - self._centres])
        self._sites = [np.flatnonzero(study == number) for number in range(study.max() + 1)]

    def prior(self) -> SitePrior:
        prior = first = self._first_guess()
        for _ in range(_ROUNDS):
            prior = self._improved(prior, np.array(first.covariance))
        prior = replace(
            prior, lowest=(None, *self._terms.lowest), highest=(None, *self._terms.highest)
        )
        points = [self._simulated_points(prior, cores) for cores in _CORE_COUNTS]
        lower, upper = zip(*points, strict=True)
        return replace(prior, cores=_CORE_COUNTS, lower_z=lower, upper_z=upper)

    def _first_guess(self) -> SitePrior:
        names = np.array(self._terms.names)
        same_curve = names[:, None] == names
        # A curve's pieces take their scale from the whole curve.
        deviations = _TERM_EFFECT_SD / np.maximum(
            (self._terms.values @ same_curve).std(axis=0), 1e-9
        )
        deviations = deviations * np.where(same_curve.sum(axis=0) > 1, 2, 1)
        correlation = _CURVE_CORRELATION * same_curve + (1 - _CURVE_CORRELATION) * np.eye(
            len(names)
        )
        covariance = block_diag(_SITE_SD**2, correlation * np.outer(deviations, deviations))
        free = (None,) * len(covariance)
        return SitePrior(
            terms=("site", *self._terms.names),
            centres=(0.0, *self._centres.tolist()),
            mean=(0.0,) * len(covariance),
            covariance=tuple(map(tuple, covariance.tolist())),
            lowest=free,
            highest=free,
            noise_sd=0.1,
            noise_exponent=0.0,
            noise_spread=_NOISE_SPREAD,
            cores=(),
            lower_z=(),
            upper_z=(),
        )

    def _noise(self, prior: SitePrior) -> Floats:
        return prior.noise_sd * np.exp(prior.noise_exponent * self._level)

    def _improved(self, prior: SitePrior, first_covariance: Floats) -> SitePrior:
        updater, noise = Updater(prior), self._noise(prior)
        sites = [updater.update(self._design[r], self._residuals[r], noise[r]) for r in self._sites]
        means = np.array([site.mean for site in sites])
        count = len(sites) + _PRIOR_STUDIES
        mean = means.sum(axis=0) / count
        scatter = (means - mean).T @ (means - mean) + sum(site.covariance for site in sites)
        covariance = (scatter + _PRIOR_STUDIES * first_covariance) / count

        log_noise = np.log([site.noise_ratio for site in sites]) / 2
        spread = np.sqrt((log_noise.var() * len(sites) + _PRIOR_STUDIES * _NOISE_SPREAD**2) / count)
        left = np.empty(len(noise))
        for rows, site in zip(self._sites, sites, strict=True):
            left[rows] = (
                self._residuals[rows] - self._design[rows] @ site.mean
            ) / site.noise_ratio**0.5
        return replace(
            prior,
            mean=tuple(mean.tolist()),
            covariance=tuple(map(tuple, ((covariance + covariance.T) / 2).tolist())),
            noise_sd=max(float(prior.noise_sd * np.exp(log_noise.mean())), _LEAST_NOISE),
            noise_exponent=_exponent(left, self._level, self._weights),
            noise_spread=float(spread),
        )

    def _simulated_points(self, prior: SitePrior, cores: int) -> tuple[float, float]:
        """Calibrate each study on random cores, and see how its other rows scatter."""
        sites = [rows for rows in self._sites if len(rows) >= cores + 5]
        if len(sites) < _PRIOR_STUDIES:
            return float(norm.ppf(_TAILS[0])), float(norm.ppf(_TAILS[1]))
        updater, noise = Updater(prior), self._noise(prior)
        random, scores, weights = np.random.default_rng(self._seed), [], []
        for rows in sites * _DRAWS:
            drilled, rest = np.split(random.permutation(rows)[: cores + 200], [cores])
            site = updater.update(self._design[drilled], self._residuals[drilled], noise[drilled])
            errors = self._residuals[rest] - self._design[rest] @ site.mean
            scores.append(errors / site.deviation(self._design[rest], noise[rest]))
            weights.append(np.full(len(rest), len(rows) ** 0.5 / len(rest)))
        return _tail_points(np.concatenate(scores), np.concatenate(weights), len(sites))
