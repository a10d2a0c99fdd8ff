"""Store fitted estimators without pickle: native formats, and skops for the rest."""

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import skops.io
from lightgbm import Booster as LightGBMBooster
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator
from sklearn.tree._tree import Tree
from xgboost import Booster as XGBoostBooster
from xgboost import XGBRegressor

from pulsecrete.errors import InputError
from pulsecrete_train.networks.regressor import NetworkRegressor

_SKELETON = "estimator.skops"
# Beyond skops's own list. None of these runs anything that the file names.
_TRUSTED = [
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.sklearn.LGBMRegressor",
    "pulsecrete_train.networks.regressor.NetworkRegressor",
    "pulsecrete_train.recipes.best.MixedModel",
    "pulsecrete_train.recipes.own_lab.GaussianProcess",
    "pulsecrete_train.recipes.own_lab.MixColumns",
    "pulsecrete_train.recipes.physics.PhysicalTerms",
    "pulsecrete_train.recipes.clusters.ClusterLabel",
    "pulsecrete_train.recipes.stack.WeightedAverage",
    "pulsecrete_train.recipes.steps.Encoder",
    "pulsecrete_train.recipes.steps.SinglePrecision",
    "pulsecrete_train.recipes.trees.OrderFreeXGBRegressor",
    "sklearn._loss._loss.CyHalfSquaredError",
    "sklearn.model_selection._split.KFold",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]


def save_estimator(estimator: BaseEstimator, folder: Path) -> None:
    """Write each booster and network in its own format, and what holds them with skops."""
    folder.mkdir()
    hollowed: dict[int, Any] = {}
    for number, model in enumerate(_natives(estimator), start=1):
        path = folder / _file_name(model, number)
        if isinstance(model, NetworkRegressor):
            model.network().save(path)
            hollowed[id(model.weights_)] = True
        else:
            model._Booster.save_model(path)
            hollowed[id(model._Booster)] = True
    # deepcopy puts what its memo holds in place of the object with that id.
    skeleton = copy.deepcopy(estimator, hollowed)
    skops.io.dump(skeleton, folder / _SKELETON, compression=8)


def load_estimator(folder: Path) -> BaseEstimator:
    """Read what `save_estimator` wrote, running no code that the folder holds."""
    foreign = set(skops.io.get_untrusted_types(file=folder / _SKELETON)) - set(_TRUSTED)
    if foreign:
        raise InputError(
            f"{folder} holds types that no recipe makes, and is not opened: {sorted(foreign)}"
        )
    estimator = skops.io.load(folder / _SKELETON, trusted=_TRUSTED)
    for part in walk(estimator):
        if isinstance(part, Tree):
            _check_tree(part)
    for number, model in enumerate(_natives(estimator), start=1):
        path = folder / _file_name(model, number)
        if isinstance(model, NetworkRegressor):
            # Only the weights: a .keras file's own description can name code to run.
            network = model.network(fitted=False)
            network.load_weights(path)
            model.weights_ = [weight.astype(np.float32) for weight in network.get_weights()]
        elif isinstance(model, XGBRegressor):
            model._Booster = XGBoostBooster({"nthread": 1}, model_file=path)
        else:
            model._Booster = LightGBMBooster(model_file=path)
    return estimator


def walk(part: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """An estimator and all that it holds, once each, in a fixed order."""
    seen = set() if seen is None else seen
    if isinstance(part, BaseEstimator | Tree):
        if id(part) in seen:
            return
        seen.add(id(part))
        yield part
        part = getattr(part, "__dict__", {})
    if isinstance(part, dict):
        part = [part[key] for key in sorted(part, key=str)]
    if isinstance(part, np.ndarray) and part.dtype == object:
        part = part.ravel().tolist()
    if isinstance(part, list | tuple):
        for item in part:
            yield from walk(item, seen)


def _natives(estimator: BaseEstimator) -> list[Any]:
    """The fitted boosters and networks. A stack also holds unfitted ones, as its settings."""
    return [
        part
        for part in walk(estimator)
        if isinstance(part, XGBRegressor | LGBMRegressor | NetworkRegressor)
        and (vars(part).get("_Booster") is not None or "weights_" in vars(part))
    ]


def _file_name(model: Any, number: int) -> str:
    if isinstance(model, NetworkRegressor):
        return f"{number}-network.keras"
    return f"{number}-xgboost.ubj" if isinstance(model, XGBRegressor) else f"{number}-lightgbm.txt"


def _check_tree(tree: Tree) -> None:
    """scikit-learn follows a tree's indices without checking them."""
    if not 0 < tree.node_count == tree.capacity:
        raise ValueError("a tree's size is wrong")
    nodes = np.flatnonzero(tree.children_left != -1)
    children = np.stack([tree.children_left[nodes], tree.children_right[nodes]])
    features = tree.feature[nodes]
    if ((children <= nodes) | (children >= tree.node_count)).any():
        raise ValueError("a tree points outside itself")
    if ((features < 0) | (features >= tree.n_features)).any():
        raise ValueError("a tree tests an input that it does not have")
