"""`design` beside the searches that a user would write: python -m benchmarks.design [MODEL...]

The peers share no code with it. They choose binder, shares, dose and water, fill the cubic metre
with aggregate, and ask `model.predict`. Prices and batches are the made-up ones of examples/plant.
"""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import pulsecrete
from benchmarks.timing import COMMAND
from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.tasks.ingredients import USUAL_DENSITIES
from pulsecrete.plants.design.designing import mixes_of
from pulsecrete.plants.design.quantities import plant_ranges

PLANT = Path(__file__).resolve().parents[1] / "examples" / "plant"
ADDITIONS = ("fly_ash", "slag", "silica_fume")
RATES = {"cost": "price_per_t", "co2": "co2_kg_per_t"}
AIR = 0.02
_CASES = 12
_RANDOM_MIXES = 200_000
_NOT_A_MIX = 1e6

Mixes = dict[str, Floats]


def columns_of(path: Path) -> dict[str, list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def example_materials(random: np.random.Generator) -> dict[str, Any]:
    """The example's, and silica fume, with other prices and with some left out."""
    table = columns_of(PLANT / "materials.csv")
    names = np.array([*table["material"], "silica_fume"])
    figures = {"density_kg_m3": 2200, "price_per_t": 500, "co2_kg_per_t": 20}
    kept = ~np.isin(names, [*ADDITIONS, "superplasticizer"]) | (random.random(len(names)) < 0.7)
    materials: dict[str, Any] = {"material": names[kept].tolist()}
    for column, of_silica_fume in figures.items():
        spread = 0.4 if column in RATES.values() else 0.03
        values = np.array([*table[column], of_silica_fume], dtype=float)
        materials[column] = (values * random.uniform(1 - spread, 1 + spread, len(names)))[kept]
    return materials


class Problem(NamedTuple):
    """`limits` holds both ends, and only for recycled_share, water_binder_ratio and inputs."""

    model: pulsecrete.Model
    site: Any
    materials: dict[str, Any]
    strength: float
    minimise: str
    limits: dict[str, tuple[float, float]]

    def design(self) -> Any:
        asked = {"minimise": self.minimise, "site": self.site, "limits": self.limits}
        return self.model.design(self.materials, self.strength, **asked)

    def by_material(self, column: str) -> dict[str, float]:
        return dict(zip(self.materials["material"], self.materials[column], strict=True))

    def usual(self) -> dict[str, tuple[float, float]]:
        """The ranges of real mixes, which are the plant's own if there is one."""
        real = self.model.metadata.real_mixes
        usual = {name: spread.usual for name, spread in real.spreads.items()}
        if self.site:
            own = plant_ranges(mixes_of(self.site), real.water_per_superplasticizer)
            usual |= {quantity.name: span for quantity, span in own}
        return usual

    def ranges(self) -> Floats:
        """Of each choice that makes a mix: its low ends, and its high ends."""
        usual = self.usual()
        dosed = (*ADDITIONS, "superplasticizer")
        listed = self.materials["material"]
        shares = [usual[f"{name}_share"] if name in listed else (0, 0) for name in dosed]
        recycled = self.limits.get("recycled_share", (0, 1))
        ranges = [(200, 680), usual["equivalent_water"], usual["sand_share"], recycled, *shares]
        return np.array(ranges, dtype=float).T

    def mixes(self, choices: Floats) -> Mixes:
        binder, water, sand, recycled, *shares, dose = choices.T
        mixes = {name: share * binder for name, share in zip(ADDITIONS, shares, strict=True)}
        mixes["cement"] = binder * (1 - sum(shares))
        mixes["superplasticizer"] = dose * binder
        saving = self.model.metadata.real_mixes.water_per_superplasticizer
        mixes["water"] = water - saving * mixes["superplasticizer"]
        density = USUAL_DENSITIES | self.by_material("density_kg_m3")
        room = 1 - AIR - sum(amount / density[name] for name, amount in mixes.items())
        parts = {"nfa": sand, "rca": (1 - sand) * recycled, "nca": (1 - sand) * (1 - recycled)}
        aggregate = room / sum(part / density[name] for name, part in parts.items())
        return mixes | {name: part * aggregate for name, part in parts.items()}

    def keeps_to_limits(self, mixes: Mixes) -> Flags:
        """The user's, and those of real mixes. `predict` tells whether a mix is extrapolated."""
        real = self.model.metadata.real_mixes
        additions = sum(mixes[name] for name in ADDITIONS)
        binder = mixes["cement"] + additions
        water = mixes["water"] + real.water_per_superplasticizer * mixes["superplasticizer"]
        in_paste = ("cement", "water", "superplasticizer", *ADDITIONS)
        measured = mixes | {
            "water_binder_ratio": mixes["water"] / binder,
            "recycled_share": mixes["rca"] / (mixes["rca"] + mixes["nca"]),
            "equivalent_water": water,
            "equivalent_water_binder_ratio": water / binder,
            "sand_share": mixes["nfa"] / (mixes["nfa"] + mixes["rca"] + mixes["nca"]),
            "paste_volume": sum(1000 * mixes[name] / USUAL_DENSITIES[name] for name in in_paste),
            "additions_share": additions / binder,
            **{f"{name}_share": mixes[name] / binder for name in (*ADDITIONS, "superplasticizer")},
        }
        limits = [*self.limits.items(), *self.usual().items()]
        inside = np.ones(len(binder), dtype=bool)
        for name, (low, high) in limits:
            slack = 1e-3 if low == high else 1e-7  # a fixed ratio of weighed amounts is not exact
            inside &= (measured[name] >= low - slack) & (measured[name] <= high + slack)
        return inside

    def totals(self, mixes: Mixes) -> Floats:
        rates = self.by_material(RATES[self.minimise])
        return sum(mixes[name] * rate / 1000 for name, rate in rates.items())

    def penalised(self, choices: Floats, below: float = np.inf) -> Floats:
        """Each mix's cost, or far more if it falls short. One that costs `below` is not asked."""
        mixes = self.mixes(choices)
        totals = self.totals(mixes)
        asked = self.keeps_to_limits(mixes) & (totals < below)
        found = np.full(len(choices), 2 * _NOT_A_MIX)
        if asked.any():
            columns = {name: amounts[asked] for name, amounts in mixes.items()}
            result = self.model.predict(columns | {"age_days": 28}, self.site)
            lower = np.where(
                np.isin(result.status, ("screening", "calibrated")), result.lower_mpa, 0
            )
            short = self.strength - lower
            found[asked] = np.where(short > 0, _NOT_A_MIX + short, totals[asked])
        return found


def _least(totals: Floats) -> float:
    return float(totals.min()) if totals.min() < _NOT_A_MIX else np.inf


def random_search(problem: Problem, count: int = _RANDOM_MIXES, below: float = np.inf) -> float:
    """The least cost found. A choice is often at an end of its range, as the best mixes' are."""
    low, high = problem.ranges()
    fractions = np.random.default_rng(0).uniform(-0.25, 1.25, (count, len(low))).clip(0, 1)
    return _least(problem.penalised(low + fractions * (high - low), below))


def grid_search(problem: Problem) -> float:
    """The binder in steps of 10 kg, and four values of every other choice."""
    low, high = problem.ranges()
    counts = [49, *(4 if a < b else 1 for a, b in zip(low[1:], high[1:], strict=True))]
    grid = np.meshgrid(*map(np.linspace, low, high, counts))
    return _least(problem.penalised(np.column_stack([axis.ravel() for axis in grid])))


def scipy_search(problem: Problem) -> float:
    """Vectorised, which is scipy's quickest way, and otherwise at its defaults."""
    from scipy.optimize import differential_evolution

    found = differential_evolution(
        lambda choices: problem.penalised(choices.T),
        problem.ranges().T,
        rng=0,
        vectorized=True,
        updating="deferred",
        polish=False,  # it needs a smooth function
    )
    return _least(np.array([found.fun]))


def _ours(problem: Problem) -> float:
    try:
        return problem.design().best.total(problem.minimise)
    except pulsecrete.OutOfReachError:
        return np.inf


def _problems(model: pulsecrete.Model, site: Any) -> Iterator[Problem]:
    limits: list[dict[str, tuple[float, float]]] = [
        {},
        {"recycled_share": (0.5, 0.5)},
        {"recycled_share": (0.2, 0.6), "water_binder_ratio": (0, 0.5)},
        {"water": (165, 200)},
    ]
    for seed in range(_CASES):
        random = np.random.default_rng(seed)
        strength = random.uniform(28, 42) if site else random.uniform(18, 30)
        minimise = str(random.choice(list(RATES)))
        yield Problem(model, site, example_materials(random), strength, minimise, limits[seed % 4])


def _timed(search: Callable[[Problem], float], problem: Problem) -> tuple[float, float]:
    start = time.process_time()
    return search(problem), time.process_time() - start


def _command_seconds(name: str, site: Any) -> float:
    """Processor time from the start of the program to its end: the median of five."""
    with TemporaryDirectory() as folder:
        command = [COMMAND, "design", name, "--materials", PLANT / "materials.csv"]
        command += ["--class", "C30/37", "--minimise", "co2", "recycled_share=0.5"]
        if site:
            site.save(Path(folder, "plant.json"))
            command += ["--site", Path(folder, "plant.json")]
        spent = []
        for _ in range(5):
            before = os.times()
            subprocess.run(command, capture_output=True, check=False)
            spent.append(sum(os.times()[2:4]) - sum(before[2:4]))
    return float(np.median(spent))


def main(names: list[str]) -> None:
    searches = {
        "design": _ours,
        "scipy": scipy_search,
        "grid": grid_search,
        "random": random_search,
    }
    for name in names or ("rac", "rac-stack"):
        model = pulsecrete.load(name)
        for site in (None, model.calibrate(columns_of(PLANT / "batches.csv"), basis="cube")):
            problems = list(_problems(model, site))
            results = np.array([[_timed(s, p) for p in problems] for s in searches.values()])
            totals, seconds = results[..., 0], results[..., 1]
            is_solved = np.isfinite(totals).any(axis=0)
            above = 100 * (totals[:, is_solved] / totals[:, is_solved].min(axis=0) - 1)
            print(f"{name}, {'with' if site else 'no'} site, {is_solved.sum()} problems:")
            for search, gaps, spent in zip(searches, above, seconds, strict=True):
                print(
                    f"  {search:7} {np.median(spent):5.2f} s (at most {spent.max():.2f}), "
                    f"{np.median(gaps):.2f}% above the best (at most {gaps.max():.2f}%)"
                )
            print(
                f"  The command, from its start: {_command_seconds(name, site):.2f} s", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
