"""The choices that a plant really has beside the best mix, each as a goal of its own."""

from collections.abc import Iterator

import numpy as np

from pulsecrete.core.arrays import Floats
from pulsecrete.core.tasks.ingredients import ADDITIONS, SUPERPLASTICIZER
from pulsecrete.plants.design.limits import Limit, LimitOrigin
from pulsecrete.plants.design.materials import OBJECTIVES, Materials
from pulsecrete.plants.design.quantities import (
    MATERIALS,
    RECYCLED_SHARE,
    SAND_SHARE,
    Quantity,
    amount_of,
)
from pulsecrete.plants.design.search import Goal, Search
from pulsecrete.plants.design.space import Space

BEST = {"cost": "lowest cost", "co2": "lowest CO2"}
_MOST_ALTERNATIVES = 4
_MORE_WATER_KG = 10
_OTHER_SAND_SHARE = 0.08
_OTHER_RECYCLED_SHARE = 0.2
# Two mixes differ if any amount does by this much, in kg/m3.
_NOTICEABLE = dict.fromkeys(MATERIALS, 10.0) | {"water": 5.0, "superplasticizer": 0.5}
_NOTICEABLE |= dict.fromkeys(("nca", "rca", "nfa", "rfa"), 50.0)


def alternative_goals(
    best: Floats, goal: Goal, minimised: str, materials: Materials, space: Space
) -> dict[str, Goal]:
    """By what sets each apart, the most telling first."""
    goals = {}
    for other in OBJECTIVES:
        rates = materials.per_kg(other)[materials.is_listed]
        if other != minimised and rates.any() and not np.isnan(rates).any():
            goals[BEST[other]] = goal._replace(rates=materials.rates(other))
    corners = space.mixes(space.body.corners)
    for choice, limit in _other_limits(best, corners):
        normal, bound = limit.plane()
        if (corners @ normal).min() <= bound + 1e-9:
            goals[choice] = goal._replace(limit=limit)
    return dict(list(goals.items())[: _MOST_ALTERNATIVES + 1])  # one may well repeat another


def distinct_alternatives(
    search: Search, best: int, goals: dict[str, Goal], rates: Floats
) -> dict[str, int]:
    """The best mix for each goal that is met, unless it is much like one before. Cheapest first."""
    noticeable = np.array([_NOTICEABLE[name] for name in MATERIALS])
    found: dict[str, int] = {}
    for choice, goal in goals.items():
        position = search.best(goal)
        if position is None or len(found) == _MOST_ALTERNATIVES:
            continue
        if search.mixes[position] @ rates < search.mixes[best] @ rates:  # but with a higher penalty
            continue
        differences = np.abs(search.mixes[[best, *found.values()]] - search.mixes[position])
        if (differences >= noticeable).any(axis=1).all():
            found[choice] = position
    return dict(sorted(found.items(), key=lambda item: search.mixes[item[1]] @ rates))


def _other_limits(best: Floats, corners: Floats) -> Iterator[tuple[str, Limit]]:
    def without(material: str, label: str) -> Iterator[tuple[str, Limit]]:
        if amount_of(material).of(best) > 0:
            yield f"no {label}", _at_most(amount_of(material), 0)

    for addition in ADDITIONS:
        yield from without(addition.name, addition.name.replace("_", " "))
    water = amount_of("water")
    yield "more water", _at_least(water, water.of(best) + _MORE_WATER_KG)
    most_recycled = np.nanmax(RECYCLED_SHARE.of(corners))
    if RECYCLED_SHARE.of(best) + _OTHER_RECYCLED_SHARE < most_recycled:
        least = most_recycled if most_recycled == 1 else most_recycled - 0.01
        yield "most recycled", _at_least(RECYCLED_SHARE, least)
    else:
        yield from without("rca", "recycled aggregate")
    yield from without("rfa", "recycled sand")
    yield from without(SUPERPLASTICIZER.name, SUPERPLASTICIZER.label)
    sand = SAND_SHARE.of(best)
    yield "less sand", _at_most(SAND_SHARE, sand - _OTHER_SAND_SHARE)
    yield "more sand", _at_least(SAND_SHARE, sand + _OTHER_SAND_SHARE)


def _at_least(quantity: Quantity, value: float | Floats) -> Limit:
    return Limit(quantity, False, float(value), LimitOrigin.USER)


def _at_most(quantity: Quantity, value: float | Floats) -> Limit:
    return Limit(quantity, True, float(value), LimitOrigin.USER)
