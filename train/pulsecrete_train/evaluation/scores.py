"""A recipe's held-out estimates, and the figures that sum them up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from pulsecrete.core.api import Floats, Scale
from pulsecrete_train.evaluation.splits import Splits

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


@dataclass(frozen=True)
class Score:
    """One recipe's held-out estimates, with one array per split."""

    label: str
    splits: Splits
    measured: list[Floats]
    estimated: list[Floats]

    def by_split(self, metric: str) -> Floats:
        return np.array(list(map(METRICS[metric], self.measured, self.estimated)))

    def pooled(self, metric: str) -> float:
        return float(METRICS[metric](np.concatenate(self.measured), np.concatenate(self.estimated)))

    def bands(self) -> dict[str, float]:
        return error_bands(np.concatenate(self.measured), np.concatenate(self.estimated))

    def summary(self, scale: Scale | None = None) -> dict[str, Any]:
        """Each metric's mean and standard deviation over splits, the pooled RMSE, and the bands."""
        scale = scale or Scale()
        row: dict[str, Any] = {"recipe": self.label, "split": self.splits.kind}
        for metric in METRICS:
            values = self.by_split(metric)
            row[metric] = values.mean()
            (spread,) = scale.record({metric: values.std(ddof=1)}).values()  # in the metric's unit
            row[f"{metric.removesuffix('_mpa')}_sd"] = spread
        row["pooled_rmse_mpa"] = self.pooled("rmse_mpa")
        return scale.record(row) | self.bands()
