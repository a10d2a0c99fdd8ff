import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import made_up
import pulsecrete
from made_up import MIX, write_csv
from pulsecrete import InputError
from pulsecrete.calibration.posterior import Updater
from worded import NoteWith, codes_in, notes_in, raises_note, says

UPV, RAC = pulsecrete.load("upv"), pulsecrete.load("rac")
EXAMPLES = made_up.REPOSITORY / "examples"
THREE = {"velocity_m_s": [4100, 4300, 4500], "measured_mpa": [27.5, 31.0, 38.2]}
EIGHT = {
    "velocity_m_s": list(range(3800, 4600, 100)),
    "measured_mpa": [28, 33, 30, 35, 31, 37, 34, 40],
}


def relative_width(result):
    return result.upper_mpa / result.lower_mpa


def test_at_one_noise_level_the_update_is_that_of_a_gaussian_process():
    prior = UPV.metadata.site_prior
    free = (None,) * len(prior.terms)
    updater = Updater(replace(prior, noise_spread=0.0, lowest=free, highest=free))
    random = np.random.default_rng(0)
    terms, residuals, noise = (
        random.normal(size=(5, len(free))),
        random.normal(size=5),
        np.full(5, 0.1),
    )
    reach = updater.covariance @ terms.T
    gain = reach @ np.linalg.inv(terms @ reach + np.diag(noise**2))
    posterior = updater.update(terms, residuals, noise)
    np.testing.assert_allclose(
        posterior.mean, updater.mean + gain @ (residuals - terms @ updater.mean)
    )
    np.testing.assert_allclose(
        posterior.covariance, updater.covariance - gain @ reach.T, atol=1e-12
    )


def test_leave_one_out_is_a_calibration_on_the_other_cores():
    others = UPV.calibrate({name: values[1:] for name, values in THREE.items()}, "cylinder")
    expected = UPV.predict({"velocity_m_s": 4100}, others).strength_mpa[0]
    assert UPV.calibrate(THREE, "cylinder").record.checks[0].left_out_estimate_mpa == pytest.approx(
        expected
    )


@pytest.mark.parametrize("name", ["upv", "upv-convgru"])
def test_cores_pull_any_model_to_the_site_and_narrow_its_bounds(name):
    model, reading = pulsecrete.load(name), {"velocity_m_s": 4200}
    results = [model.predict(reading)]
    for cores in (1, 3, 8):
        velocities = np.linspace(4200, 4400, cores)
        strengths = 1.6 * model.predict({"velocity_m_s": velocities}).strength_mpa
        site = model.calibrate({"velocity_m_s": velocities, "measured_mpa": strengths}, "cylinder")
        results.append(model.predict(reading, site))
    assert [(r.status[0], r.cores[0]) for r in results[:2]] == [("screening", 0), ("calibrated", 1)]
    assert results[-1].strength_mpa / results[0].strength_mpa == pytest.approx(1.6, abs=0.05)
    assert (np.diff([relative_width(result)[0] for result in results]) < 0).all()


def test_bounds_widen_with_unknown_inputs_and_with_extrapolation():
    known = {
        "velocity_m_s": 4200,
        "age_days": 28,
        "water_cement_ratio": 0.5,
        "design_strength_mpa": 30,
    }
    alone = UPV.predict({"velocity_m_s": 4200})
    assert relative_width(alone) > 1.1 * relative_width(UPV.predict(known))
    assert (np.diff(relative_width(RAC.predict(MIX | {"age_days": [90, 100, 110]}))) > 0).all()


STRENGTHS = st.lists(st.floats(3, 120), max_size=6)


@given(
    STRENGTHS, st.none() | st.floats(1, 9000), st.none() | st.floats(0.25, 0.9), st.integers(0, 99)
)
def test_strength_never_falls_with_velocity_nor_rises_with_water(strengths, age, ratio, seed):
    """Even on cores that say otherwise."""
    random, count = np.random.default_rng(seed), len(strengths)
    cores = {
        "velocity_m_s": random.uniform(2500, 5300, count),
        "water_cement_ratio": random.uniform(0.3, 0.8, count),
        "age_days": age,
        "measured_mpa": strengths,
    }
    site = made_up.calibrated_unless_far_too_high(UPV, cores, "cylinder") if count else None
    reading = {"velocity_m_s": 4000, "age_days": age, "water_cement_ratio": ratio}
    faster = UPV.predict(reading | {"velocity_m_s": np.linspace(1000, 6000, 200)}, site)
    wetter = UPV.predict(reading | {"water_cement_ratio": np.linspace(0.2, 1.1, 50)}, site)
    assert (np.diff(faster.strength_mpa) > 0).all()
    assert (np.diff(wetter.strength_mpa) < 0).all()


