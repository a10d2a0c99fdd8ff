"""Runs that each format version wrote, from made-up data. Never regenerate them.

Each is a stack with a member in every native format.
"""

import json
import shutil
from pathlib import Path

import pytest

pytest.importorskip("skl2onnx", reason="needs the export extra")

from pulsecrete_export import export, verify
from pulsecrete_train import load_run

HERE = Path(__file__).parent
V1 = json.loads((HERE / "v1" / "expected.json").read_text())
V2 = json.loads((HERE / "v2" / "expected-run.json").read_text())
EXPECTED = {
    "v1": (V1["readings"], V1["model"][:3]),
    "v2": (V2["mixes"], V2["strength_mpa"]),
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("version", EXPECTED)
def test_it_predicts_as_it_did(version):
    columns, strengths = EXPECTED[version]
    assert load_run(HERE / version / "run").predict(columns) == pytest.approx(strengths, abs=0.001)


@pytest.mark.parametrize("version", EXPECTED)
def test_it_exports(version, tmp_path):
    assert export(load_run(HERE / version / "run"), tmp_path / "m.onnx").passed


def test_version_1_still_matches_the_model_file_that_it_gave():
    assert verify(load_run(HERE / "v1" / "run"), HERE / "v1" / "model.onnx").passed


def test_opening_version_1_leaves_its_files_alone(tmp_path):
    folder = shutil.copytree(HERE / "v1" / "run", tmp_path / "run")
    before = contents(folder)
    load_run(folder)
    assert contents(folder) == before


def test_version_1_is_saved_again_in_todays_format(tmp_path):
    columns, strengths = EXPECTED["v1"]
    load_run(HERE / "v1" / "run").save(tmp_path / "run")
    assert load_run(tmp_path / "run").predict(columns) == pytest.approx(strengths, abs=0.001)
