"""Rows of input, read into numbers in the model's units, with what is wrong with each."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note, RowNotes, Template

Found = TypeVar("Found")


IMPOSSIBLE = Template(
    "impossible",
    "column value limits unit",
    "{value:reading column}, outside the limits of {limits:span unit}",
    advice="check the value and its unit",
)
EMPTY_CELL = Template("empty_cell", "column", "{column:name} is empty", advice="give a value")


class Readings:
    """Columns by name. NaN is an empty cell; a row in `problems` must not be scored."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.numbers: dict[str, Floats] = {}
        self.texts: dict[str, Sequence[str]] = {}
        self.unreadable: dict[str, dict[int, Note]] = {}  # column -> row -> why
        self.constants: set[str] = set()  # the columns that were given once, for every row
        self.faults: RowNotes = defaultdict(list)
        self.cautions: RowNotes = defaultdict(list)
        self.out_of_scope: RowNotes = {}  # the words for rows that only specimens can vouch for

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, float]]) -> "Readings":
        """The readings of rows that each hold their own numbers, by name."""
        readings = cls(len(rows))
        for name in sorted(set().union(*rows)):
            readings.numbers[name] = np.array([row.get(name, np.nan) for row in rows], dtype=float)
        return readings

    @classmethod
    def from_constants(cls, constants: Mapping[str, float]) -> "Readings":
        """The readings of a single row."""
        readings = cls(1)
        readings.constants.update(constants)
        for name, value in constants.items():
            readings.numbers[name] = np.array([float(value)])
        return readings

    @classmethod
    def joined(cls, parts: Sequence["Readings"]) -> "Readings":
        """The parts' numbers and faults, one after another."""
        readings = cls(sum(part.size for part in parts))
        for name in sorted({name for part in parts for name in part.numbers}):
            readings.numbers[name] = np.concatenate([part.column(name) for part in parts])
        start = 0
        for part in parts:
            readings.faults.update({start + row: why for row, why in part.problems().items()})
            start += part.size
        return readings

    def column(self, name: str) -> Floats:
        """A numeric column; all empty if the table lacks it."""
        found = self.numbers.get(name)
        return np.full(self.size, np.nan) if found is None else found

    def text(self, name: str) -> Sequence[str]:
        """A column of text; all empty if the table lacks it."""
        return self.texts.get(name) or [""] * self.size

    def row(self, row: int) -> dict[str, float]:
        """The numbers that one row has."""
        cells = {name: float(values[row]) for name, values in self.numbers.items()}
        return {name: value for name, value in cells.items() if not math.isnan(value)}

    def features(self, names: Sequence[str]) -> Floats:
        """Rows x inputs, as a model file takes them."""
        features = np.empty((self.size, len(names)))
        features.fill(np.nan)  # twice as fast as np.full, for one row
        for index, name in enumerate(names):
            if name in self.numbers:
                features[:, index] = self.numbers[name]
        return features

    def problems(self) -> RowNotes:
        """Why each row that cannot be used cannot be."""
        problems = {row: list(faults) for row, faults in self.faults.items()}
        for cells in self.unreadable.values():
            for row, why in cells.items():
                problems.setdefault(row, []).append(why)
        return problems

    def refuse_whole_row(self, row: int, fault: Note) -> None:
        """With a fault that accounts for whatever else is wrong with the row."""
        self.faults[row] = [fault]
        for unreadable in self.unreadable.values():
            unreadable.pop(row, None)

    def refuse_outside_limits(self, column: Column, among: Flags | bool = True) -> None:
        """Add a fault to each row whose value is given, and is physically impossible."""
        values = self.column(column.name)
        impossible = among & ~np.isnan(values) & ~column.allows(values)
        for row in np.flatnonzero(impossible).tolist():
            value = float(values[row])
            self.faults[row].append(IMPOSSIBLE(column.name, value, column.limits, column.unit))

    def take(self, rows: Ints) -> "Readings":
        """Some of the rows, any of them more than once."""
        taken = Readings(len(rows))
        positions = rows.data  # gives ints one at a time, where a list would hold them all
        taken.numbers = {name: values[rows] for name, values in self.numbers.items()}
        taken.texts = {name: [cells[i] for i in positions] for name, cells in self.texts.items()}
        for row, faults in _renumbered(self.faults, positions):
            taken.faults[row] = list(faults)
        for row, cautions in _renumbered(self.cautions, positions):
            taken.cautions[row] = list(cautions)
        taken.out_of_scope = dict(_renumbered(self.out_of_scope, positions))
        for name, cells in self.unreadable.items():
            taken.unreadable[name] = dict(_renumbered(cells, positions))
        return taken


def _renumbered(by_row: Mapping[int, Found], kept: Iterable[int]) -> list[tuple[int, Found]]:
    if not by_row:
        return []
    return [(new, by_row[old]) for new, old in enumerate(kept) if old in by_row]