@given(STRENGTHS, st.integers(0, 99), st.floats(0, 150), st.floats(0, 120))
def test_strength_never_falls_with_age_nor_rises_with_water(strengths, seed, fly_ash, slag):
    batches = made_up.mixes(len(strengths), seed) | {"measured_mpa": strengths}
    site = made_up.calibrated_unless_far_too_high(RAC, batches, "cube") if strengths else None
    mix = MIX | {"cement": 280, "fly_ash": fly_ash, "slag": slag}
    older = RAC.predict(mix | {"age_days": np.linspace(0.6, 110, 200)}, site)
    wetter = RAC.predict(mix | {"water": np.linspace(120, 240, 50)}, site)
    assert (np.diff(older.strength_mpa) >= 0).all()
    assert (np.diff(wetter.strength_mpa) < 0).all()


def test_one_core_covers_a_stated_margin_and_no_more():
    site = UPV.calibrate({"velocity_m_s": 4200, "measured_mpa": 30}, "cylinder")
    result = UPV.predict({"velocity_m_s": [3950, 4450, 3850, 4.2]}, site)
    assert list(result.status) == ["calibrated", "calibrated", "extrapolated", "refused"]
    assert list(result.cores) == [1, 1, 1, 0]
    assert NoteWith(
        "outside_calibration", column="velocity_m_s", value=3850, range=(3900, 4500)
    ) in notes_in(result.reason[2])


def test_other_regions_and_transmissions_stay_screening():
    site = UPV.calibrate(THREE | {"region": "Deck"}, "cylinder")
    survey = {
        "velocity_m_s": 4200,
        "region": ["deck ", "Pier", "", "Deck", "Deck"],
        "transmission": ["direct", "direct", "direct", "indirect", ""],
    }
    result = UPV.predict(survey, site)
    assert list(result.cores) == [3, 0, 0, 0, 3]
    assert np.array_equal(result.strength_mpa[1:4], UPV.predict(survey).strength_mpa[1:4])
    assert set(result.status[1:4]) == {"screening"}


def test_an_input_on_one_side_only_does_not_shift_a_calibrated_strength():
    plain = UPV.calibrate(THREE, "cylinder")
    stated = UPV.calibrate(THREE | {"water_cement_ratio": 0.35}, "cylinder")
    for site in (plain, stated):
        found = UPV.predict({"velocity_m_s": 4200, "water_cement_ratio": [0.35, None]}, site)
        assert found.strength_mpa[0] == found.strength_mpa[1]


@pytest.mark.parametrize(
    ("cores", "expected"),
    [
        (THREE | {"region": ["A", "A", "B"]}, NoteWith("several_regions", regions=("A", "B"))),
        (
            THREE | {"transmission": ["direct", "direct", "indirect"]},
            NoteWith("several_transmissions"),
        ),
        (THREE | {"measured_mpa": [27, None, 38]}, NoteWith("unusable_core", core="row 2")),
        (THREE | {"measured_mpa": [27, -31, 38]}, NoteWith("unusable_core", core="row 2")),
        (THREE | {"velocity_m_s": [4100, 4.3, 4500]}, NoteWith("core_refused", core="row 2")),
        (
            THREE | {"velocity_m_s": [4100, 4.3, 4500]},
            NoteWith("outside_limits", likely_unit="km/s"),
        ),
        ({"velocity_m_s": [], "measured_mpa": []}, "no core"),
    ],
)
def test_cores_that_cannot_make_one_calibration(cores, expected):
    with pytest.raises(InputError) as caught:
        UPV.calibrate(cores, "cylinder")
    assert says(str(caught.value), expected)


def test_an_outlying_core_is_flagged_and_kept():
    strengths = [28, 29, 30, 12, 32, 34, 35, 37]
    record = UPV.calibrate(EIGHT | {"measured_mpa": strengths}, "cylinder").record
    assert [check.strength_mpa for check in record.checks if check.outlier] == [12]
    assert record.conventional.characteristic_from_cores.lowest_mpa == 12


def test_conventional_results_need_enough_cores_and_ignore_the_model():
    results = UPV.calibrate(EIGHT, "cylinder").record.conventional
    assert results.characteristic_from_line.strength_mpa == pytest.approx(26.14, abs=0.005)
    assert results.characteristic_from_cores.strength_mpa == pytest.approx(25.72, abs=0.005)
    assert (
        pulsecrete.load("upv-convgru").calibrate(EIGHT, "cylinder").record.conventional == results
    )
    for cores in (THREE, EIGHT | {"core_length_mm": 120, "core_diameter_mm": 60}):
        few = UPV.calibrate(cores, "cylinder").record.conventional
        assert (few.characteristic_from_cores, few.characteristic_from_line) == (None, None)
        assert "too_few_cores" in codes_in(few.notes[0])


