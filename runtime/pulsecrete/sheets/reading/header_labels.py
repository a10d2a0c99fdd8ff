"""Join a header of several rows into one label for each column."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

from pulsecrete.core.columns import Column
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.ages import strength_under
from pulsecrete.sheets.reading.numbers import is_empty, is_number
from pulsecrete.sheets.reading.recognition import bracketed, is_unit, matches
from pulsecrete.sheets.reading.sources import Grid

_UNDER = "under "
_MORE_ROWS = 2  # above and below the row of names
_SAYS_NOTHING = {"", "text", "ratio", "number", "unit", "units", "dimensionless"}

Row = list[str]


class Heading(NamedTuple):
    """Where a table starts, and what its columns are called."""

    grid: Grid
    labels: list[str]  # one a column, with what the rows above and below the names add
    rows: list[Row]  # as typed: the row of names, and those under it
    names_line: int
    last_line: int


class KnownHeaders(NamedTuple):
    """The headers that mean something: a task's columns, and those that the user has named."""

    columns: tuple[Column, ...]
    renamed: Collection[str]

    def meanings(self, cell: str) -> list[Column]:
        return [match.column for match in matches(cell[:200], self.columns)]

    def knows(self, cell: str) -> bool:
        return bool(cell) and (squash(cell) in self.renamed or bool(self.meanings(cell)))


def has_number(row: Row) -> bool:
    return any(cell.strip()[:1].isdigit() or is_number(cell) for cell in row)


def join_header(
    grid: Grid, rows: list[tuple[int, Row]], position: int, known: KnownHeaders
) -> Heading:
    """The heading whose names are at `position` among the grid's first `rows`."""
    line, names = rows[position]
    # Blank lines set a title apart from the header.
    near = [row for at, row in rows[:position] if at >= line - _MORE_ROWS]
    near = near if position and rows[position - 1][0] == line - 1 else []
    above = list(takewhile(lambda row: not any(map(is_number, row)), reversed(near)))[::-1]
    following = rows[position + 1 : position + 1 + _MORE_ROWS]
    below = list(takewhile(lambda item: _continues(names, item[1], known), following))
    band = [names, *(row for _, row in below)]
    marks = next((row for row in band[1:] if _has_marks(names, row)), [])
    cells = [_over_marks(row, marks) for row in band]
    groups = [_spread(row, len(names)) for row in above]
    labels = []
    for index, own in enumerate(zip_longest(*cells, fillvalue="")):
        if index >= len(names) and not "".join(own).strip():
            continue
        over = [group[index] for group in groups if index < len(group)]
        if not "".join(own).strip():  # named in the row above alone, unless that is a title
            own = tuple(row[index] for row in above if index < len(row) and any(row[1:])) or own
        labels.append(_label(over, own, known))
    return Heading(grid, labels, band, line, below[-1][0] if below else line)


def _continues(names: Row, row: Row, known: KnownHeaders) -> bool:
    """Whether a row under the names is more of the header, not a row with no readings."""
    if len(row) > 1 and not squash("".join(row)):  # a rule, or a dash for each unit
        return True
    if _has_marks(names, row):
        return True
    in_place_of_numbers = [
        cell
        for name, cell in zip(names, row, strict=False)
        if any(column.is_number for column in known.meanings(name)) and not is_empty(cell)
    ]
    if any(map(is_unit, in_place_of_numbers)) and not any(map(is_number, in_place_of_numbers)):
        return True
    if has_number(row):
        return False
    if any(bracketed(cell) or "%" in cell or is_empty(row[0]) for cell in in_place_of_numbers):
        return True
    for name, cell in zip(names, row, strict=False):
        if is_empty(cell):
            continue
        # One letter is more likely a label, such as the S of a south face.
        if len(cell.strip()) > 1 and (is_unit(cell) or known.knows(cell)):
            return True
        if not known.knows(name) and known.knows(f"{name} {cell}"):
            return True
    return False


def _is_mark(cell: str) -> bool:
    """A number or an age, such as "2" or "28 day", which a name above must explain."""
    return cell.strip()[:1].isdigit() or cell.lower().startswith("day")


