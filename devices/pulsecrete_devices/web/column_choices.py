"""What a page offers to read one of a sheet's columns as."""

from collections.abc import Collection, Sequence

import msgspec

from pulsecrete.core.api import Column, Unit
from pulsecrete.sheets.api import (
    IGNORE_WORD,
    REMARK,
    HeaderRole,
    may_be_shared,
    recognise,
    suggested_header,
)
from pulsecrete_devices.web.rendering import caption

Choices = dict[str, dict[str, str]]  # by a group's heading, each answer with its label

_UNREAD = {IGNORE_WORD: "Leave it unread", REMARK: "A remark"}
_ROLES = {"input": "the kind of concrete", "remark": "a remark", "none": "not read"}


def role_in_words(role: HeaderRole) -> str:
    return _label(role.column, role.unit) if role.column else _ROLES.get(role.role, "not needed")


def choices_for(
    role: HeaderRole,
    answer: str,
    roles: Sequence[HeaderRole],
    columns: tuple[Column, ...],
    missing: Collection[str],
) -> Choices:
    """A few likely answers, then each free column once. Only a likely column has its units."""
    taken = {other.column for other in roles if other.header != role.header}
    likely = {name: _answer_label(name, columns) for name in role.likely if name not in _UNREAD}
    in_units = [column for column, _ in recognise(answer, columns)] if answer else []
    in_units += [role.column] if role.column else []
    if not role.column:
        in_units += [c for c in columns if c.name in missing and c not in taken]
    for column in in_units:
        for unit in dict.fromkeys(column.units.values()) if column.unit else [Unit("", 1)]:
            name, label = _name_for(column, unit), _label(column, unit.symbol)
            if name and label not in likely.values():
                likely[name] = label
    # A name with no unit is read in the header's, so the label has a unit only if that has none.
    states_unit = any(bracket in role.header for bracket in "([")
    others = {
        column.name: _label(column, "" if states_unit else column.unit)
        for column in columns
        if not column.is_share and column not in in_units and column.name not in likely
        if column not in taken or may_be_shared(column)
    }
    by_label = dict(sorted(others.items(), key=lambda item: item[1]))
    if answer and answer not in (*likely, *_UNREAD, *others):
        chosen = _answer_label(answer, columns)
        likely = {answer: chosen} | {name: text for name, text in likely.items() if text != chosen}
    groups = {"Likeliest": likely, "No input": _UNREAD, "Something else": by_label}
    return {heading: group for heading, group in groups.items() if group}


def _answer_label(name: str, columns: tuple[Column, ...]) -> str:
    meanings = recognise(name, columns)
    return " or ".join(_label(column, unit.symbol) for column, unit in meanings) or name


def _label(column: Column, symbol: str) -> str:
    return caption(msgspec.structs.replace(column, unit=symbol if column.unit else ""))


def _name_for(column: Column, unit: Unit) -> str | None:
    if not column.unit:
        return column.name
    name = suggested_header(column, unit)
    return name if recognise(name, (column,)) == ((column, unit),) else None
