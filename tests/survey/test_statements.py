"""What a sheet states is used, or stops the command, in the command, Python and the station."""

from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import made_up
import pulsecrete
from pulsecrete import InputError
from pulsecrete.calibration.notes import FAR_ABOVE_ESTIMATES
from pulsecrete.core.other_concrete import SPECIMENS_NEEDED
from pulsecrete.core.specimens import CoreExcluded
from pulsecrete.core.tasks.condition import DAMAGED_CONCRETE
from pulsecrete.sheets.region_choice import CORE_MAY_BE_OF_REGION
from pulsecrete.sheets.results import CUBE_CONTRADICTED, RATIO_CONTRADICTED
from pulsecrete.structures.codes.en13791.notes import TOO_NARROW_FOR_SMALL_REGION
from pulsecrete.structures.notes import BARS_ACROSS
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from surveys import FROM_LINE, SIZE, STRENGTHS, columns, cores, reasons, shots, without

UPV = pulsecrete.load("upv")
STOPS = "stops"
EXTRA_PLACE = {"location": "X", "velocity_m_s": 4150}
_records = count()


def lab(strengths=STRENGTHS, **more):
    return without(cores(strengths, **more), "velocity_m_s")


def cause_of(survey, sheet, **options):
    with pytest.raises(InputError) as refusal:
        UPV.assess(columns(survey), columns(sheet), **options)
    return refusal.value.cause


@pytest.fixture
def everywhere(cli, save, tmp_path):
    """The answer that all three interfaces give, or STOPS if all stop."""

    def run(survey, sheet):
        files = (save("field.csv", survey), "--cores", save("lab.csv", sheet))
        report, record = tmp_path / "report.html", tmp_path / f"{next(_records)}.db"
        printed = cli("assess", "upv", *files, "--format", "json", "--out", report)
        imported = cli("import", *files, "--record", record)
        try:
            answer = UPV.assess(columns(survey), columns(sheet))[0]
        except InputError:
            assert (printed.status, imported.status) == (2, 2)
            return STOPS
        with Record(record) as opened:
            stored = next(regions_of(opened, 1)).assessments[0]
        for name in ("characteristic_mpa", "fifth_percentile_mpa", "cores"):
            assert getattr(stored, name) == pytest.approx(getattr(answer, name))
            assert printed.json[0][name] == pytest.approx(getattr(answer, name), abs=1e-3)
        for kind in (CoreExcluded, BARS_ACROSS):
            assert reasons(stored, kind) == reasons(answer, kind)

        tables = {name: tmp_path / f"{name}.csv" for name in ("readings", "cores")}
        for name, path in tables.items():
            cli("report", "--record", record, "--out", path, "--table", name)
        again = cli(
            "assess", "upv", tables["readings"], "--cores", tables["cores"], "--format=json"
        )
        assert again.json[0]["characteristic_mpa"] == pytest.approx(
            answer.characteristic_mpa, abs=1e-3
        )
        assert cli("report", "--record", record, "--out", report).status == 0
        return answer

    return run


# What one core's row may state, and whether the core then counts.
STATEMENTS = [
    ({"basis": "cube"}, STOPS),
    ({"L/D": 1.0}, STOPS),
    ({"Reinforcement": "12 mm bar"}, STOPS),
    ({"Exclusion reason": "yes"}, STOPS),
    ({"region": "Elsewhere"}, STOPS),
    ({"Reinforcement": "along the axis"}, False),
    ({"Reinforcement": "1 transverse + 1 longitudinal"}, STOPS),
    ({"Reinforcement": "parallel to surface"}, STOPS),
    ({"Reinforcement": "perpendicular to surface"}, STOPS),
    ({"Reinforcement": "T12 at 45 mm along core"}, STOPS),
    ({"Reinforcement": "1 x T12 parallel to the core axis"}, False),
    ({"Reinforcement": "12mm bar across at 45 mm from top"}, True),
    ({"Exclusion reason": "not excluded"}, True),
    ({"Exclusion reason": "Keep"}, True),
    ({"Rebar": "Axial"}, False),
    ({"Exclusion reason": "cracked in drilling"}, False),
    ({"Reinforcement": "Perpendicular to the axis"}, True),
    ({"Reinforcement": "None"}, True),
    ({"Exclusion reason": "no"}, True),
    ({"L/D": 2}, True),
    ({"basis": "cylinder"}, True),
]


