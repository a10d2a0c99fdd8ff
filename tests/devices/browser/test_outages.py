"""The Survey page while the station is out of reach, has signed it out, or runs another record."""

import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from pulsecrete_devices.record.record import Record
from pulsecrete_devices.web.app import create_app


@pytest.fixture
def serve():
    """Puts another station on the same address, which it returns."""
    apps = []
    server = make_server("127.0.0.1", 0, lambda *call: apps[-1](*call), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def restart(path, secret=None):
        apps.append(create_app(path, secret))
        for earlier in apps[:-1]:
            earlier.config["STOPPING"].set()
        return f"http://127.0.0.1:{server.port}/"

    yield restart
    apps[-1].config["STOPPING"].set()
    server.shutdown()


def enter(phone, *locations):
    for location in locations:
        phone.type_reading(location, 70)
        phone.press("Next place")


def test_entry_goes_on_out_of_reach_and_is_sent_after_signing_in(
    device, serve, path, add, receipts
):
    add("A1", velocity_m_s=4200)
    phone = device("phone", serve(path, "first")).open("?secret=first")
    expect(phone.page.locator("#store")).to_be_enabled()
    phone.page.context.set_offline(True)
    enter(phone, "A2")
    phone.page.locator(".map a").click()
    expect(phone.page.locator("#link")).to_be_visible()
    enter(phone, "A3")
    phone.sees("2 places to send")
    serve(path, "second")
    phone.page.context.set_offline(False)
    expect(phone.page.locator("#pending")).to_contain_text("signed out")
    phone.open("?secret=second")
    expect(phone.confirmation).to_contain_text("Stored at A3")
    assert [receipt.location for receipt in receipts()] == ["A1", "A2", "A3"]


def test_a_pending_place_goes_into_no_other_record(device, serve, path, receipts, tmp_path):
    phone = device("phone", serve(path)).open()
    serve(tmp_path / "other.db")
    enter(phone, "A1")
    expect(phone.page.locator("#pending")).to_contain_text("another record")
    phone.page.reload()
    expect(phone.page.locator("#of-others")).to_contain_text("A1, 300 mm in 70 µs")
    phone.store("B1", 70)
    serve(path)
    phone.open()
    expect(phone.confirmation).to_contain_text("Stored at A1")
    assert [receipt.location for receipt in receipts()] == ["A1"]
    with Record(tmp_path / "other.db") as other:
        assert [each.place.location for each in other.readings.of_project(1)] == ["B1"]
