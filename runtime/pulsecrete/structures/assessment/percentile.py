"""The calibrated model's 5% point of a region's strengths. It is no result of a standard.

It is a lower tolerance limit. All places share the errors of the calibration, so those errors do
not average out over a region: they lower every place before the places are pooled.
"""

import math
from statistics import NormalDist

import numpy as np

from pulsecrete.calibration.fit import LinearFit
from pulsecrete.calibration.reach import FACTOR_MARGIN
from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.modelfile.envelope import OUTSIDE_RANGE
from pulsecrete.core.notes import Note, Template
from pulsecrete.core.readings import Readings
from pulsecrete.structures.site import CurveAtCores, Site

FEWEST_CORES = 3
MOST_EXTRAPOLATED = 0.5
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


TOO_FEW_FOR_PERCENTILE = Template(
    "too_few_for_percentile",
    "places",
    "it takes cores at {fewest_cores} places, and there are {places}",
    fewest_cores=FEWEST_CORES,
)
MOSTLY_EXTRAPOLATED = Template(
    "mostly_extrapolated",
    "outside places",
    "the calibration does not reach {outside} of the region's {places:plural place}",
    advice="core where the estimates are extrapolated",
)
TOO_FEW_WITH_TEST = Template(
    "too_few_cores_with_test",
    "test cores",
    "some places have only a {test} reading, which {fewest} cored places must have too, and "
    "{cores} do",
    advice="take that reading at the cores",
    fewest=FEWEST_CORES,
)
NOT_ESTIMATED = Template(
    "not_estimated",
    "places",
    "the model refuses {places:plural place}, which may be the weakest",
    advice="correct their inputs, or exclude them with a reason",
)


def fifth_percentile(
    site: Site, readings: Readings, strengths: Floats, counts: Flags, cored_places: int
) -> float | Note:
    """Over the readings that count, or why not. `strengths` are the site's, NaN where refused."""
    if cored_places < FEWEST_CORES:
        return TOO_FEW_FOR_PERCENTILE(cored_places)
    strengths = strengths[counts]
    refused = int(np.isnan(strengths).sum())
    if refused:
        return NOT_ESTIMATED(refused)

    counted = np.flatnonzero(counts)
    is_outside = np.ones(len(strengths), dtype=bool)
    medians, deviations = np.empty((2, len(strengths)))
    for start in range(0, len(counted), _PLACES_AT_ONCE):
        part = readings.take(counted[start : start + _PLACES_AT_ONCE])
        features = part.features(site.file.envelope.names)
        for fit, takes_it in site.fits_for(features):
            if not fit.has_test.all() and len(fit.own_results) < FEWEST_CORES:
                return TOO_FEW_WITH_TEST(fit.tests[0].name, len(fit.own_results))
            curve, rows = site.curve_at_cores(fit), start + np.flatnonzero(takes_it)
            is_outside[rows] = _has_input_out_of_reach(site, fit, features[takes_it])
            is_outside[rows] |= strengths[rows] < curve.strength_mpa.min() / FACTOR_MARGIN
            medians[rows], deviations[rows] = lowered_medians(
                strengths[rows], curve, fit.prior.noise_exponent, fit.prior.noise_spread
            )
    outside = int(is_outside.sum())
    if outside > MOST_EXTRAPOLATED * len(strengths) or not len(strengths):
        return MOSTLY_EXTRAPOLATED(outside, len(strengths))
    return mixture_percentile(medians, deviations)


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
