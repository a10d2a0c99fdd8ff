"""The report as a firm sends it: its letterhead, its pictures, its signed page and its visits."""

import base64
import io
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from pytest import approx

import pulsecrete
from made_up import REPOSITORY
from pulsecrete import InputError
from pulsecrete.core.notes import age_in_words
from pulsecrete.structures.report import pictures
from pulsecrete.structures.report.maps import draw_map
from pulsecrete.structures.report.visits import compare_visits, survey_dates
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.web.app import create_app
from surveys import columns, cores, parts, shots, without
from worded import codes_in, raises_note

LAB = without(cores(), "velocity_m_s")
SURVEY, CORES = (REPOSITORY / "examples/car-park" / name for name in ("survey.csv", "cores.csv"))
PNG = (REPOSITORY / "docs/report.png").read_bytes()
SVG = (SURVEY.parent / "logo.svg").read_bytes()
JPEG = base64.b64decode(  # one grey pixel
    "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP//////////////////////////////////////////////////////"
    "////////////////////////////////wAALCAABAAEBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAAP/EABQQAQAA"
    "AAAAAAAAAAAAAAAAAAD/2gAIAQEAAD8AP//Z"
)
MAKE, ORIENTATION, POSITION = 0x010F, 0x0112, 0x8825  # tags of Exif
DETAILS = {
    "firm": "Kerb & Soffit",
    "address": "1 High Street",
    "number": "R-17",
    "revision": "B",
    "engineer": "A. Engineer",
    "checker": "B. Checker",
}
INDIRECT = [
    {"location": f"W{n}", "velocity_m_s": 3900, "transmission": "indirect"} for n in range(3)
]


def embedded(page):
    found = re.findall(r'<img src="data:([^;]+);base64,([^"]+)"', page)
    return [(media_type, base64.b64decode(content)) for media_type, content in found]


def upload(client, kind, content, caption="", project=1):
    data = {"file": (io.BytesIO(content), "picture.png"), "caption": caption}
    return client.post(f"/pictures/{kind}?project={project}", data=data)


def findings_of(survey):
    return pulsecrete.load("upv").assess(columns(survey))[0].findings


