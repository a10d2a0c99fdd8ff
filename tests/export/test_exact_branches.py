"""Though it works in single precision, the C branches where the model does, to the last bit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import made_up
import pulsecrete
from embedded import COMPILER, CORES, predicted, run_portable
from pulsecrete_export import embed, export
from pulsecrete_export.c.keys import key_of, value_of
from pulsecrete_export.embedding.native import NativeModel
from pulsecrete_export.embedding.source import c_source
from pulsecrete_train import Recipe, load_samples, train

pytestmark = pytest.mark.skipif(not COMPILER, reason="needs a C compiler")

STORED = [made_up.REPOSITORY / "tests" / "formats" / f"v{n}" / "model.onnx" for n in (1, 2, 3)]
TREES = {
    "rf": {"max_depth": 6},
    "tree": {"min_samples_leaf": 1},
    "xgboost": {"n_estimators": 8},
    "lightgbm": {"n_estimators": 8},
}


@pytest.fixture(params=["upv", "rac", "rac-stack", *STORED, *TREES], ids=str)
def model(request, tmp_path):
    if request.param not in TREES:
        return pulsecrete.load(request.param)
    samples = load_samples(made_up.write_csv(tmp_path / "t.csv", made_up.mixes(150)), task="rac")
    run = train(Recipe(request.param, TREES[request.param]), samples, folds=2)
    export(run, tmp_path / "model.onnx")
    return pulsecrete.load(tmp_path / "model.onnx")


def answers(model, rows):
    return np.column_stack(model.file.run(rows))


def neighbours_across_jumps(model, count=600):
    """Rows that differ in one input by one last bit, found by halving towards the larger change."""
    random, inputs = np.random.default_rng(0), model.metadata.inputs
    first = random.choice(np.array(model.metadata.background, dtype=float), count)
    is_moved = np.resize(np.eye(len(inputs), dtype=bool), first.shape) & ~np.isnan(first)
    is_moved &= [not entry.categories for entry in inputs]
    low, high = np.array([entry.limits for entry in inputs]).T
    last = np.where(is_moved, random.uniform(low, high + (high - low) / 20, first.shape), first)

    def change(rows, others):
        difference = np.nan_to_num(np.abs(answers(model, rows) - answers(model, others)))
        return difference[:, 0] + 1000 * difference[:, 3]

    for _ in range(60):
        middle = (first + last) / 2
        is_in_first_half = (change(first, middle) >= change(middle, last))[:, None]
        first = np.where(is_in_first_half, first, middle)
        last = np.where(is_in_first_half, middle, last)
    jumps = change(first, last) > 0.02
    return np.vstack([first[jumps], last[jumps]])


def test_rows_one_bit_apart_on_both_sides_of_each_edge_and_threshold(model, tmp_path):
    source, rows = c_source(model, "model"), neighbours_across_jumps(model)
    (tmp_path / "model.h").write_text(source.header)
    (tmp_path / "model.c").write_text(source.code)
    native = NativeModel(tmp_path / "model.c", len(model.input_names), COMPILER, ["-O1"])
    # Libraries add a mix's amounts in other orders, so on a sum's edge they differ themselves.
    sums = model.file.envelope.quantities(rows)[:, None, rows.shape[1] :]
    edges = np.vstack([model.file.envelope.edges(level) for level in (1, 2)])[:, rows.shape[1] :]
    is_on_a_sums_edge = np.isclose(sums, edges, rtol=1e-13, atol=0).any(axis=(1, 2))
    has_own_logarithm = model.metadata.recipe == "tuned-stack"  # whose last bit differs likewise
    unambiguous = rows[~is_on_a_sums_edge & (not has_own_logarithm)]
    nudges = np.random.default_rng(0).uniform(-1e-10, 1e-10, rows.shape)
    rows = np.vstack([unambiguous, rows * (1 + nudges)])
    assert len(rows) > 100
    np.testing.assert_allclose(native.predict(rows), answers(model, rows), rtol=0, atol=0.005)


@given(st.floats(), st.floats(allow_nan=False))
def test_keys_sort_as_doubles_do_with_nan_last(first, second):
    assert (key_of(first) <= key_of(second)) == (first <= second)
    assert value_of(key_of(second)) == second


@pytest.mark.parametrize("recipe", ["tree", "xgboost"])
def test_a_value_that_all_cores_share_takes_its_own_branch(recipe, cli, tmp_path):
    """It stands in for a reading's empty cell. It may lie on a threshold, and have many digits."""
    table = made_up.readings(200)
    ratios = np.resize([0.3, 0.4, 130 / 300, 0.5, 0.6, 0.7], 200)
    table |= {"water_cement_ratio": ratios, "measured_mpa": table["measured_mpa"] * 0.5 / ratios}
    path = made_up.write_csv(tmp_path / "t.csv", table)
    samples = load_samples(path, task="upv", basis="cylinder")
    export(train(Recipe(recipe, TREES[recipe]), samples, folds=2), tmp_path / "m.onnx")
    model = pulsecrete.load(tmp_path / "m.onnx")
    embed(model, tmp_path)
    native = NativeModel(tmp_path / "pulsecrete.c", len(model.input_names), COMPILER)
    rows = np.where(np.equal(model.input_names, "velocity_m_s"), np.c_[3400:4900:50], np.nan)

    for ratio in (0.35, 0.55, 0.65, 130 / 300):
        site = model.calibrate(CORES | {"water_cement_ratio": ratio}, "cylinder")
        site.save(tmp_path / "site.json")
        line = cli("site-values", tmp_path / "m.onnx", tmp_path / "site.json").out
        sent = np.array(line.removeprefix("site ").split(","), dtype=float)
        expected = predicted(model, rows, site)[:, :4]
        for values in (sent, sent.astype(np.float32).astype(float)):
            np.testing.assert_allclose(native.predict(rows, values), expected, rtol=0, atol=0.005)
        on_a_phone = run_portable(tmp_path, rows, sent)[:, :4]
        np.testing.assert_allclose(on_a_phone, expected, rtol=0, atol=0.005)

        stated = np.where(np.equal(model.input_names, "water_cement_ratio"), ratio, rows)
        expected = predicted(model, stated)[:, :4]
        on_a_phone = run_portable(tmp_path, stated)[:, :4]
        np.testing.assert_allclose(on_a_phone, expected, rtol=0, atol=0.005)
