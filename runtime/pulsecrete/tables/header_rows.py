"""Find a table's header among titles and notes, and join one that takes several rows."""

import re
from collections.abc import Collection, Sequence
from itertools import islice, pairwise, takewhile, zip_longest
from typing import NamedTuple

from pulsecrete.errors import InputError
from pulsecrete.tables.binding import recognise
from pulsecrete.tables.notes import SeveralSheets
from pulsecrete.tables.numbers import is_empty, is_number
from pulsecrete.tables.sources import Grid
from pulsecrete.tasks.columns import Column
from pulsecrete.tasks.units import bracketed, is_unit, spellings, squash

_HEADER_WITHIN = 50  # rows that hold something
_MORE_ROWS = 2  # above and below the row of names
_SAYS_NOTHING = {"", "text", "ratio", "number", "unit", "units", "dimensionless"}

Row = list[str]


class Heading(NamedTuple):
    """Where a table starts, and what its columns are called."""

    grid: Grid
    labels: list[str]  # one a column, with what the rows above and below the names add
    rows: list[Row]  # as typed: the row of names, and those under it
    last_line: int


class _Vocabulary(NamedTuple):
    """The headers that mean something: a task's columns, and those that the user has named."""

    columns: tuple[Column, ...]
    renamed: Collection[str]

    def meanings(self, cell: str) -> list[Column]:
        return [column for column, _ in recognise(cell[:200], self.columns)]

    def knows(self, cell: str) -> bool:
        return bool(cell) and (squash(cell) in self.renamed or bool(self.meanings(cell)))


class _Candidate(NamedTuple):
    score: tuple[int, int, int, bool]
    grid: Grid
    rows: list[tuple[int, Row]]
    position: int


def find_heading(
    grids: list[Grid], name: str, columns: tuple[Column, ...], renamed: Collection[str]
) -> Heading:
    """The header is the row, under any delimiter or on any sheet, that names most of `columns`."""
    vocabulary = _Vocabulary(columns, set(map(squash, renamed)))
    candidates = [c for grid in grids if (c := _best_row(grid, vocabulary))]
    if not candidates:
        for grid in grids[:1]:
            if any("".join(row).strip() for _, row in grid.rows()):
                raise InputError(f"{name} has no header. Put the columns' names in the first row.")
        raise InputError(f"{name} is empty.")
    best = max(candidates, key=lambda candidate: candidate.score)
    rivals = [
        str(c.grid.sheet)
        for c in candidates
        if c is best or (c.grid.sheet and _is_rival(c, best, vocabulary))
    ]
    if len(rivals) > 1:
        raise InputError(SeveralSheets(name, tuple(rivals)))
    if "".join(best.rows[best.position][1]).count("\0") > 1:
        raise InputError(f"{name} is not a workbook, nor plain text. Save it as xlsx or CSV UTF-8.")
    return _join(best, vocabulary)


def _best_row(grid: Grid, vocabulary: _Vocabulary) -> _Candidate | None:
    rows: list[tuple[int, Row]] = []
    try:
        for item in islice((i for i in grid.rows() if "".join(i[1]).strip()), _HEADER_WITHIN):
            rows.append(item)
    except InputError:  # perhaps under this delimiter only; reading the rows reports it
        pass
    candidates: list[_Candidate] = []
    for position, (_, row) in enumerate(rows):
        names = [cell for cell in row if cell.strip() and not is_number(cell)]
        too_long = sum(len(later) > len(row) for _, later in rows[position:])
        score = (sum(map(vocabulary.knows, names)), len(names), -too_long, not _has_number(row))
        if names and (score[0] or not candidates or not _has_number(row)):
            candidates.append(_Candidate(score, grid, rows, position))
    best = max(candidates, key=lambda candidate: candidate.score, default=None)
    # An earlier table must not be skipped as a title. Reading on from it finds the later one.
    return best and next(c for c in candidates if c is best or _is_rival(c, best, vocabulary))


def _is_rival(other: _Candidate, best: _Candidate, vocabulary: _Vocabulary) -> bool:
    """Whether another row also heads readings, rather than notes or an instrument's settings."""
    row = other.rows[other.position][1]
    under = [later for _, later in other.rows[other.position + 1 :]]
    if other.grid is best.grid:
        under = under[: max(best.position - other.position - 1, 0)]
    headed = {
        column
        for position, cell in enumerate(row)
        if any(_has_number(later[position : position + 1]) for later in under)
        for column in vocabulary.meanings(cell)
    }
    named = {c for cell in best.rows[best.position][1] for c in vocabulary.meanings(cell)}
    required = {column for column in named | headed if column.empty == "required"}
    if other.grid is not best.grid:
        is_alike = other.score[0] == best.score[0] > 0 and not _has_number(row)
        is_alike = is_alike and any(map(_has_number, under))
        return is_alike or bool(required & headed) or len(headed) > 1
    essential = required or {c for c in named if c.is_number and not c.changes_strength}
    return bool(essential) and essential <= headed and not _has_number(row)


