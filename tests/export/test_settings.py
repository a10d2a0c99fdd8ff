"""A setting either exports, or is named before training."""

import pytest
from sklearn.dummy import DummyRegressor

from pulsecrete import InputError
from pulsecrete_export import export
from pulsecrete_export.converters import convert
from pulsecrete_export.graph.builder import Graph
from pulsecrete_train import Recipe, load_run, train
from pulsecrete_train.evaluation.trials import evaluate

FEW = {"n_estimators": 10}


@pytest.mark.parametrize(
    ("name", "option", "named"),
    [
        ("xgboost", "--set=booster=gblinear", "booster=gblinear"),
        ("xgboost", "--set=booster=dart", "booster=dart"),
        ("xgboost", "--grid=objective=reg:squarederror,reg:gamma", "objective=reg:gamma"),
        ("stack", "--set=lightgbm.boosting_type=rf", "boosting_type=rf"),
        ("own-lab", "--set=lightgbm.objective=poisson", "objective=poisson"),
    ],
)
def test_it_is_named_before_training(name, option, named, cli, mixes_csv, tmp_path):
    result = cli("train", name, mixes_csv, "--task", "rac", "--out", tmp_path / "run", option)
    assert result.status == 2
    assert f"{named} will not export" in result.err
    assert "Fitting" not in result.err


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("mlp", {"solver": "sgd", "max_iter": 20}),
        ("mlp", {"solver": "lbfgs", "max_iter": 20, "activation": "tanh"}),
        ("gbdt", FEW | {"loss": "huber"}),
        ("gbdt", FEW | {"loss": "absolute_error"}),
        ("gbdt", FEW | {"loss": "quantile"}),
        ("lightgbm", FEW | {"boosting_type": "dart", "objective": "l1"}),
    ],
)
def test_the_run_opens_and_exports(name, settings, mixes, tmp_path):
    train(Recipe(name, settings), mixes, folds=2).save(tmp_path / "run")
    assert export(load_run(tmp_path / "run"), tmp_path / "m.onnx").passed


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("booster", ["gblinear", "dart"])
def test_it_can_still_be_compared(booster, mixes):
    score, _ = evaluate({"": Recipe("xgboost", FEW | {"booster": booster})}, mixes, "random", 2)
    assert score.summary()["rmse_mpa"] < 20


def test_a_recipe_that_stores_rows_says_so_first(cli, mixes_csv, tmp_path):
    said = cli("train", "knn", mixes_csv, "--task", "rac", "--out", tmp_path, "--jobs", 1).err
    assert said.index("will not export") < said.index("Fitting")


def test_a_missing_converter_is_named():
    with pytest.raises(InputError, match=r"DummyRegressor .* has no converter"):
        convert(DummyRegressor(), Graph(False), "features")
