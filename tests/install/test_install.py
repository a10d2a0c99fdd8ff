"""The runtime as a newcomer gets it, from the package index and outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from made_up import MIX, REPOSITORY
from pages import Reader, walk_through
from pulsecrete import __version__, load
from pulsecrete.core.modelfile.shipped import SHIPPED
from pulsecrete_export import export
from pulsecrete_train import Recipe, train

pytestmark = pytest.mark.install

REQUIREMENTS = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
UV = [sys.executable, "-m", "uv"]  # pip would take minutes over TensorFlow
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


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The wheel, which is built from the sdist, the sdist itself, and a git URL."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([*UV, "build", "-q", "--out-dir", folder, REPOSITORY], check=True)
    built = {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}
    return {kind: path.as_uri() for kind, path in built.items()} | {
        "git": f"git+{REPOSITORY.as_uri()}"
    }


@pytest.fixture
def install(sources, tmp_path):
    """Install into a new environment, and return a way to run its command outside the checkout."""

    def run(source, extra="", *more, python="3.11"):
        found = [
            *Path.home().glob(f".pyenv/versions/{python}.*/bin/python"),
            shutil.which(f"python{python}"),
        ]
        if not found[0]:
            pytest.skip(f"there is no Python {python}")
        subprocess.run([*UV, "venv", "-q", "--python", found[0], tmp_path / "env"], check=True)
        wanted = f"pulsecrete[{extra}] @ {sources[source]}"
        subprocess.run(
            [*UV, "pip", "install", "-q", "--python", tmp_path / "env", wanted, *more], check=True
        )
        command = (
            tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "pulsecrete"
        )
        return lambda *arguments, text=None: subprocess.run(
            [command, *arguments],
            input=text,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )

    return run


@pytest.fixture
def walk(tmp_path):
    """Follow the walk-through of one of the manual's pages, with what `install` has installed."""
    with Reader(tmp_path, tmp_path / "env" / "bin") as reader:
        yield lambda page: reader.follow(walk_through(page))


@pytest.mark.parametrize(
    ("source", "python"), [("wheel", "3.11"), ("sdist", "3.12"), ("git", "3.13")]
)
def test_the_runtime_alone(source, python, install, walk):
    pulsecrete = install(source, python=python)
    assert "Wrote report.html" in walk("assess.md")
    assert "calibrated" in walk("design.md")
    assert "verify" in pulsecrete("--help").stdout
    assert pulsecrete("--version").stdout == f"pulsecrete {__version__}\n"
    for extra, command in {
        "train": ("train", "stack", "rac", "--task", "rac", "--out", "run"),
        "export": ("export", "run", "--out", "m.onnx"),
        "embed": ("embed", "upv", "--out", "embedded"),
        "devices": ("serve",),
    }.items():
        refused = pulsecrete(*command)
        assert (refused.returncode, f'pip install ".[{extra}]"' in refused.stderr) == (2, True)


@pytest.mark.parametrize("source", ["folder", "wheel", "git"])
def test_a_uv_tool_gets_an_extra_by_the_printed_line_and_keeps_its_others(
    source, sources, tmp_path
):
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    environment = os.environ | folders | {"PYTHONPATH": ""}

    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    address = sources.get(source, REPOSITORY.as_uri())
    run(*UV, "tool", "install", "--python", sys.executable, f"pulsecrete[devices] @ {address}")
    pulsecrete = tmp_path / "bin" / "pulsecrete"
    embed = (pulsecrete, "embed", "upv", "--out", "embedded")
    line = run(*embed).stderr.partition("Run: uv ")[2]
    assert line.startswith('tool install "pulsecrete[devices,embed] @ ')
    assert run(*UV, *shlex.split(line)).returncode == 0
    assert run(*embed).returncode == 0


def test_the_oldest_onnxruntime_and_numpy(install, stack_file, mixes, tmp_path):
    """Loading a model checks its probe rows, and `explain` takes the graphs' way for many rows."""
    export(train(Recipe("gp"), mixes, folds=2), tmp_path / "gp.onnx")
    pulsecrete = install("wheel", "", "onnxruntime==1.20.0", "numpy==1.26.*")
    for model in (
        *SHIPPED,
        stack_file,
        tmp_path / "gp.onnx",
        REPOSITORY / "tests" / "formats" / "v1" / "model.onnx",
    ):
        row = MIX if load(model).task.name == "rac" else {"velocity_m_s": 4100, "age_days": 7}
        result = pulsecrete(
            "explain", model, *(f"{k}={v}" for k, v in row.items()), "--format=json"
        )
        first = json.loads(result.stdout or "[{}]")[0]
        parts = [
            value
            for name, value in first.items()
            if name.endswith(("baseline_mpa", "_contribution_mpa"))
        ]
        assert sum(parts) == pytest.approx(first.get("strength_mpa"), abs=0.001), result.stderr


def test_the_embed_extra_alone_on_the_oldest_libraries(install):
    pulsecrete = install("wheel", "embed", "onnxruntime==1.20.0", "onnx==1.18.*")
    for model in ("upv-convgru", "rac-stack"):
        embedded = pulsecrete("embed", model, "--out", model)
        assert embedded.returncode == 0, embedded.stderr
        assert pulsecrete("verify", model, f"{model}/vectors.csv").returncode == 0


def test_the_devices_extra_alone(install, walk):
    pulsecrete = install("sdist", "devices")
    assert "A1,4000" in pulsecrete("listen", "upv", text="A1,300,75\n").stdout
    assert "possible defect" in walk("station.md")


@pytest.mark.parametrize("extra", ["train", "export"])
def test_a_training_extra_alone(extra, install, walk):
    pulsecrete = install("wheel", extra, "--constraint", REPOSITORY / "constraints.txt")
    pulsecrete("simulate", "lwac", "--out", "lwac.csv")
    short = ("--folds=2", "--jobs=1", "--set=epochs=1", "--set=final_epochs=1", "--set=clusters=2")
    trained = pulsecrete(
        "train", "cl-convgru", "lwac.csv", "--task", "lwac", "--out", "run", *short
    )
    assert trained.returncode == 0, trained.stderr
    assert pulsecrete("export", "run", "--out", "m.onnx").returncode == (
        0 if extra == "export" else 2
    )
    if extra == "export":
        assert "with the site" in walk("embed.md")
