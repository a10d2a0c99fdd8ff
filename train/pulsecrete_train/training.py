"""Fit a recipe, and measure its error on rows that it has not seen."""

from typing import Any

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from pulsecrete.arrays import Floats, Ints
from pulsecrete.errors import InputError
from pulsecrete.metadata import Bounds, HeldOutError
from pulsecrete_train.data.ranges import plausible, seen_envelope
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation import predict_held_out
from pulsecrete_train.parallel import fan_out
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.runs import Run, describe_run
from pulsecrete_train.splits import honest_kind, make_splits
from pulsecrete_train.tuning import candidates, tuned

_TAIL = 0.05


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
    for candidate in candidates(recipe):  # a bad setting stops here, before the long work
        candidate.build(samples.inputs)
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
    bounds = fit_bounds(samples.measured, held_out)
    record = describe_run(recipe, samples, seen_envelope(samples), error, bounds)
    return Run(record, estimator, samples, held_out)


def fit_bounds(measured: Floats, held_out: Floats) -> Bounds:
    """Conformal 5% and 95% factors. Errors grow with strength, so they are ratios."""
    ratios = np.sort(measured[held_out > 0] / held_out[held_out > 0])
    rank = max(int(_TAIL * (len(ratios) + 1)), 1)
    return Bounds(min(float(ratios[rank - 1]), 1.0), max(float(ratios[-rank]), 1.0))


def _fit(recipe: Recipe, samples: Samples, kind: str, rows: Ints | None, test: Ints | None) -> Any:
    """A fold's estimates or, for no fold, the tuned recipe with its fit to all rows."""
    if rows is not None and test is not None:
        return predict_held_out(recipe, samples, kind, rows, test)
    chosen = tuned(recipe, samples, kind)
    return chosen, chosen.fit(samples)
