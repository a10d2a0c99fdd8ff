"""Read a hammer's type and angle from their cells, and correct its rebound numbers."""

import math
import re
from collections.abc import Mapping

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import ELEMENT, Column
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.hammer import AS_READ, HAMMER, HAMMER_ANGLE
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.units import plain

# The maker's correction is R + (slope * R - offset) * sin(angle). These are (offset, slope).
_UPWARD, _DOWNWARD = (7.1, 0.08), (4.3, 0.043)

_TYPE_N_ENERGY = r"(?<![\d.,])2[.,](2|21|207) ?(n\W{0,3}m|j)\b"
_SERIAL_NUMBER = r"(\b(serial( no| number)?|s/?n|no)\b|#)\W*[a-z]*-?\d[\w-]*"
_TYPE_N = r"(type?)?n[rd]?(34)?"
_OF_ANY_TYPE = (
    r"type?|model|rebound|test|concrete|hammer|original|digi|live|schmidt|r|value|scale|34|impact"
    r"|energy|proceq|screening|eagle|matest|controls|ele|elcometer|humboldt"
)

_ARROWS = str.maketrans({"↑": " up ", "↓": " down ", "→": " h ", "←": " h ", "−": "-", "–": "-"})
_DEGREES = r"[°º˚]|(?<![a-z])deg(ree)?s?\b\.?"
_DIRECTIONS = {
    r"up(wards?)?|overhead": 90.0,
    r"down(wards?)?": -90.0,
    r"h|hor|horiz|horizontal(ly)?|level|sideways": 0.0,
}
_ANGLE = re.compile(r"([a-z ]*?) ?(?:([-+]?) ?(\d+(?:[.,]\d+)?))? ?([a-z ]*)")


class ReboundNotUsed(Note, frozen=True):
    """All that is known of a stored reading. The two kinds below say why."""

    code = "rebound_not_used"

    def finding(self, voice: Voice) -> str:
        return "no rebound number: the hammer is not known to be of Type N, or its angle is unclear"

    def advice(self, voice: Voice) -> str:
        return "give it again, with the hammer as 'Type N' and an angle such as up, down or 0"


class OtherHammer(ReboundNotUsed, frozen=True):
    code = "other_hammer"
    hammer: str

    def finding(self, voice: Voice) -> str:
        return f"no rebound number: {self.hammer!r} is not known to be a Type N hammer"

    def advice(self, voice: Voice) -> str:
        return "if it is one, and the number is its R and no Q value, write 'Type N'"


class UnknownAngle(ReboundNotUsed, frozen=True):
    code = "unknown_angle"
    cell: str

    def finding(self, voice: Voice) -> str:
        return f"no rebound number: {self.cell!r} gives no angle of the hammer"

    def advice(self, voice: Voice) -> str:
        return "write up, down, horizontal, or degrees from -90 (down) to 90 (up)"

    def typed_cell(self) -> tuple[str, str]:
        return HAMMER_ANGLE.name, self.cell


def is_type_n(hammer: str) -> bool:
    """Whether the text names Type N, and nothing that may be another hammer or scale.

    The letter alone is not enough: a SilverSchmidt of Type N gives Q values, up to 20 higher.
    """
    text = re.sub(_SERIAL_NUMBER, " ", re.sub(_TYPE_N_ENERGY, " n ", plain(hammer)))
    telling = [
        word for word in re.findall(r"[^\W_]+", text) if not re.fullmatch(_OF_ANY_TYPE, word)
    ]
    return bool(telling) and all(re.fullmatch(_TYPE_N, word) for word in telling)


def angle_of(cell: str) -> float:
    """Degrees above the horizontal, from a number, a direction or both. NaN if it is unclear."""
    text = re.sub(_DEGREES, " ", cell.casefold().translate(_ARROWS))
    text = re.sub(r"[()'_/]|(?<=[a-z])[-,.](?!\d)", " ", text)
    match = _ANGLE.fullmatch(" ".join(text.split()))
    if not match:
        return math.nan
    before, sign, digits, after = match.groups("")
    degrees = float(sign + digits.replace(",", ".")) if digits else math.nan
    if words := f"{before} {after}".strip():
        words = re.sub(r"^(vertical(ly)?|vert|straight) ", "", words)
        named = next((a for way, a in _DIRECTIONS.items() if re.fullmatch(way, words)), math.nan)
        if not digits:
            return named
        if not sign and named < 0:  # as in "45 down"
            degrees = -degrees
        if np.sign(degrees) != np.sign(named):
            return math.nan
    return degrees if abs(degrees) <= HAMMER_ANGLE.limits[1] else math.nan


