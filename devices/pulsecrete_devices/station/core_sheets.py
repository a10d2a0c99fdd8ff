"""Turn a laboratory's sheet into rows at the project's places."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.api import refuse_likely_loads
from pulsecrete.core.api import UNPLACED, Note, Place, Specimen, cols, region_key
from pulsecrete.sheets.api import ReadSheet, Sheet, sheet_basis, split_excluded
from pulsecrete.structures.api import Matcher, Survey, take_cores
from pulsecrete_devices.record.cores import StoredCore
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.record.sources import SheetRow, core_row
from pulsecrete_devices.station import notes
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.differences import Revision
from pulsecrete_devices.station.recognising import SourceMatch
from pulsecrete_devices.station.regions import fetch_survey
from pulsecrete_devices.station.revising import CoreStore, revise

_EXPORT_HEADERS = {"project", cols.WITHDRAWAL.name, cols.CORE_ID.name}
_ROUNDING = 1e-3  # of an exported strength


class CoreSheet:
    """A file's cores, apart from those that are the project's own, exported."""

    def __init__(self, station: Station, name: str, read: ReadSheet, basis: str | None) -> None:
        self._record, self._project_id, self.name = station.record, station.project().id, name
        self._on_record = station.record.cores.of_project(self._project_id)
        self._is_an_export = set(read.table.header) >= _EXPORT_HEADERS
        self.notes: list[Note] = []
        listed = list(self._located(station, read.sheet, basis))
        self.cores = [core for core in listed if not self._is_exported(core.specimen)]
        self.exported = len(listed) - len(self.cores)
        if self.exported:
            self.notes.append(notes.OWN_EXPORT(name, self.exported))
        places = station.record.places
        for position, core in enumerate(self.cores):
            stored = station.place(places.find_or_add(self._project_id, core.place))
            place = replace(stored.place, exclusion="")
            self.cores[position] = core._replace(place_id=stored.id, place=place)
        self.rows = list(map(core_row, self.cores))

    def take(self, found: SourceMatch, store: CoreStore) -> Revision:
        """A core that another sheet gave, or the page, is not stored again."""
        record, own = self._record, {row.item_id for row in found.rows}
        others: dict[int, list[StoredCore]] = defaultdict(list)  # by place
        for core in self._on_record:
            if core.id not in own:
                others[core.place_id].append(core)
        own_marks = {row.mark for row in found.rows}
        rows: list[SheetRow] = []
        known = []
        for core, row in zip(self.cores, self.rows, strict=True):
            same = [old for old in others[core.place_id] if old.is_same(core.specimen)]
            if not same or row.mark in own_marks:
                rows.append(row)
                continue
            old = min(same, key=lambda old: bool(old.withdrawal_reason))
            others[core.place_id].remove(old)
            known.append(old.place.label)
            is_excluded = core.withdrawal_reason and not old.withdrawal_reason
            if is_excluded:
                record.cores.withdraw(old.id, core.withdrawal_reason)
            if record.cores.complete(old, core.specimen) or is_excluded:
                store.region_ids.add(old.region_id)
        source = found.source or record.sources.add(self._project_id, "cores", self.name)
        revision = revise(record, source, found.rows, rows, store)
        said = [*self.notes, *found.notes]
        if known:
            said.append(notes.CORES_ON_RECORD(tuple(known)))
        cored = {old.place_id for old in chain(*others.values()) if not old.withdrawal_reason}
        added = [each.after for each in revision.differences if each.after and not each.before]
        if beside := tuple(row.place.label for row in added if row.place_id in cored):
            said.append(notes.BESIDE_OTHER_CORES(beside))
        return revision._replace(file_name=self.name, notes=said)

    def _located(self, station: Station, whole: Sheet, basis: str | None) -> Iterator[StoredCore]:
        record, project_id = self._record, self._project_id
        survey = _places_with_readings(station, project_id)
        matcher = Matcher(survey)
        _follow_renames(record, project_id, matcher, whole)
        sheet, excluded = split_excluded(whole)
        cored = [core.place.region for core in self._on_record]
        surveyed = survey if survey.shots.size else None
        located = take_cores(survey.task, sheet, surveyed, other_regions=cored)
        by_number = {found.core.number: found for found in located}
        drilled = [found.core for found in by_number.values() if found.core.is_paired]
        refuse_likely_loads(station.model().file, drilled, sheet.bare_strength)
        basis = sheet_basis(sheet, basis)
        for found in by_number.values():
            place, specimen = replace(found.core.place, region=found.region), found.core.specimen
            own_basis = None if specimen.ratio else basis
            yield StoredCore(0, 0, 0, own_basis, 0, "", dict(found.stated), specimen, place)
        regions = [found.region for found in located]
        regions += [region.name for region in record.places.regions(project_id)]
        for core in excluded:
            self.notes.append(core.note)
            at = _place_of_excluded(record, project_id, matcher, core.place, regions)
            if core.specimen and at:
                yield StoredCore(0, 0, 0, None, 0, core.reason, {}, core.specimen, at)

    def _is_exported(self, specimen: Specimen) -> bool:
        return self._is_an_export and any(
            specimen.laboratory_number == (old.specimen.laboratory_number or str(old.id))
            and math.isclose(specimen.measured_mpa, old.specimen.measured_mpa, rel_tol=_ROUNDING)
            for old in self._on_record
        )


def _places_with_readings(station: Station, project_id: int) -> Survey:
    record, task = station.record, station.model().task
    region_ids = [region.id for region in record.places.regions(project_id)]
    fetched = fetch_survey(record, task, record.places.ids_in(region_ids))
    read = fetched.place_ids[np.unique(fetched.survey.shot_place)]
    is_whole = len(read) == len(fetched.place_ids)
    return (fetched if is_whole else fetch_survey(record, task, read)).survey


def _follow_renames(record: Record, project_id: int, matcher: Matcher, sheet: Sheet) -> None:
    """Give a row the present name of its place, if the page has renamed that."""
    names = (cols.REGION.name, cols.ELEMENT.name, cols.LOCATION.name)
    columns = [list(sheet.readings.text(name)) for name in names]
    for row, (region, element, location) in enumerate(zip(*columns, strict=True)):
        place = Place(region, element, location or UNPLACED)
        if matcher.has(place):
            continue
        now = _as_now_named(record, project_id, place)
        texts = (now.region, now.element, location and now.location)
        for name, column, text in zip(names, columns, texts, strict=True):
            if text != column[row]:
                column[row] = text
                sheet.readings.texts[name] = column


def _as_now_named(record: Record, project_id: int, place: Place) -> Place:
    """A laboratory may leave out the region or the element, which may then be any."""
    places = record.places
    completed = [
        Place(place.region or region, place.element or element, place.location)
        for region, element in places.former_parents(place)
    ]
    meant = {now for each in completed if (now := places.as_now_named(project_id, each)) != each}
    return meant.pop() if len(meant) == 1 else places.as_now_named(project_id, place)


def _place_of_excluded(
    record: Record, project_id: int, matcher: Matcher, place: Place, regions: list[str]
) -> Place | None:
    """Its place need not be on record, but its region must."""
    if record.places.find(project_id, completed := matcher.completed(place)):
        return completed
    by_key = {region_key(name): name for name in regions}
    region = place.region or (regions[0] if len(by_key) == 1 else None)
    if region is None or region_key(region) not in by_key:
        return None
    return replace(place, region=region, location=place.location if place.is_named else UNPLACED)
