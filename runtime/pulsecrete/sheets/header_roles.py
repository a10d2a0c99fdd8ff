"""Each header's role in a table, for a user to check or to answer."""

from typing import Literal, NamedTuple

from pulsecrete.core.columns import MEASURED, Column
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.reading.binding import IGNORE, REMARK
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.reader import Table

Role = Literal["input", "name", "result", "bystander", "remark", "none"]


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
    layout = Layout(table.header, plan.task, plan.extra, table.options.renames)
    roles = [HeaderRole(header, "none", likely=("ignore", REMARK)) for header in table.header]
    for position, header in enumerate(table.header):
        if table.options.renames.get(header) in (IGNORE, "ignore", REMARK):
            is_remark = table.options.renames[header] == REMARK
            roles[position] = HeaderRole(header, "remark" if is_remark else "bystander")
    for column, position, header, unit in layout.bindings.values():
        role: Role = "name" if column.is_text else "input"
        role = "result" if column.name.startswith(MEASURED.name) else role
        roles[position] = HeaderRole(header, role, column, unit.symbol)
    return roles
