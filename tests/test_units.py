"""--unit psi, on every command that prints strengths."""

import pandas
import pytest
from pytest import approx

from made_up import REPOSITORY

SURVEY, CORES = (REPOSITORY / "examples" / name for name in ("survey.csv", "cores.csv"))
PSI = 145.03774


def assert_converted(in_mpa, in_psi):
    strengths = [name for name in in_mpa if name.endswith("_mpa") and in_mpa[name]]
    assert strengths
    for name in strengths:
        assert float(in_psi[name[:-3] + "psi"]) == approx(float(in_mpa[name]) * PSI, abs=0.02)
    assert not any(name.endswith("_mpa") for name in in_psi)


@pytest.mark.parametrize(
    "command",
    [
        ("predict", "upv", SURVEY),
        ("explain", "upv", SURVEY),
        ("suggest", "upv", SURVEY),
        ("calibrate", "upv", CORES, "--out", "site.json"),
        ("assess", "upv", SURVEY, "--table", "places"),
        ("assess", "upv", SURVEY, "--cores", CORES, "--table", "cores"),
        ("models", "upv"),
        ("evaluate", "linear", "--data", "MIXES", "--task", "rac", "--jobs=1"),
        ("train", "linear", "MIXES", "--task", "rac", "--out", "run", "--replace", "--jobs=1"),
    ],
    ids=lambda command: command[0],
)
def test_a_command_prints_psi(command, cli, mixes_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = [mixes_csv if word == "MIXES" else word for word in command]
    in_psi = cli(*command, "--unit", "PSI")
    assert_converted(cli(*command).rows[0], in_psi.rows[0])
    assert " MPa" not in in_psi.err


def test_the_stations_tables_in_psi(cli, tmp_path):
    record = ("--record", tmp_path / "record.db")
    cli("import", SURVEY, *record)
    rows = []
    for unit in ("MPa", "psi"):
        cli("report", *record, "--out", tmp_path / "t.csv", "--unit", unit)
        rows.append(pandas.read_csv(tmp_path / "t.csv").iloc[0].dropna().to_dict())
    assert_converted(*rows)


def test_estimates_for_a_cube(cli):
    cylinder = cli("predict", "upv", SURVEY).rows[0]
    cube = cli("predict", "upv", SURVEY, "--output-basis", "cube")
    assert float(cube.rows[0]["lower_mpa"]) == approx(
        float(cylinder["lower_mpa"]) / 0.82, abs=0.001
    )
    assert "those of a cube" in cube.err


def test_trains_summary_may_go_into_the_new_run(cli, mixes_csv, tmp_path):
    run = tmp_path / "run"
    options = ("--out", run, "--output", run / "summary.csv", "--unit", "psi", "--jobs=1")
    assert cli("train", "linear", mixes_csv, "--task", "rac", *options).status == 0
    assert "rmse_psi" in pandas.read_csv(run / "summary.csv")
