"""Bring a record of version 1 to today's schema, inside one transaction.

Version 1 told names apart by their spacing and accents' case, so some regions, elements and
places become one. Every reading, core, exclusion, calibration and estimate keeps its id.
"""

import json

from pulsecrete.core.api import Column, Transmission, cols, name_key, region_key
from pulsecrete.sheets.api import matches
from pulsecrete.structures.api import survey_cols
from pulsecrete_devices.record.connection import Connection
from pulsecrete_devices.record.earlier_sheets import EarlierFile, make_sources
from pulsecrete_devices.record.readings import WordedFault, encode_faults

_TABLES = [
    "models",
    "projects",
    "station",
    "regions",
    "elements",
    "locations",
    "exclusions",
    "readings",
    "reading_keys",
    "cores",
    "calibrations",
    "estimates",
]
_CORE_KEYS = ("location", "measured_mpa", "length_mm", "diameter_mm")
_STEEL_CAUTION = "steel near the path raises"


def set_aside(db: Connection) -> None:
    """Clear the names that today's schema takes."""
    query = "SELECT type, name FROM sqlite_schema WHERE type IN ('view', 'index') AND sql NOT NULL"
    for kind, name in db.run(query).fetchall():
        db.run(f'DROP {kind} "{name}"')
    for table in _TABLES:
        db.run(f"ALTER TABLE {table} RENAME TO old_{table}")


def copy_over(db: Connection) -> None:
    """Fill today's empty tables from those that were set aside, and drop those."""
    for table in ("models", "station", "reading_keys"):
        db.run(f"INSERT INTO {table} SELECT * FROM old_{table}")
    db.run(
        """INSERT INTO projects (id, name, details, model_id)
        SELECT p.id, p.name, p.details, coalesce(
            (SELECT model_id FROM old_station WHERE project_id = p.id),
            (SELECT s.model_id FROM old_regions r JOIN old_locations l ON l.region_id = r.id
                JOIN old_estimates s ON s.id = l.estimate_id WHERE r.project_id = p.id))
        FROM old_projects p"""
    )
    regions, places = _copy_places(db)
    _copy_readings(db, places)
    _copy_cores(db, places)
    for table, ids in (("exclusions", places), ("calibrations", regions), ("estimates", places)):
        cursor = db.run(f"SELECT * FROM old_{table}")
        marks = ", ".join("?" * len(cursor.description))
        rows = ((row_id, ids[parent], *rest) for row_id, parent, *rest in cursor)
        db.run_each(f"INSERT INTO {table} VALUES ({marks})", rows)
    make_sources(db, _watched_files(db))
    for table in _TABLES:
        db.run(f"DROP TABLE old_{table}")


def _copy_places(db: Connection) -> tuple[dict[int, int], dict[int, int]]:
    """Returns the new id of each old region, and of each old location."""

    def merged(table: str, parent: str, row: dict[str, object]) -> int:
        query = f"SELECT id FROM {table} WHERE {parent} = ? AND key = ?"
        return db.value(query, row[parent], row["key"]) or db.insert(table, **row)

    regions, elements, places = {}, {}, {}
    for old_id, project_id, name in db.run("SELECT * FROM old_regions ORDER BY id"):
        row = {"id": old_id, "project_id": project_id, "name": name, "key": region_key(name)}
        regions[old_id] = merged("regions", "project_id", row)
    for old_id, region_id, name in db.run("SELECT * FROM old_elements ORDER BY id"):
        row = {"id": old_id, "region_id": regions[region_id], "name": name, "key": name_key(name)}
        elements[old_id] = merged("elements", "region_id", row)
    query = """SELECT id, region_id, element_id, name, specimen, exclusion_reason
        FROM old_locations ORDER BY id"""
    for old_id, region_id, element_id, name, specimen, exclusion in db.run(query):
        row = {"id": old_id, "region_id": regions[region_id], "element_id": elements[element_id]}
        row |= {"location": name, "key": name_key(name), "specimen": specimen}
        places[old_id] = merged("places", "element_id", row)
        if exclusion:
            db.update("places", places[old_id], exclusion_reason=exclusion)
    return regions, places


