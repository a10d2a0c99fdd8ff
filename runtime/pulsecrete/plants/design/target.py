"""The strength that a design's lower bound must reach."""

import math
import re
from typing import Any, NamedTuple

from pulsecrete.core.columns import Column, shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import EMPTY_CELL, IMPOSSIBLE
from pulsecrete.core.specimens import CUBE, CYLINDER, shape_factor
from pulsecrete.core.strength_classes import CLASSES
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.numbers import Notation, excerpt, parse_numbers, to_cell

STRENGTH = Column("strength", "MPa", "target strength", (1, 400))
CLASS_NAMES = tuple(f"C{cylinder}/{cube}" for cylinder, cube in CLASSES.items())


class Target(NamedTuple):
    mpa: float  # on the basis of the estimates
    strength_class: str = ""


def target_of(
    strength: Any,
    strength_class: str | None,
    basis: str,
    shown_shape: str | None = None,
    unit: str = "MPa",
) -> Target:
    """For estimates on `basis`. The target is for the specimen that the user is shown."""
    if (strength is None) == (strength_class is None):
        raise InputError("Give either a strength or a class, such as C30/37.")
    factor = shape_factor(basis, shown_shape) if shown_shape else 1.0
    if strength_class is None:
        return Target(_strength(to_cell(strength), unit) / factor)
    by_shape = _class_strengths(str(strength_class))
    shape = shown_shape or shape_of(basis)
    if shape is None:
        raise InputError(
            f"A class has one strength for cylinders and another for cubes, and the model's basis "
            f"is {basis!r}. Give a strength, or calibrate with batches whose basis is stated."
        )
    return Target(by_shape[shape] / factor, f"C{by_shape[CYLINDER]}/{by_shape[CUBE]}")


def _strength(cell: str, unit: str) -> float:
    """A bare number is in MPa, unless it can only be in the unit that is shown."""
    for read_in in dict.fromkeys((STRENGTH.unit, unit)):
        values, unreadable = parse_numbers(
            [cell], STRENGTH, STRENGTH.units[squash(read_in)], Notation()
        )
        if unreadable:
            raise InputError(unreadable[0])
        if STRENGTH.allows(values)[0]:
            return float(values[0])
    if math.isnan(values[0]):
        raise InputError(EMPTY_CELL(STRENGTH.name))
    raise InputError(IMPOSSIBLE(STRENGTH.name, float(values[0]), STRENGTH.limits, STRENGTH.unit))


def _class_strengths(typed: str) -> dict[str, int]:
    match = re.fullmatch(r"(?i)\s*c? ?(\d{1,3}) ?[/-] ?(\d{1,3})\s*", typed)
    if match is None or CLASSES.get(int(match[1])) != int(match[2]):
        raise InputError(
            f"{excerpt(typed)!r} is no class of normal-weight concrete in EN 206. "
            f"Give a strength, or one of {', '.join(CLASS_NAMES)}."
        )
    return {CYLINDER: int(match[1]), CUBE: int(match[2])}
