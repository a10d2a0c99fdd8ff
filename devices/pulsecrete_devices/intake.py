"""Turn a line, a form or a file's rows into shots that the record can store."""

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
    """One reading. With any of its `keys` already in the project, it is not stored again."""

    cells: dict[str, str]
    labels: dict[str, str]
    inputs: dict[str, float]
    fault: str
    caution: str
    keys: tuple[str, ...] = ()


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
            cautions = [
                *cautions,
                "steel near the path raises the velocity, which is not corrected",
            ]
        labels = {name: str(values[row]) for name, values in readings.texts.items()}
        typed = dict(zip(header, map(str, cells), strict=True))
        shots.append(Shot(typed, labels, inputs, "; ".join(faults), "; ".join(cautions)))
    return shots
