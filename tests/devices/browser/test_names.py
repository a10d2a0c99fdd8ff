"""Earlier names, archived projects, cores that come back, and calibrations that would be lost."""

from playwright.sync_api import expect

from pulsecrete_devices.station import renaming
from pulsecrete_devices.station.project_form import save_project

CORE = {"measured_mpa": 35, "core_length_mm": 200, "core_diameter_mm": 100}


def test_an_earlier_name_leads_to_its_region_until_it_is_freed(phone, add, station):
    add("A1", velocity_m_s=4200, region="Dek")
    renaming.rename_region(station, 1, "Deck")
    add("A2", velocity_m_s=4250, region="Dek")
    phone.open("regions").sees("Deck 2 places")
    phone.look("earlier-name")
    phone.press("Free the name Dek")
    phone.sees("Saved.")
    add("A3", velocity_m_s=4250, region="Dek")
    phone.open("regions").sees("Dek 1 place")


def test_a_regions_list_has_its_own_places_alone(phone, add):
    add("B1", velocity_m_s=4200, region="Deck 2")
    add("A1", velocity_m_s=4200, region="Deck")
    phone.open("locations?region=Deck")
    expect(phone.page.locator("tbody tr")).to_have_count(1)
    phone.look("places-of-a-region")


def test_a_core_is_confirmed_withdrawn_and_put_back(phone, add):
    add("A1", velocity_m_s=4200)
    phone.open("locations/1")
    for name, value in CORE.items():
        phone.page.locator(f"#core [name={name}]").fill(str(value))
    phone.press("Add the core")
    phone.sees("The core at A1 is stored.")
    phone.open("locations/1").unfold("35 MPa")
    phone.page.locator("#core [name=reason]").fill("wrong place")
    phone.press("Withdraw this core")
    phone.sees("screening, 0 cores")
    phone.look("withdrawn-core")
    phone.press("Put it back")
    phone.sees("calibrated, 1 core")


def test_a_project_with_readings_is_archived_and_brought_back(phone, add, station):
    add("A1", velocity_m_s=4200)
    station.open_project("Next job")
    phone.open("projects?project=1").press("Archive this project")
    expect(phone.page.locator("tbody tr")).to_have_count(1)
    phone.look("archived")
    phone.press("Bring it back")
    expect(phone.page.locator("tbody tr")).to_have_count(2)


def test_a_setting_that_would_remove_a_calibration_asks_first(phone, add, station, places):
    save_project(station, {"code": "aci"}, {})
    station.add_core(add("A1", velocity_m_s=4200)["id"], CORE | {"core_length_mm": 150})
    phone.open("project").choice("code").select_option("en13791")
    phone.press("Save details and results")
    phone.look("calibration-warning")
    assert places()[0]["status"] == "calibrated"
    phone.press("Go ahead, and lose the calibration")
    phone.sees("Saved.")
    assert places()[0]["status"] == "screening"
