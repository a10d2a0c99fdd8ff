"""Characteristic in-situ strength, following the method of EN 13791:2019.

The rules for cores alone come from a second-hand source. Those for a calibrated indirect test,
and the level of the outlier test, are unconfirmed.
"""

import math

import numpy as np
from msgspec import Struct

from pulsecrete.arrays import Floats
from pulsecrete.standards.student import t_quantile

FEWEST_CORES, FEWEST_SMALL_CORES = 8, 12
LARGE_DIAMETER_MM, SMALL_DIAMETER_MM = 75, 50
MOST_EXTRAPOLATION_MPA = 4.0
_LEAST_VARIATION = 0.08
_LEAST_LINE_SD_MPA = 2.0
_K = {math.inf: 1.64, 30: 1.73, 20: 1.76, 16: 1.81, 12: 1.87, 10: 1.92, 8: 2.00}
_GRUBBS_LEVEL, _GRUBBS_PASSES = 0.01, 2


class Line(Struct, frozen=True):
    """Strength in MPa = intercept + slope x velocity in km/s, by least squares on the cores."""

    intercept: float
    slope: float
    pairs: int
    residual_sd: float  # at least 2 MPa
    mean_km_s: float
    squares_km_s: float

    def strength(self, km_s: Floats) -> Floats:
        return self.intercept + self.slope * km_s

    def lower_bound(self, km_s: Floats) -> Floats:
        """The 5% bound at single locations."""
        leverage = 1 / self.pairs + (km_s - self.mean_km_s) ** 2 / self.squares_km_s
        reach = t_quantile(0.95, self.pairs - 2) * self.residual_sd
        return self.strength(km_s) - reach * np.sqrt(1 + leverage)


class Characteristic(Struct, frozen=True):
    """fck,is = min(mean - k x sd, lowest + margin), on a 2:1 core."""

    strength_mpa: float
    mean_mpa: float
    sd_mpa: float
    effective_count: float
    k: float
    lowest_mpa: float


def fit_line(km_s: Floats, strengths: Floats) -> Line:
    """Needs three pairs or more, at two velocities or more."""
    offsets = km_s - km_s.mean()
    slope = float(offsets @ strengths / (offsets @ offsets))
    residuals = strengths - strengths.mean() - slope * offsets
    sd = max(math.sqrt(residuals @ residuals / (len(km_s) - 2)), _LEAST_LINE_SD_MPA)
    intercept = float(strengths.mean() - slope * km_s.mean())
    return Line(intercept, slope, len(km_s), sd, float(km_s.mean()), float(offsets @ offsets))


def from_cores(strengths: Floats) -> Characteristic:
    sd = max(strengths.std(ddof=1), _LEAST_VARIATION * strengths.mean())
    return _characteristic(strengths.mean(), sd, len(strengths), len(strengths), strengths.min())


def from_line(line: Line, survey_km_s: Floats, core_strengths: Floats) -> Characteristic:
    """From the line's estimates at all the survey's locations."""
    estimates = line.strength(survey_km_s)
    between, within = estimates.var(ddof=1), line.residual_sd**2
    count = (within + between) ** 2 / (
        within**2 / (line.pairs - 2) + between**2 / (len(estimates) - 1)
    )
    lowest = min(estimates.min(), core_strengths.min())
    return _characteristic(
        estimates.mean(), math.sqrt(within + between), count, round(count + 1), lowest
    )


def k_factor(count: int) -> float:
    """The table, interpolated in 1/n; below it, the formula that the table follows."""
    if count < FEWEST_CORES:
        return t_quantile(0.95, count - 1) * math.sqrt(1 + 1 / count)
    return float(np.interp(1 / count, [1 / n for n in _K], list(_K.values())))


def grubbs_limit(count: int) -> float:
    t = t_quantile(1 - _GRUBBS_LEVEL / (2 * count), count - 2)
    return (count - 1) / math.sqrt(count) * math.sqrt(t**2 / (count - 2 + t**2))


def grubbs_outliers(strengths: Floats) -> list[int]:
    """The positions of the cores that Grubbs's test flags."""
    kept, flagged = list(range(len(strengths))), list[int]()
    while len(flagged) < _GRUBBS_PASSES and len(kept) > 3 and np.ptp(strengths[kept]):
        distances = np.abs(strengths[kept] - strengths[kept].mean()) / strengths[kept].std(ddof=1)
        if distances.max() <= grubbs_limit(len(kept)):
            break
        flagged.append(kept.pop(int(distances.argmax())))
    return flagged


def _characteristic(
    mean: float, sd: float, effective: float, count: int, lowest: float
) -> Characteristic:
    k = k_factor(count)
    margin = 1 + sum(bool(lowest >= edge) for edge in (12, 16, 20))
    strength = min(mean - k * sd, lowest + margin)
    return Characteristic(*map(float, (strength, mean, sd, effective, k, lowest)))