@pytest.mark.parametrize("velocity", [0, 600, 1500])
def test_a_possible_defect_withholds_the_characteristic_strength_until_excluded(velocity):
    survey = {"location": ["A", "B", "C", "D"], "velocity_m_s": [3900, 4100, 4400, velocity]}
    assert "too_slow" in codes_in(UPV.predict(survey).reason[3])
    held = UPV.calibrate(EIGHT, "cylinder", survey=survey).record.conventional
    assert (held.characteristic_from_cores, held.characteristic_from_line) == (None, None)
    assert NoteWith("open_defects", places=("D",)) in notes_in(held.notes[0])
    with raises_note(InputError, "no_reason"):
        UPV.calibrate(EIGHT, "cylinder", survey=survey, exclusions={"D": " "})
    given = UPV.calibrate(
        EIGHT, "cylinder", survey=survey, exclusions={"D": "void"}
    ).record.conventional
    assert given.exclusions == (("D", "void"),)
    assert given.characteristic_from_line.mean_mpa == pytest.approx(
        -18.869 + 12.619 * 12.4 / 3, abs=0.01
    )


def test_the_line_is_not_extrapolated_past_4_mpa():
    results = UPV.calibrate(
        EIGHT, "cylinder", survey={"velocity_m_s": [4900, 4200]}
    ).record.conventional
    assert results.characteristic_from_line is None
    assert NoteWith("line_extrapolated", places=("row 1",)) in notes_in(results.notes[0])


def test_a_site_file_is_tied_to_its_model_and_can_be_refitted(cli, tmp_path):
    site, refitted = tmp_path / "site.json", tmp_path / "refitted.json"
    made = cli("calibrate", "upv-convgru", EXAMPLES / "cores.csv", "--out", site)
    assert [float(row["factor"]) for row in made.rows] == [1, 1, 0.82]
    refused = cli("predict", "upv", EXAMPLES / "survey.csv", "--site", site)
    assert (refused.status, "another_model" in refused.codes) == (2, True)
    cli("calibrate", "upv", site, "--out", refitted)
    cli("calibrate", "upv", EXAMPLES / "cores.csv", "--out", site)
    assert json.loads(refitted.read_text()) == json.loads(site.read_text())
    rows = cli("predict", "upv", EXAMPLES / "survey.csv", "--site", refitted).rows
    assert [row["status"] for row in rows] == ["calibrated"] * 5 + ["refused"]


