"""Recipes side by side on identical splits."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from pulsecrete import __version__
from pulsecrete.arrays import Floats, Ints
from pulsecrete.files import replacing
from pulsecrete_train.compute.parallel import fan_out
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import Splits, make_splits
from pulsecrete_train.evaluation.tuning import check_settings, tuned
from pulsecrete_train.recipes import Recipe

METRICS = {"r2": r2_score, "rmse_mpa": root_mean_squared_error, "mae_mpa": mean_absolute_error}

Trial = tuple[str, Recipe, Splits]  # a label, and what to fit on which splits


@dataclass(frozen=True)
class Score:
    """One recipe's held-out estimates, with one array per split."""

    label: str
    splits: Splits
    measured: list[Floats]
    estimated: list[Floats]

    def by_split(self, metric: str) -> Floats:
        return np.array(list(map(METRICS[metric], self.measured, self.estimated)))

    def pooled(self, metric: str) -> float:
        return float(METRICS[metric](np.concatenate(self.measured), np.concatenate(self.estimated)))

    def bands(self) -> dict[str, float]:
        """The percentage of estimates in each of the RAC paper's bands of relative error."""
        relative = np.abs(np.concatenate(self.estimated) / np.concatenate(self.measured) - 1)
        shares = np.bincount(np.digitize(relative, [0.1, 0.2], right=True), minlength=3) / len(
            relative
        )
        return dict(
            zip(("within_10_pct", "10_to_20_pct", "over_20_pct"), 100 * shares, strict=True)
        )

    def summary(self) -> dict[str, Any]:
        """Each metric's mean and standard deviation over splits, the pooled RMSE, and the bands."""
        row: dict[str, Any] = {"recipe": self.label, "split": self.splits.kind}
        for metric in METRICS:
            values = self.by_split(metric)
            row |= {metric: values.mean(), f"{metric.removesuffix('_mpa')}_sd": values.std(ddof=1)}
        return row | {"pooled_rmse_mpa": self.pooled("rmse_mpa")} | self.bands()


def evaluate(
    recipes: Mapping[str, Recipe],
    samples: Samples,
    kind: str,
    folds: int | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> list[Score]:
    """Score labelled recipes. With studies, a random split and an unseen-study one go together."""
    seed = next(iter(recipes.values())).seed
    kinds = [kind]
    if samples.studies > 1:
        kinds = ["random", kind] if kind == "study" else [kind, "study"]
    all_splits = [make_splits(samples, kind, seed, folds) for kind in kinds]
    trials = [(label, recipe, splits) for label, recipe in recipes.items() for splits in all_splits]
    return run_trials(trials, samples, jobs, progress)


def run_trials(
    trials: Sequence[Trial], samples: Samples, jobs: int, progress: bool, store: Path | None = None
) -> list[Score]:
    """Fit every split of every trial. Fits already in `store` are not repeated."""
    for _, recipe, _ in trials:
        check_settings(recipe, samples)
    fingerprint = samples.fingerprint()
    keys = [[_key(r, s.kind, pair, fingerprint) for pair in s.pairs] for _, r, s in trials]
    stored = {path.stem: path for path in store.glob("*.npy")} if store else {}
    done = {key: np.load(stored[key]) for row in keys for key in row if key in stored}
    calls = {
        key: (recipe, samples, splits.kind, *pair)
        for (_, recipe, splits), row in zip(trials, keys, strict=True)
        for key, pair in zip(row, splits.pairs, strict=True)
        if key not in done
    }
    label = f"Fitting ({len(done)} fits kept from before)" if done else "Fitting"
    results = fan_out(predict_held_out, list(calls.values()), jobs, label if progress else None)
    for key, estimates in zip(calls, results, strict=True):
        done[key] = estimates
        if store:
            with replacing(store / f"{key}.npy") as draft, draft.open("wb") as file:
                np.save(file, estimates)
    return [
        Score(name, splits, [samples.measured[t] for _, t in splits.pairs], [done[k] for k in row])
        for (name, _, splits), row in zip(trials, keys, strict=True)
    ]


def predict_held_out(recipe: Recipe, samples: Samples, kind: str, rows: Ints, test: Ints) -> Floats:
    """Tune and fit on `rows` alone, and estimate `test`."""
    training = samples.take(rows)
    return tuned(recipe, training, kind).fit(training).predict(samples.features[test]).astype(float)


def _key(recipe: Recipe, kind: str, pair: tuple[Ints, Ints], fingerprint: str) -> str:
    choices = (
        recipe.name,
        sorted(recipe.settings.items()),
        sorted(recipe.grid.items()),
        recipe.seed,
    )
    text = repr((__version__, choices, kind, fingerprint, pair[0].tolist(), pair[1].tolist()))
    return hashlib.sha256(text.encode()).hexdigest()[:32]
