"""Every strength names its specimen, and every exclusion stands beside the result."""

import csv
import html
import io
import re

import openpyxl
import pytest
from pytest import approx

import made_up
import pulsecrete
from pulsecrete.calibration.notes import UNCALIBRATED
from pulsecrete.core.specimens import scale_for
from pulsecrete.structures.assessment.notes import ExcludedPlace, PlacesExcluded
from surveys import STRENGTHS, columns, cores, shots, without

LAB = without(cores(), "velocity_m_s")
CUBE = ("--output-basis", "cube")
REASON = "<b>honeycomb</b> & {{ 7 * 7 }}"
HONEYCOMB = {"location": "V", "velocity_m_s": 1745, "exclusion_reason": REASON}
SAID = f"1 place excluded: V (1745 m/s, a possible defect; reason: {REASON})."
SPECIMEN = r"MPa(?:, | \()(cube|cylinder|2:1 core)"


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def named_after(lead, text):
    """The specimen of the first strength that follows some words."""
    strength = text[text.index("MPa", text.index(lead)) :]
    found = re.match(SPECIMEN, strength)
    return found and found[1]


def exclusions_on(page):
    return [words(found) for found in re.findall(r'<p class="exclusions">(.*?)</p>', page)]


@pytest.fixture(scope="module")
def cube_model(readings_csv, training, tmp_path_factory):
    from pulsecrete_export import export
    from pulsecrete_train import Recipe, load_samples, train

    samples = load_samples(readings_csv, task="upv", basis="cube")
    path = tmp_path_factory.mktemp("cubes") / "cubes.onnx"
    export(train(Recipe("stack", made_up.SMALL_STACK), samples, folds=2), path)
    return path


@pytest.fixture(
    params=[
        ("cylinder", None, "cylinder", "2:1 core"),
        ("cylinder", "cube", "cube", "cube"),
        ("cube", None, "cube", "2:1 core"),
        ("cube", "cylinder", "cylinder", "2:1 core"),
    ],
    ids=lambda case: f"{case[0]} as {case[1]}",
)
def case(request):
    """A model, the options, and the specimens of its estimates and of a region's results."""
    own, shown, *specimens = request.param
    model = "upv" if own == "cylinder" else request.getfixturevalue("cube_model")
    return model, ["--output-basis", shown] if shown else [], *specimens


@pytest.fixture
def assess(cli, save):
    def run(model, survey, lab, *options):
        sheets = [save("s.csv", survey), *(["--cores", save("c.csv", lab)] if lab else [])]
        result = cli("assess", model, *sheets, *options)
        assert result.status == 0, result.err
        return result

    return run


@pytest.mark.parametrize(
    ("unit", "own", "shown", "label", "labelled"),
    [
        ("MPa", "150 x 300 mm cylinder", None, "MPa, cylinder", "41.0 MPa (cylinder)"),
        ("MPa", "150 x 300 mm cylinder", "cube", "MPa, cube", "50.0 MPa (cube)"),
        ("MPa", "100 mm Cube", None, "MPa, cube", "41.0 MPa (cube)"),
        ("MPa", "cube", "cylinder", "MPa, cylinder", "33.6 MPa (cylinder)"),
        ("psi", "cylinder", "cube", "psi, cube", "7,252 psi (cube)"),
        ("MPa", "unstated", None, "MPa, specimen not stated", "41.0 MPa (specimen not stated)"),
    ],
)
def test_a_scale_names_the_specimen_that_it_shows(unit, own, shown, label, labelled):
    scale = scale_for(unit, own, shown)
    assert (scale.label, scale.labelled(41)) == (label, labelled)


def test_the_answer_and_the_report_name_each_specimen(case, assess, tmp_path):
    model, options, of_estimates, of_results = case
    said = assess(model, shots(), LAB, *options, "--out", tmp_path / "r.html").err
    report = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert named_after("Characteristic in-situ strength", said) == of_results
    assert named_after("5% point is", said) == named_after("5% point is", report) == of_results
    assert re.search("in-situ strength, as a (cube|2:1 core)", report)[1] == of_results
    assert named_after("On the line", report) == "2:1 core"
    for lead in ("Strength (", "from the other cores", "Map of the", "Model (", "5–95% ("):
        assert named_after(lead, report) == of_estimates, lead
    assert re.search(r"–[\d.]+ " + SPECIMEN, report)[1] == of_estimates  # the map's key


