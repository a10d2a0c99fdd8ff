"""Files that each version of a format wrote, from made-up data. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pandas
import pytest

import pulsecrete
from worded import NoteWith, notes_in

STORED = Path(__file__).parent / "v1"
EXPECTED = json.loads((STORED / "expected.json").read_text())
READINGS = EXPECTED["readings"]


def numbers(estimates):
    return [*estimates.strength_mpa, *estimates.lower_mpa, *estimates.upper_mpa]


def test_the_model_file():
    found = numbers(pulsecrete.load(STORED / "model.onnx").predict(READINGS))
    assert found == pytest.approx(EXPECTED["model"], abs=0.001)


def test_the_model_file_of_version_2():
    expected = json.loads((STORED.with_name("v2") / "expected-model.json").read_text())
    found = pulsecrete.load(STORED.with_name("v2") / "model.onnx").predict(expected["mixes"])
    assert numbers(found) == pytest.approx(expected["model"], abs=0.001)


def test_the_model_file_of_version_2_sums_up_its_mixes():
    summary = pulsecrete.load(STORED.with_name("v2") / "model.onnx").metadata.real_mixes
    assert summary.spreads["equivalent_water"].usual == (165, 200)


def test_the_site_calibration():
    model = pulsecrete.load(STORED / "model.onnx")
    found = numbers(model.predict(READINGS, model.load_site(STORED / "site.json")))
    assert found == pytest.approx(EXPECTED["site"], abs=0.001)
    assert (
        len(pulsecrete.load("upv").load_site(STORED / "site.json", refit=True).record.checks) == 3
    )


def test_the_record(cli, tmp_path):
    record = shutil.copy(STORED / "record.db", tmp_path)
    cli("report", "--record", record, "--out", tmp_path / "l.csv", "--table", "locations")
    assert pandas.read_csv(tmp_path / "l.csv").strength_mpa.tolist() == pytest.approx(
        EXPECTED["record"], abs=0.001
    )
    cli("report", "--record", record, "--out", tmp_path / "r.html")
    assert "typed 3 for 4" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_truncated_record_gets_a_clear_error(cli, tmp_path):
    (tmp_path / "cut.db").write_bytes((STORED / "record.db").read_bytes()[:9000])
    result = cli("report", "--record", tmp_path / "cut.db", "--out", tmp_path / "r.csv")
    assert (result.status, "damaged" in result.err) == (2, True)


def test_the_site_calibration_of_version_2():
    model = pulsecrete.load(STORED / "model.onnx")
    site = model.load_site(STORED.with_name("v2") / "site.json")
    found = model.predict({"velocity_m_s": [3900, 4400]}, site).strength_mpa
    assert found == pytest.approx([26.9296, 39.7545], abs=0.001)
    results = site.record.conventional
    assert results.characteristic_from_line.strength_mpa == pytest.approx(26.14, abs=0.005)
    assert results.exclusions == (("V", "repaired"),)
    assert NoteWith("read_otherwise", transmission="indirect", places=("T",)) in notes_in(
        results.notes[-1]
    )
