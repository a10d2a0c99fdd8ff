"""A plant's results against their estimates, over time."""

import datetime
from typing import Any

import numpy as np

from pulsecrete.plants.api import PastResult

WIDTH, HEIGHT = 480, 250
LEFT, RIGHT, TOP, BOTTOM = 62, 440, 12, 198
_FURTHEST_PERCENT = 60  # a slip is drawn at the edge, so that the rest stays readable
_MOST_TICKS = 4


def history_plot(history: list[PastResult]) -> dict[str, Any]:
    """In the picture's own coordinates. Heights are percentages above today's estimate."""
    is_dated = len({past.date for past in history}) > 1
    times = np.array([p.date.toordinal() if is_dated and p.date else p.number for p in history])
    today = np.array([past.today_mpa for past in history])
    results = 100 * (np.array([past.measured_mpa for past in history]) / today - 1)
    levels = 100 * (np.array([past.estimate_mpa for past in history]) / today - 1)
    furthest = min(np.abs([results, levels]).max(), _FURTHEST_PERCENT)
    step = max(5 * int(np.ceil(furthest / 10)), 5)

    def across(time: Any) -> Any:
        return np.interp(time, [times.min(), times.max()], [LEFT, RIGHT]).round(1)

    def up(percent: Any) -> Any:
        return np.interp(percent, [-2 * step, 2 * step], [BOTTOM, TOP]).round(1)

    ticks = np.unique(np.linspace(times.min(), times.max(), _MOST_TICKS).round().astype(int))
    return {
        "size": (WIDTH, HEIGHT),
        "frame": (LEFT, RIGHT, TOP, BOTTOM),
        "x_label": "Date of the batch" if is_dated else "Batch, in order",
        "x_ticks": [
            (across(time), datetime.date.fromordinal(time) if is_dated else time)
            for time in ticks.tolist()
        ],
        "y_ticks": [(up(n * step), f"{n * step:+}" if n else "0") for n in range(-2, 3)],
        "level": " ".join(f"{x},{y}" for x, y in zip(across(times), up(levels), strict=True)),
        "points": list(zip(history, across(times), up(results), strict=True)),
    }
