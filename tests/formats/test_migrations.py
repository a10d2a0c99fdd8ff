"""What version 1 stored in cases that it got wrong. Nothing is lost, and the results are right."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx

import pulsecrete
from pulsecrete.core.notes import Voice
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete_devices.instruments.folder import Watcher
from pulsecrete_devices.record import version1
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.regions import regions_of
from pulsecrete_devices.station.watching import take_file
from pulsecrete_devices.web.app import create_app
from surveys import FROM_CORES, FROM_LINE, VELOCITIES
from worded import NoteWith

STORED = Path(__file__).parent / "v1"
KEPT_WHOLE = ("models", "projects", "readings", "reading_keys", "cores", "exclusions")
KEPT_WHOLE += ("calibrations", "estimates")


@pytest.fixture
def path(tmp_path):
    """Eight cores at 7 days. Then P1 read at 90 days, a check shot at P2, and "North  wall"."""
    return Path(shutil.copy(STORED / "record-of-two-visits.db", tmp_path))


def ask(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def counts(path):
    return {table: ask(path, f"SELECT count(*) FROM {table}") for table in KEPT_WHOLE}


def test_a_record_keeps_every_row(path):
    before = counts(path)
    Record(path).close()
    assert counts(path) == before
    assert ask(path, "PRAGMA foreign_key_check") == []
    assert ask(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def shell(path, tmp_path):
    """As version 1's commands left a record: a first page, and all else in its -wal file."""
    working, left = tmp_path / "working.db", tmp_path / "left.db"
    with closing(sqlite3.connect(path)) as stored, closing(sqlite3.connect(working)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
        stored.backup(db)
        for ending in ("", "-wal"):
            shutil.copy(f"{working}{ending}", f"{left}{ending}")
    assert left.stat().st_size == 4096
    return left


def test_a_record_that_is_all_in_its_wal_file_migrates_into_one_file(shell, path, cli, tmp_path):
    assert cli("report", "--record", shell, "--out", tmp_path / "r.csv").status == 0
    assert not Path(f"{shell}-wal").exists()
    assert counts(shell) == counts(path)


def test_such_a_record_without_its_wal_file_is_refused(shell):
    Path(f"{shell}-wal").unlink()
    with pytest.raises(pulsecrete.PulsecreteError, match="-wal"):
        Record(shell)


def test_a_migrated_record_has_a_new_ones_schema(path, tmp_path):
    for each in (path, tmp_path / "new.db"):
        Record(each).close()
    schema = "SELECT name, sql FROM sqlite_schema ORDER BY name"
    assert ask(path, schema) == ask(tmp_path / "new.db", schema)


def test_a_migration_that_fails_changes_nothing(path, monkeypatch):
    before = ask(path, "SELECT * FROM places")
    monkeypatch.setattr(version1, "_copy_cores", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Record(path)
    assert ask(path, "SELECT * FROM places") == before


def test_cores_regain_the_readings_that_they_were_taken_with(path):
    (region,) = regions_of(Record(path), 1)
    site = region.findings[0].site
    assert [core.inputs["velocity_m_s"] for core in site.cores.rows] == VELOCITIES
    assert site.record.conventional.characteristic_from_cores.strength_mpa == approx(
        FROM_CORES, abs=0.005
    )
    assert site.record.conventional.exclusions == (("V", "honeycomb, repaired"),)
    assert site.record.conventional.sonreb.cores == 8


def test_positions_cautions_faults_and_keys_carry_over(path):
    (region,) = regions_of(Record(path), 1)
    assert region.at_place(4)[0].inputs["x_m"] == 4
    assert NoteWith("steel_nearby") in region.at_place(2)[1].estimate.notes
    assert "indirct" in Voice().joined(region.at_place(10)[0].estimate.notes)
    client = create_app(path).test_client()
    client.post("/projects", data={"name": "Survey"})
    check = {"location": "P2", "region": "North wall", "velocity_m_s": 3600}
    check |= {"transmission": "indirect", "steel": "yes", "key": "check"}
    assert client.post("/api/readings", json=check).json["new"] is False


def test_a_file_that_version_1_watched_adds_only_its_new_rows(path, tmp_path):
    with closing(sqlite3.connect(path)) as db, db:
        cells = json.dumps({"location": "P1", "velocity_m_s": "3800", "region": "Deck"})
        db.execute("UPDATE readings SET source = 'day.csv', cells = ? WHERE id = 1", [cells])
        db.execute("INSERT INTO reading_keys VALUES (1, 'rows 5d41 0', 1)")
    (tmp_path / "day.csv").write_text("location,velocity_m_s\nP1,3800\nP9,4100\n")
    station = Station(Record(path), project_id=1)
    watcher = Watcher(tmp_path, ReadOptions(constants={"region": "Deck"}), print)
    (file,) = [*watcher.poll(station.form(), 0), *watcher.poll(station.form(), 9)]
    taken = take_file(station, file)
    (sheet,) = taken.work.sheets
    assert not sheet.is_first
    assert [each.change for each in sheet.differences if each.change != "changed"] == ["added"]


def test_a_site_file_of_shots_becomes_one_of_cores_and_places():
    record = pulsecrete.load(STORED / "model.onnx").load_site(STORED / "site-of-shots.json").record
    assert len(record.checks) == 8
    assert record.cores.transmission == "indirect"
    assert record.conventional.characteristic_from_line.strength_mpa == approx(FROM_LINE, abs=0.005)
    assert record.conventional.exclusions == (("V", "repaired"),)
