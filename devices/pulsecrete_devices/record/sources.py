"""Queries on sources: the sheets of a project, with the rows that each revision of them gave."""

import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from pulsecrete.core.api import Place, cols, name_key
from pulsecrete_devices.record.connection import AMONG, Queries, as_list
from pulsecrete_devices.record.cores import StoredCore
from pulsecrete_devices.record.readings import encode_faults

SheetKind = Literal["readings", "cores"]
UNKNOWN_FILE = ""  # earlier releases did not keep which sheet a core came from
_MEASUREMENTS = (cols.TIME.name, cols.VELOCITY.name, cols.REBOUND.name)
_SOURCES = """SELECT s.id, s.kind, s.name, s.label, v.file_name, v.import_id
    FROM sources s JOIN revisions v ON v.source_id = s.id
    WHERE v.import_id = (SELECT max(import_id) FROM revisions WHERE source_id = s.id)"""


class SheetSource(NamedTuple):
    id: int
    kind: SheetKind
    name: str  # its first file's, numbered if another source has that name
    label: str  # the element of its numbered points
    file_name: str  # of its latest revision
    import_id: int


class SheetRow(NamedTuple):
    """A shot or a core, as its sheet gave it."""

    place: Place  # as the sheet names it
    place_id: int  # where that name leads, after any renames. 0 until it is known
    measured: str  # the time, velocity, rebound number or strength alone
    typed: int  # a checksum of a shot's cells, which no option for reading them changes
    content: str  # all that was read, as JSON
    item_id: int = 0  # of the reading or the core
    is_named_as_typed: bool = True  # earlier releases kept only the place's present name
    id: int = 0
    is_withdrawn: bool = False

    @property
    def key(self) -> str:
        """Rows that name no place are all alike in that."""
        region, element, location = self.place.key
        return f"{region}\t{element}\t{location if self.place.is_named else ''}"

    @property
    def mark(self) -> str:
        return f"{self.key}\t{self.measured}"

    @property
    def values(self) -> dict[str, Any]:
        return json.loads(self.content)


class PastImport(NamedTuple):
    number: int
    clock: str
    account: str
    undone_by: int | None


def shot_content(reading: Any) -> str:
    """Of a stored reading or a new one."""
    texts = {"faults": encode_faults(reading.faults), "remarks": reading.remarks}
    given = reading.inputs | {name: text for name, text in texts.items() if text}
    return json.dumps(given, sort_keys=True)


def shot_row(reading: Any) -> SheetRow:
    inputs = reading.inputs
    measured = next((inputs[name] for name in _MEASUREMENTS if name in inputs), "")
    typed = zlib.crc32("\t".join(filter(None, reading.cells.values())).encode(errors="replace"))
    return SheetRow(reading.place, 0, str(measured), typed, shot_content(reading))


def core_row(core: StoredCore) -> SheetRow:
    values = core.specimen._asdict() | {"name": "", "stated": core.stated, "basis": core.basis}
    content = json.dumps(values | {"reason": core.withdrawal_reason}, sort_keys=True)
    measured = str(core.specimen.measured_mpa)
    return SheetRow(core.place, core.place_id, measured, 0, content, core.id)


