"""US practice, against worked examples, with each tabled number pinned."""

import re

import numpy as np
import pytest
from pytest import approx

import pulsecrete
from pulsecrete.structures.codes.aci import impacts, notes
from pulsecrete.structures.codes.aci.rules import kc_factor
from pulsecrete.structures.codes.student import t_quantile
from surveys import columns, cores, reasons, shots, without

UPV = pulsecrete.load("upv")
SIX = [27.1, 29.8, 32.7, 34.8, 31.5, 30.2]
OF_EN = re.compile(
    r"13791|\b0\.820?\b|characteristic(?!_)|strength.class|\bC\d\d/|supports|small region"
    r"|site line route|fck|median of nine|nineteen|grubbs",
    re.IGNORECASE,
)


def lab(strengths, **more):
    return without(cores(strengths, **more), "velocity_m_s")


def assess(drilled, survey=None, **options):
    (answer,) = UPV.assess(columns(survey or shots()), columns(drilled), code="aci", **options)
    return answer


def test_the_worked_example_of_aci_562():
    answer = assess(lab(SIX))
    result = answer.findings.conventional.characteristic("cores")
    assert (answer.characteristic_mpa, answer.route) == (approx(25.926, abs=5e-4), "cores")
    assert (round(result.mean_mpa, 2), round(result.sd_mpa / result.mean_mpa, 4)) == (31.02, 0.0851)
    assert not hasattr(answer, "strength_class")


def test_from_two_cores_up():
    # m = 30, V = 0.0943, so 27 x (1 - 1.28 x sqrt(0.0256 + 0.0015)).
    assert assess(lab([28, 32])).characteristic_mpa == approx(21.311, abs=1e-3)
    one = assess(lab([28]))
    assert one.characteristic_mpa is None
    assert reasons(one, notes.ONE_CORED_PLACE)


def test_a_place_counts_once():
    first, second = lab([27, 32])
    twice = [first | {"core": "a"}, first | {"core": "b", "measured_mpa": 29}, second]
    assert assess(twice).characteristic_mpa == approx(21.311, abs=1e-3)


def test_the_table_of_kc():
    table = {2: 2.40, 3: 1.47, 4: 1.28, 5: 1.20, 6: 1.15, 8: 1.10, 10: 1.08, 12: 1.06, 16: 1.05}
    table |= {20: 1.03, 25: 1.02, 200: 1.02, 7: 1.125}
    assert {count: kc_factor(count) for count in table} == approx(table)
    for count in range(2, 26):
        assert kc_factor(count) == approx(t_quantile(0.9, count - 1) / 1.28, abs=0.01)


@pytest.mark.parametrize(
    ("length", "diameter", "moisture", "factor"),
    [
        *[(2 * mm, mm, "", f) for mm, f in {50: 1.06, 75: 1.03, 150: 0.98, 200: 0.98}.items()],
        *[(mm, 100, "", f) for mm, f in {100: 0.87, 125: 0.93, 150: 0.96, 175: 0.98}.items()],
        *[(mm, 100, "", 1) for mm in (176, 210)],
        (200, 100, "soaked", 1.09),
        (200, 100, "Air-dried", 0.96),
        (200, 100, "as received", 1),
        (75, 50, "soaked", 0.96 * 1.06 * 1.09),
    ],
)
def test_each_correction(length, diameter, moisture, factor):
    drilled = lab(SIX, core_length_mm=length, core_diameter_mm=diameter, core_moisture=moisture)
    assert assess(drilled).characteristic_mpa == approx(25.926 * factor, abs=1e-3)


def test_a_core_with_its_own_velocity_keeps_its_moisture():
    answer = assess(cores(SIX, Moisture="dried"))
    assert answer.characteristic_mpa == approx(25.926 * 0.96, abs=1e-3)


@pytest.mark.parametrize(
    ("strengths", "verdict"),
    [
        ([25.0, 24.1, 22.9], "meets"),
        ([23.8, 23.8, 23.8], "meets"),  # a mean of 85%
        ([23.8, 23.8, 23.7], "fails"),
        ([21.0, 27, 27], "meets"),  # a core of 75%
        ([20.9, 27, 27], "fails"),
        ([22.1] * 8, "fails"),  # 79%
        ([30, 31], None),
    ],
)
def test_the_verdict_of_aci_318(strengths, verdict):
    assert assess(lab(strengths, design_strength_mpa=28)).verdict == verdict


