"""Strengths that have a column for each age, such as "7 day" and "28 day"."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import AGE, MEASURED, Column, age
from pulsecrete.core.readings import Readings
from pulsecrete.core.units import Unit, plain, squash
from pulsecrete.sheets.reading.recognition import recognise

_AGE = (
    r"(?:\b(?P<before>day|d)[\W_]*)?(?<![\d.,])(?P<number>\d{1,3})(?![\d.,]*\d)"
    r"(?:[\W_]*(?:th\W*)?(?P<after>days?|d|hours?|hrs?|h|weeks?|months?|years?)(?![a-z]))?"
)
_STRENGTH = replace(MEASURED, aliases=f"{MEASURED.aliases}, f, r, rc, compressive")
_ANY_GROUP = r"\b(values?|results?|data|outputs?|measurements?)\b"
_STANDARD_DAYS = 28


class AgedStrength(NamedTuple):
    days: float
    unit: Unit
    states_days: bool  # "Strength 3" may be the third cube

    @property
    def column(self) -> Column:
        return replace(MEASURED, name=f"{MEASURED.name} at {self.days:g} days")


def aged_strength(header: str) -> AgedStrength | None:
    """The age and the unit, if the header says nothing but those and that it is a strength."""
    text = re.sub(_ANY_GROUP, "", plain(header))
    for match in re.finditer(_AGE, text):
        time_unit = match["after"] or match["before"]
        rest = f"{text[: match.start()]} {text[match.end() :]}"
        unit = None
        if found := recognise(rest, (_STRENGTH,)):
            _, unit = found[0]
        elif time_unit:  # as in "28 days (psi)", which names no strength
            unit = MEASURED.units.get(squash(rest))
        if unit:
            days = int(match["number"]) * age("required").units[time_unit or ""].factor
            return AgedStrength(days, unit, bool(time_unit))
    return None


def find_aged_strengths(headers: Mapping[int, str]) -> dict[int, AgedStrength]:
    """By position. Plain numbers count as days only if 28 is among them."""
    found = {p: aged for p, header in headers.items() if (aged := aged_strength(header))}
    are_days = any(aged.days == _STANDARD_DAYS for aged in found.values())
    return {p: aged for p, aged in found.items() if aged.states_days or are_days}


def unfold_ages(readings: Readings, strengths: list[AgedStrength]) -> tuple[Readings, Ints]:
    """A row for each strength, and the row that each came from. A row with none stays one row.

    A row that states an age gives that age's strength only.
    """
    names = [aged.column.name for aged in strengths]
    days = np.array([aged.days for aged in strengths])
    values = np.column_stack([readings.numbers.pop(name) for name in names])
    slips = [readings.unreadable.pop(name, {}) for name in names]
    is_test = ~np.isnan(values)
    for index, unreadable in enumerate(slips):
        is_test[list(unreadable), index] = True
    stated = readings.column(AGE)[:, None]
    is_test &= np.isnan(stated) | (stated == days)
    values[~is_test] = np.nan
    is_kept = is_test.copy()
    is_kept[~is_test.any(axis=1), 0] = True

    rows, indices = np.nonzero(is_kept)
    tests = readings.take(rows)
    tests.numbers |= {AGE: days[indices], MEASURED.name: values[rows, indices]}
    tests.unreadable[MEASURED.name] = {
        test: slips[index][row]
        for test, (row, index) in enumerate(zip(rows.tolist(), indices.tolist(), strict=True))
        if row in slips[index] and is_test[row, index]
    }
    return tests, rows
