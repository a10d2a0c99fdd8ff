"""A whole survey in a real browser. The screenshots land in the test's temporary folder."""

import os
import sys

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, find_chromium
from made_up import MIX, REPOSITORY

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and (not find_chromium() or sys.platform == "win32"),
    reason="needs Chromium on PATH, and a pseudo-terminal",
)
SIZES = {"phone": {"width": 390, "height": 800}, "laptop": {"width": 1366, "height": 800}}


@pytest.mark.parametrize("size", SIZES)
def test_from_the_simulated_instrument_to_the_report(size, start, path, tmp_path):
    address = start("serve", "--record", path, "--port", 0).stderr.readline().split()[-1]
    instrument = start("instrument", "--pty", "--interval", 0.01)
    port = instrument.stderr.readline().split()[-1]
    start(
        "listen", "upv", "region=North wall", "--record", path, "--serial", port
    ).stderr.readline()

    with chromium() as browser:
        page, faults = browser.new_page(viewport=SIZES[size]), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))

        def look(name):
            assert page.evaluate("document.documentElement.scrollWidth") <= SIZES[size]["width"], (
                name
            )
            tables = page.locator(".scroll:has(.tight)").all()
            assert all(t.evaluate("e => e.scrollWidth <= e.clientWidth") for t in tables), name
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

        def fill_by_keyboard(*texts):
            for text, key in zip(texts, ["Tab"] * (len(texts) - 1) + ["Enter"], strict=True):
                page.keyboard.type(text)
                page.keyboard.press(key)

        page.goto(address)
        expect(page.get_by_text("No readings yet")).to_be_visible()
        print(file=instrument.stdin, flush=True)
        expect(page.locator(".map a")).to_have_count(40, timeout=20_000)
        expect(page.locator(".map a.defect")).to_contain_text("D6")
        expect(page.get_by_text("Screening only.")).to_be_visible()
        look("screening")

        expect(page.get_by_label("Region", exact=True)).to_have_value("North wall")
        page.get_by_text("Position, concrete").click()
        page.get_by_label("Steel nearby").select_option("no")
        page.get_by_label("Location", exact=True).focus()
        fill_by_keyboard("F1", "300", "70,4")
        expect(page.locator("output")).to_have_text("Stored at F1, North wall: a new location.")
        expect(page.locator("#latest h2")).to_contain_text("F1 4261 m/s")
        page.keyboard.type("F2")
        expect(page.get_by_label("Steel nearby")).to_have_value("")

        for _ in range(8):
            page.goto(f"{address}?region=1-0")
            link = page.locator("#suggested a").first
            velocity = float(link.inner_text().split()[-2])
            link.press("Enter")
            page.get_by_label("Strength (MPa)").focus()
            fill_by_keyboard(f"{(velocity - 2000) / 65 + velocity % 3:.1f}", "200", "100")
            expect(page.locator(".curve.calibrated polygon")).to_be_visible()
        expect(
            page.get_by_text("No characteristic strength: possible defect at D6")
        ).to_be_visible()
        page.locator(".map a.defect").press("Enter")
        page.get_by_label("Reason to exclude").fill("Void at a tie hole, repaired")
        look("location")
        page.get_by_role("button", name="Exclude it").click()
        page.get_by_text("Back to the map").click()
        expect(page.get_by_text("characteristic in-situ strength, as a 2:1 core")).to_be_visible()
        look("calibrated")

        page.get_by_role("link", name="Mix").click()
        for name, value in MIX.items():
            page.get_by_label(f"{name}, A", exact=True).fill(str(value))
        page.get_by_label("water, B").fill("155")
        page.keyboard.press("Enter")
        expect(page.get_by_text("What drives B")).to_be_visible()
        look("mix")

        page.get_by_role("link", name="Score").click()
        page.locator("[type=file]").set_input_files(REPOSITORY / "examples" / "survey.csv")
        page.get_by_role("button", name="Score it").click()
        expect(page.get_by_text("Scored 5 of 6 rows")).to_be_visible()
        look("score")

        page.get_by_role("link", name="Project").click()
        page.get_by_label("Site and structure").fill("A simulated wall")
        page.get_by_role("button", name="Save the details").click()
        look("project")
        page.get_by_role("link", name="Report").click()
        for words in ("A simulated wall", "site line", "Fingerprint", "Signature"):
            expect(page.locator("body")).to_contain_text(words)
        look("report")
        page.evaluate("() => { window.print = () => { window.printed = true } }")
        page.get_by_role("button", name="Print").click()
        assert page.evaluate("window.printed")
        assert page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True).startswith(b"%PDF")
    assert not faults
