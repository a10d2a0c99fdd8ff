"""What the page and the report show of a region."""

import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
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
_SURVEY = np.dtype(
    [("id", np.int64)]
    + [(name, float) for name in ("x_m", "y_m", VELOCITY.name, "strength_mpa")]
    + [(name, bool) for name in ("possible_defect", "excluded")]
)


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

    def places(self, most: int) -> list[Row]:
        query = "SELECT * FROM places WHERE region_id = ? AND transmission = ? ORDER BY id LIMIT ?"
        return self.record.rows(query, self.id, self.transmission, most).fetchall()

    @cached_property
    def survey(self) -> Any:
        """Every location that has shots, as one array: a region may hold 100,000."""
        query = """SELECT l.id, x_m, y_m, l.velocity_m_s, strength_mpa, possible_defect,
                exclusion_reason != ''
            FROM locations l LEFT JOIN estimates s ON s.id = l.estimate_id
            WHERE region_id = ? AND transmission = ? AND shots > 0 ORDER BY l.id"""
        return np.fromiter(self.record.tuples(query, self.id, self.transmission), _SURVEY)

    @cached_property
    def totals(self) -> dict[str, Any]:
        """The mean and the lowest are of the locations that are neither excluded nor refused."""
        excluded, strengths = self.survey["excluded"], self.survey["strength_mpa"]
        counted = strengths[~excluded & ~np.isnan(strengths)]
        return {
            "locations": len(strengths),
            "mean_mpa": counted.mean() if len(counted) else None,
            "lowest": counted.min() if len(counted) else None,
            "defects": int(self.survey["possible_defect"].sum()),
            "excluded": int(excluded.sum()),
            "refused": int((~excluded).sum()) - len(counted),
        }

    @cached_property
    def defects(self) -> list[Row]:
        return self._look_up(self.survey["id"][self.survey["possible_defect"]][:_LISTED])

    def _look_up(self, ids: Any, columns: str = "*") -> list[Row]:
        query = f"""SELECT {columns} FROM locations
            WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"""
        return self.record.rows(query, json.dumps(ids.tolist())).fetchall()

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
        cores = self.calibration.site.record.cores.rows
        cored = [core.inputs[VELOCITY.name] for core in cores]
        # No result names a sound location within the cores' span, so equal ones share an object.
        query = """SELECT CASE WHEN velocity_m_s BETWEEN ? AND ? AND NOT possible_defect
                    AND exclusion_reason = '' THEN '' ELSE name END,
                velocity_m_s, possible_defect, exclusion_reason
            FROM locations WHERE region_id = ? AND (transmission = ? OR possible_defect)
                AND shots > 0"""
        rows = self.record.tuples(query, min(cored), max(cored), self.id, self.transmission)
        return assess(cores, None, "en", list(map(lru_cache(4096)(Location._make), rows)))

    @cached_property
    def suggested(self) -> list[Row]:
        """Where the next cores would teach the most: three at first, then two at a time."""
        survey = self.survey
        unfit = survey["possible_defect"] | survey["excluded"] | np.isnan(survey["strength_mpa"])
        ids = survey["id"][~unfit & ~np.isin(survey["id"], self._cored)]
        places = self._look_up(ids[:: len(ids) // _CANDIDATES + 1])
        model, site = self.estimator.model, self.calibration.site
        readings = self.estimator.readings([json.loads(place["inputs"]) for place in places])
        rows = suggest_rows(
            model.file, readings, model.estimate(readings, site), 2 if site else 3, site
        )
        return [places[row] for row in rows]

    @property
    def _cored(self) -> list[int]:
        return [core["location_id"] for core in self.cores]

    def map(self, by: str, suggest: bool = True) -> GridMap:
        """`by` is "strength_mpa" or "velocity_m_s"."""
        suggested = [place["id"] for place in self.suggested] if suggest else []
        return grid_map(self.survey, by, self._names, self._cored, suggested)

    def _names(self, ids: Any) -> list[str]:
        return [place["name"] for place in self._look_up(ids, "name")]

    @cached_property
    def plot(self) -> Plot | None:
        """Strength against velocity, before and after the cores, with other inputs as last read."""
        scored = self.survey[~np.isnan(self.survey["strength_mpa"] + self.survey[VELOCITY.name])]
        if not len(scored):
            return None
        (typical,) = self._look_up(scored["id"][-1:])
        shown = scored[VELOCITY.name][~scored["possible_defect"] | scored["possible_defect"].all()]
        shown = np.r_[shown, [core["velocity_m_s"] for core in self.cores if core["velocity_m_s"]]]
        velocities = np.linspace(shown.min() - 100, shown.max() + 100, 40)
        inputs = json.loads(typical["inputs"])
        readings = self.estimator.readings([inputs | {VELOCITY.name: v} for v in velocities])
        plot = Plot("Pulse velocity (m/s)", "Strength (MPa)")
        plot.add_band("screening", velocities, self.estimator.model.estimate(readings))
        if site := self.calibration.site:
            plot.add_band("calibrated", velocities, self.estimator.model.estimate(readings, site))
            for core, check in zip(self.cores, site.record.checks, strict=True):
                plot.add_point(core["name"], core["velocity_m_s"] or np.nan, check.strength_mpa)
        return plot
