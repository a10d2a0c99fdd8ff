"""The trial batches that would teach a plant the most, and what they may save."""

import numpy as np

from pulsecrete.calibration.suggesting import choose_rows
from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.core.columns import MEASURED, Interval, shape_of
from pulsecrete.plants.batch_sheets import batch_form, read_batches
from pulsecrete.plants.design.quantities import (
    RECYCLED_SAND_SHARE,
    RECYCLED_SHARE,
    SHARES_OF_BINDER,
)
from pulsecrete.plants.design.scoring import Scorer
from pulsecrete.plants.design.search import Goal, Search
from pulsecrete.plants.design.space import Space, trace_amounts
from pulsecrete.plants.plant import Plant

BATCHES = 3
_LEVELS = 4
_LEAST_SPAN = 0.8  # the weakest trial over the strongest, at most
_BLEND_STEPS = (
    (RECYCLED_SHARE, 0.5),
    (RECYCLED_SAND_SHARE, 0.5),
    *((share, 0.25) for share in SHARES_OF_BINDER),
)
_STRENGTH_STEP = 0.1  # of the logarithm
_NEAR_BEST = 0.04  # of the best mix's cost at the same strength
_RESCORED = 600
_GENERATIONS = 25


def trial_batches(search: Search, goal: Goal, scorer: Scorer) -> Ints:
    """Positions in the search, the weakest first.

    Once calibrated, a plant as strong as the model's will want a mix whose estimate is a little
    above the target, and a weak one the mix whose lower bound reaches it today. So the trials are
    chosen among the economical mixes between those two.
    """
    levels = np.linspace(*_span(search, goal, scorer), _LEVELS)
    economical = [_economical(search, goal._replace(target_mpa=level)) for level in levels]
    candidates = _far_apart(search, np.concatenate(economical[::-1]))
    features = scorer.features(search.mixes[candidates])
    rows = choose_rows(scorer.file, features, np.arange(len(features)), BATCHES, None)
    return candidates[rows][np.argsort(search.lower_mpa[candidates[rows]])]


def best_once_calibrated(
    search: Search, space: Space, goal: Goal, scorer: Scorer, batches: Floats
) -> Floats | None:
    """The best mix, had the batches been made and tested just as they are estimated."""
    results = scorer.columns(batches) | {MEASURED.name: scorer.estimates(batches).strength_mpa}
    # A model with no stated basis takes whichever is named, and converts nothing.
    shape = shape_of(scorer.file.metadata.data.basis) or "cylinder"
    sheet = batch_form(scorer.file.task).read_columns(results)
    plant = Plant(scorer.file, read_batches(sheet, shape))
    again = Search(space, scorer._replace(plant=plant).lower_bounds)
    again.add(search.points[:: max(len(search.points) // _RESCORED, 1)])
    again.evolve([goal], _GENERATIONS)
    best = again.best(goal)
    return None if best is None else again.mixes[best]


def _economical(search: Search, goal: Goal) -> Ints:
    """The best mix of each blend of binders and aggregates, where it is near the best of all."""
    costs = search.costs(goal)
    is_near = costs <= costs.min() + _NEAR_BEST * abs(costs.min())
    near = np.flatnonzero(is_near)
    if (is_tidy := ~trace_amounts(search.mixes[near]).any(axis=1)).any():
        near = near[is_tidy]
    near = near[np.argsort(costs[near], kind="stable")]
    firsts = np.unique(_blends(search.mixes[near]).round(), axis=0, return_index=True)[1]
    return near[np.sort(firsts)]


def _far_apart(search: Search, positions: Ints) -> Ints:
    """Enough for the trials, and then only those that differ by a step in strength or blend."""
    strengths = np.log(search.lower_mpa[positions]) / _STRENGTH_STEP
    traits = np.column_stack([strengths, _blends(search.mixes[positions])])
    distances = np.abs(traits[:, None] - traits).max(axis=2)
    kept = [0]
    while True:
        to_nearest = distances[kept].min(axis=0)
        if to_nearest.max() <= (0 if len(kept) < BATCHES else 1):
            return positions[kept]
        kept.append(int(to_nearest.argmax()))


def _blends(mixes: Floats) -> Floats:
    """Each mix's shares, in steps that a plant would call different."""
    return np.column_stack([np.nan_to_num(share.of(mixes)) / step for share, step in _BLEND_STEPS])


def _span(search: Search, goal: Goal, scorer: Scorer) -> Interval:
    """The lower bounds of the weakest and the strongest trial, within what the limits allow."""
    lowest = search.lower_mpa[search.costs(goal._replace(target_mpa=0)).argmin()]
    highest = search.lower_mpa.max()
    strongest = min(max(goal.target_mpa, lowest / _LEAST_SPAN), highest)
    anchor = search.costs(goal._replace(target_mpa=strongest)).argmin()
    estimate = scorer.estimates(search.mixes[[anchor]])
    weakest = goal.target_mpa * estimate.lower_mpa[0] / estimate.strength_mpa[0]
    return max(min(weakest, _LEAST_SPAN * strongest), lowest), strongest
