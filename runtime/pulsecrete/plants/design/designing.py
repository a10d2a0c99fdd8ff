"""From materials, a target and limits to a design."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.calibration.base import Calibration
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import Interval
from pulsecrete.core.errors import InputError
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.modelfile.metadata import RealMixes
from pulsecrete.core.modelfile.notes import SIMULATED_MODEL
from pulsecrete.core.modelfile.shipped import open_model_file
from pulsecrete.core.notes import Note
from pulsecrete.plants.design import limits, notes
from pulsecrete.plants.design.alternatives import BEST, alternative_goals, distinct_alternatives
from pulsecrete.plants.design.exposure import Exposure
from pulsecrete.plants.design.limits import Limit, LimitOrigin, between
from pulsecrete.plants.design.materials import OBJECTIVES, Materials
from pulsecrete.plants.design.quantities import BINDER, LITRES, MATERIALS, Quantity, amount_of
from pulsecrete.plants.design.result import Design, Mix, OutOfReachError
from pulsecrete.plants.design.scoring import Scorer
from pulsecrete.plants.design.search import Goal, Search
from pulsecrete.plants.design.space import Space
from pulsecrete.plants.design.sweeps import COARSE, replaced
from pulsecrete.plants.design.target import Target, target_of
from pulsecrete.plants.plant import Plant

USUAL_AIR = 2.0  # percent: what compacted concrete traps
MOST_TRAPPED_AIR, MOST_AIR = 3.0, 8.0
_BEYOND_ANY_MPA = 1000.0
# Populations and generations in each round for the best mix, from wide search to refinement.
_ROUNDS = ((16, 14), (6, 14), (2, 16))
# Two rounds for the trade-off and the alternatives. A large model is slow, so it gets fewer.
_FURTHER_GENERATIONS, _FURTHER_GENERATIONS_IF_LARGE = (14, 24), (3, 7)
_LARGE_BYTES = 3_000_000
_LEAST_KEPT = 0.97  # if neighbours cut a chosen bound by more, the search is run again with them
_TRADE_OFF_LEVELS = 10
_REPLACEMENT_SHARES = np.linspace(0, 1, 11)


class Brief(NamedTuple):
    """What the user asks for."""

    materials: Materials
    target: Target
    minimise: str | None  # may be None if the materials have one kind of figure
    limits: Mapping[str, Any]  # as `read_limits` takes them
    air_percent: float
    exposure: Exposure
    shown_shape: str | None = None  # the specimen that a class is for, if not the estimates' own


def require_mixes(file: ModelFile) -> None:
    if not file.task.has_mix_amounts:
        raise InputError(
            f"A design needs a model of mixes, such as rac, and this one is for {file.task.name}."
        )


def only_plant(file: ModelFile, calibrations: Sequence[Calibration]) -> Plant | None:
    require_mixes(file)
    if len(calibrations) > 1:
        raise InputError("A design is for one plant. Give one site.")
    return next((each for each in calibrations if isinstance(each, Plant)), None)


def basis_of(file: ModelFile, plant: Plant | None) -> str:
    """That of a design's estimates. Raises InputError for a model that cannot design."""
    require_mixes(file)
    return plant.basis if plant else file.metadata.data.basis


