"""How ASTM C805 makes a rebound number of a set of impacts."""

from collections.abc import Iterator

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.tasks.rebound import ImpactRule
from pulsecrete.structures.codes.aci.figures import FURTHEST_FROM_MEAN, IMPACTS, MOST_DROPPED

FEWER_THAN_TEN_IMPACTS = Template(
    "fewer_than_ten_impacts",
    "impacts",
    "no rebound number: ASTM C805 takes {needed} impacts, and {impacts} were read",
    needed=IMPACTS,
)
IMPACTS_FAR_FROM_MEAN = Template(
    "impacts_far_from_mean",
    "far impacts",
    "no rebound number: {far} of {impacts} impacts are more than {furthest} from their mean",
    advice="repeat them",
    furthest=FURTHEST_FROM_MEAN,
)


def _means(impacts: Floats) -> Iterator[float | Note]:
    counts = (~np.isnan(impacts)).sum(axis=1)
    distances = np.abs(impacts - np.nanmean(impacts, axis=1, keepdims=True))
    is_kept = np.round(distances, 9) <= FURTHEST_FROM_MEAN
    totals = np.where(is_kept, impacts, 0).sum(axis=1)
    sets = zip(counts.tolist(), is_kept.sum(axis=1).tolist(), totals.tolist(), strict=True)
    for count, kept, total in sets:
        if count < IMPACTS:
            yield FEWER_THAN_TEN_IMPACTS(count)
        elif count - kept > MOST_DROPPED:
            yield IMPACTS_FAR_FROM_MEAN(count - kept, count)
        else:
            yield total / kept


MEAN_OF_TEN = ImpactRule(
    _means,
    f"From single impacts, a rebound number follows ASTM C805. It is the mean of {IMPACTS} or "
    f"more, without those that are over {FURTHEST_FROM_MEAN} from the mean of all. The set is "
    f"discarded if there are more than {MOST_DROPPED} of those.",
)
