"""Asking for a GPU. The fallbacks are the libraries' own, on a machine that has none."""

import pytest

from pulsecrete import InputError
from pulsecrete_train import Recipe
from pulsecrete_train.compute import hardware
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.evaluation.trials import Trial, run_trials


@pytest.fixture
def no_gpu():
    if hardware.gpu_present():
        pytest.skip("this machine has a GPU")


@pytest.fixture
def seeming_gpu(monkeypatch):
    for library in ("keras", "xgboost"):
        monkeypatch.setitem(hardware._SEES_GPU, library, lambda: True)


@pytest.fixture
def train(cli, mixes_csv, tmp_path):
    return lambda recipe, *options: cli(
        "train", recipe, mixes_csv, "--task", "rac", "--out", tmp_path / "run", *options
    )


def test_a_missing_gpu_is_a_clear_error(no_gpu, train):
    result = train("stack", "--device", "gpu")
    assert result.status == 2
    assert "no NVIDIA GPU" in result.err


@pytest.mark.parametrize(
    ("recipe", "library"), [("xgboost", "XGBoost"), ("tuned-stack", "XGBoost"), ("fcnn", "Keras")]
)
def test_a_fallback_to_the_cpu_stops_training(
    recipe, library, no_gpu, seeming_gpu, train, tmp_path
):
    result = train(recipe, "--device", "gpu", "--jobs", 1)
    assert result.status == 2
    assert f"{library} could not use a GPU" in result.err
    assert "On the GPU" not in result.err
    assert not (tmp_path / "run").exists()


def test_a_fallback_in_another_process_stops_training(no_gpu, train):
    result = train("xgboost", "--set", "device=cuda", "--set", "n_estimators=2", "--jobs", 2)
    assert result.status == 2
    assert "XGBoost could not use a GPU" in result.err


def test_a_recipe_with_nothing_for_the_gpu_says_so(seeming_gpu, train):
    result = train("linear", "--device", "gpu", "--jobs", 1)
    assert result.status == 0
    assert "The GPU was not used" in result.err


@pytest.mark.parametrize(
    ("name", "settings", "on_gpu"),
    [
        ("stack", {}, "xgboost"),
        ("tuned-convgru", {}, "keras"),
        ("stack", {"members": ["convgru", "xgboost"]}, "keras, xgboost"),
        ("stack", {"members": ["convgru", "xgboost"], "xgboost.device": "cpu"}, "keras"),
    ],
)
def test_only_a_recipes_own_libraries_are_named(name, settings, on_gpu, mixes, seeming_gpu):
    said = hardware.describe_placement([Recipe(name, settings, device="gpu").build(mixes)])
    assert said.startswith(f"On the GPU: {on_gpu}.")


def test_a_study_on_the_gpu_keeps_no_fit_from_the_cpu(mixes, no_gpu, seeming_gpu, tmp_path):
    def trial(device):
        recipe = Recipe("xgboost", {"n_estimators": 2}, device=device)
        return Trial("xgboost", recipe, make_splits(mixes, "random", count=2))

    run_trials([trial("cpu")], mixes, 1, False, tmp_path)
    with pytest.raises(InputError, match="could not use a GPU"):
        run_trials([trial("gpu")], mixes, 1, False, tmp_path)


def test_auto_stays_on_the_cpu_beside_a_gpu(mixes, seeming_gpu):
    assert Recipe("xgboost").build(mixes)[-1].device == "cpu"
    assert not Recipe("convgru").build(mixes)[-1].gpu


def test_a_library_that_cannot_use_the_gpu_is_named(mixes, seeming_gpu, monkeypatch):
    monkeypatch.setitem(hardware._SEES_GPU, "keras", lambda: False)
    with pytest.raises(InputError, match="keras cannot use it"):
        Recipe("convgru", device="gpu").build(mixes)
