"""A recipe's held-out estimates, and the figures that sum them up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pulsecrete.core.api import Floats, Scale
from pulsecrete_train.evaluation.metrics import METRICS, error_bands
from pulsecrete_train.evaluation.splits import Splits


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
