"""Find the table in a file, and read it a block of rows at a time."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from pulsecrete.columns import Column
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.rules import needs_all_rows
from pulsecrete.tables.headers import recognise
from pulsecrete.tables.layout import Layout
from pulsecrete.tables.numbers import Notation, find_marks, is_empty, is_number
from pulsecrete.tables.sources import Grid, Rows, find_grids, read_bytes
from pulsecrete.tasks import Task
from pulsecrete.units import is_unit, squash

ROWS_PER_BLOCK = 8192
_HEADER_WITHIN = 50  # rows
_SUMMARY = re.compile(r"(?i)\s*((grand |sub)?totals?|sum|mean|average|median|std\.? ?dev)\b\W*")


class ReadOptions(NamedTuple):
    """What the user says about a file, beyond what it says itself."""

    renames: Mapping[str, str] = {}  # header -> the name to read it as
    constants: Mapping[str, str] = {}  # header -> the cell for every row
    decimal: str | None = None
    sheet: str | None = None


class Block(NamedTuple):
    """Consecutive rows: their line numbers, their cells by column as typed, and as read."""

    lines: Sequence[int]
    cells: list[Sequence[str]]
    readings: Readings


class Table:
    """A header and the rows under it. The rows can be read once."""

    def __init__(self, name: str, header: list[str], rows: Rows, options: ReadOptions) -> None:
        self.name = name
        self.options = options
        self.point_is_likely = True
        self._own_header = header
        self._rows = rows
        self.header = [*header, *options.constants]
        self.labels = list(self.header)
        known = set(map(squash, self.header))
        for absent in (h for h in options.renames if squash(h) not in known):
            raise InputError(f"{name} has no column {absent!r}.")

    def take_units(self, units: list[str]) -> None:
        """Read each header together with its cell from a row of units."""
        renames = {squash(header): name for header, name in self.options.renames.items()}
        for position, (header, unit) in enumerate(zip(self._own_header, units, strict=False)):
            if not is_empty(unit):
                self.labels[position] = f"{header} ({unit.strip(' ()[]')})"
                if squash(header) in renames:
                    renames[self.labels[position]] = renames[squash(header)]
        self.options = self.options._replace(renames=renames)

    def layout(self, task: Task, extra: tuple[Column, ...] = ()) -> Layout:
        """Bind the header to a task's columns."""
        try:
            return Layout(self.labels, task, extra, self.options.renames)
        except InputError as error:
            raise InputError(f"{self.name}: {error}" if self.name else str(error)) from None

    def blocks(self, layout: Layout, size: int | None = ROWS_PER_BLOCK) -> Iterator[Block]:
        """The rows, `size` at a time, or all at once for None."""
        size = None if needs_all_rows(layout.bindings) else size
        notation = None
        for lines, cells, faults in self.raw_blocks(size):
            notation = notation or self._find_notation(cells, layout)
            readings = layout.read(cells, len(lines), notation)
            for row, fault in faults.items():
                readings.faults[row] = [fault]
                for unreadable in readings.unreadable.values():
                    unreadable.pop(row, None)
            yield Block(lines, cells, readings)

    def raw_blocks(
        self, size: int | None
    ) -> Iterator[tuple[Sequence[int], list[Sequence[str]], dict[int, str]]]:
        """Line numbers, cells by column, and the rows whose shape is wrong."""
        header, width = self._own_header, len(self._own_header)
        if not header:  # just the constants, as one row
            yield [0], [[cell] for cell in self.options.constants.values()], {}
            return
        rows = (item for item in self._rows if "".join(item[1]).strip() and item[1] != header)
        found = False
        while block := list(islice(rows, size)):
            found = True
            lines, cells = zip(*block, strict=True)
            faults = {}
            for index, row in enumerate(cells):
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        faults[index] = (
                            f"the row has {len(row)} cells and the header {width}: "
                            "look for a separator inside a value"
                        )
                    row[:] = row[:width] + [""] * (width - len(row))
            columns: list[Sequence[str]] = list(zip(*cells, strict=True))
            for index, cell in enumerate(columns[0]):
                if cell[:1] in "GgSsTtMmAa" and _SUMMARY.fullmatch(cell):
                    faults[index] = f"{cell.strip()!r} marks a summary of other rows: remove it"
            columns += [[cell] * len(lines) for cell in self.options.constants.values()]
            yield lines, columns, faults
        if not found:
            raise InputError(f"{self.name} has a header but no rows.")

    def _find_notation(self, cells: list[Sequence[str]], layout: Layout) -> Notation:
        if self.options.decimal:
            return Notation(self.options.decimal)
        own = cells[: len(self._own_header)] or cells
        positions = {b.position for b in layout.bindings.values() if b.column.is_number}
        marks = find_marks(chain.from_iterable(c for p, c in enumerate(own) if p in positions))
        marks -= {""}
        # Other columns may hold labels such as "1.2", so they speak only when these are silent.
        marks = marks or find_marks(chain.from_iterable(c[:1000] for c in own)) - {""}
        if len(marks) == 1:
            return Notation(marks.pop())
        return Notation(point_is_likely=self.point_is_likely and not marks)


