"""Recycled sand on held-out series, and late ages on `yeh`: python -m benchmarks.sand_and_age"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas
from sklearn.model_selection import GroupKFold

import pulsecrete
from pulsecrete import Model
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete_export.exporting import build_model_file
from pulsecrete_train import Recipe, load_samples, train
from pulsecrete_train.adjusting import adjusted, fit_sand_effect
from pulsecrete_train.data.fines import Fines, load_fines
from scripts.build_models import SHIPPED_RECIPES, shipped_samples

MODELS = ("rac", "rac-stack")
SHARES = (0, 0.25, 0.5, 0.75, 1)
OLDEST_DAYS = 90
DRAWS = 10
PLANT_MIXES = 12


def outcomes(model: Model, mixes: pandas.DataFrame, site: Any = None) -> pandas.DataFrame:
    """The mixes that the model does not refuse, each with how its estimate fared."""
    found = model.predict(mixes[model.metadata.input_names], site=site)
    measured = mixes["measured_mpa"]
    return mixes.assign(
        error=found.strength_mpa - measured,
        below=measured < found.lower_mpa,
        inside=(measured >= found.lower_mpa) & (measured <= found.upper_mpa),
    )[found.scored]


def calibrated(model: Model, mixes: pandas.DataFrame) -> Any:
    columns = [*model.metadata.input_names, "measured_mpa"]
    return model.calibrate(outcomes(model, mixes)[columns], basis="cylinder")


def summary(rows: pandas.DataFrame, by: list[Any]) -> str:
    table = rows.groupby(by, observed=True).agg(
        rows=("error", "size"),
        below=("below", "mean"),
        inside=("inside", "mean"),
        mae=("error", lambda errors: errors.abs().mean()),
        bias=("error", "mean"),
    )
    return str(table.round(3).to_string())


def as_mixes(fines: Fines, addition: str) -> pandas.DataFrame:
    """At 28 days, with the unnamed addition taken for the one that is given."""
    mixes = pandas.DataFrame(fines.amounts).assign(fly_ash=0.0, slag=0.0, silica_fume=0.0)
    mixes[addition] = mixes["addition"]
    return mixes.assign(
        superplasticizer=mixes["admixture"],
        age_days=28,
        measured_mpa=fines.measured,
        series=fines.series,
        share=fines.share("rfa", "nfa"),
    )


def held_out_series(name: str) -> Iterator[pandas.DataFrame]:
    """Each fold of series, by the effect that the other four give."""
    fines = load_fines()
    run = train(Recipe(SHIPPED_RECIPES[name][0]), shipped_samples("rac"))
    for rows, test in GroupKFold(5).split(fines.series, groups=fines.series):
        content = build_model_file(adjusted(run, fit_sand_effect(fines.take(rows))))
        model = Model(ModelFile(content, name))
        for addition in ("fly_ash", "slag"):
            mixes = as_mixes(fines.take(test), addition)
            yield outcomes(model, mixes.query("rfa > 0")).assign(case=f"no batches, {addition}")
        for _, series in outcomes(model, as_mixes(fines.take(test), "fly_ash")).groupby("series"):
            natural, recycled = series.query("rfa == 0"), series.query("rfa > 0")
            if len(natural) and len(recycled):
                plant = calibrated(model, natural)
                yield outcomes(model, recycled, plant).assign(case="natural-sand batches")


def late_ages(name: str) -> Iterator[pandas.DataFrame]:
    """`yeh` as a plant calibrates on some mixes that have late results, and predicts the rest."""
    model, yeh = pulsecrete.load(name), load_samples("yeh", task="rac")
    table = pandas.DataFrame(yeh.features, columns=yeh.names).assign(measured_mpa=yeh.measured)
    table["mix"] = table.groupby([n for n in yeh.names if n != "age_days"]).ngroup()
    is_late = table["age_days"] > OLDEST_DAYS
    yield outcomes(model, table[is_late]).assign(case="no batches")
    random = np.random.default_rng(0)
    for _ in range(DRAWS):
        chosen = random.choice(table["mix"][is_late].unique(), PLANT_MIXES, replace=False)
        is_tested = table["mix"].isin(chosen)
        for case, rows in (("early results", is_tested & ~is_late), ("all results", is_tested)):
            plant = calibrated(model, table[rows])
            yield outcomes(model, table[is_late & ~is_tested], plant).assign(case=case)


def main() -> None:
    fines = load_fines()
    print(fit_sand_effect(fines), f"{np.count_nonzero(fines.amounts['rfa'])} mixes with it")
    for name in MODELS:
        sand = pandas.concat(held_out_series(name), ignore_index=True)
        print(name, summary(sand, ["case", pandas.cut(sand["share"], SHARES)]), sep="\n")
        print(summary(sand, ["case"]))
        late = pandas.concat(late_ages(name), ignore_index=True)
        print(summary(late, ["case", pandas.cut(late["age_days"], (OLDEST_DAYS, 117, 365))]))
        print(summary(late, ["case"]))


if __name__ == "__main__":
    main()
