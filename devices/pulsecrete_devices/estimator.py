"""Keep the record's estimates in step with its model and its cores."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np

from pulsecrete.calibration.record import Core, Cores
from pulsecrete.calibration.site import Site
from pulsecrete.errors import InputError
from pulsecrete.model import Model
from pulsecrete.modelfile import ModelFile
from pulsecrete.readings import Readings
from pulsecrete.tasks import VELOCITY
from pulsecrete_devices.measurements import shear_caution
from pulsecrete_devices.record.database import Record, Row

_NEIGHBOURS = 30
_PLACES_PER_PASS = 1024
_MODELS: dict[str, Model] = {}  # by checksum, shared between threads


class Subject(NamedTuple):
    """A reading or a location, to be estimated."""

    location_id: int
    inputs: dict[str, float]
    fault: str
    caution: str


class Calibration(NamedTuple):
    id: int | None = None
    site: Site | None = None
    problem: str = ""


class Estimator:
    """One of the record's models, by default that in service. Make one inside a transaction."""

    def __init__(self, record: Record, model_id: int | None = None) -> None:
        self._record = record
        self.model_id = model_id or record.state()["model_id"]
        self.name, checksum = record.row(
            "SELECT name, checksum FROM models WHERE id = ?", self.model_id
        )
        model = _MODELS.get(checksum)
        if model is None:
            (content,) = record.row("SELECT content FROM models WHERE id = ?", self.model_id)
            _MODELS.clear()
            model = _MODELS[checksum] = Model(ModelFile(content, self.name))
        self.model = model

    def calibration(self, region_id: int, transmission: int) -> Calibration:
        """The latest one for a region and a kind of transmission."""
        found = self._latest(region_id, transmission)
        if found is None or found["cores"] == "null":
            return Calibration()
        if found["problem"]:
            return Calibration(problem=found["problem"])
        return Calibration(found["id"], _site(self.model, found["cores"]))

    def recalibrate(self, region_id: int) -> list[str]:
        """Refit a region if its cores, their readings or the model changed. Returns problems."""
        by_kind: dict[int, list[Core]] = {0: [], 1: [], 2: []}
        query = """SELECT c.*, l.name, l.inputs, l.transmission, l.fault FROM cores c
            CROSS JOIN locations l ON l.id = c.location_id
            WHERE l.region_id = ? AND c.withdrawal_reason = '' ORDER BY c.id"""
        for c in self._record.rows(query, region_id):
            given = {} if c["fault"] else json.loads(c["inputs"])
            inputs = {name: given[name] for name in given if name in self.model.input_names}
            sizes = (c["measured_mpa"], c["length_mm"], c["diameter_mm"], c["rebound"])
            by_kind[c["transmission"]].append(Core(c["name"], inputs, *sizes))
        problems, changed = [], False
        for kind, rows in by_kind.items():
            cores = msgspec.json.encode(
                Cores("", None, "en", tuple(rows)) if rows else None
            ).decode()
            problem = _problem_of(self.model, cores) if rows else ""
            problems += [problem] * bool(problem)
            latest = self._latest(region_id, kind)
            if (latest["cores"], latest["model_id"]) != (cores, self.model_id) if latest else rows:
                changed = True
                self._record.insert(
                    "calibrations", region_id=region_id, transmission=kind,
                    model_id=self.model_id, cores=cores, problem=problem,
                )  # fmt: skip
        if changed:
            self.estimate_region(region_id)
        return problems

    def estimate_region(self, region_id: int) -> None:
        query = "SELECT id FROM locations WHERE region_id = ?"
        self.estimate_locations(region_id, [row[0] for row in self._record.rows(query, region_id)])

    def estimate_locations(self, region_id: int, location_ids: Sequence[int]) -> None:
        """Add a new estimate for each of these locations of one region."""
        query = "SELECT * FROM locations WHERE id IN (SELECT value FROM json_each(?))"
        for start in range(0, len(location_ids), _PLACES_PER_PASS):
            part = json.dumps(location_ids[start : start + _PLACES_PER_PASS])
            places = self._record.rows(query, part).fetchall()
            subjects = [
                Subject(p["id"], json.loads(p["inputs"]), p["fault"], p["caution"]) for p in places
            ]
            for place, estimate_id in zip(places, self.estimate(region_id, subjects), strict=True):
                self._record.update("locations", place["id"], estimate_id=estimate_id)

    def estimate(self, region_id: int, subjects: Sequence[Subject]) -> list[int]:
        """Store an estimate for each subject of one region, and return their ids."""
        kinds = [int(subject.inputs.get("transmission", 0)) for subject in subjects]
        ids = [0] * len(subjects)
        for kind in set(kinds):
            rows = [row for row, found in enumerate(kinds) if found == kind]
            stored = self._estimate_kind(region_id, kind, [subjects[row] for row in rows])
            for row, estimate_id in zip(rows, stored, strict=True):
                ids[row] = estimate_id
        return ids

    def readings(self, inputs: Sequence[Mapping[str, float]]) -> Readings:
        """Stored inputs, as the model takes them."""
        readings = Readings(len(inputs))
        for name in self.model.input_names:
            if any(name in row for row in inputs):
                readings.numbers[name] = np.array([row.get(name, np.nan) for row in inputs])
        return readings

    def _estimate_kind(self, region_id: int, kind: int, subjects: list[Subject]) -> Iterable[int]:
        calibration = self.calibration(region_id, kind)
        query = """SELECT velocity_m_s FROM locations WHERE region_id = ? AND transmission = ?
            AND velocity_m_s IS NOT NULL ORDER BY id DESC LIMIT ?"""
        neighbours = [row[0] for row in self._record.rows(query, region_id, kind, _NEIGHBOURS)]
        readings = self.readings([subject.inputs for subject in subjects])
        velocities = [subject.inputs.get(VELOCITY.name) for subject in subjects]
        for row, (subject, velocity) in enumerate(zip(subjects, velocities, strict=True)):
            if subject.fault:
                readings.faults[row].append(subject.fault)
            for caution in filter(None, (subject.caution, shear_caution(velocity, neighbours))):
                readings.cautions[row].append(caution)
        found = self.model.estimate(readings, calibration.site).to_dict()
        rows = zip(*(column.tolist() for column in found.values()), strict=True)
        for subject, velocity, cells in zip(subjects, velocities, rows, strict=True):
            values: dict[str, Any] = dict(
                zip(found, cells, strict=True)
            )  # SQLite stores NaN as NULL
            yield self._record.insert(
                "estimates", location_id=subject.location_id, model_id=self.model_id,
                calibration_id=calibration.id if values["cores"] else None,
                velocity_m_s=velocity, **values,
            )  # fmt: skip

    def _latest(self, region_id: int, transmission: int) -> Row | None:
        query = (
            "SELECT * FROM calibrations WHERE region_id = ? AND transmission = ? ORDER BY id DESC"
        )
        return self._record.row(query, region_id, transmission)


@lru_cache(maxsize=32)
def _site(model: Model, cores: str) -> Site:
    return Site(model.file, msgspec.json.decode(cores, type=Cores))


def _problem_of(model: Model, cores: str) -> str:
    try:
        _site(model, cores)
    except InputError as error:
        return str(error)
    return ""
