"""A rebound number is corrected for its angle exactly once, and counts only from a Type N."""

import csv
import math
from itertools import count

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from pytest import approx

import pulsecrete
from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.hammer_corrections import OtherHammer, ReboundNotUsed, UnknownAngle
from pulsecrete.sheets.reading.memory import read_columns
from pulsecrete.sheets.reading.notes import NO_ROLE
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import cells_to_correct
from pulsecrete_devices.station.regions import regions_of
from pulsecrete_devices.web.app import create_app
from pulsecrete_train import load_samples
from surveys import columns
from worded import codes_in

UPV = pulsecrete.load("upv")
SHOT = {"velocity_m_s": 4200, "rebound": 36}
CORE = {"measured_mpa": 30, "core_length_mm": 200, "core_diameter_mm": 100}
UP, DOWN = 31.78, 38.752
IMPACTS = {f"R{number}": 31 + number for number in range(1, 10)}
_records = count()


def read(row):
    readings = read_columns(row, UPV.task)
    return readings.column("rebound")[0], readings.cautions[0]


def strength(row):
    return UPV.predict(row).strength_mpa[0]


def at_station(record):
    (region,) = regions_of(Record(record), 1)
    return region


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (UP, [90, 90.0, "+90°", "90º", "90 deg", "Up", "upwards", "vertical up", "↑", "Up (+90°)"]),
        (DOWN, [-90, "−90°", "'-90", "-90,0", "DOWN", "vertically downward", "90 down", "↓"]),
        (36, [0, "0°", "Horizontal", "horiz.", "H", "", None, math.nan, "-"]),
        (33.016, [45, "45° up", "up 45 degrees"]),
        (37.946, [-45, "45 down", "down -45"]),
    ],
)
def test_the_makers_correction(expected, cells):
    for cell in cells:
        assert read(SHOT | {"hammer_angle_deg": cell}) == (approx(expected, abs=1e-3), []), cell


@pytest.mark.parametrize(
    "header",
    ["Hammer angle", "Hammer angle (°)", "Angle (deg)", "Hammer direction", "Impact direction"],
)
def test_the_usual_headers(header):
    assert strength(SHOT | {header: "up"}) == approx(strength(SHOT | {"rebound": UP}))


@pytest.mark.parametrize(
    "cell", ["vertical", "180", "-90 up", "+90 down", "0 up", "up/down", "9O", "?", '"', "inf"]
)
def test_an_unclear_angle_sets_the_number_aside(cell):
    rebound, cautions = read(SHOT | {"hammer_angle_deg": cell})
    assert math.isnan(rebound)
    assert cautions == [UnknownAngle(cell)]


@pytest.mark.parametrize("header", ["Direction", "Orientation", "Hammer direction (U/D/H)"])
def test_a_column_that_may_be_the_angle_stops_the_work(header):
    with pytest.raises(InputError) as raised:
        strength(SHOT | {header: "up"})
    assert raised.value.cause == NO_ROLE(header, ("hammer_angle_deg",))
    assert strength(SHOT | {header: "north"}) == strength(SHOT)
    assert strength({"velocity_m_s": 4200, header: "up"}) == strength({"velocity_m_s": 4200})


def test_a_correction_moves_no_number_onto_the_scale_or_off_it():
    assert UPV.predict(SHOT | {"rebound": 3, "Angle": "down"}).status[0] == "refused"
    assert read(SHOT | {"rebound": 10, "Angle": "up"})[0] == 5


def test_impacts_are_combined_first_also_beside_several_times(cli, save):
    row = {"location": "A", "path_mm": 420, "Time 1": 100, "Time 2": 100, "Angle": "up"} | IMPACTS
    (place,) = cli(
        "assess", "upv", save("s.csv", [row]), "--table", "places", "--format", "json"
    ).json
    assert place["rebound"] == approx(UP)


def test_a_training_table_is_corrected(save):
    rows = [SHOT | {"measured_mpa": 30 + n, "Angle": a} for n, a in enumerate(["up", "down", "x"])]
    samples = load_samples(save("t.csv", rows), task="upv")
    found = samples.features[:, samples.names.index("rebound")]
    assert found == approx([UP, DOWN, math.nan], nan_ok=True)


@pytest.mark.parametrize(
    "hammer",
    [
        "N",
        "Type NR",
        "N-type",
        "Original Schmidt, Type N",
        "Type N 2.207 N·m",
        "Type N (2,207 Nm)",
        "Proceq N-34, serial 1234",
        "Type N S/N 5512",
    ],
)
def test_a_type_n_hammer_counts(hammer):
    assert read(SHOT | {"hammer": hammer}) == (36, [])


@pytest.mark.parametrize(
    "hammer",
    [
        "OS-8200",
        "OS8200",
        "OS8200 N",
        "Type LB",
        "Type L 0.735 N·m",
        "0.735 N·m",
        "SilverSchmidt Type N",
        "Type N, Q value",
        "N/L",
        "Schmidt",
        "S/N 5512",
    ],
)
def test_any_other_hammer_is_set_aside(hammer):
    rebound, cautions = read(SHOT | {"hammer": hammer, "Angle": "up"})
    assert math.isnan(rebound)
    assert cautions == [OtherHammer(hammer)]


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({}, (UP, 36, 90)),
        ({"rebound": 40}, (40, None, None)),
        ({"rebound": 36, "Angle": "down"}, (DOWN, 36, -90)),
        ({"rebound": 55, "hammer": "OS-8200"}, (UP, 36, 90)),
        ({"rebound": 55, "Angle": "sky"}, (UP, 36, 90)),
    ],
)
def test_a_cores_own_number_has_its_own_angle_and_hammer(own, expected, calibrate):
    place = {"location": "A"}
    result = calibrate([place | CORE | own], [place | SHOT | {"Angle": "up"}])
    (core,) = pulsecrete.load("upv").load_site(result.path).cores.rows
    assert (core.rebound, core.rebound_as_read, core.hammer_angle_deg) == approx(expected)
    assert ("own_rebound_not_used" in codes_in(result.said)) == (own.get("rebound") == 55)


