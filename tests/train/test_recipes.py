import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, cross_val_predict
from xgboost import XGBRegressor

from pulsecrete import InputError
from pulsecrete_train import Recipe, load_samples
from pulsecrete_train.estimators.clusters import ClusterLabel, elbow
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.order_free_xgboost import OrderFreeXGBRegressor


def test_the_stack_has_the_papers_settings(mixes):
    stack = Recipe("stack").build(mixes)
    papers = {
        "rf": {"n_estimators": 20, "max_features": 5, "max_depth": 25},
        "gbdt": {"n_estimators": 1050, "learning_rate": 0.2, "max_depth": 3},
        "lightgbm": {"n_estimators": 2000, "learning_rate": 0.3, "max_depth": 4},
        "xgboost": {"n_estimators": 800, "learning_rate": 0.15, "max_depth": 3},
    }
    assert [name for name, _ in stack.estimators] == list(papers)
    for name, member in stack.estimators:
        assert papers[name].items() <= member["model"].get_params().items()
        assert type(member["scale"]).__name__ == "StandardScaler"
    assert type(stack.final_estimator["model"]).__name__ == "RandomForestRegressor"
    assert stack.cv.shuffle


def test_the_stack_reaches_the_known_error_on_random_folds_of_rac(real_data):
    rac = load_samples("rac", task="rac")
    stack, folds = Recipe("stack").build(rac), KFold(5, shuffle=True, random_state=0)
    errors = cross_val_predict(stack, rac.features, rac.measured, cv=folds) - rac.measured
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(4.24, abs=0.2)


@pytest.mark.parametrize(
    ("name", "chosen", "words"),
    [
        ("stak", {}, "no recipe"),
        ("stack", {"xgboost.max_dept": 4}, "no setting 'max_dept'"),
        ("stack", {"max_depth": 4}, "no setting 'max_depth'"),
        ("convgru", {"pooling": "min"}, "pooling is one of"),
        ("gbdt", {"max_depth": "deep"}, "max_depth"),
    ],
)
def test_a_wrong_setting_is_named(name, chosen, words, mixes):
    with pytest.raises(InputError, match=words):
        Recipe(name, chosen).fit(mixes)


def test_gaps_and_categories_are_encoded():
    features = np.array([[1, 0, 5], [3, 2, 5], [np.nan, 0, 5], [8, np.nan, 5]])
    expected = [[1, 0, 0, 0], [3, 1, 0, 0], [3, 0, 1, 0], [8, 0, 0, 1]]
    assert Encoder(categorical=(1,)).fit_transform(features).tolist() == expected


def test_an_input_that_is_never_given_is_dropped():
    features = np.array([[1, np.nan], [2, np.nan]])
    assert Encoder().fit_transform(features).tolist() == [[1], [2]]


def test_rounded_leaves_stay_close_to_xgboost_and_add_up_exactly(mixes):
    features, measured = mixes.features, mixes.measured
    rounded = OrderFreeXGBRegressor(n_estimators=200, n_jobs=1).fit(features, measured)
    stock = XGBRegressor(n_estimators=200, n_jobs=1).fit(features, measured)
    np.testing.assert_allclose(rounded.predict(features), stock.predict(features), atol=0.002)
    halves = [rounded.predict(features, iteration_range=part) for part in ((0, 77), (77, 200))]
    total = np.sum(halves, axis=0, dtype=float) - rounded.intercept_
    assert np.array_equal(total, rounded.predict(features))


def clustered(seed, rows=80):
    """Categorical columns come first and in the middle, where kmodes does not return them."""
    random = np.random.default_rng(seed)
    scaled = random.random((rows, 4))
    scaled[:, [0, 2]] = scaled[:, [0, 2]].round()
    return scaled


@settings(max_examples=8)
@given(st.integers(0, 99), st.integers(2, 4), st.sampled_from([(0, 1, 2, 3), (1, 3), (0, 2)]))
def test_labels_agree_with_kmodes_on_every_row(seed, clusters, columns):
    scaled, fresh = clustered(seed)[:, columns], clustered(seed + 1, 300)[:, columns]
    step = ClusterLabel(clusters, random_state=seed).fit(scaled)
    theirs = step.prototypes(scaled, clusters).predict(**step.kmodes_input(fresh))
    assert np.array_equal(step.labels(fresh), theirs)
    assert set(step.centres_[:, step.categorical_].ravel()) <= {0, 1}


def test_a_value_between_two_levels_counts_as_the_nearer():
    step, rows = ClusterLabel(3).fit(clustered(0)), clustered(1)
    between = np.where(step.categorical_, 0.3 + 0.4 * rows, rows)
    assert np.array_equal(step.labels(between), step.labels(rows))


def test_too_many_clusters_for_repetitive_rows_end_well():
    scaled = np.repeat(clustered(0, 4), 10, axis=0)
    assert len(ClusterLabel(9).fit(scaled).centres_) == 4


def test_the_elbow_is_where_the_cost_stops_falling():
    assert elbow(np.array([100, 60, 20, 17, 15, 14])) == 2


@pytest.mark.parametrize(("units", "parted"), [("raw", 0), ("scaled", 1)])
def test_raw_clusters_part_the_input_with_the_largest_numbers(units, parted, readings):
    random = np.random.default_rng(0)
    wide, lumpy = random.normal(4000, 300, 200), random.choice([1.0, 1.1, 9.0, 9.1], 200)
    inputs = np.column_stack([wide, lumpy])
    steps = Recipe("cl-convgru", {"clusters": 2, "units": units}).build(readings)[1:-1]
    labels = steps.fit_transform(inputs)[:, -1]
    assert abs(np.corrcoef(labels, inputs[:, parted])[0, 1]) > 0.7
