"""Fit a recipe, and measure its error on rows that it has not seen."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from pulsecrete.core.api import Floats, HeldOutError, InputError, Ints
from pulsecrete_train.compute.parallel import run_in_parallel
from pulsecrete_train.data.envelopes import plausible, taking_rebound_alone
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.abilities import envelope_of, takes_rebound_alone
from pulsecrete_train.estimators.boosters import refuse_unexportable
from pulsecrete_train.evaluation.scores import measure
from pulsecrete_train.evaluation.splits import make_splits, strictest_kind
from pulsecrete_train.evaluation.tuning import build_variants, tuned
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.runfolder.record import RunRecord
from pulsecrete_train.runfolder.run import Run
from pulsecrete_train.uncertainty.fitting import fit_uncertainty
from pulsecrete_train.uncertainty.rebound_alone import add_rebound_alone


def train(
    recipe: Recipe,
    samples: Samples,
    folds: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Run:
    """Fit to all plausible rows, and once more per fold for the error and the bounds."""
    samples = plausible(samples)
    splits = make_splits(samples, strictest_kind(samples), recipe.seed, folds)
    if np.ptp(samples.measured) == 0:
        raise InputError("Every measured strength is the same, so there is nothing to learn.")
    for variant in build_variants(recipe, samples):
        refuse_unexportable(variant)

    fits: list[Callable[[], Any]] = [partial(_fit_all_rows, recipe, samples, splits.kind)]
    fits += [partial(_predict_fold, recipe, samples, splits.kind, *p) for p in splits.pairs]
    whole, *by_fold = run_in_parallel(fits, jobs, f"Fitting {recipe.name}" if progress else None)
    chosen, estimator = whole
    estimates = np.empty((3, len(samples)))
    for (_, test), of_fold in zip(splits.pairs, by_fold, strict=True):
        estimates[:, test] = of_fold
    held_out, by_velocity, by_rebound = estimates

    bounds, site_prior = fit_uncertainty(estimator, samples, held_out, by_velocity, recipe.seed)
    envelope = envelope_of(estimator, samples)
    judged = (by_rebound > 0) & (by_velocity > 0)
    if takes_rebound_alone(estimator) and judged.any():
        by_test = by_rebound[judged], by_velocity[judged]
        bounds, site_prior = add_rebound_alone(
            estimator, bounds, site_prior, samples.take(judged), *by_test, recipe.seed
        )
        envelope = taking_rebound_alone(envelope, samples.task)
    record = RunRecord(
        task=samples.task.name,
        recipe=recipe.name,
        settings=chosen.settings,
        seed=recipe.seed,
        envelope=envelope,
        error=HeldOutError(splits.kind, splits.method, **measure(samples.measured, held_out)),
        bounds=bounds,
        site_prior=site_prior,
        data=samples.provenance(),
    )
    return Run(record, estimator, samples, held_out)


def _fit_all_rows(recipe: Recipe, samples: Samples, kind: str) -> tuple[Recipe, BaseEstimator]:
    chosen = tuned(recipe, samples, kind)
    return chosen, chosen.fit(samples)


def _predict_fold(recipe: Recipe, samples: Samples, kind: str, rows: Ints, test: Ints) -> Floats:
    """The estimates of `test` from a fit to `rows`: as they are, and by each test alone."""
    _, estimator = _fit_all_rows(recipe, samples.take(rows), kind)
    testing = samples.take(test)
    estimates = by_velocity = estimator.predict(testing.features)
    by_rebound = np.full(len(test), np.nan)
    if testing.has_rebound.any():
        by_velocity = estimator.predict(testing.without_rebound().features)
    if takes_rebound_alone(estimator):
        found = estimator.predict(testing.without_velocity().features)
        by_rebound = np.where(testing.has_rebound, found, np.nan)
    return np.array([estimates, by_velocity, by_rebound], dtype=float)
