"""A place's rebound number, from the hammer's impacts. The rule is unconfirmed."""

from collections.abc import Collection

import numpy as np

from pulsecrete.notes import Note, Voice
from pulsecrete.survey.columns import REBOUND
from pulsecrete.survey.series import Member
from pulsecrete.tasks.readings import Readings

FEWEST_IMPACTS = 9
_FAR_FROM_MEDIAN = 0.25
_MOST_FAR = 0.2


class TooFewImpacts(Note, frozen=True):
    impacts: int

    def finding(self, voice: Voice) -> str:
        return f"no rebound number: it takes {FEWEST_IMPACTS} impacts, and {self.impacts} were read"


class ImpactsScatter(Note, frozen=True):
    far: int
    impacts: int

    def finding(self, voice: Voice) -> str:
        return (
            f"no rebound number: {self.far} of {self.impacts} impacts are more than "
            f"{_FAR_FROM_MEDIAN:.0%} from their median"
        )

    def advice(self, voice: Voice) -> str:
        return "repeat them"


def combine_impacts(readings: Readings, members: Collection[Member]) -> None:
    """Put the median of each row's impacts in place of them, or a caution."""
    impacts = np.column_stack([member.values(readings) for member in members])
    for member in members:
        del readings.numbers[member.column.name]
        readings.unreadable.pop(member.column.name, None)
    impacts[~REBOUND.allows(impacts)] = np.nan
    counts = (~np.isnan(impacts)).sum(axis=1)
    rows = np.flatnonzero(counts)
    if not len(rows):
        return
    medians = np.nanmedian(impacts[rows], axis=1, keepdims=True)
    far = (np.abs(impacts[rows] - medians) > _FAR_FROM_MEDIAN * medians).sum(axis=1)
    rebound = readings.numbers[REBOUND.name] = readings.column(REBOUND.name).copy()
    rebound[rows] = np.nan
    for row, median, off in zip(rows.tolist(), medians[:, 0].tolist(), far.tolist(), strict=True):
        count = int(counts[row])
        if count < FEWEST_IMPACTS:
            readings.cautions[row].append(TooFewImpacts(count))
        elif off / count > _MOST_FAR:
            readings.cautions[row].append(ImpactsScatter(off, count))
        else:
            rebound[row] = median
