"""What the page and the report show of a region, read in one way."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pulsecrete.arrays import Ints
from pulsecrete.assessment.findings import Findings, PlaceFinding, estimate_with
from pulsecrete.tasks.pulse import VELOCITY, Transmission
from pulsecrete.tasks.readings import Readings
from pulsecrete_devices.station.regions import FetchedRegion
from pulsecrete_devices.web.charts.maps import GridMap, grid_map
from pulsecrete_devices.web.charts.plots import Plot

_LISTED = 20


def region_key(region_id: int, kind: Transmission) -> str:
    """How an address names a region, read in one way."""
    return f"{region_id}-{kind.value}"


def region_title(name: str, kind: Transmission) -> str:
    return name if kind == Transmission.DIRECT else f"{name}, {kind.label}"


@dataclass
class RegionView:
    fetched: FetchedRegion
    findings: Findings

    @property
    def key(self) -> str:
        return region_key(self.fetched.stored.id, self.findings.kind)

    @property
    def title(self) -> str:
        return region_title(self.fetched.stored.name, self.findings.kind)

    @cached_property
    def ids(self) -> Ints:
        return self.fetched.ids_of(self.findings)

    @cached_property
    def totals(self) -> dict[str, Any]:
        """The mean and the lowest are of the places that are neither excluded nor refused."""
        findings = self.findings
        excluded, strengths = findings.is_excluded, findings.estimates.strength_mpa
        counted = strengths[~excluded & findings.estimates.scored]
        return {
            "locations": len(strengths),
            "mean_mpa": counted.mean() if len(counted) else None,
            "lowest": counted.min() if len(counted) else None,
            "defects": int(findings.possible_defect.sum()),
            "excluded": int(excluded.sum()),
            "refused": int((~excluded).sum()) - len(counted),
        }

    @property
    def defects(self) -> list[PlaceFinding]:
        positions = np.flatnonzero(self.findings.possible_defect)[:_LISTED]
        return list(map(self.findings.at, positions.tolist()))

    @cached_property
    def suggested(self) -> list[PlaceFinding]:
        """Where the next cores would teach the most: three at first, then two at a time."""
        return list(map(self.findings.at, self.findings.suggest(2 if self.findings.site else 3)))

    @property
    def core_places(self) -> dict[int, int]:
        """The id of each core's place, by the core's number."""
        return {core.id: core.place_id for core in self.fetched.stored_cores}

    def map(self, by: str, suggest: bool = True) -> GridMap:
        """`by` is "strength_mpa" or "velocity_m_s"."""
        suggested = [found.position for found in self.suggested] if suggest else []
        return grid_map(self.findings, by, suggested)

    @cached_property
    def plot(self) -> Plot | None:
        """Strength against velocity, before and after the cores, with other inputs as last read."""
        findings, site = self.findings, self.findings.site
        scored = findings.estimates.scored & ~np.isnan(findings.velocity)
        if not scored.any():
            return None
        sound = scored & ~findings.possible_defect
        shown = findings.velocity[sound if sound.any() else scored]
        cores = site.cores.calibrating if site else []
        shown = np.append(shown, [core.inputs[VELOCITY.name] for core in cores])
        velocities = np.linspace(shown.min() - 100, shown.max() + 100, 40)
        inputs = findings.readings.row(int(np.flatnonzero(scored)[-1]))
        readings = Readings.from_rows([inputs | {VELOCITY.name: v} for v in velocities])
        plot = Plot("Pulse velocity (m/s)", "Strength (MPa)")
        plot.add_band("screening", velocities, estimate_with(findings.file, readings, None))
        if site:
            plot.add_band("calibrated", velocities, estimate_with(findings.file, readings, site))
            for core, check in zip(cores, site.checks, strict=True):
                plot.add_point(core.place.label, core.inputs[VELOCITY.name], check.strength_mpa)
        return plot
