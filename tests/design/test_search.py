"""The search, against searches that share no code with it."""

from functools import cache

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import pulsecrete
from benchmarks.design import AIR, PLANT, Problem, columns_of, example_materials, random_search
from pulsecrete.plants.design.polytope import Planes, Polytope
from pulsecrete.plants.design.quantities import MATERIALS

LIMITS = {
    "recycled_share": [(0, 0), (0.3, 0.3), (0.5, 0.5), (0.2, 0.7), (1, 1)],
    "water_binder_ratio": [(0, 0.45), (0.4, 0.6)],
    "cement": [(260, 500), (0, 420)],
    "water": [(165, 200)],
    "fly_ash": [(0, 60)],
}
SEEDS = st.integers(0, 10_000)


@cache
def opened(name, with_site):
    model = pulsecrete.load(name)
    batches = columns_of(PLANT / "batches.csv")
    return model, model.calibrate(batches, basis="cube") if with_site else None


@settings(max_examples=8)
@given(
    name=st.sampled_from(["rac", "rac-stack"]),
    with_site=st.booleans(),
    seed=SEEDS,
    minimise=st.sampled_from(["cost", "co2"]),
    limits=st.fixed_dictionaries({}, optional={n: st.sampled_from(v) for n, v in LIMITS.items()}),
)
@example("rac", True, 1, "co2", {"recycled_share": (0.5, 0.5)})
@example("rac-stack", True, 2, "cost", {})
def test_no_mix_of_a_large_random_search_is_one_percent_better(
    name, with_site, seed, minimise, limits
):
    model, site = opened(name, with_site)
    random = np.random.default_rng(seed)
    strength = random.uniform(30, 48) if site else random.uniform(15, 32)
    problem = Problem(model, site, example_materials(random), strength, minimise, limits)
    # Without it the plant's ranges give way, which the random search does not follow.
    assume(not site or "superplasticizer" in problem.materials["material"])
    try:
        design = problem.design()
    except pulsecrete.OutOfReachError:
        assert random_search(problem) == np.inf
        return
    least = design.best.total(minimise)
    assert random_search(problem, 300_000, below=least) >= 0.99 * least

    offered = [*design.mixes, *design.trade_off, *design.trial_batches]
    mixes = {name: np.array([mix.inputs[name] for mix in offered]) for name in MATERIALS}
    assert problem.keeps_to_limits(mixes).all()
    densities = problem.by_material("density_kg_m3")
    assert sum(mixes[name] / rho for name, rho in densities.items()) == pytest.approx(
        1 - AIR, abs=3e-4
    )
    assert not any(mixes[name].any() for name in MATERIALS if name not in densities)
    assert [mix.total(minimise) for mix in offered] == pytest.approx(problem.totals(mixes))
    again = model.predict(mixes | {"age_days": 28}, site)
    assert set(again.status) == {"calibrated" if site else "screening"}
    assert min(again.lower_mpa[: len(design.mixes)]) >= strength
    totals = [mix.total(minimise) for mix in design.mixes]
    assert totals == sorted(totals)


def test_the_random_search_is_a_worthy_judge():
    model, _ = opened("rac", False)
    problem = Problem(model, None, example_materials(np.random.default_rng(0)), 25, "cost", {})
    assert random_search(problem) == pytest.approx(problem.design().best.cost, rel=0.05)


def random_planes(random, count):
    normals = random.normal(size=(count, 5))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Planes(normals, normals @ np.full(5, 100.0) + random.uniform(-25, 60, count))


def by_scipy(direction, planes, kept=slice(None)):
    return linprog(direction, planes.normals[kept], planes.bounds[kept], bounds=(0, 1e4))


@given(SEEDS)
def test_a_lowest_corner_or_a_least_conflict_is_scipys(seed):
    random = np.random.default_rng(seed)
    planes, direction = random_planes(random, 14), random.normal(size=5)
    if conflict := planes.conflict():
        assert not by_scipy(direction, planes, conflict).success
        for spared in conflict:
            assert by_scipy(direction, planes, [p for p in conflict if p != spared]).success
    else:
        corner = planes.lowest(direction[None])[0]
        assert corner @ direction == pytest.approx(by_scipy(direction, planes).fun, abs=1e-5)


def test_a_step_slides_along_the_walls_of_a_flat_body():
    """The unit square at a height of 5."""
    normals = np.vstack([np.eye(3), -np.eye(3)])
    square = Polytope(Planes(normals, np.array([1, 1, 5, 0, 0, -5.0])))
    middle = np.zeros((1, 2)) + (square.corners.min(axis=0) + square.corners.max(axis=0)) / 2
    axes = square.outer(np.eye(2)) - square.outer(np.zeros(2))
    step = np.array([[3, 0.2, 0]]) @ np.linalg.pinv(axes)
    assert square.outer(square.slide(middle, step))[0] == pytest.approx([1, 0.7, 5])
