"""The concrete that a task's models are for, and what a row states of its own."""

from typing import Literal, NamedTuple

import numpy as np

from pulsecrete.core.columns import Column, Interval
from pulsecrete.core.notes import Note, RowNotes, Template, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE

TEMPERATURE_COLUMN, DENSITY_COLUMN = "temperature_c", "density_kg_m3"
# EN 206's line is for oven-dry concrete, which weighs less than its mix. So a mix under it is
# lightweight for certain, and a higher line would refuse real mixes of recycled aggregate.
LIGHTWEIGHT_KG_M3 = 2000
TOTAL_MASS = "total mass"  # of a mix, which is held to that density
LIMITS = {
    "density": (LIGHTWEIGHT_KG_M3, 3000),
    "temperature": (0, 60),  # ice in the pores raises a pulse velocity, and heat lowers it
    "curing_temperature": (10, 40),  # the mixes behind a model were cured at about 20 °C
}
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


class Scope(NamedTuple):
    """With the defaults, any concrete."""

    is_normal_weight: bool = False
    quantities: tuple[Literal["density", "temperature", "curing_temperature"], ...] = ()
    # If so, a row outside it has no fault. It keeps SCOPE_NUMBERS, and the model refuses it.
    yields_to_specimens: bool = False


SPECIMENS_NEEDED = Template(
    "specimens_needed",
    "",
    "specimens of this concrete can stand in for the model's data",
    advice="calibrate with {fewest} or more that are like it",
    fewest=FEWEST_SPECIMENS,
)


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
        return "use a model or specimens of such concrete"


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
