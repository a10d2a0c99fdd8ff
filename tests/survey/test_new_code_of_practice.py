"""A code of practice is one class and one entry in CODES, and nothing of EN 13791 shows through."""

import csv
import json
import math
import re

import numpy as np
import pytest
from pytest import approx

import pulsecrete
from pulsecrete.core.notes import Note
from pulsecrete.core.specimens import Conversion
from pulsecrete.core.tasks.rebound import ImpactRule
from pulsecrete.structures.codes.practice import (
    Characteristic,
    Conclusion,
    Outcome,
    Verdict,
    Wording,
)
from pulsecrete.structures.codes.registry import CODES
from surveys import columns, cores, shots, without

UPV = pulsecrete.load("upv")
OF_EN = re.compile(
    r"13791|\b0\.820?\b|characteristic(?!_)|strength.class|supports|cores alone|small region"
    r"|site line route|fck|median of nine|nineteen|grubbs",
    re.IGNORECASE,
)
IMPACTS = {"R1": 30, "R2": 31, "R3": 38}  # too few for EN 13791
SURVEY = shots(**IMPACTS)
LAB = without(cores([40, 44], core_length_mm=100, design_strength_mpa=25), "velocity_m_s")
STRENGTH = 0.7 * 40


class Said(Note, frozen=True):
    code = property(lambda self: "said")  # not registered, as other tests list all messages

    words: str

    def finding(self, voice):
        return self.words


class HouseRule:
    title = "House rule 1"
    conversion = Conversion(
        "house", "House table 2", "1.00 only", lambda ratio, core: 0.7 if ratio == 1 else None
    )
    impact_rule = ImpactRule(lambda sets: np.nanmean(sets, axis=1), "Impacts are averaged.")
    columns = ("acceptance", "reserve_mpa")
    wording = Wording(
        strength="working strength",
        headline="safe working strength",
        meaning="No core was weaker.",
        source="the weakest core",
        reach="100 m/s",
        method=Said("it has no table"),
    )

    def obstacles(self, evidence):
        return []

    def reach(self, evidence):
        return math.inf

    def routes(self, evidence):
        steps = [Said("the lowest core is taken")]
        return {
            "load test": Outcome(None, [Said("none was made")]),
            "lowest core": Outcome(Characteristic(evidence.lowest_mpa), working=steps),
        }

    def conclude(self, evidence, strength_mpa):
        reserve = strength_mpa - 25
        return Conclusion({"acceptance": "yes", "reserve_mpa": reserve}, Said("accepted"))

    def judge(self, evidence, strength_mpa, specified_mpa):
        return Verdict(strength_mpa >= specified_mpa, Said("it will do"))

    def remarks(self, evidence):
        return []


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(CODES, "house", HouseRule())


@pytest.fixture
def sheets(save):
    return save("survey.csv", SURVEY), "--cores", save("cores.csv", LAB)


def assess(lab=LAB, **options):
    (answer,) = UPV.assess(columns(SURVEY), lab and columns(lab), code="house", **options)
    return answer


def words_of_en(text):
    """Styles and drawings hold numbers of their own."""
    return OF_EN.findall(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", text))


def assert_is_the_house_report(page):
    assert words_of_en(page) == []
    own = ["28.0 MPa", "safe working strength", "Accepted.", "The lowest core is taken", "0.700"]
    own += ["House rule 1", "House table 2", "Impacts are averaged", "No core was weaker"]
    assert [words for words in own if words not in page] == []


def test_python_gives_its_conversion_impacts_route_and_columns():
    answer = assess()
    assert (answer.characteristic_mpa, answer.route) == (approx(STRENGTH), "lowest core")
    assert (answer.acceptance, answer.reserve_mpa) == ("yes", approx(STRENGTH - 25))
    assert answer.findings.readings.column("rebound").tolist() == [33] * 8
    assert not hasattr(answer, "strength_class")


def test_its_columns_are_there_without_cores():
    row = assess(None).to_dict()
    assert list(row)[5:9] == ["route", "acceptance", "reserve_mpa", "design_strength_mpa"]
    assert (row["acceptance"], row["reserve_mpa"]) == (None, None)


@pytest.mark.parametrize(("rule", "factor"), [("en", 0.82), ("astm", 0.87)])
def test_a_named_rule_replaces_its_conversion(rule, factor):
    lab = [core | {"measured_mpa": 40} for core in LAB]
    assert assess(lab, rule=rule).characteristic_mpa == approx(factor * 40)


def test_a_core_that_it_does_not_convert_is_listed_in_its_terms():
    answer = assess([core | {"core_length_mm": 200} for core in LAB])
    assert answer.characteristic_mpa is None
    assert {(n.standard, n.scope) for n in answer.exclusions} == {("House table 2", "1.00 only")}


def test_a_site_file_keeps_it(calibrate):
    result = calibrate(LAB, SURVEY, "--code=house")
    routes = {"load test": None, "lowest core": {"strength_mpa": approx(STRENGTH)}}
    assert result.site["conventional"]["routes"] == routes
    assert [core["rebound"] for core in result.site["cores"]["rows"]] == [33, 33]
    assert words_of_en(result.said + json.dumps(result.site["conventional"]["notes"])) == []
    opened = UPV.load_site(result.path).conventional
    assert opened.characteristic("lowest core").strength_mpa == approx(STRENGTH)


def test_the_command_and_its_report_use_its_words(cli, sheets, tmp_path):
    result = cli("assess", "upv", *sheets, "--code=house", "--out", tmp_path / "r.html")
    (row,) = result.rows
    assert (row["acceptance"], float(row["reserve_mpa"])) == ("yes", approx(3))
    assert words_of_en(result.out + result.err) == []
    assert_is_the_house_report((tmp_path / "r.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("has_cores", [False, True])
def test_a_result_is_withheld_in_its_words(cli, save, sheets, tmp_path, has_cores):
    slow = save("slow.csv", [*SURVEY, {"location": "Q", "velocity_m_s": 1900}])
    given = sheets[1:] if has_cores else ()
    result = cli("assess", "upv", slow, *given, "--code=house", "--out", tmp_path / "r.html")
    assert (result.rows[0]["characteristic_mpa"], result.rows[0]["acceptance"]) == ("", "")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert words_of_en(result.out + result.err + page) == []


def test_its_results_are_not_shown_as_cubes_by_the_factor_of_en(cli, client, sheets):
    assert cli("assess", "upv", *sheets, "--code=house", "--output-basis=cube").status == 2
    assert (
        client.post("/project", data={"code": "house", "output_basis": "cube"}).status_code == 400
    )


@pytest.mark.parametrize(("survey", "status"), [(shots(), 303), (SURVEY, 400)])
def test_a_project_with_impacts_keeps_its_rule(cli, client, record, save, survey, status):
    cli("import", save("survey.csv", survey), "--record", record)
    assert client.post("/project", data={"code": "house"}).status_code == status


def test_the_station_reads_and_reports_by_it(cli, client, record, sheets):
    assert "House rule 1" in client.get("/project").text
    client.post("/project", data={"code": "house"})
    cli("import", *sheets, "--record", record)
    assert_is_the_house_report(client.get("/report").text)
    page = client.get("/", follow_redirects=True).text
    assert "safe working strength" in page
    assert words_of_en(page) == []
    readings = csv.DictReader(client.get("/export/readings.csv").text.splitlines())
    assert [float(reading["rebound"]) for reading in readings] == [33] * 8
