"""The depth of a surface crack, from two transit times across it."""

from typing import Any, NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import RowNotes, Template
from pulsecrete.core.readings import EMPTY_CELL, Readings
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.pulse import TIME, ZERO_OFFSET
from pulsecrete.core.tasks.pulse_rules import USUAL_VELOCITY
from pulsecrete.sheets.reading.memory import read_columns

DISTANCE = Column("x_mm", "mm", "distance x", (20, 2000), "required")
NEAR_TIME = Column("t1_us", "us", "time at x", TIME.limits, "required")
FAR_TIME = Column("t2_us", "us", "time at 2x", TIME.limits, "required")
CRACK = Task("crack", "The depth of a surface crack", (DISTANCE, NEAR_TIME, FAR_TIME, ZERO_OFFSET))


class CrackDepths(NamedTuple):
    """An entry for each row, NaN where it is refused."""

    depth_mm: Floats
    velocity_m_s: Floats  # in the concrete around the crack's tip, as a check
    notes: RowNotes


NO_CRACK_IN_TIMES = Template(
    "no_crack_in_times",
    "ratio",
    "the time at 2x is {ratio:.2f} times that at x, and a crack gives more than 1 and less than 2",
    advice="check the times, the distances and the zero offset",
)
IMPLIED_VELOCITY = Template(
    "implied_velocity",
    "velocity_m_s",
    "these times need a velocity of {velocity_m_s:.0f} m/s around the crack, outside the usual "
    "{usual_velocity:span m/s}",
    advice="check that x is from the crack to each transducer, and repeat the readings",
    usual_velocity=USUAL_VELOCITY,
)
MAY_READ_SHALLOW = Template(
    "may_read_shallow", "", "water or steel across the crack makes it read shallow"
)


def crack_depths(readings: Readings) -> CrackDepths:
    """With the transducers at x, and then at 2x, on either side of the crack."""
    for column in CRACK.inputs:
        readings.refuse_outside_limits(column)
    notes = readings.problems()
    for column in (DISTANCE, NEAR_TIME, FAR_TIME):
        for row in np.flatnonzero(np.isnan(readings.column(column.name))).tolist():
            notes.setdefault(row, [EMPTY_CELL(column.name)])
    x, offset = readings.column(DISTANCE.name), np.nan_to_num(readings.column(ZERO_OFFSET.name))
    near = readings.column(NEAR_TIME.name) - offset
    far = readings.column(FAR_TIME.name) - offset
    with np.errstate(all="ignore"):
        ratio = far / near
        depth = x * np.sqrt((4 * near**2 - far**2) / (far**2 - near**2))
        velocity = 2000 * np.hypot(x, depth) / near
    for row in np.flatnonzero(~((ratio > 1) & (ratio < 2))).tolist():
        notes.setdefault(row, [NO_CRACK_IN_TIMES(float(ratio[row]))])
    low, high = USUAL_VELOCITY
    for row in np.flatnonzero((velocity < low) | (velocity > high)).tolist():
        notes.setdefault(row, [IMPLIED_VELOCITY(float(velocity[row]))])
    depth[list(notes)] = velocity[list(notes)] = np.nan
    for row in range(readings.size):
        notes.setdefault(row, [MAY_READ_SHALLOW()])
    return CrackDepths(depth, velocity, notes)


def crack_depths_of(columns: Any) -> CrackDepths:
    """The same for a mapping of names to values, or a DataFrame."""
    return crack_depths(read_columns(columns, CRACK))
