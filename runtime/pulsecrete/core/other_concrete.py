"""Concrete that a model refuses, unless a site's own specimens vouch for it."""

import numpy as np

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.columns import AGE, Column, Interval
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note, RowNotes, Template, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.condition import damage_refusals
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.core.tasks.scope import DENSITY_COLUMN, LIMITS, TEMPERATURE_COLUMN, Scope

NORMAL_WEIGHT, HEAVYWEIGHT, LIGHTWEIGHT = 0, 1, 2
WEIGHT = Column(
    CONCRETE_TYPE.name, categories=(("normal-weight",), ("heavyweight",), ("lightweight",))
)
SCOPE_COLUMNS = (WEIGHT, Column(DENSITY_COLUMN, "kg/m3"), Column(TEMPERATURE_COLUMN))
SCOPE_NUMBERS = tuple(column.name for column in SCOPE_COLUMNS)
ORDINARY = {
    WEIGHT.name: (NORMAL_WEIGHT, NORMAL_WEIGHT),
    DENSITY_COLUMN: LIMITS["density"],
    TEMPERATURE_COLUMN: LIMITS["temperature"],
}
FEWEST_SPECIMENS = 6  # with fewer, the bounds are not measured
_SPECIMEN_DAYS = (1 / 12, 55_000)  # no concrete can be crushed within two hours

SPECIMENS_NEEDED = Template(
    "specimens_needed",
    "",
    "specimens of this concrete can stand in for the model's data",
    advice="calibrate with {fewest} or more that are like it",
    fewest=FEWEST_SPECIMENS,
)


def asking_for_specimens(
    file: ModelFile, readings: Readings, features: Floats, notes: RowNotes, is_vouched: bool
) -> RowNotes:
    """The refusals that specimens would lift. `notes` are those of the model's own range check."""
    found = {} if is_vouched else unvouched(file, readings)
    if notes:
        for row in np.flatnonzero(has_unseen_age(file, features)).tolist():
            found.setdefault(row, []).extend(notes[row])
    return {row: [*why, SPECIMENS_NEEDED()] for row, why in found.items()}


def unvouched(file: ModelFile, readings: Readings) -> RowNotes:
    """The rows of a weight, a temperature or a condition that the model is not for."""
    found = scope_refusals(readings, file.task.scope)
    for row, notes in damage_refusals(readings, file.envelope.names).items():
        found.setdefault(row, []).extend(notes)
    return found


def has_unseen_age(file: ModelFile, features: Floats) -> Flags:
    """Which rows have an age that the model refuses, and that specimens could have."""
    names = file.envelope.names
    if AGE not in names or file.task.has_mix_amounts:
        return np.zeros(len(features), dtype=bool)
    days = features[:, names.index(AGE)]
    low, high = file.envelope.inputs[names.index(AGE)].limits
    youngest, oldest = _SPECIMEN_DAYS
    return ((days < low) | (days > high)) & (days >= youngest) & (days <= oldest)


def scope_refusals(readings: Readings, scope: Scope) -> RowNotes:
    """Each row of another weight or temperature, in its table's own words where they are known."""
    if not scope.yields_to_specimens or readings.numbers.keys().isdisjoint(SCOPE_NUMBERS):
        return {}
    found: RowNotes = {}
    weights, celsius = readings.column(WEIGHT.name), readings.column(TEMPERATURE_COLUMN)
    for row in np.flatnonzero(weights > NORMAL_WEIGHT).tolist():
        found[row] = [OtherConcrete(WEIGHT.spelt(weights[row]), bool(weights[row] == LIGHTWEIGHT))]
    low, high = LIMITS["temperature"]
    for row in np.flatnonzero((celsius < low) | (celsius > high)).tolist():
        value = float(celsius[row])
        note = OtherTemperature(TEMPERATURE_COLUMN, f"{value:g}", value, (low, high))
        found.setdefault(row, []).append(note)
    return found | {row: list(notes) for row, notes in readings.out_of_scope.items()}


class OtherConcrete(Note, frozen=True):
    code = "other_concrete"
    stated: str
    is_lightweight: bool
    column: str = CONCRETE_TYPE.name

    def typed_cell(self) -> tuple[str, str]:
        if self.column == CONCRETE_TYPE.name:
            return self.column, self.stated
        return CONCRETE_TYPE.name, "lightweight" if self.is_lightweight else "heavyweight"

    def finding(self, voice: Voice) -> str:
        return (
            f"{voice.name(self.column)} is {self.stated!r}, "
            "and the model is for normal-weight concrete"
        )

    def advice(self, voice: Voice) -> str:
        if self.is_lightweight:
            return "train an lwac model for lightweight concrete"
        return "test cores instead"


class OtherTemperature(Note, frozen=True):
    code = "other_temperature"
    column: str
    stated: str
    celsius: float
    limits: Interval

    def typed_cell(self) -> tuple[str, str]:
        return TEMPERATURE_COLUMN, f"{self.celsius:g}"

    def finding(self, voice: Voice) -> str:
        return (
            f"{voice.name(self.column)} is {self.stated}, and the model is for concrete "
            f"that is kept at {voice.span(self.limits, '°C')}"
        )

    def advice(self, voice: Voice) -> str:
        return "test specimens that were cured in the same way"
