"""What each task derives from its helper columns, refuses, or cautions about."""

import re
from collections.abc import Collection

import numpy as np

from pulsecrete.arrays import Flags, Floats
from pulsecrete.envelope import span
from pulsecrete.readings import Readings
from pulsecrete.tasks import UPV, VELOCITY, Task

# Covers a velocity rounded to 0.1 km/s, and the 1% to which a path is measured.
_VELOCITY_AGREEMENT = 0.02
_USUAL_VELOCITY = (2000, 5500)
_SLOWEST_READING = 10  # below this, a value is in km/s
_TIMING = tuple(c for c in UPV.helpers if c.name in ("path_mm", "time_us", "zero_offset_us"))
_LIGHTWEIGHT = r"(?i)light|\blw(a|c|ac)?\b|\blc ?\d|aerated|foam|\baac\b"

# An input, and the columns from which it can be derived instead.
_SUBSTITUTES = {"velocity_m_s": ("path_mm", "time_us"), "segregation_index": ("specimen",)}


def missing_columns(task: Task, found: Collection[str]) -> list[str]:
    """The required inputs that the found columns neither hold nor can derive, in words."""
    helpers = {column.name for column in task.helpers}
    missing = []
    for column in task.inputs:
        if column.empty != "required" or column.name in found:
            continue
        substitutes = _SUBSTITUTES.get(column.name, ())
        if not substitutes or not helpers.issuperset(substitutes):
            missing.append(column.name)
        elif not all(name in found for name in substitutes):
            missing.append(f"{column.name} (or {' and '.join(substitutes)})")
    return missing


def needs_all_rows(found: Collection[str]) -> bool:
    """Whether a row's inputs depend on other rows, so that the table cannot be read in parts."""
    return "specimen" in found


def apply_rules(task: Task, readings: Readings) -> None:
    """Complete and check the readings in place."""
    if task.name == "upv":
        _derive_velocity(readings)
        _refuse_other_concrete(readings)
        _caution_on_path(readings)
        _caution_on_velocity(readings)
    elif task.name == "lwac":
        _derive_segregation(readings)


def _derive_velocity(readings: Readings) -> None:
    if not any(column.name in readings.numbers for column in _TIMING):
        return
    given = readings.column("velocity_m_s")
    needed = np.isnan(given)
    path, time, offset = timing = [readings.column(column.name) for column in _TIMING]
    for column, values in zip(_TIMING, timing, strict=True):
        # Beside a velocity, an unreadable "time" is most likely the time of day.
        unreadable = readings.unreadable.get(column.name, {})
        readings.unreadable[column.name] = {r: why for r, why in unreadable.items() if needed[r]}
        low, high = column.limits
        for row in np.flatnonzero(needed & ((values < low) | (values > high))).tolist():
            readings.faults[row].append(
                f"{column.name} is {values[row]:g}, outside the limits of "
                f"{span(column.limits, column.unit)}: check the value and its unit"
            )
    with np.errstate(all="ignore"):
        derived = 1000 * path / (time - np.nan_to_num(offset))
        disagrees = np.abs(derived - given) > _VELOCITY_AGREEMENT * np.abs(given)
    for row in np.flatnonzero(disagrees).tolist():
        readings.faults[row].append(
            f"velocity_m_s is {given[row]:g}, but path_mm and time_us give {derived[row]:.0f}: "
            "correct one of them"
        )
    readings.numbers["velocity_m_s"] = np.where(needed, derived, given)


def _refuse_other_concrete(readings: Readings) -> None:
    kinds = readings.texts.get("concrete_type", ())
    advice = {}
    for kind in set(kinds):
        if re.search(_LIGHTWEIGHT, kind):
            advice[kind] = "train an lwac model for lightweight concrete"
        elif "heavy" in kind.lower():
            advice[kind] = "test cores instead"
    for row, kind in enumerate(kinds if advice else ()):
        if kind in advice:
            readings.faults[row].append(
                f"concrete_type is {kind!r}, and upv models are for normal-weight concrete: "
                f"{advice[kind]}"
            )


def _caution_on_path(readings: Readings) -> None:
    path = readings.numbers.get("path_mm")
    if path is None:
        return
    shortest = np.where(readings.column("max_aggregate_mm") > 20, 150, 100)
    for row in np.flatnonzero(path < shortest).tolist():
        readings.cautions[row].append(
            f"short path: path_mm is {path[row]:g}, and at least {shortest[row]} mm is advised"
        )


def is_possible_defect(velocity: Floats) -> Flags:
    """Whether each reading is too low for sound concrete, and too high to be a slip of units."""
    # Instruments show zero when no pulse gets through.
    return (velocity == 0) | ((velocity >= _SLOWEST_READING) & (velocity < _USUAL_VELOCITY[0]))


def _caution_on_velocity(readings: Readings) -> None:
    velocity = readings.column("velocity_m_s")
    low, high = _USUAL_VELOCITY
    for row in ((velocity < low) | (velocity > high)).nonzero()[0].tolist():
        unusual = f"velocity_m_s is {velocity[row]:g}, outside the usual {low} to {high} m/s"
        if is_possible_defect(velocity[row]):
            advice = "possible defect, so examine this location"
        elif high < velocity[row] <= VELOCITY.limits[1]:
            advice = "look for steel near the path"
        else:
            continue
        readings.cautions[row].append(f"{unusual} (an unconfirmed rule): {advice}")


def _derive_segregation(readings: Readings) -> None:
    """A segment's velocity over the mean of its specimen's segments."""
    specimens = readings.texts.get("specimen")
    if specimens is None:
        return
    given, velocity = readings.column("segregation_index"), readings.column("velocity_m_s")
    names, specimen = np.unique(np.array(specimens, dtype=str), return_inverse=True)
    segments = np.bincount(specimen)
    # One bad segment would shift the index of all the others.
    plausible = np.where(velocity >= VELOCITY.limits[0], velocity, np.nan)
    plausible[velocity > VELOCITY.limits[1]] = np.nan
    mean = np.bincount(specimen, plausible) / segments
    mean[(segments < 2) | (names == "")] = np.nan
    index = np.where(np.isnan(given), velocity / mean[specimen], given)
    for row in np.flatnonzero(np.isnan(index)).tolist():
        readings.faults[row].append(
            f"segregation_index cannot be derived for specimen {specimens[row]!r}: "
            "it needs two or more segments, each with a plausible velocity_m_s"
        )
    readings.numbers["segregation_index"] = index
