"""The station: one project of a record, and the readings, cores and exclusions that it takes."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from pulsecrete import Model, load
from pulsecrete.calibration.api import REFITTED
from pulsecrete.core.api import (
    RELEASED,
    UNPLACED,
    InputError,
    Note,
    Place,
    Task,
    cols,
    excluded,
    region_key,
)
from pulsecrete.sheets.api import Form
from pulsecrete.structures.api import Matcher, Survey, core_form, task_for, typed_core
from pulsecrete_devices.record.places import StoredPlace
from pulsecrete_devices.record.projects import Project
from pulsecrete_devices.record.readings import SUPERSEDED, StoredReading
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.guards import guarding_calibrations
from pulsecrete_devices.station.intake import NewReading, reading_form, required_text
from pulsecrete_devices.station.logbook import log_project, log_region, log_regions
from pulsecrete_devices.station.notes import CORE_ON_RECORD, NOT_GIVEN, ConflictError
from pulsecrete_devices.station.regions import (
    FetchedRegion,
    calibration_problem,
    fetch_region,
    open_model,
)
from pulsecrete_devices.station.storing import Arrivals

DEFAULT_MODEL = "upv"


class Station:
    """Each method is one transaction, and is on disk when it returns.

    It keeps to the project `project_id`. With None, it follows whichever project is open.
    """

    def __init__(self, record: Record, project_id: int | None = None) -> None:
        self.record = record
        self.project_id = project_id
        if record.projects.state().model_id is None:
            self.use_model(DEFAULT_MODEL)

    def project(self) -> Project:
        projects = self.record.projects
        return projects.current() if self.project_id is None else projects.get(self.project_id)

    def model(self) -> Model:
        return open_model(self.record, self.record.projects.model(self.project().model_id))

    def task(self) -> Task:
        """The model's task, under the project's code of practice."""
        return task_for(self.model().task, self.project().settings.code)

    def form(self) -> Form:
        """What a reading may hold, for the project's model."""
        return reading_form(self.task())

    def use_model(
        self, name: str, project: str | None = None, may_uncalibrate: bool = False
    ) -> None:
        """Put a model in service and estimate the open project anew, or fail and change nothing.

        A `project` is opened first, so that the one before it keeps its model.
        """
        model = load(name)  # checks its checksum and its probes
        reading_form(model.task)
        projects = self.record.projects
        with (
            self.record.changing(),
            self._guarding_calibrations(project, model.metadata.checksum, may_uncalibrate),
        ):
            before = self._open(project) if project else projects.current()
            projects.put_in_service(Path(name).stem, model.metadata.checksum, model.file.content)
            self._log_if_model_has_changed(before)

    def open_project(self, name: str, may_uncalibrate: bool = False) -> None:
        """Make a project, new or old, the one that instruments' readings go to."""
        with self.record.changing():
            self.open_within_change(name, may_uncalibrate)

    def open_within_change(self, name: str, may_uncalibrate: bool = False) -> None:
        """The same, as a part of the caller's transaction."""
        with self._guarding_calibrations(
            name, self.record.projects.model(None).checksum, may_uncalibrate
        ):
            before = self._open(name)
        self._log_if_model_has_changed(before)

    def add_readings(self, readings: Sequence[NewReading], source: str) -> list[tuple[int, bool]]:
        """Store and estimate readings. Returns each one's id, and whether it is new."""
        results = []
        with self.record.changing():
            arrivals = Arrivals(self.record, self.project().id, source)
            for reading in readings:
                known = arrivals.known(reading)
                if known and not _is_sent_again(reading, known):
                    raise ConflictError(
                        f"The key {reading.key.partition(' ')[2]!r} is that of another reading, "
                        f"number {known.id}. Nothing was stored. Give each reading its own key."
                    )
                results.append((known.id, False) if known else (arrivals.add(reading), True))
            arrivals.estimate()
        return results

    def add_core(self, place_id: int, cells: Mapping[str, Any]) -> None:
        """Add a core's result and recalibrate its region, or refuse a core that is unusable."""
        record = self.record
        sheet = core_form(self.task(), has_survey=True).read_columns(cells)
        with record.changing():
            place = self.place(place_id)
            if sheet.readings.size != 1:
                raise InputError("Give one core at a time.")
            sheet = sheet._replace(row_names=[place.place.label])
            specimen, stated, left_out = typed_core(sheet)
            if specimen.ratio is None:
                lacking = cols.CORE_DIAMETER if specimen.length_mm else cols.CORE_LENGTH
                raise InputError(NOT_GIVEN(lacking.name))
            # A second press of the button must not count as another core.
            if twin := record.cores.counted_twin(place_id, specimen):
                if not record.cores.complete(twin, specimen):
                    raise InputError(CORE_ON_RECORD(place.place.label))
                log_regions(record, place.region_id)
                return
            problem_before = calibration_problem(record, place.region_id)
            core_id = record.cores.add(place_id, specimen, stated, record.readings.last_id())
            if left_out:
                record.cores.withdraw(core_id, left_out[0].reason)
            region = fetch_region(record, place.region_id)
            if not left_out and isinstance(fault := region.paired[-1], Note):
                raise InputError(fault)
            self._log_unless_spoilt(region, problem_before)

    def place_for_cores(self, region: str, element: str) -> int:
        """Where a region's or an element's cores with no stated place are kept."""
        record, project_id = self.record, self.project().id
        with record.changing():
            known = {region_key(each.name): each.name for each in record.places.regions(project_id)}
            place = Place(required_text(region, "region"), element, UNPLACED)
            place = record.places.as_now_named(project_id, place)
            if region_key(place.region) not in known:  # then it must not be a slip for one that is
                Matcher(Survey.empty(self.task())).region_of(place, known, None)
            return record.places.find_or_add(project_id, place)

    def withdraw_core(self, core_id: int, reason: str) -> None:
        record = self.record
        with record.changing():
            core = record.cores.get(core_id)
            if core is None or core.withdrawal_reason:
                raise InputError(f"There is no core {core_id}, or it is already withdrawn.")
            record.cores.withdraw(core_id, required_text(reason, "reason"))
            log_regions(record, core.region_id)

    def restore_core(self, core_id: int) -> None:
        """Let a withdrawn core count again, unless it would count twice or cannot be used."""
        record = self.record
        with record.changing():
            core = record.cores.get(core_id)
            if core is None or core.withdrawal_reason in ("", SUPERSEDED):
                raise InputError("This core is not withdrawn, or its sheet has replaced it.")
            if record.cores.counted_twin(core.place_id, core.specimen):
                raise InputError(CORE_ON_RECORD(core.place.label))
            problem_before = calibration_problem(record, core.region_id)
            record.cores.withdraw(core_id, "")
            self._log_unless_spoilt(fetch_region(record, core.region_id), problem_before)

    def exclude(self, place_id: int, reason: str | None) -> None:
        """Leave a place out of its region's results or, for None, take it in again."""
        with self.record.changing():
            place = self.place(place_id).place
            why = ""
            if reason is not None:
                why = excluded(place, required_text(reason, "reason")).exclusion
            self.record.places.exclude(place_id, why)

    def place(self, place_id: int) -> StoredPlace:
        place = self.record.places.get(place_id)
        if place is None:
            raise InputError(f"There is no place {place_id}.")
        return place

    def _log_unless_spoilt(self, region: FetchedRegion, problem_before: InputError | None) -> None:
        """Refuse a core that has made its region's cores unusable."""
        if region.problem and not problem_before:
            raise region.problem
        log_region(self.record, region)

    def _guarding_calibrations(
        self, name: str | None, checksum: str, is_agreed: bool
    ) -> AbstractContextManager[None]:
        """Guard the calibrations of a project, or of the open one, that is to take this model."""
        projects = self.record.projects
        project = projects.find(name) if name else projects.current()
        if project and project.model_id and projects.model(project.model_id).checksum != checksum:
            return guarding_calibrations(self.record, project.id, is_agreed=is_agreed)
        return nullcontext()

    def _open(self, name: str) -> Project:
        """Returns the project as it was, before it took the model in service."""
        projects = self.record.projects
        project = projects.get(projects.find_or_add(required_text(name, "name")))
        projects.open(project.id)
        return project

    def _log_if_model_has_changed(self, before: Project) -> None:
        if self.record.projects.get(before.id).model_id != before.model_id:
            log_project(self.record, before.id)


def _is_sent_again(reading: NewReading, known: StoredReading) -> bool:
    """Its cells may be spelt otherwise, and its place may have been renamed since."""
    is_alike = reading.place.key == known.place.key and reading.inputs == known.inputs
    return reading.cells == known.cells or (is_alike and not reading.faults and not known.faults)


def refit_released(record: Record, record_name: str) -> Note | None:
    """Put the successor of a released model in service, and return the note that says so.

    It happens once, so that whoever goes back to the released file may keep it.
    """
    projects = record.projects
    if projects.state().model_id is None:
        return None
    name = RELEASED.get(projects.model(None).checksum)
    if name is None or projects.has_model(load(name).metadata.checksum):
        return None
    Station(record).use_model(name, may_uncalibrate=True)  # or the record would not open
    return REFITTED(record_name, name)