@pytest.mark.parametrize(
    ("content", "media_type"),
    ids=["png", "jpeg", "svg"],
    argvalues=[(PNG, "image/png"), (JPEG, "image/jpeg"), (SVG, "image/svg+xml")],
)
def test_a_picture_is_known_by_its_content_and_must_be_whole(content, media_type):
    assert pictures.picture_of(content, "x.gif").media_type == media_type
    for length in (0, 9, len(content) // 2, len(content) - 3):
        with raises_note(InputError, "not_a_picture", name="x"):
            pictures.picture_of(content[:length], "x")


@pytest.mark.parametrize(
    "content",
    [b"%PDF-1.7", b"<html><svg/></html>", b"<svg/>", PNG[:99] + b"?" + PNG[100:]],
    ids=["pdf", "page", "no namespace", "damaged"],
)
def test_what_a_browser_would_not_show_is_refused(content):
    with raises_note(InputError, "not_a_picture"):
        pictures.picture_of(content, "x.png")


def test_pictures_have_a_size_each_and_together(client, monkeypatch):
    def of_size(size):
        return JPEG[:-2].ljust(size - 2) + JPEG[-2:]

    largest = of_size(pictures.LARGEST_BYTES)
    assert pictures.picture_of(largest, "x").content == largest
    with raises_note(InputError, "picture_too_large"):
        pictures.picture_of(largest + b" ", "x")
    monkeypatch.setattr(pictures, "MOST_MB", 1)
    assert upload(client, "figure", of_size(600_000)).status_code == 303
    assert "pictures_too_large" in codes_in(upload(client, "logo", of_size(600_000)).text)
    assert client.get("/pictures/2").status_code == 400


@pytest.mark.parametrize("form", ["JPEG", "PNG"])
@pytest.mark.parametrize("byte_order", "<>")
def test_a_photograph_keeps_its_pixels_and_its_way_up_and_not_where_it_was_taken(form, byte_order):
    notes, taken = Image.Exif(), io.BytesIO()
    notes.endian = byte_order
    notes.update({MAKE: "private", ORIENTATION: 6, POSITION: {2: (51.0, 30.0, 0.0)}})
    photograph = Image.effect_noise((40, 30), 50)
    photograph.save(taken, form, exif=notes, comment=b"private", xmp=b"private", progressive=True)
    sent = pictures.picture_of(taken.getvalue() + b"a private video", "x").content
    assert b"private" not in sent
    opened = Image.open(io.BytesIO(sent))
    assert dict(opened.getexif()) == {ORIENTATION: 6}
    assert opened.tobytes() == Image.open(taken).tobytes()


def test_the_command_and_the_station_send_the_same_letter(cli, client, record, tmp_path):
    conclusions = "Sound, at 20 °C.\n\n<b>Repair</b> C11."
    (tmp_path / "c.txt").write_bytes(conclusions.replace("\n", "\r\n").encode("cp1252"))
    (tmp_path / "a=1.jpg").write_bytes(JPEG)
    options = [f"--detail={name}={text}" for name, text in DETAILS.items()]
    options += ["--conclusions", tmp_path / "c.txt", "--logo", SURVEY.parent / "logo.svg"]
    options += ["--figure", tmp_path / "a=1.jpg", "<i>C11</i>", "--out", tmp_path / "r.html"]

    def written(*command):
        assert cli(*command, *options).status == 0
        return (tmp_path / "r.html").read_text(encoding="utf-8")

    pages = [written("assess", "upv", SURVEY, "--cores", CORES, "--project", "Survey")]
    cli("import", SURVEY, "--cores", CORES, "--record", record)
    pages.append(written("report", "--record", record))
    assert embedded(client.get("/report").text) == []
    client.post("/project", data=DETAILS | {"conclusions": conclusions})
    upload(client, "logo", PNG)
    upload(client, "logo", SVG)
    upload(client, "figure", JPEG, "<i>C11</i>")
    pages.append(client.get("/report").text)

    first, columns_part, _, figures, *_ = texts = parts(pages[0])
    assert all(text in first for text in [*DETAILS.values(), "20 °C. <b>Repair</b> C11."])
    assert all("Report R-17 · Revision B" in text for text in texts)
    assert "K1 C1 / Middle" in columns_part
    assert figures.endswith("Figure 1. <i>C11</i>")
    for page in pages:
        assert parts(page) == texts
        assert embedded(page) == [("image/svg+xml", SVG), ("image/jpeg", JPEG)]


def test_a_picture_that_would_go_nowhere_stops_the_command(cli, tmp_path):
    logo = ("--logo", SURVEY.parent / "logo.svg")
    assert cli("assess", "upv", SURVEY, *logo, "--out", tmp_path / "r.xlsx").status == 2
    result = cli("assess", "upv", SURVEY, "--logo", CORES, "--out", tmp_path / "r.html")
    assert (result.status, "not_a_picture" in result.codes) == (2, True)
    assert not list(tmp_path.glob("r.*"))


def test_a_detail_that_goes_nowhere_is_named(cli, tmp_path):
    command = ("assess", "upv", SURVEY, "--title", "T", "--detail", "firm=F", "--out")
    assert ": --title, --detail.\n" in cli(*command, tmp_path / "r.xlsx").err
    assert "--title" not in cli(*command, tmp_path / "r.html").err


def test_the_station_captions_removes_and_merges_pictures(client, record):
    upload(client, "logo", SVG)
    upload(client, "figure", PNG, "Plan")
    upload(client, "figure", JPEG, "Blurred")
    client.post("/pictures/2", data={"caption": "Section"})
    client.post("/pictures/3", data={"remove": ""})
    served = client.get("/pictures/1")
    assert (served.data, served.headers["Content-Disposition"][:10]) == (SVG, "attachment")
    with Record(record) as opened, opened.changing():
        other = opened.projects.find_or_add("Bridge")
    upload(client, "logo", PNG, project=other)
    upload(client, "figure", JPEG, "Pier", project=other)
    assert client.post(f"/pictures/2?project={other}", data={"remove": ""}).status_code == 400
    client.post(f"/projects/name?project={other}", data={"name": "Survey", "merge": ""})
    with Record(record) as opened:
        kept = [(each.id, each.caption) for each in opened.pictures.of_project(1)]
    assert kept == [(1, ""), (2, "Section"), (5, "Pier")]


def test_a_record_of_version_2_takes_pictures(tmp_path):
    stored = Path(shutil.copy(REPOSITORY / "tests/formats/v2/record.db", tmp_path))
    client = create_app(stored).test_client()
    upload(client, "logo", SVG)
    assert embedded(client.get("/report").text) == [("image/svg+xml", SVG)]


def test_the_signed_page_leaves_the_working_and_the_sources_to_the_others(report):
    falling = [shot | {"rebound": 50 - n + 3 * (n % 2 == 0)} for n, shot in enumerate(shots())]
    cubes = [{"location": core["location"], "measured_mpa": core["measured_mpa"]} for core in LAB]
    first, region, method, readings = parts(report(falling, cubes, "--basis", "cube"))
    assert codes_in(first) == {"supports_class", "assumed_wide"}
    assert {"route_applies", "son_reb_falls"} <= codes_in(region)
    assert "power law" not in region
    assert "cube_as_core" in codes_in(method)
    assert not re.search("(?i)unconfirmed|second-hand", first + region + readings)


def test_the_method_gives_the_error_of_each_test_that_was_used_alone(report):
    hammered = [{"location": f"Q{n}", "rebound": 36} for n in range(3)]
    found = pulsecrete.load("upv").predict({"rebound": 36})
    low, high = (
        100 * bound[0] / found.strength_mpa[0] for bound in (found.lower_mpa, found.upper_mpa)
    )
    of_rebound = f"from {low:.0f}% to {high:.0f}% of the estimate"
    for survey, expected in [
        (shots(rebound=36), (True, False)),
        (hammered, (False, True)),
        (shots() + hammered, (True, True)),
    ]:
        method = parts(report(survey))[-2]
        assert ("RMSE" in method, of_rebound in method) == expected


def test_the_method_leaves_out_what_was_not_done(cli, save, report, tmp_path):
    def headings(page):
        return set(re.findall(r"<p><b>(Velocity|Rebound|Cores|The model)\b", page))

    assert headings(report(shots())) == {"Velocity", "The model"}
    assert headings(report([{"location": "A", "rebound": 36}])) == {"Rebound", "The model"}
    cli("assess", "upv", "--cores", save("c.csv", LAB), "--out", tmp_path / "r.html")
    assert headings((tmp_path / "r.html").read_text(encoding="utf-8")) == {"Cores"}


def test_cores_are_shown_on_the_site_line_only_where_the_working_gives_it(report):
    assert "On the line" in report(shots(), LAB)
    assert "On the line" not in report(shots(), LAB[:4]) + report(shots(), LAB, "--code", "aci")


def test_on_the_cube_basis_the_class_names_its_strength(report):
    first = parts(report(shots(), LAB, "--output-basis", "cube"))[0]
    assert re.search(r"31\.9 MPa .*cube .*C25/30.* 2:1 core, which is 26\.1 MPa", first)


@pytest.mark.parametrize("has_core", [False, True])
def test_a_region_has_one_answer(has_core, report, cli, client, record, tmp_path):
    lab = [*LAB, LAB[2] | {"location": "W1"}] if has_core else LAB
    page = report([*shots(), *INDIRECT], lab)
    assert re.findall(r'class="(value[^"]*)"', page) == ["value"]
    cli("import", tmp_path / "s.csv", "--cores", tmp_path / "c.csv", "--record", record)
    for address in re.findall(r'data-map="[^"]*" href="([^"]+)"', client.get("/").text):
        assert "withheld" not in client.get(address.replace("&amp;", "&")).text


def test_grades_appear_only_when_chosen_and_never_on_indirect_readings(report, client):
    survey = [*shots(), *INDIRECT]
    assert "grade" not in " ".join(parts(report(survey))).lower()
    *_, method, direct, indirect = parts(report(survey, None, "--grades", "is516"))
    assert "excellent above 4,400 m/s, good from 3,750, doubtful from 3,000, and poor" in method
    assert ("good" in direct, "good" in indirect) == (True, False)

    def graded():
        return ["Quality grade" in client.get(f"/locations/{n}").text for n in (1, 9)]

    client.post("/api/readings", json=survey)
    assert graded() == [False, False]
    client.post("/project", data={"grades": "is516"})
    client.post("/project", data={"title": "Another"})
    assert graded() == [True, False]


@pytest.mark.parametrize(
    ("days", "words"),
    [(1, "1 day"), (700, "700 days"), (730, "2 years"), (913, "2.5 years"), (18980, "52 years")],
)
def test_ages_read_in_days_or_years(days, words, report):
    assert age_in_words(days) == words
    assert f"age was {words}." in parts(report(shots(age_days=days)))[1]


def test_symbols_have_subscripts_and_a_place_of_that_name_has_none(report):
    page = report(shots(element="se"), LAB)
    assert set(re.findall(r"(\w)<sub>(.*?)</sub>", page)) == {
        ("f", "ck,is"),
        ("f", "m"),
        ("s", "c"),
        ("s", "e"),
        ("n", "eff"),
    }
    assert "se / P1" in page


@pytest.mark.parametrize(
    "drawn",
    [[["Top"], ["Middle"], ["Bottom"]], [["N head", "S head"], ["N foot", "S foot"]]],
)
def test_a_columns_places_are_drawn_top_to_bottom(drawn):
    names = sorted(name for row in drawn for name in row)
    findings = findings_of([{"location": name, "velocity_m_s": 4000} for name in names])
    (grid,) = draw_map(findings, findings.velocity).panels[0].grids
    assert [[cell.name for cell in row] for _, row in grid.rows] == drawn


def visit(date, **velocities):
    return [{"location": n, "velocity_m_s": v, "date": date} for n, v in velocities.items()]


def test_visits_are_compared_at_the_places_that_were_read_both_times(report):
    survey = visit("2027-01-02", A=3800, B=4200, New=3500, Patch=3600)
    survey += visit("2025-03-14", A=4000, B=4200, Old=4500, Patch=4400)
    survey[3]["exclusion_reason"] = "patched"
    findings = findings_of(survey)
    (found,) = compare_visits(findings)
    assert [found.earlier, found.later] == ["14 March 2025", "2 January 2027"]
    assert survey_dates([findings]) == [found.earlier, found.later]
    assert (found.velocity, found.velocity.percent) == ((4100, 4000), approx(-2.439, abs=0.001))
    assert (found.largest_fall.place.location, found.rebound.is_known) == ("A", False)

    first, region, *_ = parts(report([{"exclusion_reason": ""} | row for row in survey]))
    assert "Date of the survey 14 March 2025 and 2 January 2027" in first
    assert "date of the survey" not in first
    assert "fell by 2.4%" in first
    assert "A 4000 3800 -5.0 B 4200 4200 +0.0 Patch (excluded) 4400 3600 -18.2" in region


def test_a_survey_of_two_days_has_nothing_to_compare():
    assert (
        compare_visits(findings_of(visit("2027-01-02", A=4e3) + visit("2027-01-03", B=4e3))) == []
    )


def test_visits_with_no_date_go_by_age():
    survey = shots(age_days=7, rebound=30) + shots(age_days=28, rebound=33)
    (found,) = compare_visits(findings_of(survey))
    assert (found.earlier, found.rebound.percent) == ("an age of 7 days", approx(10))


def test_carbonation_depths_are_printed(report):
    survey = [shot | {"carbonation_mm": 3 + n} for n, shot in enumerate(shots(rebound=38))]
    _, region, _, readings = parts(report(survey))
    assert "is 3 to 10 mm" in region
    assert "Carbonation (mm)" in readings
    assert re.search(r"P8 [^P]* 38 10 ", readings)
