"""Sheets with several shots across a row: Time 1, Time 2, Time 3."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.notes import note_of
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.sheets.reading.series import Series, find_series

OF_A_SHOT = (PATH, TIME, VELOCITY)


def find_shots(headers: Sequence[str]) -> Series:
    return find_series(headers, OF_A_SHOT)


def unfold_shots(readings: Readings, series: Series) -> tuple[Readings, Ints]:
    """A row for each shot, and the row that each came from. A row with no shot stays one row."""
    repeated = {c.name: series[c.name] for c in OF_A_SHOT if c.name in series}
    if not repeated:
        return readings, np.arange(readings.size)
    numbers = sorted({number for members in repeated.values() for number in members})
    values = {name: np.full((readings.size, len(numbers)), np.nan) for name in repeated}
    is_shot = np.zeros((readings.size, len(numbers)), dtype=bool)
    unreadable = {}
    for name, members in repeated.items():
        for number, member in members.items():
            index = numbers.index(number)
            values[name][:, index] = member.values(readings)
            del readings.numbers[member.column.name]
            for row, note in readings.unreadable.pop(member.column.name, {}).items():
                is_shot[row, index] = True
                unreadable[name, row, index] = note_of(note.code, note.values | {"column": name})
        # A spacing that is printed on the form is no shot until it has a time.
        if name != PATH.name or len(repeated) == 1:
            is_shot |= ~np.isnan(values[name])
    is_shot[~is_shot.any(axis=1), 0] = True

    rows, indices = np.nonzero(is_shot)
    shots = readings.take(rows)
    shots.numbers |= {name: matrix[rows, indices] for name, matrix in values.items()}
    shot_at = np.cumsum(is_shot).reshape(is_shot.shape) - 1
    for (name, row, index), note in unreadable.items():
        shots.unreadable.setdefault(name, {})[int(shot_at[row, index])] = note
    return shots, rows
