"""What a rebound number adds, beside the peers: python -m benchmarks.rebound [PART...]

Each fold's model is trained on `upv` and `sonreb` without that fold's studies, and is measured
through the exported file and the runtime. Every row of `sonreb` is judged as it is published, Q
values and all. A site is one study's rows of one transmission, in situ or not. For the rebound
number alone, the transmission plays no part.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas

from benchmarks.new_site import (
    DRAWS,
    Record,
    catboost,
    columns_of,
    fold_model,
    judged,
    summary,
    three_numbers,
)
from pulsecrete import Model
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.errors import InputError
from pulsecrete.core.specimens import CYLINDER
from pulsecrete.core.tasks.upv import UPV
from pulsecrete.sheets.reading.reader import ReadOptions
from pulsecrete_train.data.named import NAMED_SETS
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.data.tables import read_named
from pulsecrete_train.evaluation.splits import FOLDS

SMALLEST_SITE = 15
READINGS = ["velocity_m_s", "rebound"]
OF_THE_PULSE = ["velocity_m_s", "transmission", "frequency_khz"]

Plans = dict[str, tuple[Callable[["Site", Ints], Floats], int]]  # the method, and how many cores


class Site(NamedTuple):
    name: str
    rows: Samples
    in_situ: bool
    model: Model
    fallback: float


@cache
def published() -> Samples:
    as_it_stands = replace(NAMED_SETS["sonreb"], repeats_with_q=())
    return read_named(as_it_stands, UPV, None, ReadOptions(), False, lambda note: None)


def column(samples: Samples, name: str) -> Floats:
    return samples.features[:, samples.names.index(name)]


def blanked(samples: Samples, names: list[str]) -> Samples:
    features = np.where(np.isin(samples.names, names), np.nan, samples.features)
    return replace(samples, features=features)


def folds(unknown: list[str]) -> Iterator[tuple[int, Samples, Samples]]:
    samples = blanked(published(), unknown)
    fold = np.array([(samples.fold_of_study or {})[study] for study in samples.study])
    for number in range(FOLDS):
        yield number, samples.take(fold != number), samples.take(fold == number)


def sites(unknown: list[str]) -> Iterator[Site]:
    for number, training, testing in folds(unknown):
        kinds = np.nan_to_num(column(testing, "transmission")), column(testing, "in_situ")
        names = np.array([str(key) for key in zip(testing.study, *kinds, strict=True)])
        for name in np.unique(names):
            rows = testing.take(names == name)
            if len(rows) >= SMALLEST_SITE:
                model, in_situ = fold_model("upv", number), bool(column(rows, "in_situ")[0])
                yield Site(name, rows, in_situ, model, training.measured.mean())


def without_cores() -> Iterator[Record]:
    names = published().names
    inputs = {
        "every input": names,
        "no age or in_situ": [name for name in names if name not in ("age_days", "in_situ")],
        "velocity and rebound alone": READINGS,
        "no rebound": [name for name in names if name != "rebound"],
    }
    parts: dict[str, list[pandas.DataFrame]] = {}
    for number, training, testing in folds([]):
        model = fold_model("upv", number)
        found = {k: three_numbers(model, columns_of(testing, only)) for k, only in inputs.items()}
        network = fold_model("upv-convgru", number)
        found["upv-convgru"] = three_numbers(network, columns_of(testing))
        found["upv-convgru, readings alone"] = three_numbers(network, columns_of(testing, READINGS))
        found["catboost"] = np.tile(catboost(training).predict(testing.features), (3, 1))
        for label, numbers in found.items():
            rows = judged(testing.measured, testing.study, numbers, training.measured.mean())
            parts.setdefault(label, []).append(rows.assign(in_situ=column(testing, "in_situ")))
    return pooled_summaries(parts)


def pooled_summaries(parts: dict[str, list[pandas.DataFrame]]) -> Iterator[Record]:
    for label, frames in parts.items():
        rows, has_bounds = pandas.concat(frames), not label.startswith("catboost")
        yield summary(label, rows, has_bounds)
        yield summary("  in situ", rows[rows.in_situ == 1], has_bounds)


def calibrated(site: Site, drilled: Ints, hammered: str = "everywhere") -> Floats:
    """The three numbers for the site's rows. `hammered` says where there are rebound numbers."""
    places, cores = site.rows, site.rows.take(drilled)
    if hammered == "at the cores":
        places = places.without_rebound()
    if hammered == "not at the cores":
        cores = cores.without_rebound()
    if hammered == "at all cores but one":
        kept = np.arange(len(cores))[:, None] > 0
        cores = replace(
            cores, features=np.where(kept, cores.features, cores.without_rebound().features)
        )
    return estimated(site.model, cores, places)