@pytest.mark.parametrize(("statement", "counts"), STATEMENTS)
def test_a_statement_on_a_core(statement, counts, everywhere):
    survey, core = [*shots(), EXTRA_PLACE], {"location": "X", "measured_mpa": 21} | SIZE
    answer = everywhere(survey, [*lab(), core | statement])
    if counts == STOPS:
        assert answer == STOPS
        return
    expected = UPV.assess(columns(survey), columns([*lab(), core] if counts else lab()))[0]
    assert answer.characteristic_mpa == expected.characteristic_mpa
    left_out = [(note.core, note.measured_mpa) for note in reasons(answer, CoreExcluded)]
    assert left_out == ([] if counts else [("X", 21)])


@settings(
    max_examples=10,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.dictionaries(
        st.integers(0, 7),
        st.sampled_from([each for each in STATEMENTS if "Rebar" not in each[0]]),
        min_size=1,
        max_size=3,
    )
)
def test_any_statements_are_used_or_stop(everywhere, stated):
    sheet = [core | stated.get(row, ({},))[0] for row, core in enumerate(lab())]
    answer, effects = everywhere(shots(), sheet), [effect for _, effect in stated.values()]
    if STOPS in effects:
        assert answer == STOPS
    else:
        assert answer.cores == 8 - effects.count(False)
        assert len(reasons(answer, CoreExcluded)) == effects.count(False)


def test_an_excluded_core_need_not_be_readable():
    broken = {"location": "Z", "measured_mpa": "broke", "exclusion_reason": "broke in the saw"}
    answer = UPV.assess(columns(shots()), columns([*lab(), broken]))[0]
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.005)
    assert reasons(answer, CoreExcluded) == [CoreExcluded("Z", None, "broke in the saw")]


def test_a_reason_on_one_row_leaves_out_all_of_a_cores_shots():
    rows = [{"location": "X", "velocity_m_s": v, "measured_mpa": 12} | SIZE for v in (4000, 4010)]
    rows[1]["exclusion_reason"] = "cracked"
    assert len(UPV.calibrate(columns([*cores(), *rows])).used) == 8


def test_a_later_sheet_can_exclude_a_core_on_record(cli, save, record):
    cli("import", save("s.csv", shots()), "--cores", save("c.csv", lab()), "--record", record)
    sheet = [lab()[0] | {"exclusion_reason": "cracked"}, *lab()[1:]]
    for _ in range(2):
        assert cli("import", "--cores", save("c.csv", sheet), "--record", record).status == 0
    with Record(record) as opened:
        given = [core.withdrawal_reason for core in opened.cores.of_project(1)]
    assert sorted(given) == 7 * [""] + ["cracked"]


@pytest.mark.parametrize(("bar", "standing"), [("along the axis", 0), ("across the axis", 1)])
def test_the_stations_form_takes_a_bar(bar, standing, client):
    place = client.post("/api/readings", json=EXTRA_PLACE).json["location_id"]
    form = {"measured_mpa": 30, "reinforcement": bar} | SIZE
    assert client.post(f"/locations/{place}/cores", data=form).status_code == 303
    assert client.post("/api/readings", json=EXTRA_PLACE).json["cores"] == standing


def test_the_contradictions_are_named():
    assert cause_of(shots(), lab(), basis="cube") == CUBE_CONTRADICTED("row 1", 2)
    sheet = lab(core_length_ratio=1.0)
    assert cause_of(shots(), sheet) == RATIO_CONTRADICTED("P1 (row 1)", 1, 2)


