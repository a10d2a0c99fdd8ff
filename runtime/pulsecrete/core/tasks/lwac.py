"""`lwac`: strength of lightweight-aggregate concrete, from its making and its pulse velocity."""

from functools import cache, partial

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.columns import SPECIMEN, Column, age, amount
from pulsecrete.core.notes import Template
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY, ZERO_OFFSET
from pulsecrete.core.tasks.pulse_rules import derive_velocity
from pulsecrete.core.tasks.task import Derivation, MixIdentity, Task

SEGREGATION = "segregation_index"


NO_SEGREGATION_INDEX = Template(
    "no_segregation_index",
    "specimen",
    "{@segregation_index} cannot be derived for specimen {specimen!r}: it needs two segments or "
    "more, each with a plausible {@velocity_m_s}",
)


def _derive_segregation(is_required: bool, readings: Readings) -> None:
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
    for row in np.flatnonzero(np.isnan(index) & is_required).tolist():
        readings.faults[row].append(NO_SEGREGATION_INDEX(specimens[row]))
    readings.numbers[SEGREGATION] = index


_MAKING = (
    amount("fixed_density", "the mix's target density", (800, 2200), "unknown"),
    amount(
        "particle_density", "particle density of the lightweight aggregate", (100, 2000), "unknown"
    ),
    Column("laying_time_min", "min", "laying time", (0, 480)),
    Column("vibration_time_s", "s", "vibration time", (0, 600)),
)
_DRY_DENSITY = amount("dry_density", "measured dry density", (600, 2700), "unknown")
_INDEX = Column(
    SEGREGATION,
    description="segregation index, a segment's velocity over its specimen's mean",
    limits=(0.5, 1.5),
)
_INPUTS = (*_MAKING, _DRY_DENSITY, VELOCITY, _INDEX, age("unknown"))


def _task(inputs: tuple[Column, ...]) -> Task:
    names = [column.name for column in inputs]
    helpers = [PATH, TIME, ZERO_OFFSET]
    derivations = [Derivation(VELOCITY.name, (PATH.name, TIME.name), derive_velocity)]
    if SEGREGATION in names:
        derive = partial(_derive_segregation, inputs[names.index(SEGREGATION)].empty == "required")
        helpers.append(SPECIMEN)
        derivations.append(Derivation(SEGREGATION, (SPECIMEN.name,), derive, spans_rows=True))
    # Where a table says nothing of the making, only a mix's name can join its specimens.
    making = tuple(column.name for column in _MAKING if column.name in names)
    return Task(
        "lwac",
        "Strength of lightweight-aggregate concrete from its making and its pulse velocity",
        inputs=inputs,
        helpers=tuple(helpers),
        derivations=tuple(derivations),
        mix=MixIdentity(making or (_DRY_DENSITY.name, VELOCITY.name)),
        is_lightweight=True,
    )


LWAC = _task(_INPUTS)  # what a training table may have


@cache
def lwac_taking(names: frozenset[str]) -> Task:
    """The task of one model. It needs every input that it was trained with, and reads no other."""
    return _task(tuple(replace(c, empty="required") for c in _INPUTS if c.name in names))