def open_table(
    source: str | Path | None, columns: tuple[Column, ...], options: ReadOptions
) -> Table:
    """Open a file, "-" for standard input, or None for just the constants.

    The header is the row, under any delimiter or on any sheet, that names most of `columns`.
    """
    if source is None:
        return Table("", [], iter(()), options)
    name = "standard input" if source == "-" else str(source)
    grids = find_grids(read_bytes(source), name)
    if options.sheet is not None:
        sheets = ", ".join(grid.sheet for grid in grids if grid.sheet) or "none"
        grids = [grid for grid in grids if grid.sheet == options.sheet]
        if not grids:
            raise InputError(f"{name} has no sheet {options.sheet!r}. Its sheets: {sheets}.")
    renamed = set(map(squash, options.renames))

    def is_known(cell: str) -> bool:
        return not is_number(cell) and (squash(cell) in renamed or bool(recognise(cell, columns)))

    candidates = [c for grid in grids if (c := _best_header(grid, is_known))]
    if not candidates:
        raise InputError(f"{name} is empty.")
    best = max(candidates, key=lambda candidate: candidate.score)
    rivals = [c.grid.sheet for c in candidates if c.grid.sheet and c.score[0] == best.score[0] > 0]
    if len(rivals) > 1:
        raise InputError(f"{name} has a table on each of {rivals}. Choose one with --sheet.")
    return _table_under(best, name, options)


class _Candidate(NamedTuple):
    score: tuple[int, int, int]
    grid: Grid
    index: int


def _best_header(grid: Grid, is_known: Callable[[str], bool]) -> _Candidate | None:
    rows: list[list[str]] = []
    try:
        for _, row in islice(grid.rows(), _HEADER_WITHIN):
            rows.append(row)
    except InputError:  # perhaps under this delimiter only; reading the rows reports it
        pass
    best = None
    for index, row in enumerate(rows):
        names = [cell[:200] for cell in row if cell.strip() and not is_number(cell)]
        if not names:
            continue
        fitting = sum(len(later) <= len(row) for later in rows[index:]) - len(rows[index:])
        score = (sum(map(is_known, names)), len(names), fitting)
        if best is None or score > best.score:
            best = _Candidate(score, grid, index)
    return best


def _table_under(candidate: _Candidate, name: str, options: ReadOptions) -> Table:
    rows = islice(candidate.grid.rows(), candidate.index, None)
    _, header = next(rows)
    following = list(islice(rows, 1))
    units = following[0][1] if following else []
    has_units = any(map(is_unit, units)) and not any(cell.strip()[:1].isdigit() for cell in units)
    table = Table(name, header, rows if has_units else chain(following, rows), options)
    if has_units:
        table.take_units(units)
    table.point_is_likely = candidate.grid.delimiter != ";" or len(header) == 1
    return table
