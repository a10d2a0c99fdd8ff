"""Recipes side by side on identical splits."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pulsecrete import __version__
from pulsecrete.arrays import Floats, Ints
from pulsecrete.files import replacing
from pulsecrete_train.compute.parallel import fan_out
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.scores import Score
from pulsecrete_train.evaluation.splits import Splits, honest_kind, make_splits
from pulsecrete_train.evaluation.tuning import check_settings, tuned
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
    """Score labelled recipes. A split by study, or else by mix, goes with a random one."""
    seed = next(iter(recipes.values())).seed
    kinds = [kind]
    if samples.studies > 1:
        kinds = ["random", kind] if kind == "study" else [kind, "study"]
    elif kind in ("random", "monte-carlo") and honest_kind(samples) == "mix":
        kinds.append("mix")
    all_splits = [make_splits(samples, kind, seed, folds) for kind in kinds]
    trials = [
        Trial(label, recipe, splits) for label, recipe in recipes.items() for splits in all_splits
    ]
    return run_trials(trials, samples, jobs, progress)


def run_trials(
    trials: Sequence[Trial], samples: Samples, jobs: int, progress: bool, store: Path | None = None
) -> list[Score]:
    """Fit every split of every trial. Fits already in `store` are not repeated."""
    fingerprint = samples.fingerprint()
    fits = {}
    for trial in trials:
        check_settings(trial.recipe, samples)
        for key, (rows, test) in zip(_keys(trial, fingerprint), trial.splits.pairs, strict=True):
            fits[key] = partial(
                predict_held_out, trial.recipe, samples, trial.splits.kind, rows, test
            )

    stored = store.glob("*.npy") if store else []
    done = {path.stem: np.load(path) for path in stored if path.stem in fits}
    waiting = {key: fit for key, fit in fits.items() if key not in done}
    label = f"Fitting ({len(done)} fits kept from before)" if done else "Fitting"
    results = fan_out(list(waiting.values()), jobs, label if progress else None)
    for key, estimates in zip(waiting, results, strict=True):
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


def predict_held_out(recipe: Recipe, samples: Samples, kind: str, rows: Ints, test: Ints) -> Floats:
    """Tune and fit on `rows` alone, and estimate `test`."""
    training = samples.take(rows)
    estimator = tuned(recipe, training, kind).fit(training)
    return estimator.predict(samples.features[test]).astype(float)


def _keys(trial: Trial, fingerprint: str) -> list[str]:
    """For each split, a hash of all that its fit depends on."""
    _, recipe, splits = trial
    settings, grid = sorted(recipe.settings.items()), sorted(recipe.grid.items())
    shared = (__version__, (recipe.name, settings, grid, recipe.seed), splits.kind, fingerprint)
    texts = [repr((*shared, rows.tolist(), test.tolist())) for rows, test in splits.pairs]
    return [hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts]