def test_each_sheet_of_strengths_names_its_specimen(case, assess, tmp_path):
    model, options, of_estimates, of_results = case
    assess(model, shots(), LAB, *options, "--out", tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")

    def column(sheet, name):
        return next(cells[1:] for cells in zip(*book[sheet].values, strict=True) if name in cells)

    assert set(column("Regions", "basis")) == {of_results}
    assert set(column("Places", "basis")) == {of_estimates}
    assert set(column("Cores", "converted_to")) == {of_results}
    factor = 1 / 0.82 if of_results == "cube" else 1
    assert column("Cores", "converted_mpa") == approx([factor * mpa for mpa in STRENGTHS])


@pytest.mark.parametrize("crushed", ["core", "cube"])
def test_the_labelled_tables_read_back_to_the_same_result(crushed, assess):
    is_sized = crushed == "core"
    lab = LAB if is_sized else without(LAB, "core_length_mm", "core_diameter_mm")
    options = [*CUBE, *([] if is_sized else ["--basis", "cube"])]
    first, places, drilled = (
        assess("upv", shots(), lab, *options, "--table", table).out
        for table in ("regions", "places", "cores")
    )
    again = assess("upv", places.strip(), drilled.strip(), *CUBE).out
    (before,), (after,) = (csv.DictReader(io.StringIO(table)) for table in (first, again))
    assert float(after["characteristic_mpa"]) == approx(float(before["characteristic_mpa"]))


@pytest.mark.parametrize("command", ["predict", "suggest"])
def test_a_table_with_fixed_columns_has_its_specimen_beside_it(command, case, cli, save):
    model, options, of_estimates, _ = case
    result = cli(command, model, save("s.csv", shots()), *options, "--format", "table")
    assert re.findall("cube|cylinder", result.err) == [of_estimates]
    assert result.out.splitlines()[0].split()[-4:] == ["upper_mpa", "status", "cores", "reason"]


def test_calibrate_tells_the_models_specimen_from_the_standards(cube_model, cli, save, tmp_path):
    said = cli("calibrate", cube_model, save("c.csv", cores()), "--out", tmp_path / "s.json").err
    assert named_after("RMSE", said) == "cube"
    assert named_after("Characteristic in-situ strength", said) == "2:1 core"


def test_a_strength_in_a_reason_keeps_the_models_specimen(calibrate, cli):
    site = calibrate(cores(STRENGTHS[:3], rebound=22)).path
    reading = ("velocity_m_s=4000", "rebound=55")
    (row,) = csv.DictReader(io.StringIO(cli("predict", "upv", *reading, "--site", site, *CUBE).out))
    assert named_after(UNCALIBRATED, row["reason"]) == "cylinder"


@pytest.mark.parametrize(
    ("shown", "of_estimates", "of_results"), [("", "cylinder", "2:1 core"), ("cube",) * 3]
)
def test_the_stations_pages_name_each_specimen(
    shown, of_estimates, of_results, cli, client, record, save
):
    cli("import", save("s.csv", shots()), "--cores", save("c.csv", LAB), "--record", record)
    choices = {"title": "", "unit": "MPa", "output_basis": shown, "grades": "is516", "rule": "en"}
    client.post("/project", data=choices)
    survey, place, listing = (
        words(client.get(address).text) for address in ("/", "/locations/1", "/locations")
    )
    assert named_after("5% point is", survey) == of_results
    assert re.search(r"As a (\w+) \(MPa\)", survey)[1] == of_estimates  # the cores
    leads = ("Mean strength", "Lowest strength", "Pulse velocity (m/s) Strength (", "without it")
    for lead in (*leads, "from the other cores"):
        assert named_after(lead, survey) == of_estimates, lead
    for page in (survey, place):  # the latest reading, and the place's estimate
        assert re.search(SPECIMEN + "(,| ·) bounds", page)[1] == of_estimates
    assert re.search(r"–[\d.]+ " + SPECIMEN, survey)[1] == of_estimates
    assert re.findall(r"\.\d (\w+) calibrated", survey) == [of_estimates] * 8  # the latest places
    assert re.findall(r"\.\d (\w+) \d+ calibrated", listing) == [of_estimates] * 8


def test_an_exclusion_has_the_places_velocities_its_finding_and_the_reason():
    excluded = [
        ("V", 1745, "direct", "honeycomb"),
        ("V", 1600, "indirect", "honeycomb"),
        ("R", 4200, "direct", "repair"),
        ("N", "no signal", "direct", "render"),
    ]
    names = ("location", "velocity_m_s", "transmission", "exclusion_reason")
    survey = shots(transmission="direct", exclusion_reason="")
    survey += [dict(zip(names, row, strict=True)) for row in excluded]
    answer = pulsecrete.load("upv").assess(columns(survey), columns(LAB))[0]
    places = (
        ExcludedPlace("V", (1745, 1600), True, "honeycomb"),
        ExcludedPlace("R", (4200,), False, "repair"),
        ExcludedPlace("N", (), False, "render"),
    )
    assert answer.exclusions == [PlacesExcluded(places)]


@pytest.mark.parametrize("lab", [LAB, None], ids=["cored", "screened"])
def test_an_excluded_honeycomb_stands_beside_the_result(lab, assess, cli, client, record, tmp_path):
    result = assess("upv", [*shots(), HONEYCOMB], lab, "--out", tmp_path / "r.html")
    assert f"  {SAID}" in result.err.splitlines()
    assert SAID in next(csv.DictReader(io.StringIO(result.out)))["reason"]
    page_one = (tmp_path / "r.html").read_text(encoding="utf-8").split('<table class="part"')[1]
    assert exclusions_on(page_one) == [SAID]
    assert words(page_one).count("excluded") == 1

    drilled = ["--cores", tmp_path / "c.csv"] if lab else []
    cli("import", tmp_path / "s.csv", *drilled, "--record", record)
    assert exclusions_on(client.get("/").text) == [SAID]
