"""Training ends well, or says why not."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import made_up
import pulsecrete
from benchmarks.timing import COMMAND

ROWS = 60
TABLES = {
    "a constant column": ({"age_days": [28] * ROWS}, "5 folds of unseen studies"),
    "one study": ({"study": ["ours"] * ROWS}, "5 folds of random rows"),
    "two studies": ({"study": ["ours", "theirs"] * (ROWS // 2)}, "2 folds of unseen studies"),
    "gaps in the target": (
        {"measured_mpa": [*np.linspace(20, 50, 40), *[np.nan] * 20]},
        "20 of 60",
    ),
}
HOPELESS = {
    "too few": {"measured_mpa": [30, 31, 32, *[np.nan] * (ROWS - 3)]},
    "strength is the same": {"measured_mpa": [30] * ROWS},
    "No row": {"measured_mpa": [np.nan] * ROWS},
    "No input varies": {
        name: [value] * ROWS for name, value in (made_up.MIX | {"fly_ash": 0}).items()
    },
}


def train(cli, recipe, changes, folder):
    data = made_up.write_csv(folder / "t.csv", made_up.mixes(ROWS) | changes)
    return cli("train", recipe, data, "--task", "rac", "--out", folder / "run", "--jobs", 1)


@pytest.mark.parametrize("recipe", ["best", "rf"])
@pytest.mark.parametrize("case", TABLES)
def test_it_ends_with_a_model_that_predicts_and_calibrates(case, recipe, cli, tmp_path):
    changes, words = TABLES[case]
    result = train(cli, recipe, changes, tmp_path)
    assert words in result.out + result.err
    assert cli("export", tmp_path / "run", "--out", tmp_path / "m.onnx").status == 0
    model = pulsecrete.load(tmp_path / "m.onnx")
    found = model.predict(made_up.MIX, model.calibrate(made_up.MIX | {"measured_mpa": 35}, "cube"))
    assert found.lower_mpa < found.strength_mpa < found.upper_mpa


@pytest.mark.parametrize("recipe", ["best", "rf"])
@pytest.mark.parametrize("words", HOPELESS)
def test_it_says_why_not(words, recipe, cli, tmp_path):
    result = train(cli, recipe, HOPELESS[words], tmp_path)
    assert result.status == 2
    assert words in result.err
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_cleanly_and_leaves_nothing(mixes_csv, tmp_path):
    command = [
        COMMAND,
        "train",
        "stack",
        mixes_csv,
        "--task",
        "rac",
        "--out",
        tmp_path / "run",
        "--jobs",
        "2",
    ]

    def like_a_terminal():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.setsid()

    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=like_a_terminal) as process:
        process.stderr.read(len("\rFitting"))
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read().decode()
    assert process.returncode == 130
    assert "interrupted" in said
    assert "Traceback" not in said
    assert not list(tmp_path.iterdir())
