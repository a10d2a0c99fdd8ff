"""Training on a user's own table: what is read, and how its error is measured."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin

import made_up
import pulsecrete
from made_up import write_csv
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete_export import export
from pulsecrete_train import Recipe, load_run, load_samples, train
from pulsecrete_train.data.mixes import mixes as mix_numbers
from pulsecrete_train.estimators.networks.regressor import _by_whole_mixes
from pulsecrete_train.recipes import RECIPES
from worded import NoteWith, notes_in, raises_note

PSI = 145.0377


def plant(rows=60):
    random = np.random.default_rng(0)
    cement, kind = random.integers(280, 450, rows), random.choice(["CEM I", "CEM II", "none"], rows)
    return {
        "No": np.arange(rows) + 1,
        "Ticket": random.permutation(rows) * 7 + 5000,
        "Zeile": np.arange(rows) + 100,
        "Date": ["2024-02-01", "2024-02-02"] * (rows // 2),
        "Result": ["pass", "fail"] * (rows // 2),
        "cement": cement,
        "water": random.integers(150, 200, rows),
        "Binder type": kind,
        "load": cement / 10 + 10 * (kind == "CEM II") + random.normal(0, 1, rows),
    }


def replicated(count=60, seed=0, ages=(28, 28, 28)):
    """Each mix is a little stronger or weaker than its amounts say, in all of its rows."""
    random = np.random.default_rng(seed)
    table = made_up.mixes(count, seed) | {"age_days": np.full(count, 28)}
    del table["study"]
    table["measured_mpa"] = 18 * table["cement"] / table["water"] + random.normal(0, 4, count)
    table = {name: np.repeat(values, len(ages)) for name, values in table.items()}
    table["age_days"] = np.tile(ages, count)
    table["measured_mpa"] += random.normal(0, 1, count * len(ages))
    return table


@pytest.fixture(scope="module", params=["best", "linear"])
def plant_model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant")
    samples = load_samples(write_csv(folder / "t.csv", plant()), target="load")
    train(Recipe(request.param), samples, folds=2).save(folder / "run")
    export(load_run(folder / "run"), folder / "m.onnx")
    return folder / "m.onnx"


def test_serial_numbers_are_no_inputs_and_the_command_says_so(cli, tmp_path):
    path = write_csv(tmp_path / "t.csv", plant())
    said = cli("evaluate", "linear", "--data", path, "--target", "load", "--jobs", 1).err
    assert NoteWith("inputs_found", names=("cement", "water", "Binder type")) in notes_in(said)
    assert "left unread: 'No' (a serial number), 'Ticket' (a serial number), 'Zeile'" in said
    assert "Ticket" in load_samples(path, target="load", keep=["Ticket"]).names


def test_a_text_column_is_an_input(plant_model):
    kinds = ["CEM I", "cem ii", "none", "CEM V"]
    found = pulsecrete.load(plant_model).predict(
        {"cement": 350, "water": 175, "Binder type": kinds}
    )
    assert found.strength_mpa[:3] == pytest.approx([35, 45, 35], abs=1.5)
    assert found.status[3] == "refused"


@pytest.mark.parametrize(
    ("content", "constants"),
    [
        ("No,cement,water,Binder type\n1,350,175,CEM I\nSigned: A. Lee,,,\n", []),
        ("No,cement,Binder type\n1,350,CEM I\nSigned: A. Lee,,\n", ["water=175"]),
    ],
)
def test_a_signature_line_gets_no_strength(content, constants, plant_model, cli, tmp_path):
    (tmp_path / "t.csv").write_text(content)
    rows = cli("predict", plant_model, tmp_path / "t.csv", *constants).rows
    assert [row["status"] for row in rows] == ["screening", "refused"]


def test_a_gap_is_named(plant_model):
    found = pulsecrete.load(plant_model).predict(
        {"cement": 350, "water": "", "Binder type": "none"}
    )
    assert NoteWith("taken_as_typical", columns=("water",)) in notes_in(found.reason[0])


@pytest.mark.parametrize(
    ("header", "renames", "factor"),
    [
        ("load", {"load": "measured (psi)"}, PSI),
        ("load", {"Load": "strength psi"}, PSI),
        ("load (psi)", {}, PSI),
        ("load (psi)", {"load (psi)": "measured_mpa"}, PSI),
        ("fc (lab)", {}, 1),
        ("load (kN)", {"load (kN)": "measured (MPa)"}, 1),
    ],
)
def test_the_targets_unit_holds(header, renames, factor, tmp_path):
    table = plant()
    strengths = table.pop("load")
    path = write_csv(tmp_path / "t.csv", table | {header: strengths * factor})
    samples = load_samples(path, target=header, options=ReadOptions(renames))
    np.testing.assert_allclose(samples.measured, strengths, rtol=1e-5)


@pytest.mark.parametrize("header", ["load (kN)", "load_kN", "fc (%)"])
def test_a_target_that_is_no_strength_stops(header, tmp_path):
    table = plant()
    path = write_csv(tmp_path / "t.csv", table | {header: table.pop("load")})
    with raises_note(pulsecrete.InputError, "foreign_unit", unit="MPa"):
        load_samples(path, target=header)


def test_losing_much_of_a_table_stops_training(cli, tmp_path):
    table = made_up.mixes(60)
    table["measured_mpa"][:30] *= PSI
    path = write_csv(tmp_path / "t.csv", table)
    result = cli("train", "linear", path, "--task", "rac", "--out", tmp_path / "run")
    assert result.status == 2
    assert "30 of 60 tested rows cannot be used" in result.err


def test_a_task_lists_what_it_left_unread_and_what_it_worked_out(cli, tmp_path):
    table = made_up.mixes(30) | {"Driver": ["Lee"] * 30, "SP (%)": [1] * 30}
    path = write_csv(tmp_path / "t.csv", table)
    said = cli("evaluate", "linear", "--data", path, "--task", "rac", "--jobs", 1).err
    assert NoteWith("columns_unread", listed="'Driver'") in notes_in(said)
    assert "percentage of the binder. So it is for 30 rows" in said


@pytest.mark.parametrize("what", [{"task": "rac"}, {"target": "measured_mpa"}])
@pytest.mark.parametrize("ages", [(28, 28, 28), (7, 28)])
def test_the_reported_error_and_bounds_hold_on_new_mixes(what, ages, tmp_path):
    samples = load_samples(write_csv(tmp_path / "t.csv", replicated(ages=ages)), **what)
    run = train(Recipe("own-lab", {"lightgbm.n_estimators": 100, "gp.steps": 8}), samples)
    export(run, tmp_path / "m.onnx")
    new = replicated(200, seed=1, ages=ages)
    found = pulsecrete.load(tmp_path / "m.onnx").predict(new)
    measured = new["measured_mpa"]
    rmse = np.sqrt(np.nanmean((found.strength_mpa - measured) ** 2))
    assert run.record.error.split == "mix"
    assert run.record.error.rmse_mpa == pytest.approx(rmse, rel=0.3)
    assert np.mean((found.lower_mpa <= measured) & (measured <= found.upper_mpa)) > 0.8


def test_a_mix_is_known_by_its_name_or_under_any_name_for_age(tmp_path):
    table = replicated(20, ages=(7, 28))
    table["t"] = table.pop("age_days")
    path = write_csv(tmp_path / "t.csv", table)
    assert mix_numbers(load_samples(path, target="measured_mpa")).max() + 1 == 20
    table |= {"Batch no": np.arange(40) // 2, "Cube mass": np.linspace(8, 8.4, 40)}
    path = write_csv(tmp_path / "t.csv", table)
    assert mix_numbers(load_samples(path, target="measured_mpa")).max() + 1 == 20


def test_a_random_split_is_shown_beside_the_one_by_mix(cli, tmp_path):
    path = write_csv(tmp_path / "t.csv", replicated())
    rows = cli("evaluate", "linear", "--data", path, "--task", "rac", "--jobs", 1).rows
    assert [row["split"] for row in rows] == ["random", "mix"]


class Recaller(RegressorMixin, BaseEstimator):
    """Gives the strength of a row that it has seen, and 0 for any other."""

    def fit(self, features, measured):
        self.seen_ = dict(zip(map(tuple, features), measured, strict=True))
        return self

    def predict(self, features):
        return np.array([self.seen_.get(tuple(row), 0.0) for row in features])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("wae", {"members": "recall,linear"}),
        ("stack", {"members": "wae,linear", "wae.members": "recall,linear", "meta": "wae"}),
    ],
)
def test_inner_folds_reward_no_recall(name, settings, tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "recall", lambda context: Recaller())
    samples = load_samples(write_csv(tmp_path / "t.csv", replicated()), task="rac")
    meta = {"meta.members": "linear,tree"} if name == "stack" else {}
    fitted = Recipe(name, settings | meta).fit(samples)
    average = fitted.named_estimators_.get("wae", fitted)
    assert average.final_estimator_["model"].coef_[0] < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_network_stops_on_whole_mixes(seed):
    mix = np.repeat(np.arange(21), [50, *[3] * 20])
    rows, held = _by_whole_mixes(np.random.default_rng(seed).permutation(110), 5, mix)
    assert held == 6
    assert not set(mix[rows[:held]]) & set(mix[rows[held:]])


def test_the_papers_folds_of_random_rows_do_reward_recall(tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "recall", lambda context: Recaller())
    samples = load_samples(write_csv(tmp_path / "t.csv", replicated(ages=(28,) * 12)), task="rac")
    fitted = Recipe("wae", {"members": "recall,linear", "by_mix": False}).fit(samples)
    assert fitted.final_estimator_["model"].coef_[0] > 0.5
