"""A copy of a user's workbook that can be added to, and what the copy cannot keep."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import range_boundaries
from openpyxl.worksheet.cell_range import CellRange
from python_calamine import CalamineSheet, CellError

from pulsecrete.core import sizes
from pulsecrete.core.errors import InputError
from pulsecrete.sheets.reading.workbooks import Workbook
from pulsecrete.sheets.reading.xlsx_parts import (
    FORMULA_CELL,
    is_never_opened,
    is_strict,
    sheet_parts,
)
from pulsecrete.sheets.writing.pictures import restore_pictures

# What openpyxl drops or simplifies, by a pattern of the parts' names or of their content.
_LOST_PARTS = {
    "macros": r"vbaProject",
    "form controls": r"ctrlProps/|activeX/",
    "embedded objects": r"embeddings/",
    "slicers": r"slicers/|timelines/",
    "data connections": r"connections\.xml",
    "the threads of comments": r"threadedComments/",
    "pictures inside cells": r"richData/",
    "some of the charts' formatting": r"charts/",
    "printer settings": r"printerSettings/",
    "the signature": r"_xmlsignatures/",
}
_LOST_CONTENT = {
    "shapes and text boxes": rb"<(\w+:)?(sp|cxnSp|grpSp)[ >]",
    "sparklines": rb"sparklineGroup",
    "newer kinds of validation and conditional format": rb"x14:(dataValid|conditionalFormat)",
    "pictures in headers and backgrounds": rb"<legacyDrawingHF|<picture ",
    "the spilling of array formulas": rb'<c [^>]*\bcm="',
}
_RANGE = re.compile(rb'<(?:\w+:)?(?:mergeCell|hyperlink) [^>]*ref="([A-Z]+\d+:[A-Z]+\d+)"')
_ADDRESS = re.compile(rb'\br="(\w+)"')
_TYPE = re.compile(rb' ?\bt="\w+"')
_ONLY_SPACES = re.compile(rb"<t>(?=\s+</t>)")


class WorkbookCopy(NamedTuple):
    source: Workbook
    book: Any  # openpyxl's
    titles: dict[str, str]  # the copy's sheets, by their names in the source
    lost: list[str]

    def save(self, path: Path) -> None:
        saved = io.BytesIO()
        self.book.save(saved)
        if archive := _loadable(self.source):
            _restore_cells(archive, ZipFile(saved), path)
        else:
            path.write_bytes(saved.getvalue())


def is_small_enough(source: Workbook, title: str, added_columns: int) -> bool:
    """openpyxl holds an object for each cell, be it empty and merged, or only formatted."""
    if archive := _loadable(source):
        contents = [archive.read(part) for part in _parts(archive, "xl/worksheets/")]
        cells = sum(content.count(b"<c ") for content in contents)
        for address in (a for content in contents for a in _RANGE.findall(content)):
            left, top, right, bottom = range_boundaries(address.decode())
            cells += (right - left + 1) * (bottom - top + 1)
    else:
        cells = sum(_cells_to_copy(source, each) for each in source.titles())
    if cells > sizes.COPIED_CELLS:
        return False
    rows = {row for row, _, _ in _filled_cells(source.sheet(title)[0])}
    return cells + len(rows) * added_columns <= sizes.COPIED_CELLS


def copy_of(source: Workbook) -> WorkbookCopy:
    """All that openpyxl keeps of an xlsx file. Of any other workbook, every sheet's values."""
    archive = _loadable(source)
    if not archive:
        return _copy_values(source)
    try:
        with warnings.catch_warnings(action="ignore"):  # `_lost` reports what openpyxl drops
            book = openpyxl.load_workbook(io.BytesIO(source.content), rich_text=True)
            restore_pictures(archive, book)
    except Exception as error:  # openpyxl's errors share no base class
        raise InputError(
            f"{source.name} cannot be copied ({error}). "
            "Save it again in a spreadsheet program, or write the results as CSV."
        ) from error
    if book.calculation and not is_never_opened(archive):
        book.calculation.calcId = 0  # openpyxl's default would mark the copy as never opened
    titles = {title: title for title in book.sheetnames}
    return WorkbookCopy(source, book, titles, _lost(archive, book))


def set_value(cell: Any, value: object) -> None:
    """Text stays text, whatever it starts with."""
    if isinstance(value, str):
        cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
        cell.data_type = "s"
    else:
        cell.value = value


