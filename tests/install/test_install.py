"""The runtime as a newcomer gets it, from the package index and outside the checkout."""

import json
import subprocess
import sys
import tomllib
import venv

import pytest
from packaging.requirements import Requirement

from made_up import REPOSITORY
from pulsecrete.model import SHIPPED

pytestmark = pytest.mark.install

REQUIREMENTS = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
PLATFORMS = {
    "Linux x86-64": ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
    "Linux aarch64": ["manylinux_2_28_aarch64", "manylinux2014_aarch64"],
    "Windows x86-64": ["win_amd64"],
    "macOS arm64": ["macosx_14_0_arm64"],
}


def test_the_release_that_dies_on_a_raspberry_pi_is_excluded():
    (runtime,) = (r for r in map(Requirement, REQUIREMENTS) if r.name == "onnxruntime")
    assert list(runtime.specifier.filter(["1.20.0", "1.21.0", "1.21.1"])) == ["1.20.0"]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_wheels_resolve(platform, tmp_path):
    tags = [f"--platform={tag}" for tag in PLATFORMS[platform]]
    command = [sys.executable, "-m", "pip", "download", "-q", "--only-binary=:all:", "-d", tmp_path]
    subprocess.run([*command, *tags, *REQUIREMENTS], check=True)
    assert list(tmp_path.glob("onnxruntime-*.whl"))


def test_the_runtime_alone_on_the_oldest_onnxruntime(tmp_path, stack_file):
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run(
        [programs / "pip", "install", "-q", REPOSITORY, "onnxruntime==1.20.0"], check=True
    )

    def pulsecrete(*arguments):
        command = [programs / "pulsecrete", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    # Loading a model checks its probe rows against the original's answers.
    described = pulsecrete("models", *SHIPPED, stack_file, "--format", "json")
    assert len(json.loads(described.stdout)) == len(SHIPPED) + 1, described.stderr
    assert (
        "screening" in pulsecrete("predict", "upv", REPOSITORY / "examples" / "survey.csv").stdout
    )
    assert "verify" in pulsecrete("--help").stdout
    for extra, command in {
        "train": ("train", "stack", "rac", "--task", "rac", "--out", "run"),
        "export": ("export", "run", "--out", "m.onnx"),
    }.items():
        refused = pulsecrete(*command)
        assert (refused.returncode, f'pip install ".[{extra}]"' in refused.stderr) == (2, True)
