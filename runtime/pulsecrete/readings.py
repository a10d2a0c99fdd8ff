"""Rows of input, read into numbers in the model's units, with what is wrong with each."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pulsecrete.arrays import Floats

RowNotes = dict[int, list[str]]


class Readings:
    """Columns by name. NaN is an empty cell; a row in `problems` must not be scored."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.numbers: dict[str, Floats] = {}
        self.texts: dict[str, Sequence[str]] = {}
        self.unreadable: dict[str, dict[int, str]] = {}  # column -> row -> why
        self.faults: RowNotes = defaultdict(list)
        self.cautions: RowNotes = defaultdict(list)

    def column(self, name: str) -> Floats:
        """A numeric column; all empty if the table lacks it."""
        found = self.numbers.get(name)
        return np.full(self.size, np.nan) if found is None else found

    def features(self, names: Sequence[str]) -> Floats:
        """Rows x inputs, as a model file takes them."""
        features = np.full((self.size, len(names)), np.nan)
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
