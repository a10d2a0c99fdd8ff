"""The rows under a header, cut or padded to its width."""

from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from pulsecrete.sheets.reading.header_labels import Heading
from pulsecrete.sheets.reading.numbers import Rows


class Shaped(NamedTuple):
    """Rows cut or padded to the header's width."""

    lines: Sequence[int]
    cells: list[Sequence[str]]
    uneven: dict[int, int]  # by row, how many cells it had, if too many or too few


def body_rows(heading: Heading) -> Rows:
    """The rows under the header, without blank ones or the header again on a new page."""
    skipped = [*heading.rows, ["```"]]  # a table that is pasted from a chat ends in a fence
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
