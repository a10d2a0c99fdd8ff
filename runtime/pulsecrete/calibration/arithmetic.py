"""Apply a calibration to readings.

The export traces this very code into a device's C and into its ONNX file. So it keeps to the numpy
functions that the export's symbols have, and no `if` here may look at a site's or a row's values.
"""

from collections.abc import Callable, Sequence
from functools import reduce, singledispatch
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.device_values import (
    NO_EDGE,
    AnchorValues,
    DriftValues,
    FitValues,
    SiteValues,
)
from pulsecrete.calibration.drift import coordinates_of, correlation, drifting
from pulsecrete.calibration.reach import FACTOR_MARGIN, STANDARD_AGE
from pulsecrete.core.columns import AGE, Column
from pulsecrete.core.modelfile.metadata import Metadata
from pulsecrete.core.modelfile.site_prior import SitePrior
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND

# For each matrix of rows: the model's strength, site terms and site noise.
Evaluate = Callable[[Sequence[Any]], Sequence[Sequence[Any]]]


class Calibrated(NamedTuple):
    """One entry per row."""

    strength_mpa: Any  # NaN where the model gives none without the inputs that were set aside
    lower_mpa: Any
    upper_mpa: Any
    is_within_reach: Any
    used: Any  # the rows with just the inputs that the cores have
    estimate: Any  # the model's own, from those
    judged: Any  # the estimate that the reach is held against
    effect_set_aside: Any  # the factor by which the inputs that no core has would have moved it


def impute_shared(site: SiteValues, metadata: Metadata, filled: Any) -> Any:
    """The rows, less any test that is set aside, with gaps filled by what all cores share."""
    is_set_aside = _is_set(site.is_unusable)
    if metadata.site_prior.rebound_alone:
        has_both = ~(_lacks(VELOCITY, metadata, filled) | _lacks(REBOUND, metadata, filled))
        is_set_aside = is_set_aside & has_both[:, None]
    usable = np.where(is_set_aside, np.nan, filled)
    return np.where(np.isnan(usable) & _is_set(site.is_shared), site.shared, usable)


def mask_inputs(site: SiteValues, metadata: Metadata, filled: Any) -> Any:
    """The rows with just the inputs that the cores have.

    The cores have absorbed the effect of an input that they lack, so it would count twice.
    """
    return np.where(_is_set(site.is_lacking), np.nan, impute_shared(site, metadata, filled))


def within_ages(site: SiteValues, metadata: Metadata, rows: Any) -> Any:
    """The rows, with an age that the specimens vouch for moved to the nearest in training.

    A site's reach has edges in age only if its specimens vouch for some.
    """
    if AGE not in metadata.input_names or site.drift:
        return rows
    column = metadata.input_names.index(AGE)
    youngest, oldest = metadata.inputs[column].range
    own = slice(column, column + 1)
    days = rows[:, own]
    spans = [
        (fit.low[own] > 0) & (days >= fit.low[own]) & (days <= fit.high[own]) for fit in site.fits
    ]
    is_age = np.arange(len(metadata.inputs)) == column
    nearest = np.minimum(np.maximum(days, youngest), oldest)
    is_vouched = reduce(or_, spans)
    moved = np.where(is_vouched & is_age, nearest, rows)
    too_slow, slowest = slower_than_limit(metadata, rows)
    return np.where(
        is_vouched & too_slow & (rows >= site.fits[0].low[: len(is_age)]), slowest, moved
    )


def slower_than_limit(metadata: Metadata, rows: Any) -> tuple[Any, Any]:
    """Which cells hold a possible velocity under the model's limit, and each input's low limit.

    Concrete that is younger than any in training may be slower too.
    """
    limits = np.array([entry.limits[0] for entry in metadata.inputs])
    is_velocity = np.equal(metadata.input_names, VELOCITY.name)
    return (rows < limits) & (rows >= VELOCITY.limits[0]) & is_velocity, limits


def at_standard_age(metadata: Metadata, rows: Any) -> Any:
    """The rows at 28 days, or at the nearest age in training."""
    youngest, oldest = metadata.inputs[metadata.input_names.index(AGE)].range
    days = min(max(STANDARD_AGE, youngest), oldest)
    return np.where(np.equal(metadata.input_names, AGE), days, rows)


def calibrated(site: SiteValues, metadata: Metadata, filled: Any, evaluate: Evaluate) -> Calibrated:
    """`filled` holds rows of inputs, with zero in the empty cells that mean "none"."""
    used, stated = mask_inputs(site, metadata, filled), impute_shared(site, metadata, filled)
    versions = [within_ages(site, metadata, rows) for rows in (used, stated)]
    if site.drift:
        versions.append(at_standard_age(metadata, used))  # a mix is held against others at one age
    (estimate, terms, noise), (as_stated, _, _), *standard = evaluate(versions)
    judged = standard[0][0] if standard else estimate
    effect = np.maximum(as_stated / estimate, estimate / as_stated)
    quantities = np.concatenate([used, judged[:, None]], axis=1)
    curve = curve_at(site, metadata, used)
    noise = curve.noise(noise, estimate)

    def answer(fit: FitValues, curve: Curve) -> list[Any]:
        variance = curve.variance(fit, terms) + fit.noise_ratio * (noise * noise)
        is_past_edge = (quantities < fit.low) | (quantities > fit.high)
        edges_passed = is_past_edge.astype(float).sum(axis=1)
        return [curve.shift(fit, terms), variance, fit.lower_z, fit.upper_z, edges_passed]

    def where_lacking(test: Column, of_lacking: list[Any], of_others: list[Any]) -> list[Any]:
        lacks = _lacks(test, metadata, used)
        return [np.where(lacks, *pair) for pair in zip(of_lacking, of_others, strict=True)]

    # Each row takes the fit for the tests that it has.
    found = answer(site.fits[0], curve)
    if metadata.layout.takes_rebound:
        found = where_lacking(REBOUND, found, answer(site.fits[1], curve))
    if metadata.site_prior.rebound_alone:
        own_curve = Curve(metadata.site_prior, rebound_alone=True)
        found = where_lacking(VELOCITY, answer(site.fits[2], own_curve), found)
    shift, variance, lower_z, upper_z, edges_passed = found
    strength, deviation = estimate * np.exp(shift), np.sqrt(variance)
    return Calibrated(
        strength_mpa=strength,
        lower_mpa=strength * np.exp(lower_z * deviation),
        upper_mpa=strength * np.exp(upper_z * deviation),
        is_within_reach=(edges_passed == 0) & (effect <= FACTOR_MARGIN),
        used=used,
        estimate=estimate,
        judged=judged,
        effect_set_aside=effect,
    )


