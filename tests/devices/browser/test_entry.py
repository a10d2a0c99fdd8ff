"""Entering places by hand."""

from playwright.sync_api import expect

TIME, OFFSET, AGE = "Time 1 (µs)", "Zero offset (µs)", "Age at testing (days)"
FOLD = "Instrument and concrete"


def test_a_place_takes_its_digits_and_one_tap_on_one_screen(phone, places):
    page = phone.open().page
    phone.store("A08", 70)
    page.keyboard.type("70.475.071.0" + "34353635.5363737383839")
    expect(page.locator("#velocity")).to_have_text("4225 m/s")
    expect(page.locator("#rebound")).to_have_text("36.5")
    expect(page.locator("#store")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    phone.look("card")
    phone.press("Next place")
    expect(phone.confirmation).to_contain_text("Stored at A09")
    expect(phone.field("Location")).to_have_value("A10")
    expect(phone.field("Impact 1")).to_have_value("")
    expect(page.locator("#measured .large")).to_have_text("4225")
    assert (round(places()[1]["velocity_m_s"]), places()[1]["rebound"]) == (4225, 36.5)


def test_settings_and_a_half_typed_place_outlast_the_map_and_a_reload(phone, add):
    add("A1", velocity_m_s=4200)
    phone.open().unfold(FOLD)
    phone.fill({OFFSET: 8})
    phone.choice("transmission").select_option("indirect")
    phone.type_reading("A2", "7")
    phone.follow("Strength")
    phone.page.locator(".map a").click()
    phone.follow("Back to the map")
    expect(phone.field(TIME)).to_have_value("7")
    phone.page.reload()
    expect(phone.page.locator("#in-force")).to_contain_text("Zero offset (µs): 8")
    phone.store("A2", 78)
    expect(phone.confirmation).to_contain_text("4286 m/s from 300 mm in 78 µs, indirect")
    expect(phone.confirmation).to_contain_text("zero offset 8 µs")


def test_an_age_stays_with_its_region_and_a_position_with_its_place(phone):
    phone.open().unfold(FOLD)
    phone.unfold("More about this place")
    phone.fill({"Region": "Deck", AGE: 28, "x (m)": 2})
    in_force = phone.page.locator("#in-force")
    expect(in_force).to_have_text(f"{AGE}: 28 · x (m): 2")
    phone.store("A1", 70)
    expect(in_force).to_have_text(f"{AGE}: 28")
    phone.fill({"Region": "Pier"})
    expect(in_force).to_be_hidden()
    phone.fill({"Region": "deck"})
    expect(in_force).to_have_text(f"{AGE}: 28")


def test_elements_come_from_a_list(phone, add):
    add("A1", velocity_m_s=4200, element="Beam")
    phone.open().field("Element").select_option("Beam")
    phone.store("A2", 70)
    expect(phone.confirmation).to_contain_text("A2, Beam, Site")
    phone.field("Element").select_option(label="New element…")
    phone.page.keyboard.type("Slab")
    phone.store("A1", 70)
    listed = phone.page.locator("#elements option")
    expect(listed).to_have_text(["none", "Beam", "Slab", "New element…"])


def test_the_map_follows_the_card_and_never_the_card_the_map(phone, add):
    add("A1", velocity_m_s=4200, region="Deck")
    add("B1", velocity_m_s=4200, region="Pier")
    phone.open().follow("Deck")
    phone.sees("Map of Deck")
    phone.page.locator(".map a").click()
    phone.follow("Back to the map")
    phone.sees("Map of Deck")
    phone.store("B2", 70)
    expect(phone.confirmation).to_contain_text("B2, Pier")
    phone.sees("Map of Pier")
    phone.fill({"Region": "Stair"})
    phone.sees("Stair has no readings yet")


def test_a_slip_comes_back_beside_its_field(phone, receipts):
    phone.open()
    for slip in ("7l.5", "7"):
        phone.type_reading("A1", 70)
        phone.fill({"Time 2 (µs)": slip})
        expect(phone.field("Time 2 (µs)")).to_have_class("doubted")
        phone.press("Next place")
        expect(phone.page.locator(".problem")).to_be_visible()
        expect(phone.field("Location")).to_have_value("A1")
        expect(phone.field("Time 2 (µs)")).to_have_value(slip)
        expect(phone.field("Time 2 (µs)")).to_be_focused()
    assert receipts() == []


def test_a_very_slow_pulse_is_stored_only_if_the_crew_insists(phone, places):
    phone.open().type_reading("A1", 704)
    phone.press("Next place")
    phone.page.locator("#insist").click()
    assert places() == []
    phone.press("Next place")
    expect(phone.confirmation).to_have_class("notice alarm")
    assert places()[0]["possible_defect"]
    expect(phone.page.locator("[name=as_read]")).not_to_be_checked()


def test_a_double_tap_on_a_slow_link_stores_once_and_says_so(phone, receipts):
    phone.slow_down(150)
    phone.open().type_reading("A1", 70)
    phone.page.locator("#store").dblclick()
    expect(phone.confirmation).to_contain_text("Stored at A1")
    expect(phone.page.get_by_text("Not stored")).to_have_count(0)
    assert len(receipts()) == 1


def test_editing_a_refused_place_leaves_the_next_one_alone(phone, receipts):
    phone.open().hold_readings()
    for location, time in (("A1", 70), ("A2", "7l")):
        phone.type_reading(location, time)
        phone.press("Next place")
    phone.sees("2 places to send")
    phone.fill({"Region": "Pier", "Location": "P1", TIME: 72})
    phone.release()
    phone.press("Edit it")
    expect(phone.field("Location")).to_have_value("A2")
    phone.look("editing")
    phone.store("A2", 71)
    expect(phone.field(TIME)).to_have_value("72")
    phone.store("P1", 72.5)
    expect(phone.confirmation).to_contain_text("P1, Pier")
    assert [receipt.location for receipt in receipts()] == ["A1", "A2", "P1"]


def test_a_place_whose_answer_is_lost_is_stored_once_even_after_a_reload(phone, receipts):
    phone.open().page.route("**/readings?*", lambda route: (route.fetch(), route.abort()))
    phone.type_reading("A1", 70)
    phone.fill({"Time 2 (µs)": 70})
    phone.press("Next place")
    phone.sees("1 place to send. The station does not answer")
    phone.page.unroute_all(behavior="wait")
    phone.page.reload()
    expect(phone.page.locator("#store")).to_be_enabled()
    expect(phone.page.locator("#waiting")).to_be_empty()
    assert len(receipts()) == 2


def test_the_top_card_shows_a_traverses_slope(phone):
    phone.open().unfold(FOLD)
    phone.choice("transmission").select_option("indirect")
    phone.fill({"Location": "T1"})
    for path in (200, 300, 400):
        phone.fill({"Path (mm)": path, TIME: 15 + path / 4})
        phone.press("Store and stay")
    expect(phone.page.locator("#measured .large")).to_have_text("4000")


def test_live_updates_keep_the_scroll_and_do_not_swallow_a_tap(phone, client):
    grid = [{"location": f"{r}{n}", "velocity_m_s": 4000 + n} for r in "AB" for n in range(1, 21)]
    client.post("/api/readings", json=grid)
    page = phone.open().page
    cell = page.locator(".map a[title^='A20']")
    cell.scroll_into_view_if_needed()
    scrolled = page.locator(".grid").evaluate("e => e.scrollLeft")
    client.post("/api/readings", json={"location": "C1", "velocity_m_s": 4100})
    expect(page.locator(".map a")).to_have_count(41)
    assert scrolled > 0
    expect(page.locator(".scrolls")).to_be_visible()
    assert page.locator(".grid").evaluate("e => e.scrollLeft") == scrolled

    cell.hover()
    page.mouse.down()
    with page.expect_response("**/parts/latest*") as update:
        client.post("/api/readings", json={"location": "A0", "velocity_m_s": 1500})
    update.value.finished()
    page.mouse.up()
    expect(page.locator("h1")).to_contain_text("A20")


def test_the_form_works_without_scripts(browser, address):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address)
        page.locator("summary", has_text=FOLD).click()
        typed = {"location": "A1", "path_mm": "300", "time_us": "78", "zero_offset_us": "8"}
        for name, text in typed.items():
            page.fill(f"[name={name}]", text)
        page.keyboard.press("Enter")
        expect(page.locator("output")).to_contain_text("4286 m/s")
        expect(page.locator("[name=zero_offset_us]")).to_have_value("8")
        expect(page.locator("[name=time_us]")).to_have_value("")
