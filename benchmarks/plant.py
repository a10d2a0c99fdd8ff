"""What a plant learns from its own batches, beside the peers: python -m benchmarks.plant [PART...]

Each held-out `rac` study is a plant, and so is `yeh`. Whole mixes are drawn, and the others are
judged. Ours goes through the exported file and the runtime, with everything fitted inside each
training fold. Every row counts: a refused one takes the training mean, and lies outside its bounds.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from unittest.mock import patch

import numpy as np
import pandas

import pulsecrete
from benchmarks.new_site import Record, catboost, columns_of, fold_model, fold_of
from pulsecrete import Model
from pulsecrete.calibration.posterior import Updater
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.plants import api
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.mixes import mixes
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import make_splits
from pulsecrete_train.recipes import Recipe

FEWEST_JUDGED = 3  # mixes
PEERS = ["gp", "catboost"]
DRAWS = {"rac": 20, "yeh": 40}
PEER_DRAWS = {"rac": 6, "yeh": 20}  # CatBoost takes most of the run
MANY_DRAWS = 30
COUNTS = {"rac": (1, 3, 5, 10, 20, 40), "yeh": (1, 3, 5, 10, 20, 50, 100, 300)}
TARGET_QUANTILES = (0.1, 0.25, 0.5, 0.75)  # of a plant's own 28-day strengths
DROPS = (0.10, 0.15)
AFTER_DROP = (10, 30)  # batches
FEWEST_RESULTS, MOST_BATCHES, JUDGED_BATCHES = 110, 200, 30
WINDOW = 30  # the latest batches, which are all that a peer gets
LOOK_EVERY = 20  # batches


@dataclass(eq=False)
class Plant:
    name: str
    samples: Samples
    model: Model
    training_mean: float

    @cached_property
    def mix(self) -> Ints:
        return mixes(self.samples)

    @cached_property
    def is_scored(self) -> Flags:
        return self.model.predict(columns_of(self.samples)).scored

    def at_age(self, days: int) -> pandas.Series:
        """The first row of each mix at this age, by mix."""
        rows = np.flatnonzero(
            self.samples.features[:, self.samples.names.index("age_days")] == days
        )
        return pandas.Series(rows).groupby(self.mix[rows]).first()

    def shuffled(self, draw: int) -> Ints:
        return np.random.default_rng(draw).permutation(np.unique(self.mix))

    def rows_of(self, chosen: Ints) -> Flags:
        return np.isin(self.mix, chosen)

    def site(self, tested: Ints) -> api.Plant | None:
        """A refused mix uses up its place in the draw, and teaches nothing."""
        results = self.samples.take(self.rows_of(tested) & self.is_scored)
        columns = columns_of(results) | {"measured_mpa": results.measured}
        return self.model.calibrate(columns, "cylinder") if len(results) else None

    def judged(self, found: pulsecrete.Estimates, rows: Flags | Ints) -> Record:
        measured = self.samples.measured[rows]
        return {
            **self.errors("ours", found.strength_mpa, rows),
            "inside": np.sum((found.lower_mpa <= measured) & (measured <= found.upper_mpa)),
            "below": np.sum(measured < found.lower_mpa),
            "scored": found.scored.sum(),
            "rows": len(measured),
        }

    def ours(self, tested: Ints, rows: Flags) -> Record:
        found = self.model.predict(columns_of(self.samples.take(rows)), self.site(tested))
        return self.judged(found, rows)

    def linear(self, tested: Ints, rows: Flags) -> Floats:
        """The update that cores get, and that batches got in 0.1.0."""
        file, used = self.model.file, self.rows_of(tested) & self.is_scored
        estimate, terms, noise = file.site_outputs(self.samples.features)
        residuals = np.log(self.samples.measured / estimate)
        site = Updater(file.metadata.site_prior).update(terms[used], residuals[used], noise[used])
        return estimate[rows] * np.exp(terms[rows] @ site.mean * used.any())

    def errors(self, name: str, estimates: Floats, rows: Flags | Ints) -> Record:
        """The mean square error on the rows, and on those of them that our model scores."""
        filled = np.nan_to_num(estimates, nan=self.training_mean)
        squares = pandas.Series((filled - self.samples.measured[rows]) ** 2)
        return {name: squares.mean(), f"{name}, scored": squares[self.is_scored[rows]].mean()}


@cache
def plants(data: str) -> list[Plant]:
    rac = load_samples("rac", task="rac")
    if data == "yeh":
        yeh = load_samples("yeh", task="rac")
        return [Plant("yeh", yeh, pulsecrete.load("rac"), rac.measured.mean())]
    found = []
    for rows, test in make_splits(rac, "study").pairs:
        model, mean = fold_model("rac", fold_of(rac.take(test))), rac.measured[rows].mean()
        for name in sorted(set(rac.study[test])):
            found.append(Plant(name, rac.take(rac.study == name), model, mean))
    return found


def large_enough(data: str, count: int) -> list[Plant]:
    return [plant for plant in plants(data) if len(set(plant.mix)) >= count + FEWEST_JUDGED]


def fitted_alone(recipe: str, plant: Plant, tested: Ints, rows: Flags) -> Floats:
    """A peer that knows nothing but the plant's own results, and refuses no row."""
    results = plant.samples.take(plant.rows_of(tested))
    model = catboost(results) if recipe == "catboost" else Recipe(recipe).fit(results)
    return model.predict(plant.samples.features[rows])


