"""A whole survey, with mistakes, on the real commands."""

import sys

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def enter_core(crew, strength):
    sizes = {"Core length (mm)": 200, "Core diameter (mm)": 100}
    crew.fill({"Measured strength (MPa)": strength, **sizes})
    crew.page.keyboard.press("Enter")


@pytest.mark.parametrize("size", ["phone", "laptop"])
def test_from_the_simulated_instrument_to_the_report(size, device, start, path, tmp_path):
    address = start("serve", "--record", path, "--port", 0).stderr.readline().split()[-1]
    instrument = start("instrument", "--pty", "--interval", 0.01)
    port = instrument.stderr.readline().split()[-1]
    listener = start("listen", "upv", "region=North wall", "--record", path, "--serial", port)
    listener.stderr.readline()

    crew = device(size, address).open()
    page = crew.page
    crew.sees("No readings yet")
    print(file=instrument.stdin, flush=True)
    expect(page.locator(".map a")).to_have_count(40)
    expect(page.locator(".map a.defect")).to_contain_text("D6")
    expect(crew.field("Region")).to_have_value("North wall")
    crew.type_reading("F1", "7o,4")
    crew.press("Next place")
    crew.sees("Not stored")
    crew.look("screening")
    crew.store("F1", "74")
    page.locator("#latest a", has_text="F1").click()
    crew.unfold("No. 41")
    crew.fill({"Transit time (µs)": "70,4", "Why it is wrong": "a digit is missing"})
    crew.look("correction")
    crew.press("Correct it")
    crew.sees("No. 42: 4261 m/s")
    crew.follow("Back to the map")

    suggested = page.locator("#suggested a")
    expect(suggested).to_have_count(3)
    for entered in range(8):
        first, *others = suggested.all_inner_texts()
        velocity = float(first.split()[-2])
        suggested.first.click()
        if not entered:
            enter_core(crew, "3o")
            expect(page.locator(".problem")).to_contain_text("Measured strength is '3o'")
            crew.look("core")
        enter_core(crew, f"{(velocity - 2000) / 65 + velocity % 3:.1f}")
        expect(page.locator("#calibration tbody tr")).to_have_count(entered + 1)
        if others:
            expect(suggested).to_have_text(others)
    crew.sees("No characteristic strength: possible defect at D6")
    page.locator(".map a.defect").click()
    crew.fill({"Reason to exclude this place": "Void at a tie hole, repaired"})
    crew.press("Exclude it")
    crew.sees("Saved.")
    crew.follow("Back to the map")
    crew.sees("characteristic in-situ strength, as a 2:1 core")
    crew.look("calibrated")

    for name in ("locations", "regions", "projects", "project"):
        crew.open(name).look(name)
    crew.fill({"Site and structure": "A simulated wall"})
    crew.press("Save details and results")
    crew.sees("Saved.")
    crew.follow("Report")
    for words in (
        "A simulated wall",
        "site line",
        "Fingerprint",
        "Signature",
        "a digit is missing",
    ):
        crew.sees(words)
    crew.look("report")
    page.evaluate("() => { window.print = () => { window.printed = true } }")
    crew.press("Print")
    assert page.evaluate("window.printed")
    assert page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True).startswith(b"%PDF")
