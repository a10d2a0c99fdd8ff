"""Which of several sites calibrates each row."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration import notes
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimates
from pulsecrete.core.places import region_key
from pulsecrete.core.readings import Readings
from pulsecrete.plants import notes as plant_notes
from pulsecrete.structures.site import Site


def covering(sites: Sequence[Site], readings: Readings) -> Ints:
    """The position of the site that covers each row, or -1."""
    own = [(region_key(site.cores.region), site.cores.kind) for site in sites]
    if len(set(own)) < len(own):
        raise InputError("Two calibrations are for one region and transmission. Give one of them.")
    found = np.full(readings.size, -1)
    for index, site in enumerate(sites):
        covered = site.covers(readings)
        if (found[covered] >= 0).any():
            regions = ", ".join(repr(each.cores.region) for each in sites)
            raise InputError(
                f"The calibrations are for {regions}, so each row must name its region."
            )
        found[covered] = index
    return found


def apply_sites(
    sites: Sequence[Site], readings: Readings, features: Floats, estimates: Estimates
) -> None:
    """Calibrate, in place, each scored row by the site that covers it."""
    site_of_row, scored = covering(sites, readings), estimates.scored
    calibrated = tuple((site.cores.region, site.cores.transmission) for site in sites)
    uncovered = np.flatnonzero(scored & (site_of_row < 0))
    estimates.basis = ", ".join(dict.fromkeys(site.basis for site in sites))
    if sites[0].plant:
        _take_basis(sites, estimates)
        estimates.add_note(uncovered.tolist(), plant_notes.OfAnotherRegion(calibrated))
    else:
        estimates.add_note(uncovered.tolist(), notes.NotCovered(calibrated))
    for index, site in enumerate(sites):
        site.apply(features, estimates, np.flatnonzero(scored & (site_of_row == index)))


def _take_basis(plants: Sequence[Site], estimates: Estimates) -> None:
    """Bring every row to the plants' basis, as a row that none covers stands beside theirs."""
    if len({plant.basis for plant in plants}) > 1:
        raise InputError(plant_notes.SEVERAL_BASES())
    for numbers in (estimates.strength_mpa, estimates.lower_mpa, estimates.upper_mpa):
        numbers *= plants[0].shape_factor
