"""Suggested cores beside random ones: python -m benchmarks.suggestions

Each held-out study of 20 rows or more is a site. Many times over, half of its rows, and 30 at
most, make a survey in which the cores are chosen. Both choices are judged on the other rows.
"""

from collections.abc import Iterator

import numpy as np
import pandas

from benchmarks.new_site import SMALLEST_SITE, Record, columns_of, fold_model, fold_of
from pulsecrete_train.data.samples import Samples
from scripts.build_models import shipped_samples

CORES = (2, 3, 4)
LARGEST_SURVEY = 30
SURVEYS_IN_SITU, SURVEYS_IN_LABORATORY = 100, 20


def trials(site: Samples, only: list[str], surveys: int) -> Iterator[Record]:
    model = fold_model("upv", fold_of(site))
    site = site.take(model.predict(columns_of(site, only)).scored)
    random = np.random.default_rng(0)
    for _ in range(surveys):
        rows = np.split(random.permutation(len(site)), [min(len(site) // 2, LARGEST_SURVEY)])
        survey, others = map(site.take, rows)
        for count in CORES:
            suggested = model.suggest(columns_of(survey, only), count)
            if len(suggested) < count:  # too few of its places are sound
                continue
            record: Record = {"cores": count}
            for name, drilled in (("random", np.arange(count)), ("suggested", suggested)):
                cores = survey.take(drilled)
                measured = {"measured_mpa": cores.measured}
                calibrated = model.calibrate(columns_of(cores, only) | measured, "cylinder")
                found = model.predict(columns_of(others, only), calibrated).strength_mpa
                record[name] = np.abs(found - others.measured).mean()
            yield record


def measure() -> Iterator[Record]:
    samples = shipped_samples("upv")
    # A calibration is for one kind of transmission, and a whole study stands for one site.
    plain = [name for name in samples.names if name not in ("transmission", "rebound")]
    for study in np.unique(samples.study):
        site = samples.take(samples.study == study)
        if len(site) < SMALLEST_SITE:
            continue
        in_situ = site.features[:, site.names.index("in_situ")].mean() > 0.5
        where = "in situ" if in_situ else "laboratory"
        groups = {where: (site, plain)}
        if site.has_rebound.sum() >= SMALLEST_SITE:
            groups[f"{where}, with rebound"] = (site.take(site.has_rebound), [*plain, "rebound"])
        for group, (rows, only) in groups.items():
            found = trials(rows, only, SURVEYS_IN_SITU if in_situ else SURVEYS_IN_LABORATORY)
            yield from (trial | {"sites": group, "study": study} for trial in found)


def main() -> None:
    studies = pandas.DataFrame(measure()).groupby(["sites", "cores", "study"]).mean()
    studies["gain"] = studies.random - studies.suggested
    grouped = studies.groupby(["sites", "cores"])
    table = grouped.mean().assign(
        standard_error=grouped.gain.sem(),
        better=grouped.gain.agg(lambda gains: int((gains > 0).sum())),
        of=grouped.size(),
    )
    print(table.to_string(float_format="%.2f"))


if __name__ == "__main__":
    main()