def estimated(model: Model, cores: Samples, places: Samples) -> Floats:
    """If the cores are refused, so is every place."""
    try:
        fit = model.calibrate(columns_of(cores) | {"measured_mpa": cores.measured}, CYLINDER)
    except InputError:
        return np.full((3, len(places)), np.nan)
    return three_numbers(model, columns_of(places), fit)


def line(site: Site, drilled: Ints, test: str = "velocity_m_s") -> Floats:
    design = np.column_stack([np.ones(len(site.rows)), column(site.rows, test) / 1000])
    fitted = np.linalg.lstsq(design[drilled], site.rows.measured[drilled])[0]
    return np.tile(np.maximum(design @ fitted, 0), (3, 1))


def sonreb(site: Site, drilled: Ints) -> Floats:
    logs = [np.log(column(site.rows, name)) for name in READINGS]
    design = np.column_stack([np.ones(len(site.rows)), *logs])
    fitted = np.linalg.lstsq(design[drilled], np.log(site.rows.measured[drilled]))[0]
    return np.tile(np.exp(design @ fitted), (3, 1))


def usable_rows(site: Site) -> Ints:
    return np.flatnonzero(site.model.predict(columns_of(site.rows)).scored)


def on_random_cores(
    site: Site, method: Callable[[Site, Ints], Floats], cores: int, draws: int
) -> pandas.DataFrame:
    """The undrilled rows of every draw. All methods get the same draws."""
    random, usable = np.random.default_rng(cores), usable_rows(site)
    measured, found = [], []
    for _ in range(draws):
        drilled = random.permutation(usable)[:cores]
        measured.append(np.delete(site.rows.measured, drilled))
        found.append(np.delete(method(site, drilled), drilled, axis=1))
    return judged(np.hstack(measured), site.name, np.hstack(found), site.fallback)


def with_cores() -> Iterator[Record]:
    plans: Plans = {
        **{f"ours {cores}": (calibrated, cores) for cores in (1, 2, 3, 4, 8)},
        **{f"line {cores}": (line, cores) for cores in (4, 8)},
        "SonReb 8": (sonreb, 8),
    }
    for where in ("at the cores", "not at the cores", "at all cores but one"):
        plans[f"ours 4, rebound {where}"] = (partial(calibrated, hammered=where), 4)
    return on_sites(plans, list(sites([])))


def alone_without_cores() -> Iterator[Record]:
    """CatBoost with the same inputs, and then with the rebound number as its only one."""
    parts: dict[str, list[pandas.DataFrame]] = {}
    for number, training, testing in folds(OF_THE_PULSE):
        model, others = fold_model("upv", number), [n for n in testing.names if n != "rebound"]
        bare = catboost(blanked(training, others)).predict(blanked(testing, others).features)
        found = {
            "every other input": three_numbers(model, columns_of(testing)),
            "no other input": three_numbers(model, columns_of(testing, ["rebound"])),
            "catboost": np.tile(catboost(training).predict(testing.features), (3, 1)),
            "catboost, no other input": np.tile(bare, (3, 1)),
        }
        for label, numbers in found.items():
            rows = judged(testing.measured, testing.study, numbers, training.measured.mean())
            parts.setdefault(label, []).append(rows.assign(in_situ=column(testing, "in_situ")))
    return pooled_summaries(parts)


