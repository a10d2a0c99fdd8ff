"""Apply a calibration to readings.

The export traces this very code into a device's C and into its ONNX file. So it keeps to the numpy
functions that the export's symbols have, and no `if` here may look at a site's or a row's values.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.device_values import NO_EDGE, DriftValues, FitValues, SiteValues
from pulsecrete.calibration.drift import coordinates_of, correlation, drifting
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.core.modelfile.metadata import Metadata
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.tasks.rebound import REBOUND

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


def impute_shared(site: SiteValues, filled: Any) -> Any:
    """The rows, less any unusable rebound number, with gaps filled by what all cores share."""
    usable = np.where(site.is_unusable > 0, np.nan, filled)
    return np.where(np.isnan(usable) & (site.is_shared > 0), site.shared, usable)


def mask_inputs(site: SiteValues, filled: Any) -> Any:
    """The rows with just the inputs that the cores have.

    The cores have absorbed the effect of an input that they lack, so it would count twice.
    """
    return np.where(site.is_lacking > 0, np.nan, impute_shared(site, filled))


def calibrated(site: SiteValues, metadata: Metadata, filled: Any, evaluate: Evaluate) -> Calibrated:
    """`filled` holds rows of inputs, with zero in the empty cells that mean "none"."""
    used = mask_inputs(site, filled)
    (estimate, terms, noise), (as_stated, _, _) = evaluate([used, impute_shared(site, filled)])
    effect = np.maximum(as_stated / estimate, estimate / as_stated)
    quantities = np.concatenate([used, estimate[:, None]], axis=1)
    curve = curve_at(site, metadata, used)
    noise = curve.noise(noise, estimate)

    def by_own_fit(quantity: Callable[[FitValues], Any]) -> Any:
        """A row with a rebound number takes the second fit."""
        by_fit = list(map(quantity, site.fits))
        if not metadata.layout.takes_rebound:
            return by_fit[0]
        return np.where(np.isnan(used[:, metadata.input_names.index(REBOUND.name)]), *by_fit)

    def variance(fit: FitValues) -> Any:
        return curve.variance(fit, terms) + fit.noise_ratio * (noise * noise)

    def edges_passed(fit: FitValues) -> Any:
        return ((quantities < fit.low) | (quantities > fit.high)).astype(float).sum(axis=1)

    strength = estimate * np.exp(by_own_fit(lambda fit: curve.shift(fit, terms)))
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


class Curve:
    """A site's log(measured / estimate), as a linear function of the site terms."""

    def __init__(self, prior: SitePrior) -> None:
        self._prior = prior

    def shift(self, fit: FitValues, terms: Any) -> Any:
        return terms @ fit.coefficients

    def noise(self, site_noise: Any, estimate: Any) -> Any:
        return site_noise

    def variance(self, fit: FitValues, terms: Any) -> Any:
        """A sum of squares, which float32 values cannot make negative, as they could a matrix's."""
        parts, start, count = [], 0, len(self._prior.terms)
        for first in range(count):
            end = start + count - first
            parts.append((terms[:, first:count] @ fit.root[start:end])[:, None])
            start = end
        return _squared_lengths(np.concatenate(parts, axis=1))


class DriftingCurve(Curve):
    """A plant's, whose coefficients differ with each row's mix."""

    def __init__(self, prior: SitePrior, drift: DriftValues, coordinates: Any) -> None:
        super().__init__(prior)
        self._drift, self._drifting = drift, drifting(prior)
        self._correlation = correlation(coordinates / drift.lengths, drift.coordinates)

    def shift(self, fit: FitValues, terms: Any) -> Any:
        """Each mix's slopes are held within the limits that keep the model monotone."""
        lowest = self._limits(self._prior.lowest, -NO_EDGE)
        highest = self._limits(self._prior.highest, NO_EDGE)
        common = fit.coefficients[self._drifting]
        unlimited = self._correlation @ self._drift.weights + common
        own = np.minimum(np.maximum(unlimited, lowest), highest)
        return super().shift(fit, terms) + (terms[:, self._drifting] * (own - common)).sum(axis=1)

    def noise(self, site_noise: Any, estimate: Any) -> Any:
        level = np.log(estimate) - self._drift.log_usual_estimate
        return site_noise * np.exp(level * self._drift.tilt)

    def variance(self, fit: FitValues, terms: Any) -> Any:
        drift, drifting_terms = self._drift, terms[:, self._drifting]
        covariances = self._correlation * (drifting_terms @ drift.terms)
        of_drift = (drifting_terms * drifting_terms) @ drift.variances
        left = np.maximum(of_drift - _squared_lengths(covariances @ drift.explained), 0)
        return super().variance(fit, terms - covariances @ drift.overlap) + left

    def _limits(self, by_term: Sequence[float | None], unlimited: float) -> Any:
        edges = (by_term[index] for index in self._drifting)
        return np.array([unlimited if edge is None else edge for edge in edges])


def curve_at(site: SiteValues, metadata: Metadata, filled: Any) -> Curve:
    """The site's curve for these rows."""
    if not site.drifts:
        return Curve(metadata.site_prior)
    coordinates = coordinates_of(metadata.layout.coordinates, metadata.input_names, filled)
    return DriftingCurve(metadata.site_prior, site.drifts[0], coordinates)


def _squared_lengths(rows: Any) -> Any:
    return (rows * rows).sum(axis=1)
