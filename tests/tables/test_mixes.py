"""Mix tables as plants and papers keep them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pulsecrete
from made_up import MIX
from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.rac import RAC
from pulsecrete.sheets.reading import notes
from pulsecrete.sheets.reading.memory import read_columns

MODEL = pulsecrete.load("rac")
ABSORPTION = {"RCA absorption (%)": 5, "Water absorption of NCA (%)": 1, "Sand absorption": 2}


def mix(*without, **changes):
    return {name: value for name, value in MIX.items() if name not in without} | changes


def amounts(columns):
    readings = read_columns(columns, RAC)
    assert not readings.problems()
    return readings.row(0)


def cause(columns):
    with pytest.raises(InputError) as caught:
        MODEL.predict(columns)
    return caught.value.cause


def as_csv(columns):
    return "\n".join(",".join(map(str, row)) for row in (columns, columns.values())) + "\n"


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Coarse aggregates", "nca"),
        ("Coarse Aggr.", "nca"),
        ("coarseagg", "nca"),
        ("Nat. coarse agg. (kg/m³)", "nca"),
        ("fineagg", "nfa"),
        ("Curing_Days", "age_days"),
        ("CEM I (kg/m3)", "cement"),
        ("CEM I 42.5 R", "cement"),
        ("Cement (component 1)(kg in a m^3 mixture)", "cement"),
        ("Water (l/m3)", "water"),
        ("Water [L/m³]", "water"),
        ("MS", "silica_fume"),
        ("ash", "fly_ash"),
        ("Fly ash (PFA)", "fly_ash"),
        ("20mm limestone", "nca"),
        ('3/4" gravel', "nca"),
        ("Sand 0/4", "nfa"),
        ("Gravel 0-4 mm (kg/m3)", "nfa"),
        ("Recycled 4/20", "rca"),
        ("RCA 0/4", "rfa"),
        ("Days", "age_days"),
        ("Alter [Tage]", "age_days"),
        ("Fließmittel", "superplasticizer"),
        ("Árido grueso reciclado", "rca"),
        ("Fumee de silice", "silica_fume"),
        ("Ceneri volanti", "fly_ash"),
        ("Cimento (kg/m³)", "cement"),
        ("Superplasticisers", "superplasticizer"),
    ],
)
def test_names(header, name):
    assert amounts(mix(name) | {header: 7})[name] == 7


@pytest.mark.parametrize("header", ["water_eff", "Free water (l/m3)", "Water (effective)", "Weff"])
@pytest.mark.parametrize("total", ["water", "Water (kg/m3)", "Total water"])
def test_effective_water_outranks_any_other(header, total):
    assert amounts(mix("water") | {total: 200, header: 170})["water"] == 170
    assert amounts({header: 170, total: 200} | mix("water"))["water"] == 170


def test_our_own_data_set_needs_only_its_missing_column(predict, real_data):
    result = predict("rac", real_data / "yeh.xls", "rca=0")
    assert sum(map(bool, result.strengths)) > 900


@pytest.mark.parametrize(
    "header",
    [
        "LS",
        "WGP",
        "CKD",
        "Biochar",
        "Steel",
        "Slump retainer",
        "Date palm ash",
        "L",
        "Limestone",
        "RCA 0/20",
        "Total fly ash",
        "Marble dust",
        "Diatomite",
        "CEM III",
        "GP (%)",
        "ckd",
        "No. 57 stone",
        "Cement type II",
        "Calcium carbonate (kg/m3)",
    ],
)
def test_an_unread_column_that_could_be_an_ingredient_stops(header, predict, save):
    columns = MIX | {header: 40}
    assert (cause(columns).code, cause(columns).header) == ("no_role", header)
    assert cause({header: 40} | MIX) == cause(columns)
    assert cause({name: np.array([value]) for name, value in columns.items()}).header == header
    assert predict("rac", save(as_csv(columns))).status == 2
    assert predict("rac", save(as_csv(columns)), "--ignore", header).status == 0


@pytest.mark.parametrize(
    "other",
    [
        {"No": 12, "ID": 7, "Year": 2018, "Ticket": 310, "Slump": 120, "Air (%)": 2},
        {"fc28": 40, "7 day": 30, "CS": 41, "E (GPa)": 30, "Cost": 80, "price": 3, "pour": 4},
        {"LS": "none used", "Lab": "B", "Cement type": 1, "Cement strength (MPa)": 42.5},
        {"Max aggregate size": 20, "RCA density (kg/m3)": 2400, "RCA water absorption (%)": 5},
        {"RCA (%)": 48, "RCA replacement ratio": 0.48, "W/C": 0.5, "w/b": 0.5, "A/C": 5.1},
        {"Additional water (kg/m3)": 20, "Binder (kg/m3)": 350, "Sand/aggregate ratio": 0.4},
        {"SP": 0, "SP (%)": 0, "SP/binder": 0, "Fly ash": 0, "Fly ash (%)": 0},
    ],
)
def test_other_columns_pass_through(other):
    assert MODEL.predict(MIX | other).strength_mpa == MODEL.predict(MIX).strength_mpa


@pytest.mark.parametrize("share", ["Fly ash (%)", "FA %", "Fly ash replacement", "Fly ash/binder"])
def test_a_share_beside_its_amount_is_no_conflict(share):
    assert amounts(mix(fly_ash=70) | {share: 20})["fly_ash"] == 70


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (mix("water", fly_ash=50) | {"Water/binder ratio": 0.45}, {"water": 180}),
        (mix("water") | {"W/C": "50%"}, {"water": 175}),
        (mix("water", slag=50) | {"w/c": 0.5, "w/b": 0.45}, {"water": 180}),
        (mix(slag=50) | {"SP (%)": 1}, {"superplasticizer": 4}),
        (mix(slag=50) | {"SP (% of binder)": "1%"}, {"superplasticizer": 4}),
        (mix(slag=50) | {"SP (% by weight of cement)": 1}, {"superplasticizer": 3.5}),
        (mix(superplasticizer="") | {"SP (%)": 1}, {"superplasticizer": 3.5}),
        (mix(cement=300) | {"Fly ash (% of binder)": 25}, {"fly_ash": 100}),
        (mix("cement") | {"Binder": 400, "GGBS (%)": 25}, {"cement": 300, "slag": 100}),
        (mix("water") | {"Total water": 220} | ABSORPTION, {"water": 220 - 25 - 5.5 - 15}),
        (mix("water") | {"Total water": 200, "Absorbed water": 30}, {"water": 170}),
    ],
)
def test_amounts_are_worked_out_and_the_reason_says_how(columns, expected):
    found = amounts(columns)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert MODEL.predict(columns).reason[0].count("worked out as") == len(expected)


@given(st.integers(250, 450), st.integers(0, 120), st.integers(0, 40), st.integers(0, 8))
def test_shares_give_back_the_amounts_that_they_came_from(cement, slag, fume, admixture):
    binder = cement + slag + fume
    shares = {
        "w/b": 175 / binder,
        "Slag (% of binder)": 100 * slag / binder,
        "SF (% of cement)": 100 * fume / cement,
        "SP (%)": 100 * admixture / binder,
    }
    expected = mix(cement=cement, slag=slag, silica_fume=fume, superplasticizer=admixture)
    for base in ({"cement": cement}, {"Total binder": binder}):
        found = amounts(mix("cement", "water") | base | shares)
        assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_natural_aggregate_without_absorption_is_named():
    found = MODEL.predict(mix("water") | {"Total water": 200, "RCA absorption (%)": 5})
    assert "water is 175" in found.reason[0]
    assert "no absorption is given for nca" in found.reason[0]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        (mix(fly_ash="25%"), "a percentage"),
        (mix(fly_ash="") | {"Fly ash (%)": 25}, "only as 25%"),
        (mix(rca="", nca=1100) | {"RCA (%)": 30}, "only as 30%"),
        (mix() | {"Binder": 350, "Fly ash (%)": 25}, "total binder is 350"),
        (mix("water") | {"Binder": 450, "w/b": 0.4}, "total binder is 450"),
        (mix() | {"SP (%)": "some"}, "not a number"),
        (mix() | {"SP (%)": "?"}, "'?'"),
        (mix() | {"Fly ash (% of binder)": 100}, "100%"),
        (mix("water") | {"Total water": 200, "NCA absorption": 1}, "water is empty"),
    ],
)
def test_a_row_that_does_not_settle_an_amount_is_refused(columns, words):
    found = MODEL.predict(columns)
    assert found.status[0] == "refused"
    assert words in found.reason[0]


@pytest.mark.parametrize(
    ("columns", "kind"),
    [
        (mix() | {"Fly ash (%)": 25}, notes.PERCENTAGE),
        (mix("water") | {"Water/powder ratio": 0.4}, notes.SeveralProblems),
        (mix("water") | {"Total water": 200}, notes.NOT_ENOUGH),
        (mix("water") | {"Total water": 200, "w/c": 0.57}, notes.NOT_ENOUGH),
        (mix() | {"SP (l/m3)": 3}, notes.FOREIGN_UNIT),
        (mix() | {"Classified fly ash": 60}, notes.NO_ROLE),
    ],
)
def test_a_table_that_does_not_settle_an_amount_stops(columns, kind):
    assert cause(columns).code == kind.code


@pytest.mark.parametrize("above", ["Replacement %", "(L/m3)", "%", "Dosage (ml/kg)", "kg/batch"])
def test_a_foreign_unit_above_a_name_is_not_dropped(above, read):
    content = f",,,,,,{above}\n" + as_csv(MIX | {"Fly ash": 25})
    with pytest.raises(InputError, match="kg/m3"):
        read(content, RAC)


def test_a_percentage_above_several_names_settles_only_the_first(read):
    content = ",,,,,,% of binder,\n" + as_csv(MIX | {"SP": 1, "Slag": 60})
    with pytest.raises(InputError) as caught:
        read(content, RAC)
    assert caught.value.cause.header == "Slag (under % of binder)"


def test_a_series_named_for_its_share_gives_no_unit(read):
    assert read("Mixes (50% RCA)\n" + as_csv(MIX), RAC).cement == [350]


def test_every_problem_is_named_at_once(predict, save):
    columns = mix("rca", "water") | {"flyahs": 1, "MK": 2, "LS": 30, "Total water": 200, "OPC": 9}
    codes = sorted(problem.code for problem in cause(columns).problems)
    assert codes == ["missing_columns", *["no_role"] * 3, "not_enough", "two_columns"]
    assert '--ignore "LS"' in predict("rac", save(as_csv(columns))).err


@pytest.mark.parametrize("blank", ["", "-", "–", None])
@pytest.mark.parametrize(("empty", "other"), [("rca", "nca"), ("nca", "rca")])
def test_a_blank_aggregate_is_none_where_the_rest_fills_a_cubic_metre(blank, empty, other):
    found = MODEL.predict(MIX | {empty: blank, other: 1050})
    assert found.strength_mpa == MODEL.predict(MIX | {empty: 0, other: 1050}).strength_mpa
    assert f"{empty} is empty, and is taken as none" in found.reason[0]


@pytest.mark.parametrize("changes", [{"rca": "", "nca": 800}, {"rca": "?", "nca": 1050}])
def test_a_blank_aggregate_is_not_none_where_some_is_missing(changes):
    assert MODEL.predict(MIX | changes).status[0] == "refused"


def test_a_blank_aggregate_is_none_in_an_ordinary_mix_with_entrained_air():
    mix = MIX | {"cement": 400, "water": 150, "nca": 1040, "nfa": 700}  # 2,290 kg in 0.93 m3
    found = MODEL.predict(mix | {"rca": ""})
    assert found.strength_mpa == MODEL.predict(mix | {"rca": 0}).strength_mpa
    assert "taken_as_none" in [note.code for note in found.notes[0]]


def mix_of(mass):
    return MIX | {"cement": 300, "water": 170, "nca": 0, "rca": 850, "nfa": mass - 1320}


@pytest.mark.parametrize("name", ["rac", "rac-stack"])
def test_a_mix_under_2000_is_refused_as_lightweight(name):
    model = pulsecrete.load(name)
    for mass in (1850, 1920, 1999):
        found = model.predict(mix_of(mass))
        assert found.status[0] == "refused"
        assert [(note.code, note.mass) for note in found.notes[0]] == [("lightweight_mix", mass)]
        features = np.array([[mix_of(mass).get(name, 0) for name in model.input_names]], float)
        assert model.file.run(features).status.tolist() == [2]
    assert model.predict(mix_of(2000)).scored[0]


def test_a_new_model_has_the_line_of_lightweight_among_its_limits(mixes):
    from pulsecrete_train.data.envelopes import physical_envelope

    envelope = physical_envelope(mixes.task, mixes.inputs)
    rows = [[mix_of(mass).get(name, 0) for name in envelope.names] for mass in (1999, 2000)]
    assert envelope.status(np.array(rows, float)).tolist() == [2, 0]
