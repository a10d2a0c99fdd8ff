"""What an ods file holds that calamine does not report."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from pulsecrete.sheets.reading.xlsx_parts import CellPosition

CONTENT_PART = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class OdsSheet:
    rows: int = 0  # to the furthest filled cell
    columns: int = 0
    merged: list[tuple[CellPosition, CellPosition]] = field(default_factory=list)
    # Runs of cells that are shown as percentages: their rows, and their columns.
    percents: list[tuple[range, range]] = field(default_factory=list)


def survey_ods(archive: ZipFile) -> list[tuple[str, OdsSheet]]:
    """Each sheet with its name, in one pass that expands no repeated row or cell."""
    sheets: list[tuple[str, OdsSheet]] = []
    row = 0
    with archive.open(CONTENT_PART) as content:
        for event, element in iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                sheets.append((element.get(f"{_TABLE}name", ""), OdsSheet()))
                row = 0
            elif event == "end" and element.tag == f"{_TABLE}table-row" and sheets:
                rows = range(row, row + _count(element, "number-rows-repeated"))
                _add_row(sheets[-1][1], element, rows)
                row = rows.stop
                element.clear()
    return sheets


def _add_row(sheet: OdsSheet, cells: Element, rows: range) -> None:
    columns = range(0)
    for cell in cells:
        columns = range(columns.stop, columns.stop + _count(cell, "number-columns-repeated"))
        has_value = any(key.startswith(_OFFICE) or key.endswith("formula") for key in cell.attrib)
        if not has_value and not len(cell):
            continue
        sheet.rows, sheet.columns = rows.stop, max(sheet.columns, columns.stop)
        if cell.get(f"{_OFFICE}value-type") == "percentage":
            sheet.percents.append((rows, columns))
        height, width = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
        if height * width > 1:
            last = (rows.start + height - 1, columns.start + width - 1)
            sheet.merged.append(((rows.start, columns.start), last))


def _count(element: Element, attribute: str) -> int:
    return max(int(element.get(f"{_TABLE}{attribute}", 1)), 1)
