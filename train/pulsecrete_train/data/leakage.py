"""Spot an input that is the target in another form."""

import numpy as np
from scipy.stats import spearmanr

from pulsecrete.core.api import Floats, InputError
from pulsecrete_train.data.notes import GIVES_TARGET_AWAY
from pulsecrete_train.data.samples import Samples

_FEWEST_ROWS = 10
_SAME_ORDER = 0.999
_CLOSE_ORDER = 0.95
_PROPORTIONAL = 0.3  # the ratio's spread over the target's, in logarithms


def refuse_leaks(samples: Samples, trusted: tuple[str, ...] = ()) -> None:
    """Stop if an input that is not `trusted` gives the target away."""
    leaks = [
        name
        for name, values in zip(samples.names, samples.features.T, strict=True)
        if name not in trusted and _gives_away(values, samples.measured)
    ]
    if leaks:
        raise InputError(GIVES_TARGET_AWAY(tuple(leaks)))


def _gives_away(values: Floats, target: Floats) -> bool:
    """Correlation alone is no sign: within one laboratory, velocity ranks strength as well.

    A strength in another unit or specimen shape is also proportional to the target.
    """
    known = np.isfinite(values)
    values, target = values[known], target[known]
    if len(values) < _FEWEST_ROWS or np.ptp(values) == 0 or np.ptp(target) == 0:
        return False
    order = abs(spearmanr(values, target).statistic)
    if order >= _SAME_ORDER:
        return True
    positive = values > 0
    if order < _CLOSE_ORDER or positive.sum() < _FEWEST_ROWS:
        return False
    logs = np.log(target[positive])
    return bool(np.std(np.log(values[positive]) - logs) < _PROPORTIONAL * np.std(logs))
