"""Which of a watched file's rows are new.

A file that still begins with all the rows that it gave before adds only the rows after them, unless
it has been written since and now goes to another project or has other constants. Every other file
is new, and all its rows are stored.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pulsecrete_devices.record.readings import StoredReading
from pulsecrete_devices.record.watched import WatchedFile
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.intake import NewReading, is_usable, kept_apart
from pulsecrete_devices.station.storing import READ_AGAIN, Arrivals


class ExportedFile(NamedTuple):
    path: Path
    modified_ns: int
    constants: Mapping[str, str]
    shots: list[NewReading]
    open_shots: int  # how many of the last are on a line with no ending
    names_elements: bool


class Taken(NamedTuple):
    new_ids: list[int]
    known: int
    held_back: int  # on a line that seems half written
    is_rewritten: bool  # whether another file was read under its path before


def take_file(station: Station, file: ExportedFile) -> Taken:
    """Store a file's new rows, all or none."""
    record = station.record
    with record.changing():
        project_id, constants = station.project().id, json.dumps(file.constants, sort_keys=True)
        watched = earlier = record.watched.latest(file.path)
        stored = record.readings.of_watched_file(earlier.id) if earlier else []
        if watched is None or not _continues(file, watched, stored, project_id, constants):
            watched, stored = record.watched.add(file.path, project_id, constants), []

        shots = file.shots if file.names_elements else kept_apart(file.shots, watched.label)
        whole = len(shots) - file.open_shots
        if not all(map(is_usable, shots[whole:])):
            shots = shots[: max(whole, len(stored))]
        arrivals = Arrivals(record, project_id, file.path.name)
        for position, shot in enumerate(shots):
            old = stored[position] if position < len(stored) else None
            reading_id = _renew(arrivals, file, old, shot) if old else arrivals.add(shot)
            if reading_id:
                record.watched.link_row(watched.id, position, reading_id)
        arrivals.estimate()
        if watched.constants is None:
            watched = watched._replace(constants=_constants_of(stored[-1], file))
        now = watched._replace(modified_ns=file.modified_ns, open_rows=len(shots) - whole)
        record.watched.mark_read(file.path, now)
    known, held_back = len(shots) - len(arrivals.new_ids), len(file.shots) - len(shots)
    return Taken(arrivals.new_ids, known, held_back, bool(earlier and earlier.id != watched.id))


def _continues(
    file: ExportedFile,
    earlier: WatchedFile,
    stored: list[StoredReading],
    project_id: int,
    constants: str,
) -> bool:
    is_untouched = earlier.modified_ns in (None, file.modified_ns)
    goes_elsewhere = (earlier.project_id, earlier.constants) != (project_id, constants)
    if len(file.shots) < len(stored) or (goes_elsewhere and not is_untouched):
        return False
    whole = len(stored) - earlier.open_rows
    return all(
        _is_same_row(file, old, shot) or (position >= whole and _completes(file, old, shot))
        for position, (old, shot) in enumerate(zip(stored, file.shots, strict=False))
    )


def _cell_pairs(file: ExportedFile, old: StoredReading, shot: NewReading) -> list[tuple[str, str]]:
    """Each of the file's own cells, then and now."""
    own = [header for header in shot.cells if header not in file.constants]
    return [(old.cells.get(header, ""), shot.cells[header]) for header in own]


def _is_same_row(file: ExportedFile, old: StoredReading, shot: NewReading) -> bool:
    return all(then == now for then, now in _cell_pairs(file, old, shot))


def _completes(file: ExportedFile, old: StoredReading, shot: NewReading) -> bool:
    return all(now.startswith(then) for then, now in _cell_pairs(file, old, shot))


def _renew(
    arrivals: Arrivals, file: ExportedFile, old: StoredReading, shot: NewReading
) -> int | None:
    """Replace a reading whose line has been finished since, or that can only now be read."""
    if not _is_same_row(file, old, shot):
        if old.withdrawal_reason:
            return arrivals.add(shot)
        return arrivals.replace(old, shot, arrivals.place_of(shot), "its line was half written")
    is_now_readable = is_usable(shot) and not is_usable(old)
    if is_now_readable and old.cells == shot.cells and not old.withdrawal_reason:
        return arrivals.replace(old, shot, old.place_id, READ_AGAIN)
    return None


def _constants_of(reading: StoredReading, file: ExportedFile) -> str:
    """Version 1 kept them only among each reading's cells."""
    own = file.shots[0].cells.keys() - file.constants.keys()
    constants = {header: cell for header, cell in reading.cells.items() if header not in own}
    return json.dumps(constants, sort_keys=True)
