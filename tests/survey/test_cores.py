"""What counts as a core."""

import pandas
import pytest
from msgspec.structs import replace
from pytest import approx

import pulsecrete
from pulsecrete.core.notes import Voice
from pulsecrete.core.tasks.lwac import LWAC
from pulsecrete.structures.codes.en13791.rules import Route
from pulsecrete.structures.conventional import conventional_results
from surveys import FROM_CORES, FROM_LINE, SIZE, STRENGTHS, columns, cores, shots, without
from worded import NoteWith, codes_in, notes_in

UPV = pulsecrete.load("upv")


@pytest.mark.parametrize("repeated", [("location", "measured_mpa", *SIZE), ("location",), ()])
def test_a_core_on_a_row_for_each_shot_is_one_core(repeated, calibrate):
    rows = []
    for core in cores()[:3]:
        rows.append(core)
        for step in (-20, 10):
            rows.append(
                {n: core[n] for n in repeated} | {"velocity_m_s": core["velocity_m_s"] + step}
            )
    result = calibrate(rows)
    assert "Calibrated on 3 cores" in result.said
    assert result.from_cores is None
    assert result.site["checks"] == calibrate(cores()[:3]).site["checks"]


def test_cores_from_one_place_count_as_one_place(calibrate):
    result = calibrate(cores(location="P1"))
    assert (result.from_cores, result.from_line) == (None, None)
    assert NoteWith("cores_share_places", places=1) in notes_in(result.said)


def test_a_place_with_two_cores_gives_their_mean(calibrate):
    twins = [cores()[0] | {"measured_mpa": strength} for strength in (27, 29)]
    assert calibrate([*twins, *cores()[1:]]).from_cores == approx(FROM_CORES, abs=0.005)


def test_more_cores_at_one_reading_do_not_narrow_the_bounds():
    one = UPV.calibrate(columns(cores()[:1]))
    many = UPV.calibrate(columns([cores()[0] | {"measured_mpa": s} for s in (27, 28, 29)]))
    lower = [UPV.predict({"velocity_m_s": 3900}, site).lower_mpa[0] for site in (one, many)]
    assert lower[1] == approx(lower[0])


def test_cores_that_the_laboratory_tells_apart_are_two(calibrate):
    rows = [cores()[0] | {"Core ID": name} for name in ("K1", "K2")]
    assert "Calibrated on 2 cores" in calibrate(rows).said


@pytest.mark.parametrize(
    "word",
    [
        "Average",
        "Min",
        "MAX:",
        "Mean (MPa)",
        "Std. deviation",
        "Overall average",
        "Mean (n=8)",
        "Lowest",
    ],
)
@pytest.mark.parametrize("column", ["No", "location", "core_diameter_mm", "Remarks"])
def test_a_summary_row_is_no_core(word, column, calibrate):
    rows = [{"No": number} | core for number, core in enumerate(cores())]
    summary = {"velocity_m_s": 4150, "measured_mpa": 33.5} | SIZE | {column: word}
    result = calibrate([*rows, summary])
    assert "Calibrated on 8 cores" in result.said
    assert NoteWith("summaries_left_out", rows=("line 10",)) in notes_in(result.said)


def test_a_summary_row_is_no_core_in_python_either():
    summary = {"location": "Average", "velocity_m_s": 4150, "measured_mpa": 33.5} | SIZE
    assert len(UPV.calibrate(columns([*cores(), summary])).checks) == 8


def test_a_summary_in_a_dataframes_index_is_no_core():
    table = pandas.DataFrame(without(cores(), "location"), dtype=float)
    table.loc["mean"] = table.mean()
    assert len(UPV.calibrate(table).checks) == 8


@pytest.mark.parametrize("name", ["SD", "AV", "Max 3", "Stair", "Meadow"])
def test_a_place_may_have_a_name_like_a_summarys(name):
    assert UPV.predict({"location": [name], "velocity_m_s": [4000]}).status[0] == "screening"


@pytest.mark.parametrize("rows", [cores(), without(cores(), "location")])
def test_an_operator_called_max_makes_no_summary(rows, calibrate):
    signed = [row | {"Operator": "Max"} for row in rows]
    assert calibrate(signed).from_cores == approx(FROM_CORES, abs=0.005)


@pytest.mark.parametrize(
    "sizes",
    [
        {"Length (mm)": 100, "Diameter (mm)": 100},
        {"Height (cm)": 10, "Dia (mm)": 100},
        {"L/D": 1, "Diameter (mm)": 100},
    ],
)
def test_a_length_beside_a_diameter_is_the_cores(sizes, calibrate):
    rows = [core | sizes for core in without(cores(), *SIZE)]
    result = calibrate(rows, None, "--basis", "cylinder")
    assert {check["factor"] for check in result.site["checks"]} == {0.82}


