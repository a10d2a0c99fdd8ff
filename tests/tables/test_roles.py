"""Every column has a role, whatever its place among the others."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import pulsecrete
from made_up import MIX
from pulsecrete.commands.main import main
from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.rac import RAC
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.plants.batch_sheets import batch_form
from pulsecrete.sheets.api import (
    Form,
    ReadOptions,
    SheetFile,
    open_table,
    read_files,
    roles_of,
    split_excluded,
)
from pulsecrete.sheets.reading.memory import read_columns
from pulsecrete.sheets.reading.vocabulary import phrases
from pulsecrete.structures.survey.columns import core_form, survey_form

SURVEY, CORES, BATCHES = survey_form(UPV), core_form(UPV, False), batch_form(RAC)
SHOT = {"Location": "A", "UPV": 4200}
CORE = SHOT | {"f'c": 30}
BLEND = {"Cement": 400, "Clinker": 230, "Slag": 150, "Gypsum": 20}
UNAGED = {name: value for name, value in MIX.items() if name != "age_days"}


def without(*names):
    return {name: value for name, value in MIX.items() if name not in names}


def as_csv(columns):
    return "\n".join(",".join(map(str, row)) for row in (columns, columns.values())) + "\n"


def cause(read, *arguments):
    with pytest.raises(InputError) as caught:
        read(*arguments)
    return caught.value.cause


def results_in(columns):
    readings = BATCHES.read_columns(columns).readings
    return list(zip(readings.column("age_days"), readings.column("measured_mpa"), strict=True))


@pytest.mark.parametrize(
    "header",
    ["Velocidad (m/s)", "Schallgeschwindigkeit in m/s", "Vitesse du son", "Velocità", "Velocidade"],
)
def test_six_languages(header):
    assert read_columns({header: 4200}, UPV).row(0) == {"velocity_m_s": 4200}


@pytest.mark.parametrize(
    "sands",
    [
        {"Sand 0/2": 300, "Sand 2/4": 450},
        {"Sand": 300, "Crushed sand": 450},
        {"Sand": 375, "Sand 2": 375},
        {"Sand 1": 750, "Sand 2": ""},
        {"Fine aggregate": 750, "River sand": 300, "Crushed sand": 450},
        {"Sand": 750, "Sand 0/2": 300, "Sand 2/4": 450},
        {"Total sand": 750, "Sand 0/2": 300, "Sand 2/4": 450},
    ],
)
def test_sands_add_up_and_their_total_is_not_read(sands):
    assert read_columns(without("nfa") | sands, RAC).row(0)["nfa"] == 750


@pytest.mark.parametrize("slip", ["3oo", -50])
def test_a_slip_in_one_part_refuses_the_row(slip):
    found = pulsecrete.load("rac").predict(without("nfa") | {"Sand 1": 750, "Sand 2": slip})
    assert found.status[0] == "refused"


@pytest.mark.parametrize("other", [{"OPC": 350}, {"Clinker": 300}])
def test_what_may_be_a_whole_or_a_part_stops(other):
    assert cause(read_columns, MIX | other, RAC).code == "two_columns"


def test_a_blended_cement_is_read_by_its_parts_or_stops(read):
    content = as_csv(without("cement") | BLEND)
    table = read(content, RAC)
    assert (table.cement, table.slag) == ([250], [150])
    with pytest.raises(InputError) as caught:
        read(content, RAC, renames={"Clinker": "", "Gypsum": "ignore"})
    assert caught.value.cause.code == "total_beside_parts"


def test_three_cubes_are_three_results_and_their_mean_is_none():
    cubes = {"Cube 1": [40, None], "Cube 2": [42, None], "Cube 3": [44, None]}
    found = results_in(MIX | cubes | {"Mean cube strength": [42, 39]})
    assert found == [(28, 40), (28, 42), (28, 44), (28, 39)]


def test_each_age_has_its_own_cubes():
    results = {"7 day": 30, "28 day cube 1": 40, "28 day cube 2": 42, "28 day avg": 41}
    assert results_in(UNAGED | results) == [(7, 30), (28, 40), (28, 42)]
    assert results_in(MIX | {"Strength": 41, "7 day": 30}) == [(28, 41), (7, 30)]


@pytest.mark.parametrize("other", [{"Zeta": 12}, {"Zeta": "12 mm"}, {"When": "3 May 2026"}])
def test_numbers_and_dates_with_no_role_stop_all_but_a_prediction(other):
    model = pulsecrete.load("upv")
    assert model.predict(SHOT | other).status[0] == "screening"
    assert cause(model.assess, SHOT | other).code == "no_role"
    assert cause(model.calibrate, CORE | other, "cylinder").code == "no_role"
    materials = {"material": "cement", "density": 3150, "Price (EUR/t)": 100} | other
    assert cause(pulsecrete.load("rac").design, materials, 30).code == "no_role"


def test_an_ingredient_that_starts_late_in_a_long_table_stops(read):
    header, row = as_csv(MIX | {"Biochar": ""}).splitlines()
    assert cause(read, "\n".join([header, *[row] * 8200, f"{row}20"]), RAC).code == "no_role"
    assert (
        cause(
            read_columns, MIX | {"cement": [350] * 8201, "Biochar": [None] * 8200 + [20]}, RAC
        ).code
        == "no_role"
    )


def test_text_with_no_role_is_a_remark():
    sheet = SURVEY.read_columns(SHOT | {"Face": "north", "Notes": "damp", "Operator": "Kim"})
    assert sheet.readings.texts["remarks"] == ["damp; Face: north"]


@pytest.mark.parametrize(
    ("content", "code", "answer"),
    [
        ("upv\n3.9\n4.1\n", "missing_unit", "upv=velocity (km/s)"),
        ("path,time\n12,75\n24,148\n", "missing_unit", "path=path (in)"),
        ("path,time\n40,98\n40,101\n", "missing_unit", "path=path (cm)"),
    ],
)
def test_a_stop_for_a_unit_gives_the_answer(content, code, answer, cli, save):
    stopped = cli("predict", "upv", save(content))
    assert (stopped.status, stopped.codes) == (2, {code})
    assert f'--column "{answer}"' in stopped.err
    assert cli("predict", "upv", save(content), "--column", answer).status == 0


def test_a_stop_for_the_unit_of_shots_across_a_row_gives_the_answers(cli, save):
    bare = save("Point,V1,V2\nA,4.1,4.3\nB,3.9,3.9\n")
    stopped = cli("suggest", "upv", bare, "--cores", "1")
    answers = ["--column", "V1=V1 (km/s)", "--column", "V2=V2 (km/s)"]
    assert stopped.status == 2
    assert all(f'--column "{answer}"' in stopped.err for answer in answers[1::2])
    options = ReadOptions(dict(answer.split("=") for answer in answers[1::2]))
    (read,) = read_files([SheetFile(bare, SURVEY)], options)
    assert read.sheet.readings.column("velocity_m_s").tolist() == [4100, 4300, 3900, 3900]


def test_numbered_headers_stay_a_series_whatever_the_user_calls_them(save):
    options = ReadOptions({"Zq1": "velocity (km/s)", "Zq2 (ft/s)": "velocity"})
    (read,) = read_files([SheetFile(save("Zq1,Zq2 (ft/s)\n4.1,10000\n"), SURVEY)], options)
    assert read.sheet.readings.column("velocity_m_s").tolist() == pytest.approx([4100, 3048])


def test_two_columns_that_the_user_calls_rebound_numbers_are_no_impacts(read):
    with pytest.raises(InputError) as caught:
        read("upv,Zq1,Zq2\n4200,35,36\n", renames={"Zq1": "rebound", "Zq2": "rebound"})
    assert caught.value.cause.code == "two_columns"


def test_impacts_need_no_other_reading_beside_them():
    impacts = {f"R{number}": 30 + number for number in range(1, 10)}
    model = pulsecrete.load("upv")
    assert model.predict(impacts).strength_mpa == model.predict({"rebound": 35}).strength_mpa


@pytest.mark.parametrize(
    ("header", "answer"),
    [("age_dyas", "age_days"), ("Frequncy", "frequency_khz"), ("zero ofset", "zero_offset_us")],
)
def test_a_misspelt_input_stops_a_prediction_too(header, answer, predict, save):
    path = save(as_csv(SHOT | {header: 28}))
    stopped = predict("upv", path)
    assert stopped.status == 2
    assert f'"{header}={answer}"' in stopped.err
    assert predict("upv", path, "--ignore", header).status == 0


def test_a_stop_for_a_missing_amount_gives_the_answer(predict, save):
    assert " rca=0 " in predict("rac", save(as_csv(without("rca")))).err


@pytest.mark.parametrize(
    ("stated", "numbers"),
    [
        ({"Visual condition": "fire damaged"}, {"condition": 1}),
        ({"Fire damaged": "yes", "Condition": "dry"}, {"condition": 1}),
        ({"Core size": "50 mm"}, {"core_diameter_mm": 50}),
        ({"Size": "50x100"}, {"core_diameter_mm": 50, "core_length_mm": 100}),
        ({"Rebound": 36, "Position": "upward"}, {"hammer_angle_deg": 90}),
        ({"Rebound": 36, "Schmidt hammer type": "L"}, {"rebound_as_read": 36}),
        ({"Rebound": 36, "Hammer used": "SilverSchmidt"}, {"rebound_as_read": 36}),
    ],
)
def test_a_statement_about_a_core_is_read(stated, numbers):
    assert CORES.read_columns(CORE | stated).readings.row(0).items() >= numbers.items()


@pytest.mark.parametrize(
    ("stated", "name", "text"),
    [
        ({"Strength basis": "cube"}, "basis", "cube"),
        ({"Specimen type": "cube"}, "basis", "cube"),
        ({"Specimen type": "core"}, "remarks", "Specimen type: core"),
        ({"Position": "top"}, "remarks", "Position: top"),
        ({"Tested on": "2026-05-03"}, "date", "2026-05-03"),
        ({"Visit": "2026-05-03"}, "date", "2026-05-03"),
        ({"Excluded": "yes"}, "exclusion_reason", "yes"),
    ],
)
def test_a_statement_in_words_is_read(stated, name, text):
    assert CORES.read_columns(CORE | stated).readings.texts[name] == [text]


@pytest.mark.parametrize(
    "stated",
    [
        {"Reason for exclusion": "cracked"},
        {"Excluded": "yes", "Reason for exclusion": "cracked"},
        {"Rebar": "yes", "Rebar orientation": "along"},
        {"Bar direction": "parallel"},
    ],
)
def test_a_core_is_left_out_by_any_column_that_says_so(stated):
    assert len(split_excluded(CORES.read_columns(CORE | stated))[1]) == 1


def test_a_corrected_strength_takes_no_further_factor():
    model = pulsecrete.load("upv")
    core = SHOT | {"Corrected strength": 30, "Length": 100, "Diameter": 100}
    expected = model.predict(SHOT, model.calibrate(CORE, "cylinder")).strength_mpa
    assert model.predict(SHOT, model.calibrate(core)).strength_mpa == expected


def test_each_headers_role_is_given_though_the_table_stops(save):
    others = {"Batch": "B1", "28 day": 40, "Slump": 90, "Weather": "wet", "flyahs": 50, "Z9": 1}
    path = save(as_csv(MIX | others))
    table = open_table(path, RAC.columns, ReadOptions({"Z9": "remark"}))
    roles = roles_of(table, Form(RAC, ()))
    expected = ["input", "name", "result", "bystander", "remark", "none", "remark"]
    assert [each.role for each in roles[len(MIX) - 1 :]] == expected
    assert [each.likely for each in roles if each.stops] == [
        ("fly ash (kg/m3)", "ignore", "remark")
    ]


def outcome(form, columns):
    try:
        readings = form.read_columns(columns).readings
    except InputError as error:
        problems = getattr(error.cause, "problems", [error.cause])
        return sorted(problem.code for problem in problems)
    return [readings.row(row) for row in range(readings.size)], readings.texts, readings.problems()


IN_A_MIX = BLEND | {"Sand 0/2": 300.1, "Sand 2/4": 449.9, "Total sand": 750, "FA": 60, "Slump": 90}
IN_A_MIX |= {"Biochar": 9, "7 day": 30, "28 day avg": 41, "Cube 1": 40, "Cube 2": 42, "Sky": "grey"}
OF_A_CORE = {"Size": "50x100", "Length": 98, "Diameter": 50, "Excluded": "no", "Face": "north"}
OF_A_CORE |= {"Notes": "damp", "Rebar": "yes", "Bar direction": "across", "Rebound": 36}
OF_A_CORE |= {"Position": "up", "Corrected strength": 31, "Density": 1500, "Zeta": 3}


@seed(0)
@settings(max_examples=150, deadline=None)
@given(st.data())
def test_the_order_of_the_columns_changes_nothing(data):
    form, base, pool = data.draw(
        st.sampled_from(
            [(BATCHES, without("nfa") | {"fc": 40}, IN_A_MIX), (CORES, CORE, OF_A_CORE)]
        )
    )
    columns = base | {h: pool[h] for h in data.draw(st.lists(st.sampled_from(list(pool))))}
    shuffled = {header: columns[header] for header in data.draw(st.permutations(list(columns)))}
    assert outcome(form, shuffled) == outcome(form, columns)


@pytest.mark.parametrize(
    ("model", "name", "answers"),
    [
        ("upv", "upv.csv", ()),
        ("upv", "sonreb.csv", ("--ignore", "orient", "--ignore", "upv_test")),
        ("rac", "rac.csv", ()),
        ("rac", "yeh.xls", ("rca=0",)),
    ],
)
def test_the_public_tables_score_as_they_come(model, name, answers, predict, real_data):
    result = predict(model, real_data / name, *answers)
    assert sum(map(bool, result.strengths)) > 0.85 * len(result.rows) > 0


@pytest.mark.parametrize(
    ("results", "ages"),
    [
        ({"fc7": 25, "fc56": 45}, [7, 56]),
        ({"fc3": 20, "fc7": 30}, [3, 7]),
        ({"Age": 28, "fc1": 40, "fc2": 41, "fc3": 42}, [28, 28, 28]),
        ({"Age": 28, "Würfel 1": 40, "Würfel 2": 42, "Mittelwert": 41}, [28, 28]),
    ],
)
def test_numbers_after_a_strength_are_ages_unless_they_count(results, ages):
    assert [age for age, _ in results_in(UNAGED | results)] == ages


@pytest.mark.parametrize(
    ("header", "shape"), [("Würfeldruckfestigkeit", "cube"), ("Resistencia cilindro", "cylinder")]
)
def test_a_header_states_the_specimen_in_any_language(header, shape):
    assert BATCHES.read_columns(MIX | {header: 40}).readings.texts["basis"] == [shape]


@pytest.mark.parametrize(
    "word", ["Mittelwert", "Promedio", "Moyenne", "Media", "Média", "Std. dev."]
)
def test_a_summary_row_is_known_in_any_language(word):
    readings = read_columns({"Location": ["Media luna", word], "UPV": [4200, 4200]}, UPV)
    assert {row: why[0].code for row, why in readings.problems().items()} == {1: "summary_row"}


def test_water_that_is_added_to_a_mix_stops():
    assert cause(read_columns, MIX | {"Added water": 20}, RAC).code == "no_role"


def test_a_transmission_is_known_in_any_language():
    columns = {"Velocidad": [4000] * 3, "Método": ["directa", "semidirecta", "Indirekt"]}
    assert read_columns(columns, UPV).column("transmission").tolist() == [0, 1, 2]


@pytest.mark.parametrize("first", ["Direct", ""])
def test_a_transmission_is_known_under_a_name_for_velocities(read, first):
    table = read(f"Place,UPV test,Vp\nA,{first},4200\nB,Indirect,3900\n")
    assert table.transmission == [0 if first else None, 2]
    assert table.velocity_m_s == [4200, 3900]
    assert read("Place,UPV test\nA,n/a\nB,3900\n").velocity_m_s == [None, 3900]


@pytest.mark.parametrize("typed", ["Wall\0\0", "Wall \0", "\u200bWall", "\ufeffWall"])
def test_what_cannot_be_seen_around_a_name_is_no_part_of_it(save, typed):
    path = save(f"Location,Element,UPV\nA,Wall,4200\nB,{typed},4100\n")
    (found,) = read_files([SheetFile(path, SURVEY)], ReadOptions())
    assert list(found.sheet.readings.text("element")) == ["Wall", "Wall"]


def test_suggest_says_why_no_row_can_be_read(save, capsys):
    assert main(["suggest", "upv", str(save("Location,UPV\nA,4200 s\nB,4100 s\n"))]) == 1
    assert capsys.readouterr().err.splitlines()[-2] == (
        "Refused line 2: velocity_m_s is '4200 s', which is not a number in a known unit: "
        "correct it."
    )


def test_each_of_the_vocabularys_summary_words_refuses_its_row():
    words = phrases("summary") + phrases("summary_alone")
    for word in words + [f"{lead} total" for lead in phrases("before_summary")]:
        assert read_columns({"Location": [word], "UPV": [4200]}, UPV).problems(), word
