"""What a device answers, as arithmetic on symbols. Its C and its ONNX file are traced from this."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.api import SiteValues, calibrated, seal, within_ages
from pulsecrete.core.api import (
    INSIDE,
    OUTSIDE_LIMITS,
    OUTSIDE_RANGE,
    Metadata,
    ModelFile,
    cols,
    transmission_codes,
    velocity_over,
)


class ModelOutputs(NamedTuple):
    """The model file's outputs that a device needs, all as float64."""

    strength_mpa: Any
    lower_mpa: Any
    upper_mpa: Any
    status: Any
    site_noise: Any
    site_terms: Any


class Answers(NamedTuple):
    """One entry per row. The status is 0 inside, 1 extrapolated or 2 refused."""

    strength_mpa: Any
    lower_mpa: Any
    upper_mpa: Any
    status: Any
    cores: Any


# For each matrix of rows, the model's outputs.
RunModel = Callable[[Sequence[Any]], list[ModelOutputs]]


def on_site(
    file: ModelFile, features: Any, site: SiteValues, run_model: RunModel, applies: Any = True
) -> Answers:
    """The answers under a site, which must be sealed for this model where it `applies`."""
    is_read_alike = np.abs(_transmissions(file, features) - site.transmission) < 0.5
    if file.metadata.site_prior.rebound_alone:  # such a row has no transmission
        velocities = features[:, file.envelope.names.index(cols.VELOCITY.name)]
        is_read_alike = is_read_alike | np.isnan(velocities)
    is_covered = is_read_alike & applies
    guarded = np.where(is_covered[:, None], within_ages(site, file.metadata, features), features)
    screened: list[ModelOutputs] = []

    def evaluate(versions: Sequence[Any]) -> list[tuple[Any, Any, Any]]:
        """All versions of the rows go to the model at once, so that a graph holds it only once."""
        *others, as_given = run_model([*versions, guarded])
        screened.append(as_given)
        return [(each.strength_mpa, each.site_terms, each.site_noise) for each in others]

    found = calibrated(site, file.metadata, file.envelope.fill_none(features), evaluate)
    (screening,) = screened
    is_inside = (screening.status == INSIDE) & (found.is_within_reach | ~is_covered)
    pairs = zip(found[:3], screening[:3], strict=True)
    strength, lower, upper = (np.where(is_covered, own, other) for own, other in pairs)
    is_scored = (screening.status < OUTSIDE_LIMITS) & ~np.isnan(strength)
    return refused_unless(
        is_scored,
        Answers(
            strength_mpa=strength,
            lower_mpa=lower,
            upper_mpa=upper,
            status=np.where(is_inside, INSIDE, OUTSIDE_RANGE),
            cores=np.where(is_covered, site.cores, 0),
        ),
    )


def refused_unless(is_scored: Any, answers: Answers) -> Answers:
    """The answers, with the other rows refused."""
    refusal = Answers(np.nan, np.nan, np.nan, OUTSIDE_LIMITS, 0)
    return Answers(*(np.where(is_scored, *pair) for pair in zip(answers, refusal, strict=True)))


def site_length(metadata: Metadata, anchors: int) -> int:
    """Of the `device_values` of a site with so many anchors."""
    return seal.HEADER_SIZE + SiteValues.size(metadata, anchors)


def site_in(device_values: Any, metadata: Metadata) -> SiteValues:
    """Without its anchors."""
    return SiteValues.unpacked(device_values[seal.HEADER_SIZE : site_length(metadata, 0)], metadata)


def velocity_of(path_mm: Any, time_us: Any, zero_offset_us: Any) -> Any:
    """NaN with no time, and 0 where a table's row would be refused for its path, time or offset.

    A model refuses that 0, where NaN would let a rebound number stand alone.
    """
    is_possible = (
        cols.PATH.allows(path_mm)
        & cols.TIME.allows(time_us)
        & cols.ZERO_OFFSET.allows(zero_offset_us)
    )
    otherwise = np.where(np.isnan(time_us), np.nan, 0.0)
    return np.where(is_possible, velocity_over(path_mm, time_us - zero_offset_us), otherwise)


def _transmissions(file: ModelFile, features: Any) -> Any:
    names = file.envelope.names
    is_an_input = cols.TRANSMISSION.name in names
    return transmission_codes(
        features[:, names.index(cols.TRANSMISSION.name)] if is_an_input else np.nan
    )
