"""What one pulse-velocity reading gives, and when it is refused or calls for caution."""

from typing import Any

import numpy as np

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.columns import MAX_AGGREGATE
from pulsecrete.core.notes import Template
from pulsecrete.core.readings import EMPTY_CELL, Readings
from pulsecrete.core.tasks.pulse import PATH, STEEL, TIME, VELOCITY, ZERO_OFFSET
from pulsecrete.core.tasks.rebound import REBOUND

USUAL_VELOCITY = (2000, 5500)
# As arrays, which numpy compares with in half the time.
_SLOWEST_USUAL, _FASTEST_USUAL = (np.array(float(edge)) for edge in USUAL_VELOCITY)
# Covers a velocity rounded to 0.1 km/s, and the 1% to which a path is measured.
_VELOCITY_AGREEMENT = 0.02
_SLOWEST_READING = 10  # below this, a value is in km/s
_TIMING = (PATH, TIME, ZERO_OFFSET)
_TIMING_NAMES = tuple(column.name for column in _TIMING)
VELOCITIES_DISAGREE = Template(
    "velocities_disagree",
    "stated_m_s derived_m_s",
    "{stated_m_s:reading velocity_m_s}, but {@path_mm} and {@time_us} give {derived_m_s:.0f}",
    advice="correct one of them",
)
SHORT_PATH = Template(
    "short_path",
    "path_mm advised_mm",
    "short path: {path_mm:reading column}, and at least {advised_mm} mm is advised",
    column=PATH.name,
)
_USUAL: dict[str, Any] = {"column": VELOCITY.name, "usual": USUAL_VELOCITY}
_UNUSUAL = "{velocity_m_s:reading column}, outside the usual {usual:span m/s}"
TOO_SLOW = Template(
    "too_slow",
    "velocity_m_s",
    f"possible defect: {_UNUSUAL}",
    "examine this place (that range is unconfirmed)",
    **_USUAL,
)
TOO_FAST = Template(
    "too_fast",
    "velocity_m_s",
    _UNUSUAL,
    "look for steel near the path (that range is unconfirmed)",
    **_USUAL,
)
STEEL_NEARBY = Template(
    "steel_nearby", "", "steel near the path raises the velocity, which is not corrected"
)


def net_times(readings: Readings) -> Floats:
    """Each row's transit time, less its zero offset."""
    return readings.column(TIME.name) - np.nan_to_num(readings.column(ZERO_OFFSET.name))


def velocity_over(path_mm: Any, net_time_us: Any) -> Any:
    """In m/s, of arrays or of the export's symbols."""
    return 1000 * path_mm / net_time_us


def derive_velocity(readings: Readings) -> None:
    """Path over time, where no velocity is stated. Where one is, the two must agree."""
    if readings.numbers.keys().isdisjoint(_TIMING_NAMES):
        return
    stated = readings.column(VELOCITY.name)
    needed = np.isnan(stated)
    for column in _TIMING:
        # Beside a velocity, an unreadable "time" is most likely the time of day.
        unreadable = readings.unreadable.get(column.name, {})
        readings.unreadable[column.name] = {
            row: note for row, note in unreadable.items() if needed[row]
        }
        readings.refuse_outside_limits(column, among=needed)
    with np.errstate(all="ignore"):
        derived = velocity_over(readings.column(PATH.name), net_times(readings))
        disagrees = np.abs(derived - stated) > _VELOCITY_AGREEMENT * np.abs(stated)
    for row in np.flatnonzero(disagrees).tolist():
        readings.faults[row].append(VELOCITIES_DISAGREE(float(stated[row]), float(derived[row])))
    readings.numbers[VELOCITY.name] = np.where(needed, derived, stated)


def refuse_time_without_path(readings: Readings) -> None:
    """A rebound number would otherwise stand alone for a place whose pulse may be slow."""
    if TIME.name not in readings.numbers or REBOUND.name not in readings.numbers:
        return
    velocity, path, time, rebound = (
        ~np.isnan(readings.column(column.name)) for column in (VELOCITY, PATH, TIME, REBOUND)
    )
    for row in np.flatnonzero(time & rebound & ~velocity & ~path).tolist():
        if row not in readings.faults and row not in readings.unreadable.get(PATH.name, {}):
            readings.faults[row].append(EMPTY_CELL(PATH.name))


def caution_on_path(readings: Readings) -> None:
    path = readings.numbers.get(PATH.name)
    if path is None:
        return
    advised = np.where(readings.column(MAX_AGGREGATE) > 20, 150, 100)
    for row in np.flatnonzero(path < advised).tolist():
        readings.cautions[row].append(SHORT_PATH(float(path[row]), int(advised[row])))


def is_too_slow(velocity: Floats) -> Flags:
    """Whether each reading is too low for sound concrete, and too high to be a slip of units."""
    # Instruments show zero when no pulse gets through.
    return (velocity == 0) | ((velocity >= _SLOWEST_READING) & (velocity < USUAL_VELOCITY[0]))


def caution_on_velocity(readings: Readings) -> None:
    velocity = readings.column(VELOCITY.name)
    for row in ((velocity < _SLOWEST_USUAL) | (velocity > _FASTEST_USUAL)).nonzero()[0].tolist():
        if is_too_slow(velocity[row]):
            readings.cautions[row].append(TOO_SLOW(round(velocity[row])))
        elif _FASTEST_USUAL < velocity[row] <= VELOCITY.limits[1]:
            readings.cautions[row].append(TOO_FAST(round(velocity[row])))


def caution_on_steel(readings: Readings) -> None:
    steel = readings.numbers.get(STEEL.name)
    if steel is None:
        return
    # Other words, such as a bar's size, describe the steel.
    steel[list(readings.unreadable.pop(STEEL.name, {}))] = 1
    for row in np.flatnonzero(steel == 1).tolist():
        readings.cautions[row].append(STEEL_NEARBY())
