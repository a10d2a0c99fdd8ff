"""Take cores from a table's readings."""

import math
from collections.abc import Sequence

from pulsecrete.calibration.coverage import region_key, row_names
from pulsecrete.calibration.record import Core, Cores
from pulsecrete.columns import BASIS, LOCATION, MEASURED, REGION, Column
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.standards.conversion import shape_of
from pulsecrete.tasks import Task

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
CORE_COLUMNS = (MEASURED, _LENGTH, _DIAMETER, _REBOUND, LOCATION, REGION, BASIS)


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
    found = {region_key(name): name for name in regions}
    if region is None and len(found) > 1:
        raise InputError(
            f"A calibration is for one region, and the cores are from {sorted(found.values())}. "
            "Choose one with --region."
        )
    rows = [
        row
        for row, name in enumerate(regions)
        if region is None or region_key(name) == region_key(region)
    ]
    if not rows:
        raise InputError(f"There is no core{f' in region {region!r}' if region else ''}.")
    problems, names = readings.problems(), row_names(readings, places)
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
    return Cores(regions[rows[0]], _basis(readings, rows, basis), rule, tuple(cores))


def _basis(readings: Readings, rows: list[int], stated: str | None) -> str | None:
    """The one that the user states, or that a basis column gives."""
    cells = readings.texts.get(BASIS.name, [""] * readings.size)
    typed = {cells[row] for row in rows}
    shapes = {shape_of(cell) or cell for cell in typed if cell} | ({stated} if stated else set())
    if len(shapes) > 1:
        raise InputError(f"The cores must share one basis, and are given {sorted(shapes)}.")
    return next(iter(shapes), None)
