"""The calibrated model's 5% point of a region's strengths. It is no result of a standard.

It is a lower tolerance limit. All places share the errors of the calibration, so those errors do
not average out over a region: they lower every place before the places are pooled.
"""

import math
from statistics import NormalDist

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.fit import LinearFit
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.columns import shape_of
from pulsecrete.core.modelfile.envelope import OUTSIDE_RANGE
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import CYLINDER, possible_factors, shape_factor
from pulsecrete.structures.assessment import notes
from pulsecrete.structures.assessment.findings import Findings, estimate_with
from pulsecrete.structures.notes import AGE_SERIES
from pulsecrete.structures.site import CurveAtCores, Site
from pulsecrete.structures.survey.cores import Cores
from pulsecrete.structures.survey.factors import try_factors
from pulsecrete.structures.survey.obstacles import unsettled

_FEWEST_CORES = 3
_MOST_EXTRAPOLATED = 0.5
_SHARE = 0.05
_CONFIDENCE = 0.75
# Of a site's slope of log strength on log estimate. It is 0.48 over the training studies.
_SLOPE_SD = 0.5
# A few cores often agree by chance, and weak sites scatter more than the model expects.
_LEAST_SCATTER_MPA = 3.0
_STEPS = 30
_PLACES_AT_ONCE = 8192  # so that a large region fits in a small computer
_Z = np.linspace(-8, 8, 4001)
_BELOW_Z = np.array([NormalDist().cdf(z) for z in _Z])


def fifth_percentile(findings: Findings, site: Site) -> float | Note:
    """As a 2:1 core, or why there is none."""
    if site.is_vouched:
        return notes.NOT_MEASURED_HERE()
    if ages := site.cores.age_series:
        return AGE_SERIES(*ages)
    # Without its rebound number, a soft place would be estimated higher.
    has_lost_rebound = findings.region.has_refused_rebound[findings.rows] & findings.counts
    if unsettled(findings.region) or has_lost_rebound.any():
        return notes.NOT_SETTLED()

    def with_factors(cores: Cores) -> float | Note:
        other = Site(findings.file, cores)
        estimates = estimate_with(findings.file, findings.readings, other)
        return _of_places(findings, other, estimates.strength_mpa)

    found = _of_places(findings, site, findings.estimates.strength_mpa)
    if not isinstance(found, Note) and any(core.is_paired for core in site.cores.unconverted):
        trials = [outcome for _, outcome in try_factors(site.cores, with_factors, _or_zero)]
        found = min(found, *trials, key=_or_zero)
    return found if isinstance(found, Note) else _unless_cores_lie_below(found, site.cores)


def _or_zero(percentile: float | Note) -> float:
    return 0.0 if isinstance(percentile, Note) else percentile


def _unless_cores_lie_below(percentile: float, cores: Cores) -> float | Note:
    """The model has not seen the cores with no reading, so they are a test of its 5% point."""
    unseen = list(cores.unpaired)
    for core in cores.unconverted:
        if not core.is_paired:
            unseen.append(replace(core, factor=possible_factors(core.specimen.ratio or 0)[0]))
    strengths = cores.converted(unseen, CYLINDER).strengths.tolist()
    below = tuple(
        core.label for core, mpa in zip(unseen, strengths, strict=True) if mpa < percentile
    )
    return notes.UNPAIRED_CORES_BELOW(below) if len(below) > _SHARE * len(unseen) else percentile


