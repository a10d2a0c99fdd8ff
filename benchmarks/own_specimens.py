"""Specimens that vouch for their concrete: python -m benchmarks.own_specimens [--tune]

No model here has seen concrete under 7 days old. Each held-out study is a site in two ways:
as a series up to 28 days with ages that the model refuses, and with its velocities lowered by
10 to 20%, their spread changed by up to 30%, and the label "lightweight". That second way tests
the method, and says nothing of real lightweight concrete.

--tune tries other widenings on each fold's training studies alone.
"""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas

from benchmarks.new_site import exported
from pulsecrete import Model
from pulsecrete.calibration.vouching import Widening
from pulsecrete.core.arrays import Floats
from pulsecrete.core.errors import InputError
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import make_splits
from scripts.build_models import SHIPPED_RECIPES, shipped_samples

YOUNG_DAYS, SERIES_DAYS = 7, 28
SMALLEST_SITE = 16
COUNTS = (6, 10)
DRAWS, TUNING_DRAWS = 50, 2
INPUTS = ("velocity_m_s", "age_days")
CASE = ["way", "inputs", "specimens"]  # "two" inputs are the velocity and the age
Columns = dict[str, Any]


@cache
def fold_model(fold: int) -> Model:
    recipe, task = SHIPPED_RECIPES["upv"]
    samples = shipped_samples(task)
    training = samples.take(make_splits(samples, "study").pairs[fold][0])
    is_young = training.features[:, training.names.index("age_days")] < YOUNG_DAYS
    return exported(recipe, training.take(~is_young))


def draws(
    model: Model,
    study: Samples,
    way: str,
    inputs: str,
    count: int,
    times: int,
    random: np.random.Generator,
) -> Iterator[tuple[Columns, Floats, Any]]:
    """Each draw's rows, their strengths, and which of them are the specimens."""
    velocity, age = (study.features[:, study.names.index(name)] for name in INPUTS)
    youngest = model.metadata.inputs[model.input_names.index("age_days")].limits[0]
    rows = age <= SERIES_DAYS if way == "young" else ~(age < YOUNG_DAYS)
    velocity, age, measured = velocity[rows], age[rows], study.measured[rows]
    if rows.sum() < SMALLEST_SITE or (way == "young" and age.min() >= youngest):
        return
    # A calibration is for one kind of transmission, and a whole study stands for one site.
    names = [name for name in study.names if name != "transmission"] if inputs == "all" else INPUTS
    given = {name: study.features[rows, study.names.index(name)] for name in names}
    for _ in range(times):
        order, columns = random.permutation(len(age)), dict(given)
        if way == "young":  # a series begins at the youngest age that is to be estimated
            order = np.roll(order, -int(np.argmin(age[order])))
        else:
            spread = (velocity - velocity.mean()) * random.uniform(0.7, 1.3)
            columns["velocity_m_s"] = (velocity.mean() + spread) * random.uniform(0.8, 0.9)
            columns["concrete_type"] = np.full(len(age), "lightweight")
        yield columns, measured, np.isin(np.arange(len(age)), order[:count])


def judged(model: Model, columns: Columns, measured: Floats, is_specimen: Any) -> dict[str, float]:
    """On the other rows. A refused one lies outside the bounds, and takes the specimens' mean."""
    own, others = ({n: v[rows] for n, v in columns.items()} for rows in (is_specimen, ~is_specimen))
    known, truth = measured[is_specimen], measured[~is_specimen]
    try:
        found = model.predict(others, model.calibrate(own | {"measured_mpa": known}, "cylinder"))
        strength, lower, upper = found.strength_mpa, found.lower_mpa, found.upper_mpa
    except InputError:
        strength = lower = upper = np.full(len(truth), np.nan)
    at_specimens, at_others = (
        np.vander((rows["velocity_m_s"] - own["velocity_m_s"].mean()) / 1000, 2)
        for rows in (own, others)
    )
    line = np.maximum(at_others @ np.linalg.lstsq(at_specimens, known)[0], 0)
    exponential = np.exp(at_others @ np.linalg.lstsq(at_specimens, np.log(known))[0])
    return {
        "mae": np.abs(np.nan_to_num(strength, nan=known.mean()) - truth).mean(),
        "line": np.abs(line - truth).mean(),
        "exponential": np.abs(np.minimum(exponential, 3 * known.max()) - truth).mean(),
        "inside": 100 * ((truth >= lower) & (truth <= upper)).mean(),
        "below": 100 * (truth < lower).mean(),
        "refused": 100 * np.isnan(strength).mean(),
    }


def trials(on_training_studies: bool, times: int) -> pandas.DataFrame:
    samples, records = load_samples("upv", task="upv"), []
    random = np.random.default_rng(0)
    for training, test in make_splits(samples, "study").pairs:
        fold = (samples.fold_of_study or {})[samples.study[test[0]]]
        model = fold_model(fold)
        names = sorted(set(samples.study[training if on_training_studies else test]))
        for name, way, inputs, count in product(names, ("young", "slower"), ("two", "all"), COUNTS):
            for draw in draws(
                model, samples.take(samples.study == name), way, inputs, count, times, random
            ):
                labels = {
                    "fold": fold,
                    "study": name,
                    "way": way,
                    "inputs": inputs,
                    "specimens": count,
                }
                records.append(labels | judged(model, *draw))
    return pandas.DataFrame(records)


def summary(rows: pandas.DataFrame, by: list[str]) -> pandas.DataFrame:
    """Each study counts once."""
    studies = rows.groupby([*by, "study"]).mean(numeric_only=True).groupby(by)
    table = studies.mean()[["mae", "line", "exponential", "inside", "below", "refused"]]
    ratio = table.mae / table[["line", "exponential"]].min(axis=1)
    return table.assign(ratio=ratio, studies=studies.size())


def tuning() -> pandas.DataFrame:
    tables = {}
    for sizes in [
        (0, 0, 1),
        (0, 0, 2),
        *product([0.5, 1], [0, 0.5], [1]),
        (1, 0, 0.7),
        (1, 0.5, 0.7),
        (1, 0, 1.5),
    ]:
        with patch("pulsecrete.structures.site.WIDENING", Widening(*sizes)):
            table = summary(trials(True, TUNING_DRAWS), ["fold", *CASE])
        tables[sizes] = table.groupby("fold").mean()[["ratio", "inside", "below"]].unstack()
    return pandas.DataFrame(tables).T


if __name__ == "__main__":
    result = tuning() if "--tune" in sys.argv else summary(trials(False, DRAWS), CASE)
    print(result.to_string(float_format="%.3f"))
