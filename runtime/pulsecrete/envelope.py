"""Where a model may be used, and the words for a row that lies outside."""

import math

import numpy as np
from msgspec import Struct

from pulsecrete.arrays import Floats, Ints
from pulsecrete.columns import Interval
from pulsecrete.metadata import Derived, Input
from pulsecrete.units import spellings

INSIDE, EXTRAPOLATED, REFUSED = 0, 1, 2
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
    def checks(self) -> tuple[Input | Derived, ...]:
        return self.inputs + self.derived

    def weights(self, names: tuple[str, ...]) -> Floats:
        """The row that sums the named inputs."""
        return np.array([float(name in names) for name in self.names])

    def edges(self, level: int) -> Floats:
        """The low and high edge of each check, past which a row is at least at `level`."""
        edges = np.array([c.limits if level == REFUSED else c.range for c in self.checks], float)
        edges[len(self.inputs) :] += [-_SUM_SLACK, _SUM_SLACK]
        return edges.T

    def fill_none(self, features: Floats) -> Floats:
        """Zero in the empty cells that mean "none"."""
        means_none = np.array([entry.empty == "none" for entry in self.inputs])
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
        """INSIDE, EXTRAPOLATED or REFUSED for each row."""
        return self._levels(self.quantities(features)).max(axis=1)

    def reasons(self, features: Floats) -> list[str]:
        """For each row, the checks at its worst level, in words."""
        quantities = self.quantities(features)
        levels = self._levels(quantities)
        worst = levels.max(axis=1, keepdims=True)
        named = (levels == worst) & (worst > INSIDE)
        # A bad input also spoils the sums that hold it; naming the input is enough.
        named[named[:, : len(self.inputs)].any(axis=1), len(self.inputs) :] = False
        reasons: list[list[str]] = [[] for _ in features]
        checks = self.checks
        for row, index in np.argwhere(named).tolist():
            describe = _refusal if levels[row, index] == REFUSED else _extrapolation
            reasons[row].append(describe(checks[index], quantities[row, index]))
        return ["; ".join(parts) for parts in reasons]

    def _levels(self, quantities: Floats) -> Ints:
        levels = np.zeros(quantities.shape, dtype=np.int64)
        for level in (EXTRAPOLATED, REFUSED):
            low, high = self.edges(level)
            levels[(quantities < low) | (quantities > high)] = level
        for index, entry in enumerate(self.inputs):
            values = quantities[:, index]
            if entry.empty == "required":
                levels[np.isnan(values), index] = REFUSED
            if entry.categories:
                seen = np.isin(values, list(entry.categories.values())) | np.isnan(values)
                levels[~seen, index] = REFUSED
        return levels


def span(interval: Interval, unit: str) -> str:
    """An interval in words."""
    low, high = interval
    return f"{low:g} to {high:g} {unit}".rstrip()


def _extrapolation(check: Input | Derived, value: float) -> str:
    return (
        f"{check.name} is {value:g}, outside the training range of {span(check.range, check.unit)}"
        ": confirm the strength by a test"
    )


def _refusal(check: Input | Derived, value: float) -> str:
    if math.isnan(value):
        return f"{check.name} is empty: give a value"
    if isinstance(check, Input) and check.categories:
        return (
            f"{check.name} is of a kind that the model never saw (it knows "
            f"{', '.join(check.categories)}): train on such readings"
        )
    found = f"{check.name} is {value:g}"
    if value < 0 <= check.limits[0]:
        return (
            f"{found}, and cannot be negative (limits {span(check.limits, check.unit)}): check it"
        )
    if check.limits[0] == check.limits[1]:
        only = f"{check.limits[0]:g} {check.unit}".rstrip()
        return f"{found}, but the model has only seen {only}: train on data in which it varies"
    return (
        f"{found}, outside the limits of {span(check.limits, check.unit)}: {_advice(check, value)}"
    )


def _advice(check: Input | Derived, value: float) -> str:
    if isinstance(check, Derived):
        return "check that the amounts are all there, and make one cubic metre of concrete"
    if check.unit == "m/s":
        for unit in spellings(check.unit).values():
            if check.limits[0] <= value * unit.factor <= check.limits[1]:
                return f"it looks like {unit.symbol}, so give m/s or put the unit in the header"
    return "check the value and its unit, or train on data that covers it"
