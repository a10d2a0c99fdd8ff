"""Read columns that a program hands over: scalars, sequences or a DataFrame."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from pulsecrete.columns import Column
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.tables.layout import Layout
from pulsecrete.tables.numbers import Notation, to_cell
from pulsecrete.tasks import Task

_layout = lru_cache(maxsize=64)(Layout)
_NOTATION = Notation()


def read_columns(columns: Any, task: Task, extra: tuple[Column, ...] = ()) -> Readings:
    """Read a mapping of headers to values. A scalar holds for every row."""
    if not hasattr(columns, "items"):
        raise InputError(
            "Give a mapping of column names to values, or a DataFrame, "
            f"not a {type(columns).__name__}."
        )
    items = list(columns.items())
    layout = _layout(tuple([str(header) for header, _ in items]), task, extra)
    arrays = {
        b.position: _to_array(b.header, items[b.position][1]) for b in layout.bindings.values()
    }
    sizes = {len(array) for array in arrays.values() if array.ndim}
    if len(sizes) > 1:
        lengths = ", ".join(f"{items[p][0]} has {len(a)}" for p, a in arrays.items() if a.ndim)
        raise InputError(f"The columns differ in length: {lengths}.")
    size = sizes.pop() if sizes else 1

    cells: list[Any] = [None] * len(items)
    for column, position, _, _ in layout.bindings.values():
        array = arrays[position] if arrays[position].ndim else arrays[position].repeat(size)
        if column.is_number and array.dtype.kind in "fiu":
            cells[position] = array.astype(float, copy=False)
        else:
            cells[position] = [to_cell(value) for value in array.tolist()]
    return layout.read(cells, size, _NOTATION)


def _to_array(header: str, values: Any) -> np.ndarray:
    if hasattr(values, "filled"):  # a masked array, whose mask asarray would drop
        values = values.tolist()
    try:
        array = np.asarray(values)
    except ValueError:
        array = None
    is_container = isinstance(values, Iterable) and not isinstance(values, str | np.ndarray)
    if array is None or array.ndim > 1 or (is_container and not array.ndim):
        raise InputError(f"{header} must be one value or a flat sequence of values.")
    if array.dtype.kind in "mM":
        raise InputError(f"{header} holds dates or durations. Give plain numbers.")
    # numpy turns a list of numbers and text into text, which would lose the numbers' exactness.
    return np.array(values, dtype=object) if array.dtype.kind == "U" else array
