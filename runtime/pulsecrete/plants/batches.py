"""A plant's results, and which of them are of one batch."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pulsecrete.calibration.results import Result, Results
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE
from pulsecrete.core.groups import Groups
from pulsecrete.core.places import name_key


class BatchResult(Result, frozen=True):
    """A batch's strength at one age. Its `location` is its line in the sheet."""

    batch: str = ""  # the plant's name for it

    @property
    def label(self) -> str:
        """Such as "batch B12 (line 7) at 28 days"."""
        place = self.place.label
        name = f"batch {self.batch} ({place})" if self.batch else place
        return f"{name} at {self.inputs[AGE]:g} days" if AGE in self.inputs else name


Batches = Results[BatchResult]


def group_batches(results: Sequence[BatchResult], mixes: Floats) -> Groups:
    """Results of one mix are one batch, unless a name or a sheet's line tells batches apart.

    A line does so where it holds several results, as in a sheet with a column for each age.
    """
    in_line = Counter(result.location for result in results)
    numbers: dict[tuple[object, ...], int] = {}
    of_row = []
    for result, mix in zip(results, mixes.tolist(), strict=True):
        line = result.location if in_line[result.location] > 1 else ""
        of_row.append(numbers.setdefault((name_key(result.batch) or line, *mix), len(numbers)))
    return Groups(np.array(of_row), len(numbers))
