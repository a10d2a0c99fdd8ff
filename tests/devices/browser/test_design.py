"""Designing a mix on the Mix page."""

import csv

from playwright.sync_api import expect

import pulsecrete
from made_up import MIX, REPOSITORY
from pulsecrete.structures.voices import LABELS
from pulsecrete_devices.web.rendering import caption

PLANT = REPOSITORY / "examples" / "plant"


def test_from_materials_through_batches_to_a_mix(laptop, cli, tmp_path):
    laptop.open("mix").follow("Design a mix")
    laptop.page.set_input_files("[name=materials]", PLANT / "materials.csv")
    laptop.choice("class").select_option("C30/37")
    laptop.choice("minimise").select_option("co2")
    laptop.fill({"Recycled share, at least": "0,5", "Recycled share, at most": "50%"})
    laptop.press("Design")
    laptop.sees("Trial batches that would teach the most")
    expect(laptop.field("Cement, price per tonne")).to_have_value("135")
    laptop.look("design-without-batches")

    laptop.page.set_input_files("[name=batches]", PLANT / "batches.csv")
    laptop.press("Design")
    expect(laptop.page.get_by_role("alert")).to_contain_text("cube")
    laptop.choice("basis").select_option("cube")
    laptop.press("Design")
    laptop.sees("Calibrated with 8 of your plant")
    expect(laptop.page.locator(".plot")).to_have_count(3)
    laptop.look("design")
    laptop.size = "phone"
    laptop.page.set_viewport_size({"width": 390, "height": 800})
    laptop.look("design")

    with laptop.page.expect_download() as download:
        laptop.follow("Download mixes.csv")
    site = tmp_path / "plant.json"
    cli("calibrate", "rac", PLANT / "batches.csv", "--basis", "cube", "--out", site)
    asked = ("--class", "C30/37", "--minimise", "co2", "recycled_share=0.5", "--site", site)
    by_command = cli("design", "rac", "--materials", PLANT / "materials.csv", *asked).rows
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == by_command
    laptop.sees(f"{float(by_command[0]['cement']):.1f}")


def test_a_phone_designs_from_typed_materials(phone):
    phone.open("mix/design")
    typed = {"Cement": (3150, 120), "Effective water": (1000, 2)}
    typed |= {"Natural coarse aggregate": (2650, "1o"), "Natural fine aggregate": (2600, 15)}
    for material, (density, price) in typed.items():
        phone.fill(
            {f"{material}, particle density": density, f"{material}, price per tonne": price}
        )
    phone.fill({"Strength (MPa)": 25})
    phone.press("Design")
    expect(phone.page.get_by_role("alert")).to_contain_text("'1o'")
    phone.page.locator("[aria-invalid]").fill("18")
    phone.press("Design")
    expect(phone.page.locator(".mixes").first).to_contain_text("lowest cost")
    phone.look("design")


def test_the_replacement_curve_passes_through_the_mix_as_entered(laptop):
    laptop.open("mix").fill({f"{caption(LABELS[name])}, A": cell for name, cell in MIX.items()})
    laptop.choice("against").select_option("recycled_share")
    laptop.press("Estimate")
    laptop.sees(f"{pulsecrete.load('rac').predict(MIX).strength_mpa[0]:.1f} MPa")
    point, line = laptop.page.locator(".plot circle"), laptop.page.locator(".plot polyline")
    centre = f"{point.get_attribute('cx')},{point.get_attribute('cy')}"
    assert centre in line.get_attribute("points").split()
    laptop.look("replacement")
