"""Bring cores' strengths to one specimen shape."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.errors import InputError

RULES = ("en", "astm")
SHAPES = ("cylinder", "cube")
SQUAT_FACTOR = 0.82
_ASTM_RATIOS, _ASTM_FACTORS = (1.0, 1.25, 1.5, 1.75, 1.95), (0.87, 0.93, 0.96, 0.98, 1.0)
_ASTM_STRENGTHS = (14, 41)
_CUBE_NOTE = f"Unconfirmed rule: a cube counts as a 1:1 core, so cylinder = {SQUAT_FACTOR} x cube."
_ASTM_NOTE = "Unconfirmed rule: ASTM C42's factors are interpolated, up to 1.00 at a 2:1 core."


class Specimen(Protocol):
    @property
    def location(self) -> str: ...
    @property
    def measured_mpa(self) -> float: ...
    @property
    def length_mm(self) -> float | None: ...
    @property
    def diameter_mm(self) -> float | None: ...


class Converted(NamedTuple):
    shape: str
    factors: Floats
    strengths: Floats
    notes: tuple[str, ...]


def shape_of(basis: str) -> str | None:
    """The specimen shape that the text names, if any."""
    found = re.search(r"cube|cylinder", basis.lower())
    return found[0] if found else None


def convert_cores(
    cores: Sequence[Specimen], basis: str | None, rule: str, shape: str | None
) -> Converted:
    """Strengths as `shape`: a 2:1 cylinder, a cube, or for None whichever the cores are.

    A core's own length and diameter decide; `basis` is for cores with neither.
    """
    if basis not in (None, *SHAPES) or rule not in RULES:
        raise InputError(f"The basis is {' or '.join(SHAPES)}, and the rule {' or '.join(RULES)}.")
    shape = shape or basis or "cylinder"
    factors = np.array([_to_cylinder(core, basis, rule) for core in cores])
    ratios = [c.length_mm / c.diameter_mm for c in cores if c.length_mm and c.diameter_mm]
    shapes = (
        {shape} | {"cylinder" for _ in ratios} | ({basis} if len(ratios) < len(cores) else set())
    )
    if rule == "astm" and "cube" in shapes:
        raise InputError("ASTM C42 has no factor for cubes, and is never combined with EN's.")
    notes = [_CUBE_NOTE] * (len(shapes) > 1)
    if rule == "astm" and any(r < _ASTM_RATIOS[-1] and r not in _ASTM_RATIOS for r in ratios):
        notes.append(_ASTM_NOTE)
    factors /= SQUAT_FACTOR if shape == "cube" else 1
    return Converted(shape, factors, factors * [core.measured_mpa for core in cores], tuple(notes))


def _to_cylinder(core: Specimen, basis: str | None, rule: str) -> float:
    if not (core.length_mm and core.diameter_mm):
        if basis is None or core.length_mm:
            raise InputError(
                f"The core at {core.location} has no core_length_mm and core_diameter_mm, "
                "and a cube reads about 20% above a cylinder. Give both, or give no length and "
                "state --basis cylinder or cube."
            )
        return SQUAT_FACTOR if basis == "cube" else 1.0
    ratio = round(core.length_mm / core.diameter_mm, 6)
    found = f"The core at {core.location} has a length/diameter ratio of {ratio:.2f}"
    if 1.95 <= ratio <= 2.05:
        return 1.0
    if rule == "en":
        if not 0.9 <= ratio <= 1.1:
            raise InputError(
                f"{found}. EN 13791 converts 0.90 to 1.10 and 1.95 to 2.05 only; "
                "--rule astm converts 1.00 to 2.05."
            )
        return SQUAT_FACTOR
    low, high = _ASTM_STRENGTHS
    if not (1 <= ratio < 2 and low <= core.measured_mpa <= high):
        raise InputError(
            f"{found} and {core.measured_mpa:g} MPa. ASTM C42 converts 1.00 to 2.05, "
            f"from {low} to {high} MPa."
        )
    return float(np.interp(ratio, _ASTM_RATIOS, _ASTM_FACTORS))
