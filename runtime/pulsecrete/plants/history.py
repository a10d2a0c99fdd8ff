"""When a plant's batches were made, and its results over that time."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.columns import AGE
from pulsecrete.core.groups import Groups
from pulsecrete.plants.batches import BatchResult

FEWEST_BATCHES = 10  # in which a change is looked for
FEWEST_UNDATED = 20  # fewer may be a series of trials, in any order
_SORTED_SHARE = 0.85  # of the steps from one strength to the next, if they go one way
_GROUPED_RATIO = 0.5  # von Neumann's, which is 1 for mixes in a random order
_SAME_MIX_TOLERANCE = (0.05, 0.5)  # as a share, and in kg/m3
_MOST_COMPARED = 100


class PastResult(NamedTuple):
    """A result, as a point of a plot over time. Strengths are on the plant's basis."""

    result: BatchResult  # with its `label`, `batch` and `inputs`
    date: datetime.date | None  # its batch's. None if the sheet has no dates.
    number: int  # its batch's, counted from 1 for the oldest
    measured_mpa: float
    estimate_mpa: float  # from the other batches, at the plant's level of that time
    today_mpa: float  # the same, at today's level
    outlier: bool


class Change(NamedTuple):
    """A step in a plant's level. The first three fields are of the first batch at the new one."""

    date: datetime.date | None
    number: int
    batch: str
    percent: float  # under zero for a fall


def batch_dates(results: Sequence[BatchResult], batches: Groups) -> list[datetime.date] | None:
    """Each batch's earliest date. One that has none takes that of the batch above it."""
    days = batches.lowest(np.array([r.date.toordinal() if r.date else np.nan for r in results]))
    dated = np.flatnonzero(~np.isnan(days))
    if not len(dated):
        return None
    above = np.maximum(np.searchsorted(dated, np.arange(len(days)), side="right") - 1, 0)
    return [datetime.date.fromordinal(int(day)) for day in days[dated[above]]]


def batch_times(results: Sequence[BatchResult], batches: Groups, mixes: Floats) -> Ints | None:
    """Numbers that rise with time: days, or else places in the sheet, unless that is sorted."""
    dates = batch_dates(results, batches)
    if dates and len(set(dates)) > 1:
        return np.array([date.toordinal() for date in dates])
    if batches.count < FEWEST_UNDATED:
        return None
    first_rows = batches.first_row(np.ones(len(results), dtype=bool))
    mixes = mixes[first_rows]
    if not _mixes_recur(mixes) or _is_grouped(mixes) or _is_sorted_by_strength(results, batches):
        return None
    places = np.arange(batches.count)
    return -places if _counts_down([results[row].batch for row in first_rows]) else places


def _mixes_recur(mixes: Floats) -> bool:
    """Whether most batches of the second half repeat a mix of the first, as production does.

    A table of trials goes from series to series, which would pass for changes.
    """
    earlier, later = np.array_split(mixes, 2)
    sample = later[:: len(later) // _MOST_COMPARED + 1]
    repeats = sum(
        np.isclose(earlier, mix, *_SAME_MIX_TOLERANCE).all(axis=1).any() for mix in sample
    )
    return bool(repeats > len(sample) / 2)


def _is_grouped(mixes: Floats) -> bool:
    """Whether a batch's mix is much more like the next batch's than like any other's."""
    varying = mixes[:, np.ptp(mixes, axis=0) > 0]
    if not varying.size:
        return False
    ratios = np.square(np.diff(varying, axis=0)).mean(axis=0) / (2 * varying.var(axis=0))
    return bool(ratios.mean() < _GROUPED_RATIO)


def _is_sorted_by_strength(results: Sequence[BatchResult], batches: Groups) -> bool:
    """At any age that most batches have."""
    ages = np.array([result.inputs[AGE] for result in results])
    strengths = np.array([result.measured_mpa for result in results])
    distinct, counts = np.unique(ages, return_counts=True)
    for age in distinct[counts > batches.count / 2]:
        rows = batches.first_row(ages == age)
        steps = np.diff(strengths[rows[rows >= 0]])
        rises, falls = np.sum(steps > 0), np.sum(steps < 0)
        if max(rises, falls) > _SORTED_SHARE * (rises + falls):
            return True
    return False


def _counts_down(names: Sequence[str]) -> bool:
    """Whether the tickets' numbers show that the newest batch comes first."""
    numbers = [[float(digits) for digits in re.findall(r"\d+", name)] for name in names]
    return all(numbers) and numbers == sorted(numbers, reverse=True) != sorted(numbers)
