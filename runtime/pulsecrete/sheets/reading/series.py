"""Columns that repeat a reading across a row: Time 1 to Time 3, impacts R1 to R10, or cubes."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.reading.recognition import Match, has_any, matches, suggested_header

IMPACT = replace(REBOUND, entry="impact")
OF_A_SHOT = (PATH, TIME, VELOCITY)
_NUMBERED = re.compile(r"(\D+?)[\s_#.-]*(?:no\.? ?)?([1-9]\d?)(\D*)", re.IGNORECASE)


def numbered(name: str, repeating: tuple[Column, ...]) -> Match | None:
    parts = _NUMBERED.fullmatch(name.strip())
    found = matches(f"{parts[1]} {parts[3]}", repeating) if parts else ()
    return found[0]._replace(repeat=f" {parts[2]}") if parts and found else None


def name_for(match: Match, header: str) -> str:
    """A name for the match's column and unit, with any number that the header has."""
    parts = _NUMBERED.fullmatch(header.strip())
    return suggested_header(match.column, match.unit) + (f" {parts[2]}" if parts else "")


def find_series(names: Mapping[int, str], repeating: tuple[Column, ...]) -> dict[int, Match]:
    """The members of every series among the names, by position."""
    found = {p: match for p, name in names.items() if (match := numbered(name, repeating))}
    keys = {member.key for member in found.values()}
    for position, name in names.items() if found else ():
        for match in matches(name, repeating):
            lacks_first = f"{match.key} 2" in keys and f"{match.key} 1" not in keys
            if f"{name}.1" in names.values():  # as pandas names a repeated header
                found[position] = match._replace(repeat=" 0")
            elif lacks_first and not has_any(name, "mean"):
                found[position] = match._replace(repeat=" 1")
    # Alone, "L1" or "R2" is more likely a label than a reading.
    counts = Counter(member.column for member in found.values())
    return {p: m for p, m in found.items() if counts[m.column] > 1 or m.key == f"{TIME.name} 1"}


def superseded(found: Sequence[Match]) -> set[str]:
    """Beside the shots, a single path, time or velocity is only their mean."""
    names = {match.column.name for match in found if match.repeat and match.column in OF_A_SHOT}
    return names | {VELOCITY.name} if TIME.name in names else names


def has_impacts(headers: Collection[str]) -> bool:
    return bool(find_series(dict(enumerate(headers)), (IMPACT,)))


class Repeats(NamedTuple):
    values: Floats  # rows x columns
    is_filled: Flags  # as an unreadable cell is too
    unreadable: list[dict[int, Note]]  # by column, and then by row


def take_columns(readings: Readings, keys: Sequence[str]) -> Repeats:
    """Remove these columns from the readings. One that they lack is empty."""
    values = readings.features(keys)
    repeats = Repeats(values, ~np.isnan(values), [readings.unreadable.pop(k, {}) for k in keys])
    for index, key in enumerate(keys):
        readings.numbers.pop(key, None)
        repeats.is_filled[list(repeats.unreadable[index]), index] = True
    return repeats


def unfold(
    readings: Readings, is_read: Flags, repeats: Mapping[str, Repeats]
) -> tuple[Readings, Ints, Ints]:
    """A row for each cell that is read, with its row and column. A row with none stays one row."""
    is_kept = is_read.copy()
    is_kept[~is_read.any(axis=1), 0] = True
    rows, indices = np.nonzero(is_kept)
    unfolded, new_row = readings.take(rows), np.cumsum(is_kept).reshape(is_kept.shape) - 1
    for name, (values, _, unreadable) in repeats.items():
        unfolded.numbers[name] = np.where(is_read, values, np.nan)[rows, indices]
        unfolded.unreadable[name] = {
            int(new_row[row, index]): note
            for index, by_row in enumerate(unreadable)
            for row, note in by_row.items()
            if is_read[row, index]
        }
    return unfolded, rows, indices
