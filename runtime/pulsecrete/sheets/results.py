"""Sheets of crushed specimens: a site's cores, or a plant's batches."""

import math
from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import BASIS, CORE_ID, MEASURED, REMARKS, SPECIMEN, shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Template
from pulsecrete.core.places import EXCLUSION, PLACE_COLUMNS, WITHDRAWAL, Place
from pulsecrete.core.readings import EMPTY_CELL, Readings
from pulsecrete.core.specimens import (
    CORE_DIAMETER,
    CORE_FACTOR,
    CORE_LENGTH,
    CORE_LOAD,
    CORE_RATIO,
    CUBE,
    REINFORCEMENT,
    SIZE_COLUMNS,
    SQUAT_RATIOS,
    Specimen,
    possible_factors,
)
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.rows import Sheet, row_places

SPECIMEN_COLUMNS = (MEASURED, *SIZE_COLUMNS, CORE_FACTOR)

_RATIO_ROUNDING = 0.101  # sheets give any 1:1 core's ratio as 1
RATIO_WITHOUT_DIAMETER = Template(
    "ratio_without_diameter",
    "core",
    "the core at {core} has a length/diameter ratio, and no diameter",
    advice="give its diameter too",
)
RATIO_CONTRADICTED = Template(
    "ratio_contradicted",
    "core stated ratio",
    "the core at {core} has a length/diameter ratio of {stated:g}, but its length and diameter "
    "give {ratio:.2f}",
    advice="correct one of them",
)
CUBE_CONTRADICTED = Template(
    "cube_contradicted",
    "core ratio",
    "the basis is cube, but the specimen at {core} has a length/diameter ratio of {ratio:.2f}, "
    "so its strength may or may not be converted already",
    advice="if it is as crushed, state no basis; if it is a cube's, leave the sizes out",
)
_OTHER_CORRECTIONS = 0.1  # a laboratory's factor may also allow for moisture, steel or drilling
_UNSIZED_FACTORS = (0.8, 1.0)
FACTOR_IMPLAUSIBLE = Template(
    "factor_implausible",
    "core factor least greatest",
    "the core at {core} has a factor of {factor:g}, where its shape allows {least:.2f} to "
    "{greatest:.2f}",
    advice="give the factor to a 2:1 core, and not to a cube",
)
_LOAD_TOLERANCE, _STRENGTH_ROUNDING_MPA = 0.03, 0.25  # a diameter may be the nominal one
LOAD_CONTRADICTED = Template(
    "load_contradicted",
    "stated_mpa from_load_mpa",
    "its strength is {stated_mpa:strength}, but its load and diameter give "
    "{from_load_mpa:strength}",
    advice="give the strength as crushed, before any factor, or correct the load",
)
LOAD_WITHOUT_DIAMETER = Template(
    "load_without_diameter", "", "it has a load, and no diameter", advice="give its diameter too"
)
RESULT_COLUMNS = (
    *PLACE_COLUMNS,
    SPECIMEN,
    CORE_ID,
    MEASURED,
    *SIZE_COLUMNS,
    BASIS,
    REINFORCEMENT,
    EXCLUSION,
    WITHDRAWAL,
    REMARKS,
)
UNUSABLE_CORE = Template(
    "unusable_core", "core faults", "the core at {core} cannot be used: {faults:joined}"
)


def sheet_basis(sheet: Sheet, stated: str | None) -> str | None:
    """The one that the user states, or that a basis column gives."""
    shapes = {shape_of(cell) or cell for cell in sheet.readings.text(BASIS.name) if cell}
    if stated:
        shapes.add(stated)
    if len(shapes) > 1:
        raise InputError(f"The strengths must share one basis, and are given {sorted(shapes)}.")
    refuse_cubes_of_other_sizes(sheet.readings, sheet.row_names, stated)
    return next(iter(shapes), None)


def take_loads(readings: Readings) -> None:
    """Turn loads into strengths, in place. A row whose load gives another strength has a fault."""
    if CORE_LOAD.name not in readings.numbers:
        return
    readings.refuse_outside_limits(CORE_LOAD)
    loads, stated = readings.numbers.pop(CORE_LOAD.name), readings.column(MEASURED.name)
    with np.errstate(all="ignore"):
        area_mm2 = np.pi / 4 * readings.column(CORE_DIAMETER.name) ** 2
        from_load = np.round(1000 * loads / area_mm2, 3)
        differs = np.abs(from_load - stated) > _LOAD_TOLERANCE * stated + _STRENGTH_ROUNDING_MPA
    for row in np.flatnonzero(differs).tolist():
        readings.faults[row].append(LOAD_CONTRADICTED(float(stated[row]), float(from_load[row])))
    for row in np.flatnonzero(~np.isnan(loads) & np.isnan(stated) & np.isnan(area_mm2)).tolist():
        readings.faults[row].append(LOAD_WITHOUT_DIAMETER())
    readings.numbers[MEASURED.name] = np.where(np.isnan(stated), from_load, stated)


