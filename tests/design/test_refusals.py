"""Materials and limits as users give them, and what cannot be designed."""

import math

import pytest

from benchmarks.design import PLANT
from pulsecrete.plants.design.limits import read_limits
from pulsecrete.plants.design.materials import materials_of
from worded import NoteWith, says

TABLE = (PLANT / "materials.csv").read_text(encoding="utf-8")
ASKED = ("--strength", 25, "--minimise", "cost")


@pytest.mark.parametrize(
    ("limits", "named", "not_named"),
    [
        (
            "cement=..300 water=180.. water_cement_ratio=..0.5 nca=400..",
            ["cement at most 300", "water at least 180", "water_cement_ratio at most 0.5"],
            "nca",
        ),
        ("rca=0 recycled_share=0.5 nca=500..", ["no rca", "recycled_share at least 0.5"], "real"),
        ("silica_fume=20", ["silica_fume at least 20", "(not among the materials)"], "cubic"),
        ("nca=1400.. nfa=1000.. cement=400..", ["volume at most 980 litres"], "real"),
        ("cement=900", ["cement at most 680 kg/m3 (the model's training range)"], "water"),
        ("water=110 superplasticizer=0", ["water at most 110", "(as in real mixes)"], "cement"),
    ],
)
def test_limits_that_cannot_all_hold_are_named(design, limits, named, not_named):
    result = design(*ASKED, *limits.split())
    conflict = result.err.partition("These limits cannot all hold")[2]
    assert result.status == 2
    assert [words for words in named if words not in conflict] == []
    assert not_named not in conflict


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("recycled_share=50", "0.5 or 50% for half"),
        ("water=160-180", "LOW..HIGH"),
        ("water=160...180", "LOW..HIGH"),
        ("water=..", "LOW..HIGH"),
        ("water=nan", "LOW..HIGH"),
        ("water=180..160", "low end is above"),
        ("water=-5", "must be from 0"),
        ("water=wet", NoteWith("not_a_number")),
        ("slump=100", "There is no limit 'slump'"),
        ("half", "Expected name=value"),
        ("age_days=100", NoteWith("outside_training", column="age_days", value=100)),
        ("--air=6", "Calibrate with batches that hold as much air"),
        ("--air=nan", "must be from 0 to 8%"),
        ("--strength=4000", NoteWith("impossible", limits=(1, 400), unit="MPa")),
    ],
)
def test_an_unusable_argument_is_named(design, argument, expected):
    result = design(*ASKED, argument)
    assert (result.status, result.out) == (2, "")
    assert says(result.err, expected)


@pytest.mark.parametrize("name", ["C30", "C30/35", "LC30/33"])
def test_only_a_class_of_the_standard_is_taken(design, name):
    assert "C25/30, C30/37" in design("--class", name, "--minimise", "co2").err


def test_a_model_of_velocities_cannot_design(design):
    assert "needs a model of mixes" in design(*ASKED, model="upv").err


def test_limits_as_engineers_write_them():
    typed = {"w/b": "..0,55", "recycled share": "30..50%", "GGBS": (100, None), "sand": 700}
    assert read_limits(typed) == {
        "water_binder_ratio": (0, 0.55),
        "recycled_share": (0.3, 0.5),
        "slag": (100, math.inf),
        "nfa": (700, 700),
    }


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("3120", "3.12", "not a bulk density or a specific gravity"),
        ("2670", "1550", "For nca, density_kg_m3 is 1550"),
        ("3120", "", "For cement, density_kg_m3 is empty"),
        ("1000,2,", "1000,,", "For water, price_per_t is empty: give a value, or 0"),
        ("840", "0.84", NoteWith("not_per_tonne", column="co2_kg_per_t", per_tonne=840)),
        ("135", "0.125", NoteWith("not_per_tonne", column="price_per_t", per_tonne=125)),
        ("1500", "1.5", NoteWith("not_per_tonne", column="price_per_t", per_tonne=1500)),
        ("110,85", "110,0.085", NoteWith("not_per_tonne", value=0.085)),
        ("19,7", "19,0.007", NoteWith("not_per_tonne", value=0.007)),
        ("135", "-135", "price_per_t is -135"),
        ("135", '"$1,350"', NoteWith("ambiguous_number")),
        ("135,840,made up\nfly_ash,2250,70", "$135,840,\nfly_ash,2250,€70", "'$135'"),
        ("135", "ask", NoteWith("not_a_number", column="price_per_t", cell="ask")),
        ("fly_ash", "limestone", "'limestone' is none that a model of mixes takes"),
        ("fly_ash", "FA", "may be nfa or fly_ash"),
        ("rca,2420", "gravel,2420", "nca is listed twice"),
        ("water,", "rfa,2400,9,3,\n#,", "'#' is none"),
        ("water,1000,2,0.3,made up\n", "", "The materials lack water"),
        ("price_per_t", "price per kg", "price per kg"),
        ("price_per_t", "notes", "the materials need price_per_t"),
        ("material,", "what,", "need a column 'material'"),
    ],
)
def test_a_slip_in_the_materials_is_named(design, tmp_path, old, new, expected):
    (tmp_path / "m.csv").write_text(TABLE.replace(old, new), encoding="utf-8")
    result = design(*ASKED, materials=tmp_path / "m.csv")
    assert (result.status, result.out) == (2, "")
    assert says(result.err, expected)


def test_materials_as_a_plant_keeps_them(tmp_path):
    sheet = (
        "Materials 2027\n\nMaterial;Density (kg/m³);Price (€/t);CO₂ (kg/t)\n"
        "CEM I 42,5 R;3120;1.135,50 €;840\nWater;1000;2 €;0,3\nSand;2630;17;5\nRCA;2420;-3;\n"
    )
    (tmp_path / "m.csv").write_text(sheet, encoding="utf-8")
    materials = materials_of(tmp_path / "m.csv")
    assert materials.price_per_t[materials.is_listed].tolist() == [1135.5, 2, -3, 17]
    assert materials.co2_kg_per_t[:2].tolist() == [840, 0.3]
