"""The manual's commands run as written, and its links lead somewhere."""

import argparse
import re
import shlex
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.timing import COMMAND
from made_up import REPOSITORY
from pages import PAGES, Reader, shows, steps_in
from pulsecrete.commands.main import all_commands

MODULES = {name: import_module(module) for name, module in all_commands().items()}
TEXTS = {path.name: path.read_text(encoding="utf-8") for path in PAGES}

# What a page says in words of its commands' results.
PRINTED = {
    "embed.md": r"(?m)^with the site,\d+,0,",
    "estimates.md": r"Refused 1 of 6 rows",
    "instruments.md": r'"location":"A1".*"new":true',
    "model-file.md": r'(?s)array\(\[(25\.\d{4}).*"strength_mpa":\1',
    "station.md": r"(?m)^D6,.*possible defect",
    "tables.md": r'(?m)^B,"3,95",5 years,.*screening',
}


@pytest.fixture
def reader(tmp_path):
    with Reader(tmp_path, Path(COMMAND).parent) as reader:
        yield reader


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.install] if "npm install" in text else [])
        for name, text in TEXTS.items()
        if name != "README.md"
    ],
)
def test_a_page_runs_as_written_in_an_empty_folder(name, reader):
    printed = reader.follow(TEXTS[name])
    assert re.search(PRINTED.get(name, ""), printed), printed


def test_the_readme_writes_the_report_in_its_picture(reader, cli, tmp_path):
    cli("examples", tmp_path / "examples")  # the README starts in the Pulsecrete folder
    reader.follow(TEXTS["README.md"])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for pictured in ("30.1 MPa", "Supports class C30/37", "28.7 MPa", "17.9 MPa"):
        assert pictured in report


@pytest.mark.parametrize(
    "page",
    [
        "```sh\npulsecrete models nothing\n```\n",
        "```\npulsecrete models nothing\n```\n",
        "```text\npulsecrete models nothing\n```\n",
        "Then run `pulsecrete models nothing`.",
        "```powershell\nA-Program-That-Is-Not-Here\n```\n",
        "```python\nassert False\n```\n",
        "```console\n$ echo 25.9\n26.3\n```\n",
    ],
)
def test_a_new_command_is_run_wherever_a_page_shows_it(page, reader):
    with pytest.raises(AssertionError):
        reader.follow(page)


def test_only_three_dots_stand_for_lines_that_are_not_shown():
    assert shows("...\nb\n...\n", "a\nb\n")
    assert not shows("b\n", "a\nb\n")


def parser_of(name):
    parser = argparse.ArgumentParser(name)
    MODULES[name].add_arguments(parser)
    return parser


@pytest.mark.parametrize("name", TEXTS)
def test_a_command_that_is_not_run_at_least_exists(name):
    for step in steps_in(TEXTS[name]):
        if step.is_run:
            continue
        program, *arguments = shlex.split(step.code, comments=True)
        if program == "pulsecrete" and step.is_mention:
            usage = parser_of(arguments[0]).format_help() if arguments[0] in MODULES else ""
            assert usage or arguments[0] == "COMMAND", step.code
            assert all(word in usage for word in arguments if word.startswith("--")), step.code
        elif program == "pulsecrete":
            parser_of(arguments[0]).parse_intermixed_args(arguments[1:])
        for module in re.findall(r"-m (benchmarks\.\w+)", step.code):
            assert find_spec(module), step.code
        for script in re.findall(r"scripts/\w+\.py", step.code):
            assert (REPOSITORY / script).exists(), step.code


@pytest.mark.parametrize("name", MODULES)
def test_a_commands_help_has_examples_that_parse(name):
    text = MODULES[name].__doc__.replace("\\\n", "")
    assert f"pulsecrete {name}" in text
    for line in re.findall(r"(?m)(?:^ *|[|&] )pulsecrete (\w[^|\n]*)", text):
        command, *arguments = shlex.split(line, comments=True)
        parser_of(command).parse_intermixed_args(arguments)


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_somewhere():
    broken = []
    for path in [*PAGES, REPOSITORY / "CHANGELOG.md"]:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8"))
        for target, anchor in links:
            linked = path.parent / (target or path.name)
            if not linked.exists() or (anchor and anchor not in anchors(linked)):
                broken.append(f"{path.name}: {target}#{anchor}")
    assert not broken


def test_the_readme_links_to_every_page():
    assert [path.name for path in PAGES[1:] if f"docs/{path.name}" not in TEXTS["README.md"]] == []
