"""A calibration as one array of numbers, which is all that its arithmetic needs.

The array has the header of seal.py, then the parts of `SiteValues`, and then a plant's anchors.
"""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.drift import COORDINATES, drifting
from pulsecrete.core.arrays import Floats
from pulsecrete.core.modelfile.metadata import Metadata
from pulsecrete.core.modelfile.site_layout import SiteLayout
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.tasks.rebound import REBOUND

# These two are for new models. An existing one keeps the layout in its file.
MOST_ANCHORS = 256
MOST_AXES = 128  # along which results narrow the bounds. Fewer than the anchors only widen them.
NO_EDGE = 1e30  # JSON has no infinity, and float32 must hold it


class FitValues(NamedTuple):
    """The fit to the cores, for rows with a velocity, with both tests or with rebound alone."""

    low: Any  # by input, and then for the uncalibrated estimate: the reach of the cores
    high: Any
    lower_z: Any
    upper_z: Any
    noise_ratio: Any
    coefficients: Any  # by site term
    root: Any  # of the coefficients' covariance: Cholesky's columns, from the diagonal down


class DriftValues(NamedTuple):
    """A plant's fitted Gaussian process, but for its anchors."""

    lengths: Any  # by coordinate
    variances: Any  # by drifting term, far from all results
    tilt: Any  # the site noise is multiplied by (estimate / usual estimate) to this power
    log_usual_estimate: Any


class AnchorValues(NamedTuple):
    """The inducing points of that process. Each part has a row for each."""

    coordinates: Any  # in the drift's lengths
    weights: Any  # one column
    terms: Any  # the drifting ones, each times its prior variance
    overlap: Any  # by site term: how much of it the drift could stand in for
    explained: Any  # by axis: a lower triangular root of what results take off the drift's variance

    def packed(self) -> Floats:
        """Anchor after anchor, without the zeros above the diagonal."""
        rows = np.hstack(self)
        count, width = rows.shape
        return rows[np.tri(count, width, k=width - self.explained.shape[1], dtype=bool)]


class SiteValues(NamedTuple):
    """The parts, in order. Each is a numpy vector or the export's symbol."""

    cores: Any
    transmission: Any
    is_unusable: Any  # by input: 1 for a test that is set aside on rows with both
    is_lacking: Any  # by input: 1 for any other that no core has
    is_shared: Any  # by input: 1 if all cores have one value of it
    shared: Any
    fits: tuple[FitValues, ...]  # for a velocity, both tests, and rebound alone, if it takes them
    drift: DriftValues | None = None  # only a model of mixes has these two
    anchors: Any = None

    def packed(self) -> Floats:
        anchors = [self.anchors.packed()] if self.anchors else []
        return np.hstack([*self._vectors(), *anchors], dtype=float)

    @classmethod
    def unpacked(cls, values: Any, metadata: Metadata) -> "SiteValues":
        """All but the anchors."""
        sizes, start = _sizes(metadata), 0

        def take(size: int) -> Any:
            nonlocal start
            start += size
            return values[start - size : start]

        return cls(
            cores=take(sizes.cores),
            transmission=take(sizes.transmission),
            is_unusable=take(sizes.is_unusable),
            is_lacking=take(sizes.is_lacking),
            is_shared=take(sizes.is_shared),
            shared=take(sizes.shared),
            fits=tuple(FitValues._make(map(take, fit)) for fit in sizes.fits),
            drift=sizes.drift and DriftValues._make(map(take, sizes.drift)),
        )

    @staticmethod
    def size(metadata: Metadata, anchors: int = 0) -> int:
        """With so many anchors."""
        fixed, widths = sum(_sizes(metadata)._vectors()), anchor_widths(metadata)
        unexplained = sum(widths) - widths.explained
        return fixed + sum(unexplained + min(n + 1, widths.explained) for n in range(anchors))

    def _vectors(self) -> list[Any]:
        *first, fits, drift, _ = self
        return [*first, *(part for fit in fits for part in fit), *(drift or ())]


def anchor_widths(metadata: Metadata) -> AnchorValues:
    """The most columns of each part."""
    layout, prior = metadata.layout, metadata.site_prior
    return AnchorValues(
        coordinates=len(layout.coordinates),
        weights=1,
        terms=len(drifting(prior)),
        overlap=len(prior.terms),
        explained=layout.axes,
    )


def _fit_sizes(inputs: int, terms: int) -> FitValues:
    return FitValues(
        low=inputs + 1,
        high=inputs + 1,
        lower_z=1,
        upper_z=1,
        noise_ratio=1,
        coefficients=terms,
        root=math.comb(terms + 1, 2),
    )


def _sizes(metadata: Metadata) -> SiteValues:
    """The length of each vector."""
    inputs, prior, layout = len(metadata.inputs), metadata.site_prior, metadata.layout
    terms = len(prior.terms[prior.own_terms()])
    fits = [_fit_sizes(inputs, terms)] * (2 if layout.takes_rebound else 1)
    if prior.rebound_alone:
        fits.append(_fit_sizes(inputs, len(prior.terms) - terms))
    drift = DriftValues(
        lengths=len(layout.coordinates),
        variances=len(drifting(prior)),
        tilt=1,
        log_usual_estimate=1,
    )
    return SiteValues(
        cores=1,
        transmission=1,
        is_unusable=inputs,
        is_lacking=inputs,
        is_shared=inputs,
        shared=inputs,
        fits=tuple(fits),
        drift=drift if layout.coordinates else None,
    )


def new_layout(task: Task, inputs: Collection[str]) -> SiteLayout:
    """The layout of a model of these inputs that is made now."""
    if task.has_mix_amounts:
        return SiteLayout(coordinates=COORDINATES, anchors=MOST_ANCHORS, axes=MOST_AXES)
    return SiteLayout(takes_rebound=task.takes(REBOUND_TEST) and REBOUND.name in inputs)


def packed_root(covariance: Floats) -> Floats:
    lower = np.linalg.cholesky(covariance).astype(float)
    return lower.T[np.triu_indices(len(lower))]
