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
    CORE_LENGTH,
    CORE_RATIO,
    CUBE,
    REINFORCEMENT,
    SIZE_COLUMNS,
    SQUAT_RATIOS,
    Specimen,
)
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.rows import Sheet, row_places

SPECIMEN_COLUMNS = (MEASURED, *SIZE_COLUMNS)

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
    columns = (readings.column(MEASURED.name).tolist(), lengths.tolist(), diameters.tolist())
    texts = (readings.text(CORE_ID.name), readings.text(REMARKS.name))
    return [
        Specimen(name, measured, _given(length), _given(diameter), number, remarks)
        for name, number, remarks, measured, length, diameter in zip(
            names, *texts, *columns, strict=True
        )
    ]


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
