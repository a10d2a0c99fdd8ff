"""Give each core the reading that it was taken with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.notes import Note
from pulsecrete.standards.conversion import Specimen
from pulsecrete.survey.columns import REINFORCEMENT, X, Y
from pulsecrete.survey.cores import Core
from pulsecrete.survey.notes import CoreHasNoReading, CoreOfWhichAge
from pulsecrete.survey.places import Place
from pulsecrete.survey.shots import combine
from pulsecrete.survey.survey import Survey, group_shots
from pulsecrete.tasks.columns import AGE
from pulsecrete.tasks.hammer import AS_READ, HAMMER_ANGLE, OF_THE_HAMMER
from pulsecrete.tasks.pulse import STEEL, TRANSMISSION, VELOCITY, transmissions
from pulsecrete.tasks.rebound import REBOUND

_SAME_AGE = 1.5  # a core is crushed some time after its reading, but within this factor
_NO_INPUTS = (*OF_THE_HAMMER, STEEL.name, REINFORCEMENT.name, X.name, Y.name)


class Drilled(NamedTuple):
    """A core at one of a survey's places, before it has a reading."""

    number: int
    place: int
    specimen: Specimen
    stated: Mapping[str, float] = {}  # its own rebound and inputs, such as its age or a velocity
    shots_before: int | None = None  # how many of the survey's shots were taken before it


def pair(survey: Survey, drilled: Sequence[Drilled]) -> list[Core | Note]:
    """Each core once for each way in which its place was read, or else why it has no reading."""
    results: dict[int, list[Core | Note]] = {}
    rows: list[int] = []
    owners: list[int] = []
    for index, core in enumerate(drilled):
        if VELOCITY.name in core.stated:
            place = survey.places[core.place]
            results[index] = [make_core(core.number, place, core.specimen, core.stated)]
            continue
        own = _shots_of(survey, core)
        if isinstance(own, Note):
            results[index] = [own]
        else:
            rows += own
            owners += [index] * len(own)
    if rows:
        shots = survey.shots.take(np.array(rows))
        owner, transmission, groups = group_shots(shots, np.array(owners))
        values = combine(shots, groups)
        for value in np.flatnonzero(~np.isnan(values.velocity)).tolist():
            core = drilled[owner[value]]
            derived = _derived(survey, core.place, transmission[value])
            inputs = {**core.stated, **derived, **values.readings.row(value)}
            if REBOUND.name in core.stated:
                inputs.pop(HAMMER_ANGLE.name, None)  # the place's angle is not that of this number
                inputs |= {name: core.stated[name] for name in OF_THE_HAMMER if name in core.stated}
            paired = make_core(core.number, survey.places[core.place], core.specimen, inputs)
            results.setdefault(int(owner[value]), []).append(paired)
    return [
        result
        for index, core in enumerate(drilled)
        for result in results.get(index, [CoreHasNoReading(core.specimen.name)])
    ]


def make_core(number: int, place: Place, specimen: Specimen, numbers: Mapping[str, float]) -> Core:
    """The core with those of a reading's numbers that are inputs."""
    inputs = {name: numbers[name] for name in sorted(numbers) if name not in _NO_INPUTS}
    sizes = (specimen.measured_mpa, specimen.length_mm, specimen.diameter_mm)
    core = Core(place.location, inputs, *sizes, numbers.get(REBOUND.name), place.element, number)
    if (angle := numbers.get(HAMMER_ANGLE.name)) is not None:
        core = replace(core, rebound_as_read=numbers[AS_READ], hammer_angle_deg=angle)
    return replace(core, has_bar_across=REINFORCEMENT.name in numbers)


def _shots_of(survey: Survey, core: Drilled) -> list[int] | Note:
    rows = np.flatnonzero(survey.shot_place[: core.shots_before] == core.place)
    shots = survey.shots.take(rows)
    chosen = np.ones(len(rows), dtype=bool)
    if TRANSMISSION.name in core.stated:
        chosen = transmissions(shots) == core.stated[TRANSMISSION.name]
    age = shots.column(AGE)
    ages = np.unique(age[chosen & (age > 0)]).tolist()
    if ages:
        own_age = _own_age(core.stated.get(AGE), ages)
        if own_age is None:
            return CoreOfWhichAge(core.specimen.name, tuple(ages))
        chosen &= np.isnan(age) | (age == own_age)
    return rows[chosen].tolist()


def _own_age(stated: float | None, ages: list[float]) -> float | None:
    """Which of the ages at which a place was read is its core's."""
    if stated is None:
        return ages[0] if len(ages) == 1 else None
    near = [age for age in ages if age / _SAME_AGE <= stated <= age * _SAME_AGE]
    return min(near, key=lambda age: abs(age - stated), default=None)


def _derived(survey: Survey, place: int, transmission: int) -> dict[str, float]:
    """The place's inputs that rest on other places too."""
    targets = [derivation.target for derivation in survey.task.derivations if derivation.spans_rows]
    if not targets:
        return {}
    is_value = (survey.value_place == place) & (survey.value_transmission == transmission)
    numbers = survey.values.readings.row(int(is_value.argmax()))
    return {name: numbers[name] for name in targets if name in numbers}
