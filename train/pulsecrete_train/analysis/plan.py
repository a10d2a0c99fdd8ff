"""Which models a study fits, and on which splits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pulsecrete_train.data.mixes import mixes
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.networks.design import POOLINGS
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.evaluation.trials import Trial
from pulsecrete_train.recipes import Recipe

TREE_ENSEMBLES = ("rf", "gbdt", "xgboost", "lightgbm")
NETWORKS = ("fcnn", "lstm", "convdense", "convgru", "cl-convgru")
COMPARED = ("linear", "tree", "knn", "mlp", "svr", *TREE_ENSEMBLES, "wae", "stack", *NETWORKS)
CLUSTER_COUNTS = (2, 3, 4, 5)

_QUICK_SPLITS = 3
_QUICK_NETWORK = {"epochs": 60, "final_epochs": 10, "learning_rate": 1e-3, "batch_size": 64}
_QUICK_TREES = {name: {"n_estimators": 200} for name in ("gbdt", "xgboost", "lightgbm")}
_QUICK_STACK = {"folds": 3} | {f"{name}.n_estimators": 200 for name in _QUICK_TREES}
_QUICK: dict[str, dict[str, Any]] = {
    **dict.fromkeys(NETWORKS, _QUICK_NETWORK),
    **_QUICK_TREES,
    "stack": _QUICK_STACK,
    "wae": _QUICK_STACK,
}
REDUCTIONS = (
    "3 random splits in place of 10, and 3 folds of unseen studies or mixes in place of 5",
    "networks: at most 60 + 10 epochs in place of 800 + 100, at a learning rate of 0.001 in place "
    "of 0.0001, in batches of 64 in place of 32",
    "GBDT, XGBoost and LightGBM: 200 trees in place of 1050, 800 and 2000",
    "the stack: 3 inner folds in place of 5",
    "SHAP: 40 rows in place of 120",
)


def pooling_label(pooling: str) -> str:
    return "convgru" if pooling == "flatten" else f"convgru, {pooling}"


def clusters_label(count: int) -> str:
    return f"cl-convgru, {count} clusters"


@dataclass(frozen=True)
class Plan:
    """`chosen` holds each of COMPARED, with the user's seed, device, settings and grid."""

    samples: Samples
    chosen: Mapping[str, Recipe]
    quick: bool

    @property
    def seed(self) -> int:
        return self.chosen["stack"].seed

    @property
    def rows_explained(self) -> int:
        return 40 if self.quick else 120

    def recipe(self, name: str, **variation: Any) -> Recipe:
        recipe = self.chosen[name]
        reduced = _QUICK.get(name, {}) if self.quick else {}
        grid = {key: values for key, values in recipe.grid.items() if key not in variation}
        return replace(recipe, settings=reduced | recipe.settings | variation, grid=grid)

    def trials(self) -> list[Trial]:
        count = _QUICK_SPLITS if self.quick else None
        random = make_splits(self.samples, "monte-carlo", self.seed, count)
        unseen = [
            make_splits(self.samples, kind, self.seed, count) for kind in self._unseen_kinds()
        ]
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
            for pooling in POOLINGS[1:]
        ]
        return trials

    def _unseen_kinds(self) -> list[str]:
        if self.samples.studies > 1:
            return ["study"]
        mix = mixes(self.samples)
        return ["mix"] if 0 < mix.max() < len(mix) - 1 else []