def design_mix(file: ModelFile, plant: Plant | None, brief: Brief) -> Design:
    """Raises InputError, or OutOfReachError if no mix reaches the target."""
    minimised = _objective(brief)
    target = _target(brief, basis_of(file, plant))
    goal = Goal(brief.materials.rates(minimised), target.mpa)
    stated = limits.read_limits(brief.limits)
    brief.exposure.check_air(brief.air_percent)
    _check_air(brief.air_percent, plant)
    space = Space(list(_all_limits(file, plant, brief, stated)))
    scorer = Scorer(file, plant, limits.age_of(stated, file.envelope))
    search, levels, others = _search(space, scorer, goal, minimised, brief.materials)
    # Neighbours take time to score, and change little for a smooth model.
    leaders = [p for p in map(search.best, [goal, *levels, *others.values()]) if p is not None]
    by_neighbourhood = scorer._replace(by_neighbourhood=True)
    kept = by_neighbourhood.lower_bounds(search.mixes[leaders]) / search.lower_mpa[leaders]
    if (kept < _LEAST_KEPT).any():
        scorer = by_neighbourhood
        search, levels, others = _search(space, scorer, goal, minimised, brief.materials)

    def described(positions: Mapping[str, int]) -> list[Mix]:
        mixes = search.mixes[list(positions.values())]
        return scorer.described(mixes, list(positions), brief.materials)

    best = search.best(goal)
    mix = None if best is None else search.mixes[best]
    found = {}
    if best is not None:
        found = {BEST[minimised]: best} | distinct_alternatives(search, best, others, goal.rates)
    trials, savings = ({}, []) if plant else _trials(search, space, goal, scorer, mix)
    design = Design(
        target=target,
        basis=basis_of(file, plant),
        age_days=scorer.age_days,
        minimised=minimised,
        materials=brief.materials,
        air_percent=brief.air_percent,
        mixes=described(found),
        trade_off=_trade_off(search, [*levels, goal], scorer, brief.materials, minimised),
        replacement=[] if mix is None else _replacement(mix, scorer, brief.materials),
        trial_batches=described(trials),
        limits=space.limits,
        notes=[
            *(plant.time_notes if plant else ()),
            *_exposure_notes(brief, target),
            *savings,
            *_cautions(file, brief, space, mix),
        ],
    )
    if best is None:
        highest = float(search.lower_mpa.max())
        batches = "stronger" if plant else "trial"
        error = OutOfReachError(notes.OUT_OF_REACH(goal.target_mpa, highest, batches))
        error.design = design
        raise error
    return design


def _objective(brief: Brief) -> str:
    possible = brief.materials.objectives
    if brief.minimise is None and len(possible) == 1:
        return possible[0]
    if brief.minimise not in OBJECTIVES:
        raise InputError(f"Say what to minimise: {' or '.join(OBJECTIVES)}.")
    if brief.minimise not in possible:
        needed = OBJECTIVES[brief.minimise].name
        raise InputError(f"To minimise {brief.minimise}, the materials need {needed}.")
    return brief.minimise


def _target(brief: Brief, basis: str) -> Target:
    if not brief.exposure.classes:
        return brief.target
    least = target_of(None, brief.exposure.least_class, basis, brief.shown_shape)
    return least if least.mpa > brief.target.mpa else brief.target


def _exposure_notes(brief: Brief, target: Target) -> Iterator[Note]:
    exposure = brief.exposure
    if target != brief.target:
        yield notes.TARGET_RAISED(target.strength_class)
    if exposure.classes:
        kept = tuple(exposure.limits(None))
        yield notes.ForExposure(tuple(exposure.classes), exposure.least_class, kept, exposure.needs)


def _check_air(percent: float, plant: Plant | None) -> None:
    if not 0 <= percent <= MOST_AIR:
        raise InputError(f"The air is {percent:g}%, and must be from 0 to {MOST_AIR:g}%.")
    if percent > MOST_TRAPPED_AIR and plant is None:
        raise InputError(
            f"Over {MOST_TRAPPED_AIR:g}% of air is entrained, and costs strength that the model "
            "does not see. Calibrate with batches that hold as much air, and design with those."
        )


def _all_limits(
    file: ModelFile, plant: Plant | None, brief: Brief, stated: Mapping[str, Interval]
) -> Iterator[Limit]:
    yield from limits.of_user(stated)
    yield from brief.exposure.limits(stated.get(limits.EQUIVALENT_WATER_CEMENT.name))
    materials = brief.materials
    for position in np.flatnonzero(~materials.is_listed):
        yield Limit(amount_of(MATERIALS[position]), True, 0, LimitOrigin.MATERIALS)
    litres_per_kg = dict(zip(MATERIALS, materials.litres_per_kg.tolist(), strict=True))
    solid = LITRES * (1 - brief.air_percent / 100)
    yield from between(
        Quantity("volume", "litres", litres_per_kg), (solid, solid), LimitOrigin.VOLUME
    )
    yield from limits.of_model(file.envelope)
    yield from limits.of_real_mixes(_real_mixes(file), mixes_of(plant) if plant else None)


def mixes_of(plant: Plant) -> Floats:
    """Its distinct mixes x MATERIALS."""
    columns = dict(zip(plant.file.envelope.names, plant.fit.features.T, strict=True))
    none = np.zeros(len(plant.fit.features))
    return np.unique(np.column_stack([columns.get(name, none) for name in MATERIALS]), axis=0)


def _real_mixes(file: ModelFile) -> RealMixes:
    """What can be placed does not depend on the model, so an older file borrows the summary."""
    real = file.metadata.real_mixes or open_model_file("rac").metadata.real_mixes
    assert real is not None
    return real


