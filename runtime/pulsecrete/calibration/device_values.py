"""A calibration as one short array of numbers, which is all that its arithmetic needs."""

from typing import Any, NamedTuple

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.modelfile.metadata import Metadata
from pulsecrete.tasks import TASKS
from pulsecrete.tasks.rebound import REBOUND

LAYOUT_VERSION = 1
NO_EDGE = 1e30  # JSON has no infinity, and float32 must hold it
_DIGITS_PER_MARK = 5  # of the model's checksum. float32 holds such a number exactly.


class FitValues(NamedTuple):
    """What the cores teach, with their rebound numbers or without."""

    low: Any  # by input, and then for the uncalibrated estimate: the reach of the cores
    high: Any
    lower_z: Any
    upper_z: Any
    noise_ratio: Any
    coefficients: Any  # by site term
    root: Any  # of the coefficients' covariance: Cholesky's columns, from the diagonal down


class SiteValues(NamedTuple):
    """The parts of `device_values`, in order. Each is a numpy vector or the export's symbol."""

    first_marks: Any  # the model and the layout that it is for
    cores: Any
    transmission: Any
    is_unusable: Any  # by input: 1 for a rebound number that too few cores have
    is_lacking: Any  # by input: 1 for any other that no core has
    is_shared: Any  # by input: 1 if all cores have one value of it
    shared: Any
    fits: tuple[FitValues, ...]  # without rebound numbers, and with them if the model takes any
    last_mark: Any  # missing from a block that is cut short

    def parts(self) -> list[Any]:
        *first, fits, last_mark = self
        return [*first, *(part for fit in fits for part in fit), last_mark]

    def packed(self) -> Floats:
        return np.hstack(self.parts(), dtype=float)

    @classmethod
    def unpacked(cls, values: Any, metadata: Metadata) -> "SiteValues":
        start = 0

        def take(size: Any) -> Any:
            nonlocal start
            if isinstance(size, tuple):
                return tuple(FitValues(*map(take, fit)) for fit in size)
            start += size
            return values[start - size : start]

        return cls(*map(take, _sizes(metadata)))

    @staticmethod
    def size(metadata: Metadata) -> int:
        return sum(_sizes(metadata).parts())


def _sizes(metadata: Metadata) -> SiteValues:
    inputs, terms = len(metadata.inputs), len(metadata.site_prior.terms)
    fit = FitValues(
        low=inputs + 1,
        high=inputs + 1,
        lower_z=1,
        upper_z=1,
        noise_ratio=1,
        coefficients=terms,
        root=terms * (terms + 1) // 2,
    )
    return SiteValues(
        first_marks=len(marks(metadata)[0]),
        cores=1,
        transmission=1,
        is_unusable=inputs,
        is_lacking=inputs,
        is_shared=inputs,
        shared=inputs,
        fits=(fit,) if rebound_position(metadata) is None else (fit, fit),
        last_mark=1,
    )


def rebound_position(metadata: Metadata) -> int | None:
    """Among the model's inputs, if it takes a rebound number."""
    task, names = TASKS.get(metadata.task), [entry.name for entry in metadata.inputs]
    takes_rebound = task and task.takes_rebound and REBOUND.name in names
    return names.index(REBOUND.name) if takes_rebound else None


def marks(metadata: Metadata) -> tuple[list[int], int]:
    """The numbers that begin and end this model's blocks. None is zero, as blank memory is."""
    first, second, last = (
        1 + int(metadata.checksum[start : start + _DIGITS_PER_MARK], 16)
        for start in range(0, 3 * _DIGITS_PER_MARK, _DIGITS_PER_MARK)
    )
    return [first, second, LAYOUT_VERSION], last


def packed_root(covariance: Floats) -> Floats:
    lower = np.linalg.cholesky(covariance).astype(float)
    return lower.T[np.triu_indices(len(lower))]
