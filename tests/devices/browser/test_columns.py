"""The step that asks how to read a sheet, on each page that takes one."""

import openpyxl
import pytest
from playwright.sync_api import expect

import pulsecrete
from made_up import REPOSITORY

PLANT = REPOSITORY / "examples" / "plant"


@pytest.fixture(params=["phone", "laptop"])
def user(request, device):
    return device(request.param)


def answer(user, header, label):
    column = user.page.locator(".meaning", has=user.page.locator(f"label:text-is('{header}')"))
    column.locator("select").select_option(label=label)


def remembered(user):
    return user.page.locator(".remembered")


def test_score_asks_once_for_the_sheet_a_header_and_the_age(user, tmp_path):
    book = openpyxl.Workbook()
    for title in ("Trial", "Plant"):
        sheet = book.create_sheet(title)
        sheet.append(["cement", "water", "nca", "rca", "nfa", "Flyahs"])
        sheet.append([350, 175, 550, 500, 750, 40])
    book.remove(book.active)
    book.save(tmp_path / "mixes.xlsx")
    user.open("score").page.set_input_files("[type=file]", tmp_path / "mixes.xlsx")
    user.press("Score")
    user.choice(":sheet").select_option("Plant")
    user.press("Use these answers")
    user.look("score-question")
    answer(user, "Flyahs", "Fly ash (kg/m³)")
    user.fill({"Age at testing (days), for all rows": "2o"})
    user.press("Use these answers")
    expect(user.page.get_by_role("alert")).to_contain_text("'2o'")
    user.fill({"Age at testing (days), for all rows": 28})
    user.press("Use these answers")
    user.sees("Estimated 1 of 1 row")
    user.sees("1 sheet left out: Trial")
    expect(user.page.locator("main")).not_to_contain_text("--")

    (tmp_path / "more.csv").write_text("Flyahs,cement,water,nca,rca,nfa\n60,300,175,550,500,750\n")
    user.page.set_input_files("[type=file]", tmp_path / "more.csv")
    user.press("Score")
    expect(remembered(user)).to_have_count(1)
    user.look("score-remembered")
    answer(user, "Flyahs", "Ground blast-furnace slag (kg/m³)")
    user.press("Use these answers")
    expect(remembered(user)).to_have_count(0)
    with user.page.expect_download() as download:
        user.follow("Download more-scored.csv")
    mix = {"cement": 300, "water": 175, "nca": 550, "rca": 500, "nfa": 750, "slag": 60, "age": 28}
    strength = pulsecrete.load("rac").predict(mix).strength_mpa[0]
    assert f",{strength:.4f}," in download.value.path().read_text(encoding="utf-8-sig")


def test_import_asks_about_both_sheets_and_then_never_again(user, station, places, tmp_path):
    (tmp_path / "shots.csv").write_text("location,Zq\nA1,4.2\nA2,4.3\n")
    (tmp_path / "lab.csv").write_text("location,Xr\nA1,35\n")
    user.open("import").page.set_input_files("[name=survey]", tmp_path / "shots.csv")
    user.page.set_input_files("[name=cores]", tmp_path / "lab.csv")
    user.choice("basis").select_option("cube")
    user.press("Import")
    expect(user.page.locator("select[aria-invalid]")).to_have_count(2)
    user.look("import-question")
    answer(user, "Zq", "Pulse velocity (km/s)")
    answer(user, "Xr", "Measured strength (MPa)")
    user.press("Check the columns first")
    expect(user.page.locator("select[aria-invalid]")).to_have_count(0)
    assert places() == []
    user.press("Import")
    user.sees("Stored 2 readings and 1 core")

    (tmp_path / "later.csv").write_text("location,Zq\nB1,3.9\n")
    user.page.set_input_files("[name=survey]", tmp_path / "later.csv")
    user.press("Import")
    user.sees("Stored 1 reading")
    expect(remembered(user)).to_have_count(1)
    user.look("import-remembered")
    answer(user, "Zq", "Pulse velocity (m/s)")
    user.press("Remember for next time")
    user.sees("Nothing was stored")
    assert len(places()) == 3
    assert station.record.answers.recall("upv", ["location", "Zq"]).renames == {
        "Zq": "velocity (m/s)"
    }


def test_design_asks_about_batches_and_materials_and_keeps_an_edit(user, tmp_path):
    for name, own, odd in (("batches", "cement", "Zq"), ("materials", "density_kg_m3", "Xr")):
        (tmp_path / f"{name}.csv").write_text((PLANT / f"{name}.csv").read_text().replace(own, odd))

    def start():
        user.open("mix/design")
        for name in ("batches", "materials"):
            user.page.set_input_files(f"[name={name}]", tmp_path / f"{name}.csv")
        user.choice("basis").select_option("cube")
        user.choice("class").select_option("C30/37")
        user.press("Design")

    start()
    user.look("design-question")
    answer(user, "Zq", "Cement (kg/m³)")
    answer(user, "Xr", "Particle density (kg/m³)")
    user.press("Design")
    user.sees("Calibrated with 8 of your plant")
    start()
    expect(remembered(user)).to_have_count(2)
    user.look("design-remembered")
    user.fill({"Cement, price per tonne": 150})
    with user.page.expect_navigation():
        user.press("Design")
    expect(user.field("Cement, price per tonne")).to_have_value("150")
