"""SHAP values of a study's models, as fitted to its first random split."""

from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import shap
from sklearn.pipeline import Pipeline

from pulsecrete.core.api import Floats, Ints
from pulsecrete_train.analysis.plan import TREE_ENSEMBLES
from pulsecrete_train.analysis.statistics import with_unit
from pulsecrete_train.data.background import background_rows
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.tuning import tuned
from pulsecrete_train.recipes import Recipe

CLUSTER = "cluster"
_PERMUTATIONS = 8


class Explained(NamedTuple):
    """Rows x features of SHAP values in MPa, beside the features' own values."""

    method: str
    names: list[str]
    features: Floats
    values: Floats


def explain_recipe(recipe: Recipe, samples: Samples, rows: Ints, shown: Ints) -> Explained:
    """Fit to `rows`, and explain the estimates of the `shown` rows."""
    training, features = samples.take(rows), samples.features[shown]
    model = tuned(recipe, training, "random").fit(training)
    names = [with_unit(column.name, column.unit) for column in samples.inputs]
    if recipe.name in TREE_ENSEMBLES:
        return _without_unused(Explained("TreeSHAP", names, features, _tree_shap(model, features)))

    background, predict = background_rows(training), model.predict
    if recipe.name == "cl-convgru":
        names.append(CLUSTER)
        features, background = _with_cluster(model, features), _with_cluster(model, background)
        predict = partial(_predict_with_cluster, model)
    # Through predictions alone: shap has no gradient rule for a GRU.
    explainer = shap.PermutationExplainer(predict, background, seed=recipe.seed)
    evaluations = _PERMUTATIONS * (2 * len(names) + 1)
    found = explainer(features, max_evals=evaluations, batch_size=evaluations, silent=True)
    return _without_unused(Explained("permutation SHAP", names, features, found.values))


def _without_unused(explained: Explained) -> Explained:
    method, names, features, values = explained
    used = np.abs(values).max(axis=0) > 1e-9
    if not used.any():  # a plot needs at least one feature
        used[0] = True
    return Explained(method, list(compress(names, used)), features[:, used], values[:, used])


def _predict_with_cluster(model: Pipeline, rows: Floats) -> Floats:
    """For rows whose last column is a cluster, which need not be their own."""
    label = (rows[:, -1] - 1) * model["cluster"].label_scale
    scaled = model["cluster"].scaled(model[:-2].transform(rows[:, :-1]))
    return model[-1].predict(np.column_stack([scaled, label]))


def _with_cluster(model: Pipeline, features: Floats) -> Floats:
    return np.column_stack([features, model["cluster"].labels(model[:-2].transform(features)) + 1])


def _tree_shap(model: Pipeline, features: Floats) -> Floats:
    """TreeSHAP on the encoded columns, summed back to the inputs that they come from."""
    trees = model[-1].get_booster() if hasattr(model[-1], "get_booster") else model[-1]
    encoded = shap.TreeExplainer(trees).shap_values(model[:-1].transform(features))
    return encoded @ np.eye(features.shape[1])[model["encode"].sources()]
