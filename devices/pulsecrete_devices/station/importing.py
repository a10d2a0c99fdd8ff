"""Take a survey's sheet and a laboratory's into the record, whole or not at all."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.calibration.fitting import only_region
from pulsecrete.errors import InputError
from pulsecrete.notes import plural
from pulsecrete.survey.columns import REGION
from pulsecrete.survey.core_sheets import Located, sheet_basis, take_cores
from pulsecrete.survey.notes import CoreMatchesNoPlace
from pulsecrete.survey.places import region_key
from pulsecrete.survey.reading import ReadSheet
from pulsecrete.survey.sheets import Sheet
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import NewReading, new_readings
from pulsecrete_devices.station.logbook import log_region
from pulsecrete_devices.station.notes import SheetDiffers
from pulsecrete_devices.station.regions import FetchedRegion, fetch_survey
from pulsecrete_devices.station.storing import READ_AGAIN, Arrivals


class Imported(NamedTuple):
    readings: int
    known_readings: int
    cores: int
    known_cores: int

    def sentence(self) -> str:
        counts = f"{plural(self.readings, 'reading')} and {plural(self.cores, 'core')}"
        if not self.known_readings and not self.known_cores:
            return f"Stored {counts}."
        known = f"{plural(self.known_readings, 'reading')} and {plural(self.known_cores, 'core')}"
        return f"Stored {counts}. Already on record, and not stored again: {known}."


def import_sheets(
    station: Station,
    shots: ReadSheet | None,
    cores: ReadSheet | None,
    basis: str | None,
    project: str | None = None,
) -> Imported:
    """What an earlier import of the same rows stored is not stored again.

    A `project` is opened first, and stays open only if the sheets are stored.
    """
    new_shots = listed_shots = new_cores = listed_cores = 0
    with station.record.changing():
        if project:
            station.open_within_change(project)
        project_id = station.project().id
        if shots:
            readings = shots.sheet.readings
            region = only_region(cores.sheet if cores else None)
            readings.texts.setdefault(REGION.name, [region] * readings.size)
            new_shots, listed_shots = _store_shots(station.record, project_id, shots), readings.size
        if cores:
            new_cores, listed_cores = _store_cores(station, project_id, cores.sheet, basis)
    return Imported(new_shots, listed_shots - new_shots, new_cores, listed_cores - new_cores)


def _store_shots(record: Record, project_id: int, shots: ReadSheet) -> int:
    """Returns how many are new. A row that could not be read before replaces its refused self."""
    file_name = Path(shots.table.name).name
    arrivals = Arrivals(record, project_id, file_name)
    refused = defaultdict(list)
    for old in record.readings.with_faults(project_id):
        refused[old.source, repr(old.cells)].append(old)
    listed: set[int] = set()
    versions = {file_name}  # the names under which this sheet came before
    for reading in _keyed(new_readings(shots), file_name):
        if known := arrivals.known(reading):
            listed.add(known.id)
            versions.add(known.source)
            arrivals.take_exclusion(reading, known.place_id)
        elif not reading.faults and (earlier := refused.get((file_name, repr(reading.cells)))):
            old = earlier.pop(0)
            arrivals.replace(old, reading, old.place_id, READ_AGAIN)
        else:
            arrivals.add(reading)
    if arrivals.new_ids:
        for old in record.readings.standing_beside(arrivals.new_ids[0]):
            if old.source in versions and old.id not in listed:
                raise InputError(SheetDiffers(old.place.label, "reading"))
    arrivals.estimate()
    return len(arrivals.new_ids)


def _keyed(readings: list[NewReading], file_name: str) -> Iterator[NewReading]:
    """A shot is known by its place and values, and by how many equal ones came before it.

    A row that names no place has only its file and its line for one.
    """
    repeats: Counter[str] = Counter()
    for reading in readings:
        where = reading.place.key if reading.place.is_named else (file_name, *reading.place.key)
        content = repr((where, sorted(reading.inputs.items()), reading.faults))
        repeats[content] += 1
        digest = hashlib.sha256(f"{repeats[content]} {content}".encode()).hexdigest()[:32]
        yield reading._replace(key=f"sheet {digest}")


def _store_cores(
    station: Station, project_id: int, sheet: Sheet, stated_basis: str | None
) -> tuple[int, int]:
    """Returns how many are new, and how many the sheet has."""
    record = station.record
    regions = record.places.regions(project_id)
    ids = record.places.ids_in([region.id for region in regions])
    survey = fetch_survey(record, station.model().task, ids).survey
    by_number = {found.core.number: found for found in take_cores(survey.task, sheet, survey)}
    basis = sheet_basis(sheet, stated_basis)
    unlisted = record.cores.of_project(project_id)
    changed: dict[int, None] = {}
    newly_cored = []
    for found in by_number.values():
        place_id = _place_id(record, project_id, found, [region.name for region in regions])
        place = record.places.get(place_id)
        assert place is not None
        specimen = found.core.specimen._replace(name=place.place.label)
        same = [old for old in unlisted if (old.place_id, old.specimen) == (place_id, specimen)]
        if same:
            unlisted.remove(min(same, key=lambda old: bool(old.withdrawal_reason)))
            continue
        own_basis = None if specimen.ratio else basis
        record.cores.add(place_id, specimen, found.stated, record.readings.last_id(), own_basis)
        changed[place.region_id] = None
        newly_cored.append(place_id)
    for old in unlisted:
        if old.place_id in newly_cored and not old.withdrawal_reason:
            raise InputError(SheetDiffers(old.place.label, "core"))
    for region_id in changed:
        region = FetchedRegion(record, record.places.region(region_id))
        if region.problem:
            raise region.problem
        log_region(record, region)
    return len(newly_cored), len(by_number)


def _place_id(record: Record, project_id: int, found: Located, regions: list[str]) -> int:
    """A core with a velocity of its own may be from a new place, but not from a new region."""
    region = found.region or (regions[0] if len(regions) == 1 else "")
    if region_key(region) not in map(region_key, regions):
        raise InputError(CoreMatchesNoPlace(found.core.place.label, ()))
    return record.places.find_or_add(project_id, replace(found.core.place, region=region))
