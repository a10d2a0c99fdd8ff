"""What an xlsx file holds that calamine does not report."""

import posixpath
import re
from collections.abc import Iterable
from xml.etree.ElementTree import fromstring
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

CellPosition = tuple[int, int]  # row and column, from 0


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


def percent_cells(archive: ZipFile, title: str) -> list[CellPosition]:
    if _STYLES_PART not in archive.namelist():
        return []
    styles = fromstring(archive.read(_STYLES_PART))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    formats = {each.get("numFmtId") for each in own if shows_percent(each.get("formatCode", ""))}
    numbers = [
        str(number)
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats | _BUILT_IN_PERCENT
    ]
    cell = rf"""<(?:\w+:)?c(?=[^>]*\ss=["'](?:{"|".join(numbers)})["'])[^>]*"""
    sheet = archive.read(sheet_parts(archive)[title]) if numbers else b""
    return _positions(re.findall(cell.encode(), sheet))


def uncalculated_cells(archive: ZipFile, title: str) -> list[CellPosition]:
    """The formulas that a script wrote with no result."""
    sheet = archive.read(sheet_parts(archive)[title])
    zero_is_no_result = is_never_opened(archive)
    return _positions(
        cell["attributes"]
        for cell in (FORMULA_CELL.finditer(sheet) if _FORMULA.search(sheet) else ())
        if (not cell["value"] and not _GIVES_TEXT.search(cell["attributes"]))
        or (zero_is_no_result and cell["value"] == b"0")
    )


def _positions(tags: Iterable[bytes]) -> list[CellPosition]:
    addresses = _ADDRESS.findall(b" ".join(tags))
    return [(int(row) - 1, column_number(letters) - 1) for letters, row in addresses]
