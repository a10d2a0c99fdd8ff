"""Write results as a workbook, in which text never becomes a formula."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np

from pulsecrete.core.errors import InputError
from pulsecrete.sheets.writing.cells import Blocks, as_text, plain_number

_DIGITS = 15  # what a spreadsheet keeps of a number
_SHEET_ROWS = 1_048_576


def write_sheets(
    stream: BinaryIO,
    sheets: Mapping[str, tuple[Sequence[str], Blocks]],
    decimals: int,
    mark: str = ".",
) -> None:
    """A header and its blocks for each sheet, by the sheet's name. `mark` is that of text cells."""
    from tempfile import TemporaryDirectory

    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()  # XlsxWriter leaves its archive open when a write fails
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            _pack(packed, sheets, decimals, mark, scratch)
    except FileCreateError as error:  # of one of its temporary files
        raise error.args[0] from None
    stream.write(packed.getbuffer())


def _pack(
    stream: BinaryIO,
    sheets: Mapping[str, tuple[Sequence[str], Blocks]],
    decimals: int,
    mark: str,
    scratch: str,
) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch}) as workbook:
        bold = workbook.add_format({"bold": True, "align": "center", "bottom": 1})
        places = [
            workbook.add_format({"num_format": f"{0:.{count}f}"}) for count in range(_DIGITS + 1)
        ]
        for name, (header, blocks) in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for position, title in enumerate(header):
                _write_text(sheet, 0, position, title, bold)
            _write_rows(sheet, header, blocks, places, decimals, mark)


def _write_rows(
    sheet: Any, header: Sequence[str], blocks: Blocks, places: list[Any], decimals: int, mark: str
) -> None:
    widths = list(map(len, header))
    line = 0
    for block in blocks:
        if not line:
            shown = (as_text(column[:1000], decimals) for column in block)
            widths = [max([w, *map(len, cells)]) for w, cells in zip(widths, shown, strict=True)]
        columns = [c.tolist() if isinstance(c, np.ndarray) else c for c in block]
        for row in zip(*columns, strict=True):
            line += 1
            if line >= _SHEET_ROWS:
                raise InputError("A sheet holds 1,048,575 rows at most. Write CSV instead.")
            for position, value in enumerate(row):
                if not isinstance(value, str):
                    if math.isfinite(value):
                        count = decimals if isinstance(value, float) else 0
                        sheet.write_number(line, position, value, places[count])
                elif (number := plain_number(value, mark)) and _keeps_its_digits(number):
                    count = len(number.partition(".")[2])
                    sheet.write_number(line, position, float(number), places[count])
                elif value:
                    _write_text(sheet, line, position, value)
    for position, width in enumerate(widths):
        sheet.set_column(position, position, min(width + 3, 60))


def _write_text(sheet: Any, line: int, position: int, text: str, *style: Any) -> None:
    if text.startswith("<r>"):  # xlsxwriter would take it for its own markup, and not escape it
        sheet.write_rich_string(line, position, text[0], text[1:2], text[2:], *style)
    else:
        sheet.write_string(line, position, text, *style)


def _keeps_its_digits(number: str) -> bool:
    """Whether a spreadsheet can show the number as typed, which a long id would not be."""
    significant, decimals = number.lstrip("-0.").replace(".", ""), number.partition(".")[2]
    return len(significant) <= _DIGITS and len(decimals) <= _DIGITS
