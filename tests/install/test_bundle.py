"""The offline folder, for this computer. Those for other systems have been tried by hand.

Under qemu-user 7.2, ONNX Runtime for aarch64 crashes on import without `-cpu cortex-a72` and an
Arm /proc/cpuinfo in the system root. Wine 8 reads a workbook only with a stand-in for
bcryptprimitives.dll.
"""

import os
import platform
import subprocess
import sys

import pytest

from made_up import REPOSITORY

pytestmark = pytest.mark.install


@pytest.mark.parametrize(
    ("target", "tag"),
    [("linux-aarch64", "aarch64"), ("windows", "win_amd64"), ("macos-arm64", "macosx")],
)
def test_wheels_resolve_for_other_computers(target, tag, cli, tmp_path):
    result = cli("bundle", target, "--out", tmp_path / "b", "--source", REPOSITORY)
    assert result.status == 0, result.err
    assert ("Visual C++" in result.err) == (target == "windows")
    compiled = [wheel.name for wheel in tmp_path.glob("b/wheels/*") if "none-any" not in wheel.name]
    assert any(name.startswith("onnxruntime") for name in compiled)
    assert all(tag in name for name in compiled)


@pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="not x86-64 Linux"
)
def test_the_offline_folder_installs_and_scores_with_no_index(cli, tmp_path):
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    cli(
        "bundle",
        "linux-x86-64",
        "--out",
        tmp_path / "b",
        "--source",
        REPOSITORY,
        "--python",
        python,
    )
    bare = {"PATH": os.defpath, "PIP_CONFIG_FILE": os.devnull, "HOME": str(tmp_path)}

    def run(*command, text=None):
        return subprocess.check_output(command, input=text, cwd=tmp_path, env=bare, text=True)

    said = run(sys.executable, "b/install.py")
    assert "screening" in said
    command = tmp_path / "pulsecrete" / "env" / "bin" / "pulsecrete"
    assert "A1,4000" in run(command, "listen", "upv", text="A1,300,75\n")
    run(command, "report", "--out", "report.html")
    assert "Screening only" in (tmp_path / "report.html").read_text(encoding="utf-8")
    for unit, job in (("pulsecrete", "serve"), ("pulsecrete-listen", "listen")):
        text = (tmp_path / "pulsecrete" / f"{unit}.service").read_text()
        assert f'ExecStart="{command}" {job}' in text
    (copying,) = (line.split()[1:] for line in said.splitlines() if "sudo cp" in line)
    units = tmp_path / "system"
    units.mkdir()
    (units / "pulsecrete.service").symlink_to(copying[2])  # as 0.1.0 left it
    run(*copying[:-1], units)
    assert [unit.is_symlink() for unit in units.iterdir()] == [False, False]
