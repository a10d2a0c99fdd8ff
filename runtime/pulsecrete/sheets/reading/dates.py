"""Dates as people type them and as programs save them. A time of day is ignored."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import label
from pulsecrete.core.readings import Readings
from pulsecrete.sheets.reading.vocabulary import phrases

DATE = label("date")
# A date is stored among a reading's numbers as its ordinal day. One that may be month-first has a
# second, as its order matters only beside other dates, and those may come in a later sheet.
DAY, DAY_IF_MONTH_FIRST = DATE_NUMBERS = ("date_ordinal", "date_ordinal_if_month_first")
UNDATED = "undated"  # unlike an empty cell, it takes no date from the row above

_MONTHS = {m[:end]: str(n) for n, m in enumerate(phrases("months"), 1) for end in range(3, 10)}
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_TIME_OF_DAY = re.compile(r"(t|,? +(at )?)\d\d?(:\d\d.*| ?[ap]m)$")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b( of\b)?")
_SERIAL = re.compile(r"([2-7]\d{4})([.,]\d+)?")  # a spreadsheet's date that has lost its format
_SERIAL_ZERO = date(1899, 12, 30)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)$")
_YEARS = range(1900, 2200)
_LONGEST = 60


def parse_dates(cells: Iterable[str], header: str = "") -> dict[str, tuple[date, ...]]:
    """Each readable cell's date, or its two if the order is open: day first, then month first.

    One cell such as 25/1/27 settles the order for them all, and so does "dd/mm/yy" in the header.
    """
    meanings = {cell: _meanings(cell) for cell in set(cells)}
    shows_day_first = any(first and not second for first, second in meanings.values())
    shows_month_first = any(second and not first for first, second in meanings.values())
    shows_day_first |= bool(re.search(r"(?i)dd\Wmm\Wyy", header))
    shows_month_first |= bool(re.search(r"(?i)mm\Wdd\Wyy", header))
    dates = {}
    for cell, both in meanings.items():
        days = tuple(dict.fromkeys(filter(None, both)))
        # Where dates are written with points, the day comes first.
        if not shows_month_first and (shows_day_first or re.match(r"\d+\. ?\d+\.", cell)):
            days = days[:1]
        elif shows_month_first and not shows_day_first:
            days = days[-1:]
        if days:
            dates[cell] = days
    return dates


def _meanings(cell: str) -> tuple[date | None, date | None]:
    """The cell's date if days come before months, and if months come before days."""
    text = _TIME_OF_DAY.sub("", cell[:_LONGEST].lower().strip(" '"))
    text = _ORDINAL.sub("", _WEEKDAY.sub("", text))
    if serial := _SERIAL.fullmatch(text):
        day = _SERIAL_ZERO + timedelta(int(serial[1]))
        return day, day
    parts = re.findall(r"\d+|[^\W\d_]+", _COMPACT.sub(r"\1 \2 \3", text))
    numbers = [part for part in parts if part.isdecimal()]
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    if len(parts) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        return None, None
    if len(numbers[0]) == 4:
        found = _date(numbers[0], (months or numbers[1:])[0], numbers[-1])
    elif months:
        found = _date(numbers[1], months[0], numbers[0])
    else:
        first, second, year = numbers
        return _date(year, second, first), _date(year, first, second)
    return found, found


def _date(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) != 2 else 2000 if int(year) < 69 else 1900  # as in POSIX
    try:
        found = date(century + int(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return found if found.year in _YEARS else None


def read_dates(readings: Readings, header: str) -> None:
    """Add the numbers of any column of dates, in place."""
    cells = readings.texts.get(DATE.name, ())
    dates = parse_dates(cells, header)
    for index, name in enumerate(DATE_NUMBERS):
        if by_cell := {c: days[index].toordinal() for c, days in dates.items() if days[index:]}:
            readings.numbers[name] = np.array([by_cell.get(cell, np.nan) for cell in cells], float)


def date_cell(numbers: Mapping[str, float]) -> str:
    """A reading's date, if any: in ISO 8601, unless that would settle what its sheet left open."""
    if DAY not in numbers:
        return ""
    day = date.fromordinal(int(numbers[DAY]))
    return f"{day.day}/{day.month}/{day.year}" if DAY_IF_MONTH_FIRST in numbers else day.isoformat()


def date_in_words(numbers: Mapping[str, float]) -> str:
    """Such as "2 January 2027", unless that would settle what its sheet left open."""
    if DAY not in numbers or DAY_IF_MONTH_FIRST in numbers:
        return date_cell(numbers)
    day = date.fromordinal(int(numbers[DAY]))
    return f"{day.day} {day:%B %Y}"


def date_cells(readings: Readings, rows: Ints) -> list[str]:
    return [date_cell(readings.row(row)) for row in rows.tolist()]
