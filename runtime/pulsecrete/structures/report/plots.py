"""Curves of strength with their bounds."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import shape_of
from pulsecrete.core.estimates import Estimates
from pulsecrete.core.readings import Readings
from pulsecrete.core.scale import Scale
from pulsecrete.core.specimens import CYLINDER, shape_factor
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST
from pulsecrete.structures.assessment.findings import Findings, estimate_with

WIDTH, HEIGHT = 480, 320
LEFT, RIGHT, TOP, BOTTOM = 62, 454, 12, 268
_MARGINS = {PULSE_TEST: 100, REBOUND_TEST: 2}  # by which the curves pass the readings


@dataclass
class Plot:
    x_label: str
    scale: Scale = field(default_factory=Scale)
    x_factor: float = 1.0  # one of the units in `x_label`, in those that x is given in
    _bands: list[tuple[str, Floats]] = field(default_factory=list)
    _points: list[tuple[str, float, float, str]] = field(default_factory=list)

    @property
    def y_label(self) -> str:
        return f"Strength ({self.scale.label})"

    def add_line(self, kind: str, x: Floats, strengths: Floats) -> None:
        """A curve without bounds."""
        self._bands.append((kind, np.array([x, *[self.scale.value(strengths)] * 3])))

    def add_band(self, kind: str, x: Floats, estimates: Estimates) -> None:
        """`kind` is its class in the style sheet. Refused rows are left out."""
        strengths = np.array([estimates.strength_mpa, estimates.lower_mpa, estimates.upper_mpa])
        if estimates.scored.any():
            rows = np.vstack([x, self.scale.value(strengths)])
            self._bands.append((kind, rows[:, estimates.scored]))

    def add_point(self, label: str, x: float, y: float, kind: str = "") -> None:
        if math.isfinite(x + y):
            self._points.append((label, x, self.scale.value(y), kind))

    def layout(self) -> dict[str, Any] | None:
        """Everything in the picture's own coordinates, or None if there is nothing to draw."""
        if not self._bands:
            return None
        xs = np.hstack([*(rows[0] for _, rows in self._bands), [x for _, x, _, _ in self._points]])
        ys = np.hstack([*(rows[3] for _, rows in self._bands), [y for _, _, y, _ in self._points]])

        def across(x: Any) -> Any:
            return np.interp(x, [xs.min(), xs.max()], [LEFT, RIGHT]).round(1)

        def up(y: Any) -> Any:
            return np.interp(y, [0, 1.04 * ys.max()], [BOTTOM, TOP]).round(1)

        def path(x: Floats, y: Floats) -> str:
            return " ".join(f"{a},{b}" for a, b in zip(across(x), up(y), strict=True))

        return {
            "size": (WIDTH, HEIGHT),
            "frame": (LEFT, RIGHT, TOP, BOTTOM),
            "x_ticks": [
                (across(x * self.x_factor), f"{x:g}")
                for x in _ticks(xs.min() / self.x_factor, xs.max() / self.x_factor)
            ],
            "y_ticks": [(up(y), f"{y:g}") for y in _ticks(0, ys.max())],
            "bands": [
                (kind, path(x, middle), path(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]]))
                for kind, (x, middle, lower, upper) in self._bands
            ],
            "points": [(label, across(x), up(y), kind) for label, x, y, kind in self._points],
        }


def calibration_plot(findings: Findings, scale: Scale) -> Plot | None:
    """Strength against the site line's test, before and after the cores.

    The other inputs are as last read, but for the other test, which would vary along the curve.
    """
    site, test = findings.site, findings.region.line_test
    values = findings.region.readings_in(test)[findings.rows]
    scored = findings.estimates.scored & ~np.isnan(values)
    if not scored.any():
        return None
    sound = scored & ~findings.possible_defect
    cored = [core.value_in(test) for core in site.used] if site else []
    shown = np.append(values[sound if sound.any() else scored], cored)
    margin = _MARGINS[test]
    along = np.linspace(np.nanmin(shown) - margin, np.nanmax(shown) + margin, 40)
    inputs = findings.readings.row(int(np.flatnonzero(scored)[-1]))
    for each in INDIRECT_TESTS:
        inputs.pop(each.column.name, None)
    readings = Readings.from_rows([inputs | {test.column.name: x} for x in along])
    symbol, factor = scale.unit_for(test.column.unit)
    plot = Plot(test.column.label.capitalize() + (f" ({symbol})" if symbol else ""), scale, factor)
    plot.add_band("screening", along, estimate_with(findings.file, readings, None))
    if site:
        plot.add_band("calibrated", along, estimate_with(findings.file, readings, site))
        if findings.conventional and (line := findings.conventional.line):
            on_basis = shape_factor(CYLINDER, shape_of(site.basis) or CYLINDER)
            strengths = on_basis * line.strength(test.on_line_scale(along))
            plot.add_line("line", along[strengths > 0], strengths[strengths > 0])
        for core, reading, check in zip(site.used, cored, site.checks, strict=True):
            plot.add_point(core.place.label, reading, check.strength_mpa)
    return plot


def _ticks(low: float, high: float) -> list[float]:
    """Up to seven round values."""
    if high <= low:
        return [low]
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= (high - low) / 6)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
