"""Read columns that a program hands over: scalars, sequences or a DataFrame."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from pulsecrete.errors import InputError
from pulsecrete.tables.layout import ROWS_SEARCHED, Layout
from pulsecrete.tables.numbers import Notation, to_cell
from pulsecrete.tables.summaries import refuse_summaries
from pulsecrete.tasks import Task
from pulsecrete.tasks.columns import Column
from pulsecrete.tasks.readings import Readings

_layout = lru_cache(maxsize=64)(Layout)
_NOTATION = Notation()


def read_columns(columns: Any, task: Task, extra: tuple[Column, ...] = ()) -> Readings:
    """Read a mapping of headers to values. A scalar holds for every row."""
    return read_laid_out(columns, layout_of(columns, task, extra))


def headers_of(columns: Any) -> tuple[str, ...]:
    if not hasattr(columns, "items") or not hasattr(columns, "keys"):
        raise InputError(
            "Give a mapping of column names to values, or a DataFrame, "
            f"not a {type(columns).__name__}."
        )
    return tuple(map(str, columns.keys()))


def layout_of(columns: Any, task: Task, extra: tuple[Column, ...] = ()) -> Layout:
    layout = _layout(headers_of(columns), task, extra)
    return layout.with_content(lambda position: _first_cells(list(columns.items())[position][1]))


def read_laid_out(columns: Any, layout: Layout) -> Readings:
    items = list(columns.items())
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
    readings = layout.read(cells, size, _NOTATION)
    texts = {}
    for position, (_, values) in enumerate(items):
        found = cells[position] if position in arrays else _texts(values, size)
        if isinstance(found, list):
            texts[position] = found
    if texts:
        refuse_summaries(readings, layout, texts)
    return readings


def _texts(values: Any, size: int) -> list[str] | None:
    """The cells of a column that is left unread, if it has one for each row and holds text."""
    if not _first_cells(values) or isinstance(values, str) or len(values) != size:
        return None
    return [value if isinstance(value, str) else "" for value in values]


def _first_cells(values: Any) -> list[str]:
    """The text in a column that is not yet read, which may hold anything at all."""
    if isinstance(values, str):
        return [values]
    is_numeric = getattr(getattr(values, "dtype", None), "kind", "O") in "fiub"
    if is_numeric or not isinstance(values, Collection) or getattr(values, "ndim", 1) != 1:
        return []
    return [value for value in islice(values, ROWS_SEARCHED) if isinstance(value, str)]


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
