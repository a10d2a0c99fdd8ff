"""How sites differ from the model: the prior that a calibration starts from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.linalg import block_diag
from scipy.stats import norm

from pulsecrete.calibration.api import Updater
from pulsecrete.core.api import Flags, Floats, Ints, SitePrior
from pulsecrete_train.data.samples import rows_by_group
from pulsecrete_train.estimators.abilities import SiteTerm
from pulsecrete_train.uncertainty.residuals import PRIOR_STUDIES, TAIL, Residuals, tail_points

_CORE_COUNTS = (1, 2, 3, 5, 8, 12)
_DRAWS = 20
_FEWEST_UNDRILLED = 5
_MOST_UNDRILLED = 200
_ROUNDS = 15
_LEAST_NOISE = 0.03
# What is assumed before any study is seen.
_SITE_SD = 0.25
_TERM_EFFECT_SD = 0.06
_CURVE_CORRELATION = 0.6
_NOISE_SD = 0.1
_NOISE_SPREAD = 0.4


class Gap(NamedTuple):
    """How far a log estimate moves when an input is unknown.

    Where the gap `is_usual`, that offset falls to the rows that have the input.
    """

    sd: float
    is_usual: bool = False


def fit_site_prior(
    terms: list[SiteTerm],
    residuals: Residuals,
    has_rebound: Flags,
    gaps: Mapping[str, Gap],
    seed: int,
) -> SitePrior:
    """`gaps` is by input. A study's rows all have a rebound number, or none has."""
    prior = _SitePriorFit(terms, residuals, has_rebound, seed).prior()
    # A site's unknown input is one more offset, which its cores reveal if they lack it too.
    gaps = {name: gap for name, gap in gaps.items() if gap.sd}
    offsets = [SiteTerm(f"{name} unknown", None) for name in gaps]
    centres = [float(gap.is_usual) for gap in gaps.values()]
    return with_independent_terms(prior, offsets, [gap.sd for gap in gaps.values()], centres)


def with_independent_terms(
    prior: SitePrior, terms: list[SiteTerm], deviations: Sequence[float], centres: Sequence[float]
) -> SitePrior:
    """The prior with more terms, whose coefficients have a mean of zero."""
    return replace(
        prior,
        terms=(*prior.terms, *(term.name for term in terms)),
        centres=(*prior.centres, *centres),
        mean=prior.mean + (0.0,) * len(terms),
        covariance=as_tuples(block_diag(prior.covariance, np.diag(np.square(deviations)))),
        lowest=(*prior.lowest, *(term.lowest for term in terms)),
        highest=(*prior.highest, *(term.highest for term in terms)),
    )


def as_tuples(matrix: Floats) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(row) for row in matrix.tolist())


