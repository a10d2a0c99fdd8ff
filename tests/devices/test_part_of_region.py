"""A few places of a region, fetched alone, are found just as they are among all the others."""

import random
from contextlib import suppress

import pytest

from pulsecrete_devices.station import regions
from pulsecrete_devices.station.intake import read_one
from pulsecrete_devices.station.storing import Arrivals

VELOCITIES = (1800, 2300, 2500, 2600, 2750, 2950, 3200, 4100, 4200, 4300, 4400, 4500, 99999)


def words_at(region, place_id):
    return [
        (found.kind, found.possible_defect, found.estimate.status, found.estimate.notes)
        for found in region.at_place(place_id)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_place_is_compared_with_its_region_as_it_stands(seed, station, monkeypatch):
    monkeypatch.setattr(regions, "_CHANGES_BEHIND", 2)
    chance, record, codes = random.Random(seed), station.record, set()

    def new_reading():
        cells = {
            "region": chance.choice(["Deck"] * 4 + ["", "Wall"]),
            "location": f"P{chance.randrange(30)}",
            "velocity_m_s": str(chance.choice(VELOCITIES) + chance.randrange(50)),
            "transmission": chance.choice(["direct"] * 3 + ["indirect"]),
        }
        return read_one(cells, station.form())

    def any_reading():
        return record.readings.get(chance.randint(1, record.readings.last_id()))

    def add():
        station.add_readings([new_reading()], "test")

    def withdraw():
        with record.changing():
            record.readings.withdraw(any_reading().id, chance.choice(["wrong", ""]), None)

    def roll_back():
        with suppress(ZeroDivisionError), record.changing():
            arrivals = Arrivals(record, 1, "test")
            for _ in range(5):
                arrivals.add(new_reading())
            arrivals.estimate()
            raise ZeroDivisionError

    def move():
        with record.changing():
            record._db.update("readings", any_reading().id, place_id=any_reading().place_id)
            source, target = any_reading(), any_reading()
            moved = """UPDATE OR IGNORE places SET (region_id, element_id) =
                (SELECT region_id, element_id FROM places WHERE id = ?) WHERE id = ?"""
            record._db.run(moved, target.place_id, source.place_id)

    station.add_readings([new_reading() for _ in range(15)], "test")
    for _ in range(25):
        chance.choice([add, add, withdraw, roll_back, move])()
        for whole in regions.regions_of(record, 1):
            ids = record.places.ids_in([whole.stored.id]).tolist()
            for place_id in chance.sample(ids, min(4, len(ids))):
                (part,) = regions.regions_around(record, [place_id]).values()
                found = words_at(part, place_id)
                assert found == words_at(whole, place_id)
                codes.update(note.code for *_, notes in found for note in notes)
    assert {"far_slower", "shear_arrival"} <= codes


def test_a_place_is_calibrated_by_its_cores_as_they_stand(station):
    record, strengths = station.record, set()
    for number in range(5):
        cells = {"location": f"P{number}", "velocity_m_s": str(4000 + 100 * number)}
        station.add_readings([read_one(cells, station.form())], "test")

    def compare():
        (whole,) = regions.regions_of(record, 1)
        for _ in range(2):  # the second time from the cache
            (part,) = regions.regions_around(record, [5]).values()
            (found,), (expected,) = part.at_place(5), whole.at_place(5)
            assert found.estimate.strength_mpa == pytest.approx(expected.estimate.strength_mpa)
        strengths.add(round(found.estimate.strength_mpa, 3))

    size = {"core_length_mm": 200, "core_diameter_mm": 100}
    for place_id, measured in ((1, 25), (2, 31), (3, 28)):
        station.add_core(place_id, size | {"measured_mpa": measured})
        compare()
    assert len(strengths) == 3
