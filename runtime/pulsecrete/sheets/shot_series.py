"""Sheets with several shots across a row: Time 1, Time 2, Time 3."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import PATH
from pulsecrete.sheets.reading.recognition import Match
from pulsecrete.sheets.reading.series import take_columns, unfold


def unfold_shots(readings: Readings, shots: Sequence[Match]) -> tuple[Readings, Ints]:
    """A row for each shot, and the row that each came from. A row with no shot stays one row."""
    numbers = sorted({shot.repeat for shot in shots}, key=int)
    names = sorted({shot.column.name for shot in shots})
    repeats = {name: take_columns(readings, [name + n for n in numbers]) for name in names}
    is_shot = np.zeros((readings.size, len(numbers)), dtype=bool)
    for name, (values, is_filled, _) in repeats.items():
        # A spacing that is printed on the form is no shot until it has a time.
        if name == PATH.name and len(repeats) > 1:
            is_filled &= np.isnan(values)
        is_shot |= is_filled
    is_shot[~is_shot.any(axis=1), 0] = True  # it keeps its path
    return unfold(readings, is_shot, repeats)[:2]