def alone_with_cores() -> Iterator[Record]:
    plans: Plans = {
        **{f"ours {cores}": (calibrated, cores) for cores in (2, 3, 4, 8)},
        **{f"line {cores}": (partial(line, test="rebound"), cores) for cores in (4, 8)},
    }
    yield from on_sites(plans, list(sites(OF_THE_PULSE)))
    others = [name for name in published().names if name != "rebound"]
    bare = [site._replace(rows=blanked(site.rows, others)) for site in sites(OF_THE_PULSE)]
    yield from on_sites({f"ours {n}, no other input": (calibrated, n) for n in (4, 8)}, bare)


def mixed(site: Site, drilled: Ints, lacking: tuple[str, str, str]) -> Floats:
    """`lacking` names the test that two cores, the other cores and the places go without."""
    first_two, others, at_places = lacking
    cores = site.rows.take(drilled)
    features = [blanked(cores, [test]).features for test in (first_two, others)]
    cores = replace(cores, features=np.vstack([features[0][:2], features[1][2:]]))
    return estimated(site.model, cores, blanked(site.rows, [at_places]))


def uncalibrated(site: Site, drilled: Ints, lacking: str) -> Floats:
    return three_numbers(site.model, columns_of(blanked(site.rows, [lacking])))


def mixed_tests() -> Iterator[Record]:
    lacking = {"velocity": "rebound", "rebound": "velocity_m_s", "both": ""}
    plans: Plans = {
        f"ours: no cores, places with {test}": (partial(uncalibrated, lacking=lacking[test]), 4)
        for test in ("rebound", "velocity")
    }
    for first_two, others, places in (
        ("velocity", "velocity", "rebound"),
        ("rebound", "rebound", "velocity"),
        ("velocity", "rebound", "rebound"),
        ("velocity", "rebound", "velocity"),
        ("both", "rebound", "both"),
    ):
        label = f"ours: 2 cores with {first_two} and 2 with {others}, places with {places}"
        tests = lacking[first_two], lacking[others], lacking[places]
        plans[label] = (partial(mixed, lacking=tests), 4)
    return on_sites(plans, list(sites([])))


def on_sites(plans: Plans, everywhere: list[Site]) -> Iterator[Record]:
    for label, (method, cores) in plans.items():
        parts = []
        for site in everywhere:
            # There are few sites in situ, so each needs more draws for a steady mean.
            draws = DRAWS * 4 if site.in_situ else DRAWS // 2
            rows = on_random_cores(site, method, cores, draws)
            parts.append(rows.drop(columns="study").mean().to_frame().T)
        yield from site_summaries(label, everywhere, pandas.concat(parts))


def site_summaries(
    label: str, judged_sites: list[Site], means: pandas.DataFrame
) -> Iterator[Record]:
    """The mean of the sites' means, and the shares with each site weighed by its rows."""
    sizes = np.array([len(site.rows) for site in judged_sites])
    in_situ = np.array([site.in_situ for site in judged_sites])
    for name, chosen in ((label, in_situ | True), ("  in situ", in_situ)):
        part = means[chosen]
        record = {"": name, "sites": len(part), "mae/site": part.mae.mean()}
        if label.startswith("ours"):
            for key in ("inside", "below", "refused"):
                record[key] = np.average(part[key], weights=sizes[chosen])
                record[f"{key}/site"] = part[key].mean()
        yield record


def main(parts: list[str]) -> None:
    tables = {
        "unseen": without_cores,
        "cores": with_cores,
        "alone": alone_without_cores,
        "alone-cores": alone_with_cores,
        "mixed": mixed_tests,
    }
    for part in parts or tables:
        frame = pandas.DataFrame(tables[part]()).set_index("")
        print(f"\n{part}\n{frame.to_string(float_format='%.3f', na_rep='')}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
