"""A user's own specimens vouch for concrete that the model would refuse."""

import csv

import numpy as np
import pytest

import pulsecrete
from embedded import COMPILER, compiled
from pulsecrete import InputError
from pulsecrete.calibration.notes import FAR_ABOVE_ESTIMATES, TOO_FEW_SPECIMENS, UNLIKE_SPECIMENS
from pulsecrete.core.errors import CheckFailedError
from pulsecrete.core.other_concrete import SPECIMENS_NEEDED
from pulsecrete.structures.notes import AGE_SERIES, LIGHTWEIGHT_SHAPES, NOT_LIKE_SPECIMENS
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from pulsecrete_export.embedding.judging import columns_of, runtime_answers
from surveys import FROM_LINE, columns, cores, reasons, shots, without

UPV = pulsecrete.load("upv")
VELOCITIES = np.array([2900, 3000, 3100, 3250, 3400, 3500])
STRENGTHS = np.array([33.0, 36.5, 38.0, 43.5, 47.0, 51.5])  # three times the model's
SLOW = {"velocity_m_s": VELOCITIES, "measured_mpa": STRENGTHS}
YOUNG = {
    "age_days": np.array([8, 10, 12, 16, 24, 48]) / 24,
    "velocity_m_s": np.array([2600, 3000, 3300, 3600, 3850, 4100]),
    "measured_mpa": np.array([4.0, 7.0, 10.5, 15.5, 21.0, 29.0]),
}
OTHER_CONCRETES = {
    "lightweight": SLOW | {"concrete_type": "lightweight"},
    "light": SLOW | {"Density": 1650},
    "burnt": SLOW | {"condition": "fire-damaged"},
    "steamed": SLOW | {"measured_mpa": STRENGTHS / 2, "Temperature": 70},
    "young": YOUNG,
}


def readings_of(specimens):
    return {name: values for name, values in specimens.items() if name != "measured_mpa"}


def rows_of(table):
    return [{n: v[i] if np.ndim(v) else v for n, v in table.items()} for i in range(6)]


@pytest.mark.parametrize("name", OTHER_CONCRETES)
def test_six_specimens_vouch_for_their_concrete(name, tmp_path):
    specimens = OTHER_CONCRETES[name]
    assert SPECIMENS_NEEDED() in UPV.predict(readings_of(specimens)).notes[0]
    UPV.calibrate(specimens, "cube").save(tmp_path / "site.json")
    found = UPV.predict(readings_of(specimens), UPV.load_site(tmp_path / "site.json"))
    assert set(found.status) == {"calibrated"}
    assert found.basis.endswith("cube")
    np.testing.assert_allclose(found.strength_mpa, specimens["measured_mpa"], rtol=0.1)


@pytest.mark.parametrize("name", OTHER_CONCRETES)
def test_too_few_are_told_how_many_to_bring(name):
    with pytest.raises(InputError) as stop:
        UPV.calibrate(columns(rows_of(OTHER_CONCRETES[name])[:4]), "cube")
    assert TOO_FEW_SPECIMENS.matches(stop.value.cause)
    assert stop.value.cause.more == 2


@pytest.mark.parametrize(
    ("name", "row", "status"),
    [
        ("lightweight", {}, "calibrated"),
        ("lightweight", {"Density": 2350}, "screening"),
        ("lightweight", {"condition": "fire-damaged"}, "refused"),
        ("lightweight", {"age_days": 0.3}, "refused"),
        ("light", {"Density": 1700}, "calibrated"),
        ("light", {"Density": 1300}, "refused"),
        ("burnt", {}, "screening"),
        ("burnt", {"condition": "sound"}, "screening"),
        ("burnt", {"condition": "frost damage"}, "refused"),
        ("steamed", {"Temperature": 20}, "screening"),
        ("steamed", {"Temperature": 95}, "refused"),
        ("steamed", {"Temperature": -5}, "refused"),
        ("young", {"age_days": 0.2}, "refused"),
        ("young", {"age_days": 28}, "extrapolated"),
        ("young", {"age_days": 0.4, "concrete_type": "lightweight"}, "refused"),
    ],
)
def test_they_vouch_for_no_other(name, row, status):
    found = UPV.predict({"velocity_m_s": 3200} | row, UPV.calibrate(OTHER_CONCRETES[name], "cube"))
    assert found.status[0] == status
    assert (NOT_LIKE_SPECIMENS() in found.at(0).notes) == (status == "screening")


def test_a_reading_of_unknown_age_is_as_young_as_the_youngest_specimen():
    found = UPV.predict(
        {"velocity_m_s": 3500, "age_days": [None, 1 / 3, 2]}, UPV.calibrate(YOUNG, "cube")
    )
    assert found.strength_mpa[0] == found.strength_mpa[1] <= found.strength_mpa[2]


def test_specimens_of_two_weights_stop_it():
    with pytest.raises(InputError) as stop:
        UPV.calibrate(SLOW | {"Density": [1650] * 5 + [2350]}, "cube")
    assert UNLIKE_SPECIMENS.matches(stop.value.cause)


