import json
import os
import shutil
import sys
from types import ModuleType
from zipfile import ZipFile

import numpy as np
import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

import made_up
from pulsecrete import InputError
from pulsecrete_train import Recipe, load_run, train
from pulsecrete_train.estimators.encoder import Encoder
from pulsecrete_train.estimators.stored_names import STORED_CLASSES
from pulsecrete_train.runfolder.originals import save_estimator
from worded import raises_note


@pytest.fixture
def saved(stack_run, folder, tmp_path):
    return shutil.copytree(folder / "stack", tmp_path / "run")


def test_a_run_opens_whole_from_native_formats(stack_run, saved):
    opened = load_run(saved)
    columns = made_up.mixes(50, seed=9)
    assert np.array_equal(opened.predict(columns), stack_run.predict(columns))
    assert opened.record == stack_run.record
    assert {path.suffix for path in (saved / "originals").iterdir()} == {".skops", ".txt", ".ubj"}


def test_the_same_seed_gives_the_same_model_on_any_number_of_cores(stack_run, mixes):
    again = train(Recipe("stack", made_up.SMALL_STACK), mixes, folds=2, jobs=2)
    other = Recipe("stack", made_up.SMALL_STACK, seed=1).fit(mixes)
    expected = stack_run.estimator.predict(mixes.features)
    assert np.array_equal(again.estimator.predict(mixes.features), expected)
    assert not np.array_equal(other.predict(mixes.features), expected)


def test_the_error_is_that_of_held_out_studies_not_of_training(stack_run, mixes):
    training = np.sqrt(np.mean((stack_run.estimator.predict(mixes.features) - mixes.measured) ** 2))
    held_out = np.sqrt(np.mean((stack_run.held_out - mixes.measured) ** 2))
    assert stack_run.record.error.split == "study"
    assert stack_run.record.error.rmse_mpa == pytest.approx(held_out)
    assert held_out > 1.2 * training


def test_a_run_that_names_a_function_is_not_opened(saved):
    skops.io.dump(FunctionTransformer(os.getcwd), saved / "originals" / "estimator.skops")
    with pytest.raises(InputError, match="getcwd"):
        load_run(saved)


def test_a_tree_that_points_outside_itself_is_not_opened(saved):
    estimator = load_run(saved).estimator
    tree = estimator.named_estimators_["rf"]["model"].estimators_[0].tree_
    tree.children_left[0] = 10**6
    shutil.rmtree(saved / "originals")
    save_estimator(estimator, saved / "originals")
    with pytest.raises(InputError, match="points outside"):
        load_run(saved)


@pytest.mark.parametrize("file", ["run.json", "rows.json", "originals/estimator.skops"])
def test_a_damaged_run_gets_a_clear_error(file, saved):
    (saved / file).write_bytes((saved / file).read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        load_run(saved)


def test_a_newer_run_asks_for_an_upgrade(saved):
    (saved / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        load_run(saved)


def test_only_a_run_is_replaced_and_only_on_request(stack_run, saved):
    with raises_note(InputError, "earlier_run"):
        stack_run.save(saved)
    stack_run.save(saved, replace=True)
    (saved / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="other files"):
        stack_run.save(saved, replace=True)


def test_a_run_names_none_of_our_modules(saved):
    with ZipFile(saved / "originals" / "estimator.skops") as archive:
        assert b"pulsecrete_train" not in archive.read("schema.json")


def test_a_run_opens_after_its_classes_have_moved(stack_run, saved, monkeypatch):
    moved = ModuleType("somewhere_else")
    moved.Renamed = type("Renamed", (Encoder,), {"__module__": moved.__name__})
    monkeypatch.setitem(sys.modules, moved.__name__, moved)
    monkeypatch.setitem(STORED_CLASSES, "encoder", moved.Renamed)
    columns = made_up.mixes(10, seed=9)
    assert np.array_equal(load_run(saved).predict(columns), stack_run.predict(columns))


def test_too_few_rows_are_refused(mixes):
    with pytest.raises(InputError, match="too few"):
        train(Recipe("linear"), mixes.take(np.arange(10)))
