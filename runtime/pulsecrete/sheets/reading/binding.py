"""Match a table's headers, as engineers write them, to the columns that a task reads."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pulsecrete.core.columns import MEASURED, Column
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.units import Unit, squash
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.notes import FOREIGN_UNIT, TWO_MEANINGS, TwoColumns, UnknownName
from pulsecrete.sheets.reading.recognition import (
    BYSTANDER,
    Match,
    bracketed,
    entry_of,
    is_unit,
    known_as,
    look_up,
    matches,
    split,
    suggested_header,
    without_unit,
)
from pulsecrete.sheets.reading.scope import SCOPE_ENTRIES
from pulsecrete.sheets.reading.vocabulary import listed, setting

# In `renames`, the names that make a column pass through unread, and that make it a remark.
IGNORE, REMARK = "", "remark"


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
    """What the headers alone tell, by position."""

    matched: dict[int, Match]
    unmatched: dict[int, str]  # each with its header, or the name that the user gives it
    answers: dict[int, str]  # the user's
    problems: dict[int, Note]


def bind(headers: Sequence[str], columns: tuple[Column, ...], renames: Mapping[str, str]) -> Bound:
    """`renames` maps a header to the name to read it as, to REMARK, or to IGNORE or "ignore"."""
    renamed = {squash(header): name.strip() for header, name in renames.items()}
    answers = {p: renamed[squash(h)] for p, h in enumerate(headers) if squash(h) in renamed}
    answers |= {p: IGNORE for p, name in answers.items() if name.lower() == "ignore"}
    answers |= {p: REMARK for p, name in answers.items() if name.lower() == REMARK}
    bound = Bound({}, {}, answers, {})
    options: dict[int, tuple[Match, ...]] = {}
    for position, header in enumerate(headers):
        name = answers.get(position)
        if name in (IGNORE, REMARK) or (name is None and _is_our_estimate(header, headers)):
            continue
        found = matches(header, columns) if name is None else _renamed(header, name, columns)
        if isinstance(found, Note):
            bound.problems[position] = found
        else:
            options[position] = found
    unanswered = {p: headers[p] for p in options if p not in answers}
    for column in columns:
        _claim_beside(column, unanswered, options)

    # Plain headers settle one such as "FA", which is fly ash or fine aggregate.
    taken = {found[0].column for found in options.values() if len(found) == 1}
    rivals: dict[Column, dict[int, Match]] = defaultdict(dict)
    for position, found in options.items():
        free = [match for match in found if match.column not in taken] or found
        if len(free) == 1:
            rivals[free[0].column][position] = free[0]
        elif free:
            names = tuple(match.column.name for match in free)
            bound.problems[position] = TWO_MEANINGS(headers[position].strip(), names)
        else:
            bound.unmatched[position] = _with_unit_of(headers[position], answers.get(position))
    for column, named in rivals.items():
        if len(named) > 1 and not setting(entry_of(column), "several"):
            ranks = {p: _rank(headers[p], match, p in answers) for p, match in named.items()}
            best = sorted(
                (p for p in named if ranks[p] == max(ranks.values())), key=headers.__getitem__
            )
            if best[1:] and column.stands_in_for not in {rival.name for rival in rivals}:
                two = (headers[best[0]], headers[best[1]])
                bound.problems[best[1]] = TwoColumns(column.name, two)
            named = {best[0]: named[best[0]]}
        bound.matched.update(named)
    return bound


def _is_our_estimate(header: str, headers: Sequence[str]) -> bool:
    """In a table that Pulsecrete wrote, "strength_mpa" is no measured strength."""
    beside = {header.replace("strength", word) for word in ("lower", "baseline")}
    return header.startswith("strength_") and not beside.isdisjoint(headers)


def _claim_beside(
    column: Column, headers: dict[int, str], options: dict[int, tuple[Match, ...]]
) -> None:
    """Give the column a header that means it only beside another, as "Length" by "Diameter"."""
    companion = setting(entry_of(column), "companion")
    named = (
        {match.column.name for found in options.values() for match in found} if companion else ()
    )
    if companion not in named or column.name in named:
        return
    claims = {p: found for p, h in headers.items() if (found := matches(h, (column,), "beside"))}
    options |= {p: found for p, found in claims.items() if not options[p]} or claims


def _renamed(header: str, name: str, columns: tuple[Column, ...]) -> tuple[Match, ...] | Note:
    """The column that the user names, in the unit that they give, or else in the header's."""
    found = matches(name, columns)
    is_result = MEASURED in columns and strength_under(name)
    if not found and (is_result or not SCOPE_ENTRIES.isdisjoint(known_as(name))):
        return ()
    if len(found) != 1:
        known = {column.name: column.unit for column in columns if not column.is_share}
        return UnknownName(header, name, tuple(known), tuple(known.values()))
    match = found[0]._replace(is_marked=True)
    column = match.column
    if not column.unit or (match.states_unit and name != column.name):
        return (match,)
    words = split(header)
    # A column that is called "y" is not in years.
    endings = [words[start:] for start in range(len(squash(header)) == 1, len(words))]
    for spelling in (*map(split, bracketed(header)), *endings):
        rest, unit = without_unit(spelling, column.unit, column.also_in)
        if unit and not rest:
            return (match._replace(unit=unit, states_unit=True),)
    shares = tuple(c for c in columns if c.is_share and c.stands_in_for == column.name)
    for percentage in (*bracketed(header), header[header.find("%") :]):
        if "%" in percentage and (share := matches(f"{column.name} ({percentage})", shares)):
            return share
    if has_foreign_unit(header, column):
        return FOREIGN_UNIT(header.strip(), column.unit, suggested_header(column), column.name)
    return (match,)


def _with_unit_of(header: str, name: str | None) -> str:
    if name is None or bracketed(name):
        return name or header
    return " ".join([name, *(f"({aside})" for aside in bracketed(header))])


def has_foreign_unit(header: str, column: Column) -> bool:
    """Whether a header that gives none of the column's units gives some other."""
    asides = bracketed(header)
    if "%" in header or any("/" in aside or is_unit(aside) for aside in asides):
        return True
    if column.unit == "MPa":  # a strength's brackets often say where or how it was tested
        words = [*map(squash, asides), *split(header)[1:][-1:]]
        return any(re.fullmatch("k?n|kgf?|lb[fs]?|kips?|t|ton(ne)?s?|g?pa|bar", w) for w in words)
    idle = listed("words", "filler") | listed("words", "mean") | {"cube", "cylinder", "core"}
    return any(not idle.issuperset(split(a)) and not re.search(r"\b\d", a) for a in asides)


def _rank(header: str, match: Match, is_answered: bool) -> int:
    """How surely a header means its column. "Time" alone may be the time of day."""
    if match.kind == "prefer" or (match.column.is_text and squash(header) == match.column.name):
        return 3
    if not is_answered and (match.kind == "vague" or BYSTANDER in look_up(split(header))):
        return int(match.states_unit)
    return 2
