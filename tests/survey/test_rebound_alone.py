"""Places with only a rebound number, alone or among others that have a velocity."""

import json

import numpy as np
import pytest
from pytest import approx

import pulsecrete
from pulsecrete.structures.codes.en13791 import notes as en13791
from pulsecrete.structures.survey import notes
from surveys import FROM_CORES, FROM_LINE, SIZE, columns, cores, reasons, shots, without

UPV = pulsecrete.load("upv")
LAB = without(cores(), "velocity_m_s")


def both(**more):
    """The worked example's places, with rebound numbers of 32 to 39 on a line with velocity."""
    return [shot | {"rebound": shot["velocity_m_s"] / 100 - 6} for shot in shots(**more)]


def hammered():
    return without(both(), "velocity_m_s")


def assess(survey, lab=LAB, **options):
    (answer,) = UPV.assess(columns(survey), columns(lab), **options)
    return answer


def test_the_line_takes_rebound_numbers_by_the_same_formulas():
    answer = assess(hammered())
    assert (answer.route, answer.transmission, answer.locations) == ("site line", "", 8)
    assert answer.characteristic_mpa == approx(FROM_LINE, abs=0.005)
    assert answer.fifth_percentile_mpa and answer.mean_velocity_m_s is None
    line = answer.findings.conventional.line
    assert (line.test, line.slope) == ("rebound", approx(1.2619, abs=1e-4))
    assert line.lower_bound(np.array(34)) == approx(26.22, abs=0.005)


def test_cores_with_their_own_rebound_numbers_need_no_survey(calibrate):
    lab = [core | place for core, place in zip(LAB, hammered(), strict=True)]
    result = calibrate(lab)
    assert result.from_line == approx(FROM_LINE, abs=0.005)
    assert "+1.2619 R," in result.said


@pytest.mark.parametrize("transmission", ["direct", "indirect"])
def test_the_test_that_every_place_has_gives_the_line(transmission):
    extra = {"location": "X", "rebound": 33}
    answer = assess([*both(transmission=transmission), extra])
    assert (answer.transmission, answer.locations) == (transmission, 9)
    assert answer.findings.conventional.line.test == "rebound"
    assert answer.characteristic_mpa == assess([*hammered(), extra]).characteristic_mpa
    assert answer.characteristic_mpa != approx(FROM_LINE, abs=0.01)


def test_velocity_gives_the_line_where_every_place_has_one():
    answer = assess([*both(), {"location": "X", "velocity_m_s": 4000, "rebound": 20}])
    expected = assess([*shots(), {"location": "X", "velocity_m_s": 4000}])
    assert answer.characteristic_mpa == expected.characteristic_mpa


def test_with_no_test_at_every_place_the_cores_stand_alone():
    others = [{"location": "X", "rebound": 35}, {"location": "Y", "velocity_m_s": 4100}]
    answer = assess([*both(), *others], small_regions=True)
    assert (answer.route, answer.characteristic_mpa) == ("cores alone", approx(FROM_CORES, 1e-3))
    assert reasons(answer, en13791.NO_COMMON_TEST) == [en13791.NO_COMMON_TEST("velocity", ("X",))]


@pytest.mark.parametrize(
    ("survey", "place", "reason"),
    [
        (hammered(), {"rebound": 28.9}, None),  # 4 MPa on the line is 3.17
        (hammered(), {"rebound": 28.8}, notes.SOFTER_THAN_CORES),
        (shots(), {"rebound": 45}, notes.NO_CORE_SHARES_TEST),
        (hammered(), {"velocity_m_s": 4500}, notes.NO_CORE_SHARES_TEST),
        (hammered(), {"velocity_m_s": 4000, "rebound": 35}, None),
        (hammered(), {"velocity_m_s": 2900, "rebound": 35}, notes.SLOW_AND_UNCORED),
        (
            [*both(), {"rebound": 35}],
            {"velocity_m_s": 3400, "rebound": 35},
            notes.SLOWER_THAN_CORES,
        ),
    ],
)
def test_the_cores_must_speak_for_a_place_in_each_test(survey, place, reason):
    answer = assess([*survey, {"location": "X"} | place])
    assert (answer.characteristic_mpa is None) == bool(reason)
    assert answer.drill_at == ("X" if reason else "")
    assert not reason or reasons(answer, reason)[0].places == ("X",)


@pytest.mark.parametrize(
    "place",
    [
        {"rebound": 3},
        {"rebound": "soft"},
        {"age_days": 90},
        {"rebound": 35, "hammer": "Type L"},
        {"rebound": 3, "velocity_m_s": 4000},
        {"rebound": 35, "velocity_m_s": 40000},
        {"rebound": 35, "time_us": 95},
    ],
)
def test_a_refused_reading_withholds_the_result(place):
    answer = assess([*hammered(), {"location": "X"} | place])
    assert (answer.characteristic_mpa, answer.fifth_percentile_mpa) == (None, None)
    assert reasons(answer, notes.PLACES_WITH_REFUSED_SHOTS)[0].places == ("X",)


