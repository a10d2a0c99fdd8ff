"""Sheets on which a careless reading gives too high a strength."""

import pytest
from pytest import approx

import pulsecrete
from surveys import FROM_LINE, SIZE, STRENGTHS, columns, cores, shots, without
from worded import NoteWith, notes_in, raises_note

UPV = pulsecrete.load("upv")
LAB = without(cores(), "velocity_m_s")


def answer(survey, lab=LAB, **options):
    return UPV.assess(columns(survey), columns(lab), **options)[0]


def places(count, velocity, **more):
    return [{"location": f"Q{n}", "velocity_m_s": velocity + n} | more for n in range(count)]


@pytest.mark.parametrize("transmission", ["direct", "indirect"])
@pytest.mark.parametrize("count", [1, 8, 30])
def test_more_bad_concrete_does_not_clear_itself(count, transmission):
    found = answer([*shots(), *places(count, 2300, transmission=transmission)])
    assert found.characteristic_mpa is None
    defects = tuple(f"Q{n}" for n in range(count))
    assert NoteWith("open_defects", places=defects) in notes_in(found.reason)


@pytest.mark.parametrize("age", [28, 27, 7])
def test_a_places_mean_does_not_hide_its_weak_core(age):
    drilled = cores(age_days=28)
    weak = drilled[0] | {"measured_mpa": 12, "age_days": age}
    assert answer(shots(), [*drilled, weak]).characteristic_mpa == 12 + 2


@pytest.mark.parametrize("naming", ["Sample", "Specimen", "No.", None])
def test_three_cores_on_three_rows_each_are_three_under_any_name(naming, calibrate):
    rows = [
        {naming or "Remark": number, "velocity_m_s": velocity + step, "measured_mpa": strength}
        | SIZE
        for number, (velocity, strength) in enumerate([(3900, 28), (4100, 31), (4400, 36)])
        for step in (0, 15, 30)
    ]
    result = calibrate(rows if naming else without(rows, "Remark"))
    assert len(result.site["checks"]) == 3
    assert result.from_cores is None


def test_unnamed_cores_that_happen_to_be_equal_stay_apart(calibrate):
    rows = without(cores([30, 30, 31, 31, 31, 32, 32, 33]), "location")
    assert calibrate(rows).from_cores == approx(26.25)


def test_a_method_typed_once_for_its_element_holds_for_it(calibrate, cli, save):
    walls, slab = shots(element="Wall", Method="Direct"), places(5, 3700)
    slab[0] |= {"element": "Slab", "Method": "Indirect"}
    result = calibrate(cores(), [*walls, *slab])
    assert result.from_line == approx(FROM_LINE, abs=0.005)
    scored = cli("predict", "upv", save("s.csv", [*walls, *slab]), "--site", result.path).rows
    assert {row["status"] for row in scored[8:]} == {"screening"}


@pytest.mark.parametrize("mark", ["-do-", "Ditto", "〃"])
def test_a_ditto_mark_is_the_region_above(mark):
    found = answer([*shots(region="Deck"), *places(1, 1500, region=mark)])
    assert NoteWith("open_defects", places=("Q0",)) in notes_in(found.reason)


@pytest.mark.parametrize("times", [("Time", "Time 2", "Time 3"), ("Time", "Time.1", "Time.2")])
def test_a_first_time_with_no_number_is_a_shot(times):
    row = {"location": "Q", "path_mm": 400} | dict(zip(times, (260, 100, 100), strict=True))
    assert NoteWith("open_defects", places=("Q",)) in notes_in(UPV.assess(row)[0].reason)


def test_a_defect_at_a_core_counts_though_the_survey_lacks_its_place():
    slow = {"location": "K9", "velocity_m_s": 1900, "measured_mpa": 18} | SIZE
    found = answer(shots(), [*cores(), slow])
    assert found.characteristic_mpa is None
    assert NoteWith("open_defects", places=("K9",)) in notes_in(found.reason)


def test_rows_that_are_left_out_reach_the_answer_and_the_report(cli, save, tmp_path):
    withdrawn = cores()[0] | {"measured_mpa": 9, "withdrawal_reason": "cracked"}
    sheets = (save("s.csv", shots()), "--cores", save("c.csv", [*cores(), withdrawn]))
    (row,) = cli("assess", "upv", *sheets, "--out", tmp_path / "r.html").rows
    for text in (row["reason"], (tmp_path / "r.html").read_text(encoding="utf-8")):
        assert NoteWith("withdrawn_left_out", rows=("P1 (line 10: cracked)",)) in notes_in(text)


def test_an_element_that_gave_no_reading_is_no_heading():
    found = answer([{"element": "C2"}, *shots(element="C1")])
    assert NoteWith("places_with_refused_shots", places=("C2 / row 1",)) in notes_in(found.reason)


def test_a_small_region_must_be_read_in_one_way():
    survey = [*shots(), *places(9, 3400, transmission="indirect")]
    lab = [core | {"measured_mpa": 30} for core in LAB[:3]]
    assert answer(survey, lab, small_regions=True).characteristic_mpa is None


def test_a_bare_number_is_not_the_end_of_an_elements_name():
    with raises_note(pulsecrete.InputError, "core_matches_no_place"):
        answer(shots(element="Beam 1"), [core | {"element": "1"} for core in LAB])


def test_several_columns_may_name_an_element():
    survey = shots(Column="C1", Beam="")
    assert answer(survey).findings.places[0].label == "C1 / P1"


def test_a_region_that_is_all_excluded_has_no_strength():
    found = answer(shots(exclusion_reason="to be rebuilt"))
    assert (found.characteristic_mpa, found.fifth_percentile_mpa) == (None, None)


def test_a_strength_is_never_rounded_up_to_a_class(cli, save):
    sheet = save("c.csv", cores([strength - 1.17 for strength in STRENGTHS]))
    result = cli("assess", "upv", save("s.csv", shots()), "--cores", sheet)
    assert "strength: 24.9" in result.err
    assert result.rows[0]["strength_class"] == "C20/25"


def test_what_is_withheld_is_null_in_json(cli, save):
    survey = save("s.csv", [*shots(region="Deck"), *places(3, 4000, region="Pier")])
    rows = cli("assess", "upv", survey, "--cores", save("c.csv", LAB), "--format=json").json
    assert [row["route"] for row in rows] == ["site line", None]
