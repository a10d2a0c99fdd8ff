"""Every change that a user or an instrument can make to the record."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pulsecrete.calibration.cores import CORE_COLUMNS, take_cores
from pulsecrete.errors import InputError
from pulsecrete.model import load, model_path
from pulsecrete.tables.memory import read_columns
from pulsecrete.tasks import Task
from pulsecrete_devices.estimator import Estimator
from pulsecrete_devices.intake import ANY_PROJECT, LONGEST_CELL, Shot, field_task, read_shot
from pulsecrete_devices.record.database import Record, Row
from pulsecrete_devices.scorer import score

DEFAULT_MODEL = "upv"
DEFAULT_REGION = "Site"


class Station:
    """Each method is one transaction, and is on disk when it returns."""

    def __init__(self, record: Record, model: str | None = None) -> None:
        self.record = record
        if model or record.state()["model_id"] is None:
            self.use_model(model or DEFAULT_MODEL)

    def task(self) -> Task:
        """What a reading may hold, for the model in service."""
        return field_task(Estimator(self.record).model.task)

    def use_model(self, name: str) -> None:
        """Put a model in service and estimate everything anew, or fail and change nothing."""
        model = load(name)  # checks its checksum and its probes
        field_task(model.task)
        record, checksum = self.record, model.metadata.checksum
        with record.changing():
            found = record.row("SELECT id FROM models WHERE checksum = ?", checksum)
            if found and found["id"] == record.state()["model_id"]:
                return
            stored = {
                "checksum": checksum,
                "name": model_path(name).stem,
                "content": model.file.content,
            }
            record.rows(
                "UPDATE station SET model_id = ?",
                found["id"] if found else record.insert("models", **stored),
            )
            self._estimate_project()

    def open_project(self, name: str) -> None:
        """Make a project, new or old, the one that readings go to."""
        with self.record.changing():
            project_id = self.record.find_or_insert("projects", name=_required(name, "name"))
            self.record.rows("UPDATE station SET project_id = ?", project_id)
            self._estimate_project()

    def describe_project(self, details: Mapping[str, str]) -> None:
        with self.record.changing():
            stored = json.dumps({name: text[:LONGEST_CELL] for name, text in details.items()})
            self.record.update("projects", self.record.state()["project_id"], details=stored)

    def add_readings(self, shots: Sequence[Shot], source: str) -> list[tuple[int, bool]]:
        """Store and score shots. Returns each one's id, and whether it is new."""
        with self.record.changing():
            project_id, results, new = self.record.state()["project_id"], [], []
            for shot in shots:
                query = """SELECT reading_id FROM reading_keys
                    WHERE key = ? AND (project_id = ? OR key GLOB ?)"""
                found = (
                    self.record.row(query, key, project_id, f"{ANY_PROJECT}*")
                    for key in shot.keys + shot.earlier_keys
                )
                known = next(filter(None, found), None)
                reading_id = (
                    known[0] if known else self._store(shot, self._place(shot, project_id), source)
                )
                for key in shot.keys:
                    query = "INSERT OR IGNORE INTO reading_keys VALUES (?, ?, ?)"
                    self.record.rows(query, project_id, key, reading_id)
                results.append((reading_id, not known))
                new += [reading_id] * (not known)
            score(self.record, new)
        return results

    def correct_reading(
        self, reading_id: int, cells: Mapping[str, str] | None, reason: str
    ) -> None:
        """Withdraw a reading, and put any `cells` in its place. The old one stays on record."""
        shot = None if cells is None else read_shot(cells, self.task())
        with self.record.changing():
            old = self._standing("readings", reading_id)
            new_id = shot and self._store(shot, old["location_id"], "correction")
            reason = _required(reason, "reason")
            self.record.update("readings", reading_id, replaced_by=new_id, withdrawal_reason=reason)
            score(self.record, [new_id] if new_id else [], [old["location_id"]])

    def add_core(self, location_id: int, cells: Mapping[str, Any]) -> None:
        """Add a core's result and recalibrate its region, or refuse a core that is unusable."""
        task = Task("core", "", ())
        with self.record.changing():
            place = self._standing("locations", location_id)
            readings = read_columns(cells, task, CORE_COLUMNS)
            (core,) = take_cores(readings, task, [place["name"]], None, "en").rows
            if not (core.length_mm and core.diameter_mm):
                raise InputError(
                    "Give the core's length and diameter, as its shape changes its strength."
                )
            if place["velocity_m_s"] is None:
                raise InputError(f"{place['name']} has no usable reading to pair the core with.")
            # A second press of the button must not count towards the cores that a result needs.
            same = """SELECT 1 FROM cores WHERE location_id = ? AND measured_mpa = ?
                AND length_mm = ? AND diameter_mm = ? AND withdrawal_reason = ''"""
            sizes = (core.measured_mpa, core.length_mm, core.diameter_mm)
            if self.record.row(same, location_id, *sizes):
                raise InputError(f"This core is already on record at {place['name']}.")
            self.record.insert(
                "cores", location_id=location_id, measured_mpa=core.measured_mpa,
                length_mm=core.length_mm, diameter_mm=core.diameter_mm, rebound=core.rebound,
            )  # fmt: skip
            for problem in Estimator(self.record).recalibrate(place["region_id"]):
                raise InputError(problem.partition("; --rule")[0])

    def withdraw_core(self, core_id: int, reason: str) -> None:
        with self.record.changing():
            place = self._standing("locations", self._standing("cores", core_id)["location_id"])
            self.record.update("cores", core_id, withdrawal_reason=_required(reason, "reason"))
            Estimator(self.record).recalibrate(place["region_id"])

    def exclude(self, location_id: int, reason: str | None) -> None:
        """Leave a location out of the characteristic strength or, for None, take it in again."""
        reason = "" if reason is None else _required(reason, "reason")
        with self.record.changing():
            self._standing("locations", location_id)
            self.record.insert("exclusions", location_id=location_id, reason=reason)
            self.record.update("locations", location_id, exclusion_reason=reason)

    def _standing(self, table: str, row_id: int) -> Row:
        row = self.record.row(f"SELECT * FROM {table} WHERE id = ?", row_id)
        if row is None or dict(row).get("withdrawal_reason"):
            raise InputError(f"Number {row_id} is not among the {table}, or is already withdrawn.")
        return row

    def _place(self, shot: Shot, project_id: int) -> int:
        record, labels = self.record, shot.labels
        region = labels.get("region") or DEFAULT_REGION
        region_id = record.find_or_insert("regions", project_id=project_id, name=region)
        # Segments of different specimens often share a name, such as "top".
        specimen = labels.get("specimen", "")
        element = " ".join(dict.fromkeys(filter(None, (labels.get("element"), specimen))))
        element_id = record.find_or_insert("elements", region_id=region_id, name=element)
        (last,) = record.row("SELECT max(id) FROM readings")
        name = labels.get("location") or f"#{(last or 0) + 1}"
        location_id = record.find_or_insert(
            "locations", element_id=element_id, name=name, region_id=region_id
        )
        if specimen:
            record.update("locations", location_id, specimen=specimen)
        return location_id

    def _store(self, shot: Shot, location_id: int, source: str) -> int:
        inputs = dict(shot.inputs)
        where: dict[str, Any] = {
            name: inputs.pop(name) for name in ("x_m", "y_m") if name in inputs
        }
        if where:
            self.record.update("locations", location_id, **where)
        return self.record.insert(
            "readings", location_id=location_id, source=source, cells=json.dumps(shot.cells),
            inputs=json.dumps(inputs), fault=shot.fault, caution=shot.caution,
        )  # fmt: skip

    def _estimate_project(self) -> None:
        """Bring the current project's regions to the current model."""
        estimator = Estimator(self.record)
        stale = "SELECT 1 FROM places WHERE region_id = ? AND model_id != ?"
        query = "SELECT id FROM regions WHERE project_id = ?"
        for (region_id,) in self.record.rows(query, self.record.state()["project_id"]).fetchall():
            estimator.recalibrate(region_id)
            if self.record.row(stale, region_id, estimator.model_id):
                estimator.estimate_region(region_id)


def _required(text: str, what: str) -> str:
    if not text.strip():
        raise InputError(f"Give a {what}.")
    return text.strip()[:LONGEST_CELL]
