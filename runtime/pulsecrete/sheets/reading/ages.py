"""Strengths in several columns: one for each age, such as "7 day", or one for each cube."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import AGE, MEASURED, shape_of
from pulsecrete.core.readings import Readings
from pulsecrete.core.units import Unit
from pulsecrete.sheets.reading import recognition
from pulsecrete.sheets.reading.recognition import Match, has_any, look_up
from pulsecrete.sheets.reading.series import take_columns, unfold

_USUAL_DAYS = {3, 7, 14, 28, 56, 90, 91}


def strength_under(header: str, position: int = 0) -> Match | None:
    """If the header says nothing but that it is a strength, with any unit, age and number."""
    words, unit = recognition.without_unit(recognition.split(header), MEASURED.unit)
    rest, days, _, numbers = recognition.take_marks(words)
    conditions = ("", "numbered", "aged") if unit or rest != words else ("",)
    kinds = [look_up(rest, condition).get(MEASURED.name) for condition in conditions]
    if days is not None and recognition.IDLE.issuperset(rest):
        kinds.append("aged")
    if not (kind := next(filter(None, kinds), None)):
        return None
    unit = unit or Unit(MEASURED.unit, 1)
    return Match(MEASURED, unit, True, kind, False, days, numbers, header, position)


def with_ages(found: Sequence[Match]) -> list[Match]:
    """Plain numbers are days if a usual age is among them, unless they only count 1, 2, 3."""
    plain = [s for s in found if s.days is None and s.numbers and s.kind != "numbered"]
    numbers = {s.numbers[0] for s in plain}
    is_count = numbers == set(range(1, len(numbers) + 1))
    if (numbers & _USUAL_DAYS and not is_count) or any(s.days == 28 for s in found):
        found = [
            s._replace(days=s.numbers[0], numbers=s.numbers[1:]) if s in plain else s for s in found
        ]
    return [s for s in found if s.days is not None or s.kind != "aged"]


def choose_strengths(
    found: Sequence[Match], has_length: bool
) -> tuple[list[Match], list[Sequence[Match]]]:
    """Those to read, and the pairs that may hold the same results.

    Unless there is just one, and it has no age, each has a column of its own.
    """

    def rank(strength: Match) -> tuple[bool, bool]:
        """A core's own strength is converted by its length. Without one, the sheet's holds."""
        return (strength.kind == "corrected") != has_length, not shape_of(strength.header)

    alike: dict[str, list[Match]] = defaultdict(list)
    for s in sorted(found, key=lambda s: (s.days or 0, s.numbers, s.header)):
        age = "" if s.days is None else f" at {s.days:g} days"
        number = "".join(f" {n}" for n in s.numbers) or (" (mean)" if _is_mean(s) else "")
        alike[f"{MEASURED.name}{age}{number}"].append(s)
    chosen, clashes = [], list[Sequence[Match]]()
    for name, rivals in alike.items():
        first, *tied = (s for s in rivals if rank(s) == max(map(rank, rivals)))
        is_alone = len(alike) == 1 and not first.days
        chosen.append(first if is_alone else first._replace(column=replace(MEASURED, name=name)))
        clashes += [(first, other) for other in tied]
    for s in chosen:
        numbered = [other for other in chosen if other.days == s.days and other.numbers]
        if numbered and not s.numbers and not _is_mean(s):  # it may be their mean, or one more
            clashes.append((numbered[0], s))
    shapes = {shape_of(s.header): s for s in chosen if shape_of(s.header)}
    if len(shapes) > 1:
        clashes.append((shapes["cube"], shapes["cylinder"]))
    return chosen, clashes


def _is_mean(strength: Match) -> bool:
    return not strength.numbers and has_any(strength.header, "mean")


def unfold_strengths(readings: Readings, strengths: list[Match]) -> tuple[Readings, Ints]:
    """A row for each strength, and the row that each came from. A row with none stays one row.

    A mean counts only in a row that has none of its parts. Where every header gives an age, a row
    that states one gives that age's strengths only.
    """
    results = take_columns(readings, [strength.column.name for strength in strengths])
    is_test = results.is_filled()
    stated = readings.column(AGE)[:, None]
    own = np.array([strength.days for strength in strengths], dtype=float)
    days = np.where(np.isnan(own), stated, own)
    if not np.isnan(own).any():
        is_test &= np.isnan(stated) | (stated == days)
    is_part = np.array([not _is_mean(strength) for strength in strengths])
    for index, strength in enumerate(strengths):
        is_alike = (days == days[:, [index]]) | (np.isnan(own) & np.isnan(own[index]))
        if not is_part[index]:
            is_test[:, index] &= ~(is_test & is_alike & is_part).any(axis=1)
        elif strength.days is None and not strength.numbers:  # it repeats that age's column
            is_test[:, index] &= ~(is_test & is_alike & ~np.isnan(own)).any(axis=1)
    tests, rows, indices = unfold(readings, is_test, {MEASURED.name: results})
    if not np.isnan(own).all():
        tests.numbers[AGE] = days[rows, indices]
    return tests, rows
