"""The plain graph, and the speed passes beside it."""

from functools import cache

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pulsecrete
from made_up import SMALL_NETWORK
from pulsecrete.core.modelfile.envelope import OUTSIDE_LIMITS
from pulsecrete_export import export
from pulsecrete_export.graph.nesting import all_nodes
from pulsecrete_train import Recipe, train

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
