"""Mix, Score, Crack and Import."""

from playwright.sync_api import expect

import pulsecrete
from made_up import MIX
from pulsecrete.structures.voices import LABELS
from pulsecrete_devices.web.rendering import caption

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const name in files) dataTransfer.items.add(new File([files[name]], name));
    document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def test_mixes_are_read_as_typed_and_outlast_a_change_of_model(phone):
    typed = MIX | {"water": "175,0", "nca": "1.080", "rca": 0}
    phone.open("mix").fill({f"{caption(LABELS[name])}, A": cell for name, cell in typed.items()})
    phone.fill({"Fly ash (kg/m³), A": 60, "Fly ash (kg/m³), B": " ", "Cement (kg/m³), B": 400})
    phone.choice("model").select_option("upv")
    phone.sees("Transducer arrangement")
    phone.choice("model").select_option("rac")
    meant = MIX | {"water": 175, "nca": 1080, "rca": 0, "fly_ash": 60}
    expected = pulsecrete.load("rac").predict(meant | {"cement": [MIX["cement"], 400]})
    for strength in expected.strength_mpa:
        phone.sees(f"{strength:.1f} MPa")
    expect(phone.page.locator(".plot circle")).to_have_count(2)
    expect(phone.page.locator(".plot")).to_contain_text("Age at testing (days)")
    expect(phone.page.locator(".drivers rect[width='50.0%']")).to_have_count(1)
    phone.look("mix")


def test_several_dropped_files_are_all_scored(laptop):
    files = {
        "a.csv": "location,velocity_m_s\nA1,4200\nA2,1500\nA3,5700\n",
        "b.csv": "location;path_mm;time_us\nB1;1.080;250\n",
    }
    laptop.open("score").page.evaluate(DROP, files)
    laptop.sees("1 possible defect: line 3")
    laptop.sees("extrapolated row")
    laptop.sees("Choose the decimal mark")
    laptop.look("score")
    laptop.choice(":decimal").select_option(",")
    laptop.press("Use these answers")
    expect(laptop.page.get_by_role("link", name="Download")).to_have_count(2)


def test_a_file_that_is_too_large_is_refused_before_it_is_sent(laptop):
    laptop.open("score").page.evaluate(f"({DROP})({{'big.csv': 'x'.repeat(20_000_001)}})")
    laptop.sees("The limit is 20 MB")


def test_a_crack_names_its_slip_and_keeps_to_its_project(phone, station):
    phone.open("crack")
    station.open_project("Another")
    phone.fill({"Distance x (mm)": 150, "Time at x (µs)": "9o", "Time at 2x (µs)": 158.11})
    phone.press("Work it out")
    expect(phone.page.locator(".problem")).to_contain_text("Time at x is '9o'")
    phone.fill({"Time at x (µs)": 90.14})
    phone.press("Work it out")
    phone.sees("100 mm deep")
    expect(phone.page.locator(".brand")).to_contain_text("Survey")
    phone.look("crack")


def test_a_refused_import_keeps_its_files_and_its_project(phone, station, tmp_path):
    (tmp_path / "shots.csv").write_text("location,velocity_m_s\nA1,4200\n")
    (tmp_path / "lab.csv").write_text("location,measured_mpa\nA1,35\n")
    phone.open("import")
    station.open_project("Another")
    phone.page.set_input_files("[name=survey]", tmp_path / "shots.csv")
    phone.page.set_input_files("[name=cores]", tmp_path / "lab.csv")
    phone.press("Import")
    phone.sees("Nothing was stored")
    phone.look("import")
    phone.choice("basis").select_option("cube")
    phone.press("Import")
    phone.sees("Stored 1 reading and 1 core")
    assert len(station.record.cores.of_project(1)) == 1
