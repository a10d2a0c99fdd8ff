"""A region's places on grids, one for each element, shaded by a value."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.groups import Groups
from pulsecrete.core.scale import Scale
from pulsecrete.core.units import Unit
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.survey.columns import X, Y

SHADES = 5
MOST_CELLS = 1200  # elements past this many cells are not drawn
_MOST_COLUMNS, _MOST_ROWS = 24, 26  # of an element with too many places for a cell each
_MOST_APART = _MOST_COLUMNS * _MOST_ROWS  # places of an element that each get their own cell
_GAPS_FOR_A_CELL = 8  # gaps that make a page as heavy as one cell does
_CELLS_PER_PLACE, _SMALL_GRID = 5, 64
_STEPS_M = (0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100)
_IN_A_ROW = 8  # of places that have no position
_GRID_NAME = re.compile(r"([A-Za-z])[- ]?(\d{1,4})")
_HEIGHTS = ("top|head", "upper", "middle|mid", "lower", "bottom|btm|foot|base")
_HEIGHT = re.compile("|".join(rf"\b({words})\b" for words in _HEIGHTS), re.IGNORECASE)


class Cell(NamedTuple):
    """Where several places share a cell, it shows the worst of them."""

    position: int  # in the findings
    name: str
    value: float
    look: str  # its class in the style sheet
    places: int
    cored: bool
    suggested: bool


class MapGrid(NamedTuple):
    """`rows` has a label and a cell or a gap for each column. Labels may all be empty."""

    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]

    def strips(self, width: int) -> list["MapGrid"]:
        """The grid cut into equal parts that fit a page."""
        width = math.ceil(len(self.columns) / math.ceil(len(self.columns) / width))
        parts = [slice(start, start + width) for start in range(0, len(self.columns), width)]
        return [
            MapGrid(self.columns[part], [(label, cells[part]) for label, cells in self.rows])
            for part in parts
        ]


class Panel(NamedTuple):
    """An element: its places that have a position, and then any others."""

    element: str
    grids: list[MapGrid]


class Map(NamedTuple):
    panels: list[Panel]
    edges: list[float]  # between the shades
    elements_not_drawn: int
    has_shared_cells: bool
    axis_unit: str

    @property
    def cells(self) -> list[Cell]:
        rows = (row for panel in self.panels for grid in panel.grids for _, row in grid.rows)
        return [cell for row in rows for cell in row if cell]


class _Axis(NamedTuple):
    slot: Ints  # for each place
    labels: list[str]

    def only(self, places: Ints) -> "_Axis":
        return self._replace(slot=self.slot[places])


def draw_map(
    findings: Findings, values: Floats, suggested: Collection[int] = (), scale: Scale | None = None
) -> Map:
    """`values` has an entry for each place, and `suggested` holds positions in the findings."""
    axis_unit = (scale or Scale()).unit_for(X.unit)
    painter = _Painter(findings, values, suggested, axis_unit)
    names, groups = findings.elements
    in_order = np.argsort(groups.of_row, kind="stable")
    ends = np.cumsum(np.bincount(groups.of_row, minlength=len(names))).tolist()
    panels: list[Panel] = []
    for name, start, end in zip(names, [0, *ends], ends, strict=False):
        if painter.cells_drawn >= MOST_CELLS:
            break
        panels.append(painter.panel(name, in_order[start:end]))
    edges = painter.edges.tolist()
    return Map(panels, edges, len(names) - len(panels), painter.has_shared_cells, axis_unit.symbol)


class _Painter:
    def __init__(
        self, findings: Findings, values: Floats, suggested: Collection[int], axis_unit: Unit
    ) -> None:
        self._places, self._values = findings.places, values
        self._x, self._y = (
            findings.readings.column(axis.name) / axis_unit.factor for axis in (X, Y)
        )
        self._has_position = np.isfinite(self._x) & np.isfinite(self._y)
        self._is_excluded, self._is_cored = findings.is_excluded, findings.is_cored
        self._is_defect = findings.possible_defect & ~self._is_excluded
        self._is_suggested = np.isin(np.arange(len(values)), list(suggested))
        sound = values[~np.isnan(values) & ~self._is_defect & ~self._is_excluded]
        low, high = (sound.min(), sound.max()) if len(sound) else (0, 0)
        self.edges = np.linspace(low, high, SHADES + 1)
        self.cells_drawn = 0
        self.has_shared_cells = False

    def panel(self, element: str, places: Ints) -> Panel:
        """Places that have no position, or have another's, follow in a grid of their own."""
        placed, across, down = self._laid_out(places)
        if len(places) <= _MOST_APART and len(placed):
            slots = down.slot * len(across.labels) + across.slot
            alone = np.sort(np.unique(slots, return_index=True)[1])
            placed, across, down = placed[alone], across.only(alone), down.only(alone)
        grids = [self._grid(placed, across, down)] if len(placed) else []
        others = places[~np.isin(places, placed, kind="table")]
        if len(others):
            grids.append(self._grid(others, *_in_order(len(others))))
        return Panel(element, grids)

    def _laid_out(self, places: Ints) -> tuple[Ints, _Axis, _Axis]:
        """By x and y, or else by names such as Top or B7, where most places have them."""
        has_position = self._has_position[places]
        if _are_most(has_position):
            placed = places[has_position]
            return placed, *_axes(*_rounded_to_grid(self._x[placed], self._y[placed]), -1)
        locations = list(self._places.take(places).each_location())
        heights = list(map(_HEIGHT.search, locations))
        has_height = np.array(list(map(bool, heights)))
        if _are_most(has_height):
            return places[has_height], *_by_height(list(filter(None, heights)))
        letters, numbers = np.zeros((2, len(places)))
        for index, location in enumerate(locations):
            if name := _GRID_NAME.fullmatch(location):
                letters[index], numbers[index] = ord(name[1].upper()), int(name[2])
        is_named = letters > 0
        if _are_most(is_named):
            return places[is_named], *_by_name(letters[is_named], numbers[is_named])
        return places[:0], _Axis(places[:0], []), _Axis(places[:0], [])

    def _grid(self, places: Ints, across: _Axis, down: _Axis) -> MapGrid:
        width = len(across.labels)
        slots = down.slot * width + across.slot
        badness = self._is_excluded[places].astype(np.int8) - self._is_defect[places]
        worst_first = np.lexsort((self._values[places], badness, slots))
        filled, counts = np.unique(slots, return_counts=True)
        first = np.cumsum(counts) - counts
        cored = set(slots[self._is_cored[places]].tolist())
        suggested = set(slots[self._is_suggested[places]].tolist())
        shown = places[worst_first[first]]
        cells: list[Cell | None] = [None] * (width * len(down.labels))
        for slot, place, count in np.column_stack([filled, shown, counts]).tolist():
            name, value = self._places[place].location, float(self._values[place])
            marks = (slot in cored, slot in suggested)
            cells[slot] = Cell(place, name, value, self._look(place), count, *marks)
        self.cells_drawn += max(len(filled), len(cells) // _GAPS_FOR_A_CELL)
        self.has_shared_cells |= bool(counts.max() > 1)
        rows = [cells[start : start + width] for start in range(0, len(cells), width)]
        return MapGrid(across.labels, list(zip(down.labels, rows, strict=True)))

    def _look(self, place: int) -> str:
        if self._is_excluded[place]:
            return "excluded"
        if self._is_defect[place]:
            return "defect"
        value = self._values[place]
        return "empty" if np.isnan(value) else f"shade{np.digitize(value, self.edges[1:-1])}"


def _are_most(flags: Flags) -> bool:
    return bool(2 * flags.sum() >= len(flags))


def _rounded_to_grid(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Scattered positions are rounded until their grid is no longer nearly empty."""
    most_cells = max(_CELLS_PER_PLACE * len(x), _SMALL_GRID)
    across, up = x, y
    for step in _STEPS_M:
        if len(np.unique(across)) * len(np.unique(up)) <= most_cells:
            break
        across, up = np.round(x / step) * step, np.round(y / step) * step
    return across, up


def _by_height(names: list[re.Match[str]]) -> tuple[_Axis, _Axis]:
    """From top to bottom, side by side for each rest of a name, such as a column's face."""
    rests = (_HEIGHT.sub("", name.string).strip().casefold() for name in names)
    side = Groups.of_keys(rests).of_row.astype(float)
    across, down = _axes(side, np.array([name.lastindex for name in names], dtype=float))
    return _unlabelled(across), _unlabelled(down)


def _by_name(letters: Floats, numbers: Floats) -> tuple[_Axis, _Axis]:
    """A row for each letter and a column for each number. The cells' own names label them."""
    row_lengths = np.unique(letters, return_counts=True)[1]
    is_one_run = (row_lengths > 1).sum() <= 1 and row_lengths.max() > _IN_A_ROW
    if is_one_run:  # such as P1 to P60, which a stray A1 does not make a grid
        is_stray = letters != np.unique(letters)[row_lengths.argmax()]
        rank = np.argsort(np.lexsort((numbers, letters, is_stray)))
        across, down = (axis.only(rank) for axis in _in_order(len(letters)))
    else:
        across, down = _axes(numbers, letters)
    return _unlabelled(across), _unlabelled(down)


def _axes(x: Floats, y: Floats, direction: int = 1) -> tuple[_Axis, _Axis]:
    """Each position gets a row and a column of its own, unless that makes too many cells."""
    width, height = len(np.unique(x)), len(np.unique(y))
    if width * height > MOST_CELLS:
        width, height = _MOST_COLUMNS, _MOST_ROWS
    return _axis(x, width), _axis(y, height, direction)


def _in_order(count: int) -> tuple[_Axis, _Axis]:
    width = min(max(_IN_A_ROW, math.ceil(count / _MOST_ROWS)), _MOST_COLUMNS, count)
    slot = np.arange(count) // math.ceil(count / (width * _MOST_ROWS))
    return _Axis(slot % width, [""] * width), _Axis(slot // width, [""] * (slot[-1] // width + 1))


def _unlabelled(axis: _Axis) -> _Axis:
    return axis._replace(labels=[""] * len(axis.labels))


def _axis(positions: Floats, most: int, direction: int = 1) -> _Axis:
    """A slot for each distinct position, or for each run of them. Distances are not kept."""
    ticks = np.unique(direction * positions)
    ticks = ticks[:: math.ceil(len(ticks) / most)]
    slot = np.searchsorted(ticks, direction * positions, side="right").astype(np.int32) - 1
    return _Axis(slot, [f"{direction * tick + 0:.4g}" for tick in ticks])
