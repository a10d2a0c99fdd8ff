"""The runtime's answers, against which a device's are judged."""

from collections.abc import Mapping

import numpy as np

from pulsecrete import Model
from pulsecrete.calibration.api import Calibration
from pulsecrete.core.api import (
    CALIBRATED,
    INSIDE,
    OUTSIDE_LIMITS,
    OUTSIDE_RANGE,
    STATUSES,
    Floats,
    Readings,
    cols,
    derive_velocity,
)
from pulsecrete_export.verification.verdict import STATUS, Comparison, Verification

DEVICE_TOLERANCE_MPA = 0.01
ANSWERS = ("strength_mpa", "lower_mpa", "upper_mpa", STATUS)
STATUS_CODES = {STATUSES[code]: code for code in (INSIDE, OUTSIDE_RANGE, OUTSIDE_LIMITS)}
STATUS_CODES |= {CALIBRATED: INSIDE, "inside": INSIDE}

Columns = Mapping[str, Floats]


def columns_of(model: Model, features: Floats) -> dict[str, Floats]:
    return dict(zip(model.input_names, features.T, strict=True))


def takes_timing(model: Model) -> bool:
    """Whether a path and a time can stand in for its velocity."""
    return model.task.sources_of(cols.VELOCITY.name) == (cols.PATH.name, cols.TIME.name)


def runtime_answers(model: Model, columns: Columns, site: Calibration | None = None) -> Floats:
    """Rows x ANSWERS. The columns are the model's inputs, and any path and time."""
    readings = Readings(len(next(iter(columns.values()))))
    readings.numbers = {name: values.copy() for name, values in columns.items()}
    # A table's other rules guess at blank cells, which a device, like the model file, does not.
    if takes_timing(model):
        derive_velocity(readings)
    if site:  # a device is not told the concrete's condition, and takes it to be that of its site
        for name, value in site.stated.items():
            readings.numbers[name] = np.where(site.covers(readings), value, np.nan)
    with np.errstate(invalid="ignore"):  # an infinite code of a category, which is refused
        found = model.estimate(readings, model.own_sites(site))
    status = [STATUS_CODES[word] for word in found.status]
    return np.column_stack([found.strength_mpa, found.lower_mpa, found.upper_mpa, status])


def compare(
    kind: str, columns: Columns, expected: Floats, found: Floats, tolerance: float
) -> Comparison:
    pairs = dict(zip(ANSWERS, zip(expected.T, found.T, strict=True), strict=True))
    return Comparison.of(
        kind, list(columns), np.column_stack([*columns.values()]), pairs, tolerance
    )


def device_verdict(comparisons: list[Comparison], tolerance: float) -> Verification:
    return Verification(comparisons, tolerance, sides=("runtime", "device"))
