"""Putting right readings and names."""

import csv

import pytest

from pulsecrete import InputError
from pulsecrete.core.places import Place
from pulsecrete.structures.report.maps import draw_map
from pulsecrete_devices.station import renaming
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.corrections import correct_reading, withdraw_reading
from pulsecrete_devices.station.regions import regions_of
from worded import raises_note

CORE = {"measured_mpa": 35, "core_length_mm": 200, "core_diameter_mm": 100}


def test_a_withdrawn_reading_takes_its_position_with_it(add, station, places):
    add(velocity_m_s=4200)
    add(velocity_m_s=4210, x_m=9, y_m=9)
    withdraw_reading(station, 2, "another place")
    assert "x_m" not in places()[0]["inputs"]


def test_a_corrected_old_shot_does_not_become_the_latest(add, station):
    add("Old", velocity_m_s=4200)
    add("New", velocity_m_s=4300)
    correct_reading(station, 1, {"velocity_m_s": "4100"}, "slip")
    assert station.record.readings.latest(1, 1)[0].place.location == "New"


@pytest.mark.parametrize(
    "slip", [{"time_us": "7"}, {"time_us": ""}, {"x_m": "l"}, {"velocity_m_s": "3000"}]
)
def test_a_correction_with_a_slip_replaces_nothing(slip, add, station, receipts):
    add(path_mm=300, time_us=70)
    with pytest.raises(InputError):
        correct_reading(station, 1, {"path_mm": "300", "time_us": "71"} | slip, "misread")
    assert [receipt.withdrawal_reason for receipt in receipts()] == [""]


def test_a_cores_only_reading_cannot_be_moved_away(add, station):
    station.add_core(add(velocity_m_s=4200)["id"], CORE)
    with raises_note(InputError, "would_uncalibrate"):
        correct_reading(station, 1, {"location": "B1", "velocity_m_s": "4200"}, "misnamed")


def test_a_regions_only_reading_cannot_leave_its_core(add, station):
    station.add_core(add(velocity_m_s=4200)["id"], CORE)
    with raises_note(InputError, "would_uncalibrate"):
        withdraw_reading(station, 1, "no couplant")
    with raises_note(InputError, "would_uncalibrate"):
        correct_reading(
            station, 1, {"region": "Pier", "location": "A1", "velocity_m_s": "4200"}, "x"
        )


def test_a_renamed_place_takes_its_core_along(add, station, places):
    station.add_core(add(velocity_m_s=4200, region="Deck")["id"], CORE)
    renaming.rename_place(station, 1, Place("Pier", "Leg", "B1"))
    (place,) = places()
    assert place["place"] == Place("Pier", "Leg", "B1")
    assert place["cores"] == 1


def test_merged_regions_share_their_places_cores_and_exclusions(add, station, places):
    add("A1", velocity_m_s=4200, region="Deck")
    station.add_core(add("a1", velocity_m_s=4220, region="Dek")["id"], CORE)
    station.exclude(2, "a repair")
    add("A2", velocity_m_s=4300, region="Dek", element="Edge")
    with raises_note(InputError, "would_merge"):
        renaming.rename_region(station, 2, "deck")
    renaming.rename_region(station, 2, "deck", may_merge=True)
    assert [place["place"] for place in places()] == [
        Place("Deck", "", "A1", "a repair"),
        Place("Deck", "Edge", "A2"),
    ]
    assert [place["shots"] for place in places()] == [2, 1]
    assert [place["cores"] for place in places()] == [1, 1]


def test_an_element_moves_to_another_region(add, station, places):
    add(velocity_m_s=4200, region="Deck", element="Leg")
    renaming.rename_element(station, 1, 1, "North leg", "Pier")
    assert places()[0]["place"] == Place("Pier", "North leg", "A1")


def test_only_an_empty_region_is_removed_and_its_history_stays(add, station, receipts):
    add(velocity_m_s=4200, region="Dek")
    with pytest.raises(InputError, match="still has readings"):
        renaming.remove_region(station, 1)
    withdraw_reading(station, 1, "a trial")
    renaming.remove_element(station, 1, 1)
    renaming.remove_region(station, 1)
    assert station.record.listings.regions(1) == []
    assert len(receipts()) == 1
    add(velocity_m_s=4200, region="Dek")
    assert len(station.record.listings.regions(1)) == 1


def test_whoever_keeps_to_a_merged_project_follows_it(station):
    station.open_project("Bridge")
    of_the_first = Station(station.record, 1)
    renaming.rename_project(of_the_first, "bridge", may_merge=True)
    assert of_the_first.project().name == "Bridge"


def test_listen_keeps_to_the_project_that_it_names(start, station, path):
    listener = start("listen", "upv", "--record", path, "--project", "Bridge")
    print("A1,300,70", file=listener.stdin, flush=True)
    listener.stdout.readline()
    station.open_project("Survey")
    listener.communicate("A2,300,70\n")
    assert len(list(station.record.readings.of_project(2))) == 2


def test_an_export_gives_no_estimate_from_a_withdrawn_core(add, station, client):
    screening = add(velocity_m_s=4200)["strength_mpa"]
    station.add_core(1, CORE)
    add("B", velocity_m_s=4200)
    station.withdraw_core(1, "another site's")
    rows = list(csv.DictReader(client.get("/export/readings.csv").text.splitlines()))
    assert [row["status"] for row in rows] == ["screening"] * 2
    assert float(rows[1]["strength_mpa"]) == pytest.approx(screening, abs=0.001)
    assert rows[0]["project"] == "Survey"


GRID = [{"location": f"{row}{number}"} for row in "ABC" for number in range(1, 31)]
RUN = [{"location": f"P{number}"} for number in range(1, 61)]
PLACED = [{"location": f"S{n}", "x_m": n % 24, "y_m": n // 24} for n in range(48)]


@pytest.mark.parametrize(
    ("usual", "odd", "width"),
    [
        (GRID, {"location": "by the door"}, 30),
        (GRID, {"location": "A-1"}, 30),
        (RUN, {"location": "A1"}, 8),
        (PLACED, {"location": "no position"}, 24),
        (PLACED, {"location": "between", "x_m": 0.5, "y_m": 0}, 25),
    ],
)
def test_one_odd_place_leaves_the_map_in_order(usual, odd, width, client, station):
    client.post("/api/readings", json=[shot | {"velocity_m_s": 4200} for shot in [*usual, odd]])
    (region,) = regions_of(station.record, 1)
    drawn = draw_map(region.findings[0], region.findings[0].velocity)
    assert len(drawn.cells) == len(usual) + 1
    assert len(drawn.panels[0].grids[0].columns) == width


def test_positions_that_were_paced_out_still_make_a_grid(client, station):
    paced = [
        {"location": f"S{n}", "x_m": n % 8 + n / 1000, "y_m": n // 8 - n / 1000} for n in range(40)
    ]
    client.post("/api/readings", json=[shot | {"velocity_m_s": 4200} for shot in paced])
    (region,) = regions_of(station.record, 1)
    (grid,) = draw_map(region.findings[0], region.findings[0].velocity).panels[0].grids
    assert grid.columns == list("01234567")
    assert [label for label, _ in grid.rows] == list("43210")
