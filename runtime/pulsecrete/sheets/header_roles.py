"""Each header's role in a table, for a user to check or to answer."""

from typing import NamedTuple

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.reading.answers import IGNORE_WORD, REMARK
from pulsecrete.sheets.reading.reader import Table
from pulsecrete.sheets.reading.roles import Role


class HeaderRole(NamedTuple):
    header: str
    role: Role
    column: Column | None = None  # what it is read as
    unit: str = ""  # the symbol of the unit that it is read in
    likely: tuple[str, ...] = ()  # answers for `ReadOptions.renames`, the likeliest first
    stops: bool = False  # whether the table cannot be read until it has an answer
    is_repeat: bool = False  # whether its header also gives its age, or its number in a series


def roles_of(table: Table, form: Form) -> list[HeaderRole]:
    """One for each of the file's own headers. A problem with the columns raises nothing.

    For a table that is only scored, the form is `Form(task, ())`.
    """
    _, layout = form.lay_out(table)
    bindings = {binding.position: binding for binding in layout.read_as}
    own = len(table.header) - len(table.options.constants)
    roles = []
    for position, header in enumerate(table.header[:own]):
        role = HeaderRole(header, layout.role_at(position))
        if binding := bindings.get(position):
            read_as = binding.column, binding.unit.symbol
            role = HeaderRole(header, role.role, *read_as, is_repeat=bool(binding.repeat))
        if problem := layout.problems.get(position):
            role = HeaderRole(header, "none", likely=(*_answers(problem), IGNORE_WORD), stops=True)
        elif role.role == "none":
            role = role._replace(likely=(*layout.likely(header), IGNORE_WORD))
        roles.append(role._replace(likely=(*role.likely, REMARK)) if role.likely else role)
    return roles


def _answers(problem: Note) -> tuple[str, ...]:
    values = problem.values
    if problem.code in ("missing_unit", "foreign_unit"):
        return (values["suggestion"],)
    return values.get("likely") or values.get("columns", ())
