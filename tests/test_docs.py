"""The commands that the docs show."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from benchmarks.cortex_m import missing_tools
from benchmarks.timing import COMMAND
from made_up import REPOSITORY
from pulsecrete.commands.main import all_commands

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
MODULES = {name: import_module(module) for name, module in all_commands().items()}


def blocks(text, *languages):
    return [
        code
        for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.S)
        if language in languages
    ]


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A folder that stands for the checkout, with the command on the path."""
    for folder in ("examples", "runtime/pulsecrete/models"):
        installed = shutil.ignore_patterns("node_modules")
        shutil.copytree(REPOSITORY / folder, tmp_path / folder, ignore=installed)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", COMMAND.removesuffix("pulsecrete"), prepend=":")


def run(text):
    """Run a page's shell and Python blocks in order, and return what they print."""
    printed = ""
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.S):
        program = (
            [sys.executable, "-c"] if language == "python" else ["bash", "-eo", "pipefail", "-c"]
        )
        printed += subprocess.check_output([*program, code], text=True)
    return printed


def page(name):
    return (REPOSITORY / name).read_text(encoding="utf-8")


def test_the_readmes_output_is_real(copy, cli):
    (session,) = blocks(page("README.md"), "console")
    for command, shown in re.findall(r"\$ pulsecrete (.*)\n((?:[^$].*\n)*)", session):
        result = cli(*command.partition(" >")[0].split(), "--format", "table")
        assert result.out == shown if shown else result.status == 0


@pytest.mark.parametrize("name", ["walkthroughs.md", "calibration.md"])
def test_a_page_runs_as_written(name, copy):
    assert "B2,0.8200" in run(page(f"docs/{name}"))  # the short core, converted


def test_the_readmes_first_screen_writes_the_report(copy):
    run(re.sub(r"(?m)^pip .*\n", "", page("README.md").partition("```console")[0]))
    assert "Supports class C30/37" in Path("report.html").read_text(encoding="utf-8")


def test_the_assessment_runs_as_written(copy):
    printed = run(page("docs/assess.md"))
    assert "Columns,direct,47,9,30.05" in printed
    assert "150,90.14,158.11,100.0" in printed


@pytest.mark.skipif(bool(missing_tools()), reason=f"needs {missing_tools()}")
def test_from_a_table_to_a_verified_device_runs_as_written(copy):
    walk = page("docs/embed.md").partition("## The C")[0]
    printed = run(re.sub(r"(?m)^(pip|sudo) .*\n", "", walk))
    assert re.search(r"(?m)^300,71.4,4201.*,0,0$", printed)
    assert re.search(r"(?m)^with the site,\d+,0,", printed)


def test_the_bare_session_runs_as_written(copy):
    assert "array([25." in run(page("docs/model-file.md").partition("## Input")[0])


def test_the_first_survey_runs_as_written(copy):
    """Without its first two lines: test_install.py installs, and test_browser.py serves."""
    survey = page("docs/station.md").partition("## An instrument's lines")[0]
    assert "possible defect" in run(re.sub(r"(?m)^(pip|pulsecrete serve) .*\n", "", survey))


def test_every_command_in_the_docs_and_the_help_parses():
    texts = [code for path in PAGES for code in blocks(path.read_text(encoding="utf-8"), "sh")]
    texts += [module.__doc__ for module in MODULES.values()]
    shown = [
        shlex.split(line, comments=True)
        for text in texts
        for line in re.findall(r"(?m)(?:^ *|[|&] )pulsecrete (\w[^|\n]*)", text.replace("\\\n", ""))
    ]
    for name, *arguments in shown:
        parser = argparse.ArgumentParser(name)
        MODULES[name].add_arguments(parser)
        parser.parse_intermixed_args(arguments)
    assert all(f"pulsecrete {name}" in module.__doc__ for name, module in MODULES.items())


def test_links_lead_somewhere():
    for path in PAGES:
        for target, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")
        ):
            linked = path.parent / (target or path.name)
            assert linked.exists(), f"{path.name}: {target}"
            headings = (
                re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8")) if anchor else [""]
            )
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
