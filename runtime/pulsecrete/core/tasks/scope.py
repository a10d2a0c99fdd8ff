"""The concrete that a task's models are for. The sheets layer checks a table against it."""

from typing import Literal, NamedTuple

TEMPERATURE_COLUMN = "temperature_c"


class Scope(NamedTuple):
    """With the defaults, any concrete."""

    is_normal_weight: bool = False
    quantities: tuple[Literal["density", "temperature", "curing temperature"], ...] = ()
