"""Write our columns into a copy of the user's own sheet, to the right of all that it holds."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import TableColumn

from pulsecrete.sheets.writing.workbook_copy import set_value

_WIDTHS = {"reason": 60, "status": 14}


def add_columns(
    sheet: Any,
    header_line: int,
    names: Sequence[str],
    blocks: Iterable[tuple[Sequence[int], Sequence[Any]]],
    decimals: int,
) -> None:
    """Each block has its rows' lines, and a column of values for each name."""
    first = _last_column(sheet, header_line) + 1
    _add_header(sheet, header_line, first, names)
    for lines, columns in blocks:
        for position, column in enumerate(columns, start=first):
            values = column.tolist() if isinstance(column, np.ndarray) else column
            for line, value in zip(lines, values, strict=True):
                if value == "" or (isinstance(value, float) and not math.isfinite(value)):
                    continue
                cell = sheet.cell(line, position)
                set_value(cell, value)
                cell.number_format = f"{0:.{decimals}f}" if isinstance(value, float) else "General"
    _set_widths(sheet, first, names)
    _widen_sorted_ranges(sheet, header_line, first + len(names) - 1)


def _last_column(sheet: Any, header_line: int) -> int:
    # iter_rows would make every cell of the rectangle.
    filled = (column for (_, column), cell in sheet._cells.items() if cell.value is not None)
    merged = (cells.max_col for cells in sheet.merged_cells.ranges if cells.max_row >= header_line)
    return max([*filled, *merged])


def _add_header(sheet: Any, line: int, first: int, names: Sequence[str]) -> None:
    own = [sheet.cell(line, position) for position in range(1, first)]
    named = [cell for cell in own if cell.value is not None]
    for cell in named:
        # A formatted table keeps its columns' names a second time, and they must agree.
        if cell.value in names and not sheet.tables:
            set_value(cell, f"input_{cell.value}")
    taken = {str(cell.value).casefold() for cell in named}
    for position, name in enumerate(names, start=first):
        cell = sheet.cell(line, position)
        set_value(cell, f"{name}_{position}" if name.casefold() in taken and sheet.tables else name)
        if named:
            cell._style = copy(named[-1]._style)


def _set_widths(sheet: Any, first: int, names: Sequence[str]) -> None:
    """One entry may cover many columns, perhaps hiding them, and entries must not overlap."""
    for letter, entry in list(sheet.column_dimensions.items()):
        if (entry.min or 0) >= first:
            del sheet.column_dimensions[letter]
        elif (entry.max or 0) >= first:
            entry.max = first - 1
    for position, name in enumerate(names, start=first):
        width = _WIDTHS.get(name, len(name) + 3)
        sheet.column_dimensions[get_column_letter(position)].width = width


def _widen_sorted_ranges(sheet: Any, header_line: int, last: int) -> None:
    """Sorting a filter or a table that stops short of the estimates would mismatch their rows."""
    if sheet.auto_filter.ref:
        sheet.auto_filter.ref = _widened(sheet.auto_filter.ref, last)
    for table in sheet.tables.values():
        cells = CellRange(table.ref)
        names = [sheet.cell(header_line, p).value for p in range(cells.max_col + 1, last + 1)]
        is_named = all(isinstance(name, str) for name in names)
        if cells.min_row != header_line or not is_named or len(sheet.tables) > 1:
            continue
        first_id = max(column.id for column in table.tableColumns) + 1
        table.tableColumns += [TableColumn(id=i, name=n) for i, n in enumerate(names, first_id)]
        table.ref = _widened(table.ref, last)
        if table.autoFilter:
            table.autoFilter.ref = _widened(table.autoFilter.ref, last)


def _widened(address: str, last: int) -> str:
    cells = CellRange(address)
    cells.max_col = max(cells.max_col, last)
    return cells.coord
