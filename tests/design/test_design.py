"""What a design gives, by command and from Python."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas
import pytest

import made_up
import pulsecrete
from benchmarks.design import PLANT
from pulsecrete.core.modelfile.file import seal
from pulsecrete.core.tasks.ingredients import USUAL_DENSITIES
from pulsecrete.plants.design.sweeps import replaced, varied
from pulsecrete.plants.design.target import target_of
from worded import NoteWith, codes_in, notes_in

MATERIALS = PLANT / "materials.csv"
HALF_RECYCLED = ("--class", "C30/37", "--minimise", "co2", "recycled_share=0.5")
BINDERS = ("cement", "fly_ash", "slag", "silica_fume")


def binder(mix):
    return sum(mix.inputs[name] for name in BINDERS)


@pytest.fixture(scope="module")
def half_recycled(rac):
    limits = {"recycled_share": 0.5}
    return rac.design(MATERIALS, strength_class="C30/37", minimise="co2", limits=limits)


def test_the_command_gives_pythons_mixes_and_predict_agrees(design, cli, half_recycled, tmp_path):
    result = design(*HALF_RECYCLED, "--format", "json")
    assert result.json == [mix.to_dict() for mix in half_recycled.mixes]
    assert "needs_a_trial" in result.codes
    inputs = [{name: row[name] for name in half_recycled.best.inputs} for row in result.json]
    pandas.DataFrame(inputs).to_csv(tmp_path / "mixes.csv", index=False)
    again = cli("predict", "rac", tmp_path / "mixes.csv", "--format", "json").json
    assert [row["lower_mpa"] for row in again] == [row["lower_mpa"] for row in result.json]


def test_alternatives_are_what_they_are_called(half_recycled):
    by_choice = {mix.choice: mix for mix in half_recycled.mixes}
    assert by_choice["no slag"].inputs["slag"] == 0
    assert by_choice["more water"].inputs["water"] >= half_recycled.best.inputs["water"] + 9
    assert by_choice["lowest cost"].cost == min(mix.cost for mix in half_recycled.mixes)


def test_the_trade_off_rises_through_the_best_mix(half_recycled):
    curve = np.array([(mix.estimate.lower_mpa, mix.co2_kg) for mix in half_recycled.trade_off])
    assert len(curve) >= 8
    assert (np.diff(curve, axis=0) > 0).all()
    assert half_recycled.best.inputs in [mix.inputs for mix in half_recycled.trade_off]


def test_the_replacement_keeps_the_volume_by_the_plants_densities(half_recycled):
    sweep = pandas.DataFrame(mix.to_dict() for mix in half_recycled.replacement)
    assert list(sweep.recycled_share) == pytest.approx(np.linspace(0, 1, 11), abs=1e-3)
    assert np.ptp(sweep.nca / 2670 + sweep.rca / 2420) < 1e-4
    assert sweep.cement.nunique() == 1


def test_a_sweep_keeps_the_volume_at_usual_densities():
    mix = np.array([350, 175, 1072, 0, 750, 0, 0, 0, 0, 0.0])  # 400 litres of natural coarse
    assert replaced(mix, np.array([1.0]))[0, 2:4] == pytest.approx([0, 980])
    densities = np.array(list(USUAL_DENSITIES.values()))
    more_cement, too_much = varied(mix, "cement", np.array([450, 4000]))
    assert more_cement @ (1 / densities) == pytest.approx(mix @ (1 / densities))
    assert math.isnan(too_much[2])


def test_trial_batches_that_test_as_estimated_save_the_binder_promised(
    design, cli, rac, half_recycled, tmp_path
):
    design(*HALF_RECYCLED, "--show", "trials", "--output", tmp_path / "trials.csv")
    sheet = pandas.read_csv(tmp_path / "trials.csv")
    assert sheet.measured_mpa.isna().tolist() == [True] * 3
    sheet["measured_mpa"] = rac.predict(sheet).strength_mpa
    assert sheet.measured_mpa.min() < 36 < sheet.measured_mpa.max()
    site = rac.calibrate(sheet, basis="cylinder")
    after = rac.design(MATERIALS, 30, minimise="co2", site=site, limits={"recycled_share": 0.5})
    promise = half_recycled.notes[0]
    assert promise.binder_kg == pytest.approx(binder(half_recycled.best))
    assert promise.calibrated_binder_kg == pytest.approx(binder(after.best), rel=0.03)
    assert not after.trial_batches


def test_a_target_out_of_reach_gives_no_mix_but_still_trial_batches(design, rac):
    result = design("--class", "C50/60", "--minimise", "cost")
    assert (result.status, result.out) == (1, "")
    assert NoteWith("out_of_reach", target_mpa=50) in result.notes
    with pytest.raises(pulsecrete.OutOfReachError) as raised:
        rac.design(MATERIALS, 50, minimise="cost")
    assert len(raised.value.design.trial_batches) == 3


@pytest.mark.parametrize(
    ("asked", "mpa"),
    [
        ((None, "C30/37", "100 x 200 mm cylinder"), 30),
        ((None, "c 30/37", "cube"), 37),
        ((None, "C30/37", "cylinder", "cube"), 37 * 0.82),
        ((None, "C30/37", "cube", "cylinder"), 30 / 0.82),
        (("4000psi", None, "cube"), 27.579),
        (("4000", None, "cube", None, "psi"), 27.579),
        (("32,5", None, "unstated", None, "psi"), 32.5),
    ],
)
def test_a_target_is_for_the_specimen_that_is_shown(asked, mpa):
    assert target_of(*asked).mpa == pytest.approx(mpa, abs=1e-3)


def test_a_class_needs_a_basis():
    with pytest.raises(pulsecrete.InputError, match="basis is 'unstated'"):
        target_of(None, "C30/37", "unstated")


def test_a_class_is_met_in_the_unit_and_on_the_basis_that_are_shown(design, plant, tmp_path):
    plant.save(tmp_path / "plant.json")
    shown = ("--unit", "psi", "--output-basis", "cube", "--site", tmp_path / "plant.json")
    best = design(*HALF_RECYCLED, *shown).rows[0]
    assert 5366.3 <= float(best["lower_psi"]) < 5400  # 37 MPa
    assert best["status"] == "calibrated"


def test_a_mix_that_is_fixed_but_for_its_sand_gets_the_sand_that_fills_it(rac):
    fixed = {"cement": 390, "water": 175, "nca": 534, "rca": 484, "superplasticizer": 1.07}
    limits = fixed | {"slag": 0, "fly_ash": 0, "age_days": (28, 56)}
    (mix,) = rac.design(MATERIALS, 15, minimise="cost", limits=limits, air_percent=1).mixes
    litres = 990 - 125 - 175 - 200 - 200 - 1
    assert mix.inputs["nfa"] == pytest.approx(2.63 * litres)
    assert mix.inputs["age_days"] == 56
    assert mix.cost == pytest.approx(52.65 + 0.35 + 10.146 + 5.324 + 1.605 + 0.017 * 2.63 * litres)


def test_a_limit_of_real_mixes_gives_way_no_further_than_it_must(rac):
    limits = {"water": (None, 160), "superplasticizer": 0}
    found = rac.design(MATERIALS, 20, minimise="cost", limits=limits)
    assert 158 <= found.best.inputs["water"] <= 160
    assert any("the mixes leave what is usual: water" in remark for remark in found.remarks)


def test_a_model_file_of_version_1_borrows_the_shipped_summary(rac, half_recycled, tmp_path):
    content = rac.file.content.replace(b'"real_mixes"', b'"not_stored"')
    older = tmp_path / "older.onnx"
    older.write_bytes(seal(content.replace(b'{"format_version":2', b'{"format_version":1')))
    found = pulsecrete.load(older).design(
        MATERIALS, 30, minimise="co2", limits={"recycled_share": 0.5}
    )
    assert found.best.inputs == half_recycled.best.inputs
    assert "borrowed_summary" in codes_in(" ".join(found.remarks))


def test_a_users_own_model_designs_among_its_own_mixes(stack_file):
    model, table = pulsecrete.load(stack_file), made_up.mixes()
    found = model.design(MATERIALS, 24, minimise="co2")
    assert found.best.estimate.status == "screening"
    assert found.best.inputs["water"] >= np.percentile(table["water"], 20)
    assert found.best.inputs["fly_ash"] <= 90
    unseen = NoteWith("unseen_materials", materials=("slag", "superplasticizer"))
    assert unseen in notes_in(" ".join(found.remarks))


def test_the_summary_is_of_distinct_mixes(mixes):
    from pulsecrete_export.modelfile.metadata import summarise_mixes

    features = np.zeros((101, len(mixes.names)))
    dose, water = np.linspace(0, 10, 101), np.linspace(200, 170, 101)
    sand = np.linspace(600, 1000, 101)
    amounts = {"cement": 400, "water": water, "superplasticizer": dose}
    for name, values in (amounts | {"nfa": sand, "nca": 2000 - sand}).items():
        features[:, mixes.names.index(name)] = values
    repeated = features[[*range(101), *[0] * 50]]
    summary = summarise_mixes(replace(mixes, features=repeated, measured=np.ones(151)))
    assert (summary.mixes, summary.water_per_superplasticizer) == (101, 3)
    assert summary.spreads["equivalent_water"].usual == (200, 200)
    assert summary.spreads["sand_share"].usual == (0.32, 0.48)
    assert summary.spreads["slag_share"].widest == (0, 0)


def test_a_narrow_peak_of_the_model_gains_a_mix_nothing(monkeypatch, rac):
    model = pulsecrete.load("rac")
    smooth = model.file.run

    def with_a_peak(features):
        outputs = smooth(features)
        outputs.lower_mpa[np.abs(features[:, 0] - 150) < 1] *= 1.6
        return outputs

    monkeypatch.setattr(model.file, "run", with_a_peak)
    found = model.design(MATERIALS, 30, minimise="co2")
    for mix in found.mixes:
        assert rac.predict(mix.inputs).lower_mpa >= 30 / 1.03


def test_a_plant_is_offered_mixes_like_its_own(rac, plant):
    """Its batches have 168 to 182 kg of water, and superplasticizer from 0.33% of the binder."""
    found = rac.design(MATERIALS, 37, minimise="cost", site=plant)
    for mix in (*found.mixes, *found.trade_off):
        assert mix.inputs["superplasticizer"] / binder(mix) > 0.003
        assert 166 < mix.inputs["water"] < 186
    without = rac.design(MATERIALS, 37, minimise="cost", site=plant, limits={"superplasticizer": 0})
    assert "loosened" in [note.code for note in without.notes]


def test_the_manuals_figures_are_the_products(rac, plant, half_recycled):
    page = (made_up.REPOSITORY / "docs" / "design.md").read_text(encoding="utf-8")
    limits = {"recycled_share": 0.5, "water_binder_ratio": (None, 0.55)}
    calibrated = rac.design(MATERIALS, 37, minimise="co2", site=plant, limits=limits)
    stated = [float(kg) for kg in re.findall(r"emits about (\d+) kg", page)]
    assert stated == pytest.approx([calibrated.best.co2_kg, half_recycled.best.co2_kg], rel=0.05)
    for name, spread in rac.metadata.real_mixes.spreads.items():
        usual, widest = (f"{low:g} to {high:g}" for low, high in (spread.usual, spread.widest))
        assert re.search(rf"\| {usual}.* \| {widest} \|", page), name


def test_early_results_do_not_vouch_for_a_leaner_mix(rac, plant):
    own = {"cement": 300, "water": 182, "nca": 705, "rca": 300, "nfa": 820, "superplasticizer": 1}
    lean = own | {"cement": 225, "nfa": 880, "age_days": 28}
    assert rac.predict(lean).strength_mpa > rac.predict(own | {"age_days": 7}).strength_mpa / 1.25
    assert [note.code for note in rac.predict(lean, plant).at(0).notes] == ["unlike_the_batches"]
    statuses = [rac.predict(own | {"age_days": days}, plant).status[0] for days in (2, 7, 28, 56)]
    assert statuses == ["extrapolated", "calibrated", "calibrated", "calibrated"]


def test_a_trade_off_gives_each_strength_once(rac):
    none = dict.fromkeys(("fly_ash", "slag", "rca", "superplasticizer"), 0)
    limits = none | {"water_cement_ratio": 0.55}
    found = rac.design(MATERIALS, 15, minimise="cost", limits=limits).trade_off
    strengths = [round(mix.estimate.lower_mpa, 1) for mix in found]
    assert strengths == sorted(set(strengths))
