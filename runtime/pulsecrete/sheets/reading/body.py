"""The rows under a header, cut or padded to its width."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

from pulsecrete.sheets.reading.header_labels import Heading
from pulsecrete.sheets.reading.numbers import Rows


class Shaped(NamedTuple):
    """Rows cut or padded to the header's width."""

    lines: Sequence[int]
    cells: list[Sequence[str]]
    uneven: dict[int, int]  # by row, how many cells it had, if too many or too few


def body_blocks(heading: Heading, width: int, size: int | None, start: int = 0) -> Iterator[Shaped]:
    """The rows under the header from `start` on, `size` at a time, or all at once for None."""
    grid, skipped = heading.grid, [*heading.rows, ["```"]]  # a table from a chat ends in a fence
    if grid.lines and grid.delimiter and not start:
        lines = islice(grid.lines(), heading.last_line, None)
        with suppress(UnicodeError):  # the rows below name its line
            while block := list(islice(lines, size)):
                if not (cells := _even_cells(block, grid.delimiter, width, skipped)):
                    break
                first = heading.last_line + start + 1
                yield Shaped(range(first, first + len(block)), cells, {})
                start += len(block)
            else:
                return
    rows: Rows = islice(_body_rows(heading, skipped), start, None)
    while numbered := list(islice(rows, size)):
        yield shape_rows(numbered, width)


def _even_cells(
    lines: list[str], delimiter: str, width: int, skipped: list[list[str]]
) -> list[Sequence[str]] | None:
    """By column, in a fifth of the csv module's time. None if any line needs more than a split."""
    line_break = f"{delimiter}\n{delimiter}"
    text = "".join(["\n", *lines]).removesuffix("\n").replace("\n", line_break)
    cells = text.split(delimiter)[1:]  # each row's, after one that holds the line break
    breaks, *columns = (cells[position :: width + 1] for position in range(width + 1))
    is_even = len(cells) == len(lines) * (width + 1) and breaks == ["\n"] * len(lines)
    if not is_even or f"{delimiter} " in text or not all(map(str.strip, columns[0])):
        return None
    return None if any(row[0] in columns[0] for row in skipped) else list(columns)


def _body_rows(heading: Heading, skipped: list[list[str]]) -> Rows:
    """Without blank ones, or the header again on a new page."""
    for item in dropwhile(lambda item: item[0] <= heading.last_line, heading.grid.rows()):
        row = item[1]
        if row and (row[0].strip() or "".join(row).strip()) and row not in skipped:
            yield item


def _is_split(row: list[str]) -> bool:
    return any(left.isdigit() and right[:1].isdigit() for left, right in pairwise(row))


def shape_rows(block: list[tuple[int, list[str]]], width: int) -> Shaped:
    lines, rows = zip(*block, strict=True)
    uneven = {}
    lengths = Counter(map(len, rows))
    if set(lengths) != {width}:
        usual = max(width, lengths.most_common(1)[0][0])
        # Where rows end in an empty cell, a value split in two pushes only that out of the table.
        ends_empty = any(len(row) == usual and not row[width - 1].strip() for row in rows)
        for index, row in enumerate(rows):
            pushed = ends_empty and len(row) > usual and _is_split(row)
            if pushed or len(row) < width or "".join(row[width:]).strip():
                uneven[index] = len(row)
            row[:] = row[:width] + [""] * (width - len(row))
    return Shaped(lines, list(zip(*rows, strict=True)), uneven)