def _copy_readings(db: Connection, places: dict[int, int]) -> None:
    """A position and nearby steel were kept apart from a reading's inputs, and join them."""
    query = """SELECT g.id, g.location_id, g.source, g.clock, g.cells, g.inputs, g.fault, g.caution,
            g.estimate_id, g.replaced_by, g.withdrawal_reason, l.x_m, l.y_m
        FROM old_readings g JOIN old_locations l ON l.id = g.location_id ORDER BY g.id"""
    givers = _givers_of_positions(db)
    cursor = db.run(query)
    names = [column[0] for column in cursor.description]
    turns: dict[int, int] = {}  # of corrections
    for values in cursor:
        row = dict(zip(names, values, strict=True))
        inputs = json.loads(row["inputs"])
        for axis in (survey_cols.X, survey_cols.Y):
            position = row.pop(axis.name)
            giver = givers.get((row["location_id"], axis), row["id"])
            if position is not None and giver == row["id"]:
                inputs[axis.name] = position
        if _STEEL_CAUTION in row.pop("caution"):
            inputs[cols.STEEL.name] = 1.0
        fault = row.pop("fault")
        row["inputs"] = json.dumps(inputs)
        row["transmission"] = Transmission.of(inputs)
        row["faults"] = encode_faults([WordedFault(fault)] if fault else [])
        row["place_id"] = places[row.pop("location_id")]
        row["turn"] = turns.get(row["id"], row["id"])
        if row["replaced_by"]:
            turns[row["replaced_by"]] = row["turn"]
        db.insert("readings", **row)


def _givers_of_positions(db: Connection) -> dict[tuple[int, Column], int]:
    """By location and axis, the last reading that gave one. Withdrawing it removes the position."""
    axes = (survey_cols.X, survey_cols.Y)
    givers = {}
    query = "SELECT id, location_id, cells FROM old_readings ORDER BY id"
    for reading_id, location_id, cells in db.run(query):
        for header, cell in json.loads(cells).items():
            for axis, *_ in matches(header, axes) if cell.strip() else ():
                givers[location_id, axis] = reading_id
    return givers


def _watched_files(db: Connection) -> list[EarlierFile]:
    """A watched file's readings have its name as their source, and a key of "rows"."""
    query = """SELECT g.source, k.project_id, json_group_array(DISTINCT g.id)
        FROM reading_keys k JOIN readings g ON g.id = k.reading_id
        WHERE k.key GLOB 'rows *' GROUP BY 1, 2 ORDER BY min(g.id)"""
    rows = db.run(query)
    return [EarlierFile(name, project, sorted(json.loads(ids))) for name, project, ids in rows]


def _copy_cores(db: Connection, places: dict[int, int]) -> None:
    query = """SELECT c.*, l.region_id, l.name
        FROM old_cores c JOIN old_locations l ON l.id = c.location_id ORDER BY c.id"""
    for row in db.run(query).fetchall():
        core_id, location_id, measured, length, diameter, rebound, withdrawal, region_id, name = row
        calibration_id, inputs = _first_use(db, region_id, [name, measured, length, diameter])
        stated = {cols.AGE: inputs.get(cols.AGE), cols.REBOUND.name: rebound}
        db.insert(
            "cores",
            id=core_id,
            place_id=places[location_id],
            measured_mpa=measured,
            length_mm=length,
            diameter_mm=diameter,
            stated=json.dumps({key: value for key, value in stated.items() if value}),
            last_turn=_last_turn_before(db, places[location_id], calibration_id),
            withdrawal_reason=withdrawal,
        )


def _first_use(
    db: Connection, region_id: int, core: list[object]
) -> tuple[int | None, dict[str, float]]:
    """The calibration that a core first entered, and the inputs that it then had."""
    query = "SELECT id, cores FROM old_calibrations WHERE region_id = ? ORDER BY id"
    for calibration_id, text in db.run(query, region_id).fetchall():
        for row in (json.loads(text) or {}).get("rows", ()):
            if core == [row[key] for key in _CORE_KEYS]:
                return calibration_id, row["inputs"]
    return None, {}


def _last_turn_before(db: Connection, place_id: int, calibration_id: int | None) -> int:
    """The place's last reading before a calibration, by the order of their estimates.

    Where that cannot be told, or none from before is still active, it is the place's last of all.
    """
    before = """SELECT max(turn) FROM readings WHERE place_id = ?1 AND withdrawal_reason = ''
        AND turn IN (SELECT id FROM readings WHERE place_id = ?1 AND estimate_id <
            (SELECT min(id) FROM old_estimates WHERE calibration_id = ?2))"""
    latest = "SELECT max(turn) FROM readings WHERE place_id = ?"
    return db.value(before, place_id, calibration_id) or db.value(latest, place_id) or 0
