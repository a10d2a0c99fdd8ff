"""The LWAC paper's plain baselines: on its min-max scaling, and otherwise at their defaults."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR

from pulsecrete_train.recipes.registry import Context, configured, recipe

StoresRows = KNeighborsRegressor | SVR  # so they do not export


def _on_scaled_target(context: Context, model: BaseEstimator) -> BaseEstimator:
    """For models whose defaults assume a target of unit size."""
    scaled = TransformedTargetRegressor(model, transformer=StandardScaler())
    return context.pipeline(MinMaxScaler(), scaled)


@recipe("linear")
def linear(context: Context, **settings: Any) -> BaseEstimator:
    return context.pipeline(MinMaxScaler(), configured(LinearRegression(), settings))


@recipe("knn")
def nearest_neighbours(context: Context, **settings: Any) -> BaseEstimator:
    return context.pipeline(
        MinMaxScaler(), configured(KNeighborsRegressor(algorithm="brute"), settings)
    )


@recipe("svr")
def support_vectors(context: Context, **settings: Any) -> BaseEstimator:
    return _on_scaled_target(context, configured(SVR(), settings))


@recipe("mlp")
def perceptron(context: Context, **settings: Any) -> BaseEstimator:
    model = MLPRegressor(max_iter=2000, random_state=context.seed)
    return _on_scaled_target(context, configured(model, settings))
