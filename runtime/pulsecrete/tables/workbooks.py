"""The sheets of an xlsx, xls or ods workbook, as rows of cells."""

import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from pulsecrete import sizes
from pulsecrete.errors import InputError
from pulsecrete.tables.numbers import ExactCell

Rows = Iterator[tuple[int, list[str]]]
_Place = tuple[int, int]  # row and column
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_sheets(content: bytes, name: str, wanted: str | None) -> dict[str, Callable[[], Rows]]:
    """The rows of the wanted sheet, or else of each visible one, by the sheet's name."""
    try:
        if content.startswith(b"PK"):
            _check_unpacked(content, name)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            and (
                sheet.visible == calamine.SheetVisibleEnum.Visible
                if wanted is None
                else sheet.name.strip().casefold() == wanted.strip().casefold()
            )
        ]
        if wanted is not None and not titles:
            known = ", ".join(workbook.sheet_names)
            raise InputError(f"{name} has no sheet {wanted!r}. Its sheets: {known}.")
        return {title: _open(workbook, title, content, name) for title in titles}
    except (calamine.CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is not a readable workbook: {error}.") from error


def _check_unpacked(content: bytes, name: str) -> None:
    """calamine holds a sheet as a full rectangle, however few of its cells are filled."""
    archive = ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    sizes.check_size(unpacked, sizes.UNPACKED_BYTES, f"{name}, unpacked,")
    for member in archive.infolist():
        # Reading also proves the stated size. Only cells that hold something count.
        rows, letters = 0, {b""}
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            letters.add(cell[1])
            rows = max(rows, int(cell[2]))
        last = max(letters, key=lambda column: (len(column), column))
        columns = reduce(lambda number, letter: 26 * number + letter - 64, last, 0)
        if rows * columns > sizes.SHEET_CELLS:
            raise InputError(
                f"{name} has a sheet that reaches cell {last.decode()}{rows}, over the limit of "
                f"{sizes.SHEET_CELLS:,} cells. Delete stray cells far from the table."
            )


def _open(
    workbook: calamine.CalamineWorkbook, title: str, content: bytes, name: str
) -> Callable[[], Rows]:
    try:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        merged = list(_merged_in_ods(content, title))
    if sheet.width > sizes.COLUMNS:
        raise InputError(f"{name}, sheet {title!r}: over the limit of {sizes.COLUMNS} columns.")
    return partial(_rows, sheet, merged or [])


def _merged_in_ods(content: bytes, title: str) -> Iterator[tuple[_Place, _Place]]:
    """The cells that span several rows, which calamine does not report for ods."""
    from xml.etree.ElementTree import iterparse

    xml = io.BytesIO(ZipFile(io.BytesIO(content)).read("content.xml"))
    sheet, row = None, 0
    for event, element in iterparse(xml, ("start", "end")):
        if event == "start" and element.tag == f"{_ODS}table":
            sheet, row = element.get(f"{_ODS}name"), 0
        elif event == "end" and element.tag == f"{_ODS}table-row":
            column = 0
            for cell in element if sheet == title else ():
                if (span := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                    yield (row, column), (row + span - 1, column)
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            row += int(element.get(f"{_ODS}number-rows-repeated", 1))
            element.clear()


def _rows(sheet: calamine.CalamineSheet, merged: list[tuple[_Place, _Place]]) -> Rows:
    if sheet.start is None:
        return
    # Rows come from the top of the sheet, but columns from the first that is in use.
    margin = sheet.start[1]
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merged:
        if margin <= left < margin + sheet.width:
            starts.setdefault(top, []).append((bottom, left - margin))
    running: list[tuple[int, int, str]] = []
    # Without preserve_errors, #DIV/0! would read as empty, and an empty amount as none.
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        row = [_to_cell(value) for value in values]
        # A value that is merged down holds for each of its rows, but is stored in the first.
        running = [merge for merge in running if merge[0] >= index]
        running += [(bottom, left, row[left]) for bottom, left in starts.get(index, ())]
        for _, position, cell in running:
            row[position] = cell
        yield index + 1, row


def _to_cell(value: object) -> str:
    if isinstance(value, float):
        return ExactCell(f"{value:.15g}")  # as many digits as a spreadsheet shows
    return value.value if isinstance(value, calamine.CellError) else str(value)
