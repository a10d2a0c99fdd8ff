"""Accuracy where a new user stands, beside the peers: python -m benchmarks.new_site [PART...]

Ours is measured through the exported file and the runtime. Everything is fitted inside each
training fold, where `upv` learns from `sonreb` too. Every row counts, and a refused one takes the
training mean.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas
from catboost import CatBoostRegressor
from sklearn.model_selection import GroupShuffleSplit

from pulsecrete import Model
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete_export.exporting import build_model_file
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.recipes import Recipe
from pulsecrete_train.training import train
from scripts.build_models import SHIPPED_RECIPES, shipped_samples

DRAWS = 100
SMALLEST_SITE = 20
PAPER_MODELS = {"upv": "upv-convgru", "rac": "rac-stack"}
Record = dict[str, Any]


def exported(recipe: str, samples: Samples, folds: int | None = None) -> Model:
    return Model(ModelFile(build_model_file(train(Recipe(recipe), samples, folds)), recipe))


@cache
def fold_model(name: str, fold: int) -> Model:
    """The shipped model's recipe, on its data less one fold's studies."""
    recipe, task = SHIPPED_RECIPES[name]
    samples = shipped_samples(task)
    rows, _ = make_splits(samples, "study").pairs[fold]
    return exported(recipe, samples.take(rows))


def columns_of(samples: Samples, only: list[str] | None = None) -> dict[str, Any]:
    """As a user gives them."""
    return {
        column.name: [column.categories[int(v)][0] if v == v else "" for v in values]
        if column.categories
        else values
        for column, values in zip(samples.inputs, samples.features.T, strict=True)
        if only is None or column.name in only
    }


def catboost(samples: Samples) -> Any:
    model = CatBoostRegressor(verbose=False, allow_writing_files=False, thread_count=1)
    return model.fit(samples.features, samples.measured)


def conformal_catboost(training: Samples, features: Floats) -> Floats:
    """Split conformal bounds, with a quarter of the training studies set aside for them."""
    split = GroupShuffleSplit(1, test_size=0.25, random_state=0)
    rows, aside = next(split.split(training.features, groups=training.study))
    model = catboost(training.take(rows))
    errors = np.sort(training.measured[aside] - model.predict(training.features[aside]))
    rank = int(0.05 * (len(errors) + 1))
    return model.predict(features) + np.array([[0], [errors[rank - 1]], [errors[-rank]]])


def judged(measured: Floats, study: Any, found: Floats, fallback: Floats) -> pandas.DataFrame:
    """Per row. A refused row has no bounds, and so lies outside them."""
    refused = np.isnan(found[0])
    strength, lower, upper = np.where(refused, fallback, found)
    missed = np.maximum(lower - measured, 0) + np.maximum(measured - upper, 0)
    return pandas.DataFrame(
        {
            "study": study,
            "estimate": strength,
            "mae": np.abs(strength - measured),
            "square": (strength - measured) ** 2,
            "inside": 100.0 * ((measured >= lower) & (measured <= upper)),
            "below": 100.0 * (measured < lower),
            "width": upper - lower,
            "interval_score": upper - lower + 20 * missed,
            "refused": 100.0 * refused,
        }
    )


def summary(name: str, rows: pandas.DataFrame, bounds: bool = True) -> Record:
    pooled, by_study = rows.drop(columns="study").mean(), rows.groupby("study").mean().mean()
    record = {"": name, "rmse": pooled.square**0.5, "mae": pooled.mae, "mae/study": by_study.mae}
    if bounds:
        record |= {key: pooled[key] for key in ("inside", "below", "width", "interval_score")}
        record |= {"inside/study": by_study.inside, "below/study": by_study.below}
        record["inside/study, scored"] = (
            rows[rows.refused == 0].groupby("study").inside.mean().mean()
        )
    return record | {"refused": pooled.refused}


def three_numbers(model: Model, columns: dict[str, Any], site: Any = None) -> Floats:
    found = model.predict(columns, site)
    return np.array([found.strength_mpa, found.lower_mpa, found.upper_mpa])


def held_out(
    samples: Samples, kind: str, fit: Callable[[Samples, Samples], Floats]
) -> pandas.DataFrame:
    parts = []
    for rows, test in make_splits(samples, kind).pairs:
        training, testing = samples.take(rows), samples.take(test)
        found = np.broadcast_to(fit(training, testing), (3, len(test)))
        parts.append(judged(testing.measured, testing.study, found, training.measured.mean()))
    return pandas.concat(parts)


def ours(recipe: str, folds: int) -> Any:
    return lambda a, b: three_numbers(exported(recipe, a, folds), columns_of(b))


def shipped(name: str, only: list[str] | None = None) -> Any:
    return lambda _, b: three_numbers(fold_model(name, fold_of(b)), columns_of(b, only))


def fold_of(testing: Samples) -> int:
    return (testing.fold_of_study or {})[testing.study[0]]


def peer(name: str) -> Any:
    """At its best: on every training row, and refusing none."""

    def fit(training: Samples, testing: Samples) -> Floats:
        if name == "catboost":
            return catboost(training).predict(testing.features)
        model = Recipe(name).build(training).fit(training.features, training.measured)
        return model.predict(testing.features)

    return fit


def unseen_studies(name: str, peers: bool) -> Iterator[Record]:
    samples = load_samples(name, task=name)
    rows = held_out(samples, "study", shipped(name))
    yield summary(f"{name}: best", rows)
    thirds = pandas.qcut(rows.estimate, 3, labels=["weakest", "middle", "strongest"])
    for third, part in rows.groupby(thirds.to_numpy()):
        yield summary(f"  {third} third of estimates", part)
    if name == "upv":
        yield summary(
            "upv: best, velocity alone", held_out(samples, "study", shipped(name, ["velocity_m_s"]))
        )
    paper = PAPER_MODELS[name]
    yield summary(f"{name}: {paper}", held_out(samples, "study", shipped(paper)))
    if peers:
        for other in ["catboost"] + ["stack"] * (name == "rac"):
            yield summary(f"{name}: {other}", held_out(samples, "study", peer(other)), bounds=False)
        if name == "upv":
            alone = replace(samples, inputs=samples.inputs[:1], features=samples.features[:, :1])
            rows = held_out(alone, "study", peer("catboost"))
            yield summary("upv: catboost, velocity alone", rows, bounds=False)
        bounded = held_out(samples, "study", lambda a, b: conformal_catboost(a, b.features))
        yield summary(f"{name}: catboost, split conformal", bounded)


def own_laboratory(peers: bool) -> Iterator[Record]:
    for name, other in (("rac", "stack"), ("yeh", "catboost")):
        samples = load_samples(name, task="rac")
        rows = held_out(samples, "random", ours("own-lab", folds=2))
        scored = rows.refused.to_numpy() == 0
        yield summary(f"{name}: own-lab", rows, bounds=False)
        yield summary("  on the rows that it scores", rows[scored], bounds=False)
        if peers:
            rows = held_out(samples, "random", peer(other))
            yield summary(f"{name}: {other}", rows, bounds=False)
            yield summary("  on the same rows", rows[scored], bounds=False)


def with_cores(name: str, in_situ: bool, plans: list[tuple[str, int]]) -> Iterator[Record]:
    """Each held-out study of 20 rows or more is a site, judged on its undrilled rows."""
    samples = load_samples(name, task=name)
    # A calibration is for one kind of transmission, and a whole study stands for one site.
    only = ["velocity_m_s"] if in_situ else [n for n in samples.names if n != "transmission"]
    results: dict[tuple[str, int], list[pandas.DataFrame]] = {plan: [] for plan in plans}
    for rows, test in make_splits(samples, "study").pairs:
        model, mean = fold_model(name, fold_of(samples.take(test))), samples.measured[rows].mean()
        for study in sorted(set(samples.study[test])):
            site = samples.take(samples.study == study)
            standing = in_situ and site.features[:, site.names.index("in_situ")].mean() > 0.5
            if len(site) >= SMALLEST_SITE and standing == in_situ:
                for plan in plans:
                    drawn = list(zip(*site_trials(model, site, only, *plan), strict=True))
                    measured, found = np.hstack(drawn[0]), np.hstack(drawn[1])
                    results[plan].append(judged(measured, study, found, mean))
    for (method, cores), parts in results.items():
        label = f"{name}{', in situ, velocity alone' * in_situ} ({len(parts)}): {method} {cores}"
        yield summary(label, pandas.concat(parts), bounds=method != "line")


def site_trials(
    model: Model, site: Samples, only: list[str], method: str, cores: int
) -> Iterator[tuple[Floats, Floats]]:
    """Each draw's measured strengths, and the three numbers for them."""
    columns, random = columns_of(site, only), np.random.default_rng(cores)
    usable = np.flatnonzero(model.predict(columns).status != "refused")
    for _ in range(DRAWS):
        drilled: Ints = random.permutation(usable)[:cores]
        rest = np.setdiff1d(np.arange(len(site)), drilled)
        if method == "line":
            velocity = np.column_stack([np.ones(len(site)), site.features[:, 0] / 1000])
            line = np.linalg.lstsq(velocity[drilled], site.measured[drilled])[0]
            found = np.tile(np.maximum(velocity @ line, 0), (3, 1))
        elif len(drilled):
            drilled_cores = columns_of(site.take(drilled), only)
            calibrated = model.calibrate(
                drilled_cores | {"measured_mpa": site.measured[drilled]}, "cylinder"
            )
            found = three_numbers(model, columns, calibrated)
        else:
            found = three_numbers(model, columns)
        yield site.measured[rest], found[:, rest]


def main(parts: list[str]) -> None:
    peers = "--no-peers" not in parts
    random = [("random", cores) for cores in (1, 2, 3, 4, 8)]
    plans = [*random, *(("line", k) for k in (3, 4, 8))]
    tables: dict[str, Callable[[], list[Record]]] = {
        "unseen": lambda: [*unseen_studies("rac", peers), *unseen_studies("upv", peers)],
        "cores": lambda: [
            *with_cores("upv", False, plans),
            *with_cores("upv", True, plans),
        ],
        "own": lambda: list(own_laboratory(peers)),
    }
    for part in [part for part in parts if part in tables] or tables:
        frame = pandas.DataFrame(tables[part]()).set_index("")
        print(f"\n{part}\n{frame.to_string(float_format='%.2f', na_rep='')}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