@cache
def peer_errors(plant: Plant, draw: int, count: int) -> Record:
    tested, judged = np.split(plant.shuffled(draw), [count])
    rows, errors = plant.rows_of(judged), {}
    for recipe in PEERS:
        errors |= plant.errors(recipe, fitted_alone(recipe, plant, tested, rows), rows)
    return errors


def summary(label: str, trials: list[Record], peers: list[str]) -> Record:
    """RMSE is the mean of the plants' own. The shares of rows are pooled."""
    frame = pandas.DataFrame(trials)
    names = ["ours", *peers]
    on_scored = [f"{name}, scored" for name in names]
    rmse = (frame.groupby("plant")[names + on_scored].mean() ** 0.5).mean()
    return {"": label, "plants": frame.plant.nunique(), **rmse[names]} | {
        "ratio": rmse.ours / rmse[peers].min(),
        "ratio, scored": rmse[on_scored[0]] / rmse[on_scored[1:]].min(),
        "inside": 100 * frame.inside.sum() / frame.rows.sum(),
        "inside, scored": 100 * frame.inside.sum() / frame.scored.sum(),
        "below": 100 * frame.below.sum() / frame.rows.sum(),
    }


def few_mixes(data: str) -> Iterator[Record]:
    """The peers get two or four times our mixes. We get each part of theirs in turn."""
    for times in (2, 4):
        for count in (3, 5, 10):
            trials = []
            for plant in large_enough(data, times * count):
                for draw in range(PEER_DRAWS[data]):
                    theirs, judged = np.split(plant.shuffled(draw), [times * count])
                    peers = peer_errors(plant, draw, len(theirs))
                    for tested in np.split(theirs, times):
                        ours = plant.ours(tested, plant.rows_of(judged))
                        trials.append({"plant": plant.name, **ours, **peers})
            yield summary(f"{data}: {count} against {times * count}", trials, PEERS)


def against_linear(data: str) -> Iterator[Record]:
    for count in COUNTS[data]:
        trials = []
        for plant in large_enough(data, count):
            for draw in range(DRAWS[data]):
                tested, judged = np.split(plant.shuffled(draw), [count])
                rows = plant.rows_of(judged)
                linear = plant.errors("linear", plant.linear(tested, rows), rows)
                trials.append({"plant": plant.name, **linear, **plant.ours(tested, rows)})
        yield summary(f"{data}: {count}", trials, ["linear"])


def against_own_lab(data: str) -> Iterator[Record]:
    """Both get the same mixes. Unlike the rest, this is on the rows that `rac` scores."""
    for count in COUNTS[data][4:]:
        trials = []
        for plant in large_enough(data, count):
            for draw in range(3 if count > 100 else PEER_DRAWS["rac"]):
                tested, judged = np.split(plant.shuffled(draw), [count])
                rows = plant.rows_of(judged) & plant.is_scored
                peer = plant.errors("own-lab", fitted_alone("own-lab", plant, tested, rows), rows)
                trials.append({"plant": plant.name, **peer, **plant.ours(tested, rows)})
        yield summary(f"{data}: {count}", trials, ["own-lab"])


