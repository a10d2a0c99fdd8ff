"""A file's rows of cells: from delimited text, or from each sheet of a workbook."""

import codecs
import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pulsecrete.core import sizes
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Template
from pulsecrete.sheets.reading.numbers import Rows, is_number

if TYPE_CHECKING:
    from pulsecrete.sheets.reading.workbooks import Workbook


_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
DELIMITERS = (",", ";", "\t", "|")

IS_PDF = Template(
    "is_pdf",
    "",
    "this is a PDF, not a table",
    advice="give the spreadsheet or the CSV file that it was printed from",
)


class Grid(NamedTuple):
    """One way to see a file as rows: a sheet, or the text split at one delimiter."""

    rows: Callable[[], Rows]
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    workbook: "Workbook | None" = None
    lines: Callable[[], Iterator[str]] | None = None  # of a text with no quotes: one for each row


def read_bytes(source: str | Path) -> bytes:
    """The content of a file, or of standard input for "-"."""
    if source == "-":
        return sizes.read_stream(sys.stdin.buffer, sizes.TABLE_BYTES, "Standard input")
    return sizes.read_file(source, sizes.TABLE_BYTES)


def find_grids(
    content: bytes, name: str, sheet: str | None = None, encoding: str | None = None
) -> list[Grid]:
    """Every way to see the content, or the named sheet of it, as rows."""
    if content.startswith(b"%PDF-"):
        raise InputError(IS_PDF(), name)
    if content.startswith(_WORKBOOK_SIGNATURES):
        from pulsecrete.sheets.reading.workbooks import read_sheets

        workbook, sheets = read_sheets(content, name, sheet)
        return [Grid(rows, title, workbook=workbook) for title, rows in sheets.items()]
    if sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    _check_lines(content, name)
    encoding = _stated_encoding(encoding, content, name) if encoding else encoding_of(content)
    encoding = "utf-8-sig" if encoding == "utf-8" else encoding
    lines = None if b'"' in content else lambda: io.TextIOWrapper(io.BytesIO(content), encoding)
    return [
        Grid(partial(_text_rows, content, encoding, d, name), None, d, encoding, lines=lines)
        for d in DELIMITERS
    ]


def _stated_encoding(encoding: str, content: bytes, name: str) -> str:
    try:
        content.decode(encoding)
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}. Examples: cp1250, cp1251, cp1254, gbk, shift_jis."
        ) from None
    except UnicodeError as error:
        raise InputError(f"{name} is not in the encoding {encoding}: {error}.") from None
    return codecs.lookup(encoding).name


def encoding_of(content: bytes) -> str:
    if (unicode := json.detect_encoding(content)) != "utf-8":  # by its first four bytes
        return unicode
    for encoding in ("utf-8", "cp1252"):
        with suppress(UnicodeError):
            content.decode(encoding)
            return encoding
    return "latin-1"  # it has the five bytes that cp1252 lacks, so distinct names stay distinct


def _check_lines(content: bytes, name: str) -> None:
    """Refuse an overlong line. Skipping ahead by the limit is quicker than splitting lines."""
    most, start = sizes.LINE_BYTES, 0
    while len(content) - start > most:
        ending = max(content.rfind(end, start, start + most + 1) for end in (b"\n", b"\r"))
        if ending < 0:
            raise InputError(f"{name} has a line over the limit of {most:,} bytes. Is it a table?")
        start = ending + 1


def _text_rows(content: bytes, encoding: str, delimiter: str, name: str) -> Rows:
    text = io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _has_unclosed_quote(row, delimiter):
                raise csv.Error("a quoted cell runs over the rows after it")
            yield line, row
            line = reader.line_num + 1
    except (csv.Error, UnicodeError) as error:
        advice = "Look for a quotation mark that is never closed"
        if isinstance(error, UnicodeError):
            advice = "Save the file again as CSV UTF-8"
        raise InputError(f"{name}, line {line}: {error}. {advice}.") from error


def _has_unclosed_quote(row: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines holds a row's worth of cells, with a number among them."""
    return any(
        cell.count(delimiter) >= len(row) - 1
        and any(map(is_number, re.split(f"[{delimiter}\r\n]", cell)))
        for cell in row
        if "\n" in cell or "\r" in cell
    )
