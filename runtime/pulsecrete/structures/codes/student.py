"""Student's t for whole degrees of freedom. scipy would double the runtime's size."""

import math
from functools import lru_cache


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
