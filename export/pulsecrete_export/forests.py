"""Read each library's trees, from its own description of them, into one exact form.

Each threshold is moved so that "go left if x <= threshold", in float64, is what the library does.
"""

import json
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, NoReturn

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from pulsecrete.core.api import Floats, InputError, Ints
from pulsecrete_export.graph.trees import Branch, Leaf, Tree, branches
from pulsecrete_train.estimators.boosters import (
    LIGHTGBM_OBJECTIVES,
    XGBOOST_OBJECTIVES,
    LightGBMModel,
    XGBoostModel,
)

TreeModel = (
    DecisionTreeRegressor
    | RandomForestRegressor
    | GradientBoostingRegressor
    | XGBoostModel
    | LightGBMModel
)

_NO_CHILD = -1


@dataclass(frozen=True)
class Forest:
    """A sum of trees on complete inputs, which starts from `base`. Each has one output."""

    trees: list[Tree]
    base: float = 0.0
    sums_in_float32: bool = False
    adds_in_any_order: bool = True

    def boundaries(self) -> Floats:
        """The distinct tests, as sorted rows of column and threshold."""
        tests = {(each.column, each.threshold) for tree in self.trees for each in branches(tree)}
        return np.array(sorted(tests), dtype=float).reshape(-1, 2)


def float32_at_or_below(values: Floats | float) -> np.ndarray:
    """The last float32 that goes left at each threshold."""
    nearest = np.asarray(values).astype(np.float32)
    return np.where(nearest.astype(float) > values, np.nextafter(nearest, -np.inf), nearest)


@singledispatch
def read_forest(model: Any) -> Forest:
    """The trees of a TreeModel."""
    raise TypeError(type(model))


@read_forest.register(DecisionTreeRegressor)
def _decision_tree(model: DecisionTreeRegressor) -> Forest:
    return Forest([_sklearn_tree(model, weight=1.0)])


@read_forest.register(RandomForestRegressor)
def _random_forest(model: RandomForestRegressor) -> Forest:
    weight = 1 / len(model.estimators_)
    return Forest([_sklearn_tree(tree, weight) for tree in model.estimators_])


@read_forest.register(GradientBoostingRegressor)
def _gradient_boosting(model: GradientBoostingRegressor) -> Forest:
    trees = [_sklearn_tree(tree, model.learning_rate) for tree in model.estimators_[:, 0]]
    return Forest(trees, base=0.0 if model.init_ == "zero" else model.init_.constant_.item())


@read_forest.register(LightGBMModel)
def _lightgbm(model: Any) -> Forest:
    dumped = model.booster_.dump_model()
    if dumped["objective"] not in LIGHTGBM_OBJECTIVES or dumped["average_output"]:
        _refuse("LightGBM")
    return Forest([_lightgbm_tree(entry["tree_structure"]) for entry in dumped["tree_info"]])


@read_forest.register(XGBoostModel)
def _xgboost(model: Any) -> Forest:
    booster = model.get_booster()
    if hasattr(model, "best_iteration"):  # it stopped early, and predicts without the later trees
        booster = booster[: model.best_iteration + 1]
    learner = json.loads(booster.save_raw("json"))["learner"]
    boosted = learner["gradient_booster"]
    if learner["objective"]["name"] not in XGBOOST_OBJECTIVES or boosted["name"] != "gbtree":
        _refuse("XGBoost")
    (base,) = json.loads(learner["learner_model_param"]["base_score"])
    trees = [_xgboost_tree(tree) for tree in boosted["model"]["trees"]]
    is_rounded = getattr(model, "adds_in_any_order", False)
    return Forest(
        trees, float(np.float32(base)), sums_in_float32=True, adds_in_any_order=is_rounded
    )


def _refuse(library: str) -> NoReturn:
    raise InputError(f"{library} exports only as a plain sum of trees.")


def _sklearn_tree(model: DecisionTreeRegressor, weight: float) -> Tree:
    tree = model.tree_
    # scikit-learn rounds the input to float32, and compares that with a float64 threshold.
    last_left = float32_at_or_below(tree.threshold)
    return _from_arrays(
        columns=tree.feature,
        thresholds=_last_rounding_to(last_left),
        left=tree.children_left,
        right=tree.children_right,
        values=tree.value[:, 0, 0] * weight,
    )


def _xgboost_tree(tree: dict[str, Any]) -> Tree:
    # A node's condition is its threshold or, in a leaf, its value.
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    last_left = np.nextafter(conditions, -np.inf)  # XGBoost tests x < threshold, in float32
    return _from_arrays(
        columns=tree["split_indices"],
        thresholds=_last_rounding_to(last_left),
        left=tree["left_children"],
        right=tree["right_children"],
        values=conditions.astype(float),
    )


def _lightgbm_tree(node: dict[str, Any]) -> Tree:
    if "leaf_coeff" in node:  # a line in each leaf
        _refuse("LightGBM")
    if "leaf_value" in node:
        return Leaf({0: float(node["leaf_value"])})
    if node["decision_type"] != "<=" or node["missing_type"] == "Zero":
        _refuse("LightGBM")
    left, right = _lightgbm_tree(node["left_child"]), _lightgbm_tree(node["right_child"])
    return Branch(node["split_feature"], float(node["threshold"]), left, right)


def _from_arrays(
    columns: Ints, thresholds: Floats, left: Ints, right: Ints, values: Floats
) -> Tree:
    """A tree from arrays with one entry per node, the root first."""

    def at(node: int) -> Tree:
        if left[node] == _NO_CHILD:
            return Leaf({0: float(values[node])})
        return Branch(int(columns[node]), float(thresholds[node]), at(left[node]), at(right[node]))

    return at(0)


def _last_rounding_to(single: np.ndarray) -> Floats:
    """The largest float64 that rounds to each float32, which saves rounding the input."""
    halfway = (single.astype(float) + np.nextafter(single, np.inf).astype(float)) / 2
    return np.where(halfway.astype(np.float32) == single, halfway, np.nextafter(halfway, -np.inf))
