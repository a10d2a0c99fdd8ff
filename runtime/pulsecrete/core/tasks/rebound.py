"""The rebound number of a Type N hammer, and how impacts give one."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.readings import Readings

REBOUND = Column(
    "rebound",
    description="rebound number, the median of a Type N hammer's impacts",
    limits=(5, 100),  # left unread, it leaves a sound estimate from the velocity
)

FEWEST_IMPACTS = 9
_FAR_FROM_MEDIAN = 0.25
_MOST_FAR = 0.2


TOO_FEW_IMPACTS = Template(
    "too_few_impacts",
    "impacts",
    "no rebound number: it takes {fewest_impacts} impacts, and {impacts} were read",
    fewest_impacts=FEWEST_IMPACTS,
)
IMPACTS_SCATTER = Template(
    "impacts_scatter",
    "far impacts",
    "no rebound number: {far} of {impacts} impacts are more than {far_from_median:.0%} from "
    "their median",
    advice="repeat them",
    far_from_median=_FAR_FROM_MEDIAN,
)


class ImpactRule(NamedTuple):
    """How a set of impacts gives one rebound number."""

    # From sets x impacts, with NaN for none, to each set's number or the reason that it has none.
    combine: Callable[[Floats], Iterable[float | Note]]
    method: str  # for a report


def _medians(impacts: Floats) -> Iterator[float | Note]:
    counts = (~np.isnan(impacts)).sum(axis=1)
    medians = np.nanmedian(impacts, axis=1, keepdims=True)
    outlying = (np.abs(impacts - medians) > _FAR_FROM_MEDIAN * medians).sum(axis=1)
    sets = zip(counts.tolist(), medians[:, 0].tolist(), outlying.tolist(), strict=True)
    for count, median, far in sets:
        if count < FEWEST_IMPACTS:
            yield TOO_FEW_IMPACTS(count)
        elif far / count > _MOST_FAR:
            yield IMPACTS_SCATTER(far, count)
        else:
            yield median


MEDIAN_OF_NINE = ImpactRule(
    _medians,
    f"From single impacts, a rebound number is the median of nine or more. It is discarded if over "
    f"{_MOST_FAR:.0%} of them are more than {_FAR_FROM_MEDIAN:.0%} from that median.",
)


def combine_impacts(readings: Readings, impacts: Floats, rule: ImpactRule) -> None:
    """Give each row that has impacts a rebound number, or a caution."""
    impacts = np.where(REBOUND.allows(impacts), impacts, np.nan)
    rows = np.flatnonzero(~np.isnan(impacts).all(axis=1))
    if not len(rows):
        return
    rebound = readings.numbers[REBOUND.name] = readings.column(REBOUND.name).copy()
    for row, result in zip(rows.tolist(), rule.combine(impacts[rows]), strict=True):
        if isinstance(result, Note):
            readings.cautions[row].append(result)
        rebound[row] = np.nan if isinstance(result, Note) else result
