"""Take a watched file as a sheet. Nobody can be asked, so a doubtful one waits or is added."""

import json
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


class Outcome(NamedTuple):
    work: Import
    new_ids: list[int]
    held_back: int  # on a line that seems half written


def take_file(station: Station, file: FolderFile) -> Outcome:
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
        sheets = SourceFinder(record, work.project_id, "readings", survey.name, rows)
        own = next((s for s in sheets.sources if before and s.id == before.source_id), None)

        found: SourceMatch | None = None
        if before and _is_untouched(record, file, before, rows):
            # It stays where it went, and stays undone. Only other options may now read it better.
            if not own or (own.import_id, constants) != (before.import_id, before.constants):
                return Outcome(work, [], 0)
            found = sheets.as_revision(own)
            if _refused(rows) > _refused(found.rows):
                return Outcome(work, [], 0)
        elif before and own and before.open_rows:  # its last line may have been finished since
            finished = [row.typed for row in sheets.rows_of(own)[: -before.open_rows]]
            is_continued = finished == [row.typed for row in rows[: len(finished)]]
            if is_continued and constants == before.constants:
                found = sheets.as_revision(own)
        if rows:
            found = found or sheets.recognise(may_ask=False)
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
    return Outcome(work, survey.new_ids, len(file.shots) - len(shots))


def _is_untouched(
    record: Record, file: FolderFile, before: WatchedFile, rows: list[SheetRow]
) -> bool:
    if before.modified_ns is not None:
        return before.modified_ns == file.modified_ns
    (source,) = record.sources.revised_by(before.import_id or 0)  # version 1 kept no time
    return [row.measured for row in record.sources.rows(source)] == [row.measured for row in rows]


def _refused(rows: list[SheetRow]) -> int:
    return sum("faults" in row.values for row in rows)
