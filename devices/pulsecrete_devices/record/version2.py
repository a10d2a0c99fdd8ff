"""Bring a record of version 2 to version 3."""

import json
import re

from pulsecrete_devices.record.connection import Connection
from pulsecrete_devices.record.earlier_sheets import EarlierFile, make_sources

_PICTURES = """CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    is_logo INTEGER NOT NULL,
    caption TEXT NOT NULL,
    media_type TEXT NOT NULL,
    content BLOB NOT NULL
)"""
_FORMER_NAMES = """CREATE TABLE former_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL, -- the table of its owner: projects, regions, elements or places
    parent_id INTEGER NOT NULL, -- what its owner was in when it had this name
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    owner_id INTEGER NOT NULL,
    UNIQUE (kind, parent_id, key)
)"""
_COLUMN_ANSWERS = """CREATE TABLE column_answers (
    task TEXT NOT NULL,
    headers TEXT NOT NULL, -- a sheet's, sorted
    renames TEXT NOT NULL, -- what each answered header is read as
    constants TEXT NOT NULL, -- values for every row, of inputs that such a sheet lacks
    PRIMARY KEY (task, headers)
) WITHOUT ROWID"""
_PLACE_CHANGES = """CREATE TABLE place_changes (
    id INTEGER PRIMARY KEY,
    place_id INTEGER NOT NULL,
    stamp INTEGER NOT NULL DEFAULT (random()) -- tells it from a change that was rolled back
);
CREATE TRIGGER reading_added AFTER INSERT ON readings
    BEGIN INSERT INTO place_changes (place_id) VALUES (new.place_id); END;
CREATE TRIGGER reading_changed
    AFTER UPDATE OF place_id, inputs, faults, withdrawal_reason ON readings
    BEGIN INSERT INTO place_changes (place_id) VALUES (old.place_id), (new.place_id); END;
CREATE TRIGGER reading_deleted AFTER DELETE ON readings
    BEGIN INSERT INTO place_changes (place_id) VALUES (old.place_id); END;
CREATE TRIGGER place_moved AFTER UPDATE OF region_id ON places
    BEGIN INSERT INTO place_changes (place_id) VALUES (new.id); END"""
_OF_SOURCES = re.compile(r"CREATE \w+ (source\w+|imports|revisions|watched_files) ")
_OF_PLANT = re.compile(r"CREATE TABLE (plant|plant_batches|designs) ")


def upgrade(db: Connection, schema: list[str]) -> None:
    """Version 2 named a fault by its class, such as NotANumber. Its code is not_a_number."""
    db.run("ALTER TABLE regions ADD COLUMN specified_mpa REAL")
    db.run(_COLUMN_ANSWERS)
    db.run("CREATE TABLE identity (token TEXT NOT NULL)")
    db.run("INSERT INTO identity VALUES (lower(hex(randomblob(16))))")
    for reading_id, text in db.run("SELECT id, faults FROM readings WHERE faults != ''").fetchall():
        faults = [fault | {"code": _code(fault["code"])} for fault in json.loads(text)]
        db.update("readings", reading_id, faults=json.dumps(faults))
    db.run("ALTER TABLE cores ADD COLUMN laboratory_number TEXT NOT NULL DEFAULT ''")
    for table in ("readings", "cores"):
        db.run(f"ALTER TABLE {table} ADD COLUMN remarks TEXT NOT NULL DEFAULT ''")
    db.run("ALTER TABLE cores ADD COLUMN factor REAL")
    db.run(_PICTURES)
    for statement in filter(_OF_PLANT.search, schema):
        db.run(statement)
    db.run("ALTER TABLE projects ADD COLUMN is_archived INTEGER NOT NULL DEFAULT 0")
    db.run(_FORMER_NAMES)
    db.run("CREATE INDEX former_names_by_owner ON former_names (kind, owner_id)")
    for statement in _PLACE_CHANGES.split(";\n"):
        db.run(statement)
    _make_sources(db, schema)  # last, as it uses today's queries


def _make_sources(db: Connection, schema: list[str]) -> None:
    query = """SELECT id, path, project_id, label, modified_ns, constants, open_rows
        FROM watched_files ORDER BY id"""
    of_file = "SELECT reading_id FROM watched_rows WHERE file_id = ? ORDER BY position"
    watched = [
        EarlierFile(path, project_id, [each for (each,) in db.run(of_file, file_id)], *rest)
        for file_id, path, project_id, *rest in db.run(query).fetchall()
    ]
    for table in ("watched_rows", "watched_files"):
        db.run(f"DROP TABLE {table}")
    for statement in filter(_OF_SOURCES.search, schema):
        db.run(statement)
    make_sources(db, watched)


def _code(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()
