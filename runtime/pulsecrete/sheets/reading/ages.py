"""Strengths in several columns: one for each age, such as "7 day", or one for each cube."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import AGE, MEASURED
from pulsecrete.core.readings import Readings
from pulsecrete.core.units import Unit
from pulsecrete.sheets.reading import recognition
from pulsecrete.sheets.reading.recognition import Match, has_any, look_up
from pulsecrete.sheets.reading.series import take_columns, unfold

_USUAL_DAYS = {3, 7, 14, 28, 56, 90, 91}


def strength_under(header: str) -> Match | None:
    """If the header says nothing but that it is a strength, with any unit, age and number."""
    words, unit = recognition.without_unit(recognition.split(header), MEASURED.unit)
    rest, days, _, numbers = recognition.take_marks(words)
    conditions = ("", "numbered", "aged") if unit or rest != words else ("",)
    kinds = [look_up(rest, condition).get(MEASURED.name) for condition in conditions]
    if days is not None and recognition.IDLE.issuperset(rest):
        kinds.append("aged")
    if not (kind := next(filter(None, kinds), None)):
        return None
    return Match(MEASURED, unit or Unit(MEASURED.unit, 1), kind=kind, days=days, numbers=numbers)


def tell_apart(strengths: Sequence[Match], takes_ages: bool) -> list[Match]:
    """Each with its age and its number as its `repeat`, unless there is just one and no age.

    Plain numbers are days if a usual age is among them, unless they only count 1, 2, 3.
    """
    plain = [s for s in strengths if s.days is None and s.numbers and s.kind != "numbered"]
    numbers = {s.numbers[0] for s in plain}
    is_count = numbers == set(range(1, len(numbers) + 1))
    are_days = (numbers & _USUAL_DAYS and not is_count) or any(s.days == 28 for s in strengths)
    answered = [s for s in strengths if s.is_marked and s.days is None and not s.numbers]
    found = []
    for s in strengths:
        if are_days and s in plain:
            s = s._replace(days=s.numbers[0], numbers=s.numbers[1:])
        elif answered[1:] and s in answered:  # several such are so many results
            s = s._replace(numbers=(answered.index(s) + 1,))
        age = "" if s.days is None else f" at {s.days:g} days"
        number = "".join(f" {n}" for n in s.numbers) or (" (mean)" if is_mean(s) else "")
        if (age and takes_ages) or (not age and s.kind != "aged"):
            found.append(s._replace(repeat=age + number))
    is_alone = len({s.repeat for s in found}) == 1 and not found[0].days
    return [s._replace(repeat="") for s in found] if is_alone else found


def is_mean(strength: Match) -> bool:
    return not strength.numbers and has_any(strength.header, "mean")


def unfold_strengths(readings: Readings, bindings: Sequence[Match]) -> tuple[Readings, Ints]:
    """A row for each strength, and the row that each came from. A row with none stays one row.

    A mean counts only in a row that has none of its parts. Where every header gives an age, a row
    that states one gives that age's strengths only.
    """
    strengths = [binding for binding in bindings if binding.column == MEASURED]
    if not any(strength.repeat for strength in strengths):
        return readings, np.arange(readings.size)
    strengths.sort(key=lambda strength: (strength.days or 0, strength.numbers, strength.header))
    results = take_columns(readings, [strength.key for strength in strengths])
    is_test, stated = results.is_filled, readings.column(AGE)[:, None]
    own = np.array([strength.days for strength in strengths], dtype=float)
    days = np.where(np.isnan(own), stated, own)
    if not np.isnan(own).any():
        is_test &= np.isnan(stated) | (stated == days)
    is_part = np.array([not is_mean(strength) for strength in strengths])
    for index, strength in enumerate(strengths):
        if is_mean(strength) or not strength.repeat:  # a plain one repeats its age's own column
            is_alike = (days == days[:, [index]]) | (np.isnan(own) & np.isnan(own[index]))
            outranks = ~np.isnan(own) if is_part[index] else is_part
            is_test[:, index] &= ~(is_test & is_alike & outranks).any(axis=1)
    tests, rows, indices = unfold(readings, is_test, {MEASURED.name: results})
    if not np.isnan(own).all():
        tests.numbers[AGE] = days[rows, indices]
    return tests, rows
