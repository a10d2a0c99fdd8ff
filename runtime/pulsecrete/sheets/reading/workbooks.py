"""The sheets of an xlsx, xls or ods workbook, as rows of cells."""

import io
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from pulsecrete.core import sizes
from pulsecrete.core.errors import InputError
from pulsecrete.sheets.reading import xls_parts, xlsx_parts
from pulsecrete.sheets.reading.numbers import ExactCell, Rows, UncalculatedCell
from pulsecrete.sheets.reading.ods_parts import CONTENT_PART, survey_ods
from pulsecrete.sheets.reading.xlsx_parts import CellPosition

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_DAMAGED = (
    calamine.CalamineError,
    BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    KeyError,
    RuntimeError,
    ValueError,
)

_ByRow = dict[int, set[int]]  # the positions of some of each row's cells


class Workbook:
    """A workbook that is within the limits. Raises InputError for any other."""

    def __init__(self, content: bytes, name: str) -> None:
        self.content, self.name = content, name
        self.archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        parts = self.archive.namelist() if self.archive else []
        self.is_xlsx = xlsx_parts.WORKBOOK_PART in parts
        if self.archive:
            unpacked = sum(member.file_size for member in self.archive.infolist())
            sizes.check_size(unpacked, sizes.UNPACKED_BYTES, f"{name}, unpacked,")
        ods_sheets = survey_ods(self.archive) if self.archive and CONTENT_PART in parts else []
        self._ods = dict(ods_sheets)
        # calamine holds a sheet as a full rectangle, however few of its cells are filled.
        if ods_sheets:
            self.cells = sum(sheet.rows * sheet.columns for _, sheet in ods_sheets)
        elif self.archive:
            self.cells = _cells_in(self.archive)
        else:
            self.cells = xls_parts.stated_cells(content)
        if self.cells > sizes.WORKBOOK_CELLS:
            raise InputError(
                f"{name} has sheets that reach over {self.cells:,} cells, which is over the limit "
                f"of {sizes.WORKBOOK_CELLS:,}. Delete stray cells far from the table."
            )
        self._values = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))

    def titles(self) -> dict[str, bool]:
        """Each worksheet's name, and whether it is visible."""
        return {
            sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible
            for sheet in self._values.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }

    def sheet(
        self, title: str
    ) -> tuple[calamine.CalamineSheet, list[tuple[CellPosition, CellPosition]]]:
        """Its values, and its merged cells."""
        sheet = self._values.get_sheet_by_name(title, load_merged_cells=not self._ods)
        return sheet, self._ods[title].merged if self._ods else sheet.merged_cell_ranges or []

    def percent_cells(self, title: str) -> list[CellPosition]:
        if self._ods:
            return [cell for run in self._ods[title].percents for cell in product(*run)]
        if self.archive:
            return xlsx_parts.percent_cells(self.archive, title)
        return xls_parts.percent_cells(self.content, title)

    def rows(self, title: str) -> Callable[[], Rows]:
        sheet, merged = self.sheet(title)
        if sheet.width > sizes.COLUMNS:
            raise InputError(
                f"{self.name}, sheet {title!r}: over the limit of {sizes.COLUMNS} columns."
            )
        xlsx = self.archive if self.is_xlsx else None
        uncalculated = xlsx_parts.uncalculated_cells(xlsx, title) if xlsx else []
        # A value that is merged down holds for each of its rows, but is stored in the first.
        last = sheet.end[0] if sheet.end else 0
        below = (
            (row, left)
            for (top, left), (bottom, _) in merged
            for row in range(top + 1, min(bottom, last) + 1)
        )
        marked = (self.percent_cells(title), uncalculated, below)
        return partial(_rows, sheet, *(_by_row(sheet, cells) for cells in marked))


def read_sheets(
    content: bytes, name: str, wanted: str | None
) -> tuple[Workbook, dict[str, Callable[[], Rows]]]:
    """The rows of the wanted sheet, or else of each visible one, by the sheet's name."""
    try:
        workbook = Workbook(content, name)
        known = workbook.titles()
        if wanted is None:
            titles = [title for title, is_visible in known.items() if is_visible]
        else:
            titles = [t for t in known if t.strip().casefold() == wanted.strip().casefold()]
            if not titles:
                raise InputError(f"{name} has no sheet {wanted!r}. Its sheets: {', '.join(known)}.")
        return workbook, {title: workbook.rows(title) for title in titles}
    except InputError:
        raise
    except _DAMAGED as error:
        raise InputError(f"{name} is not a readable workbook: {error}.") from error


def _cells_in(archive: ZipFile) -> int:
    """From A1 to the furthest cells that hold something, over all sheets."""
    cells = 0
    for member in archive.infolist():
        rows, letters = 0, {b""}
        for cell in _FILLED_CELL.finditer(archive.read(member)):  # reading checks the stated size
            letters.add(cell[1])
            rows = max(rows, int(cell[2]))
        cells += rows * max(map(xlsx_parts.column_number, letters))
    return cells


def _by_row(sheet: calamine.CalamineSheet, cells: Iterable[CellPosition]) -> _ByRow:
    """calamine's rows start at the top of the sheet, but at the first column that is in use."""
    margin, width = (sheet.start or (0, 0))[1], sheet.width
    by_row = defaultdict(set)
    for row, column in cells:
        if 0 <= column - margin < width:
            by_row[row].add(column - margin)
    return by_row


def _rows(
    sheet: calamine.CalamineSheet, percents: _ByRow, uncalculated: _ByRow, merged: _ByRow
) -> Rows:
    if sheet.start is None:
        return
    above: tuple[str, ...] = ()
    # Without preserve_errors, #DIV/0! would read as empty, and an empty amount as none.
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, values in enumerate(rows):
        row = [_to_cell(value) for value in values]
        for position in percents.get(index, ()):
            if type(values[position]) in (int, float):
                row[position] = ExactCell(f"{100 * float(row[position]):.13g}%")
        for position in uncalculated.get(index, ()):
            row[position] = UncalculatedCell()
        for position in merged.get(index, ()):
            row[position] = above[position]
        above = tuple(row) if merged else ()
        yield index + 1, row


def _to_cell(value: object) -> str:
    if isinstance(value, float):
        return ExactCell(f"{value:.15g}")  # as many digits as a spreadsheet shows
    return value.value if isinstance(value, calamine.CellError) else str(value)
