"""A visit is a place's shots of one date and one age. A shot may state either, or neither."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import AGE
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import Transmission, transmissions
from pulsecrete.sheets.reading import dates
from pulsecrete.sheets.reading.dates import DATE, DAY, DAY_IF_MONTH_FIRST
from pulsecrete.sheets.reading.numbers import excerpt
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.rebound_shots import is_rebound_alone

_SAME_AGE = 1.5  # a core is crushed some time after its reading, but within this factor


def refuse_unreadable_date(cell: str, numbers: Mapping[str, float]) -> None:
    """For one reading or core from a person, who can put a slip right at once."""
    if _is_unreadable(cell.strip(), numbers.get(DAY, math.nan)):
        raise InputError(notes.UNREADABLE_DATES((repr(excerpt(cell)),)))


def _is_unreadable(cell: str, day: float) -> bool:
    """Whether a date's cell says something, and yet gave no day."""
    return math.isnan(day) and cell.lower() not in ("", dates.UNDATED)


def of_earlier_visits(shots: Readings, groups: Groups, usable: Flags) -> tuple[Flags, Flags]:
    """Which shots came before their group's latest usable one.

    With it come the groups for which that turns on whether days or months come first.
    """
    age = shots.column(AGE)
    by_order = []
    for day in _days_by_order(shots):
        is_earlier = day < groups.to_rows(groups.highest(only(usable, day)))
        is_earlier |= age < groups.to_rows(groups.highest(only(usable & ~is_earlier, age)))
        by_order.append(is_earlier)
    return by_order[0], groups.any(by_order[0] != by_order[-1])


def group_visits(shots: Readings, owners: Ints) -> Groups:
    """A group for each owner and visit. A shot with no date, or no age, has the latest."""
    visits = Groups(owners, int(owners.max()) + 1)
    for name in (DAY, AGE):
        stated = shots.column(name)
        filled = np.where(np.isnan(stated), visits.to_rows(visits.highest(stated)), stated)
        pairs = np.column_stack([visits.of_row, np.nan_to_num(filled)])
        distinct, visit = np.unique(pairs, axis=0, return_inverse=True)
        visits = Groups(visit.ravel(), len(distinct))
    return visits


def refuse_unclear_visits(shots: Readings, owners: Ints, row_names: Sequence[str]) -> None:
    """Raises InputError where a sheet's dates leave open which of an owner's shots count."""
    cells = shots.texts.get(DATE.name)
    if not cells or len(set(cells)) == 1:
        return

    def quoted(rows: Flags) -> tuple[str, ...]:
        first_rows = {cells[row]: row for row in np.flatnonzero(rows)[::-1].tolist()}
        in_order = sorted(first_rows.values())
        return tuple(f"{excerpt(cells[row])!r} ({row_names[row]})" for row in in_order)

    unreadable = np.array(list(map(_is_unreadable, cells, shots.column(DAY).tolist())))
    if unreadable.any():
        by_owner = Groups(owners, int(owners.max()) + 1)
        differ = by_owner.span(Groups.of_keys(cells).of_row.astype(float)) > 0
        if (matters := unreadable & by_owner.to_rows(differ)).any():
            raise InputError(notes.UNREADABLE_DATES(quoted(matters)))
    if DAY_IF_MONTH_FIRST in shots.numbers:
        of_row = owners * len(Transmission) + transmissions(shots)
        groups = Groups(of_row, int(of_row.max()) + 1)
        _, is_open = of_earlier_visits(shots, groups, np.ones(shots.size, dtype=bool))
        if is_open.any():
            raise InputError(notes.DAY_OR_MONTH_FIRST(quoted(groups.to_rows(is_open))))


def visit_of_core(
    shots: Readings, came_before: Flags, stated: Mapping[str, float], name: str
) -> Flags | Note:
    """Which of its place's shots a core was taken with, or else why that is not known.

    `came_before` flags those that were on record when the core was. Dates overrule that.
    """
    own_day = stated.get(DAY, math.nan)
    own_days = (own_day, stated.get(DAY_IF_MONTH_FIRST, own_day))
    days = _days_by_order(shots)
    first, second = (
        _visit_of_core(shots, day, came_before | (day <= own), own, stated.get(AGE), name)
        for day, own in zip((days[0], days[-1]), own_days, strict=True)
    )
    if isinstance(first, Note) or isinstance(second, Note):
        return first if isinstance(first, Note) else second
    if (first != second).any():
        of_core = [f"{dates.date_cell(stated)!r} (the core at {name})"] if DAY in stated else []
        of_place = map(repr, _dates_among(shots, first | second))
        return notes.DAY_OR_MONTH_FIRST((*of_core, *of_place))
    return first


def _visit_of_core(
    shots: Readings, day: Floats, chosen: Flags, own_day: float, own_age: float | None, name: str
) -> Flags | Note:
    # Each kind of transmission has its own visits, as a place may be read in two ways on two days.
    # So has the hammer.
    ways = np.where(is_rebound_alone(shots), len(Transmission), transmissions(shots))
    kinds = Groups(ways, len(Transmission) + 1)
    if not math.isnan(own_day):
        latest = kinds.highest(only(chosen & (day <= own_day), day))
        visit = np.where(np.isnan(latest), kinds.lowest(only(chosen, day)), latest)
        chosen = chosen & (np.isnan(day) | (day == kinds.to_rows(visit)))
    age = shots.column(AGE)
    ages = np.unique(age[chosen & (age > 0)]).tolist()
    visit_age = _nearest_age(own_age, ages)
    if visit_age is not None:
        chosen = chosen & (np.isnan(age) | (age == visit_age))
    if (kinds.span(only(chosen, day)) > 0).any():
        return notes.CORE_OF_WHICH_DATE(name, _dates_among(shots, chosen))
    if ages and visit_age is None:
        return notes.CORE_OF_WHICH_AGE(name, tuple(ages))
    return chosen


def _nearest_age(stated: float | None, ages: list[float]) -> float | None:
    """Which of the ages at which a place was read is its core's."""
    if stated is None:
        return ages[0] if len(ages) == 1 else None
    near = [age for age in ages if age / _SAME_AGE <= stated <= age * _SAME_AGE]
    return min(near, key=lambda age: abs(age - stated), default=None)


def ambiguous_dates(shots: Readings, rows: Flags) -> Note:
    return notes.DAY_OR_MONTH_FIRST(tuple(map(repr, _dates_among(shots, rows))))


def _dates_among(shots: Readings, rows: Flags) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, dates.date_cells(shots, np.flatnonzero(rows)))))


def _days_by_order(shots: Readings) -> list[Floats]:
    """Each shot's day if days come first and, where that differs, if months do."""
    day, other = shots.column(DAY), shots.numbers.get(DAY_IF_MONTH_FIRST)
    return [day] if other is None else [day, np.where(np.isnan(other), day, other)]
