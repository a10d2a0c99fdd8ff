"""Recipes side by side on identical splits."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import effective_n_jobs
from sklearn.ensemble import StackingRegressor

from pulsecrete import __version__
from pulsecrete.core.api import Floats, Ints, replacing
from pulsecrete_train.compute.parallel import run_in_parallel
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.estimators.networks.jobs import MOST_TOGETHER
from pulsecrete_train.estimators.networks.queue import training_together
from pulsecrete_train.estimators.networks.regressor import NetworkRegressor
from pulsecrete_train.estimators.parts import parts_of
from pulsecrete_train.evaluation.scores import Score
from pulsecrete_train.evaluation.splits import Splits, make_splits, strictest_kind
from pulsecrete_train.evaluation.tuning import build_variants, tuned
from pulsecrete_train.recipes import Recipe


class Trial(NamedTuple):
    """What to fit, on which splits."""

    label: str
    recipe: Recipe
    splits: Splits


def evaluate(
    recipes: Mapping[str, Recipe],
    samples: Samples,
    kind: str,
    folds: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> list[Score]:
    """Score labelled recipes."""
    seed = next(iter(recipes.values())).seed
    all_splits = [make_splits(samples, each, seed, folds) for each in _kinds_shown(kind, samples)]
    trials = [
        Trial(label, recipe, splits) for label, recipe in recipes.items() for splits in all_splits
    ]
    return run_trials(trials, samples, jobs, progress)


def _kinds_shown(kind: str, samples: Samples) -> list[str]:
    """A split by study, or else by mix, goes with a random one."""
    if samples.studies > 1:
        return ["random", "study"] if kind == "study" else [kind, "study"]
    if kind in ("random", "monte-carlo") and strictest_kind(samples) == "mix":
        return [kind, "mix"]
    return [kind]


def run_trials(
    trials: Sequence[Trial], samples: Samples, jobs: int, progress: bool, store: Path | None = None
) -> list[Score]:
    """Fit every split of every trial. Fits already in `store` are not repeated."""
    fingerprint = samples.fingerprint()
    splits_of: list[dict[str, tuple[Ints, Ints]]] = []
    for trial in trials:
        build_variants(trial.recipe, samples)  # a bad setting stops here, before the long work
        splits_of.append(dict(zip(_keys(trial, fingerprint), trial.splits.pairs, strict=True)))

    stored = store.glob("*.npy") if store else []
    wanted = set().union(*splits_of)
    done = {path.stem: np.load(path) for path in stored if path.stem in wanted}
    label = f"Fitting ({len(done)} fits kept from before)" if done else "Fitting"
    fits, taken = {}, set(done)
    for trial, splits in zip(trials, splits_of, strict=True):
        waiting = [key for key in splits if key not in taken]
        taken.update(waiting)
        for keys in _groups(waiting, trial.recipe, samples, jobs):
            pairs = [splits[key] for key in keys]
            fits[keys] = partial(predict_splits, trial.recipe, samples, trial.splits.kind, pairs)

    results = run_in_parallel(list(fits.values()), jobs, label if progress else None)
    for keys, by_split in zip(fits, results, strict=True):
        for key, estimates in zip(keys, by_split, strict=True):
            done[key] = estimates
            if store:
                with replacing(store / f"{key}.npy") as draft, draft.open("wb") as file:
                    np.save(file, estimates)

    return [
        Score(
            trial.label,
            trial.splits,
            measured=[samples.measured[test] for _, test in trial.splits.pairs],
            estimated=[done[key] for key in _keys(trial, fingerprint)],
        )
        for trial in trials
    ]


def predict_splits(
    recipe: Recipe, samples: Samples, kind: str, pairs: Sequence[tuple[Ints, Ints]]
) -> list[Floats]:
    """For each pair, tune and fit on its first rows alone, and estimate its second.

    Their networks train in one compiled program.
    """
    tables = [samples.take(rows) for rows, _ in pairs]
    chosen = [tuned(recipe, table, kind) for table in tables]
    with training_together():
        fitted = [each.fit(table) for each, table in zip(chosen, tables, strict=True)]
    return [
        estimator.predict(samples.features[test]).astype(float)
        for estimator, (_, test) in zip(fitted, pairs, strict=True)
    ]


def _groups(keys: list[str], recipe: Recipe, samples: Samples, jobs: int) -> list[tuple[str, ...]]:
    """The splits that go to one worker at a time: one, or of a network, each worker's share."""
    estimator = recipe.build(samples)
    # A stack, or a search of a grid, needs each network's answers before it fits the next.
    needs_answers = recipe.grid or parts_of(estimator, StackingRegressor)
    size = 1
    if keys and parts_of(estimator, NetworkRegressor) and not needs_answers:
        size = min(math.ceil(len(keys) / effective_n_jobs(jobs)), MOST_TOGETHER)
    return [tuple(keys[start : start + size]) for start in range(0, len(keys), size)]


def _keys(trial: Trial, fingerprint: str) -> list[str]:
    """For each split, a hash of all that its fit depends on."""
    _, recipe, splits = trial
    settings, grid = sorted(recipe.settings.items()), sorted(recipe.grid.items())
    choices = (recipe.name, settings, grid, recipe.seed, recipe.device == "gpu")
    shared = (__version__, choices, splits.kind, fingerprint)
    texts = [repr((*shared, rows.tolist(), test.tolist())) for rows, test in splits.pairs]
    return [hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts]