def _has_number(row: Row) -> bool:
    return any(cell.strip()[:1].isdigit() or is_number(cell) for cell in row)


def _join(candidate: _Candidate, vocabulary: _Vocabulary) -> Heading:
    _, grid, rows, position = candidate
    line, names = rows[position]
    # Blank lines set a title apart from the header.
    near = [row for at, row in rows[:position] if at >= line - _MORE_ROWS]
    near = near if position and rows[position - 1][0] == line - 1 else []
    above = list(takewhile(lambda row: not any(map(is_number, row)), reversed(near)))[::-1]
    following = rows[position + 1 : position + 1 + _MORE_ROWS]
    below = list(takewhile(lambda item: _continues(names, item[1], vocabulary), following))
    band = [names, *(row for _, row in below)]
    numbered = any(map(_numbers_columns, band[1:]))
    cells = [_over_numbers(row, band) for row in band] if numbered else band
    groups = [_spread(row, len(names)) for row in above]
    labels = []
    for index, own in enumerate(zip_longest(*cells, fillvalue="")):
        if index >= len(names) and not "".join(own).strip():
            continue
        over = [group[index] for group in groups if index < len(group)]
        if not "".join(own).strip():  # named in the row above alone, unless that is a title
            own = tuple(row[index] for row in above if index < len(row) and any(row[1:])) or own
        labels.append(_label(over, own, vocabulary))
    return Heading(grid, labels, band, below[-1][0] if below else line)


def _continues(names: Row, row: Row, vocabulary: _Vocabulary) -> bool:
    """Whether a row under the names is more of the header, not a row with no readings."""
    if len(row) > 1 and not squash("".join(row)):  # a rule, or a dash for each unit
        return True
    if _numbers_columns(row):
        return True
    meanings = [vocabulary.meanings(name) for name in names]
    in_place_of_numbers = [
        cell
        for cell, columns in zip(row, meanings, strict=False)
        if any(column.is_number for column in columns) and not is_empty(cell)
    ]
    if any(map(is_unit, in_place_of_numbers)) and not any(map(is_number, in_place_of_numbers)):
        return True
    if _has_number(row):
        return False
    if any(bracketed(cell) or "%" in cell or is_empty(row[0]) for cell in in_place_of_numbers):
        return True
    for name, cell in zip(names, row, strict=False):
        if is_empty(cell):
            continue
        # One letter is more likely a label, such as the S of a south face.
        if len(cell.strip()) > 1 and (is_unit(cell) or vocabulary.knows(cell)):
            return True
        if not vocabulary.knows(name) and vocabulary.knows(f"{name} {cell}"):
            return True
    return False


def _numbers_columns(row: Row) -> bool:
    """Whether the row only counts 1, 2, 3 under one name or more, as over a place's shots."""
    cells = [cell.strip() for cell in row]
    if cells[0] or "2" not in cells or not all(cell.isdecimal() for cell in cells if cell):
        return False
    return all(
        cell in ("", "1") or before == str(int(cell) - 1) for before, cell in pairwise(cells)
    )


def _over_numbers(row: Row, band: list[Row]) -> Row:
    """The row, with a name that heads numbered columns repeated over each of them."""
    numbers = next(filter(_numbers_columns, band[1:]))
    cells = row + [""] * (len(numbers) - len(row))
    for index, number in enumerate(map(str.strip, numbers)):
        if number not in ("", "1") and not cells[index].strip():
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
    return cells


def _label(over: Sequence[str], own: Sequence[str], vocabulary: _Vocabulary) -> str:
    """One column's header, from the cells over its name and those from its name down."""
    pieces = [cell for cell in own[1:] if not is_empty(cell) and squash(cell) not in _SAYS_NOTHING]
    pieces = list(dict.fromkeys([own[0], *pieces] if own[0].strip() else pieces))
    stack = [cell for cell in over if cell and cell not in pieces] + pieces
    for start in range(len(stack) if pieces else 0):
        label = _phrase(stack[start:])
        if meanings := vocabulary.meanings(label):
            return _with_group_unit(label, stack[:start], meanings[0])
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
    units = spellings(column.unit)
    # A label that has a unit no longer names the column once a different one is added.
    has_own = not all(recognise(f"{label} ({unit.symbol})", (column,)) for unit in units.values())
    if has_own or not column.unit:
        return label
    for group in reversed(groups):
        for text in (group, *bracketed(group)):
            if (squash(text) and squash(text) in units) or text.startswith("%"):
                return f"{label.strip()} ({text.strip('()[]')})"
    return label
