"""The report, as a client and a checking engineer read it."""

import io
import re

import pytest

from made_up import REPOSITORY
from pulsecrete.structures.report import sections
from surveys import cores, parts, shots, without
from worded import NoteWith, notes_in

LAB = without(cores(), "velocity_m_s")
SURVEY, CORES = (REPOSITORY / "examples/car-park" / name for name in ("survey.csv", "cores.csv"))


def test_page_one_has_the_answer_that_applies_and_no_other(report):
    first, region, *_ = parts(
        report(shots(), LAB, "--title", "Deck check", "--project", "Mill Lane")
    )
    assert first.startswith("Mill Lane · Results for all regions Deck check")
    assert "26.1 MPa characteristic in-situ strength" in first
    assert NoteWith("route_applies", route="site line") in notes_in(region)
    assert "cores alone" not in first


def test_the_working_is_the_worked_example(report):
    region = parts(report(shots(), LAB))[1]
    for step in (
        "a = -18.869 and b = 12.619",
        "sc = 2.55 MPa",
        "se = b × 0.2449 = 3.09 MPa",
        "= 12.84",
        "min(33.5 − 1.836 × 4.01, 28 + 4) = 26.14 MPa",
        "Check: cores alone",
        "min(33.5 − 2.000 × 3.89, 28 + 4) = 25.72 MPa",
    ):
        assert step in region


def test_a_velocity_can_be_worked_out_from_its_row(report):
    shot = {"element": "C1", "location": "Top", "path_mm": 400, "time_us": 105.8}
    readings = parts(report([shot | {"zero_offset_us": 4.5, "rebound": 38}]))[-1]
    assert "C1 / Top 400 105.8 4.5 3949 33.7 38" in readings


def test_cores_defects_exclusions_and_suggestions_name_their_element(report):
    survey = [*shots(element="Wall"), {"element": "C2", "location": "Foot", "velocity_m_s": 1500}]
    first, region, *_ = parts(report(survey, LAB, "--exclude", "P1=patched"))
    assert NoteWith("open_defects", places=("C2 / Foot",)) in notes_in(first)
    assert "Wall / P1 3800 200 × 100 28.00 1.000" in region
    assert "Its place is excluded, and the core still counts" in region
    assert "Wall / P1 3800 – Yes: patched" in region
    assert "suggested at Wall / P" in parts(report(survey))[0]


def test_it_gives_the_operator_no_advice(report):
    page = report([*shots(), {"location": "V", "velocity_m_s": 1500}], LAB[:3])
    assert not re.search("examine|take a core|check them|core there", " ".join(parts(page)))


def test_a_list_that_is_cut_says_so(report, monkeypatch):
    monkeypatch.setattr(sections, "MOST_SHOTS", 2)
    assert "Not listed: its first 3 shots" in report(shots()[:1] * 5)
    many = [{"location": f"Q{n}", "velocity_m_s": 4000} for n in range(sections.MOST_PLACES + 1)]
    assert "first 2000 of the region's 2001 places" in parts(report(many))[-1]


def test_a_wide_map_is_cut_into_strips_that_fit_the_page(report):
    wall = [{"location": f"{r}{n}", "velocity_m_s": 4000} for r in "AB" for n in range(1, 23)]
    page = report([*wall, {"location": "Lintel", "velocity_m_s": 4000}])
    assert re.findall(r"repeat\((\d+), var", page) == ["11", "11", "1"]


def test_the_table_of_grades_is_named_and_can_be_chosen(report):
    slow = [{"location": "A", "velocity_m_s": 3600}]
    strict, old = (
        " ".join(parts(report(slow, None, *o)))
        for o in (["--grades", "is516"], ["--grades", "is13311"])
    )
    assert "3600 doubtful" in strict
    assert "Grades follow IS 516" in strict
    assert "3600 good" in old
    assert "Grades follow IS 13311" in old


def test_in_psi_no_strength_is_left_in_mpa(report):
    page = " ".join(parts(report([*shots(), {"velocity_m_s": 4900}], LAB, "--unit", "psi")))
    assert "3,730 psi" in page
    assert "MPa" not in page


