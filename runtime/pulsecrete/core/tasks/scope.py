"""The concrete that a task's models are for. The sheets layer checks a table against it."""

from typing import Literal, NamedTuple

TEMPERATURE_COLUMN = "temperature_c"
# EN 206's line is for oven-dry concrete, which weighs less than its mix. So a mix under it is
# lightweight for certain, and a higher line would refuse real mixes of recycled aggregate.
LIGHTWEIGHT_KG_M3 = 2000
TOTAL_MASS = "total mass"  # of a mix, which is held to that density


class Scope(NamedTuple):
    """With the defaults, any concrete."""

    is_normal_weight: bool = False
    quantities: tuple[Literal["density", "temperature", "curing_temperature"], ...] = ()
