"""Every change that a user or an instrument can make to the record."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from pulsecrete.errors import InputError
from pulsecrete.model import Model, load, model_path
from pulsecrete.notes import Note
from pulsecrete.survey.core_sheets import checked_specimens, stated_inputs
from pulsecrete.survey.forms import Form, core_form
from pulsecrete.survey.survey import excluded
from pulsecrete_devices.record.places import StoredPlace
from pulsecrete_devices.record.projects import Settings
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.intake import LONGEST_CELL, NewReading, read_one, reading_form
from pulsecrete_devices.station.logbook import log_arrivals, log_region
from pulsecrete_devices.station.regions import FetchedRegion, open_model, regions_of

DEFAULT_MODEL = "upv"


class Station:
    """Each method is one transaction, and is on disk when it returns."""

    def __init__(self, record: Record, model: str | None = None) -> None:
        self.record = record
        if model or record.projects.state().model_id is None:
            self.use_model(model or DEFAULT_MODEL)

    def model(self) -> Model:
        """The one in service."""
        return open_model(self.record, self.record.projects.model(None))

    def form(self) -> Form:
        """What a reading may hold, for the model in service."""
        return reading_form(self.model().task)

    def use_model(self, name: str) -> None:
        """Put a model in service and estimate everything anew, or fail and change nothing."""
        model = load(name)  # checks its checksum and its probes
        reading_form(model.task)
        stored = (model_path(name).stem, model.metadata.checksum, model.file.content)
        with self.record.changing():
            if self.record.projects.put_in_service(*stored):
                self._log_project()

    def open_project(self, name: str) -> None:
        """Make a project, new or old, the one that readings go to."""
        projects = self.record.projects
        with self.record.changing():
            models_before = {project.id: project.model_id for project in projects.all()}
            projects.open(_required(name, "name"))
            opened = projects.current()
            if models_before.get(opened.id) != opened.model_id:
                self._log_project()

    def describe_project(self, details: Mapping[str, str]) -> None:
        with self.record.changing():
            kept = {name: text[:LONGEST_CELL] for name, text in details.items()}
            self.record.projects.describe(self.record.projects.state().project_id, kept)

    def set_up_project(self, settings: Settings, small_region_ids: Collection[int]) -> None:
        """Choose how the open project's results are worked out and shown."""
        record = self.record
        with record.changing():
            project = record.projects.current()
            settings.presentation.scale(self.model().metadata.data.basis)
            record.projects.set_up(project.id, settings)
            for region in record.places.regions(project.id):
                record.places.state_small(region.id, region.id in small_region_ids)
            if settings.rule != project.settings.rule:
                self._log_project()

    def add_readings(self, readings: Sequence[NewReading], source: str) -> list[tuple[int, bool]]:
        """Store and estimate readings. Returns each one's id, and whether it is new."""
        with self.record.changing():
            return self.store_readings(readings, source)

    def store_readings(self, readings: Sequence[NewReading], source: str) -> list[tuple[int, bool]]:
        """The same, as a part of the caller's transaction."""
        record = self.record
        project_id = record.projects.state().project_id
        results, new = [], {}
        for reading in readings:
            known = record.readings.with_key(project_id, reading.keys + reading.earlier_keys)
            reading_id = known
            if reading_id is None:
                place_id = self._place_of(reading, project_id)
                reading_id = self._store(reading, place_id, source)
                new[reading_id] = place_id
            elif reading.place.exclusion:
                self._take_exclusion(reading, record.readings.get(reading_id).place_id)
            record.readings.add_keys(project_id, reading_id, reading.keys)
            results.append((reading_id, known is None))
        log_arrivals(record, new.keys(), set(new.values()))
        return results

    def correct_reading(
        self, reading_id: int, cells: Mapping[str, str] | None, reason: str
    ) -> None:
        """Withdraw a reading, and put any `cells` in its place. The old one stays on record."""
        reading = None if cells is None else read_one(cells, self.form())
        with self.record.changing():
            old = self.record.readings.get(reading_id)
            if old.withdrawal_reason:
                raise InputError(f"Reading {reading_id} is already withdrawn.")
            new_id = None
            if reading:
                new_id = self._store(reading, old.place_id, "correction", old.turn)
            self.record.readings.withdraw(reading_id, _required(reason, "reason"), new_id)
            log_arrivals(self.record, [new_id] if new_id else [], [old.place_id])

    def add_core(self, place_id: int, cells: Mapping[str, Any]) -> None:
        """Add a core's result and recalibrate its region, or refuse a core that is unusable."""
        record = self.record
        row = core_form(self.model().task, has_survey=True).read_columns(cells).readings
        with record.changing():
            place = self._place(place_id)
            if row.size != 1:
                raise InputError("Give one core at a time.")
            (specimen,) = checked_specimens(row, [place.place.label])
            if specimen.ratio is None:
                raise InputError(
                    "Give the core's length and diameter, as its shape changes its strength."
                )
            # A second press of the button must not count as another core.
            for other in record.cores.at_place(place_id):
                if other.specimen == specimen and not other.withdrawal_reason:
                    raise InputError(f"This core is already on record at {place.place.label}.")
            stored = record.places.region(place.region_id)
            problem_before = FetchedRegion(record, stored, around=()).problem
            record.cores.add(place_id, specimen, stated_inputs(row, 0), record.readings.last_id())
            region = FetchedRegion(record, stored)
            if isinstance(own := region.paired[-1], Note):
                raise InputError(own)
            if region.problem and not problem_before:
                raise region.problem
            log_region(record, region)

    def withdraw_core(self, core_id: int, reason: str) -> None:
        record = self.record
        with record.changing():
            core = record.cores.get(core_id)
            if core is None or core.withdrawal_reason:
                raise InputError(f"There is no core {core_id}, or it is already withdrawn.")
            record.cores.withdraw(core_id, _required(reason, "reason"))
            log_region(record, FetchedRegion(record, record.places.region(core.region_id)))

    def exclude(self, place_id: int, reason: str | None) -> None:
        """Leave a place out of its region's results or, for None, take it in again."""
        with self.record.changing():
            place = self._place(place_id).place
            why = "" if reason is None else excluded(place, _required(reason, "reason")).exclusion
            self.record.places.exclude(place_id, why)

    def _place(self, place_id: int) -> StoredPlace:
        place = self.record.places.get(place_id)
        if place is None:
            raise InputError(f"There is no place {place_id}.")
        return place

    def _place_of(self, reading: NewReading, project_id: int) -> int:
        place = reading.place
        if not place.is_named:
            place = replace(place, location=f"#{self.record.readings.last_id() + 1}")
        place_id = self.record.places.find_or_add(project_id, place, reading.specimen)
        if place.exclusion:
            self._take_exclusion(reading, place_id)
        return place_id

    def _take_exclusion(self, reading: NewReading, place_id: int) -> None:
        """A sheet's reason counts once: a place that was included again since stays included."""
        if not self.record.places.was_excluded(place_id, reading.place.exclusion):
            self.record.places.exclude(place_id, reading.place.exclusion)

    def _store(
        self, reading: NewReading, place_id: int, source: str, turn: int | None = None
    ) -> int:
        content = (reading.cells, reading.inputs, reading.faults)
        return self.record.readings.add(place_id, source, *content, turn)

    def _log_project(self) -> None:
        for region in regions_of(self.record, self.record.projects.state().project_id):
            log_region(self.record, region)


def _required(text: str, what: str) -> str:
    if not text.strip():
        raise InputError(f"Give a {what}.")
    return text.strip()[:LONGEST_CELL]
