"""Each tree library is the judge of its own export."""

from functools import cache

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from pulsecrete import InputError
from pulsecrete.core.modelfile.session import open_session
from pulsecrete_export.converters import convert
from pulsecrete_export.forests import read_forest
from pulsecrete_export.graph.builder import FEATURES, Graph, Output, features_input
from pulsecrete_export.speed import speed_passes
from pulsecrete_export.speed.lookup import lookup_pieces
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.order_free_xgboost import OrderFreeXGBRegressor

RANDOM = np.random.default_rng(0)
INPUTS = np.column_stack(
    [RANDOM.integers(0, 40, 300) * 25, RANDOM.random(300), RANDOM.normal(0, 1e5, 300)]
)
TARGET = 500 + INPUTS[:, 0] / 20 + 30 * INPUTS[:, 1] + np.sin(INPUTS[:, 2])
LIBRARIES = {
    "forest": lambda: RandomForestRegressor(5, random_state=0),
    "gbdt": lambda: GradientBoostingRegressor(n_estimators=30, random_state=0),
    "lightgbm": lambda: LGBMRegressor(n_estimators=30, verbose=-1, n_jobs=1),
    "xgboost": lambda: XGBRegressor(n_estimators=30, n_jobs=1),
    "gbdt as look-ups": lambda: GradientBoostingRegressor(n_estimators=120, random_state=0),
    "lightgbm as look-ups": lambda: LGBMRegressor(n_estimators=120, max_depth=4, verbose=-1),
    "xgboost as look-ups": lambda: OrderFreeXGBRegressor(n_estimators=120, max_depth=3),
}


def exported(model):
    graph = Graph(speed_passes())
    content = graph.finish(
        features_input(3), {"y": Output(convert(model, graph, FEATURES), shape=(1,))}
    )
    session = open_session(content.SerializeToString(), "test")
    return lambda rows: session.run(None, {FEATURES: np.asarray(rows, float)})[0][:, 0]


def assert_same(model, rows, run=None):
    """To the last bit of the float32 that the tree operator gives."""
    assert np.array_equal((run or exported(model))(rows), model.predict(rows).astype(np.float32))


@cache
def whole_pipeline(library):
    gaps = np.where(RANDOM.random(INPUTS.shape) < 0.1, np.nan, INPUTS)
    steps = [("encode", Encoder()), ("scale", StandardScaler()), ("model", LIBRARIES[library]())]
    model = Pipeline(steps).fit(gaps, TARGET)
    return model, exported(model)


@pytest.mark.parametrize("library", LIBRARIES)
def test_on_each_threshold_and_a_float_step_to_either_side(library):
    model = LIBRARIES[library]().fit(INPUTS, TARGET)
    column, threshold = read_forest(model).boundaries().T
    single = threshold.astype(np.float32)
    steps = [np.nextafter(t, side) for t in (threshold, single) for side in (-np.inf, np.inf)]
    run = exported(model)
    for values in (threshold, single, *steps):
        rows = INPUTS[np.abs(INPUTS[:, column.astype(int)] - threshold).argmin(axis=0)]
        rows[np.arange(len(rows)), column.astype(int)] = values
        assert_same(model, rows, run)


CELLS = st.one_of(
    st.integers(0, 80).map(lambda n: n * 12.5), st.floats(-1e6, 1e6), st.just(float("nan"))
)


@pytest.mark.parametrize("library", LIBRARIES)
@given(rows=st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=30))
def test_from_raw_input_with_round_numbers_wide_ranges_and_gaps(library, rows):
    model, run = whole_pipeline(library)
    assert_same(model, np.array(rows), run)


@pytest.mark.parametrize("rows", [0, 1, 16, 17, 32, 45])
def test_look_ups_take_any_number_of_rows(rows):
    model, run = whole_pipeline("lightgbm as look-ups")
    assert lookup_pieces(read_forest(model[-1]))
    assert np.array_equal(run(INPUTS[:rows]), model.predict(INPUTS).astype(np.float32)[:rows])


def test_xgboost_with_named_columns():
    frame = pandas.DataFrame(INPUTS, columns=["cement", "ratio", "noise"])
    model = LIBRARIES["xgboost"]().fit(frame, TARGET)
    assert_same(model, frame)


def test_xgboost_that_stopped_early():
    model = XGBRegressor(n_estimators=200, early_stopping_rounds=30, n_jobs=1)
    model.fit(INPUTS[:40], TARGET[:40], eval_set=[(INPUTS, TARGET[::-1])], verbose=False)
    assert model.best_iteration + 20 < model.get_booster().num_boosted_rounds()
    assert_same(model, INPUTS)


@pytest.mark.parametrize(
    "target",
    [np.full(300, 30.0), 30.0 + (INPUTS[:, 1] > 0.5), 1.5 ** (INPUTS[:, 0] / 25)],
    ids=["one leaf", "one split", "lopsided"],
)
@pytest.mark.parametrize(
    "make", [DecisionTreeRegressor, LIBRARIES["lightgbm"], LIBRARIES["xgboost"]]
)
def test_degenerate_trees(make, target):
    assert_same(make().fit(INPUTS, target), INPUTS)


@pytest.mark.parametrize(
    "model",
    [
        XGBRegressor(objective="reg:absoluteerror"),
        XGBRegressor(tree_method="exact", gamma=500),
        XGBRegressor(num_parallel_tree=3, subsample=0.7),
        LGBMRegressor(objective="regression_l1", verbose=-1),
        LGBMRegressor(objective="quantile", verbose=-1),
        LGBMRegressor(boosting_type="dart", verbose=-1),
    ],
    ids=["xgboost l1", "pruned", "parallel trees", "lightgbm l1", "quantile", "dart"],
)
def test_other_plain_sums(model):
    assert_same(model.set_params(n_estimators=8, n_jobs=1).fit(INPUTS, TARGET), INPUTS)


@pytest.mark.parametrize(
    "model",
    [
        XGBRegressor(objective="reg:gamma"),
        XGBRegressor(booster="gblinear"),
        LGBMRegressor(objective="gamma", verbose=-1),
        LGBMRegressor(reg_sqrt=True, verbose=-1),
        LGBMRegressor(linear_tree=True, verbose=-1),
        LGBMRegressor(zero_as_missing=True, verbose=-1),
        LGBMRegressor(boosting_type="rf", colsample_bytree=0.5, verbose=-1),
    ],
    ids=["xgboost gamma", "no trees", "lightgbm gamma", "root", "lines", "zero as gap", "mean"],
)
def test_a_model_that_is_no_plain_sum_is_refused(model):
    model.set_params(n_estimators=3, n_jobs=1).fit(INPUTS, TARGET)
    with pytest.raises(InputError, match="plain sum"):
        exported(model)
