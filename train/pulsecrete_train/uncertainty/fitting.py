"""The bounds and the site prior of a fitted recipe, for rows with and without a rebound number."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from sklearn.base import BaseEstimator

from pulsecrete.core.api import Bounds, Floats, SitePrior, cols
from pulsecrete_train.data.envelopes import physical_envelope
from pulsecrete_train.data.mixes import has_repeats, mixes
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.abilities import SiteTerm, site_terms_of
from pulsecrete_train.uncertainty.plant_prior import fit_plant_prior
from pulsecrete_train.uncertainty.residuals import Residuals, tail_points
from pulsecrete_train.uncertainty.site_prior import Gap, fit_site_prior

_LEAST_SHIFT = 0.01
_NEGLIGIBLE_SD = 1e-3
_LEAST_KEPT = 0.25  # of the variance, where there is a rebound number


def fit_uncertainty(
    estimator: BaseEstimator, samples: Samples, held_out: Floats, by_velocity: Floats, seed: int
) -> tuple[Bounds, SitePrior]:
    """`by_velocity` holds the held-out estimates of the same rows without rebound numbers."""
    has_logarithm = (held_out > 0) & (by_velocity > 0)
    samples = samples.take(has_logarithm)
    held_out, by_velocity = held_out[has_logarithm], by_velocity[has_logarithm]

    rows, estimates = samples.without_rebound(), by_velocity
    bounds = fit_bounds(estimator, rows, Residuals.of(rows, estimates))
    gaps = {name: Gap(sd) for name, sd in zip(samples.names, bounds.unknown_sd, strict=True)}
    if samples.has_rebound.any():
        with_rebound = samples.take(samples.has_rebound)
        by_both, by_one = held_out[samples.has_rebound], by_velocity[samples.has_rebound]
        bounds = allow_for_rebound(bounds, with_rebound, by_both, by_one)
        shift = np.sqrt(np.mean(np.log(by_both / by_one) ** 2))
        gaps[cols.REBOUND.name] = Gap(max(float(shift), _LEAST_SHIFT), is_usual=True)
        rows = _as_further_sites(rows, with_rebound)
        estimates = np.concatenate([estimates, by_both])

    # The graph measures a row's level from the bounds' centre.
    residuals = Residuals.of(rows, estimates, bounds.centre)
    terms = site_terms_of(estimator, rows.features, np.log(estimates))
    prior = fit_site_prior(terms, residuals, rows.has_rebound, gaps, seed)
    if samples.task.has_mix_amounts:
        table = term_matrix(terms, rows.features, bounds, prior.centres)
        prior = fit_plant_prior(prior, rows, table, residuals, seed)
    return bounds, prior


def fit_bounds(
    estimator: BaseEstimator, samples: Samples, residuals: Residuals, rebound_alone: bool = False
) -> Bounds:
    weights = residuals.weights
    unknown_sd = _unknown_deviations(estimator, samples)
    if rebound_alone:  # such a row never lacks it
        unknown_sd[samples.names.index(cols.REBOUND.name)] = 0
    unknown_variance = np.isnan(samples.features) @ unknown_sd**2
    exponent = residuals.scatter_exponent()
    scale = np.exp(exponent * residuals.level)

    variance = np.average((residuals.errors / scale) ** 2, weights=weights)
    unexplained = variance - np.average(unknown_variance, weights=weights)
    base_sd = float(np.sqrt(max(unexplained, variance / 2, 1e-6)))
    scores = residuals.errors / (np.sqrt(base_sd**2 + unknown_variance) * scale)

    # They must hold whether rows or studies are counted.
    sample_size = samples.studies if samples.studies > 1 else _independent_rows(samples)
    rows_lower, rows_upper = tail_points(scores, np.ones(len(scores)), sample_size)
    studies_lower, studies_upper = tail_points(scores, weights**2, sample_size)
    upper_z = max(rows_upper, studies_upper)
    if rebound_alone:
        # With so few studies, the small-sample margin on both sides would take in 95% of rows.
        # So only the lower bound, on which safety rests, keeps it.
        upper_z = tail_points(scores, weights, None)[1]
    return Bounds(
        centre=residuals.centre,
        exponent=exponent,
        base_sd=base_sd,
        unknown_sd=tuple(unknown_sd.tolist()),
        lower_z=min(rows_lower, studies_lower),
        upper_z=upper_z,
    )


def allow_for_rebound(
    bounds: Bounds, samples: Samples, held_out: Floats, by_velocity: Floats
) -> Bounds:
    """From bounds for rows without a rebound number, those for rows with and without one.

    They narrow by as much as the same samples' scatter does. The tails stay those of all rows, as
    the fewer studies with a hammer may have missed the worst.
    """

    def scatter(estimates: Floats) -> float:
        residuals = Residuals.of(samples, estimates, bounds.centre)
        errors = residuals.errors / np.exp(bounds.exponent * residuals.level)
        return float(np.average(errors**2, weights=residuals.weights)) + _NEGLIGIBLE_SD**2

    kept = max(scatter(held_out) / scatter(by_velocity), _LEAST_KEPT)
    # Never zero, as a site needs the graph's flag for a missing number.
    lacking_sd = max(bounds.base_sd * np.sqrt(max(1 - kept, 0)), _NEGLIGIBLE_SD)
    unknown_sd = list(bounds.unknown_sd)
    unknown_sd[samples.names.index(cols.REBOUND.name)] = float(lacking_sd)
    return replace(bounds, base_sd=bounds.base_sd * kept**0.5, unknown_sd=tuple(unknown_sd))


def _independent_rows(samples: Samples) -> int:
    mix = mixes(samples)
    return len(np.unique(mix)) if has_repeats(mix) else len(samples)


def _unknown_deviations(estimator: BaseEstimator, samples: Samples) -> Floats:
    """For each input that may be unknown, how far a log estimate moves when it is."""

    def log_estimate(features: Floats) -> Floats:
        return np.log(np.maximum(estimator.predict(features), 1.0))

    deviations = np.zeros(len(samples.inputs))
    for index, entry in enumerate(physical_envelope(samples.task, samples.inputs).inputs):
        known = samples.features[~np.isnan(samples.features[:, index])]
        if entry.empty == "unknown" and len(known):
            blanked = known.copy()
            blanked[:, index] = np.nan
            deviations[index] = np.sqrt(np.mean((log_estimate(known) - log_estimate(blanked)) ** 2))
    return np.where(deviations > _NEGLIGIBLE_SD, deviations, 0.0)


def term_matrix(
    terms: list[SiteTerm], features: Floats, bounds: Bounds, centres: Sequence[float]
) -> Floats:
    """One, then the model's own terms, then the flags of unknown inputs; each less its centre."""
    flags = np.isnan(features[:, np.flatnonzero(bounds.unknown_sd)])
    own = [term.values for term in terms]
    return np.column_stack([np.ones(len(features)), *own, flags]) - centres


def _as_further_sites(first: Samples, second: Samples) -> Samples:
    """Both sets of rows. A study that is in both counts as two sites."""
    return dataclasses.replace(
        first,
        features=np.vstack([first.features, second.features]),
        measured=np.concatenate([first.measured, second.measured]),
        study=np.concatenate([first.study, second.study + ", with rebound"]),
        specimen=np.concatenate([first.specimen, second.specimen]),
    )
