"""A new input, task or recipe needs nothing but its own definition, from a table to an estimate."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from msgspec.structs import replace
from sklearn.base import BaseEstimator, RegressorMixin

import made_up
import pulsecrete
from embedded import COMPILER
from pulsecrete.core.columns import YES_OR_NO, Column, age
from pulsecrete.core.modelfile.envelope import ALL_EMPTY
from pulsecrete.core.tasks import TASKS, Task
from pulsecrete.core.tasks.rac import RAC
from pulsecrete.core.tasks.task import MixIdentity
from pulsecrete.core.tasks.terms import RISES, Effect, Term, log_effect
from pulsecrete.core.tasks.upv import UPV
from pulsecrete_export.converters import convert
from pulsecrete_export.graph.symbols import Symbol
from pulsecrete_train import Recipe, load_run, load_samples, train
from pulsecrete_train.estimators.abilities import SiteTerm
from pulsecrete_train.estimators.stored_names import STORED_CLASSES
from pulsecrete_train.evaluation.splits import mixes as mix_numbers
from pulsecrete_train.recipes import RECIPES, recipe, stored_as

ROWS = 240
HARDNESS = Column("hardness", description="surface hardness", limits=(10, 80))
HARDNESSES = np.random.default_rng(1).integers(20, 51, ROWS)
HARD_AND_SOFT = {"velocity_m_s": 4200, "hardness": [45, 25]}


@pytest.fixture
def model_of(cli, tmp_path, monkeypatch):
    """List a task, and take a table through `train` and `export`."""

    def build(task, table, recipe="best", *options):
        monkeypatch.setitem(TASKS, task.name, task)
        data = made_up.write_csv(tmp_path / "t.csv", table)
        run, path = tmp_path / "run", tmp_path / "m.onnx"
        options = [f"--task={task.name}", "--jobs=1", "--folds=2", *options]
        assert cli("train", recipe, data, "--out", run, *options).status == 0
        assert cli("export", run, "--out", path).status == 0
        return pulsecrete.load(path)

    return build


def with_hardness():
    """Strength gains 2% for each point of hardness."""
    table = made_up.readings(ROWS)
    strength = table["measured_mpa"] * np.exp(0.02 * (HARDNESSES - 35))
    return table | {"hardness": HARDNESSES, "measured_mpa": strength}


def upv_with_hardness(*effects):
    return replace(UPV, inputs=(*UPV.inputs, HARDNESS), effects=(*UPV.effects, *effects))


@pytest.mark.parametrize("recipe", ["best", "linear"])
def test_an_input_that_no_effect_names_moves_the_estimate(recipe, model_of):
    model = model_of(upv_with_hardness(), with_hardness(), recipe)
    hard, soft = model.predict(HARD_AND_SOFT).strength_mpa
    assert hard / soft == pytest.approx(np.exp(0.4), rel=0.1)


def test_an_input_with_an_effect_gets_that_and_no_line(model_of):
    task = upv_with_hardness(log_effect("log hardness", "hardness", RISES))
    terms = model_of(task, with_hardness()).metadata.site_prior.terms
    assert "log hardness" in terms
    assert "hardness" not in terms


def test_an_effect_that_lacks_one_input_does_not_drop_the_others(model_of):
    def product(inputs):
        yield Term("product", inputs["hardness"] * inputs["design_strength_mpa"])

    task = upv_with_hardness(Effect(("hardness", "design_strength_mpa"), product))
    hard, soft = model_of(task, with_hardness()).predict(HARD_AND_SOFT).strength_mpa
    assert hard / soft == pytest.approx(np.exp(0.4), rel=0.1)


def test_an_input_that_is_known_to_add_nothing_gets_no_line(readings):
    assert "in_situ" in readings.names
    assert "in_situ" not in train(Recipe("best"), readings, folds=2).record.site_prior.terms


def test_a_run_is_refused_once_its_tasks_terms_have_changed(model_of, tmp_path, monkeypatch):
    model_of(upv_with_hardness(), with_hardness())
    monkeypatch.setitem(TASKS, "upv", upv_with_hardness(log_effect("log hardness", "hardness")))
    with pytest.raises(pulsecrete.InputError, match="Train it again"):
        load_run(tmp_path / "run").predict(HARD_AND_SOFT)


@pytest.mark.parametrize("recipe", ["best", "gp"])
def test_a_category_added_to_a_mix_moves_the_estimate(recipe, model_of):
    task = replace(RAC, inputs=(*RAC.inputs, Column("steamed", categories=YES_OR_NO)))
    table = made_up.mixes(ROWS)
    steamed = HARDNESSES > 35
    table["steamed"] = np.where(steamed, "yes", "no")
    table["measured_mpa"] *= np.where(steamed, 1.3, 1)
    found = model_of(task, table, recipe).predict(made_up.MIX | {"steamed": ["yes", "no"]})
    assert found.strength_mpa[0] / found.strength_mpa[1] == pytest.approx(1.3, rel=0.1)


PULLOUT = Task(
    "pullout",
    "Strength from a made-up test",
    inputs=(Column("force", "", "pull-out force", (1, 100), "required"), HARDNESS, age("unknown")),
    effects=(log_effect("log force", "force", RISES, 0.1),),
    mix=MixIdentity(("hardness",)),
)


def pullouts():
    random = np.random.default_rng(0)
    force = random.uniform(15, 50, ROWS)
    return {
        "force": force,
        "hardness": HARDNESSES,
        "age_days": random.choice([7, 28, np.nan], ROWS),
        "measured_mpa": 1.2 * force * np.exp(random.normal(0, 0.03, ROWS)),
    }


@pytest.mark.parametrize("recipe", ["best", "tree"])
def test_a_new_task_trains_exports_and_predicts(recipe, model_of):
    found = model_of(PULLOUT, pullouts(), recipe).predict({"force": [30, 500]})
    assert found.strength_mpa[0] == pytest.approx(36, rel=0.07)
    assert found.status[1] == "refused"


def test_a_new_task_says_what_a_mix_is(tmp_path, monkeypatch):
    monkeypatch.setitem(TASKS, PULLOUT.name, PULLOUT)
    samples = load_samples(made_up.write_csv(tmp_path / "t.csv", pullouts()), task=PULLOUT.name)
    assert np.array_equal(mix_numbers(samples), np.unique(HARDNESSES, return_inverse=True)[1])


EITHER = replace(
    PULLOUT,
    inputs=(Column("force", limits=(1, 100)), HARDNESS, age("unknown")),
    required_any=("force", "hardness"),
    effects=(),
    mix=MixIdentity(),
)
ONE_OR_NEITHER = {"force": [30, np.nan, np.nan], "hardness": [np.nan, 45, np.nan], "age_days": 28}


def pullouts_or_hardnesses():
    """A third of the rows lack each input, and the first lacks both."""
    table, row = pullouts(), np.arange(ROWS)
    table["hardness"] = np.where((row % 3 == 1) | (row == 0), np.nan, table["force"] + 5)
    table["force"] = np.where(row % 3 == 0, np.nan, table["force"])
    return table


def test_a_task_may_require_either_of_two_inputs(model_of, tmp_path):
    model = model_of(EITHER, pullouts_or_hardnesses(), "tree")
    assert model.metadata.required_any == ("force", "hardness")
    assert model.metadata.data.rows == ROWS - 1

    found = model.predict(ONE_OR_NEITHER)
    assert found.strength_mpa[:2] == pytest.approx([36, 48], rel=0.15)
    assert found.status[2] == "refused"
    assert found.notes[2] == [ALL_EMPTY(("force", "hardness"))]
    assert model.predict({"hardness": 45, "age_days": 28}).strength_mpa == found.strength_mpa[1]
    assert np.isnan(load_run(tmp_path / "run").predict(ONE_OR_NEITHER)).tolist() == [0, 0, 1]

    graph = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    features = np.column_stack(np.broadcast_arrays(*ONE_OR_NEITHER.values()))
    strength, status = graph.run(["strength_mpa", "status"], {"features": features})
    assert strength == pytest.approx(found.strength_mpa, nan_ok=True)
    assert status.tolist() == [0, 0, 2]

    with pytest.raises(pulsecrete.InputError) as refusal:
        model.predict({"age_days": 28})
    note = refusal.value.cause
    assert (note.code, note.alternatives) == ("missing_columns", ("force", "hardness"))


@pytest.mark.skipif(not COMPILER, reason="needs a C compiler")
def test_the_c_refuses_a_row_with_neither_input(model_of, cli, tmp_path):
    model_of(EITHER, pullouts_or_hardnesses())
    assert cli("embed", tmp_path / "m.onnx", "--out", tmp_path / "c").status == 0
    vectors = pd.read_csv(tmp_path / "c" / "vectors.csv")
    given = vectors[["force", "hardness"]].notna().sum(axis=1)
    assert set(vectors.status[given == 0]) == {2}
    assert vectors.strength_mpa[given == 1].notna().any()


def test_a_model_that_saw_one_of_two_such_inputs_requires_that_one(model_of):
    table = pullouts()
    del table["hardness"]
    model = model_of(EITHER, table, "linear")
    assert model.metadata.required_any == ("force",)
    assert model.predict(ONE_OR_NEITHER).scored.tolist() == [True, False, False]


class Proportional(RegressorMixin, BaseEstimator):
    """A multiple of the first input, with a site term of its own."""

    def fit(self, features, measured):
        self.factor_ = float(np.mean(measured / features[:, 0]))
        return self

    def predict(self, features):
        return features[:, 0] * self.factor_

    def site_terms(self, features):
        return [SiteTerm("log of the first", np.log(features.T[0]), lowest=-0.5)]


@pytest.fixture
def proportional_recipe():
    stored_as("proportional")(Proportional)
    recipe("proportional")(lambda context: Proportional())

    @convert.register(Proportional)
    def _proportional(model, graph, tensor, path=""):
        return (Symbol(graph, tensor).T[0] * model.factor_).T.tensor

    yield "proportional"
    del STORED_CLASSES["proportional"], RECIPES["proportional"]


def test_a_recipe_with_a_class_of_its_own_tells_its_site_terms(proportional_recipe, model_of):
    model = model_of(PULLOUT, pullouts(), proportional_recipe)
    assert model.predict({"force": 30}).strength_mpa == pytest.approx([36], rel=0.02)
    assert model.metadata.site_prior.terms == ("site", "log of the first")
    assert model.metadata.site_prior.lowest == (None, -0.5)