def test_the_report_shows_what_was_read_and_what_counts(cli, save, tmp_path):
    shots = [("A", "up"), ("B", "up"), ("B", -45)]
    survey = save("s.csv", [SHOT | {"location": name, "Angle": angle} for name, angle in shots])
    cores = save("c.csv", [CORE | {"location": "A", "rebound": 36, "Angle": "down"}])
    cli("assess", "upv", survey, "--cores", cores, "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<td>31.8 (read 36, 90° up)</td>" in report
    assert "<td>38.8 (read 36, 90° down)</td>" in report
    assert "31.8 (read 36, 90° up), 37.9 (read 36, 45° down)" in report


def test_the_page_takes_an_angle_and_offers_it_for_correction(client, record):
    assert 'name="hammer_angle_deg"' in client.get("/").text
    client.post("/readings", data=SHOT | {"location": "A", "hammer_angle_deg": "up"})
    station = Station(Record(record))
    offered = cells_to_correct(station.record.readings.get(2), station.form())
    assert (offered["rebound"], offered["hammer_angle_deg"]) == ("36", "90")
    assert 'name="hammer_angle_deg" value="90"' in client.get("/locations/1").text
    client.post("/locations/1/readings/2", data=offered | {"age_days": 28, "reason": "slip"})
    inputs = at_station(record).findings[0].at(0).inputs
    assert (inputs["age_days"], inputs["rebound"]) == approx((28, UP))


def test_the_page_refuses_an_unclear_angle(client, record):
    client.post("/readings", data=SHOT | {"location": "A", "hammer_angle_deg": "vertical"})
    assert not Record(record).readings.last_id()


def test_the_station_sets_another_hammer_aside_and_says_so(client, record):
    client.post("/api/readings", json=SHOT | {"location": "A", "hammer": "OS-8200"})
    estimate = at_station(record).findings[0].at(0).estimate
    assert estimate.strength_mpa == approx(strength({"velocity_m_s": 4200}))
    assert ReboundNotUsed() in estimate.notes
    own = CORE | {"rebound": 55, "hammer": "Type LB"}
    assert client.post("/api/locations/1/cores", json=own).status_code >= 400
    assert not at_station(record).stored_cores


def test_an_import_says_that_a_cores_own_number_is_set_aside(cli, save, record):
    survey = save("s.csv", [SHOT | {"location": "A", "Angle": "up"}])
    cores = save("c.csv", [CORE | {"location": "A", "rebound": 55, "hammer": "Type LB"}])
    assert "'Type LB'" in cli("import", survey, "--cores", cores, "--record", record).err
    assert at_station(record).paired[0].rebound == approx(UP)


def corrected(row):
    """The row as it would be, had the engineer corrected it by hand."""
    row = dict(row)
    angle = row.pop("hammer_angle_deg", "")
    angle = {"up": 90, "down": -90, "": 0}.get(angle, angle)
    if "rebound" in row:
        a0, a1 = (7.1, 0.08) if angle > 0 else (4.3, 0.043)
        row["rebound"] += (a1 * row["rebound"] - a0) * math.sin(math.radians(angle))
    return row


@settings(
    max_examples=5,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(seed=st.integers(0, 999))
def test_every_interface_corrects_exactly_once(seed, cli, save, tmp_path):
    random, record = np.random.default_rng(seed), tmp_path / f"{next(_records)}.db"
    client = create_app(record).test_client()

    def hammered():
        angle = ["up", "down", "", 0, 45, -30][random.integers(6)]
        return {"rebound": int(random.integers(30, 42)), "hammer_angle_deg": angle}

    shots, cores = [], []
    for number in range(9):
        place, velocity = {"location": f"P{number}"}, int(random.integers(3900, 4400))
        for _ in range(random.integers(1, 4)):
            shots.append(place | {"velocity_m_s": velocity} | hammered())
            place_id = client.post("/api/readings", json=shots[-1]).json["location_id"]
        if number < 5:
            core = CORE | {"measured_mpa": velocity / 100 - 10} | (hammered() if number % 2 else {})
            assert client.post(f"/api/locations/{place_id}/cores", json=core).status_code == 201
            cores.append(place | core)

    def in_python(shots, cores):
        (answer,) = UPV.assess(columns(shots), columns(cores))
        return answer.findings.estimates.strength_mpa

    def by_command(survey_file, core_file):
        options = ("--cores", core_file, "--table", "places", "--format", "json")
        return [row["strength_mpa"] for row in cli("assess", "upv", survey_file, *options).json]

    expected = approx(in_python([*map(corrected, shots)], [*map(corrected, cores)]), rel=1e-4)
    assert in_python(shots, cores) == expected
    assert by_command(save("field.csv", shots), save("lab.csv", cores)) == expected
    assert at_station(record).findings[0].estimates.strength_mpa == expected

    exported = {table: tmp_path / f"{table}.csv" for table in ("cores", "readings", "locations")}
    for table, file in exported.items():
        cli("report", "--record", record, "--out", file, "--table", table)
    assert by_command(exported["readings"], exported["cores"]) == expected
    assert by_command(exported["locations"], exported["cores"]) == expected
    rows = csv.DictReader(exported["readings"].read_text(encoding="utf-8-sig").splitlines())
    assert [float(row["rebound"]) for row in rows] == [shot["rebound"] for shot in shots]
