"""How evenly the velocity runs through a region and its elements."""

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


def uniformity(names: list[str], groups: Groups, velocity: Floats) -> list[Uniformity]:
    """For each named group. `velocity` is NaN at a place that does not count."""
    counts = groups.total(~np.isnan(velocity))
    mean = groups.mean(velocity)
    with np.errstate(all="ignore"):
        variance = groups.mean((velocity - groups.to_rows(mean)) ** 2) * counts / (counts - 1)
    sd = np.sqrt(variance)
    columns = (counts, mean, sd, 100 * sd / mean, groups.lowest(velocity))
    return list(map(Uniformity, names, *(column.tolist() for column in columns)))
