"""What differs between Windows, macOS and Linux. Another system's habits are imitated."""

import errno
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from benchmarks.timing import COMMAND
from pulsecrete import InputError, PulsecreteError
from pulsecrete.commands import main
from pulsecrete.core import files
from pulsecrete.core.files import names_in, replacing, replacing_folder
from pulsecrete.core.modelfile.session import open_session


@pytest.fixture
def events(monkeypatch):
    """Each sync, by its file's number, and each rename, in their order."""
    happened, rename = [], os.replace

    def sync(descriptor):
        happened.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr(Path, "replace", lambda *paths: happened.append("rename") or rename(*paths))
    return happened


def numbers(*paths):
    return [path.stat().st_ino for path in paths]


syncs_folders = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot sync a folder")


@syncs_folders
def test_a_file_is_synced_before_its_rename_and_its_folder_after(events, tmp_path):
    with replacing(tmp_path / "out.csv") as draft:
        draft.write_bytes(b"new")
    assert events == [*numbers(tmp_path / "out.csv"), "rename", *numbers(tmp_path)]


@syncs_folders
def test_all_of_a_folder_is_synced_before_its_rename(events, tmp_path):
    run = tmp_path / "run"
    with replacing_folder(run) as draft:
        (draft / "inner").mkdir()
        (draft / "inner" / "file").write_bytes(b"new")
    assert sorted(events[:-2]) == sorted(numbers(run, run / "inner", run / "inner" / "file"))
    assert events[-2:] == ["rename", *numbers(tmp_path)]


def refuse_renames(monkeypatch, is_refused):
    rename = os.replace

    def refusing(source, target):
        if is_refused(source):
            raise PermissionError(13, "Access is denied")
        rename(source, target)

    monkeypatch.setattr(Path, "replace", refusing)


def test_a_file_that_is_open_elsewhere_is_named_and_kept(cli, tmp_path, monkeypatch):
    path = tmp_path / "out.csv"
    path.write_bytes(b"old")
    monkeypatch.setattr(files, "_RENAME_TIMEOUT_S", 0)
    if sys.platform != "win32":
        refuse_renames(monkeypatch, lambda source: True)
    with path.open("rb"):
        result = cli("predict", "upv", "velocity_m_s=4200", "--output", path)
    assert result.status == 2
    assert f"Cannot replace {path}: another program has it open" in result.err
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_a_virus_scanners_glance_is_waited_out(tmp_path, monkeypatch):
    answers = iter([True, True, False])
    refuse_renames(monkeypatch, lambda source: next(answers))
    with replacing(tmp_path / "out.csv") as draft:
        draft.write_bytes(b"new")
    assert (tmp_path / "out.csv").read_bytes() == b"new"


def test_a_folder_that_cannot_be_replaced_stays_as_it_was(tmp_path, monkeypatch):
    run = tmp_path / "run"
    run.mkdir()
    (run / "old").touch()
    monkeypatch.setattr(files, "_RENAME_TIMEOUT_S", 0)
    refuse_renames(monkeypatch, lambda source: source.suffix == ".part")
    with pytest.raises(InputError, match="Cannot replace"), replacing_folder(run) as draft:
        (draft / "new").touch()
    assert names_in(tmp_path) == {"run"}
    assert names_in(run) == {"old"}


def test_a_missing_visual_cpp_is_named_on_windows(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_bytes(b"raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(PulsecreteError, match=r"Visual C\+\+ Redistributable"):
        open_session(b"", "upv")


def test_a_code_page_that_lacks_a_letter_stops_no_command():
    """Windows gives a pipe its own code page, and the Japanese one has no ³."""
    environment = os.environ | {"PYTHONIOENCODING": "cp932"}
    code = (
        "import pulsecrete.commands.main as m; m.main = lambda: print('kg/m\\xb3') or 0;"
        "raise SystemExit(m.program())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert printed.strip() == b"kg/m?"


def test_windows_word_for_a_closed_pipe_hides_no_other_fault(monkeypatch):
    invalid = OSError(errno.EINVAL, "Invalid argument")
    monkeypatch.setattr(sys, "platform", "win32")
    assert not main._is_closed_pipe(invalid)
    monkeypatch.setattr(sys, "stdout", Mock(write=Mock(side_effect=invalid)))
    assert main._is_closed_pipe(invalid)


def test_names_in_any_script_pass_through_files_and_pipes(tmp_path):
    path = tmp_path / "Brücke 橋" / "Wand ä.csv"
    path.parent.mkdir()
    path.write_text("location,velocity_m_s\n柱1,4200\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([COMMAND, "predict", "upv", path], env=environment)
    assert "柱1,4200" in printed.decode()
