"""Numbered columns that repeat a reading across a row: Time 1 to Time 3, or impacts R1 to R10."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import TIME
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.units import Unit
from pulsecrete.sheets.reading.notes import TwoColumns
from pulsecrete.sheets.reading.recognition import has_any, recognise
from pulsecrete.sheets.reading.vocabulary import listed

_IMPACT = replace(REBOUND, entry="impact")
_NUMBERED = re.compile(r"(\D+?)[\s_#.-]*(?:no\.? ?)?([1-9]\d?)(\D*)", re.IGNORECASE)


class Member(NamedTuple):
    """One of a series' columns, read under its own header."""

    column: Column
    factor: float

    def values(self, readings: Readings) -> Floats:
        return readings.column(self.column.name) * self.factor


Series = dict[str, dict[int, Member]]  # by the name of what is repeated, and then by number


def find_series(headers: Sequence[str], repeating: tuple[Column, ...]) -> Series:
    """A single numbered header, such as "Time 1", is a series too."""
    series: Series = defaultdict(dict)
    for header in map(str.strip, headers):
        numbered = _NUMBERED.fullmatch(header)
        found = recognise(f"{numbered[1]} {numbered[3]}", repeating) if numbered else ()
        if not numbered or not found:
            continue
        (repeated, unit), number = found[0], int(numbered[2])
        if first := series[repeated.name].get(number):
            raise InputError(TwoColumns(repeated.name, (first.column.name, header)))
        series[repeated.name][number] = _member(header, repeated, unit)
    _add_unnumbered_firsts(series, headers, repeating)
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
    return Member(Column(header, own_unit, limits=limits), unit.factor)


def _add_unnumbered_firsts(
    series: Series, headers: Sequence[str], repeating: tuple[Column, ...]
) -> None:
    """As in "Time, Time 2, Time 3", or in pandas's "Time, Time.1, Time.2"."""
    for header in map(str.strip, headers):
        for repeated, unit in recognise(header, repeating):
            members = series.get(repeated.name, {})
            if 1 in members and members[1].column.name == f"{header}.1":
                members[0] = _member(header, repeated, unit)
            elif 2 in members and 1 not in members and not has_any(header, listed("words", "mean")):
                members[1] = _member(header, repeated, unit)


def find_impacts(headers: Sequence[str]) -> tuple[Column, ...]:
    """The columns that each hold one impact of a rebound hammer."""
    members = find_series(headers, (_IMPACT,)).get(REBOUND.name, {})
    return tuple(member.column for member in members.values())


def take_impacts(readings: Readings, columns: Collection[Column]) -> Floats:
    """Remove the impacts' columns, and give them as rows x impacts. An unreadable one is empty."""
    impacts = np.column_stack([readings.column(column.name) for column in columns])
    for column in columns:
        readings.numbers.pop(column.name, None)
        readings.unreadable.pop(column.name, None)
    return impacts