def early_results(data: str) -> Iterator[Record]:
    """Among the mixes that were tested at both 7 and 28 days."""
    for count in (3, 5, 10, 20):
        trials = []
        for plant in plants(data):
            pairs = pandas.concat([plant.at_age(7), plant.at_age(28)], axis=1, join="inner")
            measured = plant.samples.measured
            for draw in range(DRAWS[data] if len(pairs) >= count + FEWEST_JUDGED else 0):
                order = np.random.default_rng(draw).permutation(pairs.index)
                tested, judged = np.split(order, [count])
                early, late = pairs.loc[tested].to_numpy().T
                ratio = np.mean(measured[late] / measured[early])
                early, late = pairs.loc[judged].to_numpy().T
                columns = columns_of(plant.samples.take(late)) | {"early_mpa": measured[early]}
                ours = plant.judged(plant.model.predict(columns, plant.site(tested)), late)
                peer = plant.errors("mean ratio", ratio * measured[early], late)
                trials.append({"plant": plant.name, **peer, **ours})
        yield summary(f"{data}: {count}", trials, ["mean ratio"])


def leanest_mixes(data: str) -> Iterator[Record]:
    """Of the untested mixes, the `calibrated` one with least cement whose bound meets a target."""
    for count in COUNTS[data][1:]:
        cases = [
            case
            for plant in large_enough(data, count)
            for draw in range(DRAWS[data])
            for case in lean_choices(plant, plant.shuffled(draw)[:count])
        ]
        frame = pandas.DataFrame(cases)
        chosen = frame.dropna()
        yield {
            "": f"{data}: {count}",
            "cases": len(frame),
            "with a choice": 100 * len(chosen) / len(frame),
            "meets": 100 * chosen.meets.astype(float).mean(),
            "saved, kg/m3": (chosen.usual - chosen.cement).mean(),
            "saved, %": 100 * (1 - chosen.cement.sum() / chosen.usual.sum()),
        }


def lean_choices(plant: Plant, tested: Ints) -> Iterator[Record]:
    at_28_days = plant.at_age(28)
    every = plant.samples.take(at_28_days.to_numpy())
    untested = every.take(~at_28_days.index.isin(tested))
    if len(untested) < FEWEST_JUDGED:
        return
    found = plant.model.predict(columns_of(untested), plant.site(tested))
    cement = columns_of(untested)["cement"]
    for target in np.quantile(every.measured, TARGET_QUANTILES):
        case = {"usual": columns_of(every)["cement"][every.measured >= target].mean()}
        allowed = np.flatnonzero((found.status == "calibrated") & (found.lower_mpa >= target))
        if len(allowed):
            row = min(allowed, key=lambda row: (cement[row], -found.lower_mpa[row]))
            case |= {"cement": cement[row], "meets": untested.measured[row] >= target}
        yield case


def against_gp(data: str) -> Iterator[Record]:
    """Both get the same mixes, and the rows that `rac` scores."""
    for count in COUNTS[data][1:]:
        trials = []
        for plant in large_enough(data, count):
            is_noisy = data == "rac" and count >= 20  # few studies, with few mixes left to judge
            draws = MANY_DRAWS if is_noisy else PEER_DRAWS[data]
            for draw in range(3 if count > 100 else draws):
                tested, judged = np.split(plant.shuffled(draw), [count])
                rows = plant.rows_of(judged) & plant.is_scored
                if rows.any():
                    peer = plant.errors("gp", fitted_alone("gp", plant, tested, rows), rows)
                    trials.append({"plant": plant.name, **peer, **plant.ours(tested, rows)})
        yield summary(f"{data}: {count}", trials, ["gp"])
        if data == "rac" and count >= 40:
            for name in sorted({trial["plant"] for trial in trials}):
                yield summary(f"  {name}", [t for t in trials if t["plant"] == name], ["gp"])


