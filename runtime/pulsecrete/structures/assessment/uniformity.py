"""How much the readings vary, within an element or a region."""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.groups import Groups


class Uniformity(NamedTuple):
    """Of the places that count. A figure that takes more of them is NaN."""

    element: str
    locations: int
    mean_velocity_m_s: float
    velocity_sd_m_s: float
    velocity_cov_pct: float
    lowest_velocity_m_s: float
    mean_rebound: float
    rebound_sd: float
    lowest_rebound: float


def uniformity(
    names: list[str], groups: Groups, velocity: Floats, rebound: Floats
) -> list[Uniformity]:
    """For each named group. Both readings are NaN at a place that does not count."""
    counts = groups.total(~np.isnan(velocity) | ~np.isnan(rebound))
    mean, sd, lowest = _statistics(groups, velocity)
    columns = (counts, mean, sd, 100 * sd / mean, lowest, *_statistics(groups, rebound))
    return list(map(Uniformity, names, *(column.tolist() for column in columns)))


def _statistics(groups: Groups, readings: Floats) -> tuple[Floats, Floats, Floats]:
    """Each group's mean, standard deviation and lowest reading."""
    counts, mean = groups.total(~np.isnan(readings)), groups.mean(readings)
    with np.errstate(all="ignore"):
        variance = groups.mean((readings - groups.to_rows(mean)) ** 2) * counts / (counts - 1)
    return mean, np.sqrt(variance), groups.lowest(readings)
