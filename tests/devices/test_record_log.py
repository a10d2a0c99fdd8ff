"""The write-ahead log: checkpoints that no write can meet, and a disk that fills."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest

from benchmarks.timing import COMMAND
from pulsecrete_devices.record import connection
from pulsecrete_devices.record.record import Record

_TRY_WRITING = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"


def can_another_process_write(path):
    tried = subprocess.run([sys.executable, "-c", _TRY_WRITING, path], capture_output=True)
    return tried.returncode == 0


def store(record, size=100_000):
    with record.changing():
        record._db.run("UPDATE projects SET details = json_object('x', hex(randomblob(?)))", size)


def readings_in_the_one_file(path):
    with closing(sqlite3.connect(shutil.copy(path, path.with_name("copy.db")))) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return copy.execute("SELECT count(*) FROM readings").fetchone()[0]


def test_nothing_can_write_during_a_checkpoint_and_the_log_stays_short(path, monkeypatch):
    could_write, connect = [], connection._connect

    def note(statement):
        if "wal_checkpoint" in statement:
            could_write.append(can_another_process_write(path))

    def traced(file):
        db = connect(file)
        assert db.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
        db.set_trace_callback(note)
        return db

    monkeypatch.setattr(connection, "_connect", traced)
    with Record(path) as record:
        for _ in range(50):  # 10 MB
            store(record)
            assert Path(f"{path}-wal").stat().st_size < 4_500_000
    assert could_write == [False] * 3


def test_a_reader_holds_up_no_write_and_keeps_its_view(path):
    with Record(path) as writer, Record(path) as reader, reader.snapshot():
        revision = reader.projects.state().revision
        for _ in range(30):
            store(writer)
        assert reader.projects.state().revision == revision
        assert writer.projects.state().revision == revision + 30


def test_closing_one_connection_leaves_the_locks_of_the_others(path):
    with Record(path) as staying:
        store(staying)
        with Record(path) as leaving:
            store(leaving)
        assert can_another_process_write(path)
        # A process that thought itself the last would have deleted the log.
        assert Path(f"{path}-wal").exists()


@pytest.mark.parametrize("room", [0, 20_000, 100_000, 10_000_000])
def test_a_disk_that_fills_leaves_one_whole_file_and_a_true_word(room, cli, path, tmp_path):
    """The record is longer than the log, so it is the checkpoint that would meet the limit."""
    resource = pytest.importorskip("resource")
    sheet = tmp_path / "survey.csv"
    sheet.write_text("location,velocity_m_s\n" + "".join(f"A{n},4200\n" for n in range(3000)))
    assert cli("import", sheet, "--record", path).status == 0
    limit = (path.stat().st_size + room,) * 2
    done = subprocess.run(
        [COMMAND, "listen", "in-service", "--record", path],
        input="".join(f"B{n},300,70\n" for n in range(200)),
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, limit),
        capture_output=True,
        text=True,
    )
    acknowledged = sum(line.startswith("B") for line in done.stdout.splitlines())
    assert not Path(f"{path}-wal").exists()
    assert readings_in_the_one_file(path) == 3000 + acknowledged
    assert ("not stored" in done.stderr) == (done.returncode != 0) == (acknowledged < 200)
    assert acknowledged == {0: 0, 10_000_000: 200}.get(room, acknowledged)


def test_a_last_checkpoint_that_fails_is_a_warning(path, monkeypatch, caplog):
    """As on a disk that needs room even to overwrite."""
    with Record(path) as record:
        store(record)
        failure = sqlite3.OperationalError("database or disk is full")
        monkeypatch.setattr(connection, "_connect", Mock(side_effect=failure))
    assert [entry.args[1] for entry in caplog.records] == ["record.db-wal"]
    monkeypatch.undo()
    with Record(path) as record:
        assert record.projects.state().revision == 1
