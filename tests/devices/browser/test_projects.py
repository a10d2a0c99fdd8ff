"""Two people, each in a browser of their own, and the names of things."""

from pathlib import Path

from playwright.sync_api import expect

SAVE = "Save details and results"


def start_project(device, name):
    device.open("projects").fill({"Name of the new project": name})
    device.press("Start it")
    expect(device.page.locator("#store")).to_be_enabled()


def test_a_page_stays_with_its_project_while_another_is_opened(laptop, phone, station, add):
    add("Old", velocity_m_s=4200)
    laptop.open("project")
    start_project(phone, "Bridge")
    phone.store("New", 70)

    laptop.fill({"Client": "Of the survey"})
    laptop.press(SAVE)
    laptop.sees("Saved.")
    with laptop.page.expect_download() as download:
        laptop.follow("readings as csv")
    exported = Path(download.value.path()).read_text()
    assert download.value.suggested_filename == "Survey readings.csv"
    assert "Old" in exported
    assert "New" not in exported
    laptop.follow("Survey")
    laptop.store("Later", 71)
    laptop.sees("Instruments send theirs to Bridge")

    record = station.record
    assert record.projects.get(1).details["client"] == "Of the survey"
    assert record.projects.get(2).details == {}
    assert [each.place.location for each in record.readings.of_project(1)] == ["Old", "Later"]


def test_two_people_edit_the_details_and_lose_nothing(laptop, phone, station):
    long_text = "Wet. " * 200 + "End."
    for device in (laptop, phone):
        device.open("project")
    phone.fill({"Client": "Hers", "Operator": long_text})
    phone.press(SAVE)
    phone.sees("Saved.")
    laptop.fill({"Client": "His", "Site and structure": "A wall"})
    laptop.choice("unit").select_option("psi")
    laptop.press(SAVE)
    expect(laptop.page.locator(".problem")).to_contain_text("changed this to 'Hers'")
    laptop.press(SAVE)
    laptop.sees("Saved.")
    project = station.project()
    assert project.details["client"] == "His"
    assert project.details["operator"] == long_text
    assert project.details["site"] == "A wall"
    assert project.settings.presentation.unit == "psi"


def test_projects_are_listed_found_in_any_case_merged_and_removed(laptop, station):
    for name in ("Bridge 7", "bridge  7", "Brdige 7"):
        start_project(laptop, name)
    laptop.store("A1", 70)
    laptop.open("projects").fill({"Name of this project": "Bridge 7"})
    laptop.press("Rename")
    laptop.press("Merge them")
    laptop.sees("Bridge 7 1 place")
    laptop.open("projects?project=1").press("Remove")
    laptop.sees("Saved.")
    assert [each.name for each in station.record.listings.projects()] == ["Bridge 7"]


def test_a_region_that_is_renamed_elsewhere_takes_the_next_reading(laptop, phone, add):
    add("A1", velocity_m_s=4200, region="Dek")
    phone.open()
    laptop.open("regions").fill({"Name of the region": "Deck"})
    laptop.press("Rename")
    expect(phone.field("Region")).to_have_value("Deck")
    phone.store("A2", 70)
    expect(phone.confirmation).to_contain_text("A2, Deck")
