"""Find the table in a file, and read it a block of rows at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice, pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from pulsecrete import limits
from pulsecrete.columns import Column
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.rules import needs_all_rows
from pulsecrete.tables.headers import recognise
from pulsecrete.tables.heading import Heading, find_heading
from pulsecrete.tables.layout import Layout
from pulsecrete.tables.numbers import ExactCell, Notation, find_marks
from pulsecrete.tables.sources import Rows, find_grids, read_bytes
from pulsecrete.tasks import Task
from pulsecrete.units import is_unit, squash

ROWS_PER_BLOCK = 8192
_SUMMARY = re.compile(r"(?i)\s*((grand |sub)?totals?|sum|mean|average|avg|median|std\.? ?dev)\b\W*")
_PLAIN_DECIMAL = re.compile(r"\d+\.\d+", re.ASCII)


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


class _Shaped(NamedTuple):
    """Rows cut or padded to the header's width."""

    lines: Sequence[int]
    cells: list[Sequence[str]]
    faults: dict[int, str]
    short: dict[int, int]  # row -> the cells that it had


class Table:
    """A header and the rows under it. The rows can be read once."""

    def __init__(self, name: str, heading: Heading | None, options: ReadOptions) -> None:
        self.name = name
        self._heading = heading
        self.sheet = heading.grid.sheet if heading else None
        own = heading.labels if heading else []
        self._width = len(own)
        if self._width > limits.COLUMNS:
            raise InputError(f"{name} is over the limit of {limits.COLUMNS} columns.")
        self.header = self.labels = [*own, *options.constants]
        # A header of several rows answers to its name alone, too.
        renames = {squash(header): header for header in options.renames}
        named = set()
        by_label = {}
        for label, typed in zip_longest(
            self.labels, heading.rows[0][: len(own)] if heading else ()
        ):
            if key := next((k for k in map(squash, (label, typed or "")) if k in renames), None):
                by_label[label] = options.renames[renames[key]]
                named.add(key)
        for key in renames.keys() - named:
            raise InputError(f"{name or 'The input'} has no column {renames[key]!r}.")
        self.options = options._replace(renames=by_label)

    def layout(self, task: Task, extra: tuple[Column, ...] = ()) -> Layout:
        """Bind the header to a task's columns."""
        try:
            return Layout(self.labels, task, extra, self.options.renames)
        except InputError as error:
            raise InputError(f"{self.name}: {error}" if self.name else str(error)) from None

    def notes(self, layout: Layout) -> Iterator[str]:
        """How the columns were read."""
        if self.sheet:
            yield f"Read the sheet {self.sheet!r}."
        if renamed := layout.describe():
            yield f"Read {renamed}."
        read = {binding.position for binding in layout.bindings.values()}
        passed = [repr(h) for p, h in enumerate(self.header) if p not in read and h.strip()]
        if passed:
            yield f"Left unread: {', '.join(passed)}."

    def blocks(self, layout: Layout, size: int | None = ROWS_PER_BLOCK) -> Iterator[Block]:
        """The rows, `size` at a time, or all at once for None."""
        size = None if needs_all_rows(layout.bindings) else size
        notation = None
        last_read = max(
            (b.position for b in layout.bindings.values() if b.position < self._width), default=-1
        )
        for lines, cells, faults, short in self._shaped(size):
            notation = notation or self._find_notation(cells, layout)
            readings = layout.read(cells, len(lines), notation)
            self._refuse_second_header(lines, cells, layout, readings)
            for row, fault in faults.items():
                readings.faults[row] = [fault]
                for unreadable in readings.unreadable.values():
                    unreadable.pop(row, None)
            for row, length in short.items():
                if length <= last_read:
                    readings.cautions[row].append(
                        f"the row has {length} cells and the header {self._width}, so the last "
                        "were taken as empty: check that none is missing before them"
                    )
            yield Block(lines, cells, readings)

    def raw_blocks(
        self, size: int | None
    ) -> Iterator[tuple[Sequence[int], list[Sequence[str]], dict[int, str]]]:
        """Line numbers, cells by column, and the rows whose shape is wrong."""
        return (block[:3] for block in self._shaped(size))

    def _shaped(self, size: int | None) -> Iterator[_Shaped]:
        # A value from the command line is in its notation, whatever the file's.
        constants = [
            ExactCell(cell) if _PLAIN_DECIMAL.fullmatch(cell) and not self.options.decimal else cell
            for cell in self.options.constants.values()
        ]
        if self._heading is None:
            yield _Shaped([0], [[cell] for cell in constants], {}, {})
            return
        rows = _body(self._heading)
        found = False
        while block := list(islice(rows, size)):
            found = True
            shaped = _shape(block, self._width)
            shaped.cells.extend([cell] * len(block) for cell in constants)
            yield shaped
        if not found:
            raise InputError(f"{self.name} has a header but no rows.")

    def _refuse_second_header(
        self, lines: Sequence[int], cells: list[Sequence[str]], layout: Layout, readings: Readings
    ) -> None:
        """Under new names or units, the rows would be read by the old ones."""
        numeric = [
            b for b in layout.bindings.values() if b.column.is_number and b.position < self._width
        ]
        columns = (*layout.task.columns, *(b.column for b in layout.bindings.values()))
        for row in sorted(set().union(*readings.unreadable.values())):
            typed = [cells[binding.position][row].strip()[:200] for binding in numeric]
            if any(cell[:1].isdigit() for cell in typed):
                continue
            same = [squash(self.labels[b.position]) for b in numeric] == list(map(squash, typed))
            if not same and any(
                len(c) > 1 and (is_unit(c) or recognise(c, columns)) for c in typed
            ):
                raise InputError(
                    f"{self.name}, line {lines[row]}: another header starts here. "
                    "Put each table in a file or on a sheet of its own."
                )

    def _find_notation(self, cells: list[Sequence[str]], layout: Layout) -> Notation:
        if self.options.decimal:
            return Notation(self.options.decimal)
        own = cells[: self._width] or cells
        # Programs that write decimal commas do not put commas between cells.
        point_is_likely = self._heading is None or self._heading.grid.delimiter == ","
        positions = {b.position for b in layout.bindings.values() if b.column.is_number}
        marks = find_marks(chain.from_iterable(c for p, c in enumerate(own) if p in positions))
        marks -= {""}
        if not marks:
            marks = find_marks(chain.from_iterable(c[:1000] for c in own)) - {""}
            if marks == {"."} and not point_is_likely:  # it may be a label, such as grid line 1.2
                marks = set()
        if len(marks) == 1:
            return Notation(marks.pop())
        return Notation(point_is_likely=point_is_likely and not marks)


