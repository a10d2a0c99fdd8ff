"""A curve of strength with its bounds."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pulsecrete.arrays import Floats
from pulsecrete.prediction.estimates import Estimates

WIDTH, HEIGHT = 480, 320
LEFT, RIGHT, TOP, BOTTOM = 52, 462, 12, 268


@dataclass
class Plot:
    x_label: str
    y_label: str
    _bands: list[tuple[str, Floats]] = field(default_factory=list)
    _points: list[tuple[str, float, float]] = field(default_factory=list)

    def add_band(self, kind: str, x: Floats, estimates: Estimates) -> None:
        """`kind` is its class in the style sheet. Refused rows are left out."""
        rows = np.array([x, estimates.strength_mpa, estimates.lower_mpa, estimates.upper_mpa])
        if (scored := ~np.isnan(estimates.strength_mpa)).any():
            self._bands.append((kind, rows[:, scored]))

    def add_point(self, label: str, x: float, y: float) -> None:
        if math.isfinite(x + y):
            self._points.append((label, x, y))

    def layout(self) -> dict[str, Any] | None:
        """Everything in the picture's own coordinates, or None if there is nothing to draw."""
        if not self._bands:
            return None
        xs = np.hstack([*(rows[0] for _, rows in self._bands), [x for _, x, _ in self._points]])
        ys = np.hstack([*(rows[3] for _, rows in self._bands), [y for _, _, y in self._points]])

        def across(x: Any) -> Any:
            return np.interp(x, [xs.min(), xs.max()], [LEFT, RIGHT]).round(1)

        def up(y: Any) -> Any:
            return np.interp(y, [0, 1.04 * ys.max()], [BOTTOM, TOP]).round(1)

        def path(x: Floats, y: Floats) -> str:
            return " ".join(f"{a},{b}" for a, b in zip(across(x), up(y), strict=True))

        return {
            "size": (WIDTH, HEIGHT),
            "frame": (LEFT, RIGHT, TOP, BOTTOM),
            "x_ticks": [(across(x), f"{x:g}") for x in _ticks(xs.min(), xs.max())],
            "y_ticks": [(up(y), f"{y:g}") for y in _ticks(0, ys.max())],
            "bands": [
                (kind, path(x, middle), path(np.r_[x, x[::-1]], np.r_[lower, upper[::-1]]))
                for kind, (x, middle, lower, upper) in self._bands
            ],
            "points": [(label, across(x), up(y)) for label, x, y in self._points],
        }


def _ticks(low: float, high: float) -> list[float]:
    """Up to seven round values."""
    if high <= low:
        return [low]
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= (high - low) / 6)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
