"""Entering readings by hand."""

from playwright.sync_api import expect

TIME, OFFSET = "Transit time (µs)", "Zero offset (µs)"


def test_settings_and_a_half_typed_reading_outlast_the_map_and_a_reload(phone, add):
    add("A1", velocity_m_s=4200)
    phone.open().fill({OFFSET: 8})
    phone.choice("transmission").select_option("indirect")
    phone.type_reading("A2", "7")
    phone.follow("Velocity")
    phone.page.locator(".map a").click()
    phone.follow("Back to the map")
    expect(phone.field(TIME)).to_have_value("7")
    phone.page.reload()
    phone.store("A2", 78)
    expect(phone.confirmation).to_contain_text("4286 m/s from 300 mm in 78 µs, indirect")
    expect(phone.confirmation).to_contain_text("zero offset 8 µs")


def test_folded_values_stay_in_sight_and_a_position_stays_with_its_place(phone):
    phone.open().unfold("Position, concrete and rebound")
    phone.fill({"Age at testing (days)": 28, "x (m)": 2, "Rebound number": 38})
    phone.unfold("Position, concrete and rebound")
    in_force = phone.page.locator("#in-force")
    expect(in_force).to_have_text("x (m): 2 · Age at testing (days): 28 · Rebound number: 38")
    phone.store("A1", 70)
    phone.fill({"Location": "A2"})
    expect(in_force).to_have_text("Age at testing (days): 28")


def test_the_region_box_and_the_map_follow_each_other(phone, add):
    add("A1", velocity_m_s=4200, region="Deck")
    add("B1", velocity_m_s=4200, region="Pier")
    phone.open().follow("Deck")
    expect(phone.field("Region")).to_have_value("Deck")
    phone.sees("Map of Deck")
    phone.fill({"Region": "pier"})
    phone.sees("Map of Pier")
    phone.fill({"Region": "Stair"})
    phone.sees("Stair has no readings yet")
    phone.store("C1", 70)
    phone.sees("Map of Stair")
    expect(phone.page.locator("#latest tbody tr").nth(1)).to_contain_text("B1 Pier")


def test_a_slip_comes_back_beside_its_field(phone, receipts):
    phone.open().type_reading("A1", "7l.5")
    phone.press("Store the reading")
    expect(phone.page.locator(".problem")).to_contain_text("Not stored. Transit time is '7l.5'")
    expect(phone.field(TIME)).to_have_value("7l.5")
    expect(phone.field(TIME)).to_be_focused()
    assert receipts() == []


def test_a_refused_shot_is_not_confirmed_in_green(phone):
    phone.open().store("A1", 7)
    expect(phone.confirmation).to_have_class("notice alarm")
    expect(phone.confirmation).to_contain_text("This shot is refused")


def test_a_double_tap_on_a_slow_link_stores_once_and_says_so(phone, receipts):
    phone.slow_down(150)
    phone.open().type_reading("A1", 70)
    phone.page.locator("#store").dblclick()
    expect(phone.confirmation).to_contain_text("Stored at A1")
    expect(phone.page.get_by_text("Not stored")).to_have_count(0)
    assert len(receipts()) == 1


def test_a_slow_save_shows_as_pending_and_leaves_the_next_reading_alone(phone, receipts):
    phone.open().hold_readings()
    for location, time in (("A1", 70), ("A2", "7l")):
        phone.type_reading(location, time)
        phone.press("Store the reading")
    phone.sees("Saving A1, 300 mm in 70 µs")
    phone.type_reading("A3", 72)
    phone.release()
    phone.sees("Not stored: A2, 300 mm in 7l µs")
    expect(phone.field(TIME)).to_have_value("72")
    phone.look("pending")
    phone.store("A3", 72)
    phone.press("Edit it")
    expect(phone.field("Location")).to_have_value("A2")
    phone.store("A2", 71)
    assert [receipt.location for receipt in receipts()] == ["A1", "A3", "A2"]


def test_a_reading_whose_answer_is_lost_is_stored_once_even_after_a_reload(phone, receipts):
    phone.open().page.route("**/readings?*", lambda route: (route.fetch(), route.abort()))
    phone.type_reading("A1", 70)
    phone.press("Store the reading")
    phone.sees("Not stored yet: A1")
    phone.page.unroute_all(behavior="wait")
    phone.page.reload()
    expect(phone.page.locator("#store")).to_be_enabled()
    expect(phone.page.locator("#waiting")).to_be_empty()
    assert len(receipts()) == 1


def test_the_top_card_shows_a_traverses_slope(phone):
    phone.open().choice("transmission").select_option("indirect")
    for path in (200, 300, 400):
        phone.store("T", 15 + path / 4, path)
    expect(phone.page.locator("#latest h2")).to_contain_text("4000 m/s, 3 shots")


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
        typed = {"location": "A1", "path_mm": "300", "time_us": "78", "zero_offset_us": "8"}
        for name, text in typed.items():
            page.fill(f"[name={name}]", text)
        page.keyboard.press("Enter")
        expect(page.locator("output")).to_contain_text("4286 m/s")
        expect(page.locator("[name=zero_offset_us]")).to_have_value("8")
        expect(page.locator("[name=time_us]")).to_have_value("")
