"""Strengths with a column for each age, and strengths whose header names the specimen."""

import numpy as np
import pytest

import made_up
import pulsecrete
from pulsecrete_train import load_samples
from worded import raises_note

NAMES = "cement,water,nca,rca,nfa"
ROWS = "350,175,550,500,750,24,35\n400,175,550,500,700,,42\n"
LONG = {
    "cement": [350, 350, 400],
    "water": 175,
    "nca": 550,
    "rca": 500,
    "nfa": [750, 750, 700],
    "age_days": [7, 28, 28],
    "measured_mpa": [24, 35, 42],
}


@pytest.mark.parametrize(
    "header",
    [
        f"{NAMES},7 day,28 day",
        f"{NAMES},fc7,fc28",
        f"{NAMES},7 day,28 day avg",
        f"{NAMES},7 day cube (MPa),28 day cube (MPa)",
        f"{NAMES},Druckfestigkeit 7 Tage,Résistance à 28 jours",
        f"{NAMES},CS_7d (N/mm2),28-day compressive strength [MPa]",
        f"{NAMES},Day 7,4 weeks",
        f",,,,,Compressive strength (MPa),\n{NAMES},7 d,28 d",
        f",,,,,Strength,\n{NAMES},7,28",
        f"Details,Values,,,,,\n{NAMES},7 day,28 day",
        f"{NAMES},Strength (MPa),\n,,,,,7 days,28 days",
        f"{NAMES},Strength (MPa),\nkg/m3,kg/m3,kg/m3,kg/m3,kg/m3,7,28",
    ],
)
def test_training_takes_a_row_for_each_strength(header, save):
    samples = load_samples(save(f"{header}\n{ROWS}"), task="rac")
    assert samples.measured.tolist() == LONG["measured_mpa"]
    assert samples.features[:, samples.names.index("age_days")].tolist() == LONG["age_days"]


def test_the_unit_above_the_ages_holds(save):
    path = save(f",,,,,Strength (ksi),\n{NAMES},7 day,28 day\n350,175,550,500,750,3,5\n")
    np.testing.assert_allclose(load_samples(path, task="rac").measured, [20.684, 34.474], atol=1e-3)


@pytest.mark.parametrize(
    "header",
    [
        f",,,,,Tensile strength,\n{NAMES},7 day,28 day",
        f"{NAMES},Strength 1,Strength 2",
        f"{NAMES},7 day cylinder,28 day cube",
        f"{NAMES},28 day,28 d",
        f"{NAMES},Shrinkage 7 d,Shrinkage 28 d",
    ],
)
def test_other_results_are_not_taken_for_ages(header, save):
    with pytest.raises(pulsecrete.InputError):
        load_samples(save(f"{header}\n{ROWS}"), task="rac")


def test_one_velocity_is_not_paired_with_two_ages(save):
    with pytest.raises(pulsecrete.InputError, match="measured_mpa"):
        load_samples(save("upv,7 day,28 day\n4000,24,35\n"), task="upv")


def test_calibrating_gives_what_the_long_table_does(save, cli, tmp_path):
    model, site = pulsecrete.load("rac"), tmp_path / "site.json"
    expected = model.predict(made_up.MIX, model.calibrate(LONG, "cylinder")).strength_mpa
    path = save(f"{NAMES},7 day,28 day\n{ROWS}")
    assert cli("calibrate", "rac", path, "--basis", "cylinder", "--out", site).status == 0
    assert model.predict(made_up.MIX, model.load_site(site)).strength_mpa == pytest.approx(expected)

    wide = {"cement": [350, 400], "water": 175, "nca": 550, "rca": 500, "nfa": [750, 700]}
    site = model.calibrate(wide | {"7 day": [24, None], "28 day": [35, 42]}, "cylinder")
    assert model.predict(made_up.MIX, site).strength_mpa == pytest.approx(expected)


def test_a_header_that_names_cubes_states_the_basis():
    model = pulsecrete.load("rac")
    stated = model.calibrate(made_up.MIX | {"measured_mpa": 40}, "cube")
    cubes = made_up.MIX | {"Cube strength (MPa)": 40}
    assert model.calibrate(cubes).checks == stated.checks
    with pytest.raises(pulsecrete.InputError, match="one basis"):
        model.calibrate(cubes, "cylinder")


def test_a_cube_strength_beside_a_cores_size_is_not_converted_again():
    core = {"upv": 4000, "Cube strength": 40, "core_length_mm": 200, "core_diameter_mm": 100}
    with raises_note(pulsecrete.InputError, "cube_or_core"):
        pulsecrete.load("upv").calibrate(core)