@dataclass
class Production:
    """A real table's results in a random order, each as one day's batch. The rest are judged."""

    plant: Plant
    draw: int

    @cached_property
    def rows(self) -> list[Ints]:
        order = np.random.default_rng(self.draw).permutation(np.flatnonzero(self.plant.is_scored))
        return np.split(order, [min(len(order) - JUDGED_BATCHES, MOST_BATCHES + max(AFTER_DROP))])

    def site(self, made: slice, factors: Floats | float = 1.0, is_peer: bool = False) -> api.Plant:
        """A peer's batches all count alike."""
        rows = self.rows[0][made]
        measured = self.plant.samples.measured[rows] * factors
        columns = columns_of(self.plant.samples.take(rows)) | {"measured_mpa": measured}
        columns["batch"] = [f"B{row}" for row in rows]
        columns["date"] = (np.datetime64("2026-01-01") + np.arange(len(rows))).astype(str)
        with patch("pulsecrete.plants.plant.FEWEST_BATCHES", np.inf) if is_peer else nullcontext():
            return self.plant.model.calibrate(columns, "cylinder")

    def judged(self, name: str, site: api.Plant, factor: float) -> Record:
        results = self.plant.samples.take(self.rows[1])
        found, measured = self.plant.model.predict(columns_of(results), site), results.measured
        return {
            f"{name}, RMSE": np.mean((found.strength_mpa - factor * measured) ** 2),
            f"{name}, below": 100 * np.mean(factor * measured < found.lower_mpa),
        }

    def trial(self, since_drop: int) -> Record:
        """With no batch since a drop, the plant is steady."""
        count = len(self.rows[0]) - max(AFTER_DROP) + since_drop
        factor = 1 - np.random.default_rng(self.draw).uniform(*DROPS) if since_drop else 1.0
        factors = np.where(np.arange(count) < count - since_drop, 1, factor)
        ours = self.site(slice(count), factors)
        timeless = self.site(slice(count), factors, is_peer=True)
        latest = self.site(slice(count - WINDOW, count), factors[-WINDOW:], is_peer=True)
        record = {"plant": self.plant.name, "told": 100 * bool(ours.changes)}
        if not since_drop:
            looks = (self.site(slice(made)) for made in range(LOOK_EVERY, count, LOOK_EVERY))
            record["ever told"] = record["told"] or 100 * any(site.changes for site in looks)
        for name, site in (("ours", ours), ("all alike", timeless), ("last 30", latest)):
            record |= self.judged(name, site, factor)
        return record


def after_a_drop(data: str) -> Iterator[Record]:
    """Each plant counts equally."""
    long_enough = [plant for plant in plants(data) if plant.is_scored.sum() >= FEWEST_RESULTS]
    for since_drop in (0, *AFTER_DROP):
        trials = [
            Production(plant, draw).trial(since_drop)
            for plant in long_enough
            for draw in range(DRAWS[data] // 2)
        ]
        by_plant = pandas.DataFrame(trials).groupby("plant").mean()
        by_plant[by_plant.filter(like="RMSE").columns] **= 0.5
        yield {"": f"{data}: {since_drop or 'steady'}", "plants": len(by_plant), **by_plant.mean()}


def seconds_by_size(data: str) -> Iterator[Record]:
    """Processor time, for batches that are drawn from `yeh` with scatter and a late drop."""
    if data != "yeh":
        return
    (plant,) = plants(data)
    random = np.random.default_rng(0)
    for count in (10, 1000, 10_000):
        results = plant.samples.take(random.integers(len(plant.mix), size=count))
        days = np.arange(count)
        factors = random.lognormal(0, 0.03, count) * np.where(days < 0.9 * count, 1, 0.85)
        columns = columns_of(results) | {"measured_mpa": results.measured * factors}
        columns["date"] = (np.datetime64("2000-01-01") + days).astype(str)
        start = time.process_time()
        plant.model.calibrate(columns, "cylinder")
        yield {"": f"{count} batches", "seconds": time.process_time() - start}


PARTS: dict[str, Callable[[str], Iterator[Record]]] = {
    "linear": against_linear,
    "early": early_results,
    "leanest": leanest_mixes,
    "few": few_mixes,
    "own-lab": against_own_lab,
    "gp": against_gp,
    "drop": after_a_drop,
    "size": seconds_by_size,
}


def main(parts: list[str]) -> None:
    for part in parts or PARTS:
        frame = pandas.DataFrame([*PARTS[part]("rac"), *PARTS[part]("yeh")]).set_index("")
        print(f"\n{part}\n{frame.to_string(float_format='%.2f')}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
