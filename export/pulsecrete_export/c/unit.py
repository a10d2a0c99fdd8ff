"""What the functions of one source file share: types, tables, helpers and each other."""

import math
import textwrap
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(
    loader=PackageLoader("pulsecrete_export.c", "helpers"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TYPES = {
    "float64": "double",
    "float32": "float",
    "bool": "int32_t",  # as wide as a float, so that a loop over both becomes vector code
    "int64": "int64_t",
    "int32": "int32_t",
    "uint8": "uint8_t",
    "uint16": "uint16_t",
    "uint32": "uint32_t",
}
_BYTES = {kind: np.dtype(name).itemsize for name, kind in _TYPES.items() if name != "bool"}
LINE_WIDTH = 100


class TranslationUnit:
    """A source file's definitions. Each is added on its first use, so none is unused."""

    def __init__(self) -> None:
        self.table_bytes = 0
        self._tables: dict[tuple[str, bytes], str] = {}
        self._helpers: dict[str, str] = {}
        self._numbers = count()
        self._data: list[str] = []
        self._code: dict[str, str] = {}

    def table(self, values: np.ndarray) -> str:
        """The name of a constant array."""
        kind = c_type(values.dtype)
        key = (kind, values.tobytes())
        if key not in self._tables:
            name = self._tables[key] = self._new_name("table")
            entries = initialiser(literal(value, kind) for value in values.ravel().tolist())
            self._data.append(f"static const {kind} {name}[{values.size}] = {entries};")
            self.table_bytes += values.size * _BYTES[kind]
        return self._tables[key]

    def helper(self, template: str, kind: str, **values: object) -> str:
        """The name of a function for a type: one that is defined, or else a file in helpers/."""
        if template in self._code:
            return template
        key = repr((template, kind, values))
        if key not in self._helpers:
            name = f"{template}_{kind}"
            if name in self._helpers.values():
                name = self._new_name(name)
            self._helpers[key] = name
            source = TEMPLATES.get_template(f"{template}.c.jinja")
            self.define(name, source.render(name=name, unit=self, kind=kind, **values))
        return self._helpers[key]

    def define(self, name: str, text: str) -> None:
        self._code[name] = text.strip()

    def text(self) -> str:
        return "\n\n".join([*self._data, *self._code.values()])

    def _new_name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"


def c_type(dtype: Any) -> str:
    return _TYPES[np.dtype(dtype).name]


def literal(value: Any, kind: str) -> str:
    """The shortest digits that give this very number."""
    if kind not in ("double", "float"):
        return f"INT64_C({int(value):#x})" if kind == "int64_t" else str(int(value))
    if math.isnan(value):
        return f"({kind})NAN"
    if math.isinf(value):
        return f"({kind}){'-' if value < 0 else ''}INFINITY"
    return repr(float(value)) if kind == "double" else f"{np.float32(value)!s}f"


def initialiser(entries: Iterable[str]) -> str:
    """The braces of an array's definition, in lines."""
    lines, line = [], ""
    for entry in entries:
        if len(line) + len(entry) >= LINE_WIDTH - 5:
            lines.append(line.rstrip())
            line = ""
        line += f"{entry}, "
    return "{\n" + textwrap.indent("\n".join([*lines, line.rstrip()]), "    ") + "\n}"


TEMPLATES.filters["literal"] = literal
