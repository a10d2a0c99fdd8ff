"""What a user is shown and asked about a table's columns, by the command and by the pages."""

from collections.abc import Sequence

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.header_roles import HeaderRole
from pulsecrete.sheets.reading.dates import DATE
from pulsecrete.sheets.reading.notes import MissingColumns, SeveralProblems
from pulsecrete.sheets.reading.numbers import is_number
from pulsecrete.sheets.reading.recognition import entry_of
from pulsecrete.sheets.reading.roles import role_of
from pulsecrete.sheets.reading.vocabulary import index, setting

_OF_ONE_READING = (VELOCITY.name, TIME.name, REBOUND.name)


def suited_columns(form: Form, cells: Sequence[str]) -> list[Column]:
    """Those of a form's columns that a user may name, and that could hold such cells."""
    named = {entry for found in index().values() for entry in found}
    columns = [
        column
        for column in form.columns
        if column.is_text or form.task.has_input(column.name) or entry_of(column) in named
        if not column.is_share
    ]
    if cells and not any(letter.isdigit() for cell in cells for letter in cell):
        return [column for column in columns if not column.is_number]
    if all(map(is_number, cells)) and not set(cells) <= {"0", "1"}:
        return [c for c in columns if c.is_number or c.unit or c == DATE or role_of(c) == "name"]
    return columns


def may_be_shared(column: Column) -> bool:
    """Two sands add up, and three cubes are three results."""
    return bool(setting(entry_of(column), "several"))


def problems_in(error: InputError) -> list[Note | str]:
    cause = error.cause
    return list(cause.problems) if isinstance(cause, SeveralProblems) else [cause]


def missing_names(problems: Sequence[Note | str]) -> set[str]:
    """The columns that the table lacks, and any that could give them instead."""
    missing = [problem.missing for problem in problems if isinstance(problem, MissingColumns)]
    return {name for each in missing for own, sources in each.items() for name in (own, *sources)}


def lacking_values(
    problems: Sequence[Note | str], form: Form, roles: Sequence[HeaderRole]
) -> list[Column]:
    """The missing inputs that may be given as one value for all rows."""
    given = {role.column.name for role in roles if role.column}
    names = missing_names(problems) - given
    return [
        column
        for column in form.task.columns
        if column.name in names and column.name not in _OF_ONE_READING
        if form.task.has_input(column.name) or (column.name == PATH.name and TIME.name in given)
    ]
