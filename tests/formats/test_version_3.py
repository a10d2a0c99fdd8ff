"""Files that version 3 of each format wrote, from made-up data. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx

import pulsecrete
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.regions import regions_of
from surveys import FROM_LINE

STORED = Path(__file__).parent / "v3"
EXPECTED = json.loads((STORED / "expected.json").read_text())
READINGS = EXPECTED["readings"]


def numbers(estimates):
    return [*estimates.strength_mpa, *estimates.lower_mpa, *estimates.upper_mpa]


@pytest.fixture(scope="module")
def model():
    return pulsecrete.load(STORED / "model.onnx")


def test_the_model_file(model):
    assert model.metadata.format_version == 3
    assert numbers(model.predict(READINGS)) == approx(EXPECTED["model"], abs=0.001)


def test_the_run(training):
    from pulsecrete_train import load_run

    assert load_run(STORED / "run").predict(READINGS) == approx(EXPECTED["model"][:3], abs=0.001)


def test_the_site(model):
    site = model.load_site(STORED / "site.json")
    assert numbers(model.predict(READINGS, site)) == approx(EXPECTED["site"], abs=0.001)
    assert (site.label.name, str(site.label.date)) == ("Columns", "2026-06-12")
    results = site.record.conventional
    assert results.characteristic_from_line.strength_mpa == approx(FROM_LINE, abs=0.005)
    assert [core.specimen.measured_mpa for core in site.cores.excluded] == [12]
    assert {(core.date, core.hammer_angle_deg) for core in site.used} == {("2026-06-09", 90)}


def test_the_site_values_that_a_device_stored(model, tmp_path):
    pytest.importorskip("onnx")
    from embedded import run_portable
    from pulsecrete_export.embedding.portable import portable_model

    (tmp_path / "model.onnx").write_bytes(portable_model(model.file))
    values = (STORED / "site-values.txt").read_text().removeprefix("site ").split(",")
    rows = list(zip(*(READINGS.get(name, [None] * 3) for name in model.input_names), strict=True))
    found = run_portable(tmp_path, rows, list(map(float, values)))
    assert found[:, :3].T.ravel() == approx(EXPECTED["site"], abs=0.001)


def test_the_plant():
    model = pulsecrete.load(STORED.with_name("v2") / "model.onnx")
    found = model.predict(EXPECTED["mixes"], model.load_site(STORED / "plant.json"))
    assert numbers(found) == approx(EXPECTED["plant"], abs=0.001)


def test_the_record(tmp_path):
    with Record(Path(shutil.copy(STORED / "record.db", tmp_path))) as record:
        (region,) = regions_of(record, 1)
        assert region.assessments[0].characteristic_mpa == approx(FROM_LINE, abs=0.005)
        cores = record.cores.of_project(1)
        assert [bool(core.withdrawal_reason) for core in cores] == 8 * [False] + [True]
        faults = [fault.code for each in record.readings.of_project(1) for fault in each.faults]
        assert faults == ["not_a_number"]
