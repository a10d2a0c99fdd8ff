"""What a newcomer meets first: the help, the example files, and a missing extra."""

import json
from types import SimpleNamespace

import pytest

from made_up import REPOSITORY
from pulsecrete.commands import extras
from pulsecrete.commands.main import all_commands
from pulsecrete.commands.overview import overview


def test_the_help_lists_each_command_once_under_a_job(cli):
    printed = cli("--help").out
    listed = [line.split()[0] for line in printed.splitlines() if line.startswith("  ")]
    assert sorted(listed) == sorted(all_commands())
    assert "Assess a structure:\n  assess " in printed
    assert "Other commands" not in printed


def test_the_help_lists_another_packages_command():
    assert "Other commands:\n  mine " in overview({"mine": "pulsecrete.commands.crack"})


def test_the_examples_are_copied_without_what_npm_installed(cli, tmp_path):
    folder = tmp_path / "new" / "practice"
    assert cli("examples", folder).status == 0
    for name in ("car-park/survey.csv", "firmware/Makefile", "web/.npmrc"):
        assert (folder / name).read_bytes() == (REPOSITORY / "examples" / name).read_bytes()
    assert not (folder / "web" / "node_modules").exists()


def test_an_edited_example_is_kept_and_a_deleted_one_comes_back(cli, tmp_path):
    cli("examples", tmp_path)
    (tmp_path / "cores.csv").write_text("my own cores")
    (tmp_path / "survey.csv").unlink()
    said = cli("examples", tmp_path).err
    assert (tmp_path / "cores.csv").read_text() == "my own cores"
    assert (tmp_path / "survey.csv").exists()
    assert "Copied 1 file." in said
    assert said.count("Kept your") == 1


def test_a_file_is_no_folder_for_the_examples(cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = cli("examples", tmp_path / "notes")
    assert result.status == 2
    assert "Cannot make the folder" in result.err


@pytest.mark.parametrize(
    ("noted", "ending"),
    [
        (None, 'pip install ".[embed]"'),
        ({"url": "file:///src", "dir_info": {}}, 'pip install ".[embed]"'),
        ({"url": "file:///p.whl", "archive_info": {}}, '"pulsecrete[embed] @ file:///p.whl"'),
        (
            {"url": "file:///src", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            '"pulsecrete[embed] @ git+file:///src@abc"',
        ),
    ],
)
def test_the_install_line_names_where_this_copy_came_from(noted, ending, monkeypatch):
    installed = SimpleNamespace(read_text={"direct_url.json": noted and json.dumps(noted)}.get)
    monkeypatch.setattr(extras, "distribution", lambda name: installed)
    assert extras.install_advice("embed").endswith(ending)
