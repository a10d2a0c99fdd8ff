"""What an xlsx file holds that calamine does not report."""

import posixpath
import re
from collections import defaultdict
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

WORKBOOK_PART = "xl/workbook.xml"
_STYLES_PART = "xl/styles.xml"
_BUILT_IN_PERCENT = {"9", "10"}
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c (?P<attributes>[^<>]*)(?<!/)>\s*"
    rb"(?P<formula><(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*</(?:\w+:)?f>))\s*"
    rb"(?:<(?:\w+:)?v(?: ?/>|(?: [^<>]*)?>(?P<value>[^<]*)</(?:\w+:)?v>))?"
)
_ADDRESS = re.compile(rb"""\br=["']([A-Z]+)(\d+)""")
_GIVES_TEXT = re.compile(rb"""\bt=["'](?:str|inlineStr)["']""")
# XlsxWriter, which pandas uses, signs a workbook so, and stores 0 for each formula's result.
_NEVER_OPENED = b'<calcPr calcId="124519" fullCalcOnLoad="1"'
_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/spreadsheetml/main"


def is_never_opened(archive: ZipFile) -> bool:
    return _NEVER_OPENED in archive.read(WORKBOOK_PART)


def is_strict(archive: ZipFile) -> bool:
    """Whether it was saved as a "Strict Open XML Spreadsheet"."""
    return _STRICT_NAMESPACE in archive.read(WORKBOOK_PART)


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Each sheet's file in the archive, by the sheet's name."""
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in fromstring(archive.read(WORKBOOK_PART)).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        path = posixpath.normpath(posixpath.join("/xl", targets.get(link, "")))
        parts[sheet.get("name", "")] = path.removeprefix("/")
    return parts


def column_number(letters: bytes) -> int:
    """1 for A, 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def shows_percent(number_format: str) -> bool:
    """Whether the format multiplies by 100. A quoted or escaped sign is only text."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format)


def percent_cells(archive: ZipFile, title: str) -> dict[int, list[int]]:
    """The columns of the cells that are shown as percentages, by row. Both count from 0."""
    if _STYLES_PART not in archive.namelist():
        return {}
    styles = _percent_styles(fromstring(archive.read(_STYLES_PART)))
    if not styles:
        return {}
    has_style = rf"""(?=[^>]*\ss=["'](?:{"|".join(styles)})["'])"""
    cell = rf"""<(?:\w+:)?c{has_style}[^>]*\sr=["']([A-Z]+)(\d+)"""
    columns = defaultdict(list)
    for letters, row in re.findall(cell.encode(), archive.read(sheet_parts(archive)[title])):
        columns[int(row) - 1].append(column_number(letters) - 1)
    return columns


def uncalculated_cells(archive: ZipFile, title: str) -> dict[int, list[int]]:
    """The columns of the formulas that have no result, by row. Both count from 0."""
    sheet = archive.read(sheet_parts(archive)[title])
    if not _FORMULA.search(sheet):
        return {}
    zero_is_no_result = is_never_opened(archive)
    columns = defaultdict(list)
    for cell in FORMULA_CELL.finditer(sheet):
        has_none = not cell["value"] and not _GIVES_TEXT.search(cell["attributes"])
        if has_none or (zero_is_no_result and cell["value"] == b"0"):
            for letters, row in _ADDRESS.findall(cell["attributes"]):
                columns[int(row) - 1].append(column_number(letters) - 1)
    return columns


def _percent_styles(styles: Element) -> list[str]:
    own = {
        entry.get("numFmtId")
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
        if shows_percent(entry.get("formatCode", ""))
    }
    return [
        str(number)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in own | _BUILT_IN_PERCENT
    ]
