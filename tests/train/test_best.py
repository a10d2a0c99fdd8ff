from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import check_grad
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

import made_up
import pulsecrete
from pulsecrete_export import export
from pulsecrete_train import Recipe, load_samples, train
from pulsecrete_train.recipes.own_lab import GaussianProcess
from scripts.build_models import shipped_samples


def test_a_large_odd_study_does_not_drag_the_model(mixes):
    odd = mixes.take(np.tile(np.flatnonzero(mixes.study == "lab 0"), 20))
    joined = replace(
        mixes,
        features=np.vstack([mixes.features, odd.features]),
        measured=np.r_[mixes.measured, 2 * odd.measured],
        study=np.r_[mixes.study, ["odd"] * len(odd)],
        specimen=np.r_[mixes.specimen, odd.specimen],
    )
    before, after = (Recipe("best").fit(s).predict(mixes.features) for s in (mixes, joined))
    assert np.mean(after / before) == pytest.approx(2 ** (1 / 9), abs=0.05)  # one study in nine


def test_it_stays_monotone_on_data_that_is_not(readings):
    model = Recipe("best").fit(replace(readings, measured=900 / readings.measured))
    rows = np.tile(readings.features[0], (50, 1))
    rows[:, 0] = np.linspace(3000, 5000, 50)
    assert (np.diff(model.predict(rows)) >= 0).all()


def test_it_fits_one_laboratorys_table_of_any_columns(tmp_path):
    table = {k: v for k, v in made_up.mixes(studies=1).items() if k != "study"}
    samples = load_samples(made_up.write_csv(tmp_path / "t.csv", table), target="measured_mpa")
    error = train(Recipe("best"), samples).record.error
    assert error.split == "random"
    assert error.r2 > 0.9


@pytest.mark.parametrize("recipe", ["best", "gp"])
def test_mix_terms_export_exactly(recipe, mixes, tmp_path):
    run = train(Recipe(recipe), mixes, folds=2)
    assert export(run, tmp_path / "m.onnx").worst.difference < 1e-6


def test_bounds_hold_on_fresh_made_up_sites(tmp_path):
    """A check of the arithmetic, on data whose scatter is known."""
    data = made_up.write_csv(tmp_path / "t.csv", made_up.readings(8000, studies=400))
    export(train(Recipe("best"), load_samples(data, task="upv")), tmp_path / "m.onnx")
    model, fresh = pulsecrete.load(tmp_path / "m.onnx"), made_up.readings(8000, 1, studies=400)
    inside = {0: [], 3: []}
    for first in range(400):
        site = {name: fresh[name][first::400] for name in ("velocity_m_s", "measured_mpa")}
        calibrated = model.calibrate(
            {name: values[:3] for name, values in site.items()}, "cylinder"
        )
        for cores, found in ((0, model.predict(site)), (3, model.predict(site, calibrated))):
            measured = site["measured_mpa"]
            inside[cores] += list(((found.lower_mpa < measured) & (measured < found.upper_mpa))[3:])
    assert [np.mean(rows) for rows in inside.values()] == pytest.approx([0.905, 0.905], abs=0.045)


@pytest.mark.parametrize(("name", "most"), [("rac", 0.75 * 15.6), ("upv", 0.9 * 11.8)])
def test_the_shipped_model_is_this_recipe_and_beats_the_peers(name, most, real_data):
    run = train(Recipe("best"), shipped_samples(name))
    assert run.record.error.rmse_mpa < most
    shipped = pulsecrete.load(name).file.unguarded(run.samples.features)
    np.testing.assert_allclose(shipped, run.estimator.predict(run.samples.features), atol=0.001)


def test_the_gaussian_process_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs, fresh = random.normal(size=(60, 3)), random.normal(size=(20, 3))
    measured = 30 + 5 * np.sin(inputs).sum(axis=1) + random.normal(size=60)
    model = GaussianProcess().fit(inputs, measured)
    target = (np.sqrt(measured) - model.centre_) / model.spread_
    logs = np.log([*model.kernels_.ravel(), 0.05])
    cost = [lambda x, part=part: model._cost(x, logs * 0, target)[part] for part in (0, 1)]
    assert check_grad(*cost, logs, epsilon=1e-6) < 1e-3

    model._cost(logs, logs, target)
    kernel = sum((size * Matern(scales) for size, *scales in model.kernels_), WhiteKernel(0.05))
    theirs = GaussianProcessRegressor(kernel, optimizer=None).fit(inputs, target).predict(fresh)
    np.testing.assert_allclose(
        model.predict(fresh), (theirs * model.spread_ + model.centre_) ** 2, 1e-6
    )
