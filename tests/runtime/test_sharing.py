"""Models among processes, and files among users."""

import multiprocessing
import pickle
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import pytest

import made_up
import pulsecrete
from benchmarks.timing import COMMAND
from pulsecrete.core.files import replacing

EXAMPLES = made_up.REPOSITORY / "examples"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")


def test_a_model_and_a_site_go_to_another_process():
    model, row = pulsecrete.load("upv"), {"velocity_m_s": 4200}
    survey = pd.read_csv(EXAMPLES / "survey.csv")
    site = model.calibrate(pd.read_csv(EXAMPLES / "cores.csv"), survey=survey)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        found = pool.submit(model.predict, row, site).result()
    assert found.at(0) == model.predict(row, site).at(0)
    assert pickle.loads(pickle.dumps(site)).record == site.record


def test_a_mix_model_is_pickled():
    model = pulsecrete.load("rac")
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict(made_up.MIX).at(0) == model.predict(made_up.MIX).at(0)


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_draft_is_private(mode, tmp_path):
    path = tmp_path / "out.csv"
    path.touch()
    path.chmod(mode)
    with replacing(path) as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.stat().st_mode) == mode


@posix_only
def test_sigterm_leaves_no_draft(tmp_path):
    (tmp_path / "in.csv").write_text("upv\n" + "4200\n" * 2_000_000)
    command = [COMMAND, "predict", "upv", tmp_path / "in.csv", "--output", tmp_path / "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(tmp_path.glob(".*.part")):
            time.sleep(0.01)
        process.terminate()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
