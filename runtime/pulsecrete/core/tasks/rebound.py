"""The rebound number of a Type N hammer, and how impacts give one. That rule is unconfirmed."""

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Column
from pulsecrete.core.notes import Template
from pulsecrete.core.readings import Readings

REBOUND = Column(
    "rebound",
    description="rebound number, the median of a Type N hammer's impacts",
    limits=(5, 100),
    aliases="rebound number, rebound no, rn, rebound index, rebound r, rebound hammer, "
    "rebound hammer number, hammer rebound, schmidt rebound, schmidt rebound number, "
    "median rebound, rebound median",
    changes_strength=False,  # left unread, it leaves a sound estimate from the velocity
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


def combine_impacts(readings: Readings, impacts: Floats) -> None:
    """Give each row the median of its impacts, or a caution. `impacts` is rows x impacts."""
    impacts = np.where(REBOUND.allows(impacts), impacts, np.nan)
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
            readings.cautions[row].append(TOO_FEW_IMPACTS(count))
        elif off / count > _MOST_FAR:
            readings.cautions[row].append(IMPACTS_SCATTER(off, count))
        else:
            rebound[row] = median
