"""Read columns that a program hands over: scalars, sequences or a DataFrame."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.numbers import Notation, to_cell
from pulsecrete.sheets.reading.recognition import Match
from pulsecrete.sheets.reading.summaries import refuse_summaries

_layout = lru_cache(maxsize=64)(Layout)
_NOTATION = Notation()


def read_columns(
    columns: Any, task: Task, extra: tuple[Column, ...] = (), strict: bool = False
) -> Readings:
    """Read a mapping of headers to values. A scalar holds for every row."""
    return read_laid_out(columns, layout_of(columns, task, extra, strict))


def headers_of(columns: Any) -> tuple[str, ...]:
    if not hasattr(columns, "items") or not hasattr(columns, "keys"):
        raise InputError(
            "Give a mapping of column names to values, or a DataFrame, "
            f"not a {type(columns).__name__}."
        )
    return tuple(map(str, columns.keys()))


def layout_of(
    columns: Any, task: Task, extra: tuple[Column, ...] = (), strict: bool = False
) -> Layout:
    layout = _layout(headers_of(columns), task, extra, None, strict)
    values = [column for _, column in columns.items()]
    return layout.with_content(lambda position, rows: _first_cells(values[position], rows))


def read_laid_out(columns: Any, layout: Layout) -> Readings:
    items = list(columns.items())
    arrays = {b.position: _to_array(b, items[b.position][1]) for b in layout.read_as}
    sizes = {len(array) for array in arrays.values() if array.ndim}
    if len(sizes) > 1:
        lengths = ", ".join(f"{items[p][0]} has {len(a)}" for p, a in arrays.items() if a.ndim)
        raise InputError(f"The columns differ in length: {lengths}.")
    size = sizes.pop() if sizes else 1

    cells: list[Any] = [None] * len(items)
    for binding in layout.read_as:
        position = binding.position
        array = arrays[position] if arrays[position].ndim else arrays[position].repeat(size)
        if binding.column.is_number and array.dtype.kind in "fiu":
            cells[position] = array.astype(float, copy=False)
        else:
            cells[position] = [to_cell(value) for value in array.tolist()]
    for position, (_, values) in enumerate(items):
        if position not in arrays:
            cells[position] = _unread_cells(values, size, with_numbers=layout.watches(position))
    constant = [position for position, array in arrays.items() if not array.ndim]
    readings = layout.read(cells, size, _NOTATION, constant)
    texts: dict[int, Sequence[str]] = {
        position: found
        for position, found in enumerate(cells)
        if isinstance(found, list) and (position in arrays or _is_column(items[position][1]))
    }
    index = _unread_cells(getattr(columns, "index", None), size, with_numbers=False)
    if texts or index:
        refuse_summaries(readings, layout, texts, index or ())
    return readings


def _is_column(values: Any) -> bool:
    """A column that is not read may hold anything at all."""
    is_flat = getattr(values, "ndim", 1) == 1
    return isinstance(values, Collection) and not isinstance(values, str) and is_flat


def _unread_cells(values: Any, size: int, with_numbers: bool) -> list[str] | None:
    """A cell for each row, unless the column has another length or nothing to look at."""
    if not _is_column(values):
        return [to_cell(values)] * size if with_numbers or isinstance(values, str) else None
    if len(values) != size:
        return None
    if with_numbers:
        return list(map(to_cell, values))
    is_numeric = getattr(getattr(values, "dtype", None), "kind", "O") in "fiub"
    if is_numeric or not any(isinstance(value, str) for value in values):
        return None
    return [value if isinstance(value, str) else "" for value in values]


def _first_cells(values: Any, rows: int) -> list[str]:
    return list(map(to_cell, islice(values, rows) if _is_column(values) else [values]))


def _to_array(binding: Match, values: Any) -> np.ndarray:
    header = binding.header
    if hasattr(values, "filled"):  # a masked array, whose mask asarray would drop
        values = values.tolist()
    try:
        array = np.asarray(values)
    except ValueError:
        array = None
    is_container = isinstance(values, Iterable) and not isinstance(values, str | np.ndarray)
    if array is None or array.ndim > 1 or (is_container and not array.ndim):
        raise InputError(f"{header} must be one value or a flat sequence of values.")
    if array.dtype.kind == "M" and binding.column.is_text:
        return array.astype("datetime64[D]")
    if array.dtype.kind in "mM":
        raise InputError(f"{header} holds dates or durations. Give plain numbers.")
    # numpy turns a list of numbers and text into text, which would lose the numbers' exactness.
    return np.array(values, dtype=object) if array.dtype.kind == "U" else array
