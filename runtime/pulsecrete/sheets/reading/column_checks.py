"""What is wrong with a table's columns, once its headers are bound."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pulsecrete.core.columns import MEASURED, Column, shape_of
from pulsecrete.core.notes import Note
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.hammer import HAMMER_ANGLE, holds_a_tilt, may_name_an_angle
from pulsecrete.sheets.reading.binding import Binding
from pulsecrete.sheets.reading.doubts import (
    doubt_header,
    holds_amounts,
    may_hold_numbers,
    may_name_an_amount,
)
from pulsecrete.sheets.reading.notes import (
    CUBE_OR_CORE,
    NOT_ENOUGH,
    PERCENTAGE,
    UNKNOWN_INGREDIENT,
    MissingColumns,
    NearMiss,
)
from pulsecrete.sheets.reading.numbers import excerpt

_HEADERS_SHOWN = 30


class Doubt(NamedTuple):
    """A problem with an unread column. With `holds_for`, only if its cells bear that out."""

    note: Note
    holds_for: Callable[[Sequence[str]], bool] | None = None


def doubt_unread(
    unread: Mapping[int, str],
    bindings: Mapping[str, Binding],
    columns: tuple[Column, ...],
    given: Collection[str],
) -> dict[int, Doubt]:
    """By position. `given` names the columns that the table holds or can derive."""
    amounts = [b.position for b in bindings.values() if b.column.unit == "kg/m3"]
    optional_numbers = [c.name for c in columns if c.unit and c.empty == "unknown"]
    doubts = {}
    for position, header in unread.items():
        note = doubt_header(header.strip(), columns, given)
        is_among_amounts = min(amounts, default=0) < position < max(amounts, default=0)
        if isinstance(note, NearMiss) and note.column in optional_numbers:
            doubts[position] = Doubt(note, may_hold_numbers)
        elif note:
            doubts[position] = Doubt(note)
        elif may_name_an_amount(header.strip(), columns, is_among_amounts):
            doubts[position] = Doubt(UNKNOWN_INGREDIENT(header.strip()), holds_amounts)
    return doubts


def doubt_angles(unread: Mapping[int, str], bindings: Mapping[str, Binding]) -> dict[int, Doubt]:
    """Beside rebound numbers, a "Direction" may be the hammer's, the pulse's or the drill's."""
    name = HAMMER_ANGLE.name
    return {
        position: Doubt(NearMiss(header.strip(), name, "", name), holds_a_tilt)
        for position, header in unread.items()
        if name not in bindings and may_name_an_angle(header)
    }


def unusable_stand_ins(task: Task, bindings: Mapping[str, Binding]) -> Iterator[Note]:
    """The shares and totals that stand in for an absent amount, and do not settle it."""
    for column, _, header, _ in bindings.values():
        target = column.stands_in_for
        if not target or target in bindings:
            continue
        ways = (d.sources for d in task.derivations if column.name in d.sources)
        if any(bindings.keys() >= set(sources) for sources in ways):
            continue
        if column.is_share:
            yield PERCENTAGE(header.strip(), target, "kg/m3")
        else:
            yield NOT_ENOUGH(header.strip(), target)


def cubes_beside_cores(bindings: Mapping[str, Binding], renamed: Collection[str]) -> Iterator[Note]:
    strength = bindings.get(MEASURED.name)
    if strength is None or strength.header in renamed or shape_of(strength.header) != "cube":
        return
    if any(name.startswith("core_length") for name in bindings):
        yield CUBE_OR_CORE(strength.header.strip())


def columns_named(problems: Sequence[Note]) -> set[str]:
    """The columns that these problems are about, which it would not help to call missing."""
    named = {getattr(problem, "column", "") for problem in problems}
    return named.union(*(getattr(problem, "columns", ()) for problem in problems))


def missing_columns(
    task: Task, extra: tuple[Column, ...], found: Collection[str], headers: Sequence[str]
) -> MissingColumns | None:
    """What is required, and the found columns do not give."""
    required = [column.name for column in extra if column.empty == "required"]
    missing = task.missing(found) + [name for name in required if name not in found]
    if not missing:
        return None
    shown = tuple(excerpt(header) for header in headers[:_HEADERS_SHOWN] if header)
    return MissingColumns(
        {name: task.sources_of(name) for name in missing}, shown, task.required_any
    )
