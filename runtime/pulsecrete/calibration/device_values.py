"""A calibration as one array of numbers, which is all that its arithmetic needs."""

import math
import zlib
from collections.abc import Collection
from typing import Any, NamedTuple

import msgspec
import numpy as np

from pulsecrete.calibration.drift import COORDINATES, drifting
from pulsecrete.core.arrays import Floats
from pulsecrete.core.modelfile.metadata import Metadata
from pulsecrete.core.modelfile.site_layout import SiteLayout, released_layout
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.tasks.rebound import REBOUND

CORES_LAYOUT, PLANT_LAYOUT = 1, 2
# These two are for new models. An existing one keeps the layout in its file.
MOST_ANCHORS = 256
MOST_AXES = 128  # along which results narrow the bounds. Fewer than the anchors only widen them.
NO_EDGE = 1e30  # JSON has no infinity, and float32 must hold it
_DIGITS_PER_MARK = 5  # of the model's checksum. float32 holds such a number exactly.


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
    """A plant's fitted Gaussian process. A device's anchors are padded with zeros."""

    lengths: Any  # by coordinate
    coordinates: Any  # coordinates x anchors, in those lengths
    terms: Any  # drifting terms x anchors, each times its prior variance
    weights: Any  # anchors x drifting terms
    overlap: Any  # anchors x site terms: how much of each term the drift could stand in for
    explained: Any  # anchors x axes: a root of what the results take off the drift's variance
    variances: Any  # by drifting term, far from all results
    tilt: Any  # the site noise is multiplied by (estimate / usual estimate) to this power
    log_usual_estimate: Any


class SiteValues(NamedTuple):
    """The parts of `device_values`, in order. Each is a numpy vector or the export's symbol."""

    first_marks: Any  # the model and the layout that it is for
    cores: Any
    transmission: Any
    is_unusable: Any  # by input: 1 for a test that is set aside on rows with both
    is_lacking: Any  # by input: 1 for any other that no core has
    is_shared: Any  # by input: 1 if all cores have one value of it
    shared: Any
    fits: tuple[FitValues, ...]  # for a velocity, both tests, and rebound alone, if it takes them
    drifts: tuple[DriftValues, ...]  # one for a model of mixes, and none for any other
    last_mark: Any  # missing from a block that is cut short

    def parts(self) -> list[Any]:
        *first, fits, drifts, last_mark = self
        return [*first, *(part for group in (*fits, *drifts) for part in group), last_mark]

    def packed(self, metadata: Metadata) -> Floats:
        pairs = zip(self.parts(), _sizes(metadata).parts(), strict=True)
        return np.hstack([_padded(part, size) for part, size in pairs], dtype=float)

    @classmethod
    def unpacked(cls, values: Any, metadata: Metadata) -> "SiteValues":
        sizes, start = _sizes(metadata), 0

        def take(size: int | list[int]) -> Any:
            """The next vector or matrix."""
            nonlocal start
            if isinstance(size, list):
                return take(math.prod(size)).reshape(size)
            start += size
            return values[start - size : start]

        return cls(
            first_marks=take(sizes.first_marks),
            cores=take(sizes.cores),
            transmission=take(sizes.transmission),
            is_unusable=take(sizes.is_unusable),
            is_lacking=take(sizes.is_lacking),
            is_shared=take(sizes.is_shared),
            shared=take(sizes.shared),
            fits=tuple(FitValues._make(map(take, fit)) for fit in sizes.fits),
            drifts=tuple(DriftValues._make(map(take, drift)) for drift in sizes.drifts),
            last_mark=take(sizes.last_mark),
        )

    @staticmethod
    def size(metadata: Metadata) -> int:
        return sum(int(np.prod(size)) for size in _sizes(metadata).parts())


def _padded(part: Any, size: int | list[int]) -> Any:
    if isinstance(size, int):
        return part
    whole = np.zeros(size)
    whole[: len(part), : part.shape[1]] = part
    return whole.ravel()


def _fit_sizes(inputs: int, terms: int) -> FitValues:
    return FitValues(
        low=inputs + 1,
        high=inputs + 1,
        lower_z=1,
        upper_z=1,
        noise_ratio=1,
        coefficients=terms,
        root=terms * (terms + 1) // 2,
    )


def _sizes(metadata: Metadata) -> SiteValues:
    """The length of each vector, and the shape of each matrix as a list."""
    inputs, prior = len(metadata.inputs), metadata.site_prior
    terms = len(prior.terms[prior.own_terms()])
    fits = [_fit_sizes(inputs, terms)] * (2 if metadata.layout.takes_rebound else 1)
    if prior.rebound_alone:
        fits.append(_fit_sizes(inputs, len(prior.terms) - terms))
    layout, drifting_terms = metadata.layout, len(drifting(prior))
    drift = DriftValues(
        lengths=len(layout.coordinates),
        coordinates=[len(layout.coordinates), layout.anchors],
        terms=[drifting_terms, layout.anchors],
        weights=[layout.anchors, drifting_terms],
        overlap=[layout.anchors, terms],
        explained=[layout.anchors, layout.axes],
        variances=drifting_terms,
        tilt=1,
        log_usual_estimate=1,
    )
    return SiteValues(
        first_marks=len(marks(metadata)[0]),
        cores=1,
        transmission=1,
        is_unusable=inputs,
        is_lacking=inputs,
        is_shared=inputs,
        shared=inputs,
        fits=tuple(fits),
        drifts=(drift,) if layout.coordinates else (),
        last_mark=1,
    )


def new_layout(task: Task, inputs: Collection[str]) -> SiteLayout:
    """The layout of a model of these inputs that is made now."""
    if task.has_mix_amounts:
        return SiteLayout(coordinates=COORDINATES, anchors=MOST_ANCHORS, axes=MOST_AXES)
    return SiteLayout(takes_rebound=task.takes(REBOUND_TEST) and REBOUND.name in inputs)


def marks(metadata: Metadata) -> tuple[list[int], int]:
    """The numbers that begin and end this model's blocks. None is zero, as blank memory is."""
    first, second, last = (
        1 + int(metadata.checksum[start : start + _DIGITS_PER_MARK], 16)
        for start in range(0, 3 * _DIGITS_PER_MARK, _DIGITS_PER_MARK)
    )
    return [first, second, _layout_mark(metadata)], last


def _layout_mark(metadata: Metadata) -> int:
    layout = metadata.layout
    if layout == released_layout(metadata.task, metadata.input_names):
        return PLANT_LAYOUT if layout.coordinates else CORES_LAYOUT
    return PLANT_LAYOUT + 1 + zlib.crc32(msgspec.json.encode(layout)) % 16**_DIGITS_PER_MARK


def packed_root(covariance: Floats) -> Floats:
    lower = np.linalg.cholesky(covariance).astype(float)
    return lower.T[np.triu_indices(len(lower))]
