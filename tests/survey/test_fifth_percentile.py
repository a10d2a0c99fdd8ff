"""The model's 5% point: its arithmetic, and that weaker evidence never raises it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import pulsecrete
from pulsecrete.structures.assessment.percentile import lowered_medians, mixture_percentile
from pulsecrete.structures.site import CurveAtCores
from surveys import SIZE, columns, cores, shots, without

UPV = pulsecrete.load("upv")
LAB = without(cores(), "velocity_m_s")


def assess(survey, lab):
    (answer,) = UPV.assess(columns(survey), columns(lab))
    return answer


def places(velocities, prefix="Q"):
    return [
        {"location": f"{prefix}{number}", "velocity_m_s": velocity}
        for number, velocity in enumerate(velocities)
    ]


def test_a_worked_example():
    """The cores' estimates are 24, 30 and 37.5 MPa, so their logs lie 0.2231 apart.

    Variance of log scatter: 1 / (1 / 0.7² + 2 * 2) = 0.16554.
    Scatter at the cores: 0.15 * exp(-0.16554 / 2) = 0.13808.
    Slope variance: 1 / (1 / 0.5² + 2 * 0.2231² / 0.13808²) = 0.10843.
    At 30 MPa, the shared variance is 0.1² + 0.16554 * (1.6449 * 0.13808)² = 0.018540.
    At 15 MPa, the scatter is 0.13808 * 2^0.4 = 0.18220, and the shared variance is
    0.1² + 0.10843 * 0.6931² + 0.16554 * (1.6449 * 0.18220)² = 0.076962.
    Each median is lowered by 0.6745 of the shared deviation.
    """
    curve = CurveAtCores(np.array([24, 30, 37.5]), level_sd=0.1, scatter=0.15)
    medians, deviations = lowered_medians(np.array([30.0, 15.0]), curve, -0.4, 0.7)
    assert medians == approx([27.368, 12.440], abs=0.001)
    assert deviations == approx([0.13808, 0.18220], abs=1e-5)
    assert mixture_percentile(medians[:1], deviations[:1]) == approx(21.807, abs=0.001)


def test_cores_that_agree_closely_still_leave_a_scatter_of_3_mpa():
    curve = CurveAtCores(np.array([16, 20, 25]), level_sd=0.1, scatter=0.05)
    _, deviations = lowered_medians(np.array([20.0]), curve, -0.4, 0.7)
    assert deviations == approx([3 / 20])


@pytest.mark.parametrize("with_rebound", [False, True])
def test_the_point_pools_all_places_with_the_calibrations_own_deviations(with_rebound):
    survey = [
        shot | ({"rebound": 30 + number} if with_rebound else {})
        for number, shot in enumerate(shots())
    ]
    answer = assess(survey, LAB[1::3])
    findings, prior = answer.findings, UPV.file.metadata.site_prior
    strengths, posterior = findings.estimates.strength_mpa, findings.site.fit.posterior
    _, terms, noise = UPV.file.site_outputs(findings.readings.features(UPV.input_names)[1::3])
    level_variance = np.trace(terms @ posterior.covariance @ terms.T) / 3
    scatter_variance = posterior.noise_ratio * np.mean(noise**2)
    curve = CurveAtCores(strengths[1::3], level_variance**0.5, scatter_variance**0.5)
    medians, scatter = lowered_medians(strengths, curve, prior.noise_exponent, prior.noise_spread)
    below = stats.lognorm.cdf(answer.fifth_percentile_mpa, scatter, scale=medians)
    assert below.mean() == approx(0.05, abs=1e-5)
    assert answer.characteristic_mpa is None


def test_places_faster_than_the_cores_do_not_withhold_the_point():
    answer = assess([*shots()[:3], *places([4600] * 9)], LAB[:3])
    assert (answer.findings.estimates.status == "extrapolated").sum() == 9
    assert answer.fifth_percentile_mpa < 28


@pytest.mark.parametrize(
    ("of_cores", "of_others"),
    [
        ({"water_cement_ratio": 0.65}, {"water_cement_ratio": 0.35}),
        ({"rebound": 50}, {"rebound": 20}),
    ],
)
def test_another_concrete_in_most_places_withholds_the_point(of_cores, of_others):
    cored = shots(**of_cores)[:3]
    others = [place | of_others for place in places([3900] * 4)]
    assert assess([*cored, *others], LAB[:3]).fifth_percentile_mpa is None
    assert assess([*cored, *others[:3]], LAB[:3]).fifth_percentile_mpa is not None


@st.composite
def surveys(draw):
    """Cored places, their cores, and other places that may all be faster or slower than those."""

    def velocities(fewest, most):
        slowest = draw(st.integers(3100, 4500))
        return draw(st.lists(st.integers(slowest, slowest + 500), min_size=fewest, max_size=most))

    cored, others = places(velocities(3, 6), "K"), places(velocities(3, 12))
    if draw(st.booleans()):
        for place in [*cored, *others[::2]]:
            place["rebound"] = draw(st.integers(30, 42))
    lab = [
        {"location": place["location"], "measured_mpa": draw(st.integers(20, 45))} | SIZE
        for place in cored
    ]
    return cored, others, lab


@given(surveys())
def test_slowing_an_uncored_place_never_raises_the_point_or_gives_a_withheld_one(survey):
    cored, others, lab = survey

    def point():
        return assess([*cored, *others], lab).fifth_percentile_mpa or 0

    before = point()
    # One place after another, from the slowest, and at last until the model refuses one.
    others.sort(key=lambda place: place["velocity_m_s"])
    for place, drop in zip([*others[:3] * 2, others[0]], [20, 150, 400] * 2 + [2000], strict=True):
        place["velocity_m_s"] -= drop
        after = point()
        assert after <= before * (1 + 1e-6)
        before = after


def test_slowing_one_of_many_fast_places_into_the_cores_reach_lowers_the_point():
    def point(velocity):
        survey = [*shots()[:3], *places([velocity, 4900, 4900, 4900])]
        return assess(survey, LAB[:3]).fifth_percentile_mpa

    assert point(4000) < point(4320)


def test_the_point_is_the_same_when_places_are_taken_a_few_at_a_time(monkeypatch):
    survey = [shot | ({"rebound": 30 + n} if n % 2 else {}) for n, shot in enumerate(shots())]
    whole = assess(survey, LAB).fifth_percentile_mpa
    monkeypatch.setattr("pulsecrete.structures.assessment.percentile._PLACES_AT_ONCE", 2)
    assert whole > 0
    assert assess(survey, LAB).fifth_percentile_mpa == approx(whole, rel=1e-12)
