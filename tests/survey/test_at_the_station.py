"""The station's survey is the runtime's."""

import csv

import pytest
from pytest import approx

import pulsecrete
from surveys import FROM_CORES, FROM_LINE, columns, cores, shots, traverse, without
from worded import NoteWith, codes_in, notes_in

UPV = pulsecrete.load("upv")
ISSUED = '<p class="value">26.1 MPa'


@pytest.fixture
def survey(client):
    """Read the eight places, and enter their cores."""

    def enter(**more):
        stored = client.post("/api/readings", json=shots(**more)).json
        for reading, core in zip(stored, without(cores(), "location", "velocity_m_s"), strict=True):
            answer = client.post(f"/api/locations/{reading['location_id']}/cores", json=core)
            assert answer.status_code == 201

    return enter


@pytest.fixture
def export(cli, record, tmp_path):
    def write(table):
        path = tmp_path / f"exported-{table}.csv"
        assert cli("report", "--record", record, "--out", path, "--table", table).status == 0
        return path.read_text(encoding="utf-8")

    return write


@pytest.mark.parametrize(
    ("region", "defect"),
    [
        ("North wall", {}),
        ("North wall", {"region": "North  wall"}),
        ("Étage", {"region": "étage"}),
        ("Étage", {"region": "E\u0301tage"}),
        ("Deck", {"region": "Deck", "transmission": "indirct"}),
        ("Deck", {"region": "Deck", "transmission": "indirect"}),
        ("Deck", {"region": "Deck", "location": "P1", "velocity_m_s": "no signal"}),
    ],
)
def test_a_doubtful_reading_withholds_the_strength(region, defect, survey, client):
    survey(region=region)
    assert ISSUED in client.get("/?region=1-0").text
    client.post("/api/readings", json={"location": "V", "velocity_m_s": 1500} | defect)
    page = client.get("/?region=1-0").text
    assert ISSUED not in page
    assert "withheld" in codes_in(page)


@pytest.mark.parametrize("table", ["readings", "locations"])
def test_calibrate_on_the_exports_gives_the_stations_result(
    table, survey, client, export, calibrate
):
    survey(transmission="indirect", age_days=40)
    wrong = {"measured_mpa": 9, "core_length_mm": 200, "core_diameter_mm": 100}
    client.post("/api/locations/1/cores", json=wrong)
    client.post("/locations/1/cores/9", data={"reason": "another site's"})
    client.post("/api/readings", json={"location": "P2", "velocity_m_s": 900})
    client.post("/locations/2/readings/9", data={"withdraw": "", "reason": "no couplant"})
    result = calibrate(export("cores"), export(table))
    assert result.from_cores == approx(FROM_CORES, abs=0.005)
    assert result.from_line == approx(FROM_LINE, abs=0.005)
    assert result.site["cores"]["transmission"] == "indirect"


@pytest.mark.parametrize("ages", [({"age_days": 7}, {"age_days": 90}), ({}, {})])
def test_a_core_keeps_the_reading_that_it_was_taken_with(ages, survey, client):
    young, old = ages
    survey(**young)
    later = [shot | {"velocity_m_s": shot["velocity_m_s"] + 400} for shot in shots(**old)]
    client.post("/api/readings", json=later)
    reading = {"location": "New", "velocity_m_s": 4200} | old
    expected = UPV.predict(reading, UPV.calibrate(columns(cores(**young)))).strength_mpa[0]
    assert client.post("/api/readings", json=reading).json["strength_mpa"] == approx(expected)


def test_a_check_shot_at_a_cored_place_is_a_value_of_its_own(survey, client, export):
    survey()
    check = {"location": "P1", "velocity_m_s": 3600, "transmission": "indirect"}
    client.post("/api/readings", json=check)
    assert ISSUED in client.get("/?region=1-0").text
    rows = [
        row for row in csv.DictReader(export("locations").splitlines()) if row["location"] == "P1"
    ]
    assert [(float(row["velocity_m_s"]), row["cores"]) for row in rows] == [
        (3800, "8"),
        (3600, "0"),
    ]


def test_a_straight_traverse_with_an_offset_is_sound(survey, client):
    survey()
    stored = client.post("/api/readings", json=traverse("T", 3500, 24)).json
    assert [reading["velocity_m_s"] for reading in stored] == approx([3500] * 4, abs=0.01)
    assert ISSUED in client.get("/?region=1-0").text
    assert "possible defect" not in client.get("/locations/9").text


def test_a_correction_keeps_its_shots_age(client, export):
    visits = [{"velocity_m_s": 3400, "age_days": 7}, {"velocity_m_s": 4200, "age_days": 28}]
    client.post("/api/readings", json=[{"location": "A"} | visit for visit in visits])
    corrected = {"velocity_m_s": 3500, "age_days": 7, "reason": "slip"}
    client.post("/locations/1/readings/1", data=corrected)
    (place,) = csv.DictReader(export("locations").splitlines())
    assert float(place["velocity_m_s"]) == 4200


@pytest.mark.parametrize("other", [{"Density": 1550}, {"Aggregate": "LWA"}])
def test_other_concrete_is_refused_on_arrival_and_ever_after(client, other, cli, tmp_path):
    client.post("/api/readings", json=[{"location": "A1", "velocity_m_s": 4000} | other])
    assert "other_concrete" in codes_in(client.get("/locations/1").text)
    (tmp_path / "readings.csv").write_bytes(client.get("/export/readings.csv").data)
    assert cli("predict", "upv", tmp_path / "readings.csv").status == 1


def test_frozen_concrete_is_refused_at_the_station(client):
    client.post("/api/readings", json=[{"location": "A1", "upv": 4000, "Temperature": -15}])
    assert NoteWith("other_temperature", limits=(0, 60)) in notes_in(
        client.get("/locations/1").text
    )
