"""What is wrong with a table's columns, once its headers are bound."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import MEASURED, Column, shape_of
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import CORE_LOAD
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.pulse import PATH, VELOCITY, ZERO_OFFSET
from pulsecrete.sheets.reading import notes
from pulsecrete.sheets.reading.ages import is_mean
from pulsecrete.sheets.reading.categories import is_shown_by_cells
from pulsecrete.sheets.reading.numbers import Notation, excerpt, find_marks, parse_numbers
from pulsecrete.sheets.reading.recognition import Match, entry_of, matches, suggested_header
from pulsecrete.sheets.reading.vocabulary import setting

ROWS_SEARCHED = 8192  # for what a column's cells show
_ROWS_FOR_A_UNIT = 100
_HEADERS_SHOWN = 30
_ROUNDING = 0.02
_SOUND_VELOCITY = (2500, 5500)

CellsAt = Callable[[int, int], Sequence[str]]  # so many first cells of the column at a position
Problems = Iterator[tuple[int, Note]]  # each with its column's position


def unusable_columns(task: Task, matched: Sequence[Match]) -> Problems:
    """Strengths that clash, and stand-ins that do not settle an absent amount."""
    yield from _doubtful_strengths(matched)
    names = {match.column.name for match in matched}
    for match in matched:
        header, column = match.header.strip(), match.column
        target = column.stands_in_for
        ways = (d.sources for d in task.derivations if column.name in d.sources)
        if target and target not in names and not any(map(names.issuperset, ways)):
            share = notes.PERCENTAGE(header, target, "kg/m3")
            yield match.position, share if column.is_share else notes.NOT_ENOUGH(header, target)


def _doubtful_strengths(matched: Sequence[Match]) -> Problems:
    """Cubes beside cylinders or a core's length, and what may be the mean of numbered results."""
    strengths = [match for match in matched if match.column == MEASURED]
    has_length = any(match.key.startswith("core_length") for match in matched)
    cylinders = [match for match in strengths if shape_of(match.header) == "cylinder"]
    numbered = {match.days: match for match in reversed(strengths) if match.numbers}
    for one in strengths:
        is_cube, is_plain = shape_of(one.header) == "cube", not one.numbers and not is_mean(one)
        if is_cube and has_length and not one.is_marked:
            yield one.position, notes.CUBE_OR_CORE(one.header.strip())
        elif is_cube and cylinders:
            yield one.position, notes.TWO_COLUMNS(one.column.name, cylinders[0].header, one.header)
        elif is_plain and (other := numbered.get(one.days)):
            yield one.position, notes.TWO_COLUMNS(one.column.name, other.header, one.header)


def misnamed_columns(headers: Sequence[str], task: Task, cells_at: CellsAt) -> dict[str, str]:
    """Renames for categories under a name for numbers, as "direct" may be under "UPV test"."""
    return {
        header: column.name
        for column in task.columns
        if column.known_by_content
        for position, header in enumerate(headers)
        if any(match.column.is_number for match in matches(header, task.columns))
        if not "".join(cells_at(position, 1))[:1].isdigit()
        if is_shown_by_cells(header, cells_at(position, ROWS_SEARCHED), column)
    }


def missing_units(bindings: Sequence[Match], cells_at: CellsAt) -> Problems:
    """The columns that state no unit, and are impossible throughout in the model's."""
    for binding in bindings:
        if binding.states_unit or binding.is_marked:
            continue
        column = binding.column
        judged = VELOCITY if column == PATH else column  # a path is judged by its velocities
        usual, (low, high) = setting(entry_of(judged), "usual"), judged.limits
        first = "".join(cells_at(binding.position, 1)).partition(".")[0]
        if not usual or (column != PATH and first.isdecimal() and low <= float(first) <= high):
            continue
        values = _numbers(binding, cells_at)
        if column == PATH:
            times = [b for b in bindings if b.column.unit == "us" and b.column != ZERO_OFFSET]
            if not times:
                continue
            time = min(times, key=lambda time: time.header)
            with np.errstate(all="ignore"):
                values = 1000 * values / _numbers(time, cells_at)
        values = values[np.isfinite(values) & (values > 0)]
        if len(values) < 2 or judged.allows(values).any():
            continue
        middle = float(np.median(values))
        unit = min(column.units.values(), key=lambda u: abs(math.log(middle * u.factor / usual)))
        low, high = _SOUND_VELOCITY if column == PATH else judged.limits
        header, named = binding.header.strip(), suggested_header(column, unit)
        answer = f"{header} ({unit.symbol})" if binding.repeat else named
        if low <= middle * unit.factor <= high:
            yield binding.position, notes.MISSING_UNIT(header, column.unit, unit.symbol, answer)


