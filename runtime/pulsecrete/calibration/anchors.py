"""Anchors: the inducing points of a plant's Gaussian process, which limit its size."""

from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.drift import correlation
from pulsecrete.core.arrays import Floats, Ints

# An anchor that adds less would change no estimate, and float32 could not hold its weight.
_NEGLIGIBLE_VARIANCE = 0.004**2


class Anchors(NamedTuple):
    rows: Ints
    factor: Floats  # results x anchors. Times its transpose, it is the process's covariance.
    unexplained: Floats  # by result: the variance that the factor lacks


def choose_anchors(coordinates: Floats, terms: Floats, variances: Floats, most: int) -> Anchors:
    """By pivoted Cholesky factorisation. `terms` are those that drift, by these `variances`.

    Each pivot is the mix and age with the most unexplained variance, summed over its results.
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
    columns = np.zeros((min(most, len(first)), len(first)))
    chosen: list[int] = []
    for column in columns:
        gain = np.where(unexplained > _NEGLIGIBLE_VARIANCE, unexplained * counts, 0)
        if chosen and not gain.any():
            break
        best = int(gain.argmax())
        with_best = correlation(coordinates, coordinates[best][:, None])[:, 0]
        earlier = columns[: len(chosen)]
        covariance = with_best * (terms @ (variances * terms[best])) - earlier[:, best] @ earlier
        column[:] = covariance / np.sqrt(unexplained[best])
        unexplained = np.maximum(unexplained - column**2, 0)
        chosen.append(best)
    kind = kind.ravel()
    return Anchors(first[chosen], columns[: len(chosen)].T[kind], unexplained[kind])
