"""How a result's column shows as text, in every output format."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

# A block is a list of columns. Each is a sequence of text cells or a numeric array.
Blocks = Iterable[Sequence[Any]]

PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,20})?")


def as_text(column: Any, decimals: int, mark: str = ".") -> Sequence[str]:
    if not is_numeric(column):
        return column
    if column.dtype.kind != "f":
        if len(column) and column.min() == column.max():
            return [str(column[0])] * len(column)
        values, positions = np.unique(column, return_inverse=True)
        return np.array(list(map(str, values.tolist())), dtype=object)[positions].tolist()
    # One formatting call for the whole column is much faster than one per value.
    text = (f"%.{decimals}f\n" * len(column)) % tuple(column.tolist())
    return text.replace("nan", "").replace(".", mark).split("\n")[:-1]


def is_numeric(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "fiu"
