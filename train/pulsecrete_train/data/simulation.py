"""A made-up table with the LWAC paper's design, marginals and rank correlations.

It shows the workflow. It holds no physics beyond those figures, and proves nothing about accuracy.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from pulsecrete.core.api import Floats, Ints

SEGMENTS = 4
# The levels of laying and vibration time are those that give the paper's means and deviations.
DESIGN = {
    "fixed_density": (1700, 1900),
    "particle_density": (482, 1019),
    "laying_time_min": (15, 30, 60, 90),
    "vibration_time_s": (0, 10, 20, 40, 80),
}
_REPLICATES = 2
_ROUNDS = 40
_SWAPS = 1500


class Marginal(NamedTuple):
    low: float
    high: float
    mean: float
    sd: float


_VELOCITY = Marginal(3044.25, 5253.73, 3778.89, 370.88)
_SEGREGATION = Marginal(0.845, 1.136, 1.0, 0.0352)
_DRY_DENSITY = Marginal(1069.80, 2486.84, 1673.35, 179.14)
_STRENGTH = Marginal(2.99, 50.72, 21.55, 8.97)


def simulate_lwac(seed: int = 0) -> dict[str, Any]:
    """160 specimens of four segments, by column."""
    random = np.random.default_rng(seed)
    specimens = np.array(list(product(*DESIGN.values())) * _REPLICATES, dtype=float)
    design = np.repeat(specimens, SEGMENTS, axis=0)
    index = _segregation(random, len(specimens))
    noise = np.repeat(random.normal(size=len(specimens)), SEGMENTS)

    # Each column is drawn to have the paper's correlations with all the columns before it.
    def velocities(index: Floats) -> Floats:
        wanted = [0.520, -0.402, 0.150, 0.122]
        return _correlated(design, wanted, noise, lambda z: _velocities(z[::SEGMENTS], index))

    index = _matched_to_velocity(index, velocities(index), 0.378, random)
    velocity = velocities(index)
    known = np.column_stack([design, velocity, index.ravel()])
    density = _correlated(
        known,
        [0.646, 0.170, -0.019, 0.082, 0.482, 0.295],
        random.normal(size=len(design)),
        lambda latent: _shaped(latent, _DRY_DENSITY),
    )
    strength = _correlated(
        np.column_stack([known, density]),
        [0.295, 0.708, 0.046, 0.071, 0.014, 0.184, 0.649],
        random.normal(size=len(design)),
        lambda latent: _shaped(latent, _STRENGTH),
    )
    return {
        "origin": ["simulated"] * len(design),
        "specimen": [f"S{row // SEGMENTS + 1:03}" for row in range(len(design))],
        **dict(zip(DESIGN, design.T.astype(int), strict=True)),
        "dry_density": density.round(2),
        "velocity_m_s": velocity.round(2),
        "segregation_index": index.ravel().round(4),
        "measured_mpa": strength.round(2),
    }


def _shaped(latent: Floats, marginal: Marginal) -> Floats:
    """Values in the order of `latent`, from a beta distribution with the marginal's figures."""
    low, high, mean, sd = marginal
    centre, variance = (mean - low) / (high - low), (sd / (high - low)) ** 2
    size = centre * (1 - centre) / variance - 1
    quantiles = (np.arange(len(latent)) + 0.5) / len(latent)
    values = stats.beta.ppf(quantiles, centre * size, (1 - centre) * size, low, high - low)
    for _ in range(5):
        values = np.clip(mean + sd * stats.zscore(values, ddof=1), low, high)
        values[[0, -1]] = low, high
    return values[stats.rankdata(latent, "ordinal").astype(int) - 1]


def _segregation(random: np.random.Generator, specimens: int) -> Floats:
    """Specimens x segments. By its definition, each specimen's mean is one."""
    index = random.normal(size=(specimens, SEGMENTS))
    for _ in range(_ROUNDS):
        index = _shaped(index.ravel(), _SEGREGATION).reshape(index.shape)
        index /= index.mean(axis=1, keepdims=True)
    return index


def _matched_to_velocity(
    index: Floats, velocity: Floats, wanted: float, random: np.random.Generator
) -> Floats:
    """Swap specimens' indices while that brings their correlation with velocity nearer."""
    means = velocity.reshape(index.shape).mean(axis=1, keepdims=True)

    def miss(order: Ints) -> float:
        rho = stats.spearmanr((means * index[order]).ravel(), index[order].ravel()).statistic
        return float(abs(rho - wanted))

    order = np.arange(len(index))
    best = miss(order)
    for pair in random.integers(len(index), size=(_SWAPS, 2)):
        swapped = order.copy()
        swapped[pair] = order[pair[::-1]]
        if (missed := miss(swapped)) < best:
            order, best = swapped, missed
    return index[order]


def _velocities(latent: Floats, index: Floats) -> Floats:
    """Each specimen's mean velocity times its segments' indices."""
    lowest, highest = _VELOCITY.low / index.min(axis=1), _VELOCITY.high / index.max(axis=1)
    means = _shaped(latent, _VELOCITY)
    ends = [means.argmin(), means.argmax()]
    for _ in range(10):
        velocity = means[:, None] * index
        means = _VELOCITY.mean + (means - velocity.mean()) * _VELOCITY.sd / velocity.std(ddof=1)
        means = np.clip(means, lowest, highest)
        means[ends] = lowest[ends[0]], highest[ends[1]]
    return (means[:, None] * index).ravel()


def _correlated(
    known: Floats, wanted: list[float], noise: Floats, finish: Callable[[Floats], Floats]
) -> Floats:
    """A column with the wanted Spearman correlations, found by correcting a linear blend."""
    ranks = stats.zscore(stats.rankdata(known, axis=0))
    noise = stats.zscore(noise - ranks @ np.linalg.lstsq(ranks, noise)[0])
    aim = np.array(wanted)
    for _ in range(_ROUNDS):
        weights = np.linalg.solve(ranks.T @ ranks / len(ranks), aim)
        column = finish(ranks @ weights + noise * np.sqrt(max(1 - weights @ aim, 0.01)))
        aim += 0.7 * (wanted - stats.zscore(stats.rankdata(column)) @ ranks / len(ranks))
    return column
