"""Read and write a column map as TOML."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.versions import refuse_newer
from pulsecrete.sheets.header_roles import HeaderRole
from pulsecrete.sheets.reading.answers import IGNORE_WORD, REMARK, ColumnMap
from pulsecrete.sheets.reading.notes import LIKELIEST_VALUES
from pulsecrete.sheets.reading.numbers import to_cell
from pulsecrete.sheets.reading.recognition import suggested_header

VERSION = 1
_EXAMPLE = 'A line reads "Speed" = "velocity (km/s)" under [columns], or rca = 0 under [values].'
_OPENING = f"""\
# How Pulsecrete reads a table's columns. Give this file to any command as --columns.
# A line that starts with # does nothing. To use one, check it and remove the #.
version = {VERSION}

[columns]
# "HEADER" = "NAME", with a unit if the header has none: "Speed" = "velocity (km/s)".
# "ignore" leaves a column unread, and "remark" keeps it as a remark."""


def read_map(path: Path, elsewhere: tuple[Column, ...]) -> ColumnMap:
    """Raises InputError, which names the file. `elsewhere` is as in `ColumnMap`."""
    source = f"the map {path}"
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Cannot read {source}, which is not text in UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        problem = str(error).replace("Cannot overwrite a value", "An entry is given twice")
        raise InputError(f"Cannot read {source} as TOML. {problem}. {_EXAMPLE}") from None
    version = content.pop("version", VERSION)
    if not isinstance(version, int):
        raise InputError(f"In {source}, version must be a whole number.")
    refuse_newer(f"The map {path}", version, VERSION, InputError)
    renames = _section(content, "columns", (str,), source)
    values = _section(content, "values", (str, int, float), source)
    if (stray := next(iter(content), None)) is not None:
        raise InputError(f"In {source}, {stray!r} is not under [columns] or [values]. {_EXAMPLE}")
    cells = {name: to_cell(value) for name, value in values.items()}
    return ColumnMap(renames, cells, source, elsewhere)


def _section(
    content: dict[str, Any], name: str, kinds: tuple[type, ...], source: str
) -> dict[str, Any]:
    entries = content.pop(name, {})
    if not isinstance(entries, dict):
        raise InputError(f"In {source}, [{name}] must be a heading. {_EXAMPLE}")
    for key, value in entries.items():
        if not isinstance(value, kinds) or not str(value).strip():
            raise InputError(f"In {source}, {key!r} has no usable answer. {_EXAMPLE}")
    return entries


def map_text(
    roles: Sequence[HeaderRole],
    columns: Sequence[Column],
    lacking: Sequence[Column],
    renames: Mapping[str, str],
    values: Mapping[str, str],
) -> str:
    """A map to edit. Only the user's own `renames` and `values` are in force, and no guess is."""
    lines = [*_column_lines(roles, columns, renames), *_value_lines(lacking, values)]
    return "\n".join([_OPENING, *lines, ""])


def _column_lines(
    roles: Sequence[HeaderRole], columns: Sequence[Column], renames: Mapping[str, str]
) -> Iterator[str]:
    unanswered = {r.header: r for r in roles if r.header.strip() and r.header not in renames}
    if renames:
        yield "\n# Your answers:"
    for header, name in renames.items():
        yield _entry(header, name or IGNORE_WORD)
    if asked := [role for role in unanswered.values() if role.role == "none"]:
        yield "\n# These have no role yet. Each line holds the likeliest answer:"
    for role in asked:
        likeliest, *others = role.likely or (IGNORE_WORD,)
        rest = f"  # or {', '.join(map(_quoted, others))}" if others else ""
        yield f"# {_entry(role.header, likeliest)}{rest}"
    if known := [role for role in unanswered.values() if role.role != "none"]:
        yield "\n# These are read so already:"
    for role in known:
        if role.column and role.column.is_text and role.column not in columns:
            yield f"# Read by its header alone: {_quoted(role.header)}"  # as "Beam" by "Column"
        else:
            yield f"# {_entry(role.header, _read_as(role))}"


def _value_lines(lacking: Sequence[Column], values: Mapping[str, str]) -> Iterator[str]:
    yield "\n[values]\n# NAME = VALUE holds for every row of a table that has no such column."
    for name, cell in values.items():
        yield f"{_quoted(name)} = {cell}" if _is_plain_number(cell) else _entry(name, cell)
    for column in lacking:
        unit = f", in {column.unit}" if column.unit else ""
        likeliest = LIKELIEST_VALUES.get(column.name, '""')
        yield f"# {_quoted(column.name)} = {likeliest}  # this table lacks it{unit}"


def _read_as(role: HeaderRole) -> str:
    """The answer that reads a header as it is read now."""
    column = role.column
    if column is None:
        return {"remark": REMARK, "input": role.header}.get(role.role, IGNORE_WORD)
    if role.role == "result" or role.is_repeat:  # its header may tell its age, number or specimen
        return role.header
    converted = (u for u in column.units.values() if u.symbol == role.unit and u.factor != 1)
    return suggested_header(column, next(converted, None))


def _is_plain_number(cell: str) -> bool:
    return bool(re.fullmatch(r"(0|[1-9][0-9]*)(\.[0-9]+)?", cell))


def _entry(key: str, value: str) -> str:
    return f"{_quoted(key)} = {_quoted(value)}"


def _quoted(text: str) -> str:
    """JSON's strings are TOML's too, but for the delete character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
