"""A region's locations on a grid, shaded by a value."""

import math
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.arrays import Floats, Ints
from pulsecrete.assessment.findings import Findings
from pulsecrete.survey.places import Place

SHADES = 5
_MOST_COLUMNS, _MOST_ROWS = 24, 24
_GRID_NAME = re.compile(r"([A-Za-z])[- ]?(\d{1,4})")


class Cell(NamedTuple):
    """Where several locations share a cell, it shows the worst of them."""

    column: int
    row: int
    position: int  # in the findings
    name: str
    value: float | None
    shade: int
    locations: int
    possible_defect: bool
    cored: bool
    suggested: bool


class GridMap(NamedTuple):
    columns: list[str]  # the axes' labels
    rows: list[str]
    cells: list[Cell]
    edges: list[float]  # between the shades
    note: str


def grid_map(findings: Findings, by: str, suggested: Collection[int]) -> GridMap:
    """`by` is the quantity to shade by, and `suggested` holds positions in the findings."""
    places = findings.places
    if not places:
        return GridMap([], [], [], [], "")
    values = findings.velocity if by == "velocity_m_s" else findings.estimates.strength_mpa
    defects = findings.possible_defect.astype(int)
    x, y = findings.readings.column("x_m"), findings.readings.column("y_m")
    (column, columns), (row, rows), note = _positions(places, x, y)
    sound = values[~np.isnan(values) & (defects == 0)]
    edges = (
        np.linspace(sound.min(), sound.max(), SHADES + 1) if len(sound) else np.zeros(SHADES + 1)
    )

    cell = row * len(columns) + column
    worst_first = np.lexsort((values, -defects, cell))
    _, first, counts = np.unique(cell[worst_first], return_index=True, return_counts=True)
    with_cores, to_core = set(cell[findings.is_cored]), set(cell[list(suggested)])
    shown = worst_first[first]
    cells = [
        Cell(
            int(column[i]), int(row[i]), int(i), places[i].location,
            None if np.isnan(values[i]) else values[i],
            int(np.digitize(values[i], edges[1:-1])), int(count), bool(defects[i]),
            cell[i] in with_cores, cell[i] in to_core,
        )
        for i, count in zip(shown, counts, strict=True)
    ]  # fmt: skip
    if counts.max() > 1:
        note += " Where locations share a cell, it shows the lowest."
    return GridMap(columns, rows, cells, edges.tolist(), note)


Axis = tuple[Ints, list[str]]


def _positions(places: Sequence[Place], x: Floats, y: Floats) -> tuple[Axis, Axis, str]:
    if not np.isnan(x + y).any():
        return (
            _axis(x, _MOST_COLUMNS),
            _axis(y, _MOST_ROWS, -1),
            "Placed by x and y, in m; not to scale.",
        )
    names = [place.location for place in places]
    if all(map(_GRID_NAME.fullmatch, names)):
        letters = np.array([ord(name[0].upper()) for name in names], dtype=float)
        numbers = np.array([name[1:].lstrip("- ") for name in names], dtype=float)
        row, codes = _axis(letters, 26)
        return _axis(numbers, _MOST_COLUMNS), (row, [chr(int(c)) for c in codes]), "Placed by name."
    across = min(math.ceil(math.sqrt(1.6 * len(places))), _MOST_COLUMNS)
    slot = np.arange(len(places)) // math.ceil(len(places) / (across * _MOST_ROWS))
    note = "In the order read: a true map takes positions, or names such as B7."
    return (slot % across, [""] * across), (slot // across, [""] * (slot[-1] // across + 1)), note


def _axis(positions: Floats, most: int, direction: int = 1) -> Axis:
    """One place for each distinct position, or `most` equal bins."""
    ticks, index = np.unique(direction * positions, return_inverse=True)
    if len(ticks) > most:
        ticks = np.linspace(ticks[0], ticks[-1], most + 1)[:-1]
        index = np.digitize(direction * positions, ticks) - 1
    return index, [f"{direction * tick + 0:.4g}" for tick in ticks]
