"""The answers of a run's original model, which its file must reproduce."""

import numpy as np

from pulsecrete.core.api import OUTSIDE_LIMITS, Floats
from pulsecrete_train.runfolder.run import Run


def estimate_of(run: Run, features: Floats) -> Floats:
    """The original's estimate, before the range check."""
    finite = np.where(np.isinf(features), np.nan, features)
    return np.asarray(run.estimator.predict(run.record.envelope.fill_none(finite)), dtype=float)


def expected_strength(run: Run, features: Floats) -> Floats:
    """What a model file of this run must give: the original's estimate, or NaN if refused."""
    estimate = estimate_of(run, features)
    refused = (run.record.envelope.status(features) == OUTSIDE_LIMITS) | ~(estimate > 0)
    return np.where(refused, np.nan, estimate)
