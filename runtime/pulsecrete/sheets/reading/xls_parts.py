"""What an xls file holds that calamine does not report."""

import io
import re
import struct

from pulsecrete.sheets.reading.xlsx_parts import CellPosition, shows_percent

# A sheet's DIMENSIONS record: its first and last rows and columns, within the format's limits.
_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.DOTALL)


def stated_cells(content: bytes) -> int:
    """The cells from A1 to each sheet's last row and column, in all."""
    sizes = (struct.unpack("<IH", rows + columns) for rows, columns in _DIMENSIONS.findall(content))
    return sum(rows * columns for rows, columns in sizes)


def percent_cells(content: bytes, title: str) -> list[CellPosition]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
        formats = {k for k, f in book.format_map.items() if shows_percent(f.format_str or "")}
        styles = {style.xf_index for style in book.xf_list if style.format_key in formats}
        rows = book.sheet_by_name(title).get_rows() if styles else ()
    except Exception as error:  # xlrd's errors share no base class
        raise ValueError(error) from error
    cells = ((row, *each) for row, cells in enumerate(rows) for each in enumerate(cells))
    return [(row, column) for row, column, cell in cells if cell.xf_index in styles]
