"""How a plant's coefficients drift from mix to mix: the kernel of its Gaussian process.

The covariance of two results is a Matern kernel of their mixes times a linear one of their terms.
The export traces this code, but for the choice of anchors.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.errors import ModelFileError
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.tasks.rac import mix_coordinates

COORDINATES = tuple(mix_coordinates(defaultdict(lambda: 1.0)))  # for new models
# An anchor that adds less would change no estimate, and float32 could not hold its weight.
_NEGLIGIBLE_VARIANCE = 0.004**2


def drifting(prior: SitePrior) -> list[int]:
    """The positions of the site terms whose coefficients drift."""
    return [index for index, name in enumerate(prior.terms) if name in prior.plant.drift_sd]


def drift_variances(prior: SitePrior) -> Floats:
    return np.square([prior.plant.drift_sd[prior.terms[index]] for index in drifting(prior)])


def coordinates_of(wanted: Sequence[str], names: Sequence[str], filled: Any) -> Any:
    """Rows x the `wanted` coordinates. `filled` has a column for each of `names`."""
    none = filled[:, 0] * 0  # of an ingredient that the model lacks
    inputs = defaultdict(lambda: none, {name: filled[:, n] for n, name in enumerate(names)})
    known = mix_coordinates(inputs)
    if not known.keys() >= set(wanted):
        raise ModelFileError("The model describes mixes in a way that this release does not know.")
    return np.concatenate([known[name][:, None] for name in wanted], axis=1)


def correlation(coordinates: Any, anchors: Any) -> Any:
    """Rows x anchors, from the coordinates of each."""
    of_rows = (coordinates * coordinates).sum(axis=1)[:, None]
    squares = of_rows + (anchors * anchors).sum(axis=1) - np.inner(coordinates * 2, anchors)
    return matern(np.sqrt(np.maximum(squares, 0) * 3))


def matern(distance: Any) -> Any:
    """The Matern 3/2 kernel. `distance` is in length scales, times the root of 3."""
    return (distance + 1) * np.exp(-distance)


class Anchors(NamedTuple):
    """The inducing points of the process, which limit its size."""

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
        with_best = correlation(coordinates, coordinates[[best]])[:, 0]
        earlier = columns[: len(chosen)]
        covariance = with_best * (terms @ (variances * terms[best])) - earlier[:, best] @ earlier
        column[:] = covariance / np.sqrt(unexplained[best])
        unexplained = np.maximum(unexplained - column**2, 0)
        chosen.append(best)
    kind = kind.ravel()
    return Anchors(first[chosen], columns[: len(chosen)].T[kind], unexplained[kind])
