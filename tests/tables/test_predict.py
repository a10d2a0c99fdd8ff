"""Tables on their way through the command and the Python interface."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.sheets.reading.memory import read_columns
from pulsecrete.sheets.reading.reader import ROWS_PER_BLOCK

CLEAN = "location,velocity_m_s,age_days\nA,4200,28\nB,3900,28\n"


def test_an_awkward_file_scores_as_the_clean_one(predict, save):
    clean = predict("upv", save(CLEAN))
    awkward = "Brücke Süd\n\nOrt;Vp;Age\n;km/s;weeks\nA;4,2;4\n;;\nB; 3,9 ;4\n"
    result = predict("upv", save(awkward.encode("cp1252")))
    assert all(clean.strengths)
    assert result.strengths == clean.strengths
    assert "'Vp (km/s)' as velocity_m_s (from km/s)" in result.err


def test_standard_input_and_values_for_every_row(predict, save, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"upv\n4200\n3900\n")))
    assert predict("upv", "-", "age=28").strengths == predict("upv", save(CLEAN)).strengths


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_output_scores_as_its_input(predict, save, tmp_path, suffix):
    source, output = save("upv,age\nkm/s,weeks\n4.2,4\n"), tmp_path / f"scored.{suffix}"
    assert predict("upv", source, "--output", output).status == 0
    assert predict("upv", output).strengths == predict("upv", source).strengths


def test_a_bad_row_far_down_is_refused_by_its_line(predict, save):
    result = predict("upv", save("upv\n" + "4200\n" * ROWS_PER_BLOCK + "42OO\n4200\n"))
    assert result.status == 0
    assert [row for row, strength in enumerate(result.strengths) if not strength] == [
        ROWS_PER_BLOCK
    ]
    assert f"line {ROWS_PER_BLOCK + 2}: velocity_m_s is '42OO'" in result.err


def test_the_input_is_never_overwritten(predict, save):
    path = save(CLEAN)
    assert predict("upv", path, "--output", path).status == 2
    assert path.read_text() == CLEAN


def test_a_closed_pipe_is_no_error(save, shipped):
    script = "import sys; from pulsecrete.commands.main import main; sys.exit(main())"
    source = save("upv\n" + "4200\n" * 20_000)
    command = [sys.executable, "-c", script, "predict", shipped("upv"), source]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    "columns",
    [
        {"velocity_m_s": [4200, None], "age_days": 28},
        {"UPV (km/s)": ("4.2", "n/a"), "age": "4 weeks"},
        {"upv": np.ma.array([4200, 1], mask=[0, 1]), "age": np.float32(28)},
        pd.DataFrame({"Vp": pd.array([4200, None], "Int64"), "Age": 28, "note": "x"}),
    ],
)
def test_columns_from_python(columns):
    readings = read_columns(columns, UPV)
    np.testing.assert_equal(
        readings.features(["velocity_m_s", "age_days"]), [[4200, 28], [np.nan, 28]]
    )
    assert not readings.problems()


@pytest.mark.parametrize(
    "columns",
    [[4200], {"upv": [[4200]]}, {"upv": {0: 4200}}, {"upv": [1, 2], "age": [1, 2, 3]}],
)
def test_columns_of_the_wrong_shape(columns):
    with pytest.raises(InputError):
        read_columns(columns, UPV)


@pytest.mark.parametrize(
    ("task", "inputs"),
    [
        ("upv", "velocity_m_s age_days water_cement_ratio max_aggregate_mm frequency_khz"),
        ("rac", "cement water nca rca nfa fly_ash silica_fume slag superplasticizer age_days"),
    ],
)
def test_the_public_tables_need_no_option(predict, real_data, task, inputs):
    result = predict(task, real_data / f"{task}.csv")
    assert all(f" as {name}" in result.err for name in inputs.split())
    assert len(result.rows) == len(pd.read_csv(real_data / f"{task}.csv"))
    assert sum(map(bool, result.strengths)) > 0.95 * len(result.rows)
