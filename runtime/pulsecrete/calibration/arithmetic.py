"""What a calibration makes of readings.

The export traces this very code into a device's C and into its ONNX file. So it keeps to the numpy
functions that the export's symbols have, and no `if` here may look at a site's or a row's values.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.device_values import FitValues, SiteValues, rebound_position
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.modelfile.metadata import Metadata

# For each matrix of rows: the model's strength, site terms and site noise.
Evaluate = Callable[[Sequence[Any]], Sequence[Sequence[Any]]]


class Calibrated(NamedTuple):
    """One entry per row."""

    strength_mpa: Any  # NaN where the model gives none without the inputs that were set aside
    lower_mpa: Any
    upper_mpa: Any
    is_within_reach: Any
    used: Any  # the rows as the model saw them
    estimate: Any  # the model's own, from those
    effect_set_aside: Any  # the factor by which the inputs that no core has would have moved it


def completed(site: SiteValues, filled: Any) -> Any:
    """The rows, less any unusable rebound number, with gaps filled by what all cores share."""
    usable = np.where(site.is_unusable > 0, np.nan, filled)
    return np.where(np.isnan(usable) & (site.is_shared > 0), site.shared, usable)


def like_the_cores(site: SiteValues, filled: Any) -> Any:
    """The rows with just the inputs that the cores have.

    The cores have absorbed the effect of an input that they lack, so it would count twice.
    """
    return np.where(site.is_lacking > 0, np.nan, completed(site, filled))


def calibrated(site: SiteValues, metadata: Metadata, filled: Any, evaluate: Evaluate) -> Calibrated:
    """`filled` holds rows of inputs, with zero in the empty cells that mean "none"."""
    used = like_the_cores(site, filled)
    (estimate, terms, noise), (as_stated, _, _) = evaluate([used, completed(site, filled)])
    effect = np.maximum(as_stated / estimate, estimate / as_stated)
    quantities = np.concatenate([used, estimate[:, None]], axis=1)
    rebound = rebound_position(metadata)

    def by_own_fit(quantity: Callable[[FitValues], Any]) -> Any:
        """A row with a rebound number takes the second fit."""
        by_fit = list(map(quantity, site.fits))
        return by_fit[0] if rebound is None else np.where(np.isnan(used[:, rebound]), *by_fit)

    def variance(fit: FitValues) -> Any:
        of_coefficients = _coefficients_variance(fit, terms, len(metadata.site_prior.terms))
        return of_coefficients + fit.noise_ratio * (noise * noise)

    def edges_passed(fit: FitValues) -> Any:
        return ((quantities < fit.low) | (quantities > fit.high)).astype(float).sum(axis=1)

    strength = estimate * np.exp(by_own_fit(lambda fit: terms @ fit.coefficients))
    deviation = np.sqrt(by_own_fit(variance))
    return Calibrated(
        strength_mpa=strength,
        lower_mpa=strength * np.exp(by_own_fit(lambda fit: fit.lower_z) * deviation),
        upper_mpa=strength * np.exp(by_own_fit(lambda fit: fit.upper_z) * deviation),
        is_within_reach=(by_own_fit(edges_passed) == 0) & (effect <= FACTOR_MARGIN),
        used=used,
        estimate=estimate,
        effect_set_aside=effect,
    )


def _coefficients_variance(fit: FitValues, terms: Any, count: int) -> Any:
    """A sum of squares, which float32 values cannot make negative as they could a covariance's."""
    parts, start = [], 0
    for first in range(count):
        end = start + count - first
        parts.append((terms[:, first:count] @ fit.root[start:end])[:, None])
        start = end
    along_each_axis: Any = np.concatenate(parts, axis=1)
    return (along_each_axis * along_each_axis).sum(axis=1)
