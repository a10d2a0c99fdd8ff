"""A region's locations on a grid, shaded by a value."""

import math
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.arrays import Floats, Ints

SHADES = 5
_MOST_COLUMNS, _MOST_ROWS = 24, 24
_GRID_NAME = re.compile(r"([A-Za-z])[- ]?(\d{1,4})")

Names = Callable[[Ints], list[str]]  # of locations, in the order of their ids


class Cell(NamedTuple):
    """Where several locations share a cell, it shows the worst of them."""

    column: int
    row: int
    location_id: int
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


def grid_map(
    survey: Any, by: str, names_of: Names, cored: Collection[int], suggested: Collection[int]
) -> GridMap:
    """`survey` is a region's array of locations, and `by` the field to shade by."""
    if not len(survey):
        return GridMap([], [], [], [], "")
    ids, values, defects = survey["id"], survey[by], survey["possible_defect"].astype(int)
    (column, columns), (row, rows), note = _positions(ids, names_of, survey["x_m"], survey["y_m"])
    sound = values[~np.isnan(values) & (defects == 0)]
    edges = (
        np.linspace(sound.min(), sound.max(), SHADES + 1) if len(sound) else np.zeros(SHADES + 1)
    )

    cell = row * len(columns) + column
    worst_first = np.lexsort((values, -defects, cell))
    _, first, counts = np.unique(cell[worst_first], return_index=True, return_counts=True)
    with_cores, to_core = (set(cell[np.isin(ids, list(chosen))]) for chosen in (cored, suggested))
    shown = worst_first[first]
    names = dict(zip(np.sort(shown), names_of(ids[shown]), strict=True))
    cells = [
        Cell(
            int(column[i]), int(row[i]), int(ids[i]), names[i],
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


def _positions(ids: Ints, names_of: Names, x: Floats, y: Floats) -> tuple[Axis, Axis, str]:
    if not np.isnan(x + y).any():
        return (
            _axis(x, _MOST_COLUMNS),
            _axis(y, _MOST_ROWS, -1),
            "Placed by x and y, in m; not to scale.",
        )
    # The first name spares a large region the look-up of all.
    names = names_of(ids if _GRID_NAME.fullmatch(names_of(ids[:1])[0]) else ids[:1])
    if all(map(_GRID_NAME.fullmatch, names)):
        letters = np.array([ord(name[0].upper()) for name in names], dtype=float)
        numbers = np.array([name[1:].lstrip("- ") for name in names], dtype=float)
        row, codes = _axis(letters, 26)
        return _axis(numbers, _MOST_COLUMNS), (row, [chr(int(c)) for c in codes]), "Placed by name."
    across = min(math.ceil(math.sqrt(1.6 * len(ids))), _MOST_COLUMNS)
    slot = np.arange(len(ids)) // math.ceil(len(ids) / (across * _MOST_ROWS))
    note = "In the order read: give x_m and y_m, or names such as B7, for a true map."
    return (slot % across, [""] * across), (slot // across, [""] * (slot[-1] // across + 1)), note


def _axis(positions: Floats, most: int, direction: int = 1) -> Axis:
    """One place for each distinct position, or `most` equal bins."""
    ticks, index = np.unique(direction * positions, return_inverse=True)
    if len(ticks) > most:
        ticks = np.linspace(ticks[0], ticks[-1], most + 1)[:-1]
        index = np.digitize(direction * positions, ticks) - 1
    return index, [f"{direction * tick + 0:.4g}" for tick in ticks]
