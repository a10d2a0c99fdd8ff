"""Every change that a user or an instrument can make to the record."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from pulsecrete.calibration.cores import CORE_COLUMNS, take_cores
from pulsecrete.errors import InputError
from pulsecrete.model import load, model_path
from pulsecrete.tables.memory import read_columns
from pulsecrete.tasks import VELOCITY, Task
from pulsecrete_devices.estimator import Estimator, Subject
from pulsecrete_devices.intake import LONGEST_CELL, SEGREGATION, Shot, field_task, read_shot
from pulsecrete_devices.measurements import MOST_SHOTS, Stored, combine
from pulsecrete_devices.record.database import Record, Row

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
                query = "SELECT reading_id FROM reading_keys WHERE project_id = ? AND key = ?"
                known = next(
                    filter(None, (self.record.row(query, project_id, k) for k in shot.keys)), None
                )
                reading_id = (
                    known[0] if known else self._store(shot, self._place(shot, project_id), source)
                )
                for key in shot.keys:
                    query = "INSERT OR IGNORE INTO reading_keys VALUES (?, ?, ?)"
                    self.record.rows(query, project_id, key, reading_id)
                results.append((reading_id, not known))
                new += [reading_id] * (not known)
            self._score(new)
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
            self._score([new_id] if new_id else [], [old["location_id"]])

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
        element_id = record.find_or_insert(
            "elements", region_id=region_id, name=labels.get("element", "")
        )
        (last,) = record.row("SELECT max(id) FROM readings")
        name = labels.get("location") or f"#{(last or 0) + 1}"
        return record.find_or_insert(
            "locations", element_id=element_id, name=name, region_id=region_id
        )

    def _store(self, shot: Shot, location_id: int, source: str) -> int:
        inputs = dict(shot.inputs)
        where: dict[str, Any] = {
            name: inputs.pop(name) for name in ("x_m", "y_m") if name in inputs
        }
        if shot.labels.get("specimen"):
            where["specimen"] = shot.labels["specimen"]
        if where:
            self.record.update("locations", location_id, **where)
        return self.record.insert(
            "readings", location_id=location_id, source=source, cells=json.dumps(shot.cells),
            inputs=json.dumps(inputs), fault=shot.fault, caution=shot.caution,
        )  # fmt: skip

    def _score(self, reading_ids: Sequence[int], location_ids: Sequence[int] = ()) -> None:
        """Estimate new readings, and the locations that they or a withdrawal changed."""
        record, estimator = self.record, Estimator(self.record)
        readings = [record.row("SELECT * FROM readings WHERE id = ?", i) for i in reading_ids]
        changed: dict[int, set[int]] = defaultdict(set)
        for location_id in {*location_ids, *(reading["location_id"] for reading in readings)}:
            region_id, affected = self._combine(location_id)
            changed[region_id] |= affected
        for region_id, affected in changed.items():
            cored = "SELECT 1 FROM cores WHERE location_id IN (SELECT value FROM json_each(?))"
            if record.row(cored, json.dumps(list(affected))):
                estimator.recalibrate(region_id)
            estimator.estimate_locations(region_id, sorted(affected))
            own = [reading for reading in readings if reading["location_id"] in affected]
            subjects = [
                Subject(r["location_id"], json.loads(r["inputs"]), r["fault"], r["caution"])
                for r in own
            ]
            for reading, estimate_id in zip(
                own, estimator.estimate(region_id, subjects), strict=True
            ):
                record.update("readings", reading["id"], estimate_id=estimate_id)

    def _combine(self, location_id: int) -> tuple[int, set[int]]:
        """Update a location from its shots. Returns its region, and the locations changed."""
        query = """SELECT inputs, fault, caution FROM readings
            WHERE location_id = ? AND withdrawal_reason = '' ORDER BY id DESC LIMIT ?"""
        rows = self.record.rows(query, location_id, MOST_SHOTS).fetchall()[::-1]
        found = combine([Stored(json.loads(inputs), *notes) for inputs, *notes in rows])
        velocity = found.inputs.get(VELOCITY.name, 0)
        usable = not found.fault and VELOCITY.limits[0] <= velocity <= VELOCITY.limits[1]
        self.record.update(
            "locations", location_id, **found._asdict() | {"inputs": json.dumps(found.inputs)},
            velocity_m_s=velocity if usable else None,
            transmission=found.inputs.get("transmission", 0),
        )  # fmt: skip
        place = self._standing("locations", location_id)
        return place["region_id"], {location_id, *self._index_segments(place)}

    def _index_segments(self, place: Row) -> list[int]:
        """Give each segment of the place's specimen its velocity over their mean."""
        query = "SELECT * FROM locations WHERE region_id = ? AND specimen = ? AND specimen != ''"
        segments = self.record.rows(query, place["region_id"], place["specimen"]).fetchall()
        velocities = [segment["velocity_m_s"] for segment in segments]
        for segment, velocity in zip(segments, velocities, strict=True):
            inputs = json.loads(segment["inputs"])
            inputs.pop(SEGREGATION, None)
            if len(segments) > 1 and all(velocities):
                inputs[SEGREGATION] = velocity * len(velocities) / sum(velocities)
            self.record.update("locations", segment["id"], inputs=json.dumps(inputs))
        return [segment["id"] for segment in segments]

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
