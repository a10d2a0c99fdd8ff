"""A file's rows of cells: from delimited text, or from each sheet of a workbook."""

import csv
import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pulsecrete.errors import InputError
from pulsecrete.tables.numbers import to_cell

Rows = Iterator[tuple[int, list[str]]]  # each with its line number

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
DELIMITERS = (",", ";", "\t", "|")


class Grid(NamedTuple):
    """One way to see a file as rows: a sheet, or the text split at one delimiter."""

    rows: Callable[[], Rows]
    sheet: str | None = None
    delimiter: str | None = None


def read_bytes(source: str | Path) -> bytes:
    """The content of a file, or of standard input for "-"."""
    if source == "-":
        return sys.stdin.buffer.read()
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from error


def find_grids(content: bytes, name: str) -> list[Grid]:
    """Every way to see the content as rows."""
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _sheets(content, name)
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, steps=1).best()
    if match is None:
        raise InputError(f"{name} is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252.")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return [Grid(partial(_text_rows, content, encoding, d, name), delimiter=d) for d in DELIMITERS]


def _text_rows(content: bytes, encoding: str, delimiter: str, name: str) -> Rows:
    text = io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # A quote left open swallows the rows after it, and they would vanish unnoticed.
            if reader.line_num > line and _swallows_rows(row, delimiter):
                raise InputError(f"{name}, line {line}: a quotation mark is never closed.")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: {error}. Look for a quotation mark that is never closed."
        ) from error


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    return any(
        len(row) > 1 and line.count(delimiter) >= len(row) - 1 and any(map(str.isdigit, line))
        if position < len(row) - 1
        else cell.endswith(("\n", "\r")) and any(map(str.isdigit, line))
        for position, cell in enumerate(row)
        for line in cell.splitlines()[1:]
    )


def _sheets(content: bytes, name: str) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content), load_merged_cells=False)
        sheets = [workbook.get_sheet_by_name(sheet) for sheet in workbook.sheet_names]
    except CalamineError as error:
        raise InputError(f"{name} is not a readable workbook: {error}.") from error

    def rows(index: int) -> Rows:
        for line, values in enumerate(sheets[index].iter_rows(), start=1):
            yield line, [to_cell(value) for value in values]

    return [
        Grid(partial(rows, i), sheet=sheet.name) for i, sheet in enumerate(sheets) if sheet.height
    ]
