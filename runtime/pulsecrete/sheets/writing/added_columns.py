"""Write our columns into a copy of the user's own sheet, to the right of all that it holds."""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import numpy as np
from openpyxl.comments import Comment
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import TableColumn

from pulsecrete.core.release import __version__
from pulsecrete.sheets.writing.workbook_copy import set_value

_AUTHOR = "Pulsecrete"
_WIDTHS = {"reason": 60, "status": 14}


def add_columns(
    sheet: Any,
    header_line: int,
    names: Sequence[str],
    blocks: Iterable[tuple[Sequence[int], Sequence[Any]]],
    decimals: int,
) -> list[Any]:
    """Each block has its rows' lines, and a column of values for each name.

    Returns the header's new cells.
    """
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
    last = first + len(names) - 1
    _widen_sorted_ranges(sheet, header_line, last)
    _widen_print_area(sheet, header_line, last)
    return [sheet.cell(header_line, position) for position in range(first, last + 1)]


def add_origin(header_cell: Any, origin: str) -> None:
    """Say where the results came from: in a note on the screen, and in the footer on paper."""
    text = f"{_AUTHOR} {__version__}. {origin}"
    header_cell.comment = Comment(text, _AUTHOR, height=120, width=360)
    footer = header_cell.parent.oddFooter
    for part in (footer.left, footer.center, footer.right):
        if not part.text or part.text.startswith(_AUTHOR):
            part.text = text.replace("&", "&&")  # a single one starts a footer's code
            return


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


def _widen_print_area(sheet: Any, header_line: int, last: int) -> None:
    """Of areas that stand side by side, only the rightmost grows."""
    areas = [area for area in sheet._print_area.ranges if area.max_row >= header_line]
    right = max((area.max_col for area in areas), default=0)
    sheet.print_area = [
        _widened(area.coord, last) if area in areas and area.max_col == right else area.coord
        for area in sheet._print_area.ranges
    ]


def _widened(address: str, last: int) -> str:
    """An address may be of whole columns, as A:C, or of whole rows, as 1:9."""
    left, top, right, bottom = range_boundaries(address)
    if right is None or right >= last:
        return address
    return f"{get_column_letter(left)}{top or ''}:{get_column_letter(last)}{bottom or ''}"