def _search(
    space: Space, scorer: Scorer, goal: Goal, minimised: str, materials: Materials
) -> tuple[Search, list[Goal], dict[str, Goal]]:
    """A finished search, with its goals for the trade-off and for the alternatives."""
    search = Search(space, scorer.lower_bounds)
    search.seed()
    if not search.lower_mpa.any():
        reasons = scorer.estimates(search.mixes[-1:]).at(0).notes
        raise InputError(notes.NothingInside(tuple(reasons)))
    strongest = goal._replace(target_mpa=_BEYOND_ANY_MPA)
    for populations, generations in _ROUNDS:
        search.evolve([*[goal] * populations, strongest], generations)

    weakest = search.lower_mpa[search.best(goal._replace(target_mpa=0))]
    targets = np.linspace(weakest, search.lower_mpa.max(), _TRADE_OFF_LEVELS)
    is_apart = np.abs(targets - goal.target_mpa) > (targets[1] - targets[0]) / 3
    is_apart[-1] = True
    levels = [goal._replace(target_mpa=t) for t in (0, *targets[1:][is_apart[1:]].tolist())]
    best = search.best(goal)
    others = {}
    if best is not None:
        others = alternative_goals(search.mixes[best], goal, minimised, materials, space)
    is_large = len(scorer.file.content) > _LARGE_BYTES
    first, second = _FURTHER_GENERATIONS_IF_LARGE if is_large else _FURTHER_GENERATIONS
    search.evolve([*levels, *others.values(), *others.values()], first)
    search.evolve([goal, goal, *levels, *others.values()], second)
    return search, levels, others


def _trade_off(
    search: Search, goals: list[Goal], scorer: Scorer, materials: Materials, minimised: str
) -> list[Mix]:
    """Of mixes whose lower bounds are printed alike, the one for the latest goal stays."""
    found = (position for position in map(search.best, goals) if position is not None)
    by_strength = {round(search.lower_mpa[position], 1): position for position in found}
    mixes = search.mixes[sorted(by_strength.values())]
    choices = [f"{BEST[minimised]} at its strength"] * len(mixes)
    described = scorer.described(mixes, choices, materials)
    return sorted(described, key=lambda mix: mix.estimate.lower_mpa)


def _replacement(mix: Floats, scorer: Scorer, materials: Materials) -> list[Mix]:
    """It needs the densities of both coarse aggregates."""
    if not materials.is_listed[np.isin(MATERIALS, COARSE)].all():
        return []
    mixes = replaced(mix, _REPLACEMENT_SHARES, materials)
    mixes = np.where(np.isin(MATERIALS, COARSE), mixes.round(1), mixes)
    return scorer.described(mixes, [f"{s:.0%} recycled" for s in _REPLACEMENT_SHARES], materials)


def _trials(
    search: Search, space: Space, goal: Goal, scorer: Scorer, best: Floats | None
) -> tuple[dict[str, int], list[Note]]:
    """The trial batches by name, and what they may save."""
    from pulsecrete.plants.design.trials import best_once_calibrated, trial_batches

    positions = trial_batches(search, goal, scorer)
    trials = {f"trial {number}": int(p) for number, p in enumerate(positions, start=1)}
    leaner = best_once_calibrated(search, space, goal, scorer, search.mixes[positions])
    if leaner is None:
        return trials, []
    binder = None if best is None else float(BINDER.of(best))
    return trials, [notes.CostOfNoBatches(binder, float(BINDER.of(leaner)))]


def _cautions(file: ModelFile, brief: Brief, space: Space, best: Floats | None) -> Iterator[Note]:
    if file.metadata.data.simulated:
        yield SIMULATED_MODEL()
    if file.metadata.real_mixes is None:
        yield notes.BORROWED_SUMMARY()
    seen = {entry.name for entry in file.metadata.inputs if entry.range[1] > 0}
    listed = np.array(MATERIALS)[brief.materials.is_listed].tolist()
    if unseen := tuple(name for name in listed if name not in seen):
        yield notes.UNSEEN_MATERIALS(unseen)
    if brief.air_percent > MOST_TRAPPED_AIR:
        yield notes.ENTRAINED_AIR(brief.air_percent)
    if space.loosened:
        yield notes.Loosened(tuple(space.loosened))
    touched = [] if best is None else space.touched_by(best)
    if edges := tuple(limit for limit in touched if limit.origin == LimitOrigin.REAL_MIXES):
        yield notes.AtTheEdge(edges)
    yield notes.NEEDS_A_TRIAL()
