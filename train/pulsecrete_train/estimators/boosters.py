"""XGBoost and LightGBM, which are imported only for a model that uses them.

Neither loads without the system's OpenMP library, which a Mac lacks until its user installs it.
"""

import sys
from abc import ABCMeta
from importlib import import_module
from types import ModuleType
from typing import Any, Literal

from sklearn.base import BaseEstimator

from pulsecrete.core.api import VISUAL_CPP, InputError
from pulsecrete_train.estimators.parts import parts_of

Booster = Literal["xgboost", "lightgbm"]

_OPENMP = {
    "darwin": "Run: brew install libomp",
    "win32": f"Install {VISUAL_CPP}.",
    "linux": "Install your system's libgomp, such as with: sudo apt install libgomp1",
}


def import_booster(name: Booster) -> ModuleType:
    """The library. Raises InputError if it is installed and does not load."""
    try:
        return import_module(name)
    except (OSError, ValueError) as error:  # LightGBM's, and XGBoost's
        cure = _OPENMP.get(sys.platform, _OPENMP["linux"])
        raise InputError(f"{name} cannot be loaded without the OpenMP library. {cure}") from error


def new_lightgbm(**settings: Any) -> BaseEstimator:
    """Quiet, and with the same trees for the same seed."""
    regressor = import_booster("lightgbm").LGBMRegressor
    return regressor(n_jobs=1, verbose=-1, deterministic=True, force_col_wise=True, **settings)


def new_xgboost(**settings: Any) -> BaseEstimator:
    import_booster("xgboost")
    from pulsecrete_train.estimators.order_free_xgboost import OrderFreeXGBRegressor

    return OrderFreeXGBRegressor(n_jobs=1, **settings)


def _is_from(kind: type, library: Booster, name: str) -> bool:
    regressor = getattr(sys.modules.get(library), name, None)
    return regressor is not None and issubclass(kind, regressor)


class XGBoostModel(metaclass=ABCMeta):  # noqa: B024 - it has no instances of its own
    """Stands for `XGBRegressor` in `isinstance` and in dispatch, without importing it."""

    @classmethod
    def __subclasshook__(cls, kind: type) -> bool:
        return _is_from(kind, "xgboost", "XGBRegressor")


class LightGBMModel(metaclass=ABCMeta):  # noqa: B024
    """Stands for `LGBMRegressor` in the same way."""

    @classmethod
    def __subclasshook__(cls, kind: type) -> bool:
        return _is_from(kind, "lightgbm", "LGBMRegressor")


# The settings under which a prediction is the plain sum of the trees, and exports.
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
    found = [
        f"A model with {name}={value} will not export. Use {', '.join(allowed)}."
        for library, settings in _EXPORTED.items()
        for model in parts_of(estimator, library)
        for name, allowed in settings.items()
        if (value := getattr(model, name)) not in (None, *allowed)
    ]
    if found:
        raise InputError(" ".join(dict.fromkeys(found)))
