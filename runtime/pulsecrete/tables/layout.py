"""Which of a table's columns a task reads, and reading their cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.columns import Column
from pulsecrete.errors import InputError
from pulsecrete.readings import Readings
from pulsecrete.rules import apply_rules, missing_columns
from pulsecrete.tables.headers import bind
from pulsecrete.tables.numbers import Notation, is_empty, is_number, parse_numbers
from pulsecrete.tasks import CUSTOM, Task
from pulsecrete.units import squash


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
        self.bindings = bind(headers, task.columns + extra, renames or {})
        missing = missing_columns(task, self.bindings)
        # A user's own model may have gaps in a column, but not the whole column absent.
        needed = [c for c in extra if c.empty == "required"]
        needed += task.inputs if task.name == CUSTOM else ()
        missing += [column.name for column in needed if column.name not in self.bindings]
        if missing:
            found = ", ".join(repr(header[:40]) for header in headers[:30] if header)
            raise InputError(
                f"No column gives {', '.join(missing)}. The columns are: {found or 'none'}. "
                "Rename one, map it with --column HEADER=NAME, or give one value as name=value."
            )

    def describe(self) -> str:
        """How the headers that are not a column's own name were read."""
        bindings = self.bindings.values()
        return ", ".join(
            b.describe() for b in bindings if squash(b.header) != squash(b.column.name)
        )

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
                readings.numbers[name], readings.unreadable[name] = _parse_codes(cells, column)
            else:
                parsed = parse_numbers(cells, column, unit, notation)
                readings.numbers[name], readings.unreadable[name] = parsed
        apply_rules(self.task, readings)
        return readings


def _category_key(cell: str) -> str:
    # A column of 0 and 1 that has gaps is often saved as 0.0 and 1.0.
    return cell.strip().removesuffix(".0") if is_number(cell) else squash(cell)


def _parse_codes(cells: Sequence[str], column: Column) -> tuple[Floats, dict[int, str]]:
    codes = {squash(name): code for code, names in enumerate(column.categories) for name in names}
    known = {cell: codes.get(_category_key(cell), np.nan) for cell in set(cells)}
    unknown = {cell for cell, code in known.items() if np.isnan(code) and not is_empty(cell)}
    choices = ", ".join(names[0] for names in column.categories)
    unreadable = {
        row: f"{column.name} is {cell.strip()[:40]!r}: give one of {choices}"
        for row, cell in enumerate(cells if unknown else ())
        if cell in unknown
    }
    return np.array([known[cell] for cell in cells], dtype=float), unreadable
