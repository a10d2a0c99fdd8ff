"""The record's tables, as CSV, JSON or xlsx."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pulsecrete.tables.writer import write_table
from pulsecrete_devices.record.database import Record

_ESTIMATE = "t.strength_mpa, t.lower_mpa, t.upper_mpa, t.status, t.cores, t.reason"
_MAKER = "(SELECT checksum FROM models WHERE id = t.model_id) AS model, t.calibration_id"
_PLACE = "p.name AS location, p.element, p.region"
TABLES = {
    "readings": f"""
        SELECT t.location, t.element, t.region, p.x_m, p.y_m,
            json_extract(t.inputs, '$.path_mm') AS path_mm,
            json_extract(t.inputs, '$.time_us') AS time_us,
            t.velocity_m_s, {_ESTIMATE}, {_MAKER},
            p.strength_mpa AS location_strength_now_mpa, p.status AS location_status_now,
            t.id AS reading, t.replaced_by, t.withdrawal_reason, t.source, t.clock, t.cells
        FROM shots t CROSS JOIN places p ON p.id = t.location_id
        WHERE t.project_id = ? ORDER BY t.id""",
    "locations": f"""
        SELECT t.name AS location, t.element, t.region, t.x_m, t.y_m, t.shots, t.velocity_m_s,
            {_ESTIMATE}, t.possible_defect, t.exclusion_reason, {_MAKER}, t.inputs
        FROM places t WHERE t.project_id = ? ORDER BY t.id""",
    "cores": f"""
        SELECT {_PLACE}, p.velocity_m_s, t.measured_mpa, t.length_mm AS core_length_mm,
            t.diameter_mm AS core_diameter_mm, t.rebound, t.withdrawal_reason
        FROM cores t JOIN places p ON p.id = t.location_id WHERE p.project_id = ? ORDER BY t.id""",
    "estimates": f"""
        SELECT {_PLACE}, t.velocity_m_s, {_ESTIMATE}, {_MAKER}
        FROM estimates t CROSS JOIN places p ON p.id = t.location_id
        WHERE p.project_id = ? ORDER BY t.id""",
    "calibrations": """
        SELECT t.id AS calibration_id, r.name AS region, t.transmission, m.checksum AS model,
            t.problem, t.cores
        FROM calibrations t JOIN regions r ON r.id = t.region_id JOIN models m ON m.id = t.model_id
        WHERE r.project_id = ? ORDER BY t.id""",
    "exclusions": f"""
        SELECT {_PLACE}, t.reason FROM exclusions t JOIN places p ON p.id = t.location_id
        WHERE p.project_id = ? ORDER BY t.id""",
    "project": """
        SELECT p.name AS project, d.key AS detail, d.value
        FROM projects p LEFT JOIN json_each(p.details) d WHERE p.id = ?""",
}
_ROWS_PER_BLOCK = 4096


def export_table(record: Record, table: str, project_id: int, path: Path) -> None:
    """Write one of TABLES, in the format that the path's ending names."""
    with record.snapshot():
        cursor = record.rows(TABLES[table], project_id)

        def blocks() -> Iterator[list[Any]]:
            while rows := cursor.fetchmany(_ROWS_PER_BLOCK):
                yield [_column(values) for values in zip(*rows, strict=True)]

        write_table([column[0] for column in cursor.description], blocks(), output=path)


def _column(values: tuple[Any, ...]) -> Any:
    if any(isinstance(value, float) for value in values):
        return np.array(values, dtype=float)
    if all(isinstance(value, int) for value in values):
        return np.array(values)
    return ["" if value is None else str(value) for value in values]
