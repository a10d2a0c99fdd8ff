"""What version 2 stored with the shipped models of its day, from made-up data. Never regenerate."""

import shutil
from pathlib import Path

import pytest

import made_up

STORED = Path(__file__).parent / "v2" / "shipped"
SURVEY = made_up.REPOSITORY / "examples" / "survey.csv"
MIXES = made_up.REPOSITORY / "examples" / "mixes.csv"


@pytest.mark.parametrize(
    ("model", "results", "options", "table"),
    [
        ("upv", "cores.csv", [], SURVEY),
        ("rac", "batches.csv", ["--basis", "cube"], MIXES),
        ("rac-stack", "batches.csv", ["--basis", "cube"], MIXES),
    ],
)
def test_a_site_gives_what_a_new_calibration_gives(model, results, options, table, cli, tmp_path):
    new = tmp_path / "site.json"
    cli("calibrate", model, STORED / results, *options, "--out", new)
    stored = cli("predict", model, table, "--site", STORED / f"{model}.json")
    assert "refitted" in stored.codes
    assert "calibrated" in {row["status"] for row in stored.rows}
    assert stored.rows == cli("predict", model, table, "--site", new).rows


def test_a_record_keeps_its_readings_and_its_calibration(cli, tmp_path):
    record = shutil.copy(STORED / "record.db", tmp_path)
    out = tmp_path / "readings.csv"
    assert "refitted" in cli("report", "--record", record, "--out", out).codes
    lines = out.read_text().splitlines()
    assert len(lines) == 1 + 6
    assert any(",calibrated," in line for line in lines)
