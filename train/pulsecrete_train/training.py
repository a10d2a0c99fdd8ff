"""Fit a recipe, and measure its error on rows that it has not seen."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.base import BaseEstimator
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from pulsecrete.arrays import Ints
from pulsecrete.errors import InputError
from pulsecrete.modelfile.envelope import Envelope
from pulsecrete.modelfile.metadata import HeldOutError
from pulsecrete_train.compute.parallel import fan_out
from pulsecrete_train.data.envelopes import MARGIN, plausible, seen_envelope
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import honest_kind, make_splits
from pulsecrete_train.evaluation.trials import predict_held_out
from pulsecrete_train.evaluation.tuning import check_settings, tuned
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.recipes.best import MixedModel
from pulsecrete_train.runfolder.record import RunRecord
from pulsecrete_train.runfolder.run import Run
from pulsecrete_train.uncertainty.bounds import fit_uncertainty


def train(
    recipe: Recipe,
    samples: Samples,
    folds: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Run:
    """Fit to all plausible rows, and once more per fold for the error and the bounds."""
    samples = plausible(samples)
    splits = make_splits(samples, honest_kind(samples), recipe.seed, folds)
    if np.ptp(samples.measured) == 0:
        raise InputError("Every measured strength is the same, so there is nothing to learn.")
    check_settings(recipe, samples)
    calls = [(recipe, samples, splits.kind, *pair) for pair in [(None, None), *splits.pairs]]
    label = f"Fitting {recipe.name}" if progress else None
    (recipe, estimator), *parts = fan_out(_fit, calls, jobs, label)

    held_out = np.empty(len(samples))
    for (_, test), predictions in zip(splits.pairs, parts, strict=True):
        held_out[test] = predictions
    error = HeldOutError(
        splits.kind,
        splits.method,
        float(root_mean_squared_error(samples.measured, held_out)),
        float(mean_absolute_error(samples.measured, held_out)),
        float(r2_score(samples.measured, held_out)),
    )
    bounds, site_prior = fit_uncertainty(estimator, samples, held_out, recipe.seed)
    record = RunRecord(
        task=samples.task.name,
        recipe=recipe.name,
        settings=recipe.settings,
        seed=recipe.seed,
        envelope=_envelope(estimator, samples),
        error=error,
        bounds=bounds,
        site_prior=site_prior,
        data=samples.provenance(),
    )
    return Run(record, estimator, samples, held_out)


def _envelope(estimator: BaseEstimator, samples: Samples) -> Envelope:
    """The mixed model's physical terms carry further past the data than trees or networks do."""
    if not isinstance(estimator, MixedModel):
        return seen_envelope(samples)
    seen = seen_envelope(samples, 2 * MARGIN)
    inputs = list(seen.inputs)
    for index, (entry, column) in enumerate(zip(seen.inputs, samples.inputs, strict=True)):
        if column.empty == "unknown" and np.isfinite(column.limits).all() and np.ptp(entry.range):
            low, high = (
                physical if estimator.ignores(index, (edge, physical)) else limit
                for edge, limit, physical in zip(
                    entry.range, entry.limits, column.limits, strict=True
                )
            )
            inputs[index] = replace(entry, limits=(low, high))
    return Envelope(tuple(inputs), seen.derived)


def _fit(recipe: Recipe, samples: Samples, kind: str, rows: Ints | None, test: Ints | None) -> Any:
    """A fold's estimates or, for no fold, the tuned recipe with its fit to all rows."""
    if rows is not None and test is not None:
        return predict_held_out(recipe, samples, kind, rows, test)
    chosen = tuned(recipe, samples, kind)
    return chosen, chosen.fit(samples)
