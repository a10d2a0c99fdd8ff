"""Turn a line, a form or a file's rows into shots that the record can store."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.columns import LOCATION, REGION, Column, label
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.tables.reader import Block, ReadOptions, Table, open_table
from pulsecrete.tasks import UPV, VELOCITY, Task

SEGREGATION = "segregation_index"
LONGEST_CELL = 500
ANY_PROJECT = "rows "  # starts a key that holds across projects
_STEEL_CAUTION = "steel near the path raises the velocity, which is not corrected"
_STEEL = Column(
    "steel_nearby",
    aliases="steel, rebar, rebar present",
    categories=(("false", "no", "n", "0"), ("true", "yes", "y", "1", "on")),
    changes_strength=False,
)
PLACE_COLUMNS = (
    LOCATION,
    label("element"),
    REGION,
    label("specimen"),
    *(Column(f"{axis}_m", "m", aliases=axis, changes_strength=False) for axis in "xy"),
    _STEEL,
)


class Shot(NamedTuple):
    """One reading. It is not stored again if the project has one of its keys.

    Its `earlier_keys` are only looked for, and never stored.
    """

    cells: dict[str, str]
    labels: dict[str, str]
    inputs: dict[str, float]
    fault: str
    caution: str
    keys: tuple[str, ...] = ()
    earlier_keys: tuple[str, ...] = ()


def field_task(task: Task) -> Task:
    """What a reading may hold: all that a upv reading may, and a model's other inputs."""
    if VELOCITY not in task.inputs:
        raise InputError(f"The station needs a model that takes {VELOCITY.name}: upv or lwac.")
    if task == UPV:
        return UPV
    others = tuple(replace(column, empty="unknown") for column in task.inputs if column != VELOCITY)
    timing = tuple(column for column in UPV.helpers if column.is_number)
    return replace(UPV, inputs=UPV.inputs + others, helpers=timing)


def read_shot(cells: Mapping[str, str], task: Task, decimal: str | None = None) -> Shot:
    """One reading from its cells, by header."""
    if any(len(text) > LONGEST_CELL for pair in cells.items() for text in pair):
        raise InputError(f"A value is longer than {LONGEST_CELL} characters.")
    table = open_table(None, (), ReadOptions(constants=cells, decimal=decimal))
    return read_shots(table, task)[0]


def read_shots(table: Table, task: Task) -> list[Shot]:
    """All of a table's rows."""
    layout = table.layout(task, PLACE_COLUMNS)
    return [shot for block in table.blocks(layout) for shot in _shots(table.header, block)]


def cells_to_correct(reading: Mapping[str, str], task: Task) -> dict[str, str]:
    """A stored reading in our own names and units, as its file's may have needed options."""
    if reading["fault"]:  # what could not be read is only in the cells as they came
        cells = json.loads(reading["cells"])
        placing = ("location", "region", "element", "specimen")
        return {name: text for name, text in cells.items() if name.lower() not in placing}
    inputs = json.loads(reading["inputs"])
    if {"path_mm", "time_us"} <= inputs.keys():
        inputs.pop(VELOCITY.name, None)
    categories = {column.name: column.categories for column in task.columns}
    cells = {
        name: categories[name][int(value)][0] if categories.get(name) else f"{value:.10g}"
        for name, value in inputs.items()
    }
    steel = "yes" if _STEEL_CAUTION in reading["caution"] else ""
    return cells | {_STEEL.name: steel, "x_m": "", "y_m": ""}


def _shots(header: Sequence[str], block: Block) -> list[Shot]:
    readings: Readings = block.readings
    problems = readings.problems()
    numbers = {name: values.tolist() for name, values in readings.numbers.items()}
    shots = []
    for row, cells in enumerate(zip(*block.cells, strict=True)):
        inputs = {
            name: values[row] for name, values in numbers.items() if math.isfinite(values[row])
        }
        faults = problems.get(row, []) + [
            f"{name} is not a finite number"
            for name, values in numbers.items()
            if math.isinf(values[row])
        ]
        cautions = readings.cautions.get(row, [])
        if inputs.pop(_STEEL.name, 0):
            cautions = [*cautions, _STEEL_CAUTION]
        labels = {name: str(values[row]) for name, values in readings.texts.items()}
        typed = dict(zip(header, map(str, cells), strict=True))
        shots.append(Shot(typed, labels, inputs, "; ".join(faults), "; ".join(cautions)))
    return shots
