"""XGBoost for an exact export. Import this only after `import_booster("xgboost")`."""

import json
import math
import warnings
from functools import cache
from typing import Any, Self

import numpy as np
from xgboost import XGBRegressor

from pulsecrete.core.api import Floats, InputError

_FLOAT32_BITS = 24
_THRESHOLD_MARGIN = 1e-4  # of an input's standard deviation: far more than a float32 loses


class OrderFreeXGBRegressor(XGBRegressor):
    """XGBoost, with leaves rounded so that their float32 sum is the same in any order.

    A session with several threads adds trees in another order, and a meta-learner magnifies the
    last digit. The rounding moves a prediction by about 0.001 MPa.

    XGBoost also splits exactly at training values, so a device that kept only 7 digits of one
    would take the other branch. Each threshold is lowered a little, and no training row crosses it.
    """

    adds_in_any_order = True

    def fit(self, features: Floats, measured: Floats, sample_weight: Floats | None = None) -> Self:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*GPU")  # a fallback is an error, just below
            super().fit(features, measured, sample_weight=sample_weight)
        self._refuse_fallback_to_cpu()
        if self.booster in (None, "gbtree"):  # the others are no plain sum, and only for comparison
            saved = json.loads(self.get_booster().save_raw("json"))
            _round_leaves(saved["learner"])
            _lower_thresholds(saved["learner"], np.asarray(features, dtype=np.float32))
            self.get_booster().load_model(bytearray(json.dumps(saved).encode()))
        return self.set_params(device="cpu")

    def _refuse_fallback_to_cpu(self) -> None:
        """Only the fitted booster's own configuration tells where it trained."""
        used = json.loads(self.get_booster().save_config())["learner"]["generic_param"]["device"]
        if used == "cpu" and self.device not in (None, "cpu"):
            raise InputError("XGBoost could not use a GPU, and fell back. Train it on the CPU.")


def _round_leaves(learner: dict[str, Any]) -> None:
    parameters, trees = learner["learner_model_param"], _trees(learner)
    base = json.loads(parameters["base_score"])[0]
    largest_sum = abs(base) + sum(max(map(abs, _leaves(tree).values())) for tree in trees)
    # Below this power of two, float32 holds every multiple of the step exactly.
    _, exponent = math.frexp(largest_sum * 1.001)
    step = 2.0 ** (exponent - _FLOAT32_BITS)
    for tree in trees:
        for node, value in _leaves(tree).items():
            tree["split_conditions"][node] = round(value / step) * step
    parameters["base_score"] = f"[{round(base / step) * step:.9E}]"


def _lower_thresholds(learner: dict[str, Any], features: np.ndarray) -> None:
    """By the margin, or halfway to the next training value if that is nearer."""
    ordered = [np.append(-np.inf, np.unique(column)) for column in features.T]
    margins = _THRESHOLD_MARGIN * np.nanstd(features, axis=0, dtype=float)

    @cache
    def lowered(column: int, threshold: float) -> float:
        below = ordered[column][np.searchsorted(ordered[column], np.float32(threshold)) - 1]
        wanted = np.float32(max(threshold - margins[column], (threshold + below) / 2))
        return float(wanted) if wanted > below else threshold

    for tree in _trees(learner):
        conditions, columns = tree["split_conditions"], tree["split_indices"]
        for node in range(len(conditions)) - _leaves(tree).keys():
            conditions[node] = lowered(columns[node], conditions[node])


def _trees(learner: dict[str, Any]) -> list[dict[str, Any]]:
    return learner["gradient_booster"]["model"]["trees"]


def _leaves(tree: dict[str, Any]) -> dict[int, float]:
    """Each leaf's value, by node. XGBoost stores it as the node's split condition."""
    conditions, children = tree["split_conditions"], tree["left_children"]
    return {node: conditions[node] for node, child in enumerate(children) if child == -1}