def test_loads_are_still_stopped():
    with pytest.raises(InputError) as stop:
        UPV.calibrate(OTHER_CONCRETES["light"] | {"measured_mpa": STRENGTHS * 7}, "cylinder")
    assert FAR_ABOVE_ESTIMATES.matches(stop.value.cause)


def test_no_factor_is_applied_to_lightweight(cli, tmp_path):
    squat = OTHER_CONCRETES["light"] | {"core_length_mm": 100, "core_diameter_mm": 100}
    assert {check.factor for check in UPV.calibrate(squat).checks} == {1}
    with pytest.raises(InputError) as stop:
        UPV.calibrate(squat | {"core_length_mm": [100] * 5 + [200]})
    assert LIGHTWEIGHT_SHAPES.matches(stop.value.cause)
    UPV.calibrate(OTHER_CONCRETES["light"], "cube").save(site := tmp_path / "site.json")
    asked = ("predict", "upv", "velocity_m_s=3200", "--site", site, "--output-basis")
    assert (cli(*asked, "cube").status, cli(*asked, "cylinder").status) == (0, 2)


def test_a_series_that_gains_strength_has_no_characteristic_strength():
    ages = [3, 3, 7, 7, 14, 14, 28, 28]
    series = [core | {"age_days": age} for core, age in zip(cores(), ages, strict=True)]
    (answer,) = UPV.assess(None, columns(series))
    assert answer.characteristic_mpa is None
    assert reasons(answer, AGE_SERIES)


def test_the_velocity_for_a_strength(cli, save, tmp_path):
    site = UPV.calibrate(YOUNG, "cube")
    velocity = site.velocity_for(12)
    before, at = UPV.predict({"velocity_m_s": [velocity - 1, velocity]}, site).lower_mpa
    assert before < 12 <= at
    with pytest.raises(CheckFailedError):
        site.velocity_for(40)
    command = ("calibrate", "upv", save("cubes.csv", rows_of(YOUNG)), "--basis", "cube")
    command += ("--out", tmp_path / "site.json", "--strength")
    reached, missed = cli(*command, "12"), cli(*command, "40")
    assert [note.velocity for note in reached.notes if note.code == "strength_reached"] == [
        velocity
    ]
    assert (missed.status, "strength_not_reached" in missed.codes) == (1, True)


@pytest.mark.parametrize("stated", [{"Density": 1650}, {"Temperature": 70}, {"age_days": 0.4}])
def test_the_command_python_and_the_station_agree(stated, cli, save, tmp_path):
    survey = [shot | stated for shot in shots()]
    sheet = without(cores(), "velocity_m_s")
    (answer,) = UPV.assess(columns(survey), columns(sheet))
    assert set(answer.findings.estimates.status) == {"calibrated"}
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.005)
    files = (save("field.csv", survey), "--cores", save("lab.csv", sheet))
    assert cli("assess", "upv", *files, "--out", tmp_path / "report.html").status == 0
    assert cli("import", *files, "--record", tmp_path / "r.db").status == 0
    with Record(tmp_path / "r.db") as record:
        stored = next(regions_of(record, 1)).assessments[0].findings.estimates
    np.testing.assert_allclose(stored.lower_mpa, answer.findings.estimates.lower_mpa)
    cli("report", "--record", tmp_path / "r.db", "--out", tmp_path / "readings.csv")
    with (tmp_path / "readings.csv").open(encoding="utf-8-sig") as exported:
        assert len(list(csv.DictReader(exported))) == len(survey)
    assert cli("predict", "upv", tmp_path / "readings.csv").status == 1


@pytest.mark.parametrize("stated", [{"Density": 1650}, {"Temperature": -5}])
@pytest.mark.parametrize("is_paired", [True, False])
def test_a_place_of_other_concrete_than_the_cores_withholds_the_result(stated, is_paired):
    survey = [*shots(), {"location": "X", "velocity_m_s": 4300} | stated]
    sheet = without(cores(), "velocity_m_s")
    (answer,) = UPV.assess(
        columns(survey), columns(sheet if is_paired else without(sheet, "location"))
    )
    assert answer.characteristic_mpa is None


@pytest.mark.skipif(not COMPILER, reason="needs a C compiler")
@pytest.mark.parametrize("name", OTHER_CONCRETES)
def test_the_c_agrees(name, folder):
    site = UPV.calibrate(OTHER_CONCRETES[name], "cube")
    rows = np.full((16, len(UPV.input_names)), np.nan)
    rows[:, UPV.input_names.index("velocity_m_s")] = 3200
    rows[:, UPV.input_names.index("age_days")] = [np.nan, -1, 0.2, 0.3, 0.4, 0.7, 2, 28] * 2
    rows[8:, UPV.input_names.index("transmission")] = 2
    expected = runtime_answers(UPV, columns_of(UPV, rows), site)
    found = compiled("upv", folder).predict(rows, site.device_values)
    np.testing.assert_allclose(found, expected, rtol=0, atol=0.001)
    assert found[3, 3] == (0 if name == "young" else 2)
