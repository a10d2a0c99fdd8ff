"""Tree ensembles, at the settings in Table 2 of the RAC paper."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from pulsecrete_train.compute.hardware import xgboost_device
from pulsecrete_train.estimators.boosters import new_lightgbm, new_xgboost
from pulsecrete_train.recipes.registry import Context, configured, recipe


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
    model = new_lightgbm(
        n_estimators=2000, learning_rate=0.3, max_depth=4, random_state=context.seed
    )
    return _standardised(context, model, settings)


@recipe("xgboost")
def xgboost(context: Context, **settings: Any) -> BaseEstimator:
    # The paper also lists min_samples_leaf and min_samples_split, which XGBoost does not have.
    model = new_xgboost(
        n_estimators=800,
        learning_rate=0.15,
        max_depth=3,
        random_state=context.seed,
        device=xgboost_device(context.device),
    )
    return _standardised(context, model, settings)


@recipe("tree")
def regression_tree(context: Context, **settings: Any) -> BaseEstimator:
    model = DecisionTreeRegressor(min_samples_leaf=5, random_state=context.seed)
    return _standardised(context, model, settings)