def test_the_verdict_takes_no_correction_of_aci_562():
    sizes = {"core_length_mm": 100, "core_diameter_mm": 50}
    drilled = lab([23.5] * 3, design_strength_mpa=28, core_moisture="soaked", **sizes)
    assert assess(drilled).verdict == "fails"


def test_a_places_mean_hides_no_weak_core():
    first, *others = lab([20, 28, 28], design_strength_mpa=28)
    drilled = [first | {"core": "a"}, first | {"core": "b", "measured_mpa": 30}, *others]
    assert assess(drilled).verdict == "fails"


def test_cores_from_the_fast_places_give_no_verdict():
    answer = assess(lab([30] * 8, design_strength_mpa=28)[5:])
    assert (answer.characteristic_mpa, answer.verdict) == (None, None)


def test_what_withholds_the_strength():
    narrow = assess(lab(SIX, core_length_mm=98, core_diameter_mm=49))
    assert reasons(narrow, notes.NO_DIAMETER_FACTOR) == [notes.NO_DIAMETER_FACTOR(49)]
    assert reasons(assess(lab(SIX), rule="en"), notes.NOT_ASTM_FACTORS)
    assert assess(lab(SIX), rule="astm").characteristic_mpa == approx(25.926, abs=5e-4)


def test_a_small_region_is_explained():
    answer = assess(lab(SIX), small_regions=True)
    assert answer.characteristic_mpa == approx(25.926, abs=5e-4)
    assert notes.NO_RULE_FOR_SMALL_REGION() in answer.own_notes


@pytest.mark.parametrize(
    ("read", "number"),
    [
        ([30] * 9 + [35], 30.5),
        ([30] * 8 + [37.5] * 2, 31.5),  # 6 from the mean
        ([30] * 8 + [38] * 2, 30),
        ([30] * 7 + [40] * 3, impacts.IMPACTS_FAR_FROM_MEAN(3, 10)),
        ([30] * 9 + [np.nan], impacts.FEWER_THAN_TEN_IMPACTS(9)),
    ],
)
def test_impacts_by_astm_c805(read, number):
    assert list(impacts.MEAN_OF_TEN.combine(np.array([read], dtype=float))) == [number]


def test_every_interface_gives_it_in_its_own_words(cli, client, record, save, tmp_path):
    struck = {f"R{number}": 30 for number in range(1, 10)} | {"R10": 35}
    survey = shots(**struck)
    drilled = lab(SIX, design_strength_mpa=28, core_moisture="soaked")
    sheets = save("survey.csv", survey), "--cores", save("cores.csv", drilled)
    assert assess(drilled, survey).findings.readings.column("rebound").tolist() == [30.5] * 8
    result = cli("assess", "upv", *sheets, "--code=aci", "--out", tmp_path / "r.html")
    (row,) = result.rows
    assert (float(row["characteristic_mpa"]), row["verdict"]) == (approx(28.26, abs=0.01), "meets")
    client.post("/project", data={"code": "aci"})
    cli("import", *sheets, "--record", record)
    pages = [(tmp_path / "r.html").read_text(encoding="utf-8"), client.get("/report").text]
    for text in (result.out + result.err, *pages):
        assert "28.3 MPa" in text
        assert OF_EN.findall(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", text)) == []


def test_astms_factors_under_en_13791_point_here(cli, save):
    sheets = save("survey.csv", shots()), "--cores", save("cores.csv", lab([30] * 8))
    (row,) = cli("assess", "upv", *sheets, "--rule=astm").rows
    assert (row["characteristic_mpa"], "--code aci" in row["reason"]) == ("", True)


def test_cores_need_no_survey_and_no_place():
    drilled = without(lab(SIX, design_strength_mpa=28, core_moisture="dried"), "location")
    (answer,) = UPV.assess(None, columns(drilled), code="aci")
    assert (answer.characteristic_mpa, answer.verdict) == (approx(24.889, abs=1e-3), "meets")


def test_a_weak_core_with_no_factor_cannot_be_passed_over():
    *sound, weak = lab([30, 30, 30, 13], design_strength_mpa=28)
    assert assess(sound).verdict == "meets"
    assert assess([*sound, weak | {"core_length_mm": 150}]).verdict != "meets"


def test_a_survey_by_rebound_alone():
    survey = [{"location": f"P{number}", "rebound": 33 + number} for number in range(1, 7)]
    answer = assess(lab(SIX, design_strength_mpa=28), survey)
    assert (answer.characteristic_mpa, answer.verdict) == (approx(25.926, abs=1e-3), "meets")
