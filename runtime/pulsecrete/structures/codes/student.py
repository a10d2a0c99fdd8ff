"""Student's t for whole degrees of freedom, and Grubbs's test for outliers, which rests on it."""

import math
from functools import lru_cache

import numpy as np

from pulsecrete.core.arrays import Floats


# scipy has this too, but would double the runtime's size.
@lru_cache(maxsize=256)
def t_quantile(probability: float, freedom: int) -> float:
    """The upper quantile, by bisection on the angle whose tangent is t over sqrt(freedom)."""
    low, high = 0.0, math.pi / 2
    for _ in range(48):
        angle = (low + high) / 2
        if _central_share(angle, freedom) < 2 * probability - 1:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(low)


def _central_share(angle: float, freedom: int) -> float:
    """The probability between -t and t, which is a finite series in the angle's cosine."""
    cosine, odd = math.cos(angle), freedom % 2
    term, total = cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total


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
