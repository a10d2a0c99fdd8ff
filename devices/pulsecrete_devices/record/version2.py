"""Bring a record of version 2 to version 3."""

import json
import re

from pulsecrete_devices.record.connection import Connection
from pulsecrete_devices.record.earlier_sheets import EarlierFile, make_sources

_NEW_COLUMNS = (
    ("projects", "is_archived INTEGER NOT NULL DEFAULT 0"),
    ("regions", "specified_mpa REAL"),
    ("readings", "remarks TEXT NOT NULL DEFAULT ''"),
    ("cores", "laboratory_number TEXT NOT NULL DEFAULT ''"),
    ("cores", "remarks TEXT NOT NULL DEFAULT ''"),
    ("cores", "factor REAL"),
)


def upgrade(db: Connection, schema: list[str]) -> None:
    """`schema` is today's statements. Those that create what the record has already are skipped."""
    for table, column in _NEW_COLUMNS:
        db.run(f"ALTER TABLE {table} ADD COLUMN {column}")
    for reading_id, text in db.run("SELECT id, faults FROM readings WHERE faults != ''").fetchall():
        faults = [fault | {"code": _code(fault["code"])} for fault in json.loads(text)]
        db.update("readings", reading_id, faults=json.dumps(faults))
    watched = _watched_files(db)
    for changed in ("TABLE watched_rows", "TABLE watched_files", "INDEX readings_by_transmission"):
        db.run(f"DROP {changed}")
    present = {name for (name,) in db.run("SELECT name FROM sqlite_schema")}
    for statement in schema:
        if present.isdisjoint(re.findall(r"CREATE \w+ (\w+)", statement)):
            db.run(statement)
    make_sources(db, watched)


def _watched_files(db: Connection) -> list[EarlierFile]:
    query = """SELECT id, path, project_id, label, modified_ns, constants, open_rows
        FROM watched_files ORDER BY id"""
    of_file = "SELECT reading_id FROM watched_rows WHERE file_id = ? ORDER BY position"
    return [
        EarlierFile(path, project_id, [each for (each,) in db.run(of_file, file_id)], *rest)
        for file_id, path, project_id, *rest in db.run(query).fetchall()
    ]


def _code(class_name: str) -> str:
    """Version 2 named a fault by its class, such as NotANumber. Its code is not_a_number."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()