def _has_marks(names: Row, row: Row) -> bool:
    """Whether the row only counts 1, 2, 3 under names, or gives units and a strength's ages."""
    cells = [cell.strip() for cell in row]
    counts = (cell in ("", "1") or last == str(int(cell) - 1) for last, cell in pairwise(cells))
    if "2" in cells and not cells[0] and "".join(cells).isdecimal() and all(counts):
        return True
    pairs = zip_longest(_over_marks(names, row), row, fillvalue="")
    ages = [(name, c) for name, c in pairs if c != name and not is_empty(c) and not is_unit(c)]
    return (
        len({name for name, _ in ages}) < len(ages) < len(names) - 1
        and len({cell for _, cell in ages}) > 1
        and all(_is_mark(cell) for _, cell in ages)
        and any(strength_under(f"{name} {cell}") for name, cell in ages)
    )


def _over_marks(row: Row, marks: Row) -> Row:
    """The row, with a name that heads several numbers or ages repeated over each."""
    cells = row + [""] * (len(marks) - len(row))
    for index, mark in enumerate(marks[1:], start=1):
        if _is_mark(mark) and mark.strip() != "1" and not cells[index].strip():
            cells[index] = cells[index - 1]
    return cells


def _spread(row: Row, width: int) -> Row:
    """A group's name over each of its columns. A bare unit is for its own column only."""
    cells = [cell.strip() for cell in row] + [""] * (width - len(row))
    if not any(cells[1:]) and not is_unit(cells[0]):  # a title, which gives a unit at most
        cells[0] = " ".join(f"({aside})" for aside in bracketed(cells[0]))
    for index in range(1, len(cells)):
        if not cells[index] and not is_unit(cells[index - 1]):
            cells[index] = cells[index - 1]
            # A percentage may not apply to this column, so no amount is derived from it.
            if _is_percentage(cells[index]) and not cells[index].startswith(_UNDER):
                cells[index] = _UNDER + cells[index]
    return cells


def _is_percentage(group: str) -> bool:
    """Such as "Replacement %", but not "30% RCA", which names a series."""
    return bool(re.search(r"(?i)(?<![\d ]) *%|^%|percent", group))


def _label(over: Sequence[str], own: Sequence[str], known: KnownHeaders) -> str:
    """One column's header, from the cells over its name and those from its name down."""
    pieces = [cell for cell in own[1:] if not is_empty(cell) and squash(cell) not in _SAYS_NOTHING]
    pieces = list(dict.fromkeys([own[0], *pieces] if own[0].strip() else pieces))
    stack = [cell for cell in over if cell and cell not in pieces] + pieces
    for start in range(len(stack) if pieces else 0):
        label = _phrase(stack[start:])
        if meanings := known.meanings(label):
            return _with_group_unit(label, stack[:start], meanings[0])
    if pieces and _is_mark(pieces[0]):
        return _phrase(stack[-len(pieces) - 1 :])
    return _phrase(pieces)


def _phrase(pieces: Sequence[str]) -> str:
    label = pieces[0] if pieces else ""
    for piece in map(str.strip, pieces[1:]):
        if not re.search(rf"[_(\[]{re.escape(piece)}\W*$", label):  # "path_mm" over "mm"
            is_aside = not bracketed(piece) and (is_unit(piece) or re.search("[/%]", piece))
            label = f"{label.strip()} ({piece})" if is_aside else f"{label.strip()} {piece}"
    return label


def _with_group_unit(label: str, groups: Sequence[str], column: Column) -> str:
    """The label with the unit that a cell above it gives, unless it has its own."""
    units = column.units
    # A label that has a unit no longer names the column once a different one is added.
    has_own = not all(matches(f"{label} ({unit.symbol})", (column,)) for unit in units.values())
    if has_own or not column.unit:
        return label
    for group in reversed(groups):
        for text in (group, *bracketed(group)):
            if squash(text) and squash(text) in units:
                return f"{label.strip()} ({text.strip('()[]')})"
        if foreign := _foreign_unit(group, column):
            return f"{label.strip()} ({foreign})"
    return label


def _foreign_unit(group: str, column: Column) -> str:
    """A unit above the column that is none of its own, unless it is part of a group's name."""
    if column.unit != "kg/m3":
        return group.strip("()[]") if group.startswith("%") else ""
    if _is_percentage(group):
        aside = next(filter(_is_percentage, bracketed(group)), "")
        return aside if aside and not group.startswith(_UNDER) else re.sub(r"[()\[\]]", "", group)
    by_volume_or_batch = r"(?i)(m?l|lit\w+|gal\w*|(fl )?oz|kg|lbs?)( ?/.*| per .*)|m?l|lit(re|er)s?"
    texts = (group, *bracketed(group))
    return next((text for text in texts if re.fullmatch(by_volume_or_batch, text)), "")
