"""Columns that repeat a reading across a row: Time 1 to Time 3, impacts R1 to R10, or cubes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, note_of
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import TIME
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.reading.notes import TWO_COLUMNS
from pulsecrete.sheets.reading.recognition import Match, has_any, matches

_IMPACT = replace(REBOUND, entry="impact")
_NUMBERED = re.compile(r"(\D+?)[\s_#.-]*(?:no\.? ?)?([1-9]\d?)(\D*)", re.IGNORECASE)

Series = dict[str, dict[int, Match]]  # by the name of what is repeated, and then by number


def find_series(headers: Sequence[str], repeating: tuple[Column, ...]) -> Series:
    """Each member is read as a column of its own, in its header's unit."""
    series: Series = defaultdict(dict)
    headers = [header.strip() for header in headers]
    for numbered in filter(None, map(_NUMBERED.fullmatch, headers)):
        for match in matches(f"{numbered[1]} {numbered[3]}", repeating)[:1]:
            if first := series[match.column.name].get(int(numbered[2])):
                raise InputError(TWO_COLUMNS(match.column.name, first.column.name, numbered[0]))
            series[match.column.name][int(numbered[2])] = _member(numbered[0], match)
    for header in headers if series else ():
        for match in matches(header, repeating):
            members = series[match.column.name]
            if f"{header}.1" in headers:  # as pandas names a repeated header
                members[0] = _member(header, match)
            elif 2 in members and 1 not in members and not has_any(header, "mean"):
                members[1] = _member(header, match)
    # Alone, "L1" or "R2" is more likely a label than a reading.
    is_timed = 1 in series.get(TIME.name, {})
    return {n: each for n, each in series.items() if len(each) > 1 or (is_timed and n == TIME.name)}


def _member(header: str, match: Match) -> Match:
    (low, high), factor = match.column.limits, match.unit.factor
    unit = match.column.unit if factor == 1 else ""
    return match._replace(column=Column(header, unit, limits=(low / factor, high / factor)))


def find_impacts(headers: Sequence[str]) -> tuple[Column, ...]:
    """The columns that each hold one impact of a rebound hammer."""
    members = find_series(headers, (_IMPACT,)).get(REBOUND.name, {})
    return tuple(member.column for member in members.values())


class Repeats(NamedTuple):
    values: Floats  # rows x columns
    unreadable: list[dict[int, Note]]  # by column, and then by row

    def is_filled(self) -> Flags:
        is_filled = ~np.isnan(self.values)
        for index, rows in enumerate(self.unreadable):
            is_filled[list(rows), index] = True
        return is_filled


def take_columns(readings: Readings, names: Sequence[str]) -> Repeats:
    """Remove these columns from the readings. One that they lack is empty."""
    values = np.column_stack([readings.column(name) for name in names])
    readings.numbers = {name: v for name, v in readings.numbers.items() if name not in names}
    return Repeats(values, [readings.unreadable.pop(name, {}) for name in names])


def unfold(
    readings: Readings, is_read: Flags, repeats: Mapping[str, Repeats]
) -> tuple[Readings, Ints, Ints]:
    """A row for each cell that is read, with its row and column. A row with none stays one row."""
    is_kept = is_read.copy()
    is_kept[~is_read.any(axis=1), 0] = True
    rows, indices = np.nonzero(is_kept)
    unfolded, new_row = readings.take(rows), np.cumsum(is_kept).reshape(is_kept.shape) - 1
    for name, (values, unreadable) in repeats.items():
        unfolded.numbers[name] = np.where(is_read, values, np.nan)[rows, indices]
        unfolded.unreadable[name] = {
            int(new_row[row, index]): note_of(note.code, note.values | {"column": name})
            for index, by_row in enumerate(unreadable)
            for row, note in by_row.items()
            if is_read[row, index]
        }
    return unfolded, rows, indices