def test_a_model_that_needs_a_velocity_withholds_the_result():
    survey = columns([*both(), {"location": "X", "rebound": 35}])
    (answer,) = pulsecrete.load("upv-convgru").assess(survey, columns(LAB))
    assert answer.characteristic_mpa is None


def test_the_two_tests_may_stand_on_rows_and_days_of_their_own():
    survey = [
        *(place | {"date": "2026-03-01", "rebound": 20} for place in hammered()),
        *(place | {"date": "2027-01-01"} for place in hammered()),
        *shots(date="2027-01-02", transmission="indirect"),
    ]
    answer = assess(survey, [core | {"date": "2027-01-03"} for core in LAB])
    expected = assess(both(transmission="indirect"))
    assert answer.characteristic_mpa == expected.characteristic_mpa
    assert answer.fifth_percentile_mpa == expected.fifth_percentile_mpa


def test_the_higher_of_a_cores_two_rebound_numbers_counts():
    lab = [core | {"rebound": at["rebound"] - 2} for core, at in zip(LAB, hammered(), strict=True)]
    answer, expected = assess(hammered(), lab), assess(hammered())
    assert answer.characteristic_mpa == expected.characteristic_mpa
    assert answer.fifth_percentile_mpa == expected.fifth_percentile_mpa
    assert len(reasons(answer, notes.HIGHER_REBOUND_COUNTS)[0].cores) == 8


def test_a_core_with_its_own_velocity_is_on_the_rebound_line():
    survey = [*both(), {"location": "X", "rebound": 33}]
    assert assess(survey, cores()).characteristic_mpa == assess(survey).characteristic_mpa


def test_a_small_region_is_cored_at_its_lowest_rebound_numbers():
    lab = [{"location": f"P{n}", "measured_mpa": 27 + n} | SIZE for n in (1, 2, 3)]
    assert assess(hammered(), lab, small_regions=True).characteristic_mpa == 29
    lab[0]["location"] = "P8"
    assert assess(hammered(), lab, small_regions=True).characteristic_mpa is None


def test_a_site_file_keeps_the_rebound_numbers(tmp_path):
    path = tmp_path / "site.json"
    for place in ({"rebound": 33}, {"rebound": 20}, {"rebound": 3, "velocity_m_s": 4000}):
        survey = [*hammered(), {"location": "X"} | place]
        site = UPV.calibrate(columns(LAB), survey=columns(survey))
        site.save(path)
        assert UPV.load_site(path).record == site.record
        line = json.loads(path.read_text(encoding="utf-8"))["conventional"]["line"]
        assert line["test"] == "rebound"


def test_the_site_with_most_cores_covers_a_rebound_number_alone(cli, save, calibrate):
    sites = []
    for kind, count in (("indirect", 8), ("direct", 3)):
        result = calibrate(LAB[:count], both(transmission=kind), out=f"{kind}.json")
        sites += ["--site", result.path]
    (row,) = cli("predict", "upv", "rebound=35", *sites).rows
    assert (row["status"], row["cores"]) == ("calibrated", "8")


def test_the_report_and_the_stations_pages_show_rebound(cli, save, record, client, tmp_path):
    survey = [*hammered(), {"location": "X", "rebound": 12, "exclusion_reason": "spalled"}]
    sheets = (save("field.csv", survey), "--cores", save("lab.csv", LAB))
    assert cli("assess", "upv", *sheets, "--out", tmp_path / "report.html").status == 0
    assert cli("import", *sheets, "--record", record).status == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for page in (report, client.get("/").text, client.get("/report").text):
        assert '"value">26.1 MPa' in page
        assert "against Rebound number" in page
        assert "X (rebound 12;" in page
    assert 'title="P1: 32.0 R' in client.get("/?by=rebound").text
    for address in ("/locations", "/locations/1", "/parts/latest"):
        assert "rebound 32" in client.get(address).text or "rebound 12" in client.get(address).text


def test_the_entry_form_takes_a_rebound_number_alone(client):
    def enter(**cells):
        return client.post("/readings", data={"location": "A"} | cells).status_code

    assert enter(rebound="35") == enter(rebound="36", path_mm="300") == 200
    assert enter() == enter(rebound="3") == enter(rebound="35", time_us="70") == 400
    assert [row["status"] for row in client.get("/api/readings").json] == ["screening"] * 2
    assert client.post("/locations/1/readings/1", data={"rebound": "34", "reason": "slip"}).location