def checked_specimens(
    readings: Readings, names: Sequence[str], refusal: Template = UNUSABLE_CORE
) -> list[Specimen]:
    """Each row's specimen. Raises InputError for a row with any fault."""
    for column in (*SPECIMEN_COLUMNS, REBOUND):
        readings.refuse_outside_limits(column)
    problems = readings.problems()
    for row in np.flatnonzero(np.isnan(readings.column(MEASURED.name))).tolist():
        problems.setdefault(row, [EMPTY_CELL(MEASURED.name)])
    if problems:
        row = min(problems)
        raise InputError(refusal(names[row], tuple(problems[row])))
    return specimens_of(readings, names)


def row_labels(sheet: Sheet) -> tuple[list[Place], list[str]]:
    """Each row's place, and its name for messages."""
    places, row_place = row_places(sheet.readings, sheet.row_names)
    of_rows = [places[index] for index in row_place.tolist()]
    return of_rows, list(map(_label, of_rows, sheet.row_names))


def _label(place: Place, row_name: str) -> str:
    return place.label if place.location == row_name else f"{place.label} ({row_name})"


def name_specimens(readings: Readings) -> None:
    """Take a `specimen` column for the laboratory's names of what it crushed."""
    if SPECIMEN.name in readings.texts:
        readings.texts.setdefault(CORE_ID.name, readings.texts.pop(SPECIMEN.name))


def stated_inputs(readings: Readings, row: int) -> dict[str, float]:
    sizes = [column.name for column in SPECIMEN_COLUMNS]
    return {name: value for name, value in readings.row(row).items() if name not in sizes}


def specimens_of(readings: Readings, names: Sequence[str]) -> list[Specimen]:
    """Each row's specimen, from its measured strength and SIZE_COLUMNS."""
    lengths, diameters = _sizes(readings)
    ratios = readings.column(CORE_RATIO.name)
    if differing := np.flatnonzero(np.abs(lengths / diameters - ratios) > _RATIO_ROUNDING).tolist():
        row = differing[0]
        found = float(ratios[row]), float(lengths[row] / diameters[row])
        raise InputError(RATIO_CONTRADICTED(names[row], *found))
    if lacking := np.flatnonzero(~np.isnan(ratios) & np.isnan(diameters)).tolist():
        raise InputError(RATIO_WITHOUT_DIAMETER(names[lacking[0]]))
    specimens = list(
        map(
            Specimen,
            names,
            readings.column(MEASURED.name).tolist(),
            map(_given, lengths.tolist()),
            map(_given, diameters.tolist()),
            readings.text(CORE_ID.name),
            readings.text(REMARKS.name),
            map(_given, readings.column(CORE_FACTOR.name).tolist()),
        )
    )
    for specimen in specimens:
        _refuse_implausible_factor(specimen)
    return specimens


def _refuse_implausible_factor(core: Specimen) -> None:
    if core.factor is None:
        return
    least, greatest = possible_factors(core.ratio) if core.ratio else _UNSIZED_FACTORS
    least, greatest = round(least - _OTHER_CORRECTIONS, 2), round(greatest + _OTHER_CORRECTIONS, 2)
    if not least <= core.factor <= greatest:
        raise InputError(FACTOR_IMPLAUSIBLE(core.name, core.factor, least, greatest))


def refuse_cubes_of_other_sizes(
    readings: Readings, names: Sequence[str], basis: str | None
) -> None:
    """A sheet's stated `basis` is for its rows with no size, or for all if each has one."""
    lengths, diameters = _sizes(readings)
    with np.errstate(all="ignore"):
        ratios = np.round(lengths / diameters, 6)
    is_cube = np.array([shape_of(cell) == CUBE for cell in readings.text(BASIS.name)], dtype=bool)
    is_cube |= basis == CUBE and not np.isnan(ratios).any()
    is_other = (ratios < SQUAT_RATIOS[0]) | (ratios > SQUAT_RATIOS[1])
    if rows := np.flatnonzero(is_cube & is_other).tolist():
        raise InputError(CUBE_CONTRADICTED(names[rows[0]], float(ratios[rows[0]])))


def _sizes(readings: Readings) -> tuple[Floats, Floats]:
    """Lengths and diameters. A ratio gives the length where none is stated."""
    lengths, diameters = readings.column(CORE_LENGTH.name), readings.column(CORE_DIAMETER.name)
    by_ratio = readings.column(CORE_RATIO.name) * diameters
    return np.where(np.isnan(lengths), by_ratio, lengths), diameters


def _given(value: float) -> float | None:
    return None if math.isnan(value) else value
