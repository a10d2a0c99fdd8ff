"""Make each sheet that versions 1 and 2 stored the first revision of a source."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete_devices.record.connection import Connection
from pulsecrete_devices.record.cores import CoreQueries
from pulsecrete_devices.record.places import PlaceQueries
from pulsecrete_devices.record.readings import ReadingQueries, StoredReading
from pulsecrete_devices.record.sources import (
    UNKNOWN_FILE,
    SheetRow,
    SheetSource,
    SourceQueries,
    core_row,
    shot_row,
)
from pulsecrete_devices.record.watched import WatchedFile, WatchedQueries

_READ_AGAIN = "read again with other options"  # a refused row, whose successor stands for it


class EarlierFile(NamedTuple):
    """One that `watch` has read."""

    path: str
    project_id: int
    reading_ids: list[int]
    label: str = ""
    modified_ns: int | None = None
    constants: str | None = None
    open_rows: int = 0


def make_sources(db: Connection, watched: Iterable[EarlierFile]) -> None:
    sources, readings = SourceQueries(db), ReadingQueries(db)
    for file in watched:
        name = PureWindowsPath(file.path).name  # it takes either kind of slash
        source = sources.set_label(sources.add(file.project_id, "readings", name), file.label)
        rows = [_row_of(db, readings.get(each)) for each in file.reading_ids]
        number = _add_first_revision(sources, file.project_id, source, rows)
        read = (file.modified_ns, file.constants, file.project_id, source.id, number)
        WatchedQueries(db).mark_read(file.path, WatchedFile(*read, file.open_rows))

    query = """SELECT DISTINCT p.project_id, g.source, g.id
        FROM reading_keys k JOIN readings g ON g.id = k.reading_id
        JOIN named_places p ON p.id = g.place_id
        WHERE k.key GLOB 'sheet *' AND g.withdrawal_reason != ? ORDER BY g.id"""
    sheets = defaultdict(list)
    for project_id, name, reading_id in db.run(query, _READ_AGAIN):
        sheets[project_id, name].append(reading_id)
    for (project_id, name), reading_ids in sheets.items():
        source = sources.add(project_id, "readings", name)
        rows = [_row_of(db, readings.get(each)) for each in reading_ids]
        if any(row.place.element.endswith(name) for row in rows):
            sources.set_label(source, name)
        _add_first_revision(sources, project_id, source, rows)

    for (project_id,) in db.run("SELECT id FROM projects").fetchall():
        # Only the page could withdraw a core, so no sheet gave that reason.
        cores = CoreQueries(db).of_project(project_id)
        if rows := [core_row(core._replace(withdrawal_reason="")) for core in cores]:
            source = sources.add(project_id, "cores", UNKNOWN_FILE)
            _add_first_revision(sources, project_id, source, rows)


def _row_of(db: Connection, reading: StoredReading) -> SheetRow:
    """A reason to exclude its place is the sheet's, if it is among the reading's cells."""
    cells = {cell.strip() for cell in reading.cells.values()}
    reasons = PlaceQueries(db).exclusions_at(reading.place_id)
    place = replace(reading.place, exclusion=next((why for why in reasons if why in cells), ""))
    return shot_row(reading)._replace(
        place=place, place_id=reading.place_id, item_id=reading.id, is_named_as_typed=False
    )


def _add_first_revision(
    sources: SourceQueries, project_id: int, source: SheetSource, rows: list[SheetRow]
) -> int:
    account = f"{source.name}: stored by an earlier release."
    import_id = sources.add_import(project_id, account, {source.id: source.file_name})
    sources.add_rows(source.id, import_id, rows)
    return import_id
