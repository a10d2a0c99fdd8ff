"""Strengths in several columns: one for each age, such as "7 day", or one for each cube."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import AGE, MEASURED, Column, shape_of
from pulsecrete.core.readings import Readings
from pulsecrete.core.units import Unit
from pulsecrete.sheets.reading.recognition import has_any, look_up, split, take_marks, without_unit
from pulsecrete.sheets.reading.vocabulary import listed

_STANDARD_DAYS = 28


class Strength(NamedTuple):
    """What a header says of the strengths under it."""

    header: str
    unit: Unit
    kind: str = "en"  # the vocabulary's list that has its name
    days: float | None = None
    numbers: tuple[int, ...] = ()

    @property
    def is_mean(self) -> bool:
        return has_any(self.header, listed("words", "mean"))

    @property
    def column(self) -> Column:
        age = "" if self.days is None else f" at {self.days:g} days"
        number = "".join(f" {n}" for n in self.numbers) or (" (mean)" if self.is_mean else "")
        return replace(MEASURED, name=f"{MEASURED.name}{age}{number}")


def strength_under(header: str) -> Strength | None:
    """If the header says nothing but that it is a strength, with any unit, age and number."""
    words, unit = without_unit(split(header), MEASURED.unit)
    rest, days, _, numbers = take_marks(words)
    conditions = ("", "numbered", "aged") if unit or rest != words else ("",)
    kinds = [look_up(rest, condition).get(MEASURED.name) for condition in conditions]
    if days is not None and set(rest) <= listed("words", "mean") | listed("words", "filler"):
        kinds.append("aged")
    kind = next(filter(None, kinds), None)
    return Strength(header, unit or Unit(MEASURED.unit, 1), kind, days, numbers) if kind else None


def with_ages(found: Mapping[int, Strength]) -> dict[int, Strength]:
    """Plain numbers count as days only if 28 is among them, as "Strength 3" is the third cube."""
    are_days = any(s.days is None and s.numbers[:1] == (_STANDARD_DAYS,) for s in found.values())
    are_days |= any(s.days == _STANDARD_DAYS for s in found.values())
    aged = {
        position: s._replace(days=s.numbers[0], numbers=s.numbers[1:])
        for position, s in found.items()
        if are_days and s.days is None and s.numbers and s.kind != "numbered"
    }
    return {p: s for p, s in {**found, **aged}.items() if s.days is not None or s.kind != "aged"}


def choose_strengths(
    found: Mapping[int, Strength], has_length: bool
) -> tuple[dict[int, Strength], list[tuple[int, int]]]:
    """Those to read, and the pairs that may hold the same results."""

    def rank(strength: Strength) -> tuple[bool, bool]:
        """A core's own strength is converted by its length. Without one, the sheet's holds."""
        return (strength.kind == "corrected") != has_length, not shape_of(strength.header)

    alike: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for position, s in sorted(found.items(), key=lambda item: item[1].header):
        alike[s.days, s.numbers, s.is_mean and not s.numbers].append(position)
    chosen, clashes = {}, []
    for positions in alike.values():
        highest = max(rank(found[p]) for p in positions)
        first, *others = (p for p in positions if rank(found[p]) == highest)
        chosen[first] = found[first]
        clashes += [(first, other) for other in others]
    for position, s in chosen.items():
        numbered = [p for p, other in chosen.items() if other.days == s.days and other.numbers]
        if numbered and not s.numbers and not s.is_mean:  # it may be their mean, or one more
            clashes.append((numbered[0], position))
    shapes = {shape_of(s.header): p for p, s in chosen.items() if shape_of(s.header)}
    if len(shapes) > 1:
        clashes.append((shapes["cube"], shapes["cylinder"]))
    return chosen, clashes


def unfold_strengths(readings: Readings, strengths: list[Strength]) -> tuple[Readings, Ints]:
    """A row for each strength, and the row that each came from. A row with none stays one row.

    A mean counts only in a row that has none of its parts. Where every header gives an age, a row
    that states one gives that age's strengths only.
    """
    names = [strength.column.name for strength in strengths]
    values = np.column_stack([readings.numbers.pop(name) for name in names])
    slips = [readings.unreadable.pop(name, {}) for name in names]
    is_test = ~np.isnan(values)
    for index, unreadable in enumerate(slips):
        is_test[list(unreadable), index] = True
    stated = readings.column(AGE)[:, None]
    own = np.array([strength.days for strength in strengths], dtype=float)
    days = np.where(np.isnan(own), stated, own)
    if not np.isnan(own).any():
        is_test &= np.isnan(stated) | (stated == days)
    is_part = np.array([bool(s.numbers) or not s.is_mean for s in strengths])
    for index, strength in enumerate(strengths):
        is_alike = (days == days[:, [index]]) | (np.isnan(own) & np.isnan(own[index]))
        if not is_part[index]:
            is_test[:, index] &= ~(is_test & is_alike & is_part).any(axis=1)
        elif strength.days is None and not strength.numbers:  # it repeats that age's column
            is_test[:, index] &= ~(is_test & is_alike & ~np.isnan(own)).any(axis=1)
    values[~is_test] = np.nan
    is_kept = is_test.copy()
    is_kept[~is_test.any(axis=1), 0] = True

    rows, indices = np.nonzero(is_kept)
    tests = readings.take(rows)
    tests.numbers[MEASURED.name] = values[rows, indices]
    if not np.isnan(own).all():
        tests.numbers[AGE] = days[rows, indices]
    tests.unreadable[MEASURED.name] = {
        test: slips[index][row]
        for test, (row, index) in enumerate(zip(rows.tolist(), indices.tolist(), strict=True))
        if row in slips[index] and is_test[row, index]
    }
    return tests, rows
