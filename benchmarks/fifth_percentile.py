"""The model's 5% point beside the standard's routes: python -m benchmarks.fifth_percentile

Each held-out study of 20 rows or more is a region, and each of its rows a place. Everything goes
through `Model.assess`. With --training, the studies are those that each fold was trained on.
With --rebound, the regions are the held-out sites of `sonreb`, with and without rebound numbers.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas

from benchmarks import rebound
from benchmarks.new_site import SMALLEST_SITE, columns_of, fold_model, fold_of
from pulsecrete import Model
from pulsecrete.structures.codes.en13791.rules import from_cores, from_line
from pulsecrete.structures.codes.line import fit_line
from pulsecrete_train.data.loading import load_samples
from pulsecrete_train.data.samples import Samples
from pulsecrete_train.evaluation.splits import make_splits

DRAWS = 100
IN_SITU_DRAWS = 400  # those studies are few, and most of their draws may be withheld
CORES = (3, 4, 8)
STANDARDS_CORES = 8


def trials(model: Model, site: Samples, only: list[str], draws: int) -> Iterator[dict[str, Any]]:
    """A row for each draw of cores."""
    usable = model.predict(columns_of(site, only)).scored
    site = site.take(usable)
    names = np.array([f"P{row}" for row in range(len(site))])
    survey = columns_of(site, only) | {"location": names.tolist()}
    has_defect = bool(model.assess(survey)[0].findings.possible_defect.any())
    own_point = np.quantile(site.measured, 0.05)
    km_s = site.features[:, 0] / 1000
    for count in CORES:
        random = np.random.default_rng(count)
        for _ in range(draws):
            drilled = random.permutation(len(site))[:count]
            strengths = site.measured[drilled]
            cores = {"location": names[drilled].tolist(), "measured_mpa": strengths}
            (found,) = model.assess(survey, cores, "cylinder")
            value = found.fifth_percentile_mpa or np.nan
            trial = {"cores": count, "has_defect": has_defect, "withheld": 100.0 * np.isnan(value)}
            if found.fifth_percentile_mpa:
                trial["below"] = 100 * np.mean(site.measured < value)
                trial["at most 5% below"] = 100.0 * (np.mean(site.measured < value) <= 0.05)
                trial["below, undrilled"] = 100 * np.mean(np.delete(site.measured, drilled) < value)
                trial["distance"] = abs(value - own_point)
            if count == STANDARDS_CORES:
                # The standard's sums at their best: on every draw, whatever their conditions.
                trial["cores alone"] = abs(from_cores(strengths).strength_mpa - own_point)
                if line := fit_line(km_s[drilled], strengths):
                    trial["site line"] = abs(
                        from_line(line, km_s, strengths).strength_mpa - own_point
                    )
            yield trial


def measure(on_training: bool) -> pandas.DataFrame:
    samples = load_samples("upv", task="upv")
    # A calibration is for one kind of transmission, and a whole study stands for one region.
    all_inputs = [name for name in samples.names if name != "transmission"]
    rows = []
    for training, test in make_splits(samples, "study").pairs:
        model = fold_model("upv", fold_of(samples.take(test)))
        for study in sorted(set(samples.study[training if on_training else test])):
            site = samples.take(samples.study == study)
            if len(site) < SMALLEST_SITE:
                continue
            groups = {"all studies": all_inputs}
            if site.features[:, site.names.index("in_situ")].mean() > 0.5:
                groups |= {"in situ": all_inputs, "in situ, velocity alone": ["velocity_m_s"]}
            for group, only in groups.items():
                draws = DRAWS if group == "all studies" else IN_SITU_DRAWS
                found = trials(model, site, only, draws // 10 if on_training else draws)
                rows += [trial | {"sites": group, "study": study} for trial in found]
    return pandas.DataFrame(rows)


def measure_with_rebound() -> pandas.DataFrame:
    rows = []
    for site in rebound.sites([]):
        if len(site.rows) < SMALLEST_SITE:
            continue
        groups = {"with rebound": rebound.READINGS, "velocity alone": ["velocity_m_s"]}
        for group, only in groups.items():
            found = list(trials(site.model, site.rows, only, DRAWS // 4))
            for label in [group, f"{group}, in situ"] if site.in_situ else [group]:
                rows += [trial | {"sites": label, "study": site.name} for trial in found]
    return pandas.DataFrame(rows)


def summary(rows: pandas.DataFrame) -> pandas.DataFrame:
    """The mean of the studies' means."""
    sound = rows[~rows.has_defect]
    rows = rows.assign(withheld=sound.withheld, studies=1)
    rows["with a defect"] = rows.pop("has_defect")
    studies = rows.groupby(["sites", "cores", "study"]).mean()
    # The routes are judged on the studies for which the model gives a point from the fewest cores.
    is_given = studies.distance.xs(CORES[0], level="cores").notna()
    compared = is_given.reindex(studies.index.droplevel("cores")).to_numpy()
    studies.loc[~compared, ["cores alone", "site line"]] = np.nan
    by_study = studies.groupby(["sites", "cores"])
    counts = ["studies", "with a defect"]
    return by_study.sum()[counts].join(by_study.mean().drop(columns=counts))


if __name__ == "__main__":
    measured = (
        measure_with_rebound() if "--rebound" in sys.argv else measure("--training" in sys.argv)
    )
    print(summary(measured).to_string(float_format="%.2f", na_rep=""))
