"""Sheets that version 2 imported and watched, from made-up data. Never regenerate them.

It left the dates, angles, conditions and remarks unread. Afterwards P1 was renamed "North end",
and a core was entered at P8.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete_devices.instruments.folder import Watcher
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.watching import take_file


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "v2" / "imported", tmp_path / "job"))


@pytest.fixture
def take(cli, folder):
    sheets = (folder / "survey.csv", "--cores", folder / "cores.csv")
    return lambda *options: cli("import", *(options or sheets), "--record", folder / "record.db")


def standing(folder, region="Deck"):
    with Record(folder / "record.db") as record:
        readings = [r for r in record.readings.of_project(1) if not r.withdrawal_reason]
        return [r for r in readings if r.place.region == region], record.cores.of_project(1)


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_importing_them_again_replaces_them_with_all_that_is_now_read(take, folder):
    before, _ = standing(folder)
    assert "earlier_cores_stay" in take().codes
    readings, cores = standing(folder)
    assert [r.place for r in readings] == [r.place for r in before]
    assert (len(readings), readings[0].place.location) == (9, "North end")
    now_read = {"hammer_angle_deg", "date_ordinal", "condition"}
    assert all(now_read < r.inputs.keys() for r in readings)
    assert readings[3].remarks == "near a joint"
    assert sorted(core.specimen.laboratory_number for core in cores) == [
        "",
        *(f"K{number}" for number in range(1, 8)),
    ]
    assert "Stored 0 readings and 0 cores." in take().err
    assert take("--undo", 4).status == 0
    assert [r.inputs for r in standing(folder)[0]] == [r.inputs for r in before]


def test_an_exclusion_that_the_sheet_gave_can_be_cleared_in_it(take, folder):
    edit(folder / "survey.csv", "repair mortar", "")
    take()
    assert not any(r.place.exclusion for r in standing(folder)[0])


def test_a_corrected_core_is_asked_about_as_the_typed_one_may_be_its_old_value(take, folder):
    edit(folder / "cores.csv", "100,28", "100,29")
    assert "resembles_sheet" in take().codes
    assert len(standing(folder)[1]) == 8


def test_a_watched_file_adds_only_its_new_rows(folder):
    (folder / "exports").mkdir()
    path = Path(shutil.move(folder / "day.csv", folder / "exports"))
    edit(path, "3,4200\n", "3,4200\n4,4250\n")
    with Record(folder / "record.db") as record:
        station = Station(record)
        watcher = Watcher(path.parent, ReadOptions(constants={"region": "Pier"}), print)
        for file in [*watcher.poll(station.form(), 0), *watcher.poll(station.form(), 9)]:
            take_file(station, file)
    labels = [r.place.label for r in standing(folder, "Pier")[0]]
    assert labels == [f"day.csv / {number}" for number in (1, 2, 3, 4)]


def test_the_record_has_a_new_ones_tables_and_no_loose_ends(folder):
    found = []
    for name in ("record.db", "new.db"):
        Record(folder / name).close()
        with closing(sqlite3.connect(folder / name)) as db:
            found.append(db.execute("SELECT name FROM sqlite_schema ORDER BY name").fetchall())
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    assert found[0] == found[1]
