"""Queries on the estimates and calibrations that the station has given."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pulsecrete_devices.record.connection import AMONG, Queries, as_list


class NewEstimate(NamedTuple):
    place_id: int
    model_id: int
    calibration_id: int | None
    velocity_m_s: float
    strength_mpa: float
    lower_mpa: float
    upper_mpa: float
    status: str
    cores: int
    reason: str


class PastEstimate(NamedTuple):
    location: str
    element: str
    region: str
    velocity_m_s: float | None
    strength_mpa: float | None
    lower_mpa: float | None
    upper_mpa: float | None
    status: str
    cores: int
    reason: str
    model: str
    calibration_id: int | None


class Receipt(NamedTuple):
    """A reading with the estimate that it got on arrival."""

    location: str
    velocity_m_s: float | None
    strength_mpa: float | None
    lower_mpa: float | None
    upper_mpa: float | None
    status: str
    cores: int
    reason: str
    id: int
    location_id: int
    withdrawal_reason: str


class StoredCalibration(NamedTuple):
    model_id: int
    cores: str  # as in SITE.json; "null" for none
    problem: str


class PastCalibration(NamedTuple):
    calibration_id: int
    region: str
    transmission: int
    model: str
    problem: str
    cores: str


_ESTIMATE = "s.velocity_m_s, s.strength_mpa, s.lower_mpa, s.upper_mpa, s.status, s.cores, s.reason"
_RECEIPTS = f"""SELECT p.location, {_ESTIMATE}, g.id, g.place_id, g.withdrawal_reason
    FROM readings g CROSS JOIN named_places p ON p.id = g.place_id
    LEFT JOIN estimates s ON s.id = g.estimate_id"""
# SQLite stores NaN as NULL.
_INSERT = f"""INSERT INTO estimates ({", ".join(NewEstimate._fields)})
    VALUES ({", ".join("?" * len(NewEstimate._fields))})"""


class HistoryQueries(Queries):
    def add_estimates(self, estimates: Iterable[NewEstimate]) -> None:
        self._db.run_each(_INSERT, estimates)

    def add_receipt(self, reading_id: int, estimate: NewEstimate) -> None:
        estimate_id = self._db.run(_INSERT, *estimate).lastrowid
        self._db.update("readings", reading_id, estimate_id=estimate_id)

    def receipts(self, reading_ids: Collection[int]) -> list[Receipt]:
        """In the order asked for."""
        rows = self._db.run(f"{_RECEIPTS} WHERE g.id {AMONG}", as_list(reading_ids))
        by_id = {receipt.id: receipt for receipt in map(Receipt._make, rows)}
        return [by_id[reading_id] for reading_id in reading_ids]

    def receipts_after(self, project_id: int, reading_id: int, most: int) -> list[Receipt]:
        query = f"{_RECEIPTS} WHERE g.id > ? AND p.project_id = ? ORDER BY g.id LIMIT ?"
        return list(map(Receipt._make, self._db.run(query, reading_id, project_id, most)))

    def estimates(self, project_id: int) -> Iterator[PastEstimate]:
        query = f"""SELECT p.location, p.element, p.region, {_ESTIMATE},
                m.checksum, s.calibration_id
            FROM estimates s CROSS JOIN named_places p ON p.id = s.place_id
            CROSS JOIN models m ON m.id = s.model_id
            WHERE p.project_id = ? ORDER BY s.id"""
        return map(PastEstimate._make, self._db.run(query, project_id))

    def latest_calibration(
        self, region_id: int, transmission: int
    ) -> tuple[int, StoredCalibration] | None:
        """With its id."""
        query = """SELECT id, model_id, cores, problem FROM calibrations
            WHERE region_id = ? AND transmission = ? ORDER BY id DESC LIMIT 1"""
        row = self._db.run(query, region_id, transmission).fetchone()
        return (row[0], StoredCalibration(*row[1:])) if row else None

    def add_calibration(
        self, region_id: int, transmission: int, calibration: StoredCalibration
    ) -> None:
        where = {"region_id": region_id, "transmission": transmission}
        self._db.insert("calibrations", **where, **calibration._asdict())

    def calibrations(self, project_id: int) -> Iterator[PastCalibration]:
        query = """SELECT c.id, r.name, c.transmission, m.checksum, c.problem, c.cores
            FROM calibrations c JOIN regions r ON r.id = c.region_id
            JOIN models m ON m.id = c.model_id
            WHERE r.project_id = ? ORDER BY c.id"""
        return map(PastCalibration._make, self._db.run(query, project_id))