class SourceQueries(Queries):
    def of_project(self, project_id: int, kind: SheetKind) -> list[SheetSource]:
        """The one that was last revised comes first."""
        query = f"{_SOURCES} AND s.project_id = ? AND s.kind = ? ORDER BY v.import_id DESC"
        return [SheetSource(*row) for row in self._db.run(query, project_id, kind)]

    def revised_by(self, import_id: int) -> list[SheetSource]:
        """The survey comes first."""
        test = "s.id IN (SELECT source_id FROM revisions WHERE import_id = ?)"
        rows = self._db.run(f"{_SOURCES} AND {test} ORDER BY s.kind DESC", import_id)
        return [SheetSource(*row) for row in rows]

    def add(self, project_id: int, kind: SheetKind, file_name: str) -> SheetSource:
        query = "SELECT name FROM sources WHERE project_id = ?"
        taken = {name_key(name) for (name,) in self._db.run(query, project_id)}
        name = first = file_name or "earlier cores"
        number = 1
        while name_key(name) in taken:
            number += 1
            name = f"{first} ({number})"
        source_id = self._db.insert("sources", project_id=project_id, kind=kind, name=name)
        return SheetSource(source_id, kind, name, "", file_name, 0)

    def set_label(self, source: SheetSource, label: str) -> SheetSource:
        self._db.update("sources", source.id, label=label)
        return source._replace(label=label)

    def rows(self, source: SheetSource, before_import: int | None = None) -> list[SheetRow]:
        """Those of its latest revision, or of the one that an import found."""
        test = "r.added_by < ?2 AND (r.removed_by IS NULL OR r.removed_by >= ?2)"
        is_replaced = "i.replaced_by IS NOT NULL" if source.kind == "readings" else "0"
        query = f"""SELECT r.region, r.element, r.location, r.exclusion, r.place_id, r.measured,
                r.typed, r.content, r.item_id, r.is_named_as_typed, r.id,
                i.withdrawal_reason != '' AND NOT {is_replaced}
            FROM source_rows r CROSS JOIN {source.kind} i ON i.id = r.item_id
            WHERE r.source_id = ?1 AND {test} ORDER BY r.id"""
        found = self._db.run(query, source.id, before_import or self.next_import())
        return [SheetRow(Place(*row[:4]), *row[4:]) for row in found]

    def holding(self, marks: Iterable[str], fewest: int) -> set[int]:
        """The sources whose latest revision has this many of these measurements at their places.

        One is enough for an earlier release's rows, whose places may have had other names.
        """
        query = f"""SELECT source_id FROM source_rows WHERE mark {AMONG} AND removed_by IS NULL
            GROUP BY source_id HAVING count(*) >= ? OR NOT min(is_named_as_typed)"""
        return {source_id for (source_id,) in self._db.run(query, json.dumps(list(marks)), fewest)}

    def exclusion_at(self, place_id: int) -> str:
        """The reason that any sheet gives today."""
        query = """SELECT exclusion FROM source_rows
            WHERE place_id = ? AND removed_by IS NULL AND exclusion != '' ORDER BY id DESC"""
        return self._db.value(query, place_id) or ""

    def cores_excluded_by_sheets(self) -> set[int]:
        query = """SELECT c.id FROM sources s JOIN source_rows r ON r.source_id = s.id
            JOIN cores c ON c.id = r.item_id
            WHERE s.kind = 'cores' AND c.withdrawal_reason = json_extract(r.content, '$.reason')
                AND c.withdrawal_reason != '' """
        return {core_id for (core_id,) in self._db.run(query)}

    def add_rows(self, source_id: int, import_id: int, rows: Iterable[SheetRow]) -> None:
        def columns(row: SheetRow) -> tuple[Any, ...]:
            place = row.place
            names = (place.region, place.element, place.location, place.exclusion)
            given = (row.measured, row.mark, row.typed, row.content, row.item_id)
            return source_id, import_id, *names, row.is_named_as_typed, row.place_id, *given

        query = f"INSERT INTO source_rows VALUES (NULL, ?, ?, NULL{', ?' * 11})"
        self._db.run_each(query, map(columns, rows))

    def remove_rows(self, import_id: int, rows: Iterable[SheetRow]) -> None:
        query = f"UPDATE source_rows SET removed_by = ? WHERE id {AMONG}"
        self._db.run(query, import_id, as_list(row.id for row in rows))

    def split_off(self, project_id: int, source: SheetSource, rows: list[SheetRow]) -> None:
        """Make some of its rows a source of their own, which came in the same import."""
        other = self.add(project_id, source.kind, source.file_name)
        query = f"UPDATE source_rows SET source_id = ?, added_by = ? WHERE id {AMONG}"
        self._db.run(query, other.id, source.import_id, as_list(row.id for row in rows))
        self._db.insert(
            "revisions", source_id=other.id, import_id=source.import_id, file_name=other.file_name
        )

    def pair_cores_with(self, turns: Mapping[int, int]) -> None:
        """By place, let sheets' cores pair with readings up to a later turn."""
        query = """UPDATE cores SET last_turn = max(last_turn, ?2) WHERE place_id = ?1 AND id IN (
            SELECT item_id FROM source_rows r JOIN sources s ON s.id = r.source_id
            WHERE r.place_id = ?1 AND s.kind = 'cores')"""
        self._db.run_each(query, turns.items())

    def next_import(self) -> int:
        return (self._db.value("SELECT max(id) FROM imports") or 0) + 1

    def has_rows_of(self, source_id: int, import_id: int) -> bool:
        query = "SELECT 1 FROM source_rows WHERE source_id = ? AND added_by = ?"
        return bool(self._db.value(query, source_id, import_id))

    def add_import(self, project_id: int, account: str, file_names: Mapping[int, str]) -> int:
        """`file_names` are by source."""
        import_id = self._db.insert("imports", project_id=project_id, account=account)
        for source_id, name in file_names.items():
            self._db.insert("revisions", source_id=source_id, import_id=import_id, file_name=name)
        return import_id

    def mark_undone(self, source_id: int, since: int, by: int) -> None:
        query = """UPDATE imports SET undone_by = ?3 WHERE id >= ?2 AND id < ?3
            AND undone_by IS NULL
            AND id IN (SELECT import_id FROM revisions WHERE source_id = ?1)"""
        self._db.run(query, source_id, since, by)

    def file_name_before(self, source: SheetSource, import_id: int) -> str:
        query = """SELECT file_name FROM revisions WHERE source_id = ? AND import_id < ?
            ORDER BY import_id DESC"""
        name = self._db.value(query, source.id, import_id)
        return source.file_name if name is None else name

    def imports(self, project_id: int, most: int = -1, skipped: int = 0) -> list[PastImport]:
        """The latest first."""
        query = """SELECT id, clock, account, undone_by FROM imports WHERE project_id = ?
            ORDER BY id DESC LIMIT ? OFFSET ?"""
        return [PastImport(*row) for row in self._db.run(query, project_id, most, skipped)]

    def project_of(self, import_id: int) -> int | None:
        return self._db.value("SELECT project_id FROM imports WHERE id = ?", import_id)
