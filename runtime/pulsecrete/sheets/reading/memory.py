"""Read columns that a program hands over: scalars, sequences or a DataFrame."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.sheets.reading.binding import Wanted
from pulsecrete.sheets.reading.column_checks import missing_units
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.numbers import Notation, to_cell
from pulsecrete.sheets.reading.recognition import Match
from pulsecrete.sheets.reading.summaries import refuse_summaries


def read_columns(
    columns: Any, task: Task, extra: tuple[Column, ...] = (), strict: bool = False
) -> Readings:
    """Read a mapping of headers to values. A scalar holds for every row."""
    return read_laid_out(columns, layout_of(columns, Wanted(task, extra, strict)))


def layout_of(columns: Any, wanted: Wanted) -> Layout:
    headers, values = headers_of(columns), [column for _, column in columns.items()]

    def cells_at(position: int, rows: int) -> list[str]:
        column = values[position]
        return list(map(to_cell, islice(column, rows) if _is_column(column) else [column]))

    plain = _plain_layout(headers, wanted)
    if plain and not any(missing_units(plain.read_as, cells_at)):
        return plain
    return Layout(headers, cells_at, wanted).checked()


@lru_cache(maxsize=64)
def _plain_layout(headers: tuple[str, ...], wanted: Wanted) -> Layout | None:
    """If each header names a column of its own, so that the cells can show only a unit."""
    with suppress(InputError):
        layout = Layout(headers, lambda position, rows: (), wanted).checked()
        if len({binding.position for binding in layout.bindings.values()}) == len(headers):
            return layout
    return None


def headers_of(columns: Any) -> tuple[str, ...]:
    if not hasattr(columns, "items") or not hasattr(columns, "keys"):
        raise InputError(
            "Give a mapping of column names to values, or a DataFrame, "
            f"not a {type(columns).__name__}."
        )
    return tuple(map(str, columns.keys()))


def read_laid_out(columns: Any, layout: Layout) -> Readings:
    given = [values for _, values in columns.items()]
    arrays = [(b, _to_array(b, given[b.position])) for b in layout.read_as]
    sizes = {len(array) for _, array in arrays if array.ndim}
    if len(sizes) > 1:
        lengths = ", ".join(f"{b.header} has {len(a)}" for b, a in arrays if a.ndim)
        raise InputError(f"The columns differ in length: {lengths}.")
    size = sizes.pop() if sizes else 1

    read = {binding.position: _read_cells(binding, a, size) for binding, a in arrays}
    cells = [
        read[p] if p in read else _unread_cells(values, size, layout.watches(p))
        for p, values in enumerate(given)
    ]
    constant = [binding.position for binding, array in arrays if not array.ndim]
    readings = layout.read(cells, size, Notation(), constant)
    texts: dict[int, Sequence[str]] = {
        position: found
        for position, found in enumerate(cells)
        if isinstance(found, list) and (position in read or _is_column(given[position]))
    }
    index = _unread_cells(getattr(columns, "index", None), size, with_numbers=False)
    if texts or index:
        refuse_summaries(readings, layout, texts, index)
    return readings


def _read_cells(binding: Match, array: np.ndarray, size: int) -> Any:
    array = array if array.ndim else array.repeat(size)
    if binding.column.is_number and array.dtype.kind in "fiu":
        return array.astype(float, copy=False)
    return [to_cell(value) for value in array.tolist()]


def _is_column(values: Any) -> bool:
    """A column that is not read may hold anything at all."""
    is_flat = getattr(values, "ndim", 1) == 1
    return isinstance(values, Collection) and not isinstance(values, str) and is_flat


def _unread_cells(values: Any, size: int, with_numbers: bool) -> Sequence[str]:
    """A cell for each row, unless the column has another length or nothing to look at."""
    if not _is_column(values):
        return [to_cell(values)] * size if with_numbers or isinstance(values, str) else ()
    if len(values) != size:
        return ()
    if with_numbers:
        return list(map(to_cell, values))
    is_numeric = getattr(getattr(values, "dtype", None), "kind", "O") in "fiub"
    if is_numeric or not any(isinstance(value, str) for value in values):
        return ()
    return [value if isinstance(value, str) else "" for value in values]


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
