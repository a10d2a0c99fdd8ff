"""The rebound number, as an input of the shipped `upv`."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import pulsecrete
from pulsecrete.core.modelfile.shipped import RELEASED
from worded import NoteWith, codes_in, raises_note, says

UPV = pulsecrete.load("upv")
READING = {"velocity_m_s": 4200}
PLAIN_CORES = {"velocity_m_s": [4000, 4200, 4400], "measured_mpa": [24.0, 29.0, 35.0]}
CORES = PLAIN_CORES | {"rebound": [33, 36, 41]}
IMPACTS = [34, 35, 35, 36, 36, 36, 37, 38, 40]
RELEASED_UPV = next(checksum for checksum, name in RELEASED.items() if name == "upv")

others = st.fixed_dictionaries(
    {
        "age_days": st.none() | st.floats(1, 30_000),
        "water_cement_ratio": st.none() | st.floats(0.3, 0.8),
        "in_situ": st.sampled_from(["true", "false", ""]),
    }
)
# Cores of any strength, so some say that a higher reading is weaker concrete.
any_cores = st.lists(
    st.tuples(st.floats(3000, 5000), st.floats(15, 55), st.floats(8, 70)), min_size=1, max_size=8
)


def strength(row, site=None):
    return UPV.predict(row, site).strength_mpa[0]


def numbers(estimates):
    return np.array([estimates.strength_mpa, estimates.lower_mpa, estimates.upper_mpa])


def calibrated(cores):
    velocity, rebound, measured = zip(*cores, strict=True)
    table = {"velocity_m_s": velocity, "rebound": rebound, "measured_mpa": measured}
    return made_up.calibrated_unless_far_too_high(UPV, table, "cylinder")


def impacts(values, name="R"):
    return {f"{name}{number}": value for number, value in enumerate(values, start=1)}


@given(st.floats(2000, 5400), others, st.none() | any_cores)
def test_strength_never_falls_as_rebound_rises(velocity, other, cores):
    rows = other | {"velocity_m_s": velocity, "rebound": np.linspace(6, 75, 70)}
    found = UPV.predict(rows, cores and calibrated(cores)).strength_mpa
    assert (np.diff(found) >= 0).all()


@given(st.none() | st.floats(10, 60), others, st.none() | any_cores)
def test_strength_never_falls_as_velocity_rises(rebound, other, cores):
    rows = other | {"velocity_m_s": np.linspace(2000, 5400, 69), "rebound": rebound}
    found = UPV.predict(rows, cores and calibrated(cores)).strength_mpa
    assert (np.diff(found) >= 0).all()


def test_concrete_of_unknown_age_counts_as_carbonated():
    row = READING | {"rebound": 40}
    assert strength(row) <= strength(row | {"age_days": 20_000})
    assert strength(row) < 0.85 * strength(row | {"in_situ": False})


def test_predict_takes_the_median_of_impacts():
    assert strength(READING | impacts(IMPACTS)) == strength(READING | {"rebound": 36})


def test_the_command_takes_impacts_from_a_file(cli, tmp_path):
    table = {name: [value] for name, value in (READING | impacts(IMPACTS, "Impact ")).items()}
    (row,) = cli("predict", "upv", made_up.write_csv(tmp_path / "in.csv", table)).rows
    assert float(row["strength_mpa"]) == pytest.approx(strength(READING | {"rebound": 36}), abs=0.1)


@pytest.mark.parametrize(
    ("values", "why"),
    [
        (IMPACTS[:8], "9 impacts"),
        ([20, 20, *IMPACTS[2:]], NoteWith("impacts_scatter", far=2, impacts=9)),
    ],
)
def test_a_discarded_set_of_impacts_leaves_the_velocitys_estimate(values, why):
    found = UPV.predict(READING | impacts(values))
    assert found.strength_mpa[0] == strength(READING)
    assert says(found.reason[0], why)


@pytest.mark.parametrize(
    "columns",
    [
        {"Q": 55},
        {"Q value": 55},
        {"Rebound (Q)": 55},
        {"SilverSchmidt rebound": 55},
        impacts(IMPACTS, "Q"),
        impacts(IMPACTS, "Rebound Q"),
        {"rebound": 55, "hammer": "SilverSchmidt"},
        impacts(IMPACTS) | {"Hammer type": "Type L"},
    ],
)
def test_a_q_value_is_not_a_rebound_number(columns):
    assert strength(READING | columns) == strength(READING)


def test_a_type_n_hammer_counts():
    row = READING | {"rebound": 45}
    assert strength(row | {"hammer": "Original Schmidt, Type N"}) == strength(row)


def test_an_impossible_rebound_number_is_refused():
    assert UPV.predict(READING | {"rebound": 360}).status[0] == "refused"


def test_a_slip_in_a_rebound_number_keeps_its_place_in_a_survey():
    survey = {"location": ["A", "B"], "velocity_m_s": [4100, 4200], "rebound": [360, 36]}
    assert UPV.assess(survey)[0].locations == 2


def test_a_place_without_rebound_is_calibrated_as_if_the_cores_had_none():
    found = UPV.predict(READING, UPV.calibrate(CORES, "cylinder"))
    expected = UPV.predict(READING, UPV.calibrate(PLAIN_CORES, "cylinder"))
    assert found.status[0] == "calibrated"
    np.testing.assert_array_equal(numbers(found), numbers(expected))


@pytest.mark.parametrize("rebound", [[None] * 3, [33, None, None]])
def test_a_rebound_number_is_set_aside_where_most_cores_lack_one(rebound):
    site = UPV.calibrate(CORES | {"rebound": rebound}, "cylinder")
    found = UPV.predict(READING | {"rebound": 55}, site)
    assert found.status[0] == "calibrated"
    assert "rebound_set_aside" in codes_in(found.reason[0])
    np.testing.assert_array_equal(numbers(found), numbers(UPV.predict(READING, site)))


def test_one_cores_rebound_number_does_not_fill_a_gap():
    core = {"velocity_m_s": 4000, "measured_mpa": 24}
    site = UPV.calibrate(core | {"rebound": 50}, "cylinder")
    assert strength(READING, site) == strength(READING, UPV.calibrate(core, "cylinder"))


def test_a_core_without_rebound_still_counts_at_places_with_one():
    def with_last_core(measured):
        cores = CORES | {"rebound": [33, 36, None], "measured_mpa": [24, 29, measured]}
        return strength(READING | {"rebound": 36}, UPV.calibrate(cores, "cylinder"))

    assert with_last_core(20) < with_last_core(35)


def test_a_core_takes_its_places_rebound_number_from_the_survey():
    survey = {"location": ["A", "B", "C"], "velocity_m_s": CORES["velocity_m_s"]}
    cores = {"location": survey["location"], "measured_mpa": CORES["measured_mpa"]}
    site = UPV.calibrate(cores, "cylinder", survey=survey | {"rebound": CORES["rebound"]})
    row = READING | {"rebound": 45}
    assert strength(row, site) == strength(row, UPV.calibrate(CORES, "cylinder"))


def test_suggested_cores_span_the_rebound_numbers():
    rebound = np.arange(25, 50)
    rows = UPV.suggest(READING | {"rebound": rebound}, cores=2)
    assert np.ptp(rebound[rows]) > 15


def test_suggested_cores_have_a_rebound_number_where_most_places_do():
    rebound = np.where(np.arange(20) % 3, 35, np.nan)
    rows = UPV.suggest({"velocity_m_s": np.linspace(3900, 4500, 20), "rebound": rebound}, cores=3)
    assert not np.isnan(rebound[rows]).any()


def test_a_model_without_rebound_passes_it_over():
    older = pulsecrete.load(made_up.REPOSITORY / "tests/formats/v1/model.onnx")
    found = older.predict(READING | {"rebound": 50}, older.calibrate(CORES, "cylinder"))
    expected = older.predict(READING, older.calibrate(PLAIN_CORES, "cylinder"))
    np.testing.assert_array_equal(numbers(found), numbers(expected))


@pytest.fixture
def released_site(tmp_path):
    path = tmp_path / "site.json"
    UPV.calibrate(CORES, "cylinder").save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model_checksum": RELEASED_UPV}))
    return path


def test_a_site_of_the_released_model_is_refitted_and_says_so(released_site, cli):
    result = cli("predict", "upv", "velocity_m_s=4200", "--site", released_site)
    assert result.rows[0]["status"] == "calibrated"
    assert "refitted" in result.codes


def test_a_site_of_the_released_model_opens_with_no_other(released_site):
    with raises_note(pulsecrete.InputError, "another_model"):
        pulsecrete.load("upv-convgru").load_site(released_site)