def settle_sums(
    bindings: Sequence[Match], answers: Mapping[int, str], headers: Sequence[str], cells_at: CellsAt
) -> tuple[list[int], dict[int, Note]]:
    """Of the columns that add up, the totals of others, and those that may or may not be."""
    totals: list[int] = []
    problems: dict[int, Note] = {}
    ignored = [position for position, name in answers.items() if not name]

    def total_of(parts: Sequence[Match]) -> Floats:
        return np.nansum([_numbers(part, cells_at, ROWS_SEARCHED) for part in parts], axis=0)

    for whole in bindings:
        column, entry = whole.column, entry_of(whole.column)
        if setting(entry, "several") != "sum" or whole.is_marked:
            continue
        parts = [b for b in bindings if b.column == column and b is not whole]
        unread = [
            match._replace(header=headers[position], position=position)
            for position in ignored
            for match in matches(headers[position], (column,))
            if match.kind == "parts" or match.is_marked
        ]
        if not parts and not unread:
            continue
        others = [b for b in bindings if b.column.name in (setting(entry, "contains") or ())]
        value, own, rest = total_of([whole]), total_of(parts + unread), total_of(others)
        margin = _ROUNDING * value
        includes_others = rest.any() and (value + margin >= own + rest).all()
        is_total = (abs(value - own) <= margin).all() and len(parts + unread) > 1
        is_total |= includes_others and (abs(value - own - rest) <= margin).all()
        if unread and includes_others:
            within = tuple(sorted(b.header.strip() for b in parts + unread + others))
            problems[whole.position] = notes.TOTAL_BESIDE_PARTS(whole.header.strip(), within)
        elif is_total and not unread:
            totals.append(whole.position)
        elif parts and not _is_one_more(whole, parts, answers):
            two = sorted([whole.header, min(part.header for part in parts)])
            problems[whole.position] = notes.TWO_COLUMNS(column.name, *two)
    is_settled = {b.column.name for b in bindings if b.position in totals}
    return totals, {p: n for p, n in problems.items() if n.values.get("column") not in is_settled}


def _is_one_more(binding: Match, others: Sequence[Match], answered: Collection[int]) -> bool:
    """As "Sand" is beside "Crushed sand", and "Cement" beside "Cement 2" or the user's answer."""
    name = binding.header.partition("(")[0].strip().lower()
    names = [other.header.partition("(")[0].strip().lower() for other in others]
    if binding.kind == "parts":
        return name not in names
    return all(
        other.position in answered or own.removeprefix(name).lstrip(" _") == "2"
        for other, own in zip(others, names, strict=True)
    )


def _numbers(binding: Match, cells_at: CellsAt, rows: int = _ROWS_FOR_A_UNIT) -> Floats:
    cells = cells_at(binding.position, rows)
    notation = Notation.from_marks(find_marks(cells))
    return parse_numbers(cells, binding.column, binding.unit, notation)[0]


def missing_columns(
    task: Task, extra: tuple[Column, ...], found: Collection[str], headers: Sequence[str]
) -> notes.MissingColumns | None:
    """What is required, and the found columns do not give."""
    required = [column.name for column in extra if column.empty == "required"]
    if CORE_LOAD in extra and CORE_LOAD.name in found:
        found = {*found, MEASURED.name}
    missing = task.missing(found) + [name for name in required if name not in found]
    if not missing:
        return None
    shown = tuple(excerpt(header) for header in headers[:_HEADERS_SHOWN] if header)
    sources = {name: task.sources_of(name) for name in missing}
    return notes.MissingColumns(sources, shown, task.required_any)
