"""Training on Windows and macOS. Their habits are imitated."""

import shutil
import subprocess
import sys

import lightgbm
import numpy as np
import pytest

import made_up
from pulsecrete import InputError
from pulsecrete_train import load_run
from pulsecrete_train.compute import hardware

WITHOUT_OPENMP = """
import sys
from pulsecrete.commands.main import main

table, stack = sys.argv[1:]
options = [table, "--task", "rac", "--folds", "2", "--jobs", "1", "--out"]
print(main(["train", "best", *options, "run"]), main(["export", "run", "--out", "m.onnx"]))
sys.platform = "darwin"
print(main(["train", "stack", *options, "other"]), main(["export", stack, "--out", "s.onnx"]))
"""


def test_only_a_model_with_a_booster_needs_openmp(stack_run, folder, mixes_csv, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    (tmp_path / "xgboost.py").write_text("raise ValueError('XGBoost Library could not be loaded')")
    command = [sys.executable, "-c", WITHOUT_OPENMP, mixes_csv, folder / "stack"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-2:] == ["0 0", "2 2"], done.stderr
    assert done.stderr.count("brew install libomp") == 2


def test_lightgbm_is_given_no_path_and_no_windows_line_ends(stack_run, tmp_path, monkeypatch):
    monkeypatch.delattr(lightgbm.Booster, "save_model")
    run = tmp_path / "Prüfstelle 試験"
    stack_run.save(run)
    (text,) = run.glob("originals/*.txt")
    text.write_bytes(text.read_bytes().replace(b"\n", b"\r\n"))
    columns = made_up.mixes(10, seed=9)
    assert np.array_equal(load_run(run).predict(columns), stack_run.predict(columns))


def test_a_run_that_was_opened_in_finder_is_still_a_run(stack_run, folder, tmp_path):
    run = shutil.copytree(folder / "stack", tmp_path / "run")
    (run / ".DS_Store").touch()
    stack_run.save(run, replace=True)
    assert sorted(path.name for path in run.iterdir()) == ["originals", "rows.json", "run.json"]


def test_on_windows_no_extra_is_offered_for_networks_on_a_gpu(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="WSL 2"):
        hardware.uses_gpu("keras", "gpu")
