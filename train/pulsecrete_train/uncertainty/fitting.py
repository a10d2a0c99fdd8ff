"""The bounds and the site prior of a fitted recipe, for rows with and without a rebound number."""

from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator

from pulsecrete.core.api import Bounds, Floats, SitePrior, cols
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.abilities import SiteTerm, site_terms_of
from pulsecrete_train.uncertainty.bounds import allow_for_rebound, fit_bounds
from pulsecrete_train.uncertainty.plant_prior import fit_plant_prior
from pulsecrete_train.uncertainty.residuals import Residuals
from pulsecrete_train.uncertainty.site_prior import Gap, fit_site_prior

_LEAST_SHIFT = 0.01


def fit_uncertainty(
    estimator: BaseEstimator, samples: Samples, held_out: Floats, held_out_bare: Floats, seed: int
) -> tuple[Bounds, SitePrior]:
    """`held_out_bare` holds the held-out estimates of the same rows without rebound numbers."""
    has_logarithm = (held_out > 0) & (held_out_bare > 0)
    samples = samples.take(has_logarithm)
    held_out, held_out_bare = held_out[has_logarithm], held_out_bare[has_logarithm]

    rows, estimates = samples.without_rebound(), held_out_bare
    bounds = fit_bounds(estimator, rows, Residuals.of(rows, estimates))
    gaps = {name: Gap(sd) for name, sd in zip(samples.names, bounds.unknown_sd, strict=True)}
    hammered = samples.has_rebound
    if hammered.any():
        both_ways = held_out[hammered], held_out_bare[hammered]
        bounds = allow_for_rebound(bounds, samples.take(hammered), *both_ways)
        shift = np.sqrt(np.mean(np.log(held_out / held_out_bare)[hammered] ** 2))
        gaps[cols.REBOUND.name] = Gap(max(float(shift), _LEAST_SHIFT), is_usual=True)
        rows = _as_further_sites(rows, samples.take(hammered))
        estimates = np.concatenate([estimates, held_out[hammered]])

    # The graph measures a row's level from the bounds' centre.
    residuals = Residuals.of(rows, estimates, bounds.centre)
    terms = site_terms_of(estimator, rows.features, np.log(estimates))
    prior = fit_site_prior(terms, residuals, rows.has_rebound, gaps, seed)
    if samples.task.has_mix_amounts:
        table = term_matrix(terms, rows.features, bounds, prior)
        prior = fit_plant_prior(prior, rows, table, residuals, seed)
    return bounds, prior


def term_matrix(
    terms: list[SiteTerm], features: Floats, bounds: Bounds, prior: SitePrior
) -> Floats:
    """One, then the model's own terms, then the flags of unknown inputs; each less its centre."""
    flags = np.isnan(features[:, np.flatnonzero(bounds.unknown_sd)])
    own = [term.values for term in terms]
    return np.column_stack([np.ones(len(features)), *own, flags]) - prior.centres


def _as_further_sites(first: Samples, second: Samples) -> Samples:
    """Both sets of rows. A study that is in both counts as two sites."""
    return replace(
        first,
        features=np.vstack([first.features, second.features]),
        measured=np.concatenate([first.measured, second.measured]),
        study=np.concatenate([first.study, second.study + ", with rebound"]),
        specimen=np.concatenate([first.specimen, second.specimen]),
    )
