"""Sheets with several readings across a row: Time 1, Time 2, Time 3, or impacts R1 to R10."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.arrays import Floats, Ints
from pulsecrete.errors import InputError
from pulsecrete.survey.columns import REBOUND
from pulsecrete.tables.notes import BadCell, TwoColumns
from pulsecrete.tables.recognition import recognise
from pulsecrete.tasks.columns import Column
from pulsecrete.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.tasks.readings import Readings
from pulsecrete.tasks.units import Unit

OF_A_SHOT = (PATH, TIME, VELOCITY)
_REPEATING = (*OF_A_SHOT, replace(REBOUND, aliases=f"{REBOUND.aliases}, r, impact, blow"))
_MEAN = re.compile(r"(?i)mean|av(era)?g")
_NUMBERED = re.compile(r"(\D+?)[\s_#.-]*(?:no\.? ?)?([1-9]\d?)(\D*)", re.IGNORECASE)


class Member(NamedTuple):
    """One of a series' columns, read under its own header."""

    column: Column
    factor: float

    def values(self, readings: Readings) -> Floats:
        return readings.column(self.column.name) * self.factor


Series = dict[str, dict[int, Member]]  # by the name of what is repeated, and then by number


def find_series(headers: Sequence[str]) -> Series:
    """A single numbered header, such as "Time 1", is a series too."""
    series: Series = defaultdict(dict)
    for header in map(str.strip, headers):
        numbered = _NUMBERED.fullmatch(header)
        found = recognise(f"{numbered[1]} {numbered[3]}", _REPEATING) if numbered else ()
        if not numbered or not found:
            continue
        (repeated, unit), number = found[0], int(numbered[2])
        if first := series[repeated.name].get(number):
            raise InputError(TwoColumns(repeated.name, (first.column.name, header)))
        series[repeated.name][number] = _member(header, repeated, unit)
    _add_unnumbered_firsts(series, headers)
    # Alone, "L1" or "R2" is more likely a label than a reading.
    return {
        name: members
        for name, members in series.items()
        if len(members) > 1 or (name == TIME.name and 1 in members)
    }


def _member(header: str, repeated: Column, unit: Unit) -> Member:
    low, high = repeated.limits
    limits = (low / unit.factor, high / unit.factor)
    own_unit = repeated.unit if unit.factor == 1 else ""
    return Member(Column(header, own_unit, limits=limits, changes_strength=False), unit.factor)


def _add_unnumbered_firsts(series: Series, headers: Sequence[str]) -> None:
    """As in "Time, Time 2, Time 3", or in pandas's "Time, Time.1, Time.2"."""
    for header in map(str.strip, headers):
        for repeated, unit in recognise(header, _REPEATING):
            members = series.get(repeated.name, {})
            if 1 in members and members[1].column.name == f"{header}.1":
                members[0] = _member(header, repeated, unit)
            elif 2 in members and 1 not in members and not _MEAN.search(header):
                members[1] = _member(header, repeated, unit)


def unfold_shots(readings: Readings, series: Series) -> tuple[Readings, Ints]:
    """A row for each shot, and the row that each came from. A row with no shot stays one row."""
    repeated = {c.name: series[c.name] for c in OF_A_SHOT if c.name in series}
    if not repeated:
        return readings, np.arange(readings.size)
    numbers = sorted({number for members in repeated.values() for number in members})
    values = {name: np.full((readings.size, len(numbers)), np.nan) for name in repeated}
    is_shot = np.zeros((readings.size, len(numbers)), dtype=bool)
    unreadable = {}
    for name, members in repeated.items():
        for number, member in members.items():
            index = numbers.index(number)
            values[name][:, index] = member.values(readings)
            del readings.numbers[member.column.name]
            for row, note in readings.unreadable.pop(member.column.name, {}).items():
                is_shot[row, index] = True
                renamed = replace(note, column=name) if isinstance(note, BadCell) else note
                unreadable[name, row, index] = renamed
        # A spacing that is printed on the form is no shot until it has a time.
        if name != PATH.name or len(repeated) == 1:
            is_shot |= ~np.isnan(values[name])
    is_shot[~is_shot.any(axis=1), 0] = True

    rows, indices = np.nonzero(is_shot)
    shots = readings.take(rows)
    shots.numbers |= {name: matrix[rows, indices] for name, matrix in values.items()}
    shot_at = np.cumsum(is_shot).reshape(is_shot.shape) - 1
    for (name, row, index), note in unreadable.items():
        shots.unreadable.setdefault(name, {})[int(shot_at[row, index])] = note
    return shots, rows
