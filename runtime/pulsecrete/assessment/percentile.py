"""The calibrated model's 5% point of a region's strengths. It is no result of a standard."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pulsecrete.arrays import Floats, Ints
from pulsecrete.notes import Note, Voice, plural
from pulsecrete.prediction.estimates import CALIBRATED, Estimates

FEWEST_CORES = 3
MOST_EXTRAPOLATED = 0.5
_SHARE = 0.05
_STEPS = 30
_Z = np.linspace(-8, 8, 4001)
_BELOW_Z = np.array([NormalDist().cdf(z) for z in _Z])


class FifthPercentile(NamedTuple):
    """With no strength, the notes say why."""

    strength_mpa: float | None
    notes: tuple[Note, ...] = ()


class TooFewForPercentile(Note, frozen=True):
    places: int

    def finding(self, voice: Voice) -> str:
        return f"it takes cores at {FEWEST_CORES} places, and there are {self.places}"


class MostlyExtrapolated(Note, frozen=True):
    outside: int
    places: int

    def finding(self, voice: Voice) -> str:
        return (
            f"the calibration does not reach {self.outside} of the region's "
            f"{plural(self.places, 'place')}"
        )

    def advice(self, voice: Voice) -> str:
        return "core where the estimates are extrapolated"


class NotEstimated(Note, frozen=True):
    places: int

    def finding(self, voice: Voice) -> str:
        return f"the model refuses {plural(self.places, 'place')}, which may be the weakest"

    def advice(self, voice: Voice) -> str:
        return "correct their inputs, or exclude them with a reason"


def fifth_percentile(
    deviations: Floats, estimates: Estimates, rows: Ints, cored_places: int
) -> FifthPercentile:
    """Over some rows of calibrated estimates: the places that count. Each has its deviation."""
    if cored_places < FEWEST_CORES:
        return FifthPercentile(None, (TooFewForPercentile(cored_places),))
    refused = int((~estimates.scored[rows]).sum())
    if refused:
        return FifthPercentile(None, (NotEstimated(refused),))
    outside = int((estimates.status[rows] != CALIBRATED).sum())
    if outside > MOST_EXTRAPOLATED * len(rows) or not len(rows):
        return FifthPercentile(None, (MostlyExtrapolated(outside, len(rows)),))
    return FifthPercentile(mixed_point(estimates.strength_mpa[rows], deviations[rows]))


def mixed_point(medians: Floats, deviations: Floats) -> float:
    """The 5% point of an equal mixture of log-normals. The deviations are of log strength."""
    in_order = np.argsort(medians)  # interp is several times as fast on values in order
    centres, deviations = np.log(medians)[in_order], deviations[in_order]
    tails = centres + NormalDist().inv_cdf(_SHARE) * deviations
    low, high = tails.min(), tails.max()
    for _ in range(_STEPS):
        middle = (low + high) / 2
        if np.interp((middle - centres) / deviations, _Z, _BELOW_Z).mean() < _SHARE:
            low = middle
        else:
            high = middle
    return math.exp(low)
