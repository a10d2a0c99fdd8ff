"""How far estimates are from measured strengths."""

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from pulsecrete.core.api import Floats

METRICS = {"r2": r2_score, "rmse_mpa": root_mean_squared_error, "mae_mpa": mean_absolute_error}


def measure(measured: Floats, estimated: Floats) -> dict[str, float]:
    """Each of METRICS."""
    return {name: float(metric(measured, estimated)) for name, metric in METRICS.items()}


def error_bands(measured: Floats, estimated: Floats) -> dict[str, float]:
    """The percentage of estimates in each of the RAC paper's bands of relative error."""
    relative = np.abs(estimated / measured - 1)
    bands = {
        "within_10_pct": relative <= 0.1,
        "10_to_20_pct": (relative > 0.1) & (relative <= 0.2),
        "over_20_pct": relative > 0.2,
    }
    return {name: 100 * float(rows.mean()) for name, rows in bands.items()}
