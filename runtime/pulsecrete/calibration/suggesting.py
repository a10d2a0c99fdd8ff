"""Choose where cores would teach the most."""

import numpy as np

from pulsecrete.arrays import Floats, Ints
from pulsecrete.calibration.coverage import region_key
from pulsecrete.calibration.site import Site
from pulsecrete.columns import REGION
from pulsecrete.errors import InputError
from pulsecrete.estimates import Estimates
from pulsecrete.modelfile import ModelFile
from pulsecrete.readings import Readings

_EXCHANGE_ROUNDS = 3


def suggest_rows(
    file: ModelFile, readings: Readings, estimates: Estimates, cores: int, site: Site | None
) -> Ints:
    """`cores` rows for each region and kind of transmission, as each needs its own calibration."""
    if cores < 1:
        raise InputError("Ask for one core or more.")
    regions = [region_key(name) for name in readings.texts.get(REGION.name, [""] * readings.size)]
    kinds = np.nan_to_num(readings.column("transmission")).tolist()
    groups: dict[tuple[str, float], list[int]] = {}
    for row in np.flatnonzero(~np.isnan(estimates.strength_mpa)).tolist():
        groups.setdefault((regions[row], kinds[row]), []).append(row)
    features, chosen = readings.features(file.envelope.names), []
    for rows in groups.values():
        covariance, group = np.array(file.metadata.site_prior.covariance), features[rows]
        if site and estimates.cores[rows[0]]:
            covariance, group = site.posterior.covariance, site.like_the_cores(group)
        _, terms, noise = file.site_outputs(group)
        chosen += [rows[index] for index in most_informative(terms, noise, covariance, cores)]
    return np.array(sorted(chosen), dtype=np.int64)


def most_informative(terms: Floats, noise: Floats, covariance: Floats, count: int) -> list[int]:
    """The rows whose cores leave the least variance over all rows, by greedy exchange."""
    moments = terms.T @ terms / len(terms)
    variances = noise**2
    precision = np.linalg.inv(covariance)

    def best_beside(others: list[int]) -> int:
        left = np.linalg.inv(precision + terms[others].T / variances[others] @ terms[others])
        reach = terms @ left
        gain = np.einsum("ij,ij->i", reach @ moments, reach)
        gain /= variances + np.einsum("ij,ij->i", reach, terms)
        gain[others] = -np.inf
        return int(gain.argmax())

    chosen: list[int] = []
    while len(chosen) < min(count, len(terms)):
        chosen.append(best_beside(chosen))
    for _ in range(_EXCHANGE_ROUNDS * len(chosen)):
        chosen = [*chosen[1:], best_beside(chosen[1:])]
    return chosen