def test_users_text_stays_text(report):
    markup = "<img src=x>"
    survey = [shot | dict.fromkeys(("region", "element"), markup) for shot in shots()]
    options = ("--title", markup, "--project", markup, "--detail", f"site={markup}")
    page = report(survey, LAB, *options, "--exclude", f"P1={markup}")
    assert "&lt;img" in page
    assert "<img" not in page


@pytest.mark.parametrize("way", ["command", "page"])
def test_the_station_takes_the_same_sheets_and_gives_the_same_report(
    way, cli, client, record, tmp_path
):
    def take_in():
        if way == "command":
            return cli("import", SURVEY, "--cores", CORES, "--record", record).err
        files = {"survey": SURVEY, "cores": CORES}
        uploads = {name: (io.BytesIO(path.read_bytes()), path.name) for name, path in files.items()}
        return client.post("/import", data=uploads).text

    assert "Stored 360 readings and 13 cores." in take_in()
    assert "Stored 0 readings and 0 cores." in take_in()
    out = tmp_path / "r.html"
    cli("assess", "upv", SURVEY, "--cores", CORES, "--out", out, "--project", "Survey")
    page = client.get("/report").text
    assert parts(page) == parts(out.read_text(encoding="utf-8"))
    assert "Back to the survey" in page


def test_an_import_with_a_stray_core_stores_nothing(cli, client, record, save):
    lab = save("c.csv", [*LAB, LAB[0] | {"location": "Q7"}])
    result = cli("import", save("s.csv", shots()), "--cores", lab, "--record", record)
    assert result.status == 2
    assert NoteWith("core_matches_no_place", core="Q7 (line 10)") in result.notes
    assert client.get("/api/readings").json == []


def test_cores_may_come_later_and_without_sizes(cli, client, record, save):
    cli("import", save("s.csv", shots()), "--record", record)
    lab = save("c.csv", without(LAB, "core_length_mm", "core_diameter_mm"))
    assert "--basis" in cli("import", "--cores", lab, "--record", record).err
    assert cli("import", "--cores", lab, "--basis", "cylinder", "--record", record).status == 0
    assert "26.1 MPa" in parts(client.get("/report").text)[0]


def test_a_projects_choices_reach_its_page_and_its_report(cli, client, record, save):
    lab = save("c.csv", [core | {"measured_mpa": 41} for core in LAB[:3]])
    cli("import", save("s.csv", shots()), "--cores", lab, "--record", record)
    choices = {"title": "Stair", "unit": "psi", "output_basis": "cube", "grades": "is13311"}
    client.post("/project", data=choices | {"rule": "en", "small:1": "yes"})
    for address in ("/", "/report"):
        assert '"value">7,252 psi' in client.get(address).text
    assert "psi" in client.get("/locations/1").text


def test_a_region_with_nothing_left_is_not_reported(client):
    client.post(
        "/api/readings", json=[*shots(region="Deck"), {"velocity_m_s": 4000, "region": "Oops"}]
    )
    client.post("/locations/9/readings/9", data={"withdraw": "", "reason": "wrong site"})
    page = client.get("/report").text
    assert "Region: Oops" not in page
    assert "4000 m/s Withdrawn: wrong site" in " ".join(parts(page))


def test_another_visits_sheet_adds_its_readings(cli, record, save):
    cli("import", save("week.csv", shots(age_days=7)), "--record", record)
    result = cli("import", save("month.csv", shots(age_days=28)), "--record", record)
    assert "Stored 8 readings" in result.err


@pytest.mark.parametrize(
    "odd", [{"temperature_c": -5}, {"density": 1500}, {"velocity_m_s": "42OO"}]
)
def test_a_refused_reading_stays_refused_in_the_export(odd, cli, record, save, tmp_path):
    usual = shots(temperature_c=15, density=2350)
    cli("import", save("s.csv", [usual[0] | odd, *usual[1:]]), "--record", record)
    cli("report", "--record", record, "--out", tmp_path / "readings.csv")
    assert "Refused 1 of 8 rows" in cli("predict", "upv", tmp_path / "readings.csv").err


@pytest.mark.parametrize(("count", "is_said"), [(1, False), (2, True)])
def test_only_several_cores_are_checked_against_each_other(report, count, is_said):
    assert ("from the other cores" in report(shots(), cores()[:count])) == is_said
