"""The boosters' settings under which a prediction is the plain sum of the trees, and exports."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import BaseEstimator

from pulsecrete.core.api import InputError
from pulsecrete_train.estimators.boosters import LightGBMModel, XGBoostModel
from pulsecrete_train.estimators.parts import parts_of

LIGHTGBM_OBJECTIVES = ("regression", "regression_l1", "huber", "fair", "quantile", "mape")
XGBOOST_OBJECTIVES = (
    "reg:squarederror",
    "reg:squaredlogerror",
    "reg:absoluteerror",
    "reg:pseudohubererror",
    "reg:quantileerror",
)
_LIGHTGBM_ALIASES = ("l2", "mse", "rmse", "regression_l2", "mean_squared_error", "l1", "mae")
_EXPORTED: dict[type[Any], dict[str, tuple[str, ...]]] = {
    XGBoostModel: {"booster": ("gbtree",), "objective": XGBOOST_OBJECTIVES},
    LightGBMModel: {
        "boosting_type": ("gbdt", "dart", "goss"),
        "objective": (*LIGHTGBM_OBJECTIVES, *_LIGHTGBM_ALIASES),
    },
}


def refuse_unexportable(estimator: BaseEstimator) -> None:
    """Stop on each setting with which the fitted estimator would not export."""
    if found := list(dict.fromkeys(_unexportable(estimator))):
        raise InputError(" ".join(found))


def _unexportable(estimator: BaseEstimator) -> Iterator[str]:
    for library, settings in _EXPORTED.items():
        for model in parts_of(estimator, library):
            for name, allowed in settings.items():
                if (value := getattr(model, name)) not in (None, *allowed):
                    yield f"A model with {name}={value} will not export. Use {', '.join(allowed)}."
