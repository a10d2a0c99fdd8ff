"""Correct, withdraw and restore readings. The old value always stays on record."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from pulsecrete.core.api import InputError, cols, name_key
from pulsecrete_devices.record.readings import StoredReading
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.guards import guarding_cores
from pulsecrete_devices.station.intake import (
    NewReading,
    dated_cells,
    place_cells,
    read_typed,
    required_text,
)
from pulsecrete_devices.station.storing import Arrivals


def correct_reading(
    station: Station, reading_id: int, cells: Mapping[str, str], reason: str
) -> int:
    """Cells that name another place move it there. Returns the id of its place."""
    with _changing(station, reading_id) as (old, arrivals):
        _refuse_withdrawn(old)
        named = place_cells(old.place) | dated_cells(old) | dict(cells)
        required_text(named[cols.LOCATION.name], cols.LOCATION.name)
        reading = read_typed(named, station.form())
        if name_key(reading.place.element) == name_key(old.place.element):
            reading = reading._replace(specimen=station.place(old.place_id).specimen)
        place_id = arrivals.place_of(reading)
        with guarding_cores(station.record, station.place(place_id).region_id):
            arrivals.replace(old, reading, place_id, required_text(reason, "reason"))
    return place_id


def withdraw_reading(station: Station, reading_id: int, reason: str) -> None:
    with _changing(station, reading_id) as (old, arrivals):
        _refuse_withdrawn(old)
        arrivals.withdraw(old, required_text(reason, "reason"))


def restore_reading(station: Station, reading_id: int) -> None:
    """Put a withdrawn reading back, as a new one in its turn."""
    with _changing(station, reading_id) as (old, arrivals):
        if not old.may_be_put_back:
            raise InputError(f"Reading {reading_id} is not withdrawn, or another has replaced it.")
        arrivals.replace(old, NewReading.repeating(old), old.place_id, old.withdrawal_reason)


@contextmanager
def _changing(station: Station, reading_id: int) -> Iterator[tuple[StoredReading, Arrivals]]:
    record = station.record
    with record.changing():
        old = record.readings.get(reading_id)
        arrivals = Arrivals(record, station.place(old.place_id).project_id, "correction")
        with guarding_cores(record, old.region_id):
            yield old, arrivals
        arrivals.estimate()


def _refuse_withdrawn(reading: StoredReading) -> None:
    if reading.withdrawal_reason:
        raise InputError(f"Reading {reading.id} is already corrected or withdrawn.")
