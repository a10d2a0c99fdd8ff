"""Take a survey's sheet and a laboratory's into the record, whole or not at all."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.calibration.api import refuse_likely_loads
from pulsecrete.core.api import (
    ExcludedCore,
    InputError,
    Note,
    Specimen,
    Voice,
    cols,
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
from pulsecrete.structures.api import CoreMatchesNoPlace, Located, Matcher, take_cores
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
    left_out: Sequence[Note] = ()  # the sheet's excluded cores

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
            new_cores, listed_cores = _store_cores(station, project_id, counted, excluded, basis)
    counts = (new_shots, listed_shots - new_shots, new_cores, listed_cores - new_cores)
    return Imported(*counts, label, [core.note for core in excluded])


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
) -> tuple[int, int]:
    """Returns how many are new, and how many the sheet has."""
    record = station.record
    regions = record.places.regions(project_id)
    ids = record.places.ids_in([region.id for region in regions])
    survey = fetch_survey(record, station.model().task, ids).survey
    by_number = {found.core.number: found for found in take_cores(survey.task, sheet, survey)}
    drilled = [found.core for found in by_number.values()]
    refuse_likely_loads(station.model().file, drilled, sheet.bare_strength)
    basis = sheet_basis(sheet, stated_basis)
    unlisted = record.cores.of_project(project_id)
    newly_cored: list[StoredPlace] = []
    for found in by_number.values():
        place = station.place(_place_id(record, project_id, found, [r.name for r in regions]))
        specimen = found.core.specimen._replace(name=place.place.label)
        same = [old for old in unlisted if old.is_same(place.id, specimen)]
        if same:
            unlisted.remove(min(same, key=lambda old: bool(old.withdrawal_reason)))
            continue
        own_basis = None if specimen.ratio else basis
        record.cores.add(place.id, specimen, found.stated, record.readings.last_id(), own_basis)
        newly_cored.append(place)
    listed = len(by_number)
    for core in excluded:
        place_id = record.places.find(project_id, Matcher(survey).completed(core.place))
        if core.specimen is None or place_id is None:
            continue
        place, listed = station.place(place_id), listed + 1
        if _store_excluded(record, place, core.specimen, core.reason, unlisted):
            newly_cored.append(place)
    cored_ids = {place.id for place in newly_cored}
    for old in unlisted:
        if old.place_id in cored_ids and not old.withdrawal_reason:
            raise InputError(SHEET_DIFFERS(old.place.label, "core"))
    for region_id in dict.fromkeys(place.region_id for place in newly_cored):
        region = fetch_region(record, region_id)
        if region.problem:
            raise region.problem
        log_region(record, region)
    return len(newly_cored), listed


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


def _place_id(record: Record, project_id: int, found: Located, regions: list[str]) -> int:
    """A core with a velocity of its own may be from a new place, but not from a new region."""
    region = found.region or (regions[0] if len(regions) == 1 else "")
    if region_key(region) not in map(region_key, regions):
        raise InputError(CoreMatchesNoPlace(found.core.place.label, ()))
    return record.places.find_or_add(project_id, replace(found.core.place, region=region))
