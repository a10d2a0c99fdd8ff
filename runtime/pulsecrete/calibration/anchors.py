"""The results at which a plant's Gaussian process is pinned, so that its size has a limit."""

from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.device_values import MOST_ANCHORS
from pulsecrete.calibration.drift import nearness
from pulsecrete.core.arrays import Floats, Ints

# An anchor that adds less would change no estimate, and float32 could not hold its weight.
_NEGLIGIBLE_VARIANCE = 0.004**2


class Anchors(NamedTuple):
    rows: Ints
    factor: Floats  # results x anchors. Times its transpose, it is the process's covariance.
    unexplained: Floats  # by result: the variance that the factor lacks


def choose_anchors(coordinates: Floats, terms: Floats, variances: Floats) -> Anchors:
    """By Cholesky's method with pivots. `terms` are those that drift, by these `variances`.

    Each anchor is the mix and age of which the earlier ones say least, in all over its results.
    """
    _, first, kind, counts = np.unique(
        np.hstack([coordinates, terms]),
        axis=0,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    coordinates, terms = coordinates[first], terms[first]
    unexplained = terms**2 @ variances
    columns = np.zeros((min(MOST_ANCHORS, len(first)), len(first)))
    chosen: list[int] = []
    for column in columns:
        worth = np.where(unexplained > _NEGLIGIBLE_VARIANCE, unexplained * counts, 0)
        if chosen and not worth.any():
            break
        best = int(worth.argmax())
        near = nearness(coordinates, coordinates[best][:, None])[:, 0]
        earlier = columns[: len(chosen)]
        covariance = near * (terms @ (variances * terms[best])) - earlier[:, best] @ earlier
        column[:] = covariance / np.sqrt(unexplained[best])
        unexplained = np.maximum(unexplained - column**2, 0)
        chosen.append(best)
    kind = kind.ravel()
    return Anchors(first[chosen], columns[: len(chosen)].T[kind], unexplained[kind])
