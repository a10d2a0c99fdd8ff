"""Each header's role in a table, for a user to check or to answer."""

from typing import NamedTuple

from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.reading.binding import REMARK
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.reader import Table
from pulsecrete.sheets.reading.roles import Role


class HeaderRole(NamedTuple):
    header: str
    role: Role
    column: Column | None = None  # what it is read as
    unit: str = ""  # the symbol of the unit that it is read in
    likely: tuple[str, ...] = ()  # answers for `ReadOptions.renames`, the likeliest first
    stops: bool = False  # whether the table cannot be read until it has an answer


def roles_of(table: Table, form: Form) -> list[HeaderRole]:
    """One for each of `table.header`. A problem with the columns raises nothing.

    For a table that is only scored, the form is `Form(task, ())`.
    """
    plan = form.plan([h for h in table.header if h not in table.options.renames])
    unsettled = Layout(table.header, plan.task, plan.extra, table.options.renames, form.is_strict)
    layout = unsettled.settled(table.first_cells)
    bindings = {binding.position: binding for binding in layout.read_as}
    roles = []
    for position, header in enumerate(table.header):
        role = HeaderRole(header, layout.role_at(position))
        if binding := bindings.get(position):
            role = role._replace(column=binding.column, unit=binding.unit.symbol)
        if problem := layout.problems.get(position):
            role = HeaderRole(header, "none", likely=(*_answers(problem), "ignore"), stops=True)
        elif role.role == "none":
            role = role._replace(likely=(*layout.likely(header), "ignore"))
        roles.append(role._replace(likely=(*role.likely, REMARK)) if role.likely else role)
    return roles


def _answers(problem: Note) -> tuple[str, ...]:
    values = problem.values
    if problem.code in ("missing_unit", "foreign_unit"):
        return (values["suggestion"],)
    return values.get("likely") or values.get("columns", ())
