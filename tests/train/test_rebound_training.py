"""Training with rebound numbers, and the recipes that are tuned for unseen studies."""

import numpy as np
import pytest

import made_up
import pulsecrete
from pulsecrete_export import export
from pulsecrete_train import Recipe, load_run, load_samples, train
from pulsecrete_train.data.named import studies_by_citation
from pulsecrete_train.estimators.levelling import level_studies


def samples_of(table, folder):
    return load_samples(
        made_up.write_csv(folder / "table.csv", table), task="upv", basis="cylinder"
    )


@pytest.fixture(scope="module")
def hammered(tmp_path_factory):
    return samples_of(made_up.hammered_readings(), tmp_path_factory.mktemp("hammered"))


@pytest.fixture(scope="module")
def model(hammered, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train(Recipe("best"), hammered, folds=2).save(folder / "run")
    export(load_run(folder / "run"), folder / "m.onnx")
    return pulsecrete.load(folder / "m.onnx")


def test_rows_without_rebound_get_the_model_that_never_saw_one(hammered, readings):
    found = Recipe("best").fit(hammered).predict(hammered.without_rebound().features)
    np.testing.assert_allclose(found, Recipe("best").fit(readings).predict(readings.features))


def test_a_telling_rebound_number_narrows_the_bounds(model):
    found = model.predict({"velocity_m_s": 4200, "rebound": [32, None]})
    with_rebound, without = found.upper_mpa / found.lower_mpa
    assert with_rebound < without


@pytest.mark.parametrize("known", [3, 240])
def test_a_table_may_have_few_rebound_numbers_or_no_gap(known, tmp_path):
    table = made_up.hammered_readings()
    table["rebound"] = np.nan_to_num(table["rebound"], nan=30)
    table["rebound"][known:] = np.nan
    run = train(Recipe("best"), samples_of(table, tmp_path), folds=2)
    assert export(run, tmp_path / "m.onnx").passed


def test_the_tuned_stack_exports_with_rebound(hammered, tmp_path):
    run = train(Recipe("tuned-stack", made_up.SMALL_MEMBERS), hammered, folds=2)
    assert export(run, tmp_path / "m.onnx").passed


def test_levelling_takes_out_each_studys_own_level(mixes):
    found = level_studies(mixes.task, mixes.names, mixes.features, mixes.measured, mixes.study)
    np.testing.assert_allclose(np.bincount(found.study, found.departures), 0, atol=1e-9)


def test_a_study_has_one_fold_in_both_tables():
    folds = dict(studies_by_citation("upv").values())
    for name, fold in studies_by_citation("sonreb").values():
        assert folds.get(name, fold) == fold


def test_sonreb_has_no_q_value_for_a_rebound_number(real_data):
    samples = load_samples("sonreb", task="upv")
    assert len(samples) == 2677
    assert samples.has_rebound[samples.study == "craeye"].mean() == 0.5
    assert samples.has_rebound[samples.study == "gunes"].mean() == 0.5


def test_joined_tables_hold_a_specimen_once(real_data):
    plain, joined = load_samples("upv", task="upv"), load_samples("sonreb", "upv", task="upv")
    assert np.isin(joined.study, plain.study).sum() == len(plain)
    assert joined.has_rebound.sum() > 2400
    assert set(joined.study) <= set(joined.fold_of_study)


def test_a_model_of_hammered_rows_takes_rebound_alone_and_no_other_does(model, readings):
    assert model.predict({"rebound": 32}).scored.all()
    assert not train(Recipe("best"), readings, folds=2).record.envelope.required_any


def test_a_row_with_no_velocity_is_not_trained_on(hammered, tmp_path):
    table = made_up.hammered_readings()
    table["velocity_m_s"] = table["velocity_m_s"].astype(float)
    table["velocity_m_s"][np.flatnonzero(~np.isnan(table["rebound"]))[:2]] = np.nan
    run = train(Recipe("best"), samples_of(table, tmp_path), folds=2)
    assert len(run.samples) == len(hammered) - 2


def test_the_tuned_network_takes_velocity_as_it_is_like_the_shipped_one(hammered):
    logs = Recipe("tuned-convgru").build(hammered).model["logs"]
    logged = {hammered.names[index] for index in logs.logged}
    assert "rebound" in logged
    assert "velocity_m_s" not in logged
