"""What a page offers to read one of a sheet's columns as."""

from collections.abc import Collection, Sequence

import msgspec

from pulsecrete.core.api import Column, Unit
from pulsecrete.sheets.api import (
    IGNORE_WORD,
    REMARK,
    Form,
    HeaderRole,
    matches,
    may_be_shared,
    suggested_header,
    suited_columns,
)
from pulsecrete_devices.web.rendering import caption

OptionGroups = dict[str, dict[str, str]]  # by a group's heading, each answer with its label

_UNREAD = {IGNORE_WORD: "Ignore this column", REMARK: "A remark"}
_ROLES = {"input": "the kind of concrete", "remark": "a remark", "none": "ignored"}


def role_in_words(role: HeaderRole) -> str:
    return _label(role.column, role.unit) if role.column else _ROLES.get(role.role, "not needed")


def choices_for(
    role: HeaderRole,
    answer: str,
    cells: Sequence[str],
    roles: Sequence[HeaderRole],
    form: Form,
    missing: Collection[str],
) -> OptionGroups:
    """A few likely answers, then each free column that suits the cells, without its units."""
    columns, suited = form.columns, suited_columns(form, cells)
    taken = {other.column for other in roles if other.header != role.header}
    chosen = [match.column for match in matches(answer, columns)] if answer else []
    chosen += [column for column in columns if column == role.column]
    lacked = [c for c in suited if c.name in missing and c not in taken and not role.column]
    likely = {name: _answer_label(name, columns) for name in role.likely if name not in _UNREAD}
    # A name with no unit is read in the header's, so the label has a unit only if that has none.
    states_unit = any(bracket in role.header for bracket in "([")
    others = {
        column.name: _label(column, "" if states_unit else column.unit)
        for column in suited
        if column not in chosen and (column not in taken or may_be_shared(column))
    }
    groups = {
        "Most likely": likely | _in_each_unit(chosen),
        "No measurement": _UNREAD,
        "Missing from the sheet": _in_each_unit(lacked),
        "Something else": dict(sorted(others.items(), key=lambda item: item[1])),
    }
    if answer and answer not in _UNREAD:
        groups["Most likely"] = {answer: _answer_label(answer, columns)} | groups["Most likely"]
    return _each_label_once(groups)


def _in_each_unit(columns: Sequence[Column]) -> dict[str, str]:
    return {
        name: _label(column, unit.symbol)
        for column in columns
        for unit in (column.units.values() if column.unit else [Unit("", 1)])
        if (name := _name_for(column, unit))
    }


def _each_label_once(groups: OptionGroups) -> OptionGroups:
    kept: OptionGroups = {}
    seen: set[str] = set()
    for heading, group in groups.items():
        for name, label in group.items():
            if seen.isdisjoint((name, label)):
                kept.setdefault(heading, {})[name] = label
                seen |= {name, label}
    return kept


def _answer_label(name: str, columns: tuple[Column, ...]) -> str:
    meanings = matches(name, columns)
    return " or ".join(_label(m.column, m.unit.symbol) for m in meanings) or name


def _label(column: Column, symbol: str) -> str:
    return caption(msgspec.structs.replace(column, unit=symbol if column.unit else ""))


def _name_for(column: Column, unit: Unit) -> str | None:
    if not column.unit:
        return column.name
    name = suggested_header(column, unit)
    return name if [match.unit for match in matches(name, (column,))] == [unit] else None