def test_a_stated_basis_is_for_the_cores_that_have_no_size():
    sheet = [*lab()[:7], *without(lab([40 / 0.82] * 8)[7:], *SIZE)]
    answer = UPV.assess(columns(shots()), columns(sheet), basis="cube")[0]
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.005)


@pytest.mark.parametrize("typed", ["Column", "Colunms", "Pillars", "Deck"])
def test_choosing_a_region_drops_no_core_of_it(typed):
    survey = [*shots(region="Columns"), EXTRA_PLACE | {"region": "Deck"}]
    sheet = [lab(region=typed)[0], *lab(region="Columns")[1:]]
    assert cause_of(survey, sheet, region="Columns") == CORE_MAY_BE_OF_REGION(
        "P1", typed, "Columns"
    )


def test_with_no_survey_a_misspelt_region_stops_and_others_are_named(calibrate):
    def with_a_core_of(region):
        sheet = [*cores(region="North wall"), cores(region=region)[0]]
        return calibrate(sheet, None, "--region", "North wall")

    assert with_a_core_of("North walls").status == 2
    other = with_a_core_of("South wall")
    assert (other.status, "'South wall'" in other.said) == (0, True)


@pytest.mark.parametrize(
    ("factor", "stops"), [(7.85, True), (4.4, True), (2.2, False), (0.3, False)]
)
def test_loads_in_kn_stop(factor, stops, everywhere):
    sheet = lab([round(strength * factor, 1) for strength in STRENGTHS])
    assert (everywhere(shots(), sheet) == STOPS) == stops
    if stops:
        assert FAR_ABOVE_ESTIMATES.matches(cause_of(shots(condition="burnt"), sheet))


def test_a_plants_results_six_times_too_high_stop():
    model, mixes = pulsecrete.load("rac"), made_up.mixes()
    estimates = model.predict({name: mixes[name] for name in model.input_names if name in mixes})
    rows = estimates.scored.nonzero()[0][:8]
    batches = {name: [mixes[name][r] for r in rows] for name in model.input_names if name in mixes}
    model.calibrate(batches | {"measured_mpa": 2 * estimates.strength_mpa[rows]}, "cylinder")
    with pytest.raises(InputError) as refusal:
        model.calibrate(batches | {"measured_mpa": 6 * estimates.strength_mpa[rows]}, "cylinder")
    assert refusal.value.cause.ratio == pytest.approx(6)


@pytest.mark.parametrize(
    ("condition", "damage"),
    [
        ("fire-damaged", "fire-damaged"),
        ("Sooted and spalled all over since the FIRE of 2019", "fire-damaged"),
        ("no cracks, fire damage", "fire-damaged"),
        ("Frost damage", "frost-damaged"),
        ("sulfate attack", "chemically attacked"),
        ("no cover left after fire", "fire-damaged"),
        ("non-structural fire damage", "fire-damaged"),
        ("No spalling but charred", "fire-damaged"),
        ("fire damage: none", None),
        ("no signs of fire or frost damage", None),
        ("no fire damage", None),
        ("dry", None),
        ("", None),
    ],
)
def test_the_model_refuses_damaged_concrete(condition, damage):
    found = UPV.predict({"velocity_m_s": 4000, "Condition": condition})
    assert found.status[0] == ("refused" if damage else "screening")
    assert found.notes.get(0, []) == (
        [DAMAGED_CONCRETE(damage), SPECIMENS_NEEDED()] if damage else []
    )


def test_cores_of_damaged_concrete_still_count(everywhere):
    answer = everywhere(shots(condition="fire-damaged"), lab())
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.005)
    assert set(answer.findings.estimates.status) == {"calibrated"}
    assert answer.fifth_percentile_mpa is None


