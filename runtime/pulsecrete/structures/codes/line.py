"""Least squares through the cores: the site line on velocity, and SonReb with rebound too."""

import math

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Floats
from pulsecrete.structures.codes.student import t_quantile

LEAST_SD_MPA = 2.0
FEWEST_FOR_SONREB = 4


class Line(Struct, frozen=True):
    """Strength in MPa = intercept + slope x velocity in km/s."""

    intercept: float
    slope: float
    pairs: int
    residual_sd: float  # at least LEAST_SD_MPA
    mean_km_s: float
    squares_km_s: float

    def strength(self, km_s: Floats) -> Floats:
        return self.intercept + self.slope * km_s

    def lower_bound(self, km_s: Floats) -> Floats:
        """The 5% bound at single places."""
        leverage = 1 / self.pairs + (km_s - self.mean_km_s) ** 2 / self.squares_km_s
        reach = t_quantile(0.95, self.pairs - 2) * self.residual_sd
        return self.strength(km_s) - reach * np.sqrt(1 + leverage)


def fit_line(km_s: Floats, strengths: Floats) -> Line | None:
    """None without three pairs, at two velocities or more."""
    if len(km_s) < 3 or np.ptp(km_s) < 1e-6:
        return None
    offsets = km_s - km_s.mean()
    slope = float(offsets @ strengths / (offsets @ offsets))
    residuals = strengths - strengths.mean() - slope * offsets
    sd = max(math.sqrt(residuals @ residuals / (len(km_s) - 2)), LEAST_SD_MPA)
    intercept = float(strengths.mean() - slope * km_s.mean())
    return Line(intercept, slope, len(km_s), sd, float(km_s.mean()), float(offsets @ offsets))


class SonReb(Struct, frozen=True):
    """Strength in MPa = a x velocity^b x rebound^c. EN 13791 has no such procedure."""

    a: float
    b: float
    c: float
    velocity_unit: str
    cores: int
    log_sd: float


def fit_sonreb(km_s: Floats, rebound: Floats, strengths: Floats) -> SonReb | None:
    """Least squares in logarithms, or None if the cores cannot fix three coefficients."""
    if len(km_s) < FEWEST_FOR_SONREB:
        return None
    design = np.column_stack([np.ones(len(km_s)), np.log(km_s), np.log(rebound)])
    (log_a, b, c), squares, rank, _ = np.linalg.lstsq(design, np.log(strengths), rcond=1e-8)
    if rank < 3 or abs(log_a) > 100:
        return None
    sd = np.sqrt(squares[0] / (len(km_s) - 3))
    return SonReb(float(np.exp(log_a)), float(b), float(c), "km/s", len(km_s), float(sd))
