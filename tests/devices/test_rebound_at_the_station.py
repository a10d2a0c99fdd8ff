"""Rebound numbers on the page and on instruments' lines, and records of a released model."""

import pytest

import pulsecrete
from made_up import REPOSITORY
from pulsecrete.core.modelfile.shipped import RELEASED
from pulsecrete_devices.instruments.profile import Profile

UPV = pulsecrete.load("upv")
OLDER = REPOSITORY / "tests/formats/v1/model.onnx"
EXPECTED = UPV.predict({"velocity_m_s": 4000, "rebound": 36}).strength_mpa[0]
SHOT = {"location": "A1", "path_mm": "300", "time_us": "75"}


def test_the_page_takes_and_shows_a_rebound_number(client, places):
    page = client.post("/readings", data=SHOT | {"rebound": "36"}).text
    (place,) = places()
    assert place["strength_mpa"] == pytest.approx(EXPECTED)
    assert "m/s, rebound 36" in page
    assert "<dt>Rebound number</dt><dd>36</dd>" in client.get(f"/locations/{place['id']}").text


def test_a_rebound_number_is_not_kept_for_the_next_place(client):
    page = client.post("/readings", data=SHOT | {"rebound": "36"}).text
    assert 'name="rebound" value=""' in page


@pytest.mark.parametrize(
    "hammer", [{"rebound": 36}, {f"R{number}": 31 + number for number in range(1, 10)}]
)
def test_an_instruments_line_may_hold_a_number_or_its_impacts(hammer, station, places):
    cells = SHOT | hammer
    line = ",".join(map(str, cells.values())).encode()
    station.add_readings([Profile(fields=tuple(cells)).parse(line, station.form())], "test")
    assert places()[0]["strength_mpa"] == pytest.approx(EXPECTED)


@pytest.fixture
def report(station, add, path, cli, tmp_path):
    """Of a record whose model is not the shipped one."""
    add(velocity_m_s=4000, rebound=36)
    station.use_model(str(OLDER))
    return lambda: cli("report", "--record", path, "--out", tmp_path / "readings.csv")


def test_a_record_of_another_model_keeps_it(report, station):
    assert "refitted" not in report().err
    assert station.model().metadata.checksum != UPV.metadata.checksum


def test_a_record_of_a_released_model_is_refitted_once(report, station, monkeypatch):
    monkeypatch.setitem(RELEASED, pulsecrete.load(OLDER).metadata.checksum, "upv-convgru")
    assert "refitted" in report().codes
    assert station.model().metadata.recipe == "tuned-convgru"
    station.use_model(str(OLDER))
    assert "refitted" not in report().err
