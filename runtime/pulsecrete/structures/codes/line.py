"""Least squares through the cores: the site line on one test, and SonReb on both."""

import math

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Floats
from pulsecrete.core.scale import Scale
from pulsecrete.core.tasks.indirect import PULSE_TEST, IndirectTest
from pulsecrete.structures.codes.student import t_quantile

LEAST_SD_MPA = 2.0
FEWEST_FOR_SONREB = 4


class Line(Struct, frozen=True):
    """Strength in MPa = intercept + slope x reading: a velocity in km/s, or a rebound number."""

    intercept: float
    slope: float
    pairs: int
    residual_sd: float  # at least LEAST_SD_MPA
    mean_reading: float
    sum_of_squares: float  # of the readings, about their mean
    test: str = PULSE_TEST.name

    def strength(self, readings: Floats) -> Floats:
        return self.intercept + self.slope * readings

    def lower_bound(self, readings: Floats) -> Floats:
        """The 5% bound at single places."""
        leverage = 1 / self.pairs + (readings - self.mean_reading) ** 2 / self.sum_of_squares
        reach = t_quantile(0.95, self.pairs - 2) * self.residual_sd
        return self.strength(readings) - reach * np.sqrt(1 + leverage)


def fit_line(readings: Floats, strengths: Floats, test: IndirectTest = PULSE_TEST) -> Line | None:
    """None without three pairs, at two readings or more."""
    if len(readings) < 3 or np.ptp(readings) < 1e-6:
        return None
    mean = float(readings.mean())
    offsets = readings - mean
    slope = float(offsets @ strengths / (offsets @ offsets))
    residuals = strengths - strengths.mean() - slope * offsets
    sd = max(math.sqrt(residuals @ residuals / (len(readings) - 2)), LEAST_SD_MPA)
    intercept = float(strengths.mean() - slope * mean)
    return Line(intercept, slope, len(readings), sd, mean, float(offsets @ offsets), test.name)


class SonReb(Struct, frozen=True):
    """Strength in MPa = a x velocity^b x rebound^c. EN 13791 has no such procedure."""

    a: float
    b: float
    c: float
    velocity_unit: str
    cores: int
    log_sd: float

    def coefficient(self, scale: Scale) -> float:
        """`a`, for a strength and a velocity in the scale's units."""
        return float(scale.value(self.a) * scale.unit_for(self.velocity_unit).factor ** self.b)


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
