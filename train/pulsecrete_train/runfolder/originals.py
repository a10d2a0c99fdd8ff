"""Store fitted estimators without pickle: native formats, and skops for the rest."""

import copy
from pathlib import Path
from typing import Any, get_args

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.tree._tree import Tree

from pulsecrete.core.api import Task
from pulsecrete_train.estimators.boosters import (
    Booster,
    LightGBMModel,
    XGBoostModel,
    import_booster,
)
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor
from pulsecrete_train.estimators.parts import parts_of
from pulsecrete_train.estimators.stored_names import STORED_CLASSES
from pulsecrete_train.runfolder import version1
from pulsecrete_train.runfolder.skeleton import read_skeleton, write_skeleton

_SKELETON = "estimator.skops"
_STORED_APART = True  # stands in the skeleton for a booster, or for a network's weights


def save_estimator(estimator: BaseEstimator, folder: Path) -> None:
    """Write each booster and network in its own format, and what holds them with skops."""
    folder.mkdir()
    stand_ins: dict[int, Any] = {}
    for name, model in _native_files(estimator).items():
        if isinstance(model, NetworkRegressor):
            model.network().save(folder / name)
            stand_ins[id(model.weights_)] = _STORED_APART
        else:
            (folder / name).write_bytes(_booster_bytes(model))
            stand_ins[id(model._Booster)] = _STORED_APART
    # A task is code, so it is stored by name.
    for task in parts_of(estimator, Task):
        stand_ins[id(task)] = task.name
    # deepcopy puts what its memo holds in place of the object with that id.
    write_skeleton(copy.deepcopy(estimator, memo=stand_ins), folder / _SKELETON)


def load_estimator(folder: Path, task: Task, format_version: int) -> BaseEstimator:
    """Read what `save_estimator` wrote, running no code that the folder holds."""
    for library in get_args(Booster):
        if any(folder.glob(f"*-{library}.*")):
            import_booster(library)  # skops would too, but not say what is missing
    earlier_names = version1.CLASS_NAMES if format_version == 1 else {}
    estimator = read_skeleton(folder / _SKELETON, earlier_names)
    for part in parts_of(estimator, BaseEstimator):
        if type(part) in STORED_CLASSES.values() and hasattr(part, "task"):
            part.task = task
    if format_version == 1:
        version1.migrate(estimator)
    for tree in parts_of(estimator, Tree):
        _check_tree(tree)
    for name, model in _native_files(estimator).items():
        _load_native(model, folder / name)
    return estimator


def _native_files(estimator: BaseEstimator) -> dict[str, Any]:
    """The fitted boosters and networks, by the names of their files."""
    natives = [part for part in parts_of(estimator, BaseEstimator) if _is_fitted_native(part)]
    return {f"{number}-{_file_ending(model)}": model for number, model in enumerate(natives, 1)}


def _is_fitted_native(part: BaseEstimator) -> bool:
    """A stack also holds unfitted ones, as its settings."""
    if isinstance(part, XGBoostModel | LightGBMModel):
        return vars(part).get("_Booster") is not None
    return isinstance(part, NetworkRegressor) and "weights_" in vars(part)


def _file_ending(model: Any) -> str:
    if isinstance(model, NetworkRegressor):
        return "network.keras"
    return "xgboost.ubj" if isinstance(model, XGBoostModel) else "lightgbm.txt"


def _booster_bytes(model: Any) -> bytes:
    """On Windows, LightGBM cannot open a path with letters such as ü. So neither gets a path."""
    booster = model._Booster
    if isinstance(model, XGBoostModel):
        return bytes(booster.save_raw("ubj"))
    return booster.model_to_string().encode()


def _load_native(model: Any, path: Path) -> None:
    if isinstance(model, NetworkRegressor):
        # Only the weights: a .keras file's own description can name code to run.
        network = model.network(fitted=False)
        network.load_weights(path)
        model.weights_ = [weight.astype(np.float32) for weight in network.get_weights()]
    elif path.suffix == ".ubj":
        content = bytearray(path.read_bytes())
        model._Booster = import_booster("xgboost").Booster({"nthread": 1}, model_file=content)
    else:
        # Reading as text undoes the CR LF of a copy made on Windows, which LightGBM cannot parse.
        text = path.read_text(encoding="utf-8")
        model._Booster = import_booster("lightgbm").Booster(model_str=text)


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
