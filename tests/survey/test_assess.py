"""`assess`: one answer for each region."""

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import pulsecrete
from made_up import MIX, REPOSITORY
from pulsecrete.structures.assessment.percentile import mixture_percentile
from surveys import FROM_CORES, FROM_LINE, SIZE, columns, cores, shots, without
from worded import NoteWith, codes_in, notes_in, raises_note, says

UPV = pulsecrete.load("upv")
LAB = without(cores(), "velocity_m_s")
CAR_PARK = [REPOSITORY / "examples/car-park" / name for name in ("survey.csv", "cores.csv")]
PSI = 145.03774


def assess(survey, lab=None, **options):
    return UPV.assess(columns(survey), columns(lab) if lab else None, **options)


def place(name, velocity):
    return {"location": name, "velocity_m_s": velocity}


def test_the_line_applies_where_its_conditions_hold_and_the_cores_are_a_check():
    (answer,) = assess(shots(), LAB)
    assert (answer.route, answer.strength_class) == ("site line", "C25/30")
    assert answer.characteristic_mpa == approx(FROM_LINE, abs=0.005)
    assert (answer.locations, answer.cores) == (8, 8)
    check = NoteWith(
        "route_as_check", route="cores alone", strength_mpa=approx(FROM_CORES, abs=0.005)
    )
    assert check in notes_in(answer.reason)


def test_else_the_cores_alone_apply_and_the_reason_says_why():
    (answer,) = assess([*shots(), place("Q", 4900)], LAB)
    assert answer.route == "cores alone"
    assert answer.characteristic_mpa == approx(FROM_CORES, abs=0.005)
    assert NoteWith("line_extrapolated", places=("Q",)) in notes_in(answer.reason)


@pytest.mark.parametrize(
    ("drilled", "strengths", "is_small", "expected", "words"),
    [
        (slice(0, 3), [28, 30, 32], True, 30, NoteWith("stated_small")),
        (slice(0, 3), [28, 30, 32], False, None, NoteWith("too_few_cores")),
        (slice(0, 3), [27, 30, 33], True, None, "range over 20.0%"),
        (slice(4, 7), [28, 30, 32], True, None, NoteWith("lowest_not_cored")),
        (slice(0, 2), [28, 30], True, None, "takes 3 cores"),
    ],
)
def test_else_a_small_region_takes_the_mean(drilled, strengths, is_small, expected, words):
    lab = [core | {"measured_mpa": s} for core, s in zip(LAB[drilled], strengths, strict=True)]
    (answer,) = assess(shots(), lab, small_regions=is_small)
    assert answer.characteristic_mpa == expected
    assert answer.route == ("small region" if expected else None)
    assert says(answer.reason, words)


def test_the_command_takes_small_regions_by_name(cli, save):
    survey = save("s.csv", [*shots(region="Stair"), *shots(region="Deck")])
    lab = [core | {"measured_mpa": 30, "region": r} for r in ("Stair", "Deck") for core in LAB[:3]]
    arguments = ("assess", "upv", survey, "--cores", save("c.csv", lab), "--small-region")
    assert [row["route"] for row in cli(*arguments, "stair").rows] == ["small region", ""]
    assert [row["route"] for row in cli(*arguments).rows] == ["small region"] * 2
    assert "no region 'Stairs'" in cli(*arguments, "Stairs").err


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (range(4100, 4200, 4), NoteWith("chosen_for_spread")),
        (range(3800, 3900, 4), NoteWith("cores_from_fast_places")),
    ],
)
def test_cores_that_are_no_random_sample_are_said_to_bias_the_cores_alone(others, expected):
    survey = [*shots(), *(place(f"Q{velocity}", velocity) for velocity in others)]
    assert expected in notes_in(assess(survey, LAB)[0].reason)
    assert "biases" not in assess(shots(), LAB)[0].reason


def test_a_region_read_in_two_ways_has_one_characteristic_strength():
    direct, indirect = assess([*shots(), *shots(transmission="indirect")[:4]], LAB)
    assert direct.characteristic_mpa == approx(FROM_LINE, abs=0.005)
    assert (indirect.transmission, indirect.locations, indirect.cores) == ("indirect", 4, 4)
    assert indirect.characteristic_mpa is None
    assert NoteWith("answer_is_elsewhere", transmission="direct") in notes_in(indirect.reason)


def test_with_no_cores_it_says_where_to_drill():
    (answer,) = assess(shots(element="Wall"))
    suggested = UPV.suggest(columns(shots()))
    assert answer.drill_at == "; ".join(f"Wall / P{row + 1}" for row in suggested)
    assert (answer.characteristic_mpa, answer.fifth_percentile_mpa) == (None, None)
    assert "no_cores" in codes_in(answer.reason)


@pytest.mark.parametrize(
    ("core", "expected"),
    [
        (
            {"location": "P 1"},
            NoteWith("core_matches_no_place", core="P 1 (row 1)", similar=("C2 / P1", "C1 / P1")),
        ),
        ({"location": "P1"}, NoteWith("core_matches_several", places=("C1 / P1", "C2 / P1"))),
        (
            {"location": "P1", "element": "C3"},
            NoteWith("core_matches_no_place", core="C3 / P1 (row 1)"),
        ),
        (
            {"location": "P1", "region": "Pier", "velocity_m_s": 4000},
            NoteWith("core_may_be_of_region", core="P1", stated="Pier"),
        ),
    ],
)
def test_a_core_that_matches_no_place_or_two_stops_it_by_name(core, expected):
    survey = [*shots(element="C1"), *shots(element="C2")]
    with raises_note(pulsecrete.InputError, expected.code, **expected.values):
        assess([shot | {"region": ""} for shot in survey], [core | {"measured_mpa": 30} | SIZE])


