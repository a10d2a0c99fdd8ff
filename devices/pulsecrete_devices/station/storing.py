"""Put readings into the record, as a part of the caller's transaction."""

from msgspec.structs import replace

from pulsecrete_devices.record.readings import SUPERSEDED, StoredReading
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.intake import NewReading
from pulsecrete_devices.station.logbook import log_arrivals


class Arrivals:
    """Readings on their way into one project. `estimate` ends the work."""

    def __init__(self, record: Record, project_id: int, source: str) -> None:
        self._record, self._project_id, self._source = record, project_id, source
        self.new_ids: list[int] = []
        self._changed_places: set[int] = set()

    def known(self, reading: NewReading) -> StoredReading | None:
        """The reading that is on record under this one's key."""
        readings = self._record.readings
        known_id = readings.with_key(self._project_id, reading.key) if reading.key else None
        return readings.get(known_id) if known_id else None

    def add(self, reading: NewReading) -> int:
        return self.store(self.place_of(reading), reading)

    def replace(self, old: StoredReading, reading: NewReading, place_id: int, reason: str) -> int:
        """The new reading takes the old one's turn, and the old one stays on record."""
        if reason != SUPERSEDED:  # the page's form has no field for remarks
            reading = reading._replace(remarks=reading.remarks or old.remarks)
        reading_id = self.store(place_id, reading, old.turn)
        self.withdraw(old, reason, reading_id)
        return reading_id

    def withdraw(self, old: StoredReading, reason: str, replaced_by: int | None = None) -> None:
        self._record.readings.withdraw(old.id, reason, replaced_by)
        self._changed_places.add(old.place_id)

    def place_of(self, reading: NewReading) -> int:
        place = reading.place
        if not place.is_named:
            place = replace(place, location=f"#{self._record.readings.last_id() + 1}")
        place_id = self._record.places.find_or_add(self._project_id, place, reading.specimen)
        self._take_exclusion(reading, place_id)
        return place_id

    def _take_exclusion(self, reading: NewReading, place_id: int) -> None:
        """A reading's reason counts once: a place that was included again since stays included."""
        places, reason = self._record.places, reading.place.exclusion
        if reason and not places.was_excluded(place_id, reason):
            places.exclude(place_id, reason)

    def estimate(self) -> None:
        log_arrivals(self._record, self.new_ids, self._changed_places)

    def store(self, place_id: int, reading: NewReading, turn: int | None = None) -> int:
        readings = self._record.readings
        content = (reading.cells, reading.inputs, reading.faults)
        reading_id = readings.add(place_id, self._source, *content, turn, reading.remarks)
        if reading.key:
            readings.add_key(self._project_id, reading.key, reading_id)
        self.new_ids.append(reading_id)
        self._changed_places.add(place_id)
        return reading_id
