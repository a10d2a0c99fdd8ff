"""XGBoost for an exact export. Import this only after `import_booster("xgboost")`."""

import json
import math
import warnings
from typing import Any, Self

from xgboost import XGBRegressor

from pulsecrete.core.api import Floats, InputError

_FLOAT32_BITS = 24


class OrderFreeXGBRegressor(XGBRegressor):
    """XGBoost, with leaves rounded so that their float32 sum is the same in any order.

    A session with several threads adds trees in another order, and a meta-learner magnifies the
    last digit. The rounding moves a prediction by about 0.001 MPa.
    """

    adds_in_any_order = True

    def fit(self, features: Floats, measured: Floats, sample_weight: Floats | None = None) -> Self:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*GPU")  # a fallback is an error, just below
            super().fit(features, measured, sample_weight=sample_weight)
        self._refuse_fallback_to_cpu()
        if self.booster in (None, "gbtree"):  # the others are no plain sum, and only for comparison
            self._round_leaves()
        return self.set_params(device="cpu")

    def _refuse_fallback_to_cpu(self) -> None:
        """Only the fitted booster's own configuration tells where it trained."""
        used = json.loads(self.get_booster().save_config())["learner"]["generic_param"]["device"]
        if used == "cpu" and self.device not in (None, "cpu"):
            raise InputError("XGBoost could not use a GPU, and fell back. Train it on the CPU.")

    def _round_leaves(self) -> None:
        booster = self.get_booster()
        saved = json.loads(booster.save_raw("json"))
        parameters = saved["learner"]["learner_model_param"]
        trees = saved["learner"]["gradient_booster"]["model"]["trees"]
        base = json.loads(parameters["base_score"])[0]
        largest_sum = abs(base) + sum(max(map(abs, _leaves(tree).values())) for tree in trees)
        # Below this power of two, float32 holds every multiple of the step exactly.
        _, exponent = math.frexp(largest_sum * 1.001)
        step = 2.0 ** (exponent - _FLOAT32_BITS)
        for tree in trees:
            for node, value in _leaves(tree).items():
                tree["split_conditions"][node] = round(value / step) * step
        parameters["base_score"] = f"[{round(base / step) * step:.9E}]"
        booster.load_model(bytearray(json.dumps(saved).encode()))


def _leaves(tree: dict[str, Any]) -> dict[int, float]:
    """Each leaf's value, by node. XGBoost stores it as the node's split condition."""
    conditions, children = tree["split_conditions"], tree["left_children"]
    return {node: conditions[node] for node, child in enumerate(children) if child == -1}
