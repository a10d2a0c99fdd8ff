"""Choose a converter by the estimator's type."""

from functools import singledispatch

from sklearn.base import BaseEstimator

from pulsecrete.core.api import InputError
from pulsecrete_export.graph.builder import Graph
from pulsecrete_train.recipes.baselines import StoresRows


@singledispatch
def convert(estimator: BaseEstimator, graph: Graph, tensor: str, path: str = "") -> str:
    """Add the estimator's nodes, fed by `tensor`. `path` prefixes the names of its stages."""
    raise InputError(
        f"{type(estimator).__name__} cannot be exported, as it has no converter. "
        "Register one with @convert.register, in pulsecrete_export/converters."
    )


@convert.register(StoresRows)
def _stores_rows(estimator: BaseEstimator, graph: Graph, tensor: str, path: str = "") -> str:
    raise InputError(
        f"{type(estimator).__name__} cannot be exported. Recipes that store their training rows, "
        "such as knn and svr, are for comparison only."
    )
