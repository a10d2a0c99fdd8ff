"""A rebound number with no velocity, in the shipped `upv`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pulsecrete
from made_up import REPOSITORY
from pulsecrete.calibration.suggesting import choose_rows
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import Readings

UPV = pulsecrete.load("upv")
STORED = REPOSITORY / "tests/formats/v1"
VELOCITIES, REBOUNDS, STRENGTHS = [3900, 4100, 4300], [30, 34, 38], [20, 25, 31]
PLACES = {"velocity_m_s": [4100, None, 4100], "rebound": [None, 34, 34]}


def site_of(velocities=(None,) * 3, rebounds=(None,) * 3, strengths=STRENGTHS):
    cores = {"velocity_m_s": velocities, "rebound": rebounds, "measured_mpa": strengths}
    return UPV.calibrate({name: list(cells) for name, cells in cores.items()}, "cylinder")


def numbers(estimates):
    return np.array([estimates.strength_mpa, estimates.lower_mpa, estimates.upper_mpa])


def codes(estimates):
    return [[note.code for note in estimates.at(row).notes] for row in range(len(estimates))]


def test_a_row_needs_one_test_of_the_two():
    found = UPV.predict({"rebound": [34, None], "age_days": 28})
    assert list(found.status) == ["screening", "refused"]
    assert codes(found) == [[], ["all_empty"]]
    assert found.lower_mpa[0] < found.strength_mpa[0] < found.upper_mpa[0]


@pytest.mark.parametrize("pulse", [{"time_us": 70}, {"path_mm": 300, "time_us": 0}])
def test_a_pulse_that_gives_no_velocity_is_not_passed_over(pulse):
    assert not UPV.predict({"rebound": 34} | pulse).scored.any()


@pytest.mark.parametrize("name", ["upv-convgru", STORED / "model.onnx"])
def test_other_models_need_a_velocity(name):
    model = pulsecrete.load(name)
    assert codes(model.predict(PLACES))[1] == ["empty_cell"]
    with pytest.raises(InputError):
        model.predict({"rebound": 34})


@given(
    cores=st.lists(st.tuples(st.floats(15, 55), st.floats(8, 45), st.booleans()), max_size=8),
    age=st.none() | st.floats(1, 30_000),
)
def test_strength_never_falls_as_rebound_rises(cores, age):
    site = None
    if cores:
        # A usual core beside each keeps their median from being taken for a load.
        cores = cores + [(25 + n, 10 + n, False) for n in range(len(cores) + 1)]
        rebounds, strengths, pulsed = zip(*cores, strict=True)
        site = site_of([4000 if each else None for each in pulsed], rebounds, strengths)
    found = UPV.predict({"rebound": np.arange(10, 65), "age_days": [age] * 55}, site)
    assert (np.diff(found.strength_mpa) > 0).all()


def test_the_upper_bound_does_not_assume_carbonation():
    found = UPV.predict({"rebound": 34, "in_situ": ["true", "", "false"]})
    old, unstated, young = numbers(found).T
    assert unstated[0] == old[0] < young[0]
    assert unstated[2] == pytest.approx(young[2], rel=0.2)


def test_cores_with_rebound_alone_calibrate_it(tmp_path):
    site = site_of(rebounds=REBOUNDS)
    found = UPV.predict({"rebound": [*REBOUNDS, 55]}, site)
    np.testing.assert_allclose(found.strength_mpa[:3], STRENGTHS, rtol=0.08)
    assert list(found.status) == ["calibrated"] * 3 + ["extrapolated"]
    site.save(tmp_path / "site.json")
    opened = UPV.load_site(tmp_path / "site.json")
    np.testing.assert_allclose(opened.device_values, site.device_values)


def test_a_place_with_one_test_takes_the_cores_by_that_test():
    both = numbers(UPV.predict(PLACES, site_of(VELOCITIES, REBOUNDS)))
    np.testing.assert_allclose(both[:, 0], numbers(UPV.predict(PLACES, site_of(VELOCITIES)))[:, 0])
    by_rebound = numbers(UPV.predict(PLACES, site_of(rebounds=REBOUNDS)))
    np.testing.assert_allclose(both[:, 1], by_rebound[:, 1])


def test_one_cores_velocity_is_not_lent_to_a_place_without():
    place = {"rebound": 34}
    slow, fast = (UPV.predict(place, site_of([speed], [34], [25])) for speed in (3500, 4500))
    np.testing.assert_allclose(numbers(slow), numbers(fast))


def test_a_test_that_no_core_has_is_not_calibrated():
    places = PLACES | {"carbonation_mm": 20}
    found = UPV.predict(places, site_of(VELOCITIES))
    assert list(found.status) == ["calibrated", "extrapolated", "calibrated"]
    assert codes(found) == [[], ["carbonated", "no_core_has_the_test"], ["rebound_set_aside"]]
    found = UPV.predict(places, site_of(rebounds=REBOUNDS))
    assert list(found.status) == ["extrapolated", "calibrated", "calibrated"]
    assert codes(found) == [["no_core_has_the_test"], [], ["velocity_set_aside"]]
    np.testing.assert_allclose(numbers(found)[:, 2], numbers(found)[:, 1])


def test_a_weak_core_lowers_places_with_the_other_test():
    weak, strong = (
        UPV.predict(PLACES, site_of([3900, 4100, None], [None, None, 34], [20, 25, last]))
        for last in (12, 30)
    )
    assert (weak.strength_mpa < strong.strength_mpa).all()


def test_suggested_cores_span_the_rebound_numbers_and_reach_both_kinds_of_place():
    slab = [{"rebound": number} for number in range(25, 45)]
    columns = [{"velocity_m_s": speed} for speed in range(3600, 4600, 50)]

    def chosen(places, count):
        features = Readings.from_rows(places).features(UPV.input_names)
        return choose_rows(UPV.file, features, np.arange(len(places)), count, None)

    first, _, last = chosen(slab, 3)
    assert last - first >= 10
    assert sum(row < len(slab) for row in chosen(slab + columns, 4)) == 2


def test_contributions_add_up_without_a_velocity():
    found = UPV.explain({"rebound": 34, "age_days": 28})
    total = found.baseline_mpa + sum(found.contributions_mpa.values())
    np.testing.assert_allclose(total, found.estimates.strength_mpa)
