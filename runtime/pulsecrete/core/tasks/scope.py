"""The concrete that a task's models are for, and what a row states of its own."""

from typing import Literal, NamedTuple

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


class Scope(NamedTuple):
    """With the defaults, any concrete."""

    is_normal_weight: bool = False
    quantities: tuple[Literal["density", "temperature", "curing_temperature"], ...] = ()
    # If so, a row outside it has no fault. It keeps SCOPE_NUMBERS, and the model refuses it.
    yields_to_specimens: bool = False