def _of_places(findings: Findings, site: Site, strengths: Floats) -> float | Note:
    """Over the places that count. `strengths` are the site's, and NaN where it refuses one."""
    if findings.cored_places < _FEWEST_CORES:
        return notes.TOO_FEW_FOR_PERCENTILE(findings.cored_places, _FEWEST_CORES)
    counted = np.flatnonzero(findings.counts)
    strengths = strengths[counted]
    if refused := int(np.isnan(strengths).sum()):
        return notes.NOT_ESTIMATED(refused)

    is_outside = np.ones(len(strengths), dtype=bool)
    medians, deviations = np.empty((2, len(strengths)))
    for start in range(0, len(counted), _PLACES_AT_ONCE):
        part = findings.readings.take(counted[start : start + _PLACES_AT_ONCE])
        features = part.features(site.file.envelope.names)
        for fit, takes_it in site.fits_for(features):
            if not fit.has_test.all() and len(fit.own_results) < _FEWEST_CORES:
                return notes.TOO_FEW_WITH_TEST(
                    fit.tests[0].name, len(fit.own_results), _FEWEST_CORES
                )
            curve, rows = site.curve_at_cores(fit), start + np.flatnonzero(takes_it)
            is_outside[rows] = _has_input_out_of_reach(site, fit, features[takes_it])
            is_outside[rows] |= strengths[rows] < curve.strength_mpa.min() / FACTOR_MARGIN
            medians[rows], deviations[rows] = lowered_medians(
                strengths[rows], curve, fit.prior.noise_exponent, fit.prior.noise_spread
            )
    outside = int(is_outside.sum())
    if outside > _MOST_EXTRAPOLATED * len(strengths) or not len(strengths):
        return notes.MOSTLY_EXTRAPOLATED(outside, len(strengths))
    to_cylinder = 1 if shape_of(site.basis) == CYLINDER else shape_factor(site.basis, CYLINDER)
    return to_cylinder * mixture_percentile(medians, deviations)


def _has_input_out_of_reach(site: Site, fit: LinearFit, features: Floats) -> Flags:
    """Outside the cores' reach or the training range, other than by too high a reading.

    If high readings counted, lowering them could turn a withheld point into a given one.
    """
    envelope = site.file.envelope
    low, high = envelope.edges(OUTSIDE_RANGE)
    cores_low, cores_high = fit.reach.edges(envelope.names)[:, :-1]
    inputs = slice(len(envelope.names))
    low[inputs] = np.maximum(low[inputs], cores_low)
    high[inputs] = np.minimum(high[inputs], cores_high)
    for test in site.file.task.indirect_tests:
        if test.column.name in envelope.names:
            high[envelope.names.index(test.column.name)] = np.inf
    quantities = envelope.quantities(features)
    return ((quantities < low) | (quantities > high)).any(axis=1)


def lowered_medians(
    strengths: Floats, curve: CurveAtCores, noise_exponent: float, noise_spread: float
) -> tuple[Floats, Floats]:
    """Each place's median, lowered for the errors that places share, and its own deviation.

    The cores leave three things in doubt: the curve's level, its slope, and the scatter about it.
    A place enters by its estimate alone, so a weaker place never gives a higher point.
    """
    of_cores = np.log(curve.strength_mpa)
    # The prior's precision of log scatter, 1 / spread², grows by 2 for each degree of freedom.
    log_scatter_variance = noise_spread**2 / (1 + 2 * (len(of_cores) - 1) * noise_spread**2)
    # The mean of a log-normal scatter, from its root mean square.
    mean_scatter = curve.scatter * math.exp(-log_scatter_variance / 2)
    at_cores = max(mean_scatter, _LEAST_SCATTER_MPA / math.exp(of_cores.mean()))
    slope_variance = 1 / (_SLOPE_SD**-2 + len(of_cores) * of_cores.var() / at_cores**2)

    distance = np.log(strengths) - of_cores.mean()
    scatter = at_cores * np.exp(noise_exponent * distance)
    tail = NormalDist().inv_cdf(_SHARE) * scatter
    shared = np.sqrt(
        curve.level_sd**2 + slope_variance * distance**2 + log_scatter_variance * tail**2
    )
    return strengths * np.exp(-NormalDist().inv_cdf(_CONFIDENCE) * shared), scatter


def mixture_percentile(medians: Floats, deviations: Floats) -> float:
    """The 5% point of an equal mixture of log-normals. The deviations are of log strength."""
    in_order = np.argsort(medians)  # interp is several times as fast on values in order
    centres, deviations = np.log(medians)[in_order], deviations[in_order]
    tails = centres + NormalDist().inv_cdf(_SHARE) * deviations
    low, high = tails.min(), tails.max()
    for _ in range(_STEPS):
        middle = (low + high) / 2
        if np.interp((middle - centres) / deviations, _Z, _BELOW_Z).mean() < _SHARE:
            low = middle
        else:
            high = middle
    return math.exp(low)
