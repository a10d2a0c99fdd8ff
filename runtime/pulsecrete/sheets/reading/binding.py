"""Match a table's headers, as engineers write them, to the columns that a task reads."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pulsecrete.core.columns import MEASURED, Column
from pulsecrete.core.notes import Note
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading import recognition
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.notes import FOREIGN_UNIT, TWO_COLUMNS, TWO_MEANINGS, UNKNOWN_NAME
from pulsecrete.sheets.reading.recognition import Match, bracketed, entry_of, matches, split
from pulsecrete.sheets.reading.scope import SCOPE_ENTRIES
from pulsecrete.sheets.reading.vocabulary import listed, setting

# In `renames`, the names that make a column pass through unread, and that make it a remark.
IGNORE, REMARK = "", "remark"
IGNORE_WORD = "ignore"  # IGNORE, as a user writes it
UNREAD = {IGNORE: IGNORE, IGNORE_WORD: IGNORE, REMARK: REMARK}


class Bound(NamedTuple):
    """What the headers alone tell. The keys are positions."""

    matched: list[Match]
    unmatched: dict[int, str]  # each with its header, or the name that the user gives it
    answers: dict[int, str]  # the user's
    problems: dict[int, Note]


def bind(headers: Sequence[str], columns: tuple[Column, ...], renames: Mapping[str, str]) -> Bound:
    """`renames` maps a header to the name to read it as, to REMARK, or to IGNORE or "ignore"."""
    renamed = {squash(h): UNREAD.get(n.strip().lower(), n.strip()) for h, n in renames.items()}
    answers = {p: renamed[squash(h)] for p, h in enumerate(headers) if squash(h) in renamed}
    bound = Bound([], {}, answers, {})
    options: dict[int, tuple[Match, ...]] = {}
    for position, header in enumerate(headers):
        name = answers.get(position)
        if name in UNREAD or (name is None and _is_our_estimate(header, headers)):
            continue
        found = matches(header, columns) if name is None else _renamed(header, name, columns)
        if isinstance(found, Note):
            bound.problems[position] = found
        else:
            options[position] = found
    for column in filter(has_companion, columns):
        _claim_beside(column, {p: headers[p] for p in options if p not in answers}, options)

    # Plain headers settle one such as "FA", which is fly ash or fine aggregate.
    taken = {found[0].column for found in options.values() if len(found) == 1}
    rivals: dict[Column, list[Match]] = defaultdict(list)
    for position in sorted(options, key=headers.__getitem__):
        header, found = headers[position], options[position]
        free = [match for match in found if match.column not in taken] or found
        if len(free) == 1:
            rivals[free[0].column].append(free[0]._replace(header=header, position=position))
        elif free:
            names = tuple(match.column.name for match in free)
            bound.problems[position] = TWO_MEANINGS(header.strip(), names)
        else:
            bound.unmatched[position] = _with_unit_of(header, answers.get(position))
    for column, named in rivals.items():
        if named[1:] and not setting(entry_of(column), "several"):
            first, *tied = (match for match in named if _rank(match) == max(map(_rank, named)))
            if tied and column.stands_in_for not in {rival.name for rival in rivals}:
                clash = TWO_COLUMNS(column.name, first.header, tied[0].header)
                bound.problems[tied[0].position] = clash
            named = [first]
        bound.matched.extend(named)
    return bound


def is_an_answer(name: str, columns: tuple[Column, ...]) -> bool:
    """Besides a column, it may name a strength at one age, or what can put a row out of scope."""
    if name.strip().lower() in UNREAD or matches(name, columns):
        return True
    is_result = MEASURED in columns and bool(strength_under(name))
    return is_result or not SCOPE_ENTRIES.isdisjoint(recognition.known_as(name))


def has_companion(column: Column) -> bool:
    return bool(setting(entry_of(column), "companion"))


def _is_our_estimate(header: str, headers: Sequence[str]) -> bool:
    """In a table that Pulsecrete wrote, "strength_mpa" is no measured strength."""
    beside = {header.replace("strength", word) for word in ("lower", "baseline")}
    return header.startswith("strength_") and not beside.isdisjoint(headers)


def _claim_beside(
    column: Column, headers: dict[int, str], options: dict[int, tuple[Match, ...]]
) -> None:
    """Give the column a header that means it only beside another, as "Length" by "Diameter"."""
    named = {match.column.name for found in options.values() for match in found}
    if setting(entry_of(column), "companion") not in named or column.name in named:
        return
    claims = {p: found for p, h in headers.items() if (found := matches(h, (column,), "beside"))}
    options |= {p: found for p, found in claims.items() if not options[p]} or claims


def _renamed(header: str, name: str, columns: tuple[Column, ...]) -> tuple[Match, ...] | Note:
    """The column that the user names, in the unit that they give, or else in the header's."""
    found = matches(name, columns)
    if not found and is_an_answer(name, columns):
        return ()
    if len(found) != 1:
        return UNKNOWN_NAME(header, name, known_names(columns))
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
    if has_foreign_unit(header, column):
        suggestion = recognition.suggested_header(column)
        return FOREIGN_UNIT(header.strip(), column.unit, suggestion, column.name)
    return (match,)


def known_names(columns: tuple[Column, ...]) -> str:
    return ", ".join(f"{c.name} ({c.unit})".removesuffix(" ()") for c in columns if not c.is_share)


def _with_unit_of(header: str, name: str | None) -> str:
    if name is None or bracketed(name):
        return name or header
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


def _rank(match: Match) -> int:
    """How surely a header means its column. "Time" alone may be the time of day."""
    is_own_name = match.column.is_text and squash(match.header) == match.column.name
    if match.kind == "prefer" or is_own_name:
        return 3
    is_vague = match.kind == "vague" or "bystander" in recognition.look_up(split(match.header))
    return int(match.states_unit) if is_vague and not match.is_marked else 2
