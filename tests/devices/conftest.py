import subprocess

import pytest

from benchmarks.timing import COMMAND
from pulsecrete_devices.intake import read_shot
from pulsecrete_devices.record.database import Record
from pulsecrete_devices.station import Station


@pytest.fixture
def path(tmp_path):
    return tmp_path / "record.db"


@pytest.fixture
def station(path):
    record = Record(path)
    yield Station(record)
    record.close()


@pytest.fixture
def add(station):
    """Store one reading, and return its location as it then stands."""

    def store(location="A1", **cells):
        texts = {"location": location} | {name: str(value) for name, value in cells.items()}
        station.add_readings([read_shot(texts, station.task())], "test")
        return station.record.row("SELECT * FROM places WHERE name = ?", location)

    return store


@pytest.fixture
def start():
    """Start a command as a process of its own, which is killed after the test."""
    started = []

    def run(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([COMMAND, *map(str, arguments)], text=True, **pipes))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()
