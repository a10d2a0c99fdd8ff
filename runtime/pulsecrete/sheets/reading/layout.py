"""Which of a table's columns a task reads, and reading their cells."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import AGE, BASIS, MEASURED, Column, shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.tasks.rebound import REBOUND, combine_impacts
from pulsecrete.core.units import Unit, squash
from pulsecrete.sheets.reading.ages import AgedStrength, find_aged_strengths, unfold_ages
from pulsecrete.sheets.reading.binding import IGNORE, Binding, bind
from pulsecrete.sheets.reading.categories import is_known_by_content, parse_codes
from pulsecrete.sheets.reading.column_checks import (
    columns_named,
    cubes_beside_cores,
    doubt_angles,
    doubt_unread,
    missing_columns,
    unusable_stand_ins,
)
from pulsecrete.sheets.reading.notes import UNCALCULATED_FORMULA, SeveralProblems, TwoColumns
from pulsecrete.sheets.reading.numbers import (
    Notation,
    UncalculatedCell,
    is_empty,
    is_unknown,
    parse_numbers,
)
from pulsecrete.sheets.reading.recognition import recognise
from pulsecrete.sheets.reading.scope import quantity_under, refusals_by_value, refusals_by_words
from pulsecrete.sheets.reading.series import find_impacts, take_impacts

ROWS_SEARCHED = 8192  # for a column that is known by its content


class Layout:
    """A table's headers, bound to a task's columns and to any `extra` ones.

    It is ready to read once `with_content` has checked it.
    """

    def __init__(
        self,
        headers: Sequence[str],
        task: Task,
        extra: tuple[Column, ...] = (),
        renames: Mapping[str, str] | None = None,
    ) -> None:
        self.task = task
        self.headers = headers
        self._extra = extra
        self._impacts = find_impacts(headers) if task.takes(REBOUND_TEST) else ()
        self._columns = task.columns + extra + self._impacts
        self.bindings, self._unread, self._problems = bind(headers, self._columns, renames or {})
        self._share_headers()
        self._aged = self._bind_aged_strengths()
        # Columns that are no input, and may yet show that a row is outside the task's scope.
        found = {p: quantity_under(header, task.scope) for p, header in self._unread.items()}
        self.quantities = {position: quantity for position, quantity in found.items() if quantity}
        ignored = {squash(header) for header, name in (renames or {}).items() if name == IGNORE}
        parsed = {b.position for b in self.bindings.values() if not b.column.is_text}
        self._worded = [
            position
            for position, header in enumerate(headers)
            if task.scope.is_normal_weight and position not in parsed
            if squash(header) not in ignored
        ]
        self._states_basis = BASIS in extra and BASIS.name not in self.bindings
        self._check(renames or {})

    def with_content(self, cells_at: Callable[[int], Sequence[str]]) -> "Layout":
        """The layout, with any unread column bound whose cells show what it is.

        Raises InputError, which names every problem with the columns.
        """
        if not self._unread and not self._problems and not self._missing:
            return self
        layout = copy(self)
        layout.bindings = dict(self.bindings)
        problems = list(self._problems)
        wanted = [c for c in self._columns if c.known_by_content and c.name not in self.bindings]
        for position, header in self._unread.items():
            doubt = self._doubts.get(position)
            if doubt and (not doubt.holds_for or doubt.holds_for(cells_at(position))):
                problems.append(doubt.note)
            for column in wanted:
                if not is_known_by_content(cells_at(position), column):
                    continue
                if first := layout.bindings.get(column.name):
                    problems.append(TwoColumns(column.name, (first.header, header)))
                layout.bindings[column.name] = Binding(column, position, header, Unit("", 1))
        if self._missing:
            problems.append(self._missing)
        if problems:
            raise InputError(SeveralProblems(tuple(problems)) if problems[1:] else problems[0])
        return layout

    @property
    def numeric_positions(self) -> set[int]:
        return {b.position for b in self.bindings.values() if b.column.is_number}

    def describe(self, voice: Voice | None = None) -> str:
        """How the headers that are not a column's own name were read."""
        renamed = [b for b in self.bindings.values() if squash(b.header) != squash(b.column.name)]
        return ", ".join(binding.describe(voice or Voice()) for binding in renamed)

    def worked_out(self) -> dict[str, list[str]]:
        """The amounts that have no column, each with the headers that stand in for it."""
        sources: dict[str, list[str]] = {}
        for column, _, header, _ in self.bindings.values():
            if column.stands_in_for and column.stands_in_for not in self.bindings:
                sources.setdefault(column.stands_in_for, []).append(header.strip())
        return sources

    def unread_headers(self) -> list[str]:
        read = {binding.position for binding in self.bindings.values()} | set(self.quantities)
        return [h for position, h in enumerate(self.headers) if position not in read and h.strip()]

    def read(
        self, columns: Sequence[Any], size: int, notation: Notation, constant: Collection[int] = ()
    ) -> Readings:
        """Read columns, each a sequence of cells or a float array, in the headers' order.

        An unread column may be None. Those at the `constant` positions hold one value for all rows.
        """
        readings = Readings(size)
        for name, (column, position, _, unit) in self.bindings.items():
            cells = columns[position]
            if position in constant:
                readings.constants.add(name)
            if isinstance(cells, np.ndarray):
                readings.numbers[name] = cells if unit.factor == 1 else cells * unit.factor
            elif column.is_text:
                readings.texts[name] = _texts(cells, column)
            elif column.categories:
                readings.numbers[name], readings.unreadable[name] = parse_codes(cells, column)
            else:
                parsed = parse_numbers(cells, column, unit, notation)
                readings.numbers[name], readings.unreadable[name] = parsed
            for row in _uncalculated_rows(cells):
                readings.faults[row].append(UNCALCULATED_FORMULA(name))
        if self._states_basis and (shapes := self.stated_shapes()):
            readings.texts[BASIS.name] = [" and ".join(sorted(shapes))] * size
        for row, refusal in self._out_of_scope(columns, notation):
            readings.faults[row].append(refusal)
        if self._impacts:
            combine_impacts(readings, take_impacts(readings, self._impacts), self.task.impact_rule)
        self.task.apply_rules(readings)
        return readings

    def stated_shapes(self) -> set[str]:
        """The specimens' shapes, as the headers of their strengths name them."""
        strengths = [b for name, b in self.bindings.items() if name.startswith(MEASURED.name)]
        return {shape for binding in strengths if (shape := shape_of(binding.header))}

    def one_strength_a_row(self, readings: Readings) -> tuple[Readings, Ints]:
        """The readings, unfolded if each age has a column, and the row that each came from."""
        if not self._aged:
            return readings, np.arange(readings.size)
        return unfold_ages(readings, self._aged)

    def _out_of_scope(
        self, columns: Sequence[Any], notation: Notation
    ) -> Iterator[tuple[int, Note]]:
        for position, quantity in self.quantities.items():
            if (cells := columns[position]) is not None:
                yield from refusals_by_value(self.headers[position], cells, quantity, notation)
        for position in self._worded:
            if (cells := columns[position]) is not None:
                yield from refusals_by_words(self.headers[position], cells)

    def _bind_aged_strengths(self) -> list[AgedStrength]:
        """Only a mix holds for every age. A velocity is read at one."""
        is_wanted = MEASURED in self._extra and MEASURED.name not in self.bindings
        if not is_wanted or AGE not in self.task.missing(()):
            return []
        found = find_aged_strengths(self._unread)
        for position, aged in found.items():
            binding = Binding(aged.column, position, self._unread.pop(position), aged.unit)
            first = self.bindings.setdefault(aged.column.name, binding)
            if first is not binding:
                self._problems.append(TwoColumns(MEASURED.name, (first.header, binding.header)))
        if len(self.stated_shapes()) > 1:
            headers = (self.headers[min(found)], self.headers[max(found)])
            self._problems.append(TwoColumns(MEASURED.name, headers))
        return sorted(found.values())

    def _check(self, renames: Collection[str]) -> None:
        """Find what the headers alone show to be wrong, or doubtful."""
        found = {*self.bindings, *((AGE, MEASURED.name) if self._aged else ())}
        given = {c.name for c in self._columns if self.task.is_given(c.name, found)}
        unread = {p: header for p, header in self._unread.items() if p not in self.quantities}
        self._doubts = doubt_unread(unread, self.bindings, self._columns, given)
        if self.task.takes(REBOUND_TEST) and (self._impacts or REBOUND.name in self.bindings):
            self._doubts |= doubt_angles(unread, self.bindings)
        self._problems += unusable_stand_ins(self.task, self.bindings)
        self._problems += cubes_beside_cores(self.bindings, renames)
        found |= columns_named([*self._problems, *(doubt.note for doubt in self._doubts.values())])
        self._missing = missing_columns(self.task, self._extra, found, self.headers)

    def _share_headers(self) -> None:
        """A pulse sent along a core has the core's length as its path, under one header."""
        claimed = [b for b in self.bindings.values() if b.column.aliases_beside]
        if not claimed:
            return
        by_name = {column.name: column for column in self._columns}
        for derivation in self.task.derivations:
            lacking = [name for name in derivation.sources if name not in self.bindings]
            is_partly_given = 0 < len(lacking) < len(derivation.sources)
            if derivation.target in self.bindings or not is_partly_given:
                continue
            wanted = tuple(by_name[name] for name in lacking)
            for binding in claimed:
                for column, unit in recognise(binding.header, wanted):
                    self.bindings[column.name] = binding._replace(column=column, unit=unit)


def _texts(cells: Sequence[str], column: Column) -> list[str]:
    if column.unit:  # a quantity in words, where "?" is not the same as none
        return ["" if is_empty(cell) and not is_unknown(cell) else cell.strip() for cell in cells]
    return ["" if is_empty(cell) else cell.strip() for cell in cells]


def _uncalculated_rows(cells: Sequence[str] | np.ndarray) -> list[int]:
    if isinstance(cells, np.ndarray) or all(cells):
        return []
    return [row for row, cell in enumerate(cells) if type(cell) is UncalculatedCell]
