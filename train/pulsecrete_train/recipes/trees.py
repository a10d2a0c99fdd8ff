"""Tree ensembles, at the settings in Table 2 of the RAC paper."""

import json
import math
from typing import Any, Self

from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from pulsecrete.arrays import Floats
from pulsecrete_train.compute.hardware import uses_gpu
from pulsecrete_train.estimators.stored_names import stored_as
from pulsecrete_train.recipes.registry import Context, configured, recipe

_FLOAT32_BITS = 24


@stored_as("order-free-xgboost")
class OrderFreeXGBRegressor(XGBRegressor):
    """XGBoost, with leaves rounded so that their float32 sum is the same in any order.

    A session with several threads adds trees in another order, and a meta-learner magnifies the
    last digit. The rounding moves a prediction by about 0.001 MPa.
    """

    def fit(self, features: Floats, measured: Floats, sample_weight: Floats | None = None) -> Self:
        super().fit(features, measured, sample_weight=sample_weight)
        if self.booster not in (None, "gbtree"):  # no plain sum, and only for comparison
            return self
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
        return self.set_params(device="cpu")


def _leaves(tree: dict[str, Any]) -> dict[int, float]:
    """Each leaf's value, by node. XGBoost stores it as the node's split condition."""
    conditions, children = tree["split_conditions"], tree["left_children"]
    return {node: conditions[node] for node, child in enumerate(children) if child == -1}


def _standardised(
    context: Context, model: BaseEstimator, settings: dict[str, Any]
) -> BaseEstimator:
    scaler = None if context.inputs is None else StandardScaler()
    return context.pipeline(scaler, configured(model, settings))


@recipe("rf")
def random_forest(context: Context, **settings: Any) -> BaseEstimator:
    model = RandomForestRegressor(20, max_features=5, max_depth=25, random_state=context.seed)
    return _standardised(context, model, settings)


@recipe("gbdt")
def gradient_boosting(context: Context, **settings: Any) -> BaseEstimator:
    model = GradientBoostingRegressor(
        n_estimators=1050, learning_rate=0.2, max_depth=3, random_state=context.seed
    )
    return _standardised(context, model, settings)


@recipe("lightgbm")
def lightgbm(context: Context, **settings: Any) -> BaseEstimator:
    model = LGBMRegressor(
        n_estimators=2000,
        learning_rate=0.3,
        max_depth=4,
        random_state=context.seed,
        n_jobs=1,
        verbose=-1,
        deterministic=True,
        force_col_wise=True,
    )
    return _standardised(context, model, settings)


@recipe("xgboost")
def xgboost(context: Context, **settings: Any) -> BaseEstimator:
    # The paper also lists min_samples_leaf and min_samples_split, which XGBoost does not have.
    model = OrderFreeXGBRegressor(
        n_estimators=800,
        learning_rate=0.15,
        max_depth=3,
        random_state=context.seed,
        n_jobs=1,
        device="cuda" if uses_gpu("xgboost", context.device) else "cpu",
    )
    return _standardised(context, model, settings)


@recipe("tree")
def regression_tree(context: Context, **settings: Any) -> BaseEstimator:
    model = DecisionTreeRegressor(min_samples_leaf=5, random_state=context.seed)
    return _standardised(context, model, settings)
