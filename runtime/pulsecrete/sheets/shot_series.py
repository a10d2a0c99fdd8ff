"""Sheets with several shots across a row: Time 1, Time 2, Time 3."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.sheets.reading.series import Series, find_series, take_columns, unfold

OF_A_SHOT = (PATH, TIME, VELOCITY)


def find_shots(headers: Sequence[str]) -> Series:
    return find_series(headers, OF_A_SHOT)


def unfold_shots(readings: Readings, series: Series) -> tuple[Readings, Ints]:
    """A row for each shot, and the row that each came from. A row with no shot stays one row."""
    repeated = {c.name: series[c.name] for c in OF_A_SHOT if c.name in series}
    if not repeated:
        return readings, np.arange(readings.size)
    numbers = sorted({number for members in repeated.values() for number in members})
    repeats = {}
    is_shot = np.zeros((readings.size, len(numbers)), dtype=bool)
    for name, members in repeated.items():
        headers = [members[n].column.name if n in members else "" for n in numbers]
        repeats[name] = take_columns(readings, headers)
        repeats[name].values[:] *= [members[n].unit.factor if n in members else 1 for n in numbers]
        is_filled = repeats[name].is_filled()
        # A spacing that is printed on the form is no shot until it has a time.
        if name == PATH.name and len(repeated) > 1:
            is_filled &= np.isnan(repeats[name].values)
        is_shot |= is_filled
    is_shot[~is_shot.any(axis=1), 0] = True  # it keeps its path
    return unfold(readings, is_shot, repeats)[:2]
