"""The station's commands say where things went, and drop no option."""

import io
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

from made_up import REPOSITORY
from pulsecrete_devices.record.record import Record

SURVEY, CORES = (REPOSITORY / "examples" / name for name in ("survey.csv", "cores.csv"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def listen(cli, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"A1,300,70\n")))
        return cli("listen", *arguments)

    return run


def places_in(path):
    with Record(path) as record:
        return record.listings.projects()[0].places


def test_what_stores_names_its_project_and_its_record(cli, listen, tmp_path):
    said = f"The project is 'Survey', in {tmp_path.resolve() / 'pulsecrete.db'}."
    assert said in listen("upv").err
    assert said in cli("import", SURVEY).err


def test_a_page_with_no_readings_names_its_record(client, path):
    assert f"this record, {path.resolve()}." in client.get("/").text


def test_the_printed_undo_reaches_its_own_record_and_no_other(cli, tmp_path):
    cli("import", SURVEY)
    said = cli("import", SURVEY, "--record", "Mill Lane.db").err
    cli(*shlex.split(said.partition("To undo this: pulsecrete ")[2]))
    assert [places_in(tmp_path / name) for name in ("pulsecrete.db", "Mill Lane.db")] == [6, 0]


def test_a_restart_that_changes_the_model_says_so(listen):
    assert "in service" not in listen("upv-convgru").err
    assert "in service" not in listen("in-service").err
    assert "upv is now in service, in place of upv-convgru." in listen("upv").err


@pytest.mark.parametrize(
    ("command", "option"),
    [
        (["report", "--out", "r.html"], ["--table", "cores"]),
        (["report", "--out", "r.csv"], ["--title", "Mine"]),
        (["report", "--out", "r.csv"], ["--grades", "is516"]),
        (["report", "--out", "r.csv"], ["--detail", "revision=B"]),
        (["report", "--out", "r.csv"], ["--output-basis", "cube"]),
        (["import", SURVEY], ["--basis", "cube"]),
        (["import", SURVEY], ["--cores-sheet", "Lab"]),
        (["import", SURVEY], ["--cores-revise", "new"]),
        (["import", "--cores", CORES], ["--revises", "new"]),
        (["import", "--undo", "1"], ["region=Deck"]),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, command, option):
    cli("import", SURVEY)
    refused = cli(*command, *option)
    assert refused.status == 2
    assert (option[0] if option[0].startswith("--") else "name=value") in refused.err
    assert cli(*command).status == 0


def test_with_no_survey_sheet_chooses_among_a_workbooks_cores(cli):
    core = {"location": ["A1"], "core_length_mm": 200, "core_diameter_mm": 100}
    with pd.ExcelWriter("lab.xlsx") as workbook:
        for name, strength in (("Job 1", 40), ("Job 2", 25)):
            table = pd.DataFrame(core | {"measured_mpa": strength})
            table.to_excel(workbook, sheet_name=name, index=False)
    cli("import", "--cores", "lab.xlsx", "--sheet", "Job 2")
    with Record(Path("pulsecrete.db")) as record:
        assert [each.specimen.measured_mpa for each in record.cores.of_project(1)] == [25]


def test_a_record_in_a_folder_that_is_missing_names_the_folder(cli):
    assert "the folder jobs does not exist" in cli("import", SURVEY, "--record", "jobs/a.db").err
