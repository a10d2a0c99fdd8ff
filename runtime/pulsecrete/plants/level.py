"""How a plant's level has moved: steps in log strength, found by their Bayes factors.

A step is weighed within the plant's Gaussian process, so a turn to other mixes is not one.
"""

from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.process import BatchEvidence
from pulsecrete.core.arrays import Floats, Ints

_STEP_SD = 0.12
_CERTAIN_STEP_SD = 0.5  # or else a collapse would be taken for a smaller fall
_STEP_CHANCE = 0.03  # at any one batch
_CERTAIN_FACTOR = 50.0  # the mean Bayes factor of all places, past which a step is taken as fact
_CLEAR_DEVIATIONS = 2.0
_MOST_STEPS = 24
_ROUNDS = 4
_SHORTEST = 4  # batches at one level, for it to be certain
_RECENT = 60  # batches. An older step that is still in doubt is too small to matter.
_NEIGHBOURS = 5
_MOST_DEVIATIONS = 2.5  # from its neighbours, so that a mistyped result is no step


class Step(NamedTuple):
    batch: int  # the first at the new level
    size: float


class Level(NamedTuple):
    steps: list[Step]  # the certain ones, oldest first
    by_batch: Floats  # the level then, less today's
    variance: float  # what doubt of the steps adds to today's level

    @classmethod
    def steady(cls, batches: int) -> "Level":
        return cls([], np.zeros(batches), 0.0)


def find_level(evidence: BatchEvidence, times: Ints) -> Level:
    """A step can lie between any two different `times`, of which each batch has one."""
    order = np.argsort(times, kind="stable")
    history = BatchEvidence(*(part[order] for part in evidence))
    places = np.flatnonzero(np.diff(times[order])) + 1
    known = np.zeros(len(order))
    for _ in range(_ROUNDS):  # beside a step that is not yet known, sound batches seem outliers
        level = _level_in_order(_without_outliers(history.plus(-known)).plus(known), places)
        if not level.steps:
            break
        starts, sizes = zip(*level.steps, strict=True)
        known = np.cumsum(np.bincount(starts, sizes, len(order)), dtype=float)
        known -= known[-1]
    steps = [Step(int(order[batch]), size) for batch, size in level.steps]
    return Level(steps, level.by_batch[np.argsort(order)], level.variance)


def _level_in_order(history: BatchEvidence, places: Ints) -> Level:
    candidates = _Candidates(history, places)
    certain: list[int] = []
    while len(certain) < _MOST_STEPS and candidates.holds_a_step:
        certain.append(candidates.take_likeliest())
    starts = np.array(sorted(certain), dtype=int)

    count = len(history.scores)
    doubtful, variance = candidates.recent_fall(max(certain, default=0))
    is_after = (np.arange(count) >= starts[:, None]).astype(float)
    precision = is_after @ history.precision_times(is_after.T)
    covariance = np.linalg.inv(precision + np.eye(len(starts)) / _CERTAIN_STEP_SD**2)
    sizes = covariance @ is_after @ history.plus(-doubtful).scores
    earlier_shares = starts / count
    variance += float(earlier_shares @ covariance @ earlier_shares)

    levels = sizes @ is_after + doubtful
    is_clear = sizes**2 > _CLEAR_DEVIATIONS**2 * np.diag(covariance)  # beside the later finds
    steps = list(map(Step, starts[is_clear].tolist(), sizes[is_clear].tolist()))
    return Level(steps, levels - levels[-1], variance)


def _without_outliers(history: BatchEvidence) -> BatchEvidence:
    """Each batch's error is held near the median of its neighbours' in time."""
    precisions = history.weights - np.square(history.loadings).sum(axis=1)
    errors, furthest = history.scores / precisions, _MOST_DEVIATIONS / np.sqrt(precisions)
    medians = np.median(np.lib.stride_tricks.sliding_window_view(errors, _NEIGHBOURS), axis=1)
    medians = np.pad(medians, _NEIGHBOURS // 2, mode="edge")
    return history.plus(np.clip(errors, medians - furthest, medians + furthest) - errors)


class _Candidates:
    """The normal posterior of a step at each of `places`, given the steps taken so far."""

    def __init__(self, history: BatchEvidence, places: Ints) -> None:
        self._places, self._count = places, len(history.scores)
        self._weights, self._loadings, self._scores = (
            np.cumsum(part[::-1], axis=0)[::-1][places] for part in history
        )
        self._has_room = np.minimum(places, self._count - places) >= _SHORTEST

    @property
    def holds_a_step(self) -> bool:
        logs = self._log_factors[self._has_room]
        return bool(len(logs) and np.logaddexp.reduce(logs) > np.log(_CERTAIN_FACTOR * len(logs)))

    def take_likeliest(self) -> int:
        best = int(np.where(self._has_room, self._log_factors, -np.inf).argmax())
        self._has_room &= np.abs(self._places - self._places[best]) >= _SHORTEST
        root = np.sqrt(self._precisions[best])
        shared = np.minimum(self._weights, self._weights[best])
        loading = (shared - self._loadings @ self._loadings[best]) / root
        self._scores = self._scores - loading * self._scores[best] / root
        self._loadings = np.column_stack([self._loadings, loading])
        return int(self._places[best])

    def recent_fall(self, last_step: int) -> tuple[Floats, float]:
        """The expected level by batch after a fall that is in doubt, and the variance of today's.

        A rise counts only once it is certain, as weak evidence must not raise an estimate.
        """
        places, sizes = self._places, self._scores / self._precisions
        is_open = (places > max(last_step, self._count - _RECENT)) & (sizes < 0)
        batches_since = np.diff(places, prepend=0)
        log_odds = (self._log_factors + np.log(_STEP_CHANCE * batches_since))[is_open]
        chances = np.exp(log_odds - np.logaddexp.reduce(log_odds, initial=0))
        places, sizes, precisions = places[is_open], sizes[is_open], self._precisions[is_open]
        levels = np.cumsum(np.bincount(places, chances * sizes, self._count), dtype=float)
        earlier_shares = (places - last_step) / (self._count - last_step)
        mean = chances @ (earlier_shares * sizes)
        return levels, float(chances @ (earlier_shares**2 * (sizes**2 + 1 / precisions)) - mean**2)

    @property
    def _precisions(self) -> Floats:
        return self._weights - np.square(self._loadings).sum(axis=1) + 1 / _STEP_SD**2

    @property
    def _log_factors(self) -> Floats:
        precisions = self._precisions
        return (self._scores**2 / precisions - np.log(precisions * _STEP_SD**2)) / 2
