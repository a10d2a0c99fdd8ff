"""One exact form for every library's trees, read through skl2onnx and onnxmltools.

Their converters hold float64 numbers until the node is written. Those are taken here, and each
threshold is moved so that "go left if x <= threshold" is what the library itself does.
"""

from dataclasses import dataclass, replace
from functools import singledispatch
from types import SimpleNamespace
from typing import Any

import numpy as np
from lightgbm import LGBMRegressor
from onnxmltools.convert.lightgbm.operator_converters.LightGbm import convert_lightgbm
from onnxmltools.convert.xgboost.operator_converters.XGBoost import XGBRegressorConverter
from skl2onnx.common.tree_ensemble import (
    add_tree_to_attribute_pairs,
    get_default_tree_regressor_attribute_pairs,
)
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from pulsecrete.arrays import Flags, Floats, Ints
from pulsecrete.errors import InputError

TREE_MODELS = (
    DecisionTreeRegressor,
    RandomForestRegressor,
    GradientBoostingRegressor,
    XGBRegressor,
    LGBMRegressor,
)


@dataclass(frozen=True)
class Forest:
    """A sum of trees on complete inputs, with one entry per node. A leaf has a `value`."""

    tree: Ints
    node: Ints
    is_leaf: Flags
    column: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats
    base: float = 0.0
    sums_in_float32: bool = False

    def boundaries(self) -> Floats:
        """The distinct tests, as rows of column and threshold."""
        return np.unique(np.column_stack([self.column, self.threshold])[~self.is_leaf], axis=0)


@singledispatch
def read_forest(model: Any) -> Forest:
    """The trees of one of TREE_MODELS."""
    raise TypeError(type(model))


@read_forest.register(DecisionTreeRegressor)
def _tree(model: DecisionTreeRegressor) -> Forest:
    return _from_sklearn([model], 1.0)


@read_forest.register(RandomForestRegressor)
def _random_forest(model: RandomForestRegressor) -> Forest:
    return _from_sklearn(model.estimators_, 1 / len(model.estimators_))


@read_forest.register(GradientBoostingRegressor)
def _gradient_boosting(model: GradientBoostingRegressor) -> Forest:
    base = 0.0 if model.init_ == "zero" else model.init_.constant_.item()
    return replace(_from_sklearn(model.estimators_[:, 0], model.learning_rate), base=base)


@read_forest.register(LGBMRegressor)
def _lightgbm(model: LGBMRegressor) -> Forest:
    return _from_attributes(_record(convert_lightgbm, model))


@read_forest.register(XGBRegressor)
def _xgboost(model: XGBRegressor) -> Forest:
    booster = model.get_booster()
    names, booster.feature_names = booster.feature_names, None  # the converter wants f0, f1...
    try:
        attributes = _record(XGBRegressorConverter.convert, model)
    finally:
        booster.feature_names = names
    forest = _from_attributes(attributes)
    below = np.nextafter(forest.threshold.astype(np.float32), -np.inf)  # XGBoost tests x < t
    return replace(
        forest,
        threshold=_last_rounding_to(below),
        base=attributes["base_values"][0],
        sums_in_float32=True,
    )


def _from_sklearn(trees: Any, weight: float) -> Forest:
    attributes = get_default_tree_regressor_attribute_pairs()
    for number, tree in enumerate(trees):
        add_tree_to_attribute_pairs(attributes, False, tree.tree_, number, weight, 0, False)
    forest = _from_attributes(attributes)
    # scikit-learn rounds the input to float32, and compares that with a float64 threshold.
    nearest = forest.threshold.astype(np.float32)
    below = np.where(nearest > forest.threshold, np.nextafter(nearest, -np.inf), nearest)
    return replace(forest, threshold=_last_rounding_to(below))


def _last_rounding_to(single: np.ndarray) -> Floats:
    """The largest float64 that rounds to each float32, which saves rounding the input."""
    halfway = (single.astype(float) + np.nextafter(single, np.inf).astype(float)) / 2
    return np.where(halfway.astype(np.float32) == single, halfway, np.nextafter(halfway, -np.inf))


def _from_attributes(attributes: dict[str, Any]) -> Forest:
    def ints(name: str) -> Ints:
        return np.array(attributes[name], dtype=np.int64)

    tree, node = ints("nodes_treeids"), ints("nodes_nodeids")
    is_leaf = np.array(attributes["nodes_modes"]) == "LEAF"
    keys = (tree << 32) + node
    order = np.argsort(keys)
    leaf_keys = (ints("target_treeids") << 32) + ints("target_nodeids")
    value = np.zeros(len(tree))
    value[order[np.searchsorted(keys, leaf_keys, sorter=order)]] = np.ravel(
        attributes["target_weights"]
    )
    column, left, right = (
        np.where(is_leaf, 0, ints(f"nodes_{name}ids"))
        for name in ("feature", "truenode", "falsenode")
    )
    threshold = np.where(is_leaf, 0.0, np.array(attributes["nodes_values"], dtype=float))
    return Forest(tree, node, is_leaf, column, threshold, left, right, value)


def _record(converter: Any, model: Any) -> dict[str, Any]:
    """The attributes that an onnxmltools converter gives its tree node."""
    nodes: dict[str, dict[str, Any]] = {}
    container = SimpleNamespace(
        add_node=lambda kind, *names, **attributes: nodes.setdefault(kind, attributes),
        add_initializer=lambda *arguments: None,
        target_opset=17,
    )
    scope = SimpleNamespace(get_unique_variable_name=str, get_unique_operator_name=str)
    operator = SimpleNamespace(
        raw_operator=model, full_name="", inputs=[], input_full_names=[], output_full_names=[""]
    )
    converter(scope, operator, container)
    if nodes.keys() - {"TreeEnsembleRegressor", "Identity"}:
        raise InputError(f"{type(model).__name__} exports only as a plain sum of trees.")
    return nodes["TreeEnsembleRegressor"]
