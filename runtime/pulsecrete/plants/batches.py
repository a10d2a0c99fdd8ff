"""A plant's results, and which of them are of one batch."""

import datetime
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.results import Result, Results
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE
from pulsecrete.core.groups import Groups
from pulsecrete.core.places import name_key

_MOST_SPECIMENS = 6  # of one batch at one age


class BatchResult(Result, frozen=True):
    """A batch's strength at one age. Its `location` is its line in the sheet."""

    batch: str = ""  # the plant's name for it
    date: datetime.date | None = None

    @property
    def batch_label(self) -> str:
        return f"batch {self.batch} ({self.place.label})" if self.batch else self.place.label

    @property
    def label(self) -> str:
        """Such as "batch B12 (line 7) at 28 days"."""
        name = self.batch_label
        return f"{name} at {self.inputs[AGE]:g} days" if AGE in self.inputs else name


Batches = Results[BatchResult]


def group_batches(results: Sequence[BatchResult], mixes: Floats) -> Groups:
    """Results of one mix are one batch, unless a name, a line or a date tells batches apart.

    A line does so where it holds several results, as in a sheet with a column for each age.
    Results that are too many for one batch are parted wherever an age comes again, with no name
    or on another date.
    """
    in_line = Counter(result.location for result in results)
    keys = []
    for result, mix in zip(results, mixes.tolist(), strict=True):
        line = result.location if in_line[result.location] > 1 else ""
        keys.append((name_key(result.batch) or line or result.date, *mix))
    ages = [result.inputs[AGE] for result in results]
    specimens = Counter(zip(keys, ages, strict=True))
    crowded = {key for (key, _), count in specimens.items() if count > _MOST_SPECIMENS}

    latest: dict[tuple[object, ...], int] = {}
    tests_of_batch: list[dict[float, BatchResult]] = []  # by age
    of_row = []
    for result, key, age in zip(results, keys, ages, strict=True):
        same_age = tests_of_batch[latest[key]].get(age) if key in latest else None
        comes_again = same_age is not None and (not result.batch or result.date != same_age.date)
        if key not in latest or (key in crowded and comes_again):
            latest[key] = len(tests_of_batch)
            tests_of_batch.append({})
        tests_of_batch[latest[key]][age] = result
        of_row.append(latest[key])
    return Groups(np.array(of_row), len(tests_of_batch))
