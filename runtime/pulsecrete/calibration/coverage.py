"""Which of several sites calibrates each row."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.base import Calibration
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimates
from pulsecrete.core.places import region_key
from pulsecrete.core.readings import Readings


def covering(sites: Sequence[Calibration], readings: Readings) -> Ints:
    """The position of the site that covers each row, or -1."""
    own = [(region_key(site.results.region), site.transmission) for site in sites]
    if len(set(own)) < len(own):
        raise InputError("Two calibrations are for one region and transmission. Give one of them.")
    found = np.full(readings.size, -1)
    of_region = np.array([region for region, _ in own])
    # Two sites of a region both cover a rebound number alone. That with more results comes last.
    for index in sorted(range(len(sites)), key=lambda i: (len(sites[i].used), -own[i][1])):
        covered = sites[index].covers(readings)
        earlier = np.unique(found[covered & (found >= 0)])
        if (of_region[earlier] != of_region[index]).any():
            regions = ", ".join(repr(each.results.region) for each in sites)
            raise InputError(
                f"The calibrations are for {regions}, so each row must name its region."
            )
        found[covered] = index
    return found


def apply_sites(
    sites: Sequence[Calibration], readings: Readings, features: Floats, estimates: Estimates
) -> None:
    """Calibrate, in place, each row by the site that covers it."""
    site_of_row, scored = covering(sites, readings), estimates.scored
    estimates.basis = ", ".join(dict.fromkeys(site.basis for site in sites))
    sites[0].mark_uncovered(sites, estimates, np.flatnonzero(scored & (site_of_row < 0)))
    for index, site in enumerate(sites):
        site.estimate(readings, features, estimates, np.flatnonzero(site_of_row == index))
