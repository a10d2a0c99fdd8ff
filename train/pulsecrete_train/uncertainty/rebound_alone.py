"""The bounds and the site prior of rows that have a rebound number and no velocity."""

import numpy as np
from msgspec.structs import replace
from sklearn.base import BaseEstimator

from pulsecrete.core.api import Bounds, Floats, ReboundAlone, SitePrior
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.uncertainty.fitting import fit_bounds
from pulsecrete_train.uncertainty.residuals import PRIOR_STUDIES, Residuals
from pulsecrete_train.uncertainty.site_prior import Gap, as_tuples, fit_site_prior


def add_rebound_alone(
    estimator: BaseEstimator,
    bounds: Bounds,
    prior: SitePrior,
    with_rebound: Samples,
    by_rebound: Floats,
    by_velocity: Floats,
    seed: int,
) -> tuple[Bounds, SitePrior]:
    """The last two arrays hold held-out estimates. Nothing changes for rows with a velocity."""
    rows = with_rebound.without_velocity()
    residuals = Residuals.of(rows, by_rebound)
    own_bounds = fit_bounds(estimator, rows, residuals, rebound_alone=True)
    own_bounds = _allow_for_fresh_surface(own_bounds, estimator, rows)
    gaps = {name: Gap(sd) for name, sd in zip(rows.names, own_bounds.unknown_sd, strict=True)}
    terms = estimator.rebound_alone_terms(rows.features)
    own_prior = fit_site_prior(terms, residuals, np.zeros(len(rows), dtype=bool), gaps, seed)
    correlation = _level_correlation(residuals, Residuals.of(with_rebound, by_velocity))
    return replace(bounds, rebound_alone=own_bounds), _joined(prior, own_prior, correlation)


def _allow_for_fresh_surface(bounds: Bounds, estimator: BaseEstimator, rows: Samples) -> Bounds:
    """Concrete of which nothing is stated counts as carbonated, which lowers most estimates."""
    effect, task = rows.task.rebound_effect, rows.task
    telling = set(effect.inputs if effect else ()) - set(task.required_any)
    assumed = tuple(name for name in rows.names if name in telling)
    unstated = np.where(np.isin(rows.names, assumed), np.nan, rows.features)
    fall = np.log(estimator.predict(rows.features) / estimator.predict(unstated)).mean()
    return replace(bounds, assumed=assumed, assumed_fall=max(float(fall), 0.0))


def _level_correlation(first: Residuals, second: Residuals) -> float:
    """Of the studies' mean errors by the two tests, drawn towards none if the studies are few."""
    sizes = np.bincount(first.study)
    if len(sizes) < PRIOR_STUDIES:
        return 0.0
    levels = [np.bincount(each.study, each.errors) / sizes for each in (first, second)]
    found = float(np.nan_to_num(np.asarray(np.corrcoef(levels))[0, 1]))
    return max(found, 0.0) * len(sizes) / (len(sizes) + PRIOR_STUDIES)


def _joined(first: SitePrior, second: SitePrior, correlation: float) -> SitePrior:
    """One prior, in which a site's level by one test tells of its level by the other."""
    of_first, of_second = np.array(first.covariance), np.array(second.covariance)
    loadings = (matrix[0] / np.sqrt(matrix[0, 0]) for matrix in (of_first, of_second))
    shared = correlation * np.outer(*loadings)
    return replace(
        first,
        terms=first.terms + tuple(f"{name}, rebound alone" for name in second.terms),
        centres=first.centres + second.centres,
        mean=first.mean + second.mean,
        covariance=as_tuples(np.block([[of_first, shared], [shared.T, of_second]])),
        lowest=first.lowest + second.lowest,
        highest=first.highest + second.highest,
        rebound_alone=ReboundAlone(
            len(first.terms), second.noise_sd, second.noise_exponent, second.lower_z, second.upper_z
        ),
    )