@pytest.mark.parametrize(
    ("content", "words"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format_version": 9}', "Upgrade")],
)
def test_a_bad_site_file(content, words, tmp_path):
    (tmp_path / "site.json").write_text(content)
    with pytest.raises(InputError, match=words):
        UPV.load_site(tmp_path / "site.json")


def test_a_table_given_as_a_site_points_to_calibrate(cli, tmp_path):
    (tmp_path / "cores.csv").write_text("velocity_m_s,measured_mpa\n4000,30\n")
    refused = cli("predict", "upv", "velocity_m_s=4000", "--site", tmp_path / "cores.csv")
    assert refused.status == 2
    assert "`pulsecrete calibrate`" in refused.err


def test_calibrate_stops_without_a_basis_and_writes_nothing(cli, tmp_path):
    result = cli(
        "calibrate", "upv", write_csv(tmp_path / "c.csv", THREE), "--out", tmp_path / "s.json"
    )
    assert (result.status, "--basis" in result.err, (tmp_path / "s.json").exists()) == (
        2,
        True,
        False,
    )


def test_the_command_prints_sonreb_and_both_routes(cli, tmp_path):
    cores = write_csv(tmp_path / "c.csv", EIGHT | {"rebound": [31, 36, 32, 37, 33, 39, 35, 41]})
    said = cli("calibrate", "upv", cores, "--basis", "cylinder", "--out", tmp_path / "s.json").err
    assert all(
        words in said for words in ("25.72 MPa", "26.14 MPa", "SonReb: f =", "Leave-one-out")
    )


def test_suggested_cores_span_each_region_and_skip_refused_rows(cli, tmp_path):
    velocities = [*np.linspace(3500, 4700, 25), 4.2]
    survey = {"velocity_m_s": velocities * 2, "region": ["A"] * 26 + ["B"] * 26}
    rows = cli("suggest", "upv", write_csv(tmp_path / "s.csv", survey), "--cores", 3).rows
    assert [row["region"] for row in rows] == ["A"] * 3 + ["B"] * 3
    low, _, high = (float(row["velocity_m_s"]) for row in rows[:3])
    assert 3500 <= low < 3900 < 4400 < high


def test_the_next_core_goes_where_the_first_ones_are_not():
    site = UPV.calibrate({"velocity_m_s": [4600, 4650, 4700], "measured_mpa": 40}, "cylinder")
    velocities = np.linspace(3500, 4700, 25)
    assert velocities[UPV.suggest({"velocity_m_s": velocities}, 1, site)] < 4000


@pytest.mark.parametrize("names", [("Level -1", "Level 1"), ("1.1", "11"), ("A", "A'")])
def test_regions_that_differ_only_in_signs_are_two(names):
    site = UPV.calibrate(THREE | {"region": names[0]}, "cylinder")
    survey = {"velocity_m_s": 4200, "region": names}
    assert list(UPV.predict(survey, site).cores) == [3, 0]
    assert list(UPV.suggest(survey, 1)) == [0, 1]


@pytest.mark.parametrize(
    "last",
    [
        {"velocity_m_s": 1200, "region": ""},
        {"transmission": "indirct"},
        {"velocity_m_s": 1200, "transmission": "direct"},
        {"velocity_m_s": 1200, "exclusion_reason": "no"},
        {"velocity_m_s": 1200, "exclusion_reason": False},
    ],
)
def test_no_doubtful_reading_slips_out_of_a_survey(last):
    sound = {
        "velocity_m_s": 4100,
        "region": "A",
        "transmission": "indirect",
        "exclusion_reason": "",
    }
    survey = {name: [value, value, last.get(name, value)] for name, value in sound.items()}
    cores = EIGHT | {"region": "A", "transmission": "indirect"}
    results = UPV.calibrate(cores, "cylinder", survey=survey).record.conventional
    assert results.characteristic_from_cores is None
    (withheld,) = (note for note in notes_in(results.notes[0]) if note.code == "withheld")
    (place,) = withheld.reason.places
    assert place.startswith("row 3")


def test_a_reading_that_does_not_say_is_not_taken_for_an_indirect_one():
    site = UPV.calibrate(THREE | {"transmission": "indirect"}, "cylinder")
    assert UPV.predict({"velocity_m_s": 4200}, site).status[0] == "screening"


def test_an_edited_site_file_is_worked_out_anew_and_keeps_its_survey(tmp_path):
    path = tmp_path / "site.json"
    UPV.calibrate(EIGHT, "cylinder").save(path)
    path.write_text(path.read_text().replace('"measured_mpa": 28.0', '"measured_mpa": 8.0'))
    assert UPV.load_site(path).record.conventional.characteristic_from_cores.strength_mpa == 9
    UPV.calibrate(EIGHT, "cylinder", survey={"velocity_m_s": [4000, 4200, 1200]}).save(path)
    assert UPV.load_site(path).record.conventional.characteristic_from_cores is None


def test_a_reading_that_says_it_is_other_concrete_is_not_calibrated():
    weak = {"velocity_m_s": 4200, "age_days": 2, "water_cement_ratio": 0.8}
    result = UPV.predict(weak, UPV.calibrate(THREE, "cylinder"))
    assert result.status[0] == "extrapolated"
    assert "inputs_set_aside" in codes_in(result.reason[0])


def test_a_characteristic_strength_below_zero_is_withheld():
    scattered = EIGHT | {"measured_mpa": [6, 7, 8, 9, 40, 42, 44, 45]}
    results = UPV.calibrate(scattered, "cylinder").record.conventional
    assert (results.characteristic_from_cores, results.characteristic_from_line) == (None, None)


def test_a_single_wild_core_is_flagged_on_its_estimates():
    site = UPV.calibrate({"velocity_m_s": 4200, "measured_mpa": 3.1}, "cylinder")
    assert "rests_on_outlier" in codes_in(UPV.predict({"velocity_m_s": 4200}, site).reason[0])


def test_a_basis_column_counts():
    assert UPV.calibrate(THREE | {"basis": "Cube"}).record.checks[0].factor == 0.82
    with pytest.raises(InputError, match="one basis"):
        UPV.calibrate(THREE | {"basis": "cube"}, "cylinder")


def test_calibrate_does_not_write_over_a_table(cli, tmp_path):
    survey = write_csv(tmp_path / "survey.csv", THREE)
    assert cli("calibrate", "upv", EXAMPLES / "cores.csv", "--out", survey).status == 2
    assert survey.read_text().startswith("velocity_m_s")
