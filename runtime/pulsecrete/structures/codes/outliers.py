"""Grubbs's test for outliers."""

import math

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.structures.codes.student import t_quantile


def grubbs_limit(count: int, level: float) -> float:
    t = t_quantile(1 - level / (2 * count), count - 2)
    return (count - 1) / math.sqrt(count) * math.sqrt(t**2 / (count - 2 + t**2))


def grubbs_outliers(strengths: Floats, level: float, passes: int) -> list[int]:
    """The positions of the strengths that the test flags, one in each pass at most."""
    kept = list(range(len(strengths)))
    flagged: list[int] = []
    while len(flagged) < passes and len(kept) > 3 and np.ptp(strengths[kept]) > 1e-9:
        distances = np.abs(strengths[kept] - strengths[kept].mean()) / strengths[kept].std(ddof=1)
        if distances.max() <= grubbs_limit(len(kept), level):
            break
        flagged.append(kept.pop(int(distances.argmax())))
    return flagged