def open_table(
    source: str | Path | None, columns: tuple[Column, ...], options: ReadOptions
) -> Table:
    """Open a file, "-" for standard input, or None for just the constants.

    The header is the row, under any delimiter or on any sheet, that names most of `columns`.
    """
    if source is None:
        return Table("", None, options)
    name = "standard input" if source == "-" else str(source)
    grids = find_grids(read_bytes(source), name, options.sheet)
    return Table(name, find_heading(grids, name, columns, options.renames), options)


def _body(heading: Heading) -> Rows:
    """The rows under the header, without blank ones or the header again on a new page."""
    rows = dropwhile(lambda item: item[0] <= heading.last_line, heading.grid.rows())
    return (item for item in rows if "".join(item[1]).strip() and item[1] not in heading.rows)


def _is_split(row: list[str]) -> bool:
    return any(left.isdigit() and right[:1].isdigit() for left, right in pairwise(row))


def _shape(block: list[tuple[int, list[str]]], width: int) -> _Shaped:
    lines, rows = zip(*block, strict=True)
    faults, short = {}, {}
    lengths = Counter(map(len, rows))
    if set(lengths) != {width}:
        usual = max(width, lengths.most_common(1)[0][0])
        # Where rows end in an empty cell, a value split in two pushes only that out of the table.
        ends_empty = any(len(row) == usual and not row[width - 1].strip() for row in rows)
        for index, row in enumerate(rows):
            pushed = ends_empty and len(row) > usual and _is_split(row)
            if pushed or "".join(row[width:]).strip():
                faults[index] = (
                    f"the row has {len(row)} cells and the header {width}: "
                    "look for a separator inside a value"
                )
            elif len(row) < width:
                short[index] = len(row)
            row[:] = row[:width] + [""] * (width - len(row))
    cells: list[Sequence[str]] = list(zip(*rows, strict=True))
    for index, cell in enumerate(cells[0]):
        if cell[:1] in "GgSsTtMmAa " and _SUMMARY.fullmatch(cell):
            faults[index] = f"{cell.strip()!r} marks a summary of other rows: remove it"
    return _Shaped(lines, cells, faults, short)
