"""Take a watched file as a sheet. Nobody can be asked, so a doubtful one waits or is added."""

import json
from collections import defaultdict, deque
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pulsecrete_devices.record.record import Record
from pulsecrete_devices.record.sources import SheetRow, shot_row
from pulsecrete_devices.record.watched import WatchedFile
from pulsecrete_devices.station.changes import Station
from pulsecrete_devices.station.importing import Import
from pulsecrete_devices.station.intake import NewReading, is_usable
from pulsecrete_devices.station.recognising import SourceFinder, SourceMatch
from pulsecrete_devices.station.survey_sheets import SurveySheet


class FolderFile(NamedTuple):
    path: Path
    modified_ns: int
    constants: Mapping[str, str]
    shots: list[NewReading]
    open_shots: int  # how many of the last are on a line with no ending
    names_elements: bool


class TakenFile(NamedTuple):
    work: Import
    new_ids: list[int]
    held_back: int  # on a line that seems half written


def take_file(station: Station, file: FolderFile) -> TakenFile:
    """Store a file's revision, whole or not at all. Raises InputError for one that must wait."""
    record = station.record
    with record.changing():
        work, before = Import(station), record.watched.get(file.path)
        constants = json.dumps(file.constants, sort_keys=True)
        shots, whole = file.shots, len(file.shots) - file.open_shots
        if not all(map(is_usable, shots[whole:])):
            shots = shots[:whole]
        survey = SurveySheet(record, station.project(), file.path.name, shots, file.names_elements)
        rows = list(map(shot_row, survey.shots))
        finder = SourceFinder(record, work.project_id, "readings", survey.name, rows)
        own = next((s for s in finder.sources if before and s.id == before.source_id), None)
        earlier = finder.rows_of(own) if own else []
        as_stored = _with_earlier_constants(record, file, survey.shots, earlier)

        found: SourceMatch | None = None
        if before and _is_untouched(record, file, before, rows):
            # It stays where it went, and stays undone. Only other options may now read it better.
            if not own or (own.import_id, constants) != (before.import_id, before.constants):
                return TakenFile(work, [], 0)
            found = finder.as_revision(own)
            if _refused(rows) > _refused(found.rows):
                return TakenFile(work, [], 0)
        elif before and own and _has_grown(earlier, as_stored, before.open_rows):
            found = finder.as_revision(own)
        if rows:
            found = found or finder.recognise(may_ask=False)
            if own and found.source == own:
                survey.shots, rows = as_stored, list(map(shot_row, as_stored))
            work.sheets.append(survey.take(found, rows, keeps_apart=True))
        else:
            work.notes += survey.notes
        work.finish()

        source = work.sheets[0].source if work.sheets else None
        now = WatchedFile(
            file.modified_ns,
            constants,
            work.project_id,
            source.id if source else None,
            work.number or (source.import_id if source else None),
            open_rows=len(shots) - whole,
        )
        record.watched.mark_read(str(file.path), now)
    return TakenFile(work, survey.new_ids, len(file.shots) - len(shots))


def _with_earlier_constants(
    record: Record, file: FolderFile, shots: list[NewReading], earlier: list[SheetRow]
) -> list[NewReading]:
    """A crew that moves on to `region=Pier` must not take the file's earlier rows along."""
    headers = [name for shot in shots[:1] for name in shot.cells if name not in file.constants]
    typed_now = {shot_row(shot).typed for shot in shots}
    stored: dict[tuple[str | None, ...], deque[NewReading]] = defaultdict(deque)
    for row in earlier:
        if row.typed not in typed_now:
            old = NewReading.repeating(record.readings.get(row.item_id))._replace(place=row.place)
            stored[tuple(map(old.cells.get, headers))].append(old)
    alike = (stored.get(tuple(map(shot.cells.get, headers))) for shot in shots)
    return [old.popleft() if old else shot for old, shot in zip(alike, shots, strict=True)]


def _has_grown(earlier: list[SheetRow], shots: list[NewReading], open_rows: int) -> bool:
    """Whether the file goes on from its finished rows. Its last line may have been unfinished."""
    finished = [row.typed for row in earlier[: len(earlier) - open_rows]]
    start = [shot_row(shot).typed for shot in shots[: len(finished)]]
    return len(shots) > len(finished) and start == finished


def _is_untouched(
    record: Record, file: FolderFile, before: WatchedFile, rows: list[SheetRow]
) -> bool:
    if before.modified_ns is not None:
        return before.modified_ns == file.modified_ns
    (source,) = record.sources.revised_by(before.import_id or 0)  # version 1 kept no time
    return [row.measured for row in record.sources.rows(source)] == [row.measured for row in rows]


def _refused(rows: list[SheetRow]) -> int:
    return sum("faults" in row.values for row in rows)
