"""Carbonation hardens the surface, and so raises the rebound number."""

import numpy as np

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.rebound import REBOUND

CARBONATION = Column("carbonation_mm", "mm", "carbonation depth", limits=(0, 500))
DEEPEST_WITHOUT_CORES_MM = 5  # past this, German practice bars rebound without cores
CARBONATED = Template(
    "carbonated",
    "carbonation_mm",
    "{carbonation_mm:reading column}, so the rebound number may overstate the strength",
    advice="calibrate the hammer with cores",
    column=CARBONATION.name,
)


def read_carbonation(readings: Readings) -> None:
    """A depth such as "10-15" is left out with a caution, as no estimate rests on it."""
    for row, note in readings.unreadable.pop(CARBONATION.name, {}).items():
        readings.cautions[row].append(note)


def carbonation_cautions(readings: Readings) -> dict[int, Note]:
    """By row. They hold until cores with rebound numbers calibrate the row."""
    depth = readings.numbers.get(CARBONATION.name)
    if depth is None:
        return {}
    is_doubtful = (depth > DEEPEST_WITHOUT_CORES_MM) & ~np.isnan(readings.column(REBOUND.name))
    return {row: CARBONATED(float(depth[row])) for row in np.flatnonzero(is_doubtful).tolist()}
