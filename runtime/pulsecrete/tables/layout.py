"""Which of a table's columns a task reads, and reading their cells."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from pulsecrete.errors import InputError
from pulsecrete.notes import Voice
from pulsecrete.tables.binding import Binding, bind, recognise
from pulsecrete.tables.categories import is_known_by_content, parse_codes
from pulsecrete.tables.notes import MissingColumns, TwoColumns
from pulsecrete.tables.numbers import Notation, excerpt, is_empty, parse_numbers
from pulsecrete.tasks import Task
from pulsecrete.tasks.columns import Column
from pulsecrete.tasks.readings import Readings
from pulsecrete.tasks.units import Unit, squash

ROWS_SEARCHED = 8192  # for a column that is known by its content
_HEADERS_SHOWN = 30


class Layout:
    """A table's headers, bound to a task's columns and to any `extra` ones."""

    def __init__(
        self,
        headers: Sequence[str],
        task: Task,
        extra: tuple[Column, ...] = (),
        renames: Mapping[str, str] | None = None,
    ) -> None:
        self.task = task
        self.headers = headers
        self._columns = task.columns + extra
        self._renamed = set(map(squash, renames or {}))
        self.bindings = bind(headers, self._columns, renames or {})
        self._share_headers()
        refuse_missing(task, extra, self.bindings, headers)

    def with_content(self, cells_at: Callable[[int], Sequence[str]]) -> "Layout":
        """The layout, with any unread column bound whose cells show what it is."""
        wanted = [c for c in self._columns if c.known_by_content and c.name not in self.bindings]
        if not wanted or len(self.bindings) == len(self.headers):
            return self
        read = {binding.position for binding in self.bindings.values()}
        layout = copy(self)
        layout.bindings = dict(self.bindings)
        for position, header in enumerate(self.headers):
            if position in read or squash(header) in self._renamed:
                continue
            for column in wanted:
                if not is_known_by_content(cells_at(position), column):
                    continue
                if first := layout.bindings.get(column.name):
                    raise InputError(TwoColumns(column.name, (first.header, header)))
                layout.bindings[column.name] = Binding(column, position, header, Unit("", 1))
        return layout

    @property
    def numeric_positions(self) -> set[int]:
        return {b.position for b in self.bindings.values() if b.column.is_number}

    def describe(self, voice: Voice | None = None) -> str:
        """How the headers that are not a column's own name were read."""
        renamed = [b for b in self.bindings.values() if squash(b.header) != squash(b.column.name)]
        return ", ".join(binding.describe(voice or Voice()) for binding in renamed)

    def read(self, columns: Sequence[Any], size: int, notation: Notation) -> Readings:
        """Read columns, each a sequence of cells or a float array, in the headers' order."""
        readings = Readings(size)
        for name, (column, position, _, unit) in self.bindings.items():
            cells = columns[position]
            if isinstance(cells, np.ndarray):
                readings.numbers[name] = cells if unit.factor == 1 else cells * unit.factor
            elif column.is_text:
                readings.texts[name] = ["" if is_empty(c) else c.strip() for c in cells]
            elif column.categories:
                readings.numbers[name], readings.unreadable[name] = parse_codes(cells, column)
            else:
                parsed = parse_numbers(cells, column, unit, notation)
                readings.numbers[name], readings.unreadable[name] = parsed
        self.task.apply_rules(readings)
        return readings

    def _share_headers(self) -> None:
        """A pulse sent along a core has the core's length as its path, under one header."""
        by_name = {column.name: column for column in self._columns}
        for derivation in self.task.derivations:
            lacking = [name for name in derivation.sources if name not in self.bindings]
            is_partly_given = 0 < len(lacking) < len(derivation.sources)
            if derivation.target in self.bindings or not is_partly_given:
                continue
            wanted = tuple(by_name[name] for name in lacking)
            claimed = [b for b in self.bindings.values() if b.column.aliases_beside]
            for binding in claimed:
                for column, unit in recognise(binding.header, wanted):
                    self.bindings[column.name] = binding._replace(column=column, unit=unit)


def refuse_missing(
    task: Task, extra: tuple[Column, ...], found: Collection[str], headers: Sequence[str]
) -> None:
    """Stop unless the found columns give all that is required."""
    required = [column.name for column in extra if column.empty == "required"]
    missing = task.missing(found) + [name for name in required if name not in found]
    if missing:
        shown = tuple(excerpt(header) for header in headers[:_HEADERS_SHOWN] if header)
        raise InputError(MissingColumns({name: task.sources_of(name) for name in missing}, shown))