class _SitePriorFit:
    """Expectation-maximisation, with each held-out study as a site."""

    def __init__(
        self, terms: list[SiteTerm], residuals: Residuals, has_rebound: Flags, seed: int
    ) -> None:
        self._terms = terms
        self._residuals = residuals
        self._seed = seed
        self._has_rebound = has_rebound
        self._values = np.column_stack([term.values for term in terms])
        self._centres = np.average(self._values, axis=0, weights=residuals.weights)
        self._design = np.column_stack([np.ones(len(self._values)), self._values - self._centres])
        self._sites = rows_by_group(residuals.study)

    def prior(self) -> SitePrior:
        prior = first = self._first_guess()
        for _ in range(_ROUNDS):
            prior = self._improved(prior, np.array(first.covariance))
        prior = replace(
            prior,
            lowest=(None, *(term.lowest for term in self._terms)),
            highest=(None, *(term.highest for term in self._terms)),
        )
        lower, upper = self._tails(prior, with_rebound=False)
        prior = replace(prior, cores=_CORE_COUNTS, lower_z=lower, upper_z=upper)
        if self._has_rebound.any():
            lower, upper = self._tails(prior, with_rebound=True)
            prior = replace(prior, rebound_lower_z=lower, rebound_upper_z=upper)
        return prior

    def _tails(self, prior: SitePrior, with_rebound: bool) -> list[tuple[float, ...]]:
        """The lower points for each number of cores, and the upper."""
        points = [self._simulated_points(prior, cores, with_rebound) for cores in _CORE_COUNTS]
        return list(zip(*points, strict=True))

    def _sites_for(self, cores: int, with_rebound: bool) -> list[Ints]:
        large = (rows for rows in self._sites if len(rows) >= cores + _FEWEST_UNDRILLED)
        return [rows for rows in large if self._has_rebound[rows[0]] == with_rebound]

    def _first_guess(self) -> SitePrior:
        names = [term.name for term in self._terms]
        same_curve = np.array([[first == second for second in names] for first in names])
        # A curve's pieces take their scale from the whole curve.
        curve_sd = np.maximum((self._values @ same_curve).std(axis=0), 1e-9)
        is_piece = same_curve.sum(axis=0) > 1
        deviations = _TERM_EFFECT_SD / curve_sd * np.where(is_piece, 2, 1)
        correlation = np.where(same_curve, _CURVE_CORRELATION, 0.0)
        np.fill_diagonal(correlation, 1.0)
        covariance = block_diag(_SITE_SD**2, correlation * np.outer(deviations, deviations))
        unlimited = (None,) * len(covariance)
        return SitePrior(
            terms=("site", *names),
            centres=(0.0, *self._centres.tolist()),
            mean=(0.0,) * len(covariance),
            covariance=as_tuples(covariance),
            lowest=unlimited,
            highest=unlimited,
            noise_sd=_NOISE_SD,
            noise_exponent=0.0,
            noise_spread=_NOISE_SPREAD,
            cores=(),
            lower_z=(),
            upper_z=(),
        )

    def _improved(self, prior: SitePrior, first_covariance: Floats) -> SitePrior:
        updater = Updater(prior)
        design, errors, noise = self._design, self._residuals.errors, self._residuals.noise(prior)
        sites = [updater.update(design[rows], errors[rows], noise[rows]) for rows in self._sites]
        means = np.array([site.mean for site in sites])
        count = len(sites) + PRIOR_STUDIES
        mean = means.sum(axis=0) / count
        scatter = (means - mean).T @ (means - mean) + sum(site.covariance for site in sites)
        covariance = (scatter + PRIOR_STUDIES * first_covariance) / count

        log_noise = np.log([site.noise_ratio for site in sites]) / 2
        spread = np.sqrt((log_noise.var() * len(sites) + PRIOR_STUDIES * _NOISE_SPREAD**2) / count)
        within_sites = np.empty(len(errors))
        for rows, site in zip(self._sites, sites, strict=True):
            within_sites[rows] = (errors[rows] - design[rows] @ site.mean) / site.noise_ratio**0.5
        return replace(
            prior,
            mean=tuple(mean.tolist()),
            covariance=as_tuples((covariance + covariance.T) / 2),
            noise_sd=max(float(prior.noise_sd * np.exp(log_noise.mean())), _LEAST_NOISE),
            noise_exponent=self._residuals._replace(errors=within_sites).scatter_exponent(),
            noise_spread=float(spread),
        )

    def _simulated_points(
        self, prior: SitePrior, cores: int, with_rebound: bool
    ) -> tuple[float, float]:
        """Calibrate each study on random cores, and see how its other rows scatter."""
        sites = self._sites_for(cores, with_rebound)
        if len(sites) < PRIOR_STUDIES:
            return float(norm.ppf(TAIL)), float(norm.ppf(1 - TAIL))
        updater = Updater(prior)
        design, errors, noise = self._design, self._residuals.errors, self._residuals.noise(prior)
        random = np.random.default_rng(self._seed)
        scores, weights = [], []
        for _ in range(_DRAWS):
            for rows in sites:
                shuffled = random.permutation(rows)
                drilled, rest = shuffled[:cores], shuffled[cores : cores + _MOST_UNDRILLED]
                site = updater.update(design[drilled], errors[drilled], noise[drilled])
                remaining = errors[rest] - design[rest] @ site.mean
                scores.append(remaining / site.deviation(design[rest], noise[rest]))
                weights.append(np.full(len(rest), len(rows) ** 0.5 / len(rest)))
        # Every study is here once without rebound numbers, and all of them shaped the prior.
        studies = len(self._sites_for(cores, with_rebound=False))
        return tail_points(np.concatenate(scores), np.concatenate(weights), studies)
