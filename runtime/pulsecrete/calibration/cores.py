"""Take cores, and a survey's locations, from a table's readings."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pulsecrete.calibration.record import Core, Cores
from pulsecrete.columns import LOCATION, MEASURED, REGION, Column, label
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.rules import is_possible_defect
from pulsecrete.standards.assessment import Location
from pulsecrete.tasks import VELOCITY, Task
from pulsecrete.units import squash

_EXCLUSION = label("exclusion_reason")
_LENGTH = Column(
    "core_length_mm", "mm", "core length", (20, 700), aliases="core length, core height"
)
_DIAMETER = Column(
    "core_diameter_mm",
    "mm",
    "core diameter",
    (20, 350),
    aliases="core diameter, core dia, diameter",
)
_REBOUND = Column(
    "rebound",
    description="rebound number",
    limits=(5, 100),
    aliases="rebound number, rebound no, rn",
    changes_strength=False,
)
CORE_COLUMNS = (MEASURED, _LENGTH, _DIAMETER, _REBOUND, LOCATION, REGION)
SURVEY_COLUMNS = (LOCATION, REGION, _EXCLUSION)


def take_cores(
    readings: Readings,
    task: Task,
    places: Sequence[str],
    basis: str | None,
    rule: str,
    region: str | None = None,
) -> Cores:
    """The cores of one region. A core that cannot be used stops the work, as it may be the weakest.

    `places` names each row, for cores with no location.
    """
    regions = readings.texts.get(REGION.name, [region or ""] * readings.size)
    found = {squash(name): name for name in regions}
    if region is None and len(found) > 1:
        raise InputError(
            f"A calibration is for one region, and the cores are from {sorted(found.values())}. "
            "Choose one with --region."
        )
    rows = [
        row for row, name in enumerate(regions) if region is None or squash(name) == squash(region)
    ]
    if not rows:
        raise InputError(f"There is no core{f' in region {region!r}' if region else ''}.")
    problems, names = readings.problems(), _names(readings, places)
    input_names = [column.name for column in task.inputs]
    features = readings.features(input_names)
    given = [(column, readings.column(column.name)) for column in CORE_COLUMNS if column.is_number]
    cores = []
    for row in rows:
        for column, values in given:
            low, high = column.limits
            if values[row] < low or values[row] > high:
                why = f"{column.name} is {values[row]:g}, outside {low:g} to {high:g} {column.unit}"
                problems.setdefault(row, []).append(why.strip())
        measured, *others = (None if math.isnan(v[row]) else float(v[row]) for _, v in given)
        if row in problems or measured is None:
            why = "; ".join(problems.get(row, [f"{MEASURED.name} is empty"]))
            raise InputError(f"The core at {places[row]} cannot be used: {why}.")
        inputs = zip(input_names, features[row].tolist(), strict=True)
        cores.append(
            Core(names[row], {n: v for n, v in inputs if not math.isnan(v)}, measured, *others)
        )
    return Cores(regions[rows[0]], basis, rule, tuple(cores))


def take_survey(
    readings: Readings, places: Sequence[str], cores: Cores, exclusions: Mapping[str, str]
) -> list[Location]:
    """The survey's locations in the cores' region. `exclusions` gives reasons, by location."""
    names = _names(readings, places)
    for name, reason in exclusions.items():
        if name not in names or not reason.strip():
            raise InputError(
                f"Cannot exclude {name!r}: name a location of the survey, and a reason."
            )
    velocity, problems = readings.column(VELOCITY.name), readings.problems()
    same_region, same_way = in_region(readings, cores), same_transmission(readings, cores)
    recorded = readings.texts.get(_EXCLUSION.name, [""] * readings.size)
    defect = is_possible_defect(velocity)
    locations = []
    for row in np.flatnonzero(same_region & (same_way | defect)).tolist():
        usable = row not in problems and VELOCITY.limits[0] <= velocity[row] <= VELOCITY.limits[1]
        reason = exclusions.get(names[row], recorded[row])
        locations.append(
            Location(names[row], velocity[row] if usable else None, bool(defect[row]), reason)
        )
    if not locations:
        raise InputError(
            "The survey has no reading in the cores' region "
            f"({cores.region or 'they name none'}) with their kind of transmission."
        )
    return locations


def in_region(readings: Readings, cores: Cores) -> np.ndarray:
    """Which rows are of the cores' concrete. A table with no region column is taken to be."""
    regions = readings.texts.get(REGION.name)
    if regions is None:
        return np.ones(readings.size, dtype=bool)
    matching = {name for name in set(regions) if squash(name) == squash(cores.region)}
    return np.array([name in matching for name in regions], dtype=bool)


def same_transmission(readings: Readings, cores: Cores) -> np.ndarray:
    """Which rows were read as the cores were. An empty cell counts as direct."""
    codes = readings.numbers.get("transmission")
    if codes is None:
        return np.ones(readings.size, dtype=bool)
    return np.nan_to_num(codes) == cores.rows[0].inputs.get("transmission", 0)


def _names(readings: Readings, places: Sequence[str]) -> list[str]:
    given = readings.texts.get(LOCATION.name, places)
    return [name or place for name, place in zip(given, places, strict=True)]
