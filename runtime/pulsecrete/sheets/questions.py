"""What a user is shown and asked about a table's columns, by the command and by the pages."""

from collections.abc import Sequence

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note
from pulsecrete.core.tasks.pulse import PATH, TIME, VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.header_roles import HeaderRole, roles_of
from pulsecrete.sheets.reading.notes import MissingColumns, SeveralProblems
from pulsecrete.sheets.reading.reader import Table
from pulsecrete.sheets.reading.recognition import entry_of
from pulsecrete.sheets.reading.vocabulary import setting

_OF_ONE_READING = (VELOCITY.name, TIME.name, REBOUND.name)


def own_roles(table: Table, form: Form) -> list[HeaderRole]:
    """The roles of the file's own headers, without those of any values for every row."""
    fitted = table.with_options(table.options._replace(renames=table.renames_for(form.columns)))
    return roles_of(fitted, form)[: len(table.header) - len(table.options.constants)]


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