def test_a_model_of_mixes_assesses_no_survey():
    with pytest.raises(pulsecrete.InputError, match="pulse velocity"):
        pulsecrete.load("rac").assess(MIX)


def test_uniformity_is_of_the_places_that_count():
    survey = [
        place(f"P{v}", v) | {"element": e}
        for e, v in zip("AABB", (4000, 4200, 4400, 900), strict=True)
    ]
    (answer,) = assess(survey, exclusions={"P900": "void"})
    assert (answer.mean_velocity_m_s, answer.velocity_cov_pct) == approx((4200, 100 * 200 / 4200))
    first, second = answer.findings.uniformity_by_element
    assert first.velocity_cov_pct == approx(100 * np.std([4000, 4200], ddof=1) / 4100)
    assert (second.locations, second.mean_velocity_m_s) == (1, 4400)


@given(st.lists(st.tuples(st.floats(5, 90), st.floats(0.03, 0.5)), min_size=1, max_size=30))
def test_five_percent_of_the_mixture_lies_below_its_point(places):
    medians, deviations = np.array(places).T
    point = mixture_percentile(medians, deviations)
    assert stats.lognorm.cdf(point, deviations, scale=medians).mean() == approx(0.05, abs=1e-5)


@pytest.mark.parametrize(
    ("more", "lab", "expected"),
    [
        ([], LAB[:2], NoteWith("too_few_for_percentile", places=2)),
        (
            [],
            [LAB[0] | {"measured_mpa": s} for s in (27, 28, 29)],
            NoteWith("too_few_for_percentile", places=1),
        ),
        ([place("V", 1500)], LAB, NoteWith("open_defects", places=("V",))),
        ([place(f"Q{n}", 3300) for n in range(9)], LAB[4:], NoteWith("mostly_extrapolated")),
        ([place("Q", 4000) | {"water_cement_ratio": 9}], LAB, NoteWith("not_estimated", places=1)),
    ],
)
def test_the_fifth_percentile_is_withheld(more, lab, expected):
    (answer,) = assess([*shots(), *more], lab)
    assert answer.fifth_percentile_mpa is None
    assert says(answer.reason, expected)


def test_results_in_psi_and_for_a_cube(cli):
    def first(*options):
        survey, lab = CAR_PARK
        return cli("assess", "upv", survey, "--cores", lab, "--format=json", *options).json[0]

    plain, other = first(), first("--unit", "psi", "--output-basis", "cube")
    for name in ("characteristic", "fifth_percentile"):
        assert other[f"{name}_psi"] == approx(plain[f"{name}_mpa"] * PSI / 0.82)
    assert (other["basis"], other["strength_class"]) == ("cube", plain["strength_class"])


def test_the_workbook_has_every_table(cli, tmp_path):
    survey, lab = CAR_PARK
    printed = cli("assess", "upv", survey, "--cores", lab, "--out", tmp_path / "r.xlsx").rows
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    sizes = {sheet.title: sheet.max_row - 1 for sheet in book}
    assert sizes == {"Regions": 2, "Elements": 18, "Cores": 13, "Places": 120, "Shots": 360}
    assert book["Regions"]["E2"].value == approx(float(printed[0]["characteristic_mpa"]), abs=1e-4)


@pytest.mark.parametrize("name", ["s.csv", "report.pdf"])
def test_a_report_that_cannot_be_written_stops_it_first(name, cli, save, tmp_path):
    survey = save("s.csv", shots())
    result = cli("assess", "upv", survey, "--out", tmp_path / name)
    assert (result.status, result.out) == (2, "")
    assert survey.read_text().startswith("location")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("s.csv", "Name one of upv"),
        ("upv s.csv c.csv", "the cores after --cores"),
        ("upv s.csv --output r.html", "For the report"),
        ("upv s.csv --exclude P1", '--exclude "P1=REASON"'),
        ("upv s.csv --out r.html --logo x.png", "Cannot read x.png"),
        ("upv s.csv --out r.html --conclusions x.txt", "Cannot read x.txt"),
        ("rac s.csv", "upv or lwac"),
    ],
)
def test_a_newcomers_slip_is_told_how_to_mend_it(
    arguments, advice, cli, save, tmp_path, monkeypatch
):
    save("s.csv", shots())
    monkeypatch.chdir(tmp_path)
    result = cli("assess", *arguments.split())
    assert (result.status, advice in result.err) == (2, True)
    assert not (tmp_path / "r.html").exists()


def test_a_path_in_metres_is_named_as_the_cause(cli, save):
    survey = save("s.csv", [{"location": "P1", "path_mm": 0.4, "time_us": 96}])
    lab = save("c.csv", [{"location": "P1", "measured_mpa": 30}])
    for more in ((), ("--cores", lab, "--basis", "cylinder")):
        assert "path_mm is 0.4" in cli("assess", "upv", survey, *more).err
