"""The card of one place, as the station reads it."""

import re

import pytest

from made_up import REPOSITORY
from pulsecrete_devices.record.projects import Settings
from pulsecrete_devices.station.corrections import correct_reading, withdraw_reading

PULSES = {"location": "A1", "path_mm": "300", "time_us": "70", "time_2": "75", "time_3": "76"}
IMPACTS = {f"R{n}": str(r) for n, r in enumerate([34, 34, 34, 35, 35, 35, 36, 38, 39, 40], 1)}


@pytest.fixture
def send(client):
    return lambda card: client.post("/readings", data=card, headers={"Accept": "application/json"})


@pytest.mark.parametrize(("code", "rebound"), [(Settings().code, 35), ("aci", 36)])
def test_the_card_shows_what_is_then_stored(code, rebound, client, send, station, places):
    with station.record.changing():
        station.record.projects.set_up(1, Settings(code=code))
    shown = client.post("/readings/check", data=PULSES | IMPACTS).json
    assert (shown["velocity"], shown["rebound"], places()) == ("4000 m/s", str(rebound), [])
    send(PULSES | IMPACTS)
    (place,) = places()
    assert (place["velocity_m_s"], place["rebound"]) == pytest.approx((4000, rebound))


def test_a_rebound_number_outlasts_the_shots_and_stays_at_its_place(send, station, places):
    send(PULSES | IMPACTS)
    send(PULSES | IMPACTS | {"location": "A2"})
    for reading_id in (1, 2, 3):
        withdraw_reading(station, reading_id, "poor contact")
    assert [place["rebound"] for place in places()] == [35, 35]


@pytest.mark.parametrize(
    ("slip", "field"),
    [
        ({"time_2": "7.5"}, "time_2"),
        ({"time_3": "760"}, "time_3"),
        ({"path_mm": ""}, "path_mm"),
        ({"R4": "3"}, "R4"),
        ({"R9": "", "R10": ""}, "R8"),
        ({"rebound": "35"}, "rebound"),
        ({"age_days": "old"}, "age_days"),
    ],
)
def test_a_slip_names_its_field_and_stores_nothing(slip, field, client, send, receipts):
    card = PULSES | IMPACTS | slip
    assert client.post("/readings/check", data=card).json["slips"] == [field]
    assert send(card).json["field"] == field
    assert receipts() == []


def test_a_corrected_shot_does_not_become_the_latest(client, send, station):
    for location in ("A1", "A2"):
        send(PULSES | {"location": location})
    correct_reading(station, 1, {"path_mm": "300", "time_us": "74"}, "misread")
    assert re.findall(r"/locations/(\d)", client.get("/parts/latest").text) == ["2", "1"]


def test_a_model_that_needs_a_pulse_keeps_the_rebound_number(send, station, places):
    station.use_model(str(REPOSITORY / "tests/formats/v1/model.onnx"))
    assert send(PULSES | IMPACTS).status_code == 200
    assert [place["rebound"] for place in places()] == [35]
