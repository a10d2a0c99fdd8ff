"""What the page and the report show of a region."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pulsecrete.calibration.suggesting import suggest_rows
from pulsecrete.standards.assessment import Conventional, Location, assess
from pulsecrete.tasks import UPV, VELOCITY
from pulsecrete_devices.charts.maps import GridMap, grid_map
from pulsecrete_devices.charts.plots import Plot
from pulsecrete_devices.estimator import Calibration, Estimator
from pulsecrete_devices.record.database import Record, Row

TRANSMISSIONS = [names[0] for c in UPV.inputs if c.name == "transmission" for names in c.categories]
DETAILS = {
    "site": "Site and structure",
    "client": "Client",
    "operator": "Operator",
    "date": "Date of the survey",
    "instrument": "Instrument and frequency",
    "concrete": "Concrete mix and age",
    "conditions": "Surface, moisture and temperature",
    "remarks": "Path accuracy, corrections and deviations",
}
ASSUMED_DENSITY = 2400
_CANDIDATES = 1000
_LISTED = 20


def project_of(record: Record, project_id: int) -> dict[str, Any]:
    project = record.row("SELECT * FROM projects WHERE id = ?", project_id)
    return {"id": project_id, "name": project["name"], "details": json.loads(project["details"])}


def regions_of(record: Record, project_id: int) -> list["Region"]:
    """Each region, once for each kind of transmission in it, as each has its own calibration."""
    query = """SELECT r.id, r.name, k.value FROM regions r, json_each('[0, 1, 2]') k
        WHERE r.project_id = ? AND EXISTS
            (SELECT 1 FROM locations WHERE region_id = r.id AND transmission = k.value)
        ORDER BY r.id, k.value"""
    regions = record.rows(query, project_id).fetchall()
    if not regions:
        return []
    # A project that is not open keeps the model that last estimated it.
    (model_id,) = record.row("SELECT model_id FROM places WHERE region_id = ?", regions[0][0])
    estimator = Estimator(record, model_id)
    return [Region(record, estimator, *row) for row in regions]


@dataclass
class Region:
    """One concrete, read in one way. Its parts are worked out on first use."""

    record: Record
    estimator: Estimator
    id: int
    name: str
    transmission: int

    @property
    def key(self) -> str:
        return f"{self.id}-{self.transmission}"

    @property
    def title(self) -> str:
        return (
            f"{self.name}, {TRANSMISSIONS[self.transmission]}" if self.transmission else self.name
        )

    def places(self, columns: str = "*", rest: str = "", table: str = "places") -> Any:
        query = f"SELECT {columns} FROM {table} WHERE region_id = ? AND transmission = ? {rest}"
        return self.record.rows(query, self.id, self.transmission)

    @cached_property
    def totals(self) -> Row:
        return self.places(
            """count(*) AS locations, avg(strength_mpa) AS mean_mpa, min(strength_mpa) AS lowest,
            min(velocity_m_s) AS slowest, max(velocity_m_s) AS fastest, max(id) AS last_id,
            total(possible_defect) AS defects, total(status = 'refused') AS refused""",
            "AND shots > 0",
        ).fetchone()

    @cached_property
    def defects(self) -> list[Row]:
        return self.places("*", f"AND possible_defect LIMIT {_LISTED}").fetchall()

    @cached_property
    def calibration(self) -> Calibration:
        return self.estimator.calibration(self.id, self.transmission)

    @cached_property
    def cores(self) -> list[Row]:
        query = """SELECT c.*, l.name, l.velocity_m_s FROM cores c
            CROSS JOIN locations l ON l.id = c.location_id
            WHERE l.region_id = ? AND l.transmission = ? AND c.withdrawal_reason = ''
            ORDER BY c.id"""
        return self.record.rows(query, self.id, self.transmission).fetchall()

    @cached_property
    def conventional(self) -> Conventional | None:
        """A possible defect counts against the whole region, however it was read."""
        if self.calibration.site is None:
            return None
        query = """SELECT name, velocity_m_s, possible_defect, exclusion_reason FROM locations
            WHERE region_id = ? AND (transmission = ? OR possible_defect) AND shots > 0"""
        survey = [Location(*row) for row in self.record.rows(query, self.id, self.transmission)]
        return assess(self.calibration.site.record.cores.rows, None, "en", survey)

    @cached_property
    def suggested(self) -> list[Row]:
        """Where the next cores would teach the most: three at first, then two at a time."""
        stride = self.totals["locations"] // _CANDIDATES + 1
        rest = f"""AND velocity_m_s IS NOT NULL AND NOT possible_defect AND exclusion_reason = ''
            AND id % {stride} = 0
            AND id NOT IN (SELECT location_id FROM cores WHERE withdrawal_reason = '')"""
        places = self.places("id, name, velocity_m_s, inputs", rest, "locations").fetchall()
        model, site = self.estimator.model, self.calibration.site
        readings = self.estimator.readings([json.loads(place["inputs"]) for place in places])
        rows = suggest_rows(
            model.file, readings, model.estimate(readings, site), 2 if site else 3, site
        )
        return [places[row] for row in rows]

    def map(self, by: str, suggest: bool = True) -> GridMap:
        """`by` is "strength_mpa" or "velocity_m_s"."""
        columns = f"id, name, x_m, y_m, {by}, possible_defect"
        cored = {core["location_id"] for core in self.cores}
        suggested = {place["id"] for place in self.suggested} if suggest else set()
        return grid_map(
            self.places(columns, "AND shots > 0 ORDER BY id").fetchall(), cored, suggested
        )

    @cached_property
    def plot(self) -> Plot | None:
        """Strength against velocity, before and after the cores, with other inputs as last read."""
        typical = self.places("inputs", "AND strength_mpa IS NOT NULL ORDER BY id DESC").fetchone()
        if typical is None:
            return None
        slowest = self.places(
            "min(velocity_m_s)", "AND NOT possible_defect", "locations"
        ).fetchone()[0]
        cored = [core["velocity_m_s"] for core in self.cores if core["velocity_m_s"]]
        low = min([slowest or self.totals["slowest"], *cored])
        velocities = np.linspace(low - 100, self.totals["fastest"] + 100, 40)
        inputs = json.loads(typical["inputs"])
        readings = self.estimator.readings([inputs | {VELOCITY.name: v} for v in velocities])
        plot = Plot("Pulse velocity (m/s)", "Strength (MPa)")
        plot.add_band("screening", velocities, self.estimator.model.estimate(readings))
        if site := self.calibration.site:
            plot.add_band("calibrated", velocities, self.estimator.model.estimate(readings, site))
            for core, check in zip(self.cores, site.record.checks, strict=True):
                plot.add_point(core["name"], core["velocity_m_s"] or np.nan, check.strength_mpa)
        return plot
