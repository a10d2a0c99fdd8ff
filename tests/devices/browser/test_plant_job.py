"""A technical manager's job, from the plant's own workbook to a printed mix and back to it."""

import csv
import datetime
import re
import threading

import numpy as np
import openpyxl
from playwright.sync_api import expect
from werkzeug.serving import make_server

import pulsecrete
from pulsecrete_devices.web.app import create_app
from worded import NoteWith, codes_in, notes_in

HEADERS = ["Ticket", "Date", "CEM I (kg)", "GGBS", "Free water (l/m3)", "Gravel", "RCA"]
HEADERS += ["Sand", "SP", "28 day (MPa)"]
INPUTS = ("cement", "slag", "water", "nca", "rca", "nfa", "superplasticizer")
MATERIALS = [
    ["Material", "Product", "Density (kg/m3)", "Price (EUR/t)", "CO2 (kg/t)"],
    ["Cement", "Greystone 52.5 N", 3120, 135, 840],
    ["GGBS", "Ironside slag", 2890, 110, 85],
    ["Water", "Mains", 1000, 2, 0.3],
    ["Gravel", "Hill Pit 4/20", 2670, 19, 7],
    ["RCA", "Yard crushed 4/20", 2420, 11, 4],
    ["Sand", "River 0/4", 2630, 17, 5],
    ["Superplasticizer", "Flow 300", 1070, 1500, 1700],
]
BATCHES, WEAKER_FROM, SLIP = 60, 40, 12


def write_workbook(path):
    """A made-up plant whose level falls by 15%, with one result typed at half its value."""
    random = np.random.default_rng(0)
    lows, highs = (200, 0, 165, 500, 100, 740, 1.5), (340, 140, 182, 800, 450, 820, 3)
    mixes = random.uniform(lows, highs, (BATCHES, len(INPUTS))).round(1)
    mixes[:, 3] = 1010 - mixes[:, 4]
    columns = dict(zip(INPUTS, mixes.T, strict=True)) | {"age_days": 28}
    strengths = 1.35 * pulsecrete.load("rac").predict(columns).strength_mpa
    strengths *= random.uniform(0.95, 1.05, BATCHES)
    strengths[WEAKER_FROM:] *= 0.85
    strengths[SLIP] /= 2
    book = openpyxl.Workbook()
    book.active.title = "Cubes"
    book.active.append(HEADERS)
    for row, (mix, strength) in enumerate(zip(mixes.tolist(), strengths.tolist(), strict=True)):
        day = datetime.date(2026, 1, 5) + datetime.timedelta(4 * row)
        book.active.append([f"T{4100 + row}", day, *mix, round(strength, 1)])
    sheet = book.create_sheet("Materials")
    for row in MATERIALS:
        sheet.append(row)
    book.save(path)
    return round(float(strengths[SLIP]), 1)


def test_from_a_workbook_to_a_printed_mix_and_to_it_again(laptop, device, path, tmp_path):
    book, page = tmp_path / "works.xlsx", laptop.page
    slip_mpa = write_workbook(book)
    laptop.open("mix/design").fill({"Name of the plant": "North works"})
    for name in ("batches", "materials"):
        page.set_input_files(f"[name={name}]", book)
    laptop.choice("basis").select_option("cube")
    laptop.press("Only save the plant")
    page.locator("select[aria-invalid]").select_option(label="Cement (kg/m³)")
    laptop.press("Use these answers")
    laptop.sees("Saved.")
    laptop.look("plant")
    expect(page.locator(".history circle")).to_have_count(BATCHES)
    expect(page.locator(".history .outlier")).to_have_count(1)
    said = page.locator("#plant").inner_text()
    ticket = f"batch T{4100 + SLIP} (line {SLIP + 2}) at 28 days"
    assert NoteWith("outlying_result", result=ticket, measured_mpa=slip_mpa) in notes_in(said)

    cubes = openpyxl.load_workbook(book)
    cubes["Cubes"].cell(SLIP + 2, len(HEADERS)).value = 2 * slip_mpa
    cubes.save(book)
    page.set_input_files("[name=batches]", book)
    laptop.choice("class").select_option("C25/30")
    page.fill("[name=exposure]", "xc2")
    laptop.press("Design")
    best = page.locator(".mixes tr", has_text="Estimate (MPa)").first.locator("td").first
    estimate = best.inner_text()
    expect(page.locator(".history .outlier")).to_have_count(0)
    assert "level_changed" in codes_in(page.locator("#results").inner_text())
    laptop.look("designed")
    laptop.follow("Print")
    laptop.sees("Greystone 52.5 N")
    expect(page.locator("dt:text-is('Exposure') + dd")).to_have_text("XC2")
    printed = page.locator("body").inner_text()
    laptop.look("printed")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(path=tmp_path / "mix.pdf"))) == 1

    laptop.follow("Back to the design")
    laptop.follow("Vary")
    expect(page.locator(".figures dd")).to_contain_text(f"{estimate} MPa")
    expect(page.locator(".calibrated-with")).to_contain_text("North works")
    laptop.look("varied")
    laptop.follow("Score")
    header = ",".join(["CEM I", *HEADERS[3:-1], "age"])
    (tmp_path / "next.csv").write_text(f"{header}\n300,60,175,700,310,780,2,28")
    page.set_input_files("[type=file]", tmp_path / "next.csv")
    laptop.press("Score")
    with page.expect_download() as download:
        laptop.follow("Download next-scored.csv")
    (row,) = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert (row["status"], row["cores"]) == ("calibrated", str(BATCHES))
    laptop.look("scored")

    restarted = make_server("127.0.0.1", 0, create_app(path), threaded=True)
    threading.Thread(target=restarted.serve_forever, args=(0.01,), daemon=True).start()
    phone = device("phone", f"http://127.0.0.1:{restarted.port}/").open("mix/design")
    phone.unfold("7 materials")
    expect(phone.field("Cement, your name for it")).to_have_value("Greystone 52.5 N")
    phone.follow("1. C25/30 XC2")
    phone.look("found-again")
    phone.follow("Print")
    expect(phone.page.locator("body")).to_have_text(printed, use_inner_text=True)
    phone.follow("Back to the design")
    phone.press("Design")
    expect(phone.page.locator(".calibrated-with")).to_be_visible()
    expect(phone.page.locator("#designs tbody tr")).to_have_count(1)
    restarted.shutdown()
