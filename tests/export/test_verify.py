import numpy as np
import onnx
import onnxruntime
import pytest
import skl2onnx
from onnx import numpy_helper

import made_up
from benchmarks.stock import stock_stack
from pulsecrete.core.errors import CheckFailedError
from pulsecrete_export import export, exporting, verify
from pulsecrete_train import Recipe, train


def test_a_stock_conversion_of_the_stack_fails(stack_run, folder, cli, tmp_path):
    onnx.save(stock_stack(stack_run), tmp_path / "stock.onnx")
    result = cli("verify", folder / "stack", tmp_path / "stock.onnx")
    assert result.status == 1
    assert "FAILED" in result.err
    assert "cement=" in result.err
    assert int(result.rows[1]["past_tolerance"]) > 0
    # It is the same model, wrongly rounded: on rows off the thresholds, it mostly agrees.
    rows = stack_run.samples.features * np.random.default_rng(0).uniform(0.99, 1.01, (240, 11))
    real = verify(stack_run, tmp_path / "stock.onnx", rows).comparisons[0]
    assert real.failures < real.rows / 10


def test_our_file_passes_on_every_kind_of_row(stack_file, folder, cli):
    result = cli("verify", folder / "stack", stack_file)
    kinds = [row["rows_checked"] for row in result.rows]
    assert result.status == 0
    assert kinds == ["real rows", "split thresholds", "range corners", "unknowns"]


def test_a_correct_file_from_another_tool_passes(mixes, tmp_path):
    from sklearn.linear_model import LinearRegression

    run = train(Recipe("linear"), mixes, folds=2)
    other = LinearRegression().fit(mixes.features, mixes.measured)
    onnx.save(skl2onnx.to_onnx(other, mixes.features[:1], target_opset=17), tmp_path / "m.onnx")
    assert verify(run, tmp_path / "m.onnx").passed


def spoilt(content, stage, run):
    """The file with one stage's numbers nudged."""
    import json

    model = onnx.load_from_string(content)
    tensor = json.loads(model.metadata_props[-1].value)["stages"][stage]
    makers = {node.output[0]: node for node in model.graph.node}
    if stage.endswith("scale"):
        scales = run.estimator.estimators_[0]["scale"].scale_
        (stored,) = (c for c in model.graph.initializer if c.raw_data == scales.tobytes())
    else:
        attributes = makers[makers[tensor].input[0]].attribute
        stored = next(a.t for a in attributes if a.name == "target_weights_as_tensor")
    stored.raw_data = (numpy_helper.to_array(stored) * 1.01).tobytes()
    return model.SerializeToString()


@pytest.mark.parametrize("stage", ["rf/scale", "lightgbm/model", "meta/model"])
def test_the_first_stage_that_differs_is_named(stage, stack_run, stack_file, tmp_path):
    (tmp_path / "m.onnx").write_bytes(spoilt(stack_file.read_bytes(), stage, stack_run))
    assert verify(stack_run, tmp_path / "m.onnx").first_stage == stage


def rewired(content, sources):
    """The file with each of some outputs taken from another tensor, by an operator."""
    model = onnx.load_from_string(content)
    outputs = {output.name for output in model.graph.output}
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [f"true {name}" if name in outputs else name for name in names]
    for name in outputs:
        operator, *inputs = sources.get(name, ("Identity", name))
        model.graph.node.append(
            onnx.helper.make_node(operator, [f"true {x}" for x in inputs], [name])
        )
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("sources", "named"),
    [
        (
            {"lower_mpa": ("Identity", "upper_mpa"), "upper_mpa": ("Identity", "lower_mpa")},
            "lower_mpa",
        ),
        ({"upper_mpa": ("Identity", "strength_mpa")}, "upper_mpa"),
        ({"unguarded_mpa": ("Identity", "lower_mpa")}, "unguarded_mpa"),
        ({"status": ("Mul", "status", "status")}, "status"),
        ({"site_terms": ("Abs", "site_terms")}, "calibrated strength_mpa"),
        ({"site_noise": ("Sqrt", "site_noise")}, "calibrated strength_mpa"),
    ],
    ids=["bounds swapped", "upper", "unguarded", "status", "site terms", "site noise"],
)
def test_each_output_is_checked(sources, named, stack_run, stack_file, tmp_path):
    (tmp_path / "m.onnx").write_bytes(rewired(stack_file.read_bytes(), sources))
    verdict = verify(stack_run, tmp_path / "m.onnx")
    assert not verdict.passed
    assert verdict.worst.output == named


def test_a_failing_export_writes_nothing(stack_run, stack_file, tmp_path, monkeypatch):
    wrong = spoilt(stack_file.read_bytes(), "meta/model", stack_run)
    monkeypatch.setattr(exporting, "build_model_file", lambda *arguments: wrong)
    (tmp_path / "m.onnx").write_text("the model in service")
    with pytest.raises(CheckFailedError, match="Nothing was written"):
        export(stack_run, tmp_path / "m.onnx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the model in service"]


def test_a_file_of_other_inputs_is_unusable(stack_run, folder, cli):
    shipped = made_up.REPOSITORY / "runtime" / "pulsecrete" / "models" / "upv-convgru.onnx"
    result = cli("verify", folder / "stack", shipped)
    assert result.status == 2
    assert "other inputs" in result.err


def test_a_session_with_many_threads_gives_the_same_strengths(stack_run, stack_file):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 4
    session, rows = onnxruntime.InferenceSession(stack_file, options), stack_run.samples.features
    (found,) = session.run(["strength_mpa"], {"features": rows})
    np.testing.assert_allclose(found, stack_run.estimator.predict(rows), rtol=0, atol=1e-5)


def test_the_file_holds_no_training_row(stack_run, stack_file):
    import pulsecrete

    metadata = pulsecrete.load(stack_file).metadata
    held = {*metadata.background, *(probe.features for probe in metadata.probes)}
    assert not held & set(map(tuple, stack_run.samples.features.tolist()))
