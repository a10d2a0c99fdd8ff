"""Damage that changes what a reading means. Only specimens with the same can vouch for it."""

import re
from collections.abc import Mapping

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import DITTO, Column
from pulsecrete.core.notes import RowNotes, Template
from pulsecrete.core.readings import Readings

SOUND = 0
_DAMAGE = {
    "fire-damaged": r"fire(?!.?(proof|rated|door|escape))|burn(t|ed)|scorch|charr|soot"
    r"|heat.?(damag|affect)|brand(ge)?sch|incendi|incêndio|fuego",
    "frost-damaged": r"frost|freeze",
    "chemically attacked": r"chemical|sul(ph|f)ate|\bacid|\basr\b|alkali",
}
_ANY_DAMAGE = rf"(?:{'|'.join(_DAMAGE.values())})\w*(?:[ -](?:damaged?|attack))?"
# A denial counts only where it governs the damage itself: "no cover left after fire" is none.
_DENIED = (
    rf"\b(?:no|not|non|without)[ -](?:(?:visible|signs?|evidence|of) )*{_ANY_DAMAGE}"
    rf"(?: n?or {_ANY_DAMAGE})*|{_ANY_DAMAGE}\W+(?:none|no|nil)\W*$"
)

CONDITION = Column(
    "condition",
    description="condition of the concrete",
    categories=(("sound",), *((name,) for name in _DAMAGE)),
    is_text=True,
)
DAMAGED_CONCRETE = Template(
    "damaged_concrete",
    "condition",
    "the concrete is {condition}, and the model is for undamaged concrete",
)


def read_condition(readings: Readings) -> None:
    """Give each stated condition its code. Words that name no damage, such as "dry", are sound."""
    cells = readings.texts.pop(CONDITION.name, None)
    if cells is None:
        return
    by_cell = {cell: _code(cell) for cell in set(cells)}
    codes = [by_cell[cell] for cell in cells]
    for row, cell in enumerate(cells[1:], start=1):
        if cell.lower() in DITTO:
            codes[row] = codes[row - 1]
    readings.numbers[CONDITION.name] = np.array(codes, dtype=float)


def _code(cell: str) -> float:
    if not cell:
        return np.nan
    text = re.sub(_DENIED, "", cell.lower())
    found = (code for code, words in enumerate(_DAMAGE.values(), 1) if re.search(words, text))
    return next(found, SOUND)


def conditions(readings: Readings, inputs: list[str]) -> Floats:
    """Each row's code. A model's own input of that name is something else."""
    if CONDITION.name in inputs:
        return np.zeros(readings.size)
    return np.nan_to_num(readings.column(CONDITION.name))


def condition_of(numbers: Mapping[str, float], inputs: list[str]) -> float:
    return SOUND if CONDITION.name in inputs else numbers.get(CONDITION.name, SOUND)


def damage_refusals(readings: Readings, inputs: list[str]) -> RowNotes:
    if CONDITION.name not in readings.numbers:
        return {}
    codes = conditions(readings, inputs)
    damaged = np.flatnonzero(codes).tolist()
    return {row: [DAMAGED_CONCRETE(CONDITION.spelt(codes[row]))] for row in damaged}