class Curve:
    """A site's log(measured / estimate), as a linear function of the site terms."""

    def __init__(self, prior: SitePrior, rebound_alone: bool = False) -> None:
        self._prior, self._own = prior, prior.own_terms(rebound_alone)

    def shift(self, fit: FitValues, terms: Any) -> Any:
        return (terms[:, self._own] if self._prior.rebound_alone else terms) @ fit.coefficients

    def noise(self, site_noise: Any, estimate: Any) -> Any:
        return site_noise

    def variance(self, fit: FitValues, terms: Any) -> Any:
        """A sum of squares, which float32 values cannot make negative, as they could a matrix's."""
        parts, start, stop = [], 0, self._own.stop
        for first in range(self._own.start, stop):
            end = start + stop - first
            parts.append((terms[:, first:stop] @ fit.root[start:end])[:, None])
            start = end
        return _squared_lengths(np.concatenate(parts, axis=1))


class AnchorSums:
    """What a plant's anchors say of some mixes, whose coordinates are in the drift's lengths."""

    def __init__(self, anchors: AnchorValues, coordinates: Any) -> None:
        self._anchors = anchors
        self._correlations = correlation(coordinates, anchors.coordinates)

    def slope_weights(self) -> Any:
        return self._correlations * self._anchors.weights.T

    def covariances(self, drifting_terms: Any) -> Any:
        return self._correlations * np.inner(drifting_terms, self._anchors.terms)

    def slopes(self) -> Any:
        """How far each mix's drifting coefficients lie from the plant's common ones."""
        return self.slope_weights() @ self._anchors.terms

    def overlap_and_explained(self, drifting_terms: Any) -> tuple[Any, Any]:
        covariances = self.covariances(drifting_terms)
        explained = _squared_lengths(covariances @ self._anchors.explained)
        return covariances @ self._anchors.overlap, explained


@singledispatch
def anchor_sums(anchors: Any, coordinates: Any) -> Any:
    """The export registers its own for C, which takes the anchors one at a time."""
    return AnchorSums(anchors, coordinates)


class DriftingCurve(Curve):
    """A plant's, whose coefficients differ with each row's mix."""

    def __init__(
        self, prior: SitePrior, drift: DriftValues, anchors: Any, coordinates: Any
    ) -> None:
        super().__init__(prior)
        self._drift, self._drifting = drift, drifting(prior)
        self._sums = anchor_sums(anchors, coordinates / drift.lengths)

    def shift(self, fit: FitValues, terms: Any) -> Any:
        """Each mix's slopes are held within the limits that keep the model monotone."""
        lowest = self._limits(self._prior.lowest, -NO_EDGE)
        highest = self._limits(self._prior.highest, NO_EDGE)
        common = fit.coefficients[self._drifting]
        own = np.minimum(np.maximum(self._sums.slopes() + common, lowest), highest)
        return super().shift(fit, terms) + (terms[:, self._drifting] * (own - common)).sum(axis=1)

    def noise(self, site_noise: Any, estimate: Any) -> Any:
        level = np.log(estimate) - self._drift.log_usual_estimate
        return site_noise * np.exp(level * self._drift.tilt)

    def variance(self, fit: FitValues, terms: Any) -> Any:
        drifting_terms = terms[:, self._drifting]
        overlap, explained = self._sums.overlap_and_explained(drifting_terms)
        of_drift = (drifting_terms * drifting_terms) @ self._drift.variances
        return super().variance(fit, terms - overlap) + np.maximum(of_drift - explained, 0)

    def _limits(self, by_term: Sequence[float | None], unlimited: float) -> Any:
        edges = (by_term[index] for index in self._drifting)
        return np.array([unlimited if edge is None else edge for edge in edges])


def curve_at(site: SiteValues, metadata: Metadata, filled: Any) -> Curve:
    """The site's curve for these rows."""
    if not site.drift:
        return Curve(metadata.site_prior)
    coordinates = coordinates_of(metadata.layout.coordinates, metadata.input_names, filled)
    return DriftingCurve(metadata.site_prior, site.drift, site.anchors, coordinates)


def _is_set(flags: Any) -> Any:
    """A device's checksum passes a change in a value's last bits, so that must change nothing."""
    return flags > 0.5


def _lacks(test: Column, metadata: Metadata, rows: Any) -> Any:
    return np.isnan(rows[:, metadata.input_names.index(test.name)])


def _squared_lengths(rows: Any) -> Any:
    return (rows * rows).sum(axis=1)
