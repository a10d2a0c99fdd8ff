"""Match a table's headers, as engineers write them, to the columns that a task reads."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.units import Unit, bracketed, squash
from pulsecrete.sheets.reading.doubts import has_foreign_unit
from pulsecrete.sheets.reading.notes import ForeignUnit, TwoColumns, TwoMeanings, UnknownName
from pulsecrete.sheets.reading.recognition import (
    Meanings,
    names_of,
    recognise,
    suggested_header,
    words_of,
)

IGNORE = ""  # in `renames`, the name that makes a column pass through unread
REMARK = "remark"

# Names that a survey also uses for other things, such as the time of day.
_VAGUE = {"time", "t", "l", "length", "distance"}


class Binding(NamedTuple):
    """A column, where the table has it, and the unit that it is in there."""

    column: Column
    position: int
    header: str
    unit: Unit

    def describe(self, voice: Voice) -> str:
        converted = f" (from {self.unit.symbol})" if self.unit.factor != 1 else ""
        return f"{self.header.strip()!r} as {voice.name(self.column.name)}{converted}"


class Bound(NamedTuple):
    bindings: dict[str, Binding]
    unmatched: dict[int, str]  # the headers that mean nothing and are not ignored, by position
    problems: list[Note]  # where a guess could change a strength


def bind(headers: Sequence[str], columns: tuple[Column, ...], renames: Mapping[str, str]) -> Bound:
    """Find each column's header. `renames` maps a header to the name to read it as, or IGNORE."""
    renamed = {squash(header): name for header, name in renames.items()}
    problems: list[Note] = []
    meanings: dict[int, Meanings] = {}
    for position, header in enumerate(headers):
        name = renamed.get(squash(header))
        if name in (IGNORE, "ignore", REMARK):
            continue
        found = recognise(header, columns) if name is None else _renamed(header, name, columns)
        if isinstance(found, Note):
            problems.append(found)
        else:
            meanings[position] = found
    unnamed = {p: headers[p] for p in meanings if squash(headers[p]) not in renamed}
    for column in columns:
        _claim_beside(column, unnamed, meanings)

    choices = [
        [Binding(column, position, headers[position], unit) for column, unit in found]
        for position, found in meanings.items()
        if found
    ]
    bound: dict[str, Binding] = {}
    # Plain headers go first: they settle one such as "FA", which is fly ash or fine aggregate.
    for options in sorted(choices, key=len):
        free = [option for option in options if option.column.name not in bound]
        if len(free) == 1:
            bound[free[0].column.name] = free[0]
        elif free:
            names = tuple(option.column.name for option in free)
            problems.append(TwoMeanings(free[0].header.strip(), names))
        else:
            problems += _settle_rivals(bound, options[0])
    in_order = dict(sorted(bound.items(), key=lambda item: item[1].position))
    return Bound(in_order, {p: headers[p] for p, found in meanings.items() if not found}, problems)


def _claim_beside(column: Column, headers: dict[int, str], meanings: dict[int, Meanings]) -> None:
    """Give the column a header that means it only beside another, as "Length" by "Diameter"."""
    if column.aliases_beside is None:
        return
    companion, aliases = column.aliases_beside
    named = {meant.name for found in meanings.values() for meant, _ in found}
    if companion not in named or column.name in named:
        return
    beside = (replace(column, aliases=aliases),)
    claims = {
        p: found[0][1] for p, header in headers.items() if (found := recognise(header, beside))
    }
    otherwise_unread = {p: unit for p, unit in claims.items() if not meanings[p]}
    for position, unit in (otherwise_unread or claims).items():
        meanings[position] = ((column, unit),)


def _renamed(header: str, name: str, columns: tuple[Column, ...]) -> Meanings | Note:
    """The column that the user names, in the unit that they give, or else in the header's."""
    found = recognise(name, columns)
    if len(found) != 1:
        known = {column.name: column.unit for column in columns if not column.is_share}
        return UnknownName(header, name, tuple(known), tuple(known.values()))
    column, _ = found[0]
    is_bare = name.strip().lower() == column.name or squash(name) in names_of(column)
    if not is_bare or not column.unit:
        return found
    words, asides = words_of(header), bracketed(header)
    first = 1 if len(squash(header)) == 1 else 0  # a column called "y" is not in years
    endings = ["".join(words[start:]) for start in range(first, len(words))]
    for spelling in filter(None, [*map(squash, asides), *endings]):
        if spelling in column.units:
            return ((column, column.units[spelling]),)
    shares = tuple(c for c in columns if c.is_share and c.stands_in_for == column.name)
    for percentage in (*asides, header[header.find("%") :]):
        if "%" in percentage and (share := recognise(f"{column.name} ({percentage})", shares)):
            return share
    if has_foreign_unit(header, column):
        return ForeignUnit(header.strip(), column.unit, suggested_header(column), column.name)
    return found


def _settle_rivals(bound: dict[str, Binding], rival: Binding) -> list[Note]:
    """Keep the header that more surely means the column. Returns the problem if neither does."""
    column = rival.column
    first = bound[column.name]
    if _clarity(first) != _clarity(rival):
        bound[column.name] = max(first, rival, key=_clarity)
    elif column.stands_in_for not in bound:  # beside the amount itself, neither is needed
        return [TwoColumns(column.name, (first.header, rival.header))]
    return []


def _clarity(binding: Binding) -> int:
    """How surely the header means its column: "Time" less than "t (us)" or "Transit time"."""
    column, key = binding.column, squash(binding.header)
    if column.changes_strength or column.prevails_with:
        return bool(column.prevails_with and re.search(column.prevails_with, key))
    if column.stands_in_for:
        return "eff" in key
    if column.is_text:
        return key == squash(column.name)
    if key in _VAGUE:
        return 0
    return 1 if words_of(binding.header)[0] in _VAGUE - {"time"} else 2
