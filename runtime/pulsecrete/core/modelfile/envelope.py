"""Where a model may be used, and why a row lies outside."""

import math
from typing import Any

import numpy as np
from msgspec import Struct

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.metadata import Derived, Input
from pulsecrete.core.modelfile.notes import (
    LIGHTWEIGHT_MIX,
    OUTSIDE_TRAINING,
    UNSEEN_CATEGORY,
    NeverVaried,
    OutsideLimits,
)
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.readings import EMPTY_CELL
from pulsecrete.core.tasks.scope import LIGHTWEIGHT_KG_M3, TOTAL_MASS
from pulsecrete.core.units import spellings

INSIDE, OUTSIDE_RANGE, OUTSIDE_LIMITS = 0, 1, 2
# Sums differ in their last digit with the order of adding; a mix on a limit stays inside it.
_SUM_SLACK = 1e-9
ALL_EMPTY = Template("all_empty", "columns", "the row has none of {columns:names}", "give one")


class Envelope(Struct, frozen=True):
    """The ranges and limits of a model's inputs and of what is derived from them."""

    inputs: tuple[Input, ...]
    derived: tuple[Derived, ...]
    required_any: tuple[str, ...] = ()  # a row needs at least one of these inputs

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

    def lacks_required_any(self, features: Any) -> Any:
        """Which rows have none of `required_any`, of an array or of the export's symbol."""
        empty = self.weights(self.required_any) @ np.isnan(features.T).astype(float)
        return empty == max(len(self.required_any), 1)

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
            check, value = checks[index], float(quantities[row, index])
            if levels[row, index] == OUTSIDE_RANGE:
                notes[row].append(OUTSIDE_TRAINING(check.name, value, check.range, check.unit))
            elif math.isnan(value) and check.name in self.required_any:
                notes[row].append(ALL_EMPTY(self.required_any))
            else:
                notes[row].append(_refusal(check, value))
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
        if self.required_any:
            lacking = self.lacks_required_any(quantities[:, : len(self.inputs)])
            levels[lacking, self.names.index(self.required_any[0])] = OUTSIDE_LIMITS
        return levels


def _refusal(check: Input | Derived, value: float) -> Note:
    if math.isnan(value):
        return EMPTY_CELL(check.name)
    if isinstance(check, Input) and check.categories:
        return UNSEEN_CATEGORY(check.name, tuple(check.categories))
    low, high = check.limits
    if low == high and value >= min(low, 0):
        return NeverVaried(check.name, value, low, check.unit)
    is_derived = isinstance(check, Derived)
    if is_derived and check.name == TOTAL_MASS and value < LIGHTWEIGHT_KG_M3:
        return LIGHTWEIGHT_MIX(value, LIGHTWEIGHT_KG_M3)
    return OutsideLimits(
        check.name, value, check.limits, check.unit, is_derived, _likely_unit(check, value)
    )


def _likely_unit(check: Input | Derived, value: float) -> str:
    """For a value in m/s, another unit in which it would be inside the limits."""
    if check.unit != "m/s":
        return ""
    low, high = check.limits
    units = spellings(check.unit).values()
    return next((unit.symbol for unit in units if low <= value * unit.factor <= high), "")
