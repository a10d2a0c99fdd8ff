import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import pulsecrete
from benchmarks import gpu
from embedded import COMPILER
from made_up import SMALL_MEMBERS, SMALL_NETWORK, SMALL_STACK
from pulsecrete_export import embed, export
from pulsecrete_export.graph.nesting import all_nodes
from pulsecrete_train import Recipe, load_run, train
from pulsecrete_train.analysis.plan import NETWORKS
from pulsecrete_train.compute import hardware
from pulsecrete_train.recipes import RECIPES
from worded import NoteWith, notes_in

COMPARISON_ONLY = ("knn", "svr")
SETTINGS = dict.fromkeys(NETWORKS, SMALL_NETWORK) | {
    "stack": SMALL_STACK,
    "tuned-stack": SMALL_MEMBERS,
    "tuned-convgru": {"draws": 1000},
    "wae": SMALL_MEMBERS,
    "own-lab": {"lightgbm.n_estimators": 25, "gp.steps": 5},
    **{name: {"n_estimators": 30} for name in ("gbdt", "lightgbm", "xgboost")},
}
CASES = {name: (name, SETTINGS.get(name, {})) for name in RECIPES if name not in COMPARISON_ONLY}
CASES |= {p: ("convgru", SMALL_NETWORK | {"pooling": p}) for p in ("max", "average", "attention")}
CASES["stack with networks"] = (
    "stack",
    {"members": "convgru,cl-convgru,mlp,tree", "folds": 2, "cl-convgru.clusters": 2}
    | {f"{name}.{k}": v for name in ("convgru", "cl-convgru") for k, v in SMALL_NETWORK.items()},
)
CASES["three levels"] = (
    "stack",
    {"members": "wae,tree,linear", "wae.members": "rf,linear", "folds": 2, "meta": "stack"}
    | {"meta.members": "lightgbm,linear,rf", "meta.lightgbm.n_estimators": 30, "meta.folds": 2},
)
BANNED_OPS = {"Scan", "Scaler", "TreeEnsemble"}


@pytest.mark.parametrize("case", CASES)
def test_every_recipe_is_saved_exported_embedded_and_verified(case, readings, tmp_path):
    """On a table with gaps and categories."""
    fitted = train(Recipe(*CASES[case]), readings, folds=2)
    fitted.save(tmp_path / "run")
    assert export(load_run(tmp_path / "run"), tmp_path / "m.onnx").worst.difference <= 0.001

    model = onnx.load(tmp_path / "m.onnx")
    onnx.checker.check_model(model)  # which knows only the standard ops
    assert not {node.op_type for node in all_nodes(model.graph.node)} & BANNED_OPS
    if CASES[case][0] in NETWORKS:
        assert "Loop" not in {node.op_type for node in all_nodes(model.graph.node)}
    opsets = {entry.domain: entry.version for entry in model.opset_import}
    assert model.ir_version == 8
    assert opsets == {"": 17, "ai.onnx.ml": 3}
    fresh = made_up.readings(50, seed=1)
    found = pulsecrete.load(tmp_path / "m.onnx").predict(fresh).strength_mpa
    np.testing.assert_allclose(found, fitted.predict(fresh), rtol=0, atol=0.001)
    embedded = embed(pulsecrete.load(tmp_path / "m.onnx"), tmp_path / "embedded")
    assert embedded.verdict.worst.difference <= 0.01
    assert embedded.verdict.comparisons[1].kind == "C, with a site" or not COMPILER


@pytest.mark.parametrize("name", COMPARISON_ONLY)
def test_recipes_that_store_rows_do_not_export(name, mixes, tmp_path):
    train(Recipe(name), mixes, folds=2).save(tmp_path / "run")
    with pytest.raises(pulsecrete.InputError, match="comparison only"):
        export(load_run(tmp_path / "run"), tmp_path / "m.onnx")


@pytest.fixture(scope="module")
def network(readings, tmp_path_factory):
    run = train(Recipe("convgru", SMALL_NETWORK), readings, folds=2)
    path = tmp_path_factory.mktemp("network") / "m.onnx"
    export(run, path)
    return run, pulsecrete.load(path)


@given(
    st.floats(3300, 4890),
    st.none() | st.floats(7, 365),
    st.sampled_from(["direct", "indirect", ""]),
)
def test_the_network_matches_keras(network, velocity, age, transmission):
    run, model = network
    row = {"velocity_m_s": velocity, "age_days": age, "transmission": transmission}
    assert model.predict(row).strength_mpa == pytest.approx(run.predict(row), abs=0.001)


def test_an_unseen_category_is_refused_by_name(network):
    result = network[1].predict({"velocity_m_s": 4000, "transmission": "semi-direct"})
    assert result.status[0] == "refused"
    assert NoteWith("unseen_category", column="transmission") in notes_in(result.reason[0])


@pytest.mark.parametrize(("name", "holds_rows"), [("own-lab", True), ("linear", False)])
def test_export_says_if_the_file_holds_the_training_rows(name, holds_rows, mixes, cli, tmp_path):
    train(Recipe(*CASES[name]), mixes, folds=2).save(tmp_path / "run")
    result = cli("export", tmp_path / "run", "--out", tmp_path / "m.onnx")
    assert (result.status, "every training row" in result.err) == (0, holds_rows)


def test_the_gpu_benchmark_at_a_small_size(tmp_path):
    """It trains on the CPU, and on a GPU too where there is one."""
    records = list(gpu.measurements(tmp_path, small=True))
    assert [record["verified"] for record in records] == ["yes"] * (
        4 if hardware.gpu_present() else 2
    )


@pytest.mark.parametrize("name", ["convgru", "stack"])
@pytest.mark.parametrize("data", ["upv", "rac"])
def test_train_export_verify_and_predict_on_real_data(name, data, real_data, cli, tmp_path):
    run, model = tmp_path / "run", tmp_path / "m.onnx"
    options = ["--folds", 2, "--jobs", 1, *made_up.set_options(SETTINGS[name])]
    assert cli("train", name, data, "--task", data, "--out", run, *options).status == 0
    assert cli("export", run, "--out", model).status == 0
    verified = cli("verify", run, model, "--data", data)
    assert max(float(row["worst_mpa"]) for row in verified.rows) <= 0.001
    scored = cli("predict", model, real_data / f"{data}.csv").rows
    assert sum(row["status"] == "screening" for row in scored) > 0.98 * len(scored)
