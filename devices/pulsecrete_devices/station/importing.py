"""Take a survey's sheet and a laboratory's into the record, whole or not at all, or undo that."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.core.api import InputError, Note, Voice, cols, plural
from pulsecrete.sheets.api import ReadSheet, only_region
from pulsecrete.structures.api import core_form
from pulsecrete_devices.record.sources import SheetKind, SheetRow, shot_row
from pulsecrete_devices.station import notes
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.core_sheets import CoreSheet
from pulsecrete_devices.station.differences import Revision
from pulsecrete_devices.station.intake import names_elements, new_readings
from pulsecrete_devices.station.logbook import log_region
from pulsecrete_devices.station.recognising import NEW_SHEET, SourceFinder, SourceMatch
from pulsecrete_devices.station.regions import calibration_problem, fetch_region
from pulsecrete_devices.station.revising import CoreStore, ShotStore, revise
from pulsecrete_devices.station.storing import Arrivals
from pulsecrete_devices.station.survey_sheets import SurveySheet


class GivenSheet(NamedTuple):
    read: ReadSheet
    name: str = ""  # the user's, where it was read from a copy
    choice: str = ""  # the name of the source that it revises, or NEW_SHEET

    @property
    def file_name(self) -> str:
        return self.name or Path(self.read.table.name).name


class Import:
    """The revisions that one import makes, in the caller's transaction."""

    def __init__(self, station: Station) -> None:
        self.record, self.project_id = station.record, station.project().id
        self.columns = (
            *station.form().columns,
            *core_form(station.task(), has_survey=True).columns,
        )
        self.sheets: list[Revision] = []
        self.notes: list[Note] = []
        self.cores = CoreStore(station.record)
        self.undoes: int | None = None
        self.number: int | None = None  # None if it has changed nothing
        cored = sorted({core.region_id for core in self.record.cores.of_project(self.project_id)})
        self._usable_before = [each for each in cored if not calibration_problem(self.record, each)]

    @property
    def replaces(self) -> bool:
        """Whether it alters what a source gave before."""
        return any(sheet.differences and not sheet.is_first for sheet in self.sheets)

    @property
    def checksum(self) -> str:
        """Of what it does, so that what is stored is what the user has seen."""
        seen = [
            (row.place, row.content) if row else None
            for sheet in self.sheets
            for difference in sheet.differences
            for row in (difference.before, difference.after)
        ]
        return hashlib.sha256(repr(seen).encode()).hexdigest()

    def headline(self) -> str:
        if self.undoes:
            return f"Undid import {self.undoes}." if self.number else "Nothing was left to undo."
        stored = dict.fromkeys(("readings", "cores"), 0)
        for sheet in self.sheets:
            stored[sheet.source.kind] += sum(each.is_stored for each in sheet.differences)
        return (
            f"Stored {plural(stored['readings'], 'reading')} and {plural(stored['cores'], 'core')}."
        )

    def sentences(self, voice: Voice) -> list[str]:
        own = [note for sheet in self.sheets for note in sheet.notes]
        return list(map(voice.sentence, [*own, *self.notes]))

    def finish(self) -> None:
        """Estimate anew, and enter it in the history. Refuse it if cores could not be used."""
        record = self.record
        for region_id in sorted(self.cores.region_ids):
            region = fetch_region(record, region_id)
            if region.problem and (not self.undoes or region_id in self._usable_before):
                raise region.problem
            log_region(record, region)
            if region.findings and (cores := region.findings[0].cores):
                self.notes += replace(cores, excluded=()).exclusion_notes
        if any(each.before for sheet in self.sheets for each in sheet.differences):
            for region_id in self._usable_before:
                if problem := calibration_problem(record, region_id):
                    name = record.places.region(region_id).name
                    raise InputError(notes.CoresWouldBeUnusable(name, problem.cause))
        if any(map(self._has_changed, self.sheets)):
            accounts = [f"Undid import {self.undoes}."] if self.undoes else []
            accounts += [sheet.account() for sheet in self.sheets]
            names = {sheet.source.id: sheet.file_name for sheet in self.sheets}
            self.number = record.sources.add_import(self.project_id, " ".join(accounts), names)

    def _has_changed(self, sheet: Revision) -> bool:
        """A row that is typed otherwise and reads alike is no difference, but is stored."""
        sources = self.record.sources
        has_new_rows = sources.has_rows_of(sheet.source.id, sources.next_import())
        return bool(sheet.differences or sheet.is_first or has_new_rows)


class UnconfirmedError(Exception):
    """Nothing was stored, as the user has not yet seen what `work` would do."""

    def __init__(self, work: Import) -> None:
        self.work = work


@contextmanager
def _importing(station: Station, project: str | None, confirmed: str | None) -> Iterator[Import]:
    with station.record.changing():
        if project:
            station.open_within_change(project)
        work = Import(station)
        yield work
        if confirmed is not None and work.replaces and confirmed != work.checksum:
            raise UnconfirmedError(work)


def import_sheets(
    station: Station,
    given: Mapping[SheetKind, GivenSheet],
    basis: str | None = None,
    project: str | None = None,
    confirmed: str | None = None,
) -> Import:
    """Each sheet replaces what its source gave before.

    A `project` is opened first, and stays open only if the sheets are stored. With `confirmed`,
    an import that alters a source is stored only if that is its checksum.
    """
    shots, cores = given.get("readings"), given.get("cores")
    with _importing(station, project, confirmed) as work:
        if shots:
            listed, has_elements = new_readings(shots.read), names_elements(shots.read)
            survey = SurveySheet(
                work.record, station.project(), shots.file_name, listed, has_elements
            )
            if shots.choice == NEW_SHEET:
                survey.shots, survey.exported = listed, 0
            has_regions = cols.REGION.name in shots.read.sheet.readings.texts
            region = "" if has_regions or not cores else only_region(cores.read.sheet)
            if rows := list(map(shot_row, survey.shots)):
                found = _source_of(work, "readings", shots, rows)
                work.sheets.append(survey.take(found, rows, region))
            else:
                work.notes += survey.notes
        if cores:
            sheet = CoreSheet(station, cores.file_name, cores.read, basis)
            if sheet.rows or not sheet.exported:
                found = _source_of(work, "cores", cores, sheet.rows)
                work.sheets.append(sheet.take(found, work.cores))
            else:
                work.notes += sheet.notes
        work.finish()
    return work


def _source_of(
    work: Import, kind: SheetKind, given: GivenSheet, rows: list[SheetRow]
) -> SourceMatch:
    finder = SourceFinder(work.record, work.project_id, kind, given.file_name, rows)
    return finder.chosen(given.choice) if given.choice else finder.recognise()


def undo_import(station: Station, number: int, confirmed: str | None = None) -> Import:
    """Take its sheets back to how they stood before it. That counts as an import too."""
    with _importing(station, None, confirmed) as work:
        record, sources = work.record, work.record.sources
        if sources.project_of(number) != work.project_id:
            raise InputError(notes.NO_SUCH_IMPORT(number, station.project().name))
        work.undoes, revised = number, sources.revised_by(number)
        for source in revised:
            now, then = sources.rows(source), sources.rows(source, before_import=number)
            then = [row._replace(is_withdrawn=False) for row in then]
            name = sources.file_name_before(source, number)
            if source.kind == "readings":
                store = ShotStore(record, Arrivals(record, work.project_id, name))
                sheet = store.revise(source, now, then)
            else:
                sheet = revise(record, source, now, then, work.cores)
            work.sheets.append(sheet._replace(file_name=name))
        work.finish()
        if work.number:
            for source in revised:
                sources.mark_undone(source.id, number, work.number)
    return work