def test_a_damaged_core_does_not_calibrate_the_model(everywhere):
    answer = everywhere([shots(condition="fire-damaged")[0], *shots()[1:]], lab())
    assert answer.characteristic_mpa == pytest.approx(FROM_LINE, abs=0.005)
    assert answer.findings.estimates.cores.tolist() == [0] + 7 * [7]


def test_damage_that_no_core_has_withholds_the_result(everywhere):
    answer = everywhere([*shots(), EXTRA_PLACE | {"condition": "fire-damaged"}], lab())
    assert (answer.characteristic_mpa, answer.drill_at) == (None, "X")


@pytest.mark.parametrize(("diameter", "expected"), [(75, 38), (74, None), (50, None)])
def test_a_small_region_takes_wide_cores(diameter, expected):
    sheet = lab([37, 38, 39], core_diameter_mm=diameter, core_length_mm=2 * diameter)
    answer = UPV.assess(columns(shots()), columns(sheet), small_regions=True)[0]
    assert answer.characteristic_mpa == expected
    assert bool(reasons(answer, TOO_NARROW_FOR_SMALL_REGION)) == (expected is None)


@pytest.mark.parametrize(
    ("region", "is_given"), [("Column", False), ("Site", False), ("Deck", True)]
)
def test_a_weak_place_whose_region_may_be_a_slip_withholds_the_result(region, is_given, everywhere):
    survey = [*shots(region="Columns"), {"location": "X", "velocity_m_s": 3200, "region": region}]
    assert bool(everywhere(survey, lab()).characteristic_mpa) == is_given
    (chosen,) = UPV.assess(columns(survey), columns(lab()), region="Columns")
    assert bool(chosen.characteristic_mpa) == is_given


def test_damage_outlasts_a_visit_and_stands_beside_the_result(everywhere):
    first = EXTRA_PLACE | {"date": "2026-01-02", "condition": "fire-damaged"}
    answer = everywhere([*shots(), first, EXTRA_PLACE | {"date": "2026-06-02"}], lab())
    assert answer.characteristic_mpa is None
    assert [note.values for note in answer.exclusions] == [
        {"condition": "fire-damaged", "places": ("X",)}
    ]


def test_a_ditto_mark_repeats_damage():
    found = UPV.predict({"velocity_m_s": 4000, "condition": ["burnt", "ditto", "dry", '"']})
    assert found.scored.tolist() == [False, False, True, True]


def test_an_angle_beside_an_elements_name_holds_for_its_rows():
    survey = {"element": ["S1", "", "C1", ""], "location": list("ABAB"), "velocity_m_s": 4000}
    survey |= {"rebound": 36, "hammer_angle_deg": ["up", "", "", ""]}
    rebound = UPV.assess(survey)[0].findings.readings.column("rebound")
    assert rebound == pytest.approx([31.8, 31.8, 36, 36], abs=0.05)


def test_with_no_survey_sheet_chooses_among_a_workbooks_cores(cli, save, tmp_path):
    weak = lab([strength - 10 for strength in STRENGTHS])
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as workbook:
        for name, sheet in (("Job 1", lab()), ("Job 2", weak)):
            pd.DataFrame(sheet).to_excel(workbook, sheet_name=name, index=False)
    command = ("assess", "upv", "--cores", tmp_path / "lab.xlsx")
    assert "--cores-sheet" in cli(*command).err
    expected = cli("assess", "upv", "--cores", save("weak.csv", weak)).out
    assert cli(*command, "--sheet", "Job 2").out == expected


@pytest.mark.parametrize(
    ("command", "option", "out"),
    [("assess", "--cores-sheet", "report.html"), ("calibrate", "--survey-sheet", "site.json")],
)
def test_the_sheet_of_a_file_that_is_not_given_is_refused(command, option, out, cli, save):
    table = save("table.csv", shots() if command == "assess" else cores(STRENGTHS))
    arguments = (command, "upv", table, "--out", Path(table).with_name(out))
    assert cli(*arguments, option, "Lab").status == 2
    assert cli(*arguments).status == 0
