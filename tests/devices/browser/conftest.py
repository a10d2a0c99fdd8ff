"""The station in Chromium. Screenshots land in each test's temporary folder."""

import os
import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from benchmarks.browser import chromium, find_chromium
from pulsecrete_devices.web.app import create_app

SIZES = {"phone": {"width": 390, "height": 800}, "laptop": {"width": 1366, "height": 800}}
expect.set_options(timeout=20_000)


class Device:
    """One person's browser, with storage of its own."""

    def __init__(self, browser, address, size, folder):
        self.address, self.size, self._folder = address, size, folder
        self.page = browser.new_context(viewport=SIZES[size], has_touch=size == "phone").new_page()
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", self._note_foreign)
        self.confirmation = self.page.locator("output")
        self._held = []

    def _note_foreign(self, request):
        if not request.url.startswith((self.address, "data:")):
            self.faults.append(request.url)

    def open(self, path=""):
        self.page.goto(self.address + path)
        return self

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true").first

    def choice(self, name):
        return self.page.locator(f"select[name$='{name}']:visible").first

    def fill(self, texts):
        for label, text in texts.items():
            self.field(label).fill(str(text))

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def unfold(self, words):
        self.page.locator("summary", has_text=words).first.click()

    def type_reading(self, location, time, path=300):
        self.fill({"Location": location, "Path (mm)": path, "Time 1 (µs)": time})

    def store(self, location, time, path=300):
        self.type_reading(location, time, path)
        self.press("Next place")
        expect(self.confirmation).to_contain_text(f"Stored at {location}")

    def sees(self, words):
        expect(self.page.locator("body")).to_contain_text(words)

    def slow_down(self, latency_ms):
        session = self.page.context.new_cdp_session(self.page)
        session.send("Network.enable")
        speeds = {"downloadThroughput": 200_000, "uploadThroughput": 50_000}
        conditions = {"offline": False, "latency": latency_ms, **speeds}
        session.send("Network.emulateNetworkConditions", conditions)

    def hold_readings(self):
        """A link so slow that no reading arrives until `release`."""
        self.page.route("**/readings?*", lambda route: self._held.append(route))

    def release(self):
        self.page.route("**/readings?*", lambda route: route.continue_())
        for route in self._held:
            route.continue_()

    def look(self, name):
        """Keep a picture, and check that nothing runs off the screen."""
        self.page.screenshot(path=self._folder / f"{self.size}-{name}.png", full_page=True)
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= SIZES[self.size]["width"], name
        for table in self.page.locator(".scroll:has(.tight)").all():
            assert table.evaluate("e => e.scrollWidth <= e.clientWidth"), name


@pytest.fixture(scope="module")
def browser():
    if not os.environ.get("CI") and not find_chromium():
        pytest.skip("needs Chromium on PATH, or Playwright's own with CI=1")
    with chromium() as launched:
        yield launched


@pytest.fixture
def address(station, path):
    """A server in this process, which starts quicker than the command."""
    app = create_app(path)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield f"http://127.0.0.1:{server.port}/"
    app.config["STOPPING"].set()
    server.shutdown()


@pytest.fixture
def device(browser, address, tmp_path):
    made = []

    def make(size, at=address):
        made.append(Device(browser, at, size, tmp_path))
        return made[-1]

    yield make
    for each in made:
        each.page.context.close()
    assert [fault for each in made for fault in each.faults] == []


@pytest.fixture
def phone(device):
    return device("phone")


@pytest.fixture
def laptop(device):
    return device("laptop")
