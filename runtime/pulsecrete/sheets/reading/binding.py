"""Match a table's headers, as engineers write them, to the columns that a task reads."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pulsecrete.core.columns import AGE, MEASURED, Column, shape_of
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import CORE_LENGTH, CORE_RATIO
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading import ages, column_checks, notes, recognition, series
from pulsecrete.sheets.reading.answers import UNREAD, renamed, with_unit_of
from pulsecrete.sheets.reading.recognition import Match, entry_of, matches, split
from pulsecrete.sheets.reading.vocabulary import setting

Options = dict[int, tuple[Match, ...]]  # what the header at each position may mean


class Wanted(NamedTuple):
    """What to look for in a table."""

    task: Task
    extra: tuple[Column, ...] = ()  # besides the task's columns
    is_strict: bool = False  # whether numbers and dates must have a role, as in any table of mixes
    repeating: tuple[Column, ...] = ()  # the columns that may be numbered across a row


class Bound(NamedTuple):
    """What the headers alone tell. The keys are positions."""

    matched: list[Match]
    unmatched: dict[int, str]  # each with its header, or the name that the user gives it
    answers: dict[int, str]  # the user's
    problems: dict[int, Note]


@lru_cache(maxsize=64)
def bind(headers: tuple[str, ...], wanted: Wanted, renames: tuple[tuple[str, str], ...]) -> Bound:
    """A rename gives a header the name to read it as, or REMARK, IGNORE or "ignore"."""
    task, extra, _, repeating = wanted
    columns = task.columns + extra
    by_header = {squash(h): UNREAD.get(n.strip().lower(), n.strip()) for h, n in renames}
    answers = {p: by_header[squash(h)] for p, h in enumerate(headers) if squash(h) in by_header}
    options: Options = {}
    problems: dict[int, Note] = {}
    for position, header in enumerate(headers):
        name = answers.get(position)
        if name in UNREAD or (name is None and _is_our_estimate(header, headers)):
            continue
        found = matches(header, columns) if name is None else renamed(header, name, columns)
        if isinstance(found, Note):
            problems[position] = found
        else:
            options[position] = found
    names = {p: with_unit_of(headers[p], answers.get(p)) for p in options}
    for column in filter(_has_companion, columns):
        _claim_beside(column, {p: headers[p] for p in options if p not in answers}, options)
    others = {position: name for position, name in names.items() if not task.has_input(name)}
    for position in answers.keys() & options.keys():
        for match in options[position]:  # "V2" is the second still, in the unit that the user gives
            if any(match.key == column.name for column in repeating):
                others[position] = series.name_for(match, headers[position])
    repeating += (series.IMPACT,) if task.takes(REBOUND_TEST) else ()
    options |= {p: (member,) for p, member in series.find_series(others, repeating).items()}
    for position, name in names.items() if MEASURED in extra else ():
        if not options[position] and (strength := ages.strength_under(name)):
            options[position] = (strength._replace(is_marked=position in answers),)

    candidates = _one_meaning_each(options, headers, problems)
    strengths = [match for match in candidates if match.column == MEASURED]
    candidates = [match for match in candidates if match.column != MEASURED]
    # A mix holds for every age, and a velocity for one.
    candidates += ages.tell_apart(strengths, takes_ages=AGE in task.missing(()))
    taken = {*problems, *(match.position for match in candidates)}
    means = series.superseded(candidates)
    matched = _best_of_rivals([match for match in candidates if match.key not in means], problems)
    matched += _shared_headers(task, matched)
    if any(match.kind == "corrected" for match in matched):
        matched = [match for match in matched if match.column not in (CORE_LENGTH, CORE_RATIO)]
    problems.update(column_checks.unusable_columns(task, matched))
    unmatched = {position: name for position, name in names.items() if position not in taken}
    return Bound(sorted(matched, key=lambda match: match.position), unmatched, answers, problems)


def _one_meaning_each(
    options: Options, headers: Sequence[str], problems: dict[int, Note]
) -> list[Match]:
    """Plain headers settle one such as "FA", which is fly ash or fine aggregate."""
    taken = {found[0].column for found in options.values() if len(found) == 1}
    candidates = []
    for position in sorted(options, key=headers.__getitem__):
        free = [m for m in options[position] if m.column not in taken] or options[position]
        if len(free) == 1:
            candidates.append(free[0]._replace(header=headers[position], position=position))
        elif free:
            names = tuple(match.column.name for match in free)
            problems[position] = notes.TWO_MEANINGS(headers[position].strip(), names)
    return candidates


def _best_of_rivals(candidates: list[Match], problems: dict[int, Note]) -> list[Match]:
    """Of the headers for one column, all if they add up or join, and otherwise the surest."""
    rivals = defaultdict(list)
    for match in candidates:
        rivals[match.key].append(match)
    has_length = CORE_LENGTH.name in rivals or CORE_RATIO.name in rivals
    matched = []
    for named in rivals.values():
        column = named[0].column
        if named[1:] and setting(entry_of(column), "several") not in ("sum", "join"):
            best = max(_rank(match, has_length) for match in named)
            first, *tied = (match for match in named if _rank(match, has_length) == best)
            if tied and column.stands_in_for not in rivals:
                clash = notes.TWO_COLUMNS(column.name, first.header, tied[0].header)
                problems[tied[0].position] = clash
            named = [first]
        matched += named
    return matched


def _rank(match: Match, has_length: bool) -> int:
    """How surely a header means its column. "Time" alone may be the time of day."""
    if match.column == MEASURED:
        # A core's own strength is converted by its length. Without one, the corrected one holds.
        return 2 * ((match.kind == "corrected") != has_length) + (not shape_of(match.header))
    if match.kind == "prefer" or (match.column.is_text and squash(match.header) == match.key):
        return 3
    is_vague = match.kind == "vague" or "bystander" in recognition.look_up(split(match.header))
    return int(match.states_unit) if is_vague and not match.is_marked and not match.repeat else 2


def _has_companion(column: Column) -> bool:
    return bool(setting(entry_of(column), "companion"))


def _is_our_estimate(header: str, headers: Sequence[str]) -> bool:
    """In a table that Pulsecrete wrote, "strength_mpa" is no measured strength."""
    beside = {header.replace("strength", word) for word in ("lower", "baseline")}
    return header.startswith("strength_") and not beside.isdisjoint(headers)


def _claim_beside(column: Column, headers: dict[int, str], options: Options) -> None:
    """Give the column a header that means it only beside another, as "Length" by "Diameter"."""
    named = {match.column.name for found in options.values() for match in found}
    if setting(entry_of(column), "companion") not in named or column.name in named:
        return
    claims = {p: found for p, h in headers.items() if (found := matches(h, (column,), "beside"))}
    options |= {p: found for p, found in claims.items() if not options[p]} or claims


def _shared_headers(task: Task, matched: Sequence[Match]) -> list[Match]:
    """A pulse sent along a core has the core's length as its path, under one header."""
    named = {match.column.name for match in matched}
    begun = [d for d in task.derivations if d.target not in named and named & set(d.sources)]
    lacking = {name for derivation in begun for name in derivation.sources} - named
    return [
        shared._replace(header=match.header, position=match.position)
        for match in matched
        if _has_companion(match.column)
        for shared in matches(match.header, tuple(c for c in task.columns if c.name in lacking))
    ]
