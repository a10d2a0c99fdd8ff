"""`lwac`: strength of lightweight-aggregate concrete, from its making and its pulse velocity."""

import numpy as np

from pulsecrete.core.columns import SPECIMEN, Column, amount
from pulsecrete.core.notes import Template
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.core.tasks.task import Derivation, MixIdentity, Task

SEGREGATION = "segregation_index"


NO_SEGREGATION_INDEX = Template(
    "no_segregation_index",
    "specimen",
    "{@segregation_index} cannot be derived for specimen {specimen!r}: it needs two segments or "
    "more, each with a plausible {@velocity_m_s}",
)


def _derive_segregation(readings: Readings) -> None:
    """A segment's velocity over the mean of its specimen's segments."""
    specimens = readings.texts.get(SPECIMEN.name)
    if specimens is None:
        return
    given = readings.column(SEGREGATION)
    velocity = readings.column(VELOCITY.name)
    names, specimen = np.unique(np.array(specimens, dtype=str), return_inverse=True)
    segments = np.bincount(specimen)
    # One bad segment would shift the index of all the others.
    plausible = np.where(VELOCITY.allows(velocity), velocity, np.nan)
    mean = np.bincount(specimen, plausible) / segments
    mean[(segments < 2) | (names == "")] = np.nan
    index = np.where(np.isnan(given), velocity / mean[specimen], given)
    for row in np.flatnonzero(np.isnan(index)).tolist():
        readings.faults[row].append(NO_SEGREGATION_INDEX(specimens[row]))
    readings.numbers[SEGREGATION] = index


LWAC = Task(
    "lwac",
    "Strength of lightweight-aggregate concrete from its making and its pulse velocity",
    inputs=(
        amount("fixed_density", "the mix's target density", (800, 2200), "required"),
        amount(
            "particle_density",
            "particle density of the lightweight aggregate",
            (100, 2000),
            "required",
        ),
        Column("laying_time_min", "min", "laying time", (0, 480), "required"),
        Column("vibration_time_s", "s", "vibration time", (0, 600), "required"),
        amount("dry_density", "measured dry density", (600, 2700), "required"),
        VELOCITY,
        Column(
            SEGREGATION,
            description="segregation index, a segment's velocity over its specimen's mean",
            limits=(0.5, 1.5),
            empty="required",
        ),
    ),
    helpers=(SPECIMEN,),
    derivations=(Derivation(SEGREGATION, (SPECIMEN.name,), _derive_segregation, spans_rows=True),),
    mix=MixIdentity(("fixed_density", "particle_density", "laying_time_min", "vibration_time_s")),
    is_lightweight=True,
)
