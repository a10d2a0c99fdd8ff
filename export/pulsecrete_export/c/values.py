"""C's types and literals."""

import math
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

_TYPES = {
    "float64": "double",
    "float32": "float",
    "bool": "int32_t",  # as wide as a float, so that a loop over both becomes vector code
    "int64": "int32_t",  # statuses and indices
    "int32": "int32_t",
    "uint8": "uint8_t",
    "uint16": "uint16_t",
    "uint32": "uint32_t",
}
_BYTES = {"double": 8, "float": 4, "int32_t": 4, "uint8_t": 1, "uint16_t": 2, "uint32_t": 4}
_LINE = 100


def c_type(dtype: Any) -> str:
    return _TYPES[np.dtype(dtype).name]


def bytes_of(kind: str) -> int:
    return _BYTES[kind]


def literal(value: Any, kind: str) -> str:
    """The shortest digits that give this very number."""
    if kind not in ("double", "float"):
        return str(int(value))
    if math.isnan(value):
        return f"({kind})NAN"
    if math.isinf(value):
        return f"({kind}){'-' if value < 0 else ''}INFINITY"
    return repr(float(value)) if kind == "double" else f"{np.float32(value)!s}f"


def initialiser(entries: Iterable[str]) -> str:
    """The braces of an array's definition, in lines."""
    lines, line = [], ""
    for entry in entries:
        if len(line) + len(entry) >= _LINE - 5:
            lines.append(line.rstrip())
            line = ""
        line += f"{entry}, "
    return "{\n" + textwrap.indent("\n".join([*lines, line.rstrip()]), "    ") + "\n}"
