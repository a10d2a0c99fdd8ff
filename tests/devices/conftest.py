import signal
import subprocess

import pytest

from benchmarks.timing import COMMAND
from pulsecrete.core.notes import Voice
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import read_one
from pulsecrete_devices.station.regions import regions_of
from pulsecrete_devices.web.app import create_app


@pytest.fixture
def path(tmp_path):
    return tmp_path / "record.db"


@pytest.fixture
def station(path):
    record = Record(path)
    yield Station(record)
    record.close()


@pytest.fixture
def client(station, path):
    return create_app(path).test_client()


@pytest.fixture
def places(station):
    """The open project's places as they stand, once for each way in which they were read."""

    def standing():
        found = []
        for region in regions_of(station.record, station.record.projects.current().id):
            for findings in region.findings:
                for position, place_id in enumerate(region.ids_of(findings).tolist()):
                    place = findings.at(position)
                    names = {"id": place_id, "location": place.place.location}
                    found.append(place._asdict() | place.estimate.to_dict(Voice()) | names)
        return sorted(found, key=lambda place: place["id"])

    return standing


@pytest.fixture
def add(station, places):
    """Store one reading, and return its place as it then stands."""

    def store(location="A1", **cells):
        texts = {"location": location} | {name: str(value) for name, value in cells.items()}
        ((reading_id, _),) = station.add_readings([read_one(texts, station.form())], "test")
        reading = station.record.readings.get(reading_id)
        own = (reading.place_id, Transmission.of(reading.inputs))
        return next(place for place in places() if (place["id"], place["kind"]) == own)

    return store


@pytest.fixture
def receipts(station):
    """Every project's readings, as they were estimated on arrival."""
    return lambda: station.record.history.receipts(range(1, station.record.readings.last_id() + 1))


@pytest.fixture
def start():
    """Start a command as a process of its own, which is killed after the test."""
    started = []
    # A shell's background job ignores Ctrl-C, and the commands would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def run(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([COMMAND, *map(str, arguments)], text=True, **pipes))
        return started[-1]

    yield run
    for process in started:
        process.kill()
        process.wait()