def horizontal_equivalent(rebound: Floats, angle_deg: Floats) -> Floats:
    """It stays on the scale, as a number that left it would be dropped from the weakest places."""
    offset, slope = np.where(angle_deg[:, None] > 0, _UPWARD, _DOWNWARD).T
    corrected = rebound + (slope * rebound - offset) * np.sin(np.radians(angle_deg))
    return np.clip(corrected, *REBOUND.limits)


def correct_rebound(readings: Readings) -> None:
    """Correct each number for its angle, or set it aside if the hammer or the angle is in doubt.

    It uses up the cells that it acts on, so that readings may be checked again, and never change.
    """
    if AS_READ in readings.numbers:
        _recall_set_aside(readings)
    hammers, cells = (_filled_down(readings, column) for column in (HAMMER, HAMMER_ANGLE))
    if not any(hammers) and not any(cells):
        return
    others = {hammer for hammer in set(hammers) if hammer and not is_type_n(hammer)}
    angles = {cell: angle_of(cell) for cell in set(cells)}
    unclear = {cell for cell, angle in angles.items() if cell and math.isnan(angle)}
    doubts: dict[int, Note] = {r: UnknownAngle(c) for r, c in enumerate(cells) if c in unclear}
    doubts |= {row: OtherHammer(name) for row, name in enumerate(hammers) if name in others}

    read = readings.column(REBOUND.name)
    is_in_doubt = np.zeros(readings.size, dtype=bool)
    is_in_doubt[list(doubts)] = True
    is_set_aside = is_in_doubt & ~np.isnan(read)
    for row in np.flatnonzero(is_set_aside).tolist():
        readings.cautions[row].append(doubts[row])
    rebound = np.where(is_set_aside, np.nan, read)
    is_corrected = np.zeros(readings.size, dtype=bool)
    if any(cells):
        angle = np.array([angles[cell] for cell in cells])
        is_corrected = REBOUND.allows(rebound) & ~np.isnan(angle)
        rebound[is_corrected] = horizontal_equivalent(read[is_corrected], angle[is_corrected])
        readings.numbers[HAMMER_ANGLE.name] = np.where(is_corrected, angle, np.nan)
    readings.numbers[REBOUND.name] = rebound
    readings.numbers[AS_READ] = np.where(is_corrected | is_set_aside, read, np.nan)


def _filled_down(readings: Readings, column: Column) -> list[str]:
    """Take out a column. What stands beside an element's name holds for the rows under the name."""
    cells = list(readings.texts.pop(column.name, ()))
    elements, of_element = readings.texts.get(ELEMENT.name, ()), ""
    for row, (element, cell) in enumerate(zip(elements, cells, strict=False)):
        if element or cell:
            of_element = cell if element else ""
        else:
            cells[row] = of_element
    return cells


def _recall_set_aside(readings: Readings) -> None:
    """Stored readings have kept their numbers, and none of their cautions."""
    is_set_aside = np.isnan(readings.column(REBOUND.name)) & ~np.isnan(readings.column(AS_READ))
    for row in np.flatnonzero(is_set_aside).tolist():
        if not any(isinstance(note, ReboundNotUsed) for note in readings.cautions[row]):
            readings.cautions[row].append(ReboundNotUsed())


def as_typed(inputs: Mapping[str, float]) -> dict[str, float]:
    """The inputs as a table gives them: beside an angle, the rebound number is the one read."""
    typed = {name: value for name, value in inputs.items() if name != AS_READ}
    if AS_READ in inputs and HAMMER_ANGLE.name in inputs:
        typed[REBOUND.name] = inputs[AS_READ]
    return typed
