"""What arrives under an earlier name goes to whatever had that name."""

import pytest

from pulsecrete.core.api import Place
from pulsecrete_devices.station import renaming

OLD = {"region": "Dek", "element": "Span"}


@pytest.fixture
def read(add):
    return lambda location="A1", **names: add(location, velocity_m_s=4200, **OLD | names)["id"]


def names(station):
    record = station.record
    listed = record.listings.places(station.project().id, "", 0, 100)
    return sorted(each.place.full_label for each in listed)


def test_a_renamed_region_takes_old_and_new_places_through_a_chain(station, read):
    first = read()
    renaming.rename_region(station, 1, "Deck")
    read("B1", region="Top")
    renaming.rename_region(station, 1, "Top", may_merge=True)
    assert read() == read(region="deck") == first
    read("A2")
    assert names(station) == ["Top / Span / A1", "Top / Span / A2", "Top / Span / B1"]


def test_a_moved_element_takes_its_new_places_into_its_new_region(station, read):
    read()
    renaming.rename_element(station, 1, 1, "Leg", "Pier")
    read("A2")
    read("A3", element="Beam")
    assert names(station) == ["Dek / Beam / A3", "Pier / Leg / A1", "Pier / Leg / A2"]


def test_a_merged_place_is_found_after_its_region_is_merged_too(station, read):
    wrong, right = read("Tpo"), read("Top")
    renaming.rename_place(station, wrong, Place("Dek", "Span", "Top"), may_merge=True)
    read("B1", region="Deck")
    renaming.rename_region(station, 1, "Deck", may_merge=True)
    assert read("Tpo") == read("Tpo", region="Deck") == right


def test_two_places_can_swap_names(station, read):
    first, second = read("A1"), read("A2")
    for place_id, name in ((first, "spare"), (second, "A1"), (first, "A2")):
        renaming.rename_place(station, place_id, Place("Dek", "Span", name))
    assert (read("A1"), read("A2")) == (second, first)


def test_a_freed_name_starts_something_new(station, read):
    read()
    renaming.rename_region(station, 1, "Deck")
    (former,) = station.record.former_names.of("regions", 1)
    renaming.free_name(station, former.id)
    read()
    assert names(station) == ["Deck / Span / A1", "Dek / Span / A1"]


def test_a_renamed_and_merged_project_is_opened_by_its_earlier_names(station, read):
    first = read()
    renaming.rename_project(station, "Bridge")
    station.open_project("Viaduct")
    station.open_project("Survey")
    renaming.rename_project(station, "Viaduct", may_merge=True)
    for name in ("Survey", "Bridge"):
        station.open_project(name)
        assert (station.project().name, read()) == ("Viaduct", first)
    assert len(station.record.projects.all()) == 1


@pytest.mark.parametrize("named", [(), ("region",), ("element",), ("region", "element")])
def test_a_laboratorys_sheet_finds_a_typed_place_by_its_earlier_names(
    named, station, read, cli, path, tmp_path
):
    place_id = read("Tpo")
    read("Foot")
    renaming.rename_place(station, place_id, Place("Dek", "Span", "Top"))
    renaming.rename_element(station, 1, 1, "Leg", "Dek")
    renaming.rename_region(station, 1, "Deck")
    cells = {name: OLD[name] for name in named} | {"location": "Tpo", "measured_mpa": "30"}
    sheet = tmp_path / "cores.csv"
    sheet.write_text(f"{','.join(cells)}\n{','.join(cells.values())}\n")
    assert cli("import", "--cores", sheet, "--basis", "cube", "--record", path).status == 0
    assert [core.place_id for core in station.record.cores.of_project(1)] == [place_id]
