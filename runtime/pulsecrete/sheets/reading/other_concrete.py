"""Concrete that a model is not for, as any of a table's columns may show it."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import SAYS_YES, Interval
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.core.tasks.scope import TEMPERATURE_COLUMN
from pulsecrete.core.units import spellings, squash

_NORMAL_DENSITY = (2000, 3000)
_LIGHT = (
    r"light[\W_]?(weight|aggregate|concrete)|\blw(a|c|ac)(?![a-z])|\blc ?\d+/\d|\bleca\b|lytag"
    r"|liapor|expanded (clay|shale|slate|glass)|pumice|perlite|aerated|foam(ed)? concrete|\baac\b"
)
_HEAVY = r"heavy[\W_]?(weight|aggregate|concrete)|\bbar[iy]tes?\b|magnetite"
# Every match of the two above holds one of these, which are far quicker to look for.
CLUES = (
    "light",
    "lw",
    "lc",
    "leca",
    "lytag",
    "liapor",
    "expanded",
    "pumice",
    "perlite",
    "aerated",
    "foam",
    "aac",
    "heavy",
    "barit",
    "baryt",
    "magnetite",
)
_DENIED = r"\b(no|not|non|without)[\W_]*(light|lw|heavy)\w*"
_NAMES_A_KIND = r"concrete|aggregate|^type$|material|weight|density"


def other_kind(header: str, cell: str) -> Note | None:
    """The refusal, if the cell says that the concrete is lightweight or heavyweight."""
    text, heading = re.sub(_DENIED, "", cell.lower()), header.strip().lower()
    # In a remark, "light" and "heavy" are more likely of cracking or of rain.
    names_a_kind = bool(re.search(_NAMES_A_KIND, heading))
    is_light = (
        re.search(_LIGHT, text)
        or (names_a_kind and re.search(r"\b(light|lw\b|lc ?\d|foam)", text))
        or (asks_if_lightweight(header) and text.strip() in SAYS_YES)
    )
    if is_light or re.search(_HEAVY, text) or (names_a_kind and "heavy" in text):
        return OtherConcrete(cell.strip()[:100], bool(is_light), header.strip())
    return None


def asks_if_lightweight(header: str) -> bool:
    return squash(header).removeprefix("is").startswith(("lightweight", "lwa", "lwc"))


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


class LimitedColumn(NamedTuple):
    """What is no input, and yet must be within `limits`, under every header that names it."""

    headers: str  # a pattern
    unless: str  # a pattern of headers that are another thing's
    convert: Callable[[Floats, str], Floats]  # to the limits' unit, by the text that may give one
    limits: Interval
    refusal: Callable[[str, str, float, Interval], Note]  # of the header, the cell and its value

    def is_named_by(self, words: str) -> bool:
        return bool(re.search(self.headers, words)) and not re.search(self.unless, words)


def _in_kg_m3(values: Floats, text: str) -> Floats:
    """But for lb/yd3, the size of a concrete's density tells its unit."""
    units = spellings("kg/m3")
    values = np.where(values > 0, values, np.nan)
    if re.search("yd3|cuyd|pcy|lbs?cy", squash(text)):
        return values * units["pcy"].factor
    is_in = {1000.0: values < 7, 101.97: values < 60, units["pcf"].factor: values < 260}
    return values * np.select(list(is_in.values()), list(is_in), 1.0)


def _in_celsius(values: Floats, text: str) -> Floats:
    if re.search(r"(?i)(\b|_|º|deg)f\b|℉|fahrenheit", text):
        return (values - 32) / 1.8
    if re.search(r"(?i)(\b|_)k\b|kelvin", text):
        return values - 273.15
    return values


def _other_density(header: str, cell: str, value: float, limits: Interval) -> Note:
    return OtherConcrete(cell, value < limits[0], header)


def _other_temperature(header: str, cell: str, value: float, limits: Interval) -> Note:
    return OtherTemperature(header, cell, value, limits)


_DENSITY = LimitedColumn(
    r"\bdens|density|unit (weight|mass|wt)|\brho\b|ρ|specific (gravity|weight)",
    r"agg|sand|gravel|cement|steel|bar\b|reinf|current|crack|particle|[nr][cf]a\b|water|percent"
    r"|ratio|\b(sd|std|dev|cov|error)\b",
    _in_kg_m3,
    _NORMAL_DENSITY,
    _other_density,
)
# Ice in the pores raises a pulse velocity, and heat lowers it.
_TEMPERATURE = LimitedColumn(
    r"temperat|temp\b|celsius|fahrenheit|^t (deg ?|o)?[cf]$",
    r"rise|diff|correction|factor|time|hours|days",
    _in_celsius,
    (0, 60),
    _other_temperature,
)
# The mixes behind a model were cured at about 20 °C, however warm they were on delivery.
_CURING_TEMPERATURE = _TEMPERATURE._replace(
    unless=rf"{_TEMPERATURE.unless}|^(?!.*cur).*(fresh|ambient|\bair\b|mixing|deliver|concrete)",
    limits=(10, 40),
)
QUANTITIES = {
    "density": _DENSITY,
    "temperature": _TEMPERATURE,
    "curing temperature": _CURING_TEMPERATURE,
}
