"""Finding a place, and putting right what is wrong at it."""

from playwright.sync_api import expect

CORE = {"measured_mpa": 35, "core_length_mm": 200, "core_diameter_mm": 100}
WHY = "Why it is wrong"


def test_a_refused_correction_keeps_what_was_typed_and_the_good_reading(phone, add, receipts):
    add("A1", path_mm=300, time_us=70, region="Deck")
    phone.open("locations/1").unfold("No. 1")
    phone.fill({"Transit time (µs)": "7l.5", "Region": "Pier", WHY: "misread"})
    phone.press("Correct it")
    expect(phone.page.locator(".problem")).to_contain_text("Transit time is '7l.5'")
    expect(phone.field(WHY)).to_have_value("misread")
    assert len(receipts()) == 1

    phone.fill({"Transit time (µs)": "78", "Zero offset (µs)": 8, "Element": "Leg"})
    phone.choice("transmission").select_option("indirect")
    phone.press("Correct it")
    expect(phone.page.locator("h1")).to_have_text("A1 Leg, Pier")
    phone.sees("Estimate indirect")
    phone.sees("4286 m/s")
    phone.open("locations/1").sees("path length 300 mm, transit time 70 µs")


def test_a_cored_places_only_reading_stays_until_its_core_goes(phone, add, station):
    station.add_core(add("A1", velocity_m_s=4200)["id"], CORE)
    phone.open("locations/1").unfold("No. 1")
    phone.fill({WHY: "no couplant"})
    phone.press("Withdraw it")
    phone.sees("Site would lose its calibration")
    phone.sees("calibrated, 1 core")


def test_the_list_reaches_places_that_share_a_name_and_withdrawn_ones(phone, add):
    for number in range(1, 7):
        add("Top", velocity_m_s=4000 + number, element=f"Column {number}")
    expect(phone.open().page.locator(".map a")).to_have_count(6)
    phone.open("locations/5").unfold("No. 5")
    phone.fill({WHY: "wrong column"})
    phone.press("Withdraw it")
    phone.sees("Saved.")
    phone.follow("Places")
    phone.fill({"Location, element or region": "top 5"})
    phone.press("Search")
    expect(phone.page.locator("tbody tr")).to_have_count(1)
    phone.sees("withdrawn")
    phone.page.locator("tbody a").click()
    phone.press("Put it back")
    phone.sees("No. 7: 4005 m/s")


def test_an_excluded_place_looks_so_and_is_out_of_the_scale(phone, add, station):
    for name, velocity in (("A1", 3300), ("A2", 4200), ("A3", 4400)):
        add(name, velocity_m_s=velocity)
    station.exclude(1, "a repair")
    page = phone.open("?by=velocity_m_s").page
    expect(page.locator(".map a.excluded")).to_contain_text("A1")
    expect(page.locator("#map .key li").first).to_have_text("4200–4240")


def test_a_refusal_that_belongs_to_no_form_is_a_page(phone):
    phone.open("report")
    expect(phone.page.locator("h1")).to_have_text("This page cannot be shown")
