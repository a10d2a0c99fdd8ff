"""SonReb: strength from velocity and rebound number together. EN 13791 has no such procedure."""

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Floats

FEWEST_CORES = 4


class SonReb(Struct, frozen=True):
    """Strength in MPa = a x velocity^b x rebound^c."""

    a: float
    b: float
    c: float
    velocity_unit: str
    cores: int
    log_sd: float


def fit_sonreb(km_s: Floats, rebound: Floats, strengths: Floats) -> SonReb | None:
    """Least squares in logarithms, or None if the cores cannot fix three coefficients."""
    if len(km_s) < FEWEST_CORES:
        return None
    design = np.column_stack([np.ones(len(km_s)), np.log(km_s), np.log(rebound)])
    (log_a, b, c), squares, rank, _ = np.linalg.lstsq(design, np.log(strengths), rcond=1e-8)
    if rank < 3 or abs(log_a) > 100:
        return None
    sd = np.sqrt(squares[0] / (len(km_s) - 3))
    return SonReb(float(np.exp(log_a)), float(b), float(c), "km/s", len(km_s), float(sd))
