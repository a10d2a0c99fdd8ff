"""What a user says of a table's columns: by an option, or in a map for any number of tables."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pulsecrete.core.columns import AGE, MEASURED, Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note
from pulsecrete.core.places import REGION
from pulsecrete.core.tasks.pulse import TIME
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading import notes, recognition, series
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.recognition import Match, bracketed, matches, split
from pulsecrete.sheets.reading.scope import SCOPE_ENTRIES
from pulsecrete.sheets.reading.vocabulary import listed

# In `renames`, the names that make a column pass through unread, and that make it a remark.
IGNORE, REMARK = "", "remark"
IGNORE_WORD = "ignore"  # IGNORE, as a user writes it
UNREAD = {IGNORE: IGNORE, IGNORE_WORD: IGNORE, REMARK: REMARK}


class ColumnMap(NamedTuple):
    """Unlike an option, an entry that is for another table does nothing."""

    renames: Mapping[str, str] = {}  # header -> the name to read it as, "ignore" or "remark"
    values: Mapping[str, str] = {}  # name -> the cell for every row of a table that lacks it
    source: str = "the map"  # for the account of how a table was read
    # What other kinds of sheet hold, so that any further name is a slip. None: no name is.
    elsewhere: tuple[Column, ...] | None = None

    def check_name(self, name: str, columns: tuple[Column, ...]) -> None:
        """Raises InputError for a name that no kind of sheet knows."""
        if self.elsewhere and not any(is_an_answer(name, c) for c in (columns, self.elsewhere)):
            raise InputError(
                f"In {self.source}, {name!r} is no column's name, or is in no unit of it. "
                f"The names are: {_known_names(columns)}."
            )

    def values_for(self, names: Sequence[str], columns: tuple[Column, ...]) -> dict[str, str]:
        """The values of those `columns` that none of a table's `names` gives."""
        columns = tuple(dict.fromkeys((*columns, REGION)))  # it picks a calibration for any table
        found = [match.column for name in names if name for match in matches(name, columns)]
        given = {name for column in found for name in (column.name, column.stands_in_for)}
        if MEASURED in columns and any(s and s.days for s in map(strength_under, names)):
            given.add(AGE)
        values = {}
        for name, cell in self.values.items():
            self.check_name(name, columns)
            meant = {match.column.name for match in matches(name, columns)}
            if meant and given.isdisjoint(meant):
                values[name] = cell
        return values


Recall = Callable[[Sequence[str]], ColumnMap | None]  # any earlier answer on a table's headers


def is_an_answer(name: str, columns: tuple[Column, ...]) -> bool:
    """Besides a column, it may name one of a series, or what can put a row out of scope."""
    if name.strip().lower() in UNREAD or matches(name, columns):
        return True
    is_result = MEASURED in columns and strength_under(name)
    is_member = TIME in columns and series.numbered(name, (*series.OF_A_SHOT, series.IMPACT))
    return bool(is_result or is_member or SCOPE_ENTRIES.intersection(recognition.known_as(name)))


def renamed(header: str, name: str, columns: tuple[Column, ...]) -> tuple[Match, ...] | Note:
    """The column that the user names, in the unit that they give, or else in the header's."""
    found = matches(name, columns)
    if not found and is_an_answer(name, columns):
        return ()
    if len(found) != 1:
        return notes.UNKNOWN_NAME(header, name, _known_names(columns))
    match = found[0]._replace(is_marked=True)
    column = match.column
    if not column.unit or (match.states_unit and name != column.name):
        return (match,)
    words = split(header)
    # A column that is called "y" is not in years.
    endings = [words[start:] for start in range(len(squash(header)) == 1, len(words))]
    for spelling in (*map(split, bracketed(header)), *endings):
        rest, unit = recognition.without_unit(spelling, column.unit, column.also_in)
        if unit and not rest:
            return (match._replace(unit=unit, states_unit=True),)
    shares = tuple(c for c in columns if c.is_share and c.stands_in_for == column.name)
    for percentage in (*bracketed(header), header[header.find("%") :]):
        if "%" in percentage and (share := matches(f"{column.name} ({percentage})", shares)):
            return share
    return foreign_unit(header, column) if has_foreign_unit(header, column) else (match,)


def _known_names(columns: tuple[Column, ...]) -> str:
    return ", ".join(f"{c.name} ({c.unit})".removesuffix(" ()") for c in columns if not c.is_share)


def with_unit_of(header: str, name: str | None) -> str:
    if name is None or bracketed(name):
        return name or header.strip()
    return " ".join([name, *(f"({aside})" for aside in bracketed(header))])


def has_foreign_unit(header: str, column: Column) -> bool:
    """Whether a header that gives none of the column's units gives some other."""
    asides = bracketed(header)
    if "%" in header or any("/" in aside or recognition.is_unit(aside) for aside in asides):
        return True
    if column.unit == "MPa":  # a strength's brackets often say where or how it was tested
        words = [*map(squash, asides), *split(header)[1:][-1:]]
        return not listed("other_units", MEASURED.name).isdisjoint(words)
    idle = recognition.IDLE | {"cube", "cylinder", "core"}
    return any(not idle.issuperset(split(a)) and not re.search(r"\b\d", a) for a in asides)


def foreign_unit(header: str, column: Column) -> Note:
    suggestion = recognition.suggested_header(column)
    return notes.FOREIGN_UNIT(header.strip(), column.unit, suggestion, column.name)
