"""Find the table in a file, and read it a block of rows at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from pulsecrete.core import sizes
from pulsecrete.core.columns import Column
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.answers import (
    IGNORE,
    IGNORE_WORD,
    REMARK,
    ColumnMap,
    Recall,
    is_an_answer,
)
from pulsecrete.sheets.reading.binding import Wanted
from pulsecrete.sheets.reading.body import Shaped, body_blocks
from pulsecrete.sheets.reading.column_checks import ROWS_SEARCHED
from pulsecrete.sheets.reading.header_labels import Heading
from pulsecrete.sheets.reading.header_rows import find_heading
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.notes import ASSUMED_ENCODING, TOO_FEW_CELLS, TOO_MANY_CELLS
from pulsecrete.sheets.reading.numbers import Dialect, ExactCell, Notation, find_marks
from pulsecrete.sheets.reading.recognition import is_unit, matches
from pulsecrete.sheets.reading.sources import Grid, find_grids, read_bytes
from pulsecrete.sheets.reading.summaries import refuse_summaries

ROWS_PER_BLOCK = 8192
_PLAIN_DECIMAL = re.compile(r"\d+\.\d+", re.ASCII)
_NO_HEADING = Heading(Grid(lambda: iter(()), delimiter=","), [], [[]], 0, 0)  # for constants alone


class ReadOptions(NamedTuple):
    """What the user says about a file, beyond what it says itself."""

    renames: Mapping[str, str] = {}  # header -> the name to read it as
    constants: Mapping[str, str] = {}  # header -> the cell for every row
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    column_map: ColumnMap | None = None  # the renames and constants outrank it
    recall: Recall | None = None  # and the map outranks this


class Block(NamedTuple):
    """Consecutive rows: their line numbers, their cells by column as typed, and as read."""

    lines: Sequence[int]
    cells: list[Sequence[str]]
    readings: Readings


class Table:
    """A header and the rows under it."""

    def __init__(self, name: str, heading: Heading, options: ReadOptions) -> None:
        self.name = name
        self._heading = heading
        self.sheet, self.workbook = heading.grid.sheet, heading.grid.workbook
        self.header_line = heading.names_line
        self._width = len(heading.labels)
        if self._width > sizes.COLUMNS:
            raise InputError(f"{name} is over the limit of {sizes.COLUMNS} columns.")
        self.header = [*heading.labels, *options.constants]
        self._labels = defaultdict(list)  # a header of several rows answers to its name alone, too
        names = heading.rows[0][: self._width]
        for label, first_row in zip_longest(self.header, names, fillvalue=""):
            for key in {squash(label), squash(first_row)}:
                self._labels[key].append(label)
        if unknown := [header for header in options.renames if not self.has_column(header)]:
            raise InputError(f"{name or 'The input'} has no column {unknown[0]!r}.")
        self.options = options._replace(renames=self._by_label(options.renames))
        self._mapped: dict[str, str] = {}  # the source of each rename and constant from a map

    def layout(self, task: Task, extra: tuple[Column, ...] = (), strict: bool = False) -> Layout:
        """Bind the header to a task's columns."""
        try:
            return self.unchecked_layout(Wanted(task, extra, strict)).checked()
        except InputError as error:
            raise error.within(self.name) from None

    def unchecked_layout(self, wanted: Wanted) -> Layout:
        renames = self.renames_for(wanted.task.columns + wanted.extra)
        return Layout(self.header, self.first_cells, wanted, renames)

    def first_cells(self, position: int, rows: int) -> Sequence[str]:
        return self._first_cells[position][:rows]

    def has_column(self, header: str) -> bool:
        return squash(header) in self._labels

    def _by_label(self, renames: Mapping[str, str]) -> dict[str, str]:
        labels = self._labels
        return {label: name for h, name in renames.items() for label in labels.get(squash(h), ())}

    def with_options(self, options: ReadOptions) -> "Table":
        table = Table(self.name, self._heading, options)
        table._mapped = self._mapped
        return table

    def with_answers(self, columns: tuple[Column, ...]) -> "Table":
        """The table, with what its options' maps say of it among its renames and constants."""
        own, options = self._heading.labels, self.options
        renames, constants, mapped = dict(options.renames), dict(options.constants), {}
        stated = tuple(match.column for name in constants for match in matches(name, columns))
        for answers in filter(None, (options.column_map, options.recall and options.recall(own))):
            for label, name in self._by_label(answers.renames).items():
                if label not in renames and label not in options.constants:
                    answers.check_name(name, columns)
                    is_unread = name == IGNORE_WORD or matches(name, stated)
                    renames[label], mapped[label] = IGNORE if is_unread else name, answers.source
            names = [renames.get(header, header) for header in (*own, *constants)]
            for name, cell in answers.values_for(names, columns).items():
                constants[name], mapped[name] = cell, answers.source
        table = self.with_options(options._replace(renames=renames, constants=constants))
        table._mapped = mapped
        return table

    def renames_for(self, columns: tuple[Column, ...]) -> dict[str, str]:
        """What a map names for another kind of sheet is a remark, or a user's model's own input."""
        renames = dict(self.options.renames)
        for header in self._mapped:
            if not is_an_answer(renames.get(header, IGNORE), columns):
                is_own_input = any(column.name == header.strip() for column in columns)
                renames[header] = header.strip() if is_own_input else REMARK
        return renames

    @cached_property
    def _first_cells(self) -> list[Sequence[str]]:
        return next(self._shaped(ROWS_SEARCHED)).cells

    def dialect(self, layout: Layout) -> Dialect:
        """The separator and decimal mark of a text file, for a file that is written from it."""
        delimiter = self._heading.grid.delimiter
        if delimiter is None or delimiter == ",":
            return Dialect()
        mark = self._find_notation(self._first_cells, layout).mark
        if mark is None and delimiter == ";":  # whole numbers only, or both marks
            own = self._first_cells[: self._width]
            mark = "." if find_marks(chain.from_iterable(own)) == {"."} else ","
        return Dialect(delimiter, mark or ".")

    def notes(self, layout: Layout, voice: Voice) -> Iterator[str]:
        """How the columns were read."""
        if self.sheet:
            yield f"Read the sheet {self.sheet!r}."
        encoding = self._heading.grid.encoding
        if encoding and not encoding.startswith("utf") and not self.options.encoding:
            yield voice.sentence(ASSUMED_ENCODING())
        for source in dict.fromkeys(self._mapped.values()):
            names = [name for name in self._mapped if self._mapped[name] == source]
            cells = self.options.constants
            said = [f"{voice.name(n)} = {cells[n]} on every row" for n in names if n in cells]
            if headers := [repr(name) for name in names if name not in cells]:
                said.insert(0, ", ".join(headers))
            yield f"Used {source}: {', and '.join(said)}."
        yield from layout.account(voice)

    def blocks(
        self,
        layout: Layout,
        size: int | None = ROWS_PER_BLOCK,
        needs_the_rest: Callable[[Readings], bool] = lambda readings: False,
    ) -> Iterator[Block]:
        """The rows, `size` at a time, or all at once for None.

        A block whose rows depend on later ones, by `needs_the_rest`, comes with all of those.
        """
        if layout.task.spans_rows(layout.bindings):
            size = None
        notation, done = None, 0
        for shaped in self._shaped(size):
            notation = notation or self._find_notation(shaped.cells, layout)
            block = self._read(shaped, layout, notation)
            if len(block.lines) == size and needs_the_rest(block.readings):
                yield self._read(next(self._shaped(None, skipped=done)), layout, notation)
                return
            done += len(block.lines)
            yield block

    def whole(self, layout: Layout) -> Block:
        """All the rows."""
        return next(self.blocks(layout, None))

    def cells(self) -> list[Sequence[str]]:
        """All the cells as typed, by column."""
        return next(self._shaped(None)).cells

    def _read(self, shaped: Shaped, layout: Layout, notation: Notation) -> Block:
        lines, cells, uneven = shaped
        readings = layout.read(cells, len(lines), notation, range(self._width, len(cells)))
        self._refuse_second_header(lines, cells, layout, readings)
        last_read = max((b.position for b in layout.read_as if b.position < self._width), default=0)
        for row, length in uneven.items():
            if length > self._width:
                readings.refuse_whole_row(row, TOO_MANY_CELLS(length, self._width))
            elif length <= last_read:
                readings.cautions[row].append(TOO_FEW_CELLS(length, self._width))
        refuse_summaries(readings, layout, dict(enumerate(cells[: self._width])))
        return Block(lines, cells, readings)

    def _shaped(self, size: int | None, skipped: int = 0) -> Iterator[Shaped]:
        # A value from the command line is in its notation, whatever the file's.
        constants = [
            ExactCell(cell) if _PLAIN_DECIMAL.fullmatch(cell) and not self.options.decimal else cell
            for cell in self.options.constants.values()
        ]
        if self._heading is _NO_HEADING:
            yield Shaped([0], [[cell] for cell in constants], {})
            return
        blocks = body_blocks(self._heading, self._width, size, skipped)
        if not (first := next(blocks, None)):
            raise InputError(f"{self.name} has a header but no rows.")
        for shaped in chain([first], blocks):
            shaped.cells.extend([cell] * len(shaped.lines) for cell in constants)
            yield shaped

    def _refuse_second_header(
        self, lines: Sequence[int], cells: list[Sequence[str]], layout: Layout, readings: Readings
    ) -> None:
        """Under new names or units, the rows would be read by the old ones."""
        own = [b for b in layout.bindings.values() if b.position < self._width]
        numeric = [binding.position for binding in own if binding.column.is_number]
        columns = (*layout.task.columns, *(b.column for b in own))
        for row in sorted(set().union(*readings.unreadable.values())):
            typed = [cells[position][row].strip()[:200] for position in numeric]
            is_same = [squash(self.header[p]) for p in numeric] == list(map(squash, typed))
            is_named = (len(c) > 1 and (is_unit(c) or matches(c, columns)) for c in typed)
            if not is_same and not any(cell[:1].isdigit() for cell in typed) and any(is_named):
                raise InputError(
                    f"{self.name}, line {lines[row]}: another header starts here. "
                    "Put each table in a file or on a sheet of its own."
                )

    def _find_notation(self, cells: list[Sequence[str]], layout: Layout) -> Notation:
        if self.options.decimal:
            return Notation(self.options.decimal)
        own = cells[: self._width] or cells
        # Programs that write decimal commas do not put commas between cells.
        point_is_likely = self._heading.grid.delimiter == ","
        positions = layout.numeric_positions
        marks = find_marks(chain.from_iterable(c for p, c in enumerate(own) if p in positions))
        if not marks:
            marks = find_marks(chain.from_iterable(c[:1000] for c in own))
            if marks == {"."} and not point_is_likely:  # it may be a label, such as grid line 1.2
                marks = set()
        return Notation.from_marks(marks, point_is_likely)


def open_table(
    source: str | Path | None,
    columns: tuple[Column, ...],
    options: ReadOptions,
    also_known: Iterable[str] = (),
) -> Table:
    """Open a file, "-" for standard input, or None for just the constants.

    The header is the row, under any delimiter or on any sheet, that names most of `columns`,
    of the renamed headers and of those in `also_known`.
    """
    if source is None:
        return Table("", _NO_HEADING, options).with_answers(columns)
    name = "standard input" if source == "-" else str(source)
    grids = find_grids(read_bytes(source), name, options.sheet, options.encoding)
    mapped = options.column_map.renames if options.column_map else ()
    heading = find_heading(grids, name, columns, [*options.renames, *mapped, *also_known])
    return Table(name, heading, options).with_answers(columns)
