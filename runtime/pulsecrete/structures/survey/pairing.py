"""Give each core the reading that it was taken with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.columns import AGE, SPECIFIED
from pulsecrete.core.notes import Note
from pulsecrete.core.other_concrete import ORDINARY
from pulsecrete.core.places import Place
from pulsecrete.core.specimens import CORE_MOISTURE, REINFORCEMENT, Specimen
from pulsecrete.core.tasks.condition import CONDITION, SOUND
from pulsecrete.core.tasks.hammer import AS_READ, HAMMER_ANGLE, OF_THE_HAMMER
from pulsecrete.core.tasks.indirect import PULSE_TEST, REBOUND_TEST
from pulsecrete.core.tasks.pulse import STEEL, TRANSMISSION, VELOCITY, Transmission, transmissions
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.reading.dates import DATE_NUMBERS, DAY, date_cell
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.columns import REFUSED_REBOUND, X, Y
from pulsecrete.structures.survey.cores import Core
from pulsecrete.structures.survey.rebound_shots import is_rebound_alone
from pulsecrete.structures.survey.shots import combine
from pulsecrete.structures.survey.survey import Survey, group_shots
from pulsecrete.structures.survey.visits import visit_of_core

_ROUNDING_M_S = 5  # a velocity is often noted to 0.01 km/s
_ROUNDING_OF_REBOUND = 0.5
_OF_THE_CORE = (REINFORCEMENT.name, CORE_MOISTURE.name)
_OF_THE_SHOT = (STEEL.name, REFUSED_REBOUND.name, X.name, Y.name)
_NOT_INPUTS = (*OF_THE_HAMMER, *_OF_THE_SHOT, *_OF_THE_CORE, *DATE_NUMBERS)


class UnpairedCore(NamedTuple):
    """A core at one of a survey's places, before it has a reading."""

    number: int
    place: int
    specimen: Specimen
    stated: Mapping[str, float] = {}  # its own rebound and inputs, such as its age or a velocity
    shots_before: int | None = None  # how many of the survey's shots were taken before it


def pair(survey: Survey, drilled: Sequence[UnpairedCore]) -> list[Core | Note]:
    """Each core once for each way in which its place was read, or else why it has no reading."""
    return [result for results in pair_each(survey, drilled) for result in results]


def pair_each(survey: Survey, drilled: Sequence[UnpairedCore]) -> list[list[Core | Note]]:
    """The same, core by core. One with a reading of its own has one result."""
    results = []
    for core, surveyed in zip(drilled, _with_the_surveys_readings(survey, drilled), strict=True):
        if VELOCITY.name in core.stated:
            results.append([_with_the_safer_reading(survey, core, surveyed)])
        else:
            results.append(surveyed or [_why_no_reading(survey, core)])
    return results


def _why_no_reading(survey: Survey, core: UnpairedCore) -> Note:
    for value in np.flatnonzero(survey.value_place == core.place).tolist():
        if faults := survey.values.readings.faults.get(value):
            return notes.CORES_READING_REFUSED(core.specimen.name, tuple(faults))
    return notes.CORE_HAS_NO_READING(core.specimen.name)


def unused_readings(cores: Sequence[Core]) -> list[Note]:
    """What to say of the cores that had two velocities."""
    found = [
        (core.place.label, core.value_in(PULSE_TEST), core.unused_velocity_m_s)
        for core in cores
        if core.unused_velocity_m_s is not None
    ]
    return [notes.FasterReadingCounts(*zip(*found, strict=True))] if found else []


def unused_rebounds(cores: Sequence[Core]) -> list[Note]:
    """What to say of the cores that had two rebound numbers."""
    both = [(core, core.rebound, core.other_rebound) for core in cores]
    found = [
        f"{core.place.label} ({max(one, other):.1f}, not {min(one, other):.1f})"
        for core, one, other in both
        if one and other and abs(one - other) > _ROUNDING_OF_REBOUND
    ]
    return [notes.HIGHER_REBOUND_COUNTS(tuple(found))] if found else []


def _with_the_safer_reading(
    survey: Survey, drilled: UnpairedCore, surveyed: list[Core | Note]
) -> Core | Note:
    """The faster of a core's two velocities gives the survey's places the lower strengths."""
    core = make_core(drilled.number, survey.places[drilled.place], drilled.specimen, drilled.stated)
    other = next(iter(surveyed), None)
    is_of_another_age = notes.CORE_OF_WHICH_AGE.matches(other) and AGE in drilled.stated
    if other is None or is_of_another_age:
        return core
    if isinstance(other, Note):
        return other
    core = replace(core, inputs=core.inputs | _other_concrete(core.inputs, other.inputs))
    if other.test == REBOUND_TEST:
        hammer = {name: getattr(other, name) for name in (*OF_THE_HAMMER, "other_rebound")}
        return replace(core, date=other.date, **hammer)
    slower, faster = sorted(each.value_in(PULSE_TEST) for each in (core, other))
    return replace(
        core,
        inputs=core.inputs | {VELOCITY.name: faster},
        date=other.date,
        other_rebound=other.other_rebound if core.rebound else other.rebound,
        unused_velocity_m_s=slower if faster - slower > _ROUNDING_M_S else None,
    )


