"""Sum up an array by group. A survey may hold 100,000 shots, too many to visit one by one."""

from collections.abc import Hashable, Iterable

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints


class Groups:
    """Rows in `count` groups. Each result has an entry for each group, NaN if it has no value."""

    def __init__(self, of_row: Ints, count: int) -> None:
        self.of_row = of_row
        self.count = count

    @classmethod
    def of_keys(cls, keys: Iterable[Hashable]) -> "Groups":
        """A group for each distinct key, in the order of first use."""
        numbers: dict[Hashable, int] = {}
        of_row = [numbers.setdefault(key, len(numbers)) for key in keys]
        return cls(np.array(of_row, dtype=np.int64), len(numbers))

    def total(self, flags: Flags) -> Ints:
        return np.bincount(self.of_row[flags], minlength=self.count)

    def any(self, flags: Flags) -> Flags:
        return self.total(flags) > 0

    def lowest(self, values: Floats) -> Floats:
        lowest = np.full(self.count, np.nan)
        np.fmin.at(lowest, self.of_row, values)
        return lowest

    def highest(self, values: Floats) -> Floats:
        return -self.lowest(-values)

    def span(self, values: Floats) -> Floats:
        return self.highest(values) - self.lowest(values)

    def mean(self, values: Floats) -> Floats:
        known = ~np.isnan(values)
        sums = np.bincount(self.of_row[known], values[known], self.count)
        with np.errstate(invalid="ignore"):
            return sums / self.total(known)

    def median(self, values: Floats) -> Floats:
        known = ~np.isnan(values)
        ordered = values[known][np.lexsort((values[known], self.of_row[known]))]
        sizes = self.total(known)
        filled = sizes > 0
        starts, sizes = (np.cumsum(sizes) - sizes)[filled], sizes[filled]
        median = np.full(self.count, np.nan)
        median[filled] = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
        return median

    def first_row(self, flags: Flags) -> Ints:
        """Each group's first flagged row, or -1."""
        first = self.lowest(only(flags, np.arange(len(flags), dtype=float)))
        return np.nan_to_num(first, nan=-1).astype(np.int64)

    def last_row(self, flags: Flags) -> Ints:
        """Each group's last flagged row, or -1."""
        last = np.full(self.count, -1)
        np.maximum.at(last, self.of_row[flags], np.flatnonzero(flags))
        return last

    def last(self, values: Floats) -> Floats:
        rows = self.last_row(~np.isnan(values))
        return np.where(rows < 0, np.nan, values[rows])

    def to_rows(self, by_group: np.ndarray) -> np.ndarray:
        """Each row's own group's entry."""
        return by_group[self.of_row]


def only(flags: Flags, values: Floats) -> Floats:
    """The flagged values, and NaN for the others."""
    return np.where(flags, values, np.nan)
