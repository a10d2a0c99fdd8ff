"""Write results as an aligned table, CSV, JSON or xlsx, a block of rows at a time."""

import codecs
import csv
import io
import math
import re
import sys
from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np

from pulsecrete.core.errors import InputError
from pulsecrete.core.files import replacing
from pulsecrete.sheets.reading.numbers import Dialect, ExactCell, is_number
from pulsecrete.sheets.writing.cells import Blocks, as_text, is_numeric, plain_number
from pulsecrete.sheets.writing.xlsx import write_sheets

FORMATS = ("table", "csv", "json", "xlsx")
_BYTES_PER_READ = 1 << 20
_FORMULA_SIGNS = "=+-@"
_FORMULA_START = re.compile(rf"\0\s*[{re.escape(_FORMULA_SIGNS)}]")


def write_table(
    header: Sequence[str],
    blocks: Blocks,
    form: str | None = None,
    output: Path | None = None,
    numeric: Collection[int] = (),
    decimals: int = 1,
    dialect: Dialect | None = None,
) -> None:
    """Write to `output`, whole or not at all, or to standard output.

    `numeric` holds the positions of text columns that JSON gives as numbers where it can.
    `decimals` is what the aligned table and xlsx show; CSV has four, and JSON and xlsx hold all.
    `dialect` is that of the table that was read. A CSV file keeps it, and a pipe does not.
    """
    form = choose_form(form, output)
    typed_mark = (dialect or Dialect()).mark
    dialect = dialect if dialect and output else Dialect()
    if output and output.suffix.lower() == ".tsv":
        dialect = dialect._replace(delimiter="\t")

    def write(stream: BinaryIO) -> None:
        if form == "table":
            _write_aligned(stream, header, blocks, decimals)
        elif form == "csv":
            _write_csv(stream, header, blocks, dialect)
        elif form == "json":
            _write_json(stream, header, blocks, numeric, typed_mark)
        else:
            write_sheets(stream, {"Sheet1": (header, blocks)}, decimals, typed_mark)

    if output is not None:
        with replacing(output) as draft:
            with draft.open("wb") as stream:
                write(stream)
            if form == "csv":
                _mark_as_utf8(draft)
    else:
        sys.stdout.flush()
        blocks = _flushed_after_each(blocks)
        write(sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _flushed_after_each(blocks: Blocks) -> Blocks:
    """A live source may wait a long while for its next block."""
    for block in blocks:
        yield block
        sys.stdout.buffer.flush()


def write_records(
    records: Sequence[dict[str, Any]],
    form: str | None,
    output: Path | None = None,
    decimals: int = 2,
    dialect: Dialect | None = None,
) -> None:
    """Write a few rows that share their keys."""
    header = list(records[0]) if records else []
    write_table(header, [to_columns(records)], form, output, decimals=decimals, dialect=dialect)


def to_columns(records: Sequence[dict[str, Any]]) -> list[Any]:
    """Rows that share their keys, as a block."""
    return [_to_column(list(values)) for values in zip(*map(dict.values, records), strict=True)]


def _to_column(values: list[Any]) -> Any:
    """Numbers with gaps are an array of floats. Whole numbers with gaps stay whole, as text."""
    kinds = set(map(type, values)) - {type(None)}
    has_words = any(issubclass(kind, str | bool) for kind in kinds)
    if has_words or (None in values and kinds == {int}):
        return ["" if value is None or value != value else str(value) for value in values]
    return np.array([math.nan if value is None else value for value in values])


def choose_form(form: str | None, output: Path | None) -> str:
    """The stated format, else the output's, else a table on a terminal and CSV in a pipe."""
    if form == "xlsx" and output is None:
        raise InputError("A workbook needs a file: give --output.")
    if form:
        return form
    if output is None:
        return "table" if sys.stdout.isatty() else "csv"
    suffix = output.suffix.lower().lstrip(".")
    if suffix in ("xls", "ods", "xlsm"):
        raise InputError(f"Cannot write .{suffix}. End the name in .csv, .json or .xlsx.")
    return suffix if suffix in FORMATS else "csv"


def goes_to_a_program(form: str | None, output: Path | None) -> bool:
    return not output and choose_form(form, output) != "table"


def header_with(header: Sequence[str], added: Collection[str]) -> list[str]:
    """An input's header and then `added`. An input column of the same name is prefixed."""
    return [*(f"input_{name}" if name in added else name for name in header), *added]


def _defused(cells: Sequence[str]) -> Sequence[str]:
    """The cells, with an apostrophe before any that a spreadsheet would run as a formula."""
    joined = "\0" + "\0".join(cells)
    # A single character is found far sooner than a pattern.
    if not any(sign in joined for sign in _FORMULA_SIGNS) or not _FORMULA_START.search(joined):
        return cells
    return [
        f"'{cell}"
        if _FORMULA_START.match("\0" + cell) and cell.strip("- ") and not is_number(cell)
        else cell
        for cell in cells
    ]


def _csv_cells(column: Any, mark: str) -> Sequence[str]:
    if is_numeric(column):
        return as_text(column, 4, mark)
    if len(column) and isinstance(column[0], ExactCell) and mark != ".":
        column = [cell.replace(".", mark) for cell in column]  # a value from the command line
    return _defused(column.tolist() if isinstance(column, np.ndarray) else column)


def _write_csv(stream: BinaryIO, header: Sequence[str], blocks: Blocks, dialect: Dialect) -> None:
    delimiter, mark = dialect
    text = io.StringIO()
    # With the default line ending, the writer quotes cells that hold either half of it.
    csv.writer(text, delimiter=delimiter).writerow(_defused(header))
    # The header waits for the first block, so that unusable input leaves no output.
    for block in chain(blocks, [[]]):
        columns = [_csv_cells(column, mark) for column in block]
        rows = zip(*columns, strict=True)
        plain = "".join(
            "".join(c) for c, raw in zip(columns, block, strict=True) if not is_numeric(raw)
        )
        if len(columns) < 2 or any(special in plain for special in f'{delimiter}"\r\n'):
            csv.writer(text, delimiter=delimiter).writerows(rows)
        else:  # nothing needs quoting, and this is three times as fast
            text.write("\r\n".join([*map(delimiter.join, rows), ""]))
        stream.write(text.getvalue().encode("utf-8", "replace"))
        text = io.StringIO()


def _mark_as_utf8(path: Path) -> None:
    """Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.

    Other programs may trip over the mark, so a file that is all ASCII goes without.
    """
    with path.open("rb") as plain:
        if all(part.isascii() for part in iter(lambda: plain.read(_BYTES_PER_READ), b"")):
            return
    with replacing(path) as draft, path.open("rb") as plain, draft.open("wb") as marked:
        marked.write(codecs.BOM_UTF8)
        marked.writelines(iter(lambda: plain.read(_BYTES_PER_READ), b""))


def _write_json(
    stream: BinaryIO, header: Sequence[str], blocks: Blocks, numeric: Collection[int], mark: str
) -> None:
    keys = _distinct(header)
    separator = b"[\n"
    for block in blocks:
        columns = [
            _json_values(column, mark, position in numeric) for position, column in enumerate(block)
        ]
        rows = [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
        if rows:
            stream.write(separator + b",\n".join(map(msgspec.json.encode, rows)))
            separator = b",\n"
    stream.write(b"\n]\n" if separator == b",\n" else b"[]\n")


def _json_values(column: Any, mark: str, holds_numbers: bool) -> list[Any]:
    if isinstance(column, np.ndarray):
        return column.tolist()
    if holds_numbers:
        return [_json_number(cell, mark) for cell in column]
    return list(map(str, column))


def _json_number(cell: str, mark: str) -> float | str | None:
    number = plain_number(cell, mark)
    if not number:
        return str(cell) or None
    return float(number) if "." in number else int(number)


def _distinct(header: Sequence[str]) -> list[str]:
    """Keys for JSON, in which a repeated name would lose a column."""
    keys: dict[str, None] = {}
    for position, name in enumerate(header, start=1):
        keys[f"{name}_{position}" if name in keys else str(name)] = None
    return list(keys)


def _write_aligned(stream: BinaryIO, header: Sequence[str], blocks: Blocks, decimals: int) -> None:
    widths: list[int] = []
    for block in blocks:
        columns = [list(map(_printable, as_text(column, decimals))) for column in block]
        rows = list(zip(*columns, strict=True))
        if not widths:
            rows.insert(0, tuple(map(_printable, header)))
            widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        pads = [str.rjust if is_numeric(column) else str.ljust for column in block]
        for row in rows:
            line = "  ".join(pad(c, width) for c, pad, width in zip(row, pads, widths, strict=True))
            stream.write(f"{line.rstrip()}\n".encode(sys.stdout.encoding, "replace"))


def _printable(cell: str) -> str:
    """A cell with no control character, which a terminal would obey."""
    return cell if cell.isprintable() else "".join(c if c.isprintable() else " " for c in cell)
