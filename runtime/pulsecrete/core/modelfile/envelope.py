"""Where a model may be used, and why a row lies outside."""

import math
from typing import Any

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.metadata import Derived, Input
from pulsecrete.core.modelfile.notes import (
    OUTSIDE_TRAINING,
    NeverVaried,
    OutsideLimits,
    UnseenCategory,
)
from pulsecrete.core.notes import Note
from pulsecrete.core.readings import EmptyCell
from pulsecrete.core.units import spellings

INSIDE, OUTSIDE_RANGE, OUTSIDE_LIMITS = 0, 1, 2
# Sums differ in their last digit with the order of adding; a mix on a limit stays inside it.
_SUM_SLACK = 1e-9


class Envelope(Struct, frozen=True):
    """The ranges and limits of a model's inputs and of what is derived from them."""

    inputs: tuple[Input, ...]
    derived: tuple[Derived, ...]

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.inputs]

    @property
    def categories(self) -> dict[str, dict[str, int]]:
        return {entry.name: entry.categories for entry in self.inputs}

    @property
    def checks(self) -> tuple[Input | Derived, ...]:
        return self.inputs + self.derived

    def weights(self, names: tuple[str, ...]) -> Floats:
        """The row that sums the named inputs."""
        return np.array([float(name in names) for name in self.names])

    def edges(self, level: int) -> Floats:
        """The low and high edge of each check, past which a row is at least at `level`."""
        edges = np.array(
            [c.limits if level == OUTSIDE_LIMITS else c.range for c in self.checks], float
        )
        edges[len(self.inputs) :] += [-_SUM_SLACK, _SUM_SLACK]
        return edges.T

    def fill_none(self, features: Any) -> Any:
        """Zero in the empty cells that mean "none", of an array or of the export's symbol."""
        means_none = np.array([entry.empty == "none" for entry in self.inputs])
        if not means_none.any():
            return features
        return np.where(np.isnan(features) & means_none, 0.0, features)

    def quantities(self, features: Floats) -> Floats:
        """Each row's inputs, followed by its derived values."""
        filled = self.fill_none(features)
        columns = [filled]
        with np.errstate(all="ignore"):
            for derived in self.derived:
                value = filled @ self.weights(derived.sum_of)
                if derived.divided_by:
                    value /= filled @ self.weights(derived.divided_by)
                columns.append(value[:, None])
        return np.hstack(columns)

    def status(self, features: Floats) -> Ints:
        """INSIDE, OUTSIDE_RANGE or OUTSIDE_LIMITS for each row."""
        return self._levels(self.quantities(features)).max(axis=1)

    def notes(self, features: Floats) -> list[list[Note]]:
        """For each row, the checks at its worst level."""
        quantities = self.quantities(features)
        levels = self._levels(quantities)
        worst = levels.max(axis=1, keepdims=True)
        named = (levels == worst) & (worst > INSIDE)
        # A bad input also spoils the sums that hold it; naming the input is enough.
        named[named[:, : len(self.inputs)].any(axis=1), len(self.inputs) :] = False
        notes: list[list[Note]] = [[] for _ in features]
        checks = self.checks
        for row, index in np.argwhere(named).tolist():
            describe = _refusal if levels[row, index] == OUTSIDE_LIMITS else _extrapolation
            notes[row].append(describe(checks[index], float(quantities[row, index])))
        return notes

    def _levels(self, quantities: Floats) -> Ints:
        levels = np.zeros(quantities.shape, dtype=np.int64)
        for level in (OUTSIDE_RANGE, OUTSIDE_LIMITS):
            low, high = self.edges(level)
            levels[(quantities < low) | (quantities > high)] = level
        for index, entry in enumerate(self.inputs):
            values = quantities[:, index]
            if entry.empty == "required":
                levels[np.isnan(values), index] = OUTSIDE_LIMITS
            if entry.categories:
                seen = np.isin(values, list(entry.categories.values())) | np.isnan(values)
                levels[~seen, index] = OUTSIDE_LIMITS
        return levels


def _extrapolation(check: Input | Derived, value: float) -> Note:
    return OUTSIDE_TRAINING(check.name, value, check.range, check.unit)


def _refusal(check: Input | Derived, value: float) -> Note:
    if math.isnan(value):
        return EmptyCell(check.name)
    if isinstance(check, Input) and check.categories:
        return UnseenCategory(check.name, tuple(check.categories))
    low, high = check.limits
    if low == high and value >= min(low, 0):
        return NeverVaried(check.name, value, low, check.unit)
    is_derived = isinstance(check, Derived)
    return OutsideLimits(
        check.name, value, check.limits, check.unit, is_derived, _likely_unit(check, value)
    )


def _likely_unit(check: Input | Derived, value: float) -> str:
    """A unit of velocity in which the value would be inside the limits."""
    if check.unit != "m/s":
        return ""
    low, high = check.limits
    units = spellings(check.unit).values()
    return next((unit.symbol for unit in units if low <= value * unit.factor <= high), "")