@pytest.mark.parametrize("other", ["Transducer Diameter (mm)", "Bar diameter (mm)"])
def test_another_things_diameter_is_not_the_cores(other, calibrate):
    rows = [core | {other: 50, "Length (mm)": 300} for core in without(cores(), *SIZE)]
    result = calibrate(rows, None, "--basis", "cylinder")
    assert result.from_cores == approx(FROM_CORES, abs=0.005)


def test_a_pulse_along_the_core_has_the_cores_length_as_its_path(calibrate):
    row = {"Length (mm)": 100, "Diameter (mm)": 100, "Time (us)": 25, "Strength": 30}
    (core,) = calibrate([row]).site["cores"]["rows"]
    assert (core["inputs"]["velocity_m_s"], core["length_mm"]) == (4000, 100)


def test_the_floor_on_scatter_holds_on_both_routes(calibrate):
    strengths = [57, 58, 58.5, 59.5, 60.5, 61.5, 62, 63]
    result = calibrate(cores(strengths))
    line = result.site["conventional"]["characteristic_from_line"]
    assert result.from_cores == approx(60 - 2 * 4.8)
    assert line["sd_mpa"] == approx(4.8)
    assert result.from_line == approx(60 - line["k"] * 4.8)


@pytest.mark.parametrize("source", ["cores", "survey"])
def test_cores_too_narrow_for_their_aggregate_give_no_strength(source, calibrate):
    coarse = {"max_aggregate_mm": 40}
    rows = [*cores(), *(core | {"location": f"Q{n}"} for n, core in enumerate(cores()))]
    narrow = [row | {"core_length_mm": 100, "core_diameter_mm": 50} for row in rows]
    assert calibrate(narrow, shots()).from_cores
    if source == "cores":
        result = calibrate([row | coarse for row in narrow])
    else:
        result = calibrate(narrow, shots(**coarse))
    assert (result.from_cores, result.from_line) == (None, None)
    assert NoteWith("too_narrow_for_aggregate", aggregate_mm=40) in notes_in(result.said)


@pytest.mark.parametrize(("length", "is_given"), [(200, True), (100, False)])
def test_squat_cores_of_lightweight_concrete_give_no_strength(length, is_given):
    drilled = UPV.calibrate(columns(cores(core_length_mm=length))).cores
    results = conventional_results(LWAC, drilled, None)
    assert bool(results.characteristic(Route.CORES)) == is_given
    assert ("squat_lightweight" in codes_in(Voice().joined(results.notes))) != is_given


def test_a_laboratorys_sheet_takes_its_velocities_from_the_survey(calibrate):
    result = calibrate(without(cores(), "velocity_m_s"), shots())
    assert result.from_line == approx(FROM_LINE, abs=0.005)


def test_a_laboratorys_sheet_is_never_joined_by_row_number(calibrate):
    result = calibrate(without(cores(), "velocity_m_s", "location"), without(shots(), "location"))
    assert result.status == 2
    assert "no_core_calibrates" in codes_in(result.said)
    result = calibrate(without(cores(), "velocity_m_s"), without(shots(), "location"))
    assert "no_locations" in codes_in(result.said)
    assert "--column" in result.said


def test_a_core_pairs_with_the_readings_of_its_own_age(calibrate):
    later = [shot | {"velocity_m_s": shot["velocity_m_s"] + 400} for shot in shots(age_days=90)]
    survey = [*shots(age_days=7), *later]
    sheet = without(cores(), "velocity_m_s")
    assert NoteWith("core_of_which_age", ages=(7, 90)) in notes_in(calibrate(sheet, survey).said)
    paired = calibrate([row | {"age_days": 8} for row in sheet], survey).site["cores"]["rows"]
    assert [core["inputs"]["velocity_m_s"] for core in paired[:2]] == [3800, 3900]


def test_weak_cores_that_were_read_another_way_still_count(calibrate):
    weak = cores()[0] | {"location": "Q", "measured_mpa": 12, "transmission": "indirect"}
    rows = [*cores(), weak]
    assert "--transmission" in calibrate(rows).said
    result = calibrate(rows, None, "--transmission", "direct")
    assert result.from_line == 12 + 2
    assert len(result.site["checks"]) == len(STRENGTHS)


def test_a_core_with_no_region_among_others_is_not_dropped(calibrate):
    rows = [*cores(region="Deck"), cores()[0] | {"location": "Q", "measured_mpa": 12}]
    result = calibrate(rows, None, "--region", "Deck")
    assert result.status == 2
    assert NoteWith("core_names_no_region", core="Q") in notes_in(result.said)


def test_a_code_of_practice_is_chosen_by_name():
    drilled = replace(UPV.calibrate(columns(cores())).cores, code="nowhere")
    with pytest.raises(pulsecrete.InputError, match="one of en13791"):
        conventional_results(UPV.task, drilled, None)
