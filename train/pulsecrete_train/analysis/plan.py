"""Which models a study fits, and on which splits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pulsecrete.core.api import Ints
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.networks.jobs import POOLINGS
from pulsecrete_train.evaluation.splits import Splits, make_splits, strictest_kind
from pulsecrete_train.evaluation.trials import Trial
from pulsecrete_train.recipes import Recipe

BOOSTERS = ("gbdt", "xgboost", "lightgbm")
TREE_ENSEMBLES = ("rf", *BOOSTERS)
NETWORKS = ("fcnn", "lstm", "convdense", "convgru", "cl-convgru")
BASELINES = ("linear", "tree", "knn", "mlp", "svr")
TUNED = ("tuned-stack", "tuned-convgru")
COMPARED = (*BASELINES, *TREE_ENSEMBLES, "wae", "stack", *NETWORKS, *TUNED)
ON_TRAINING_ROWS = (*TREE_ENSEMBLES, "stack")
CLUSTER_COUNTS = (2, 3, 4, 5)
TRAINING = "training"  # the kind of split that tests a fit on its own rows

_QUICK_SPLITS = 3
_QUICK_EXPLAINED = 40
_QUICK_NETWORK = {"epochs": 60, "final_epochs": 10, "learning_rate": 1e-3, "batch_size": 64}
_QUICK_TREES = {name: {"n_estimators": 200} for name in BOOSTERS}
_QUICK_STACK = {"folds": 3} | {f"{name}.n_estimators": 200 for name in _QUICK_TREES}
_QUICK: dict[str, dict[str, Any]] = {
    **dict.fromkeys(NETWORKS, _QUICK_NETWORK),
    **_QUICK_TREES,
    "stack": _QUICK_STACK,
    "wae": _QUICK_STACK,
    "tuned-convgru": {"draws": 30_000},
}
REDUCTIONS = (
    "3 random splits in place of 10, and 3 folds of unseen studies or mixes in place of 5",
    "networks: at most 60 + 10 epochs in place of 800 + 100, at a learning rate of 0.001 in place "
    "of 0.0001, in batches of 64 in place of 32",
    "GBDT, XGBoost and LightGBM: 200 trees in place of 1050, 800 and 2000",
    "the stack: 3 inner folds in place of 5",
    "tuned-convgru: 30,000 drawn rows in place of 100,000",
    f"SHAP: {_QUICK_EXPLAINED} test rows in place of all test rows, or of all rows for TreeSHAP",
)


def pooling_label(pooling: str) -> str:
    return "convgru" if pooling == "flatten" else f"convgru, {pooling}"


def clusters_label(count: int) -> str:
    return f"cl-convgru, {count} clusters"


@dataclass(frozen=True)
class StudyPlan:
    """`chosen` holds each of COMPARED, with the user's seed, device, settings and grid."""

    samples: Samples
    chosen: Mapping[str, Recipe]
    quick: bool

    @property
    def seed(self) -> int:
        return self.chosen["stack"].seed

    def rows_explained(self, name: str, test: Ints) -> Ints:
        """The LWAC paper explains all test rows, and the RAC paper all rows, by TreeSHAP."""
        if self.quick:
            return test[:_QUICK_EXPLAINED]
        return np.arange(len(self.samples)) if name in TREE_ENSEMBLES else test

    def recipe(self, name: str, **variation: Any) -> Recipe:
        recipe = self.chosen[name]
        reduced = _QUICK.get(name, {}) if self.quick else {}
        grid = {key: values for key, values in recipe.grid.items() if key not in variation}
        return replace(recipe, settings=reduced | recipe.settings | variation, grid=grid)

    def trials(self) -> list[Trial]:
        count = _QUICK_SPLITS if self.quick else None
        random = make_splits(self.samples, "monte-carlo", self.seed, count)
        kind = strictest_kind(self.samples)
        unseen = [] if kind == "random" else [make_splits(self.samples, kind, self.seed, count)]
        trials = [
            Trial(name, self.recipe(name), splits)
            for name in COMPARED
            for splits in (random, *unseen)
        ]
        trials += [
            Trial(clusters_label(count), self.recipe("cl-convgru", clusters=count), random)
            for count in CLUSTER_COUNTS
        ]
        trials += [
            Trial(pooling_label(pooling), self.recipe("convgru", pooling=pooling), random)
            for pooling in POOLINGS
            if pooling != "flatten"  # which is convgru itself
        ]
        rows, _ = random.pairs[0]
        seen = Splits(
            TRAINING, f"the training rows of the first of {random.method}", [(rows, rows)]
        )
        return trials + [Trial(name, self.recipe(name), seen) for name in ON_TRAINING_ROWS]