def _loadable(source: Workbook) -> ZipFile | None:
    """Its archive, if it is of the one kind that openpyxl reads."""
    archive = source.archive
    return archive if archive and source.is_xlsx and not is_strict(archive) else None


def _filled_cells(values: CalamineSheet) -> Iterator[tuple[int, int, Any]]:
    """Each with its row and column, from 0."""
    if values.start is None:
        return
    # Rows come from the top of the sheet, but columns from the first that is in use.
    rows: Any = values.iter_rows(preserve_errors=True)
    for row, cells in enumerate(rows):
        for column, value in enumerate(cells, start=values.start[1]):
            if value != "":
                yield row, column, value


def _merged_ranges(source: Workbook, title: str) -> Iterator[CellRange]:
    """Cut off where the sheet's values end."""
    values, merged = source.sheet(title)
    last_row, last_column = values.end or (0, 0)
    for (top, left), (bottom, right) in merged:
        bottom, right = min(bottom, last_row), min(right, last_column)
        if top <= bottom and left <= right:
            yield CellRange(None, left + 1, top + 1, right + 1, bottom + 1)


def _cells_to_copy(source: Workbook, title: str) -> int:
    merged = sum(math.prod(cells.size.values()) for cells in _merged_ranges(source, title))
    return merged + sum(1 for _ in _filled_cells(source.sheet(title)[0]))


def _parts(archive: ZipFile, *folders: str) -> list[str]:
    return [n for n in archive.namelist() if n.startswith(folders) and n.endswith(".xml")]


def _lost(archive: ZipFile, book: Any) -> list[str]:
    names = "\n".join(archive.namelist())
    content = b"".join(map(archive.read, _parts(archive, "xl/worksheets/", "xl/drawings/")))
    lost = [thing for thing, pattern in _LOST_PARTS.items() if re.search(pattern, names)]
    lost += [thing for thing, pattern in _LOST_CONTENT.items() if re.search(pattern, content)]
    pictures = len(re.findall(rb"<(?:\w+:)?pic[ >]", content))
    if pictures > sum(len(sheet._images) for sheet in book.worksheets):
        lost.append("pictures other than PNG, JPEG and GIF")
    return lost


def _copy_values(source: Workbook) -> WorkbookCopy:
    book = openpyxl.Workbook()
    book.remove(book.active)
    titles = {}
    for title, is_visible in source.titles().items():
        sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", title)[:31])
        sheet.sheet_state = "visible" if is_visible else "hidden"
        titles[title] = sheet.title
        percents = set(source.percent_cells(title))
        for row, column, value in _filled_cells(source.sheet(title)[0]):
            cell = sheet.cell(row + 1, column + 1)
            set_value(cell, value.value if isinstance(value, CellError) else value)
            if (row, column) in percents:
                cell.number_format = "0.0%"
        for cells in _merged_ranges(source, title):
            sheet.merge_cells(cells.coord)
    lost = ["formats", "formulas (their results are kept)", "charts", "pictures"]
    return WorkbookCopy(source, book, titles, lost)


def _restore_cells(source: ZipFile, saved: ZipFile, path: Path) -> None:
    """openpyxl saves a formula without its result, and a run of spaces so that it is dropped."""
    originals = sheet_parts(source)
    original_of = {part: originals[title] for title, part in sheet_parts(saved).items()}
    with ZipFile(path, "w", ZIP_DEFLATED) as restored:
        for part in saved.namelist():
            content = saved.read(part)
            if part in original_of:
                content = _ONLY_SPACES.sub(b'<t xml:space="preserve">', content)
            if part in original_of and b"<f" in content:
                content = _with_results(content, source.read(original_of[part]))
            restored.writestr(part, content)


def _with_results(sheet: bytes, original: bytes) -> bytes:
    def address(cell: re.Match[bytes]) -> bytes:
        return b"".join(_ADDRESS.findall(cell["attributes"]))

    results = {address(cell): cell for cell in FORMULA_CELL.finditer(original)}

    def restored(cell: re.Match[bytes]) -> bytes:
        result = results.get(address(cell))
        if not result or result["value"] is None:
            return cell[0]
        kind = b"".join(_TYPE.findall(result["attributes"])).strip()
        attributes = _TYPE.sub(b"", cell["attributes"]) + b" " + kind
        return b"<c %b>%b<v>%b</v>" % (attributes, cell["formula"], result["value"])

    return FORMULA_CELL.sub(restored, sheet)
