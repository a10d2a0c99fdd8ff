"""A region's verdict, from a specified strength wherever it is stated."""

import pytest

import pulsecrete
from pulsecrete.structures.assessment.verdict import NO_STRENGTH_TO_JUDGE, SpecifiedStrengthsDiffer
from pulsecrete.structures.codes.registry import code_named
from surveys import FROM_LINE, STRENGTHS, columns, cores, shots, without

UPV = pulsecrete.load("upv")


def lab(strengths=STRENGTHS, **more):
    return without(cores(strengths, **more), "velocity_m_s")


def assess(survey, drilled, **options):
    (answer,) = UPV.assess(columns(survey), drilled and columns(drilled), **options)
    return answer


# The strength is 26.14 MPa, which is 0.85 x 30.75.
@pytest.mark.parametrize(
    ("specified", "verdict"),
    [(30.7, "meets"), (30.8, "fails"), ("C30/37", "meets"), ("C35/45", "fails")],
)
def test_on_either_sheet_or_both(specified, verdict):
    stated = {"design_strength_mpa": specified}
    for on_survey, on_cores in [(stated, {}), ({}, stated), (stated, stated)]:
        answer = assess(shots(**on_survey), lab(**on_cores))
        assert (round(answer.characteristic_mpa, 2), answer.verdict) == (FROM_LINE, verdict)


def test_a_strength_that_equals_its_limit_meets_it():
    code = code_named("en13791")
    assert [code.judge(None, mpa, 35).label for mpa in (29.75, 29.749)] == ["meets", "fails"]


def test_none_is_specified():
    answer = assess(shots(), lab())
    assert (answer.verdict, answer.design_strength_mpa, answer.judgement) == (None, None, None)


@pytest.mark.parametrize("drilled", [None, lab(STRENGTHS[:7])])
def test_no_verdict_where_the_strength_is_withheld(drilled):
    answer = assess(shots(design_strength_mpa=8), drilled)
    assert (answer.verdict, answer.design_strength_mpa) == (None, 8)
    assert NO_STRENGTH_TO_JUDGE(8, "characteristic strength") in answer.own_notes


@pytest.mark.parametrize("drilled", [lab(design_strength_mpa=35), cores(design_strength_mpa=35)])
def test_the_sheets_disagree(drilled):
    answer = assess(shots(design_strength_mpa=25), drilled)
    assert (answer.verdict, answer.design_strength_mpa) == (None, None)
    assert SpecifiedStrengthsDiffer((25, 35)) in answer.own_notes


def test_an_uncored_place_disagrees_until_it_is_excluded():
    other = {"location": "Q", "velocity_m_s": 4200, "design_strength_mpa": 35}
    survey = [*shots(design_strength_mpa=25), other]
    assert assess(survey, lab()).verdict is None
    assert assess(survey, lab(), exclusions={"Q": "a repair"}).verdict == "meets"


def test_one_strength_in_two_units_agrees():
    answer = assess(shots(design_strength_mpa=27.6), lab(design_strength_psi=4000))
    assert (answer.verdict, answer.design_strength_mpa) == ("meets", 27.6)


def test_each_region_has_its_own():
    survey = shots(region="A", design_strength_mpa=25) + shots(region="B", design_strength_mpa=35)
    answers = UPV.assess(columns(survey), columns(lab(region="A") + lab(region="B")))
    assert [answer.verdict for answer in answers] == ["meets", "fails"]


@pytest.mark.parametrize("given", ["design_strength_mpa=35", "strength_class=C35/45"])
def test_the_command_and_its_report(cli, save, tmp_path, given):
    sheets = save("survey.csv", shots()), given, "--cores", save("cores.csv", lab())
    (row,) = cli("assess", "upv", *sheets, "--out", tmp_path / "r.html").rows
    assert (row["verdict"], float(row["design_strength_mpa"])) == ("fails", 35)
    assert "29.75 MPa" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_stations_region(cli, client, record, save):
    sheets = save("survey.csv", shots()), "--cores", save("cores.csv", lab())
    cli("import", *sheets, "--record", record)
    assert client.post("/project", data={"specified:1": "C35/45"}).status_code == 303
    assert 'value="35 MPa"' in client.get("/project").text
    for address in ("/report", "/"):
        assert "29.75 MPa" in client.get(address, follow_redirects=True).text
    for slip in ("4000", "strong"):
        assert client.post("/project", data={"specified:1": slip}).status_code == 400
    client.post("/project", data={"specified:1": ""})
    assert "29.75 MPa" not in client.get("/report").text