def _with_the_surveys_readings(
    survey: Survey, drilled: Sequence[UnpairedCore]
) -> list[list[Core | Note]]:
    results: list[list[Core | Note]] = [[] for _ in drilled]
    rows: list[int] = []
    owners: list[int] = []
    for index, core in enumerate(drilled):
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
        for value in np.flatnonzero(values.has_reading).tolist():
            core = drilled[owner[value]]
            derived = _derived(survey, core.place, transmission[value])
            surveyed = derived | values.readings.row(value)
            inputs, other_rebound = _with_one_rebound(core.stated, surveyed)
            paired = make_core(core.number, survey.places[core.place], core.specimen, inputs)
            date = date_cell(core.stated) if DAY in core.stated else paired.date
            specified = core.stated.get(SPECIFIED)
            paired = replace(
                paired, date=date, specified_mpa=specified, other_rebound=other_rebound
            )
            results[owner[value]].append(paired)
    return results


def _with_one_rebound(
    stated: Mapping[str, float], surveyed: dict[str, float]
) -> tuple[dict[str, float], float | None]:
    """A core's numbers, and any other rebound number that its place has.

    Its own number is taken, unless the calibration rests on rebound alone and the survey's is
    the higher, and so the safer.
    """
    inputs = {**stated, **surveyed} | _other_concrete(stated, surveyed)
    own, of_survey = stated.get(REBOUND.name), surveyed.get(REBOUND.name)
    if own is None:
        return inputs, None
    is_safer = VELOCITY.name not in inputs and of_survey is not None and of_survey > own
    source = surveyed if is_safer else stated
    inputs.pop(HAMMER_ANGLE.name, None)  # one number's angle is not the other's
    inputs |= {name: source[name] for name in OF_THE_HAMMER if name in source}
    if own == of_survey:
        return inputs, None
    return inputs, own if is_safer else of_survey


def _other_concrete(*sources: Mapping[str, float]) -> dict[str, float]:
    """If the core's sheet or the survey says that it is no ordinary concrete, that holds."""
    ordinary = ORDINARY | {CONDITION.name: (SOUND, SOUND)}
    return {
        name: source[name]
        for source in sources
        for name, (low, high) in ordinary.items()
        if not low <= source.get(name, low) <= high
    }


def make_core(number: int, place: Place, specimen: Specimen, numbers: Mapping[str, float]) -> Core:
    """The core with those of a reading's numbers that are inputs."""
    inputs = {name: numbers[name] for name in sorted(numbers) if name not in _NOT_INPUTS}
    angle, moisture = numbers.get(HAMMER_ANGLE.name), numbers.get(CORE_MOISTURE.name)
    return Core(
        place.location,
        inputs,
        specimen.measured_mpa,
        specimen.length_mm,
        specimen.diameter_mm,
        place.element,
        rebound=numbers.get(REBOUND.name),
        number=number,
        date=date_cell(numbers),
        has_bar_across=REINFORCEMENT.name in numbers,
        rebound_as_read=None if angle is None else numbers[AS_READ],
        hammer_angle_deg=angle,
        moisture="" if moisture is None else CORE_MOISTURE.spelt(moisture),
        laboratory_number=specimen.laboratory_number,
        remarks=specimen.remarks,
        factor=specimen.factor,
    )


def make_unpaired(
    number: int, place: Place, specimen: Specimen, stated: Mapping[str, float]
) -> Core:
    """A core that has no reading, as it has no place or its region has no survey."""
    return replace(make_core(number, place, specimen, stated), is_paired=False)


def _shots_of(survey: Survey, core: UnpairedCore) -> list[int] | Note:
    """The survey's shots of the core's place, transmission and visit."""
    rows = np.flatnonzero(survey.shot_place == core.place)
    has_reading = VELOCITY.name in core.stated
    if has_reading or TRANSMISSION.name in core.stated:
        shots = survey.shots.take(rows)
        rows = rows[
            is_rebound_alone(shots) | (transmissions(shots) == Transmission.of(core.stated))
        ]
    came_before = rows < (survey.shots.size if core.shots_before is None else core.shots_before)
    if not came_before.any():  # its place was first surveyed after it came
        came_before[:] = True
    chosen = visit_of_core(survey.shots.take(rows), came_before, core.stated, core.specimen.name)
    return chosen if isinstance(chosen, Note) else rows[chosen].tolist()


def _derived(survey: Survey, place: int, transmission: int) -> dict[str, float]:
    """The place's inputs that are derived across places, such as a segregation index."""
    targets = [derivation.target for derivation in survey.task.derivations if derivation.spans_rows]
    if not targets:
        return {}
    is_value = (survey.value_place == place) & (survey.value_transmission == transmission)
    numbers = survey.values.readings.row(int(is_value.argmax()))
    return {name: numbers[name] for name in targets if name in numbers}
