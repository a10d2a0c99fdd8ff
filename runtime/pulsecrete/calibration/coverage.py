"""Which readings a set of cores speaks for."""

from collections.abc import Mapping, Sequence

import numpy as np

from pulsecrete.arrays import Flags
from pulsecrete.calibration.record import Cores
from pulsecrete.columns import LOCATION, REGION, label
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.rules import is_possible_defect
from pulsecrete.standards.assessment import Location
from pulsecrete.tasks import VELOCITY

_EXCLUSION = label("exclusion_reason")
SURVEY_COLUMNS = (LOCATION, REGION, _EXCLUSION)
_NOT_EXCLUDED = {"", "no", "n", "false", "0", "ok", "included"}
_NO_REASON = {"yes", "y", "true", "1", "x"}


def region_key(name: str) -> str:
    """Case and spacing do not tell regions apart. Signs do: "Level -1" is not "Level 1"."""
    return " ".join(name.casefold().split())


def row_names(readings: Readings, places: Sequence[str]) -> list[str]:
    """Each row's location, or else its place in the table."""
    given = readings.texts.get(LOCATION.name, places)
    return [name or place for name, place in zip(given, places, strict=True)]


def in_region(readings: Readings, region: str) -> Flags:
    """Which rows are of a region. A table with no region column is taken to be."""
    regions = readings.texts.get(REGION.name)
    if regions is None:
        return np.ones(readings.size, dtype=bool)
    matching = {name for name in set(regions) if region_key(name) == region_key(region)}
    return np.array([name in matching for name in regions], dtype=bool)


def same_transmission(readings: Readings, cores: Cores) -> Flags:
    """Which rows were read as the cores were. A reading that does not say counts as direct."""
    return np.nan_to_num(readings.column("transmission")) == cores.rows[0].inputs.get(
        "transmission", 0
    )


def take_survey(
    readings: Readings, places: Sequence[str], cores: Cores, exclusions: Mapping[str, str]
) -> tuple[Location, ...]:
    """The survey's locations in the cores' region. `exclusions` gives reasons, by location.

    A defect or an unusable reading counts wherever it may be of that region, however it was read.
    """
    names = row_names(readings, places)
    for name, reason in exclusions.items():
        if name not in names or reason.strip().lower() in _NOT_EXCLUDED:
            raise InputError(
                f"Cannot exclude {name!r}: name a location of the survey, and a reason."
            )
    velocity = readings.column(VELOCITY.name)
    usable = (velocity >= VELOCITY.limits[0]) & (velocity <= VELOCITY.limits[1])
    usable[list(readings.problems())] = False
    defect, ours = is_possible_defect(velocity), in_region(readings, cores.region)
    covered = ours & same_transmission(readings, cores)
    if not covered.any():
        raise InputError(
            "The survey has no reading in the cores' region "
            f"({cores.region or 'they name none'}) with their kind of transmission."
        )
    doubtful = (defect | ~usable) & (ours | in_region(readings, ""))
    recorded = readings.texts.get(_EXCLUSION.name, [""] * readings.size)
    locations = []
    for row in np.flatnonzero(covered | doubtful).tolist():
        reason = exclusions.get(names[row], recorded[row]).strip()
        if reason.lower() in _NO_REASON:
            raise InputError(f"Say why {names[row]} is excluded: {reason!r} is no reason.")
        found = float(velocity[row]) if usable[row] else None
        excluded = "" if reason.lower() in _NOT_EXCLUDED else reason
        locations.append(Location(names[row], found, bool(defect[row]), excluded))
    return tuple(locations)
