"""Take a survey's sheet and a laboratory's into the record, whole or not at all."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.api import refuse_likely_loads
from pulsecrete.core.api import (
    UNPLACED,
    ExcludedCore,
    InputError,
    Note,
    Place,
    Specimen,
    Voice,
    cols,
    name_key,
    plural,
    region_key,
)
from pulsecrete.sheets.api import (
    ReadSheet,
    Sheet,
    comparable_inputs,
    only_region,
    sheet_basis,
    split_excluded,
)
from pulsecrete.structures.api import Matcher, Survey, take_cores
from pulsecrete_devices.record.cores import StoredCore
from pulsecrete_devices.record.places import StoredPlace
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import (
    NewReading,
    is_numbered,
    kept_apart,
    names_elements,
    new_readings,
)
from pulsecrete_devices.station.logbook import log_region
from pulsecrete_devices.station.notes import SHEET_DIFFERS
from pulsecrete_devices.station.regions import fetch_region, fetch_survey
from pulsecrete_devices.station.storing import READ_AGAIN, Arrivals


class Imported(NamedTuple):
    readings: int
    known_readings: int
    cores: int
    known_cores: int
    label: str  # the element of the sheet's numbered points, if they were kept apart
    left_out: Sequence[Note] = ()  # the sheet's excluded cores, and any with no factor

    def sentence(self) -> str:
        said = f"Stored {_counted(self.readings, self.cores)}."
        if self.known_readings or self.known_cores:
            known = _counted(self.known_readings, self.known_cores)
            said += f" Already on record, and not stored again: {known}."
        if self.label and self.readings:
            said += (
                " The project already had points with these numbers, so this sheet's are in the"
                f" element {self.label!r}. If they are the same places, merge the two elements."
            )
        return " ".join([said, *map(Voice().sentence, self.left_out)])


def _counted(readings: int, cores: int) -> str:
    return f"{plural(readings, 'reading')} and {plural(cores, 'core')}"


def import_sheets(
    station: Station,
    shots: ReadSheet | None,
    cores: ReadSheet | None,
    basis: str | None,
    project: str | None = None,
    file_name: str | None = None,
) -> Imported:
    """What an earlier import of the same rows stored is not stored again.

    A `project` is opened first, and stays open only if the sheets are stored. `file_name` is
    the user's name for the survey's sheet, where it was read from a copy.
    """
    new_shots = listed_shots = new_cores = listed_cores = 0
    label = ""
    excluded: list[ExcludedCore] = []
    lacking: list[Note] = []
    with station.record.changing():
        if project:
            station.open_within_change(project)
        project_id = station.project().id
        if shots:
            readings = shots.sheet.readings
            region = only_region(cores.sheet if cores else None)
            readings.texts.setdefault(cols.REGION.name, [region] * readings.size)
            file_name = file_name or Path(shots.table.name).name
            listed = new_readings(shots)
            if not names_elements(shots):
                label = _label_of(station.record, project_id, listed, file_name)
            listed = kept_apart(listed, label)
            new_shots = _store_shots(station.record, project_id, listed, file_name)
            listed_shots = len(listed)
        if cores:
            counted, excluded = split_excluded(cores.sheet)
            stored = _store_cores(station, project_id, counted, excluded, basis)
            new_cores, listed_cores, lacking = stored
    counts = (new_shots, listed_shots - new_shots, new_cores, listed_cores - new_cores)
    return Imported(*counts, label, [*(core.note for core in excluded), *lacking])


def _label_of(record: Record, project_id: int, shots: list[NewReading], file_name: str) -> str:
    """What keeps a sheet's numbered points apart from those on record, or "" if none clash.

    A sheet that came before keeps its label. It is known by its name, or by most of its shots.
    """
    numbered = list(filter(is_numbered, shots))
    if not numbered:
        return ""
    label_if_new = ""
    for label in dict.fromkeys([file_name, "", *record.readings.imported_sheets(project_id)]):
        known, clashes = 0, []
        for shot in _keyed(kept_apart(numbered, label), file_name):
            if record.readings.with_key(project_id, shot.key):
                known += 1
            elif place_id := record.places.find(project_id, shot.place):
                clashes.append(record.readings.sources_at(place_id))
        if known > len(clashes) or any(file_name in sources for sources in clashes):
            return label
        if clashes and not label:
            label_if_new = file_name
    return label_if_new


def _store_shots(record: Record, project_id: int, shots: list[NewReading], file_name: str) -> int:
    """Returns how many are new. A row that is now readable replaces its refused version."""
    arrivals = Arrivals(record, project_id, file_name)
    refused = defaultdict(list)
    for old in record.readings.with_faults(project_id):
        refused[old.source, repr(old.cells)].append(old)
    listed: set[int] = set()
    versions = {file_name}  # the names under which this sheet came before
    for reading in _keyed(shots, file_name):
        if known := arrivals.known(reading):
            listed.add(known.id)
            if known in (alike := refused[known.source, repr(known.cells)]):
                alike.remove(known)
            versions.add(known.source)
            arrivals.take_exclusion(reading, known.place_id)
        elif earlier := refused.get((file_name, repr(reading.cells))):
            old = earlier.pop(0)
            if reading.faults:
                listed.add(old.id)
            else:
                arrivals.replace(old, reading, old.place_id, READ_AGAIN)
        else:
            arrivals.add(reading)
    if arrivals.new_ids:
        for old in record.readings.active_at_same_places(arrivals.new_ids[0]):
            if old.source in versions and old.id not in listed:
                raise InputError(SHEET_DIFFERS(old.place.label, "reading"))
    arrivals.estimate()
    return len(arrivals.new_ids)


def _keyed(readings: list[NewReading], file_name: str) -> Iterator[NewReading]:
    """A shot is known by its place and values, and by how many equal ones came before it.

    A row that names no place has only its file and its line for one.
    """
    repeats: Counter[str] = Counter()
    for reading in readings:
        where = reading.place.key if reading.place.is_named else (file_name, *reading.place.key)
        faults = [(fault.code, fault.values) for fault in reading.faults]
        content = repr((where, comparable_inputs(reading.inputs), faults))
        repeats[content] += 1
        digest = hashlib.sha256(f"{repeats[content]} {content}".encode()).hexdigest()[:32]
        yield reading._replace(key=f"sheet {digest}")


def _store_cores(
    station: Station,
    project_id: int,
    sheet: Sheet,
    excluded: list[ExcludedCore],
    stated_basis: str | None,
) -> tuple[int, int, list[Note]]:
    """Returns how many are new, how many the sheet has, and which lack a factor."""
    record = station.record
    regions = record.places.regions(project_id)
    survey = _places_with_readings(station, [region.id for region in regions])
    cored = [core.place.region for core in record.cores.of_project(project_id)]
    surveyed = survey if survey.shots.size else None
    located = take_cores(survey.task, sheet, surveyed, other_regions=cored)
    by_number = {found.core.number: found for found in located}
    drilled = [found.core for found in by_number.values() if found.core.is_paired]
    refuse_likely_loads(station.model().file, drilled, sheet.bare_strength)
    basis = sheet_basis(sheet, stated_basis)
    unlisted = record.cores.of_project(project_id)
    on_record = len(unlisted)
    changed: list[StoredPlace] = []
    added: list[tuple[int, str]] = []
    for found in by_number.values():
        place_id = record.places.find_or_add(
            project_id, replace(found.core.place, region=found.region)
        )
        place, specimen = station.place(place_id), found.core.specimen
        if same := [old for old in unlisted if old.is_same(place.id, specimen)]:
            known = min(same, key=lambda old: bool(old.withdrawal_reason))
            unlisted.remove(known)
            if record.cores.complete(known, specimen):
                changed.append(place)
            continue
        own_basis = None if specimen.ratio else basis
        record.cores.add(place.id, specimen, found.stated, record.readings.last_id(), own_basis)
        changed.append(place)
        added.append((place.id, name_key(specimen.laboratory_number)))
    listed = len(by_number)
    for core in excluded:
        if core.specimen is None:
            continue
        if not (at := _place_of_excluded(record, project_id, survey, core.place)):
            continue
        place, listed = station.place(at), listed + 1
        if _store_excluded(record, place, core.specimen, core.reason, unlisted):
            changed.append(place)
    _refuse_corrections(unlisted, added, repeats_cores=len(unlisted) < on_record)
    said: list[Note] = []
    for region_id in dict.fromkeys(place.region_id for place in changed):
        region = fetch_region(record, region_id)
        if region.problem:
            raise region.problem
        log_region(record, region)
        if region.findings and (cores := region.findings[0].cores):
            said += replace(cores, excluded=()).exclusion_notes
    return len(changed), listed, said


def _places_with_readings(station: Station, region_ids: list[int]) -> Survey:
    record, task = station.record, station.model().task
    fetched = fetch_survey(record, task, record.places.ids_in(region_ids))
    read = fetched.place_ids[np.unique(fetched.survey.shot_place)]
    is_whole = len(read) == len(fetched.place_ids)
    return (fetched if is_whole else fetch_survey(record, task, read)).survey


def _refuse_corrections(
    unlisted: list[StoredCore], added: list[tuple[int, str]], repeats_cores: bool
) -> None:
    """Another certificate adds its cores. A corrected one would count a core twice.

    It is known by a core's number, or by the other cores that it repeats.
    """
    places = {place_id for place_id, _ in added}
    for old in unlisted:
        number = name_key(old.specimen.laboratory_number)
        is_renewed = bool(number) and (old.place_id, number) in added
        if not old.withdrawal_reason and (is_renewed or (repeats_cores and old.place_id in places)):
            raise InputError(SHEET_DIFFERS(old.place.label, "core"))


def _place_of_excluded(record: Record, project_id: int, survey: Survey, place: Place) -> int | None:
    """Its place need not be on record, but its region must."""
    if found := record.places.find(project_id, Matcher(survey).completed(place)):
        return found
    regions = [region.name for region in record.places.regions(project_id)]
    region = place.region or (regions[0] if len(regions) == 1 else None)
    if region is None or region_key(region) not in map(region_key, regions):
        return None
    if not place.is_named:
        place = replace(place, location=UNPLACED)
    return record.places.find_or_add(project_id, replace(place, region=region))


def _store_excluded(
    record: Record, place: StoredPlace, specimen: Specimen, reason: str, unlisted: list[StoredCore]
) -> bool:
    """Keep a core on record as withdrawn. Returns whether that has changed anything."""
    specimen = specimen._replace(name=place.place.label)
    same = [old for old in unlisted if old.is_same(place.id, specimen)]
    if same:
        unlisted.remove(same[0])
        if same[0].withdrawal_reason:
            return False
    last_turn = record.readings.last_id()
    core_id = same[0].id if same else record.cores.add(place.id, specimen, {}, last_turn)
    record.cores.withdraw(core_id, reason)
    return True
