"""Choose a converter by the estimator's type."""

from functools import singledispatch

from sklearn.base import BaseEstimator

from pulsecrete.errors import InputError
from pulsecrete_export.graph.builder import Graph


@singledispatch
def convert(estimator: BaseEstimator, graph: Graph, tensor: str, path: str = "") -> str:
    """Add the estimator's nodes, fed by `tensor`. `path` prefixes the names of its stages."""
    raise InputError(
        f"{type(estimator).__name__} cannot be exported. Recipes that store their training rows, "
        "such as knn and svr, are for comparison only."
    )
