"""The plain graph, and the speed passes beside it."""

from functools import cache

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pulsecrete
from made_up import SMALL_NETWORK, hammered_readings, write_csv
from pulsecrete.core.modelfile.envelope import OUTSIDE_LIMITS
from pulsecrete.core.modelfile.session import open_session
from pulsecrete_export import export
from pulsecrete_export.graph.builder import FEATURES, Graph, Output, features_input
from pulsecrete_export.graph.nesting import all_nodes
from pulsecrete_export.graph.symbols import Symbol, stacked
from pulsecrete_export.speed.joined_rows import joined_rows
from pulsecrete_train import Recipe, load_samples, train

load = cache(pulsecrete.load)


def operators(path):
    return [node.op_type for node in all_nodes(onnx.load(path).graph.node)]


def test_a_plain_stack_has_its_five_forests_and_no_pass(stack_run, tmp_path):
    export(stack_run, tmp_path / "m.onnx", plain=True)
    assert operators(tmp_path / "m.onnx").count("TreeEnsembleRegressor") == 5
    assert not {"If", "Loop", "TopK"} & set(operators(tmp_path / "m.onnx"))


def test_each_way_through_a_network_gives_what_the_plain_graph_does(readings, tmp_path):
    run = train(Recipe("convgru", SMALL_NETWORK), readings, folds=2)
    export(run, tmp_path / "plain.onnx", plain=True)
    export(run, tmp_path / "fast.onnx")
    assert not {"If", "GRU", "TreeEnsembleRegressor"} & set(operators(tmp_path / "plain.onnx"))
    for rows in (0, 1, 2, 16, 17):
        plain, fast = (load(tmp_path / name).file for name in ("plain.onnx", "fast.onnx"))
        features = readings.features[:rows]
        np.testing.assert_allclose(fast.run(features), plain.run(features), atol=1e-4)


def test_rows_with_no_rebound_number_get_what_the_plain_graph_gives(tmp_path):
    table = write_csv(tmp_path / "readings.csv", hammered_readings())
    run = train(Recipe("best"), load_samples(table, task="upv"), folds=2)
    export(run, tmp_path / "plain.onnx", plain=True)
    export(run, tmp_path / "fast.onnx")
    assert "If" in operators(tmp_path / "fast.onnx")
    assert "If" not in operators(tmp_path / "plain.onnx")
    plain, fast = (load(tmp_path / name).file for name in ("plain.onnx", "fast.onnx"))
    features = np.where(np.equal(run.samples.names, "rebound"), np.nan, run.samples.features)
    for rows in (features[:0], features[:1], features, np.full_like(features[:1], np.nan)):
        np.testing.assert_allclose(fast.run(rows), plain.run(rows), rtol=1e-12)
    pairs = zip(fast.site_outputs(features), plain.site_outputs(features), strict=True)
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("term", "is_joined"),
    [
        (lambda x: np.clip(np.log(x) / 2 - 1, -0.5, 0.0), True),
        (lambda x: np.minimum(np.maximum(x, 2), 3), True),
        (lambda x: np.maximum(np.minimum(x, 2), 3), False),
        (lambda x: np.log(x / 2), False),
        (lambda x: 2 / x, False),
        (lambda x: x - np.log(x), False),
    ],
)
def test_joining_terms_changes_no_value(term, is_joined):
    graph = Graph()
    inputs = Symbol(graph, FEATURES).T
    apart = [inputs[1], term(inputs[0])]
    joined = joined_rows(apart, 2)
    assert (joined is not apart) == is_joined
    model = graph.finish(features_input(2), {"terms": Output(stacked(joined).T.tensor, shape=(2,))})
    rows = np.array([[0.5, 1.0], [2.5, -1.0], [9.0, 0.0]])
    (found,) = open_session(model.SerializeToString(), "").run(None, {FEATURES: rows})
    np.testing.assert_allclose(found, np.c_[rows[:, 1], term(rows[:, 0])], rtol=1e-15)


def test_a_deep_meta_forest_is_sorted_and_gives_each_row_its_own_strength(mixes, tmp_path):
    run = train(Recipe("stack", {"members": "tree,linear", "folds": 2}), mixes, folds=2)
    export(run, tmp_path / "m.onnx")
    assert "TopK" in operators(tmp_path / "m.onnx")
    features = np.vstack([np.full(mixes.features.shape[1], np.nan), mixes.features])
    file = pulsecrete.load(tmp_path / "m.onnx", threads=2).file
    found = file.run(features).strength_mpa[1:]
    np.testing.assert_allclose(found, run.estimator.predict(mixes.features), rtol=0, atol=2e-4)
    assert len(file.run(features[:0]).strength_mpa) == 0


@pytest.mark.parametrize("name", ["upv", "rac"])
@given(data=st.data())
def test_the_graphs_status_is_the_envelopes(name, data):
    file = load(name).file
    row = np.array(file.metadata.background[0], dtype=float)
    column = data.draw(st.integers(0, len(row) - 1))
    entry = file.envelope.inputs[column]
    edges = np.array([*entry.range, *entry.limits])
    beside = [*np.nextafter(edges + 0.0, np.inf), *np.nextafter(edges, -np.inf)]
    values = [*edges, *beside, np.nan, np.inf, data.draw(st.floats(*entry.limits))]
    rows = np.where(np.arange(len(row)) == column, np.c_[values], row)
    found = file.run(rows)
    assert found.status.tolist() == file.envelope.status(rows).tolist()
    assert np.array_equal(np.isnan(found.lower_mpa), found.status == OUTSIDE_LIMITS)


def test_bounds_widen_without_a_step_past_the_range():
    model = load("upv")
    velocity = model.metadata.inputs[0]
    found = model.predict({velocity.name: np.linspace(velocity.range[1], velocity.limits[1], 400)})
    widening = np.diff(np.log(found.upper_mpa / found.lower_mpa))
    assert widening.sum() > 0.1
    assert widening.max() < 0.005
