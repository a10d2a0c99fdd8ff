"""Search a space for the mixes that best meet several goals, by differential evolution.

A forest's estimate is a staircase, and a site's bound need not be monotone, so the search asks
for nothing but the lower bounds of batches of mixes. It is seeded, so every run agrees.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.plants.design.limits import Limit
from pulsecrete.plants.design.quantities import MATERIALS
from pulsecrete.plants.design.space import Space, crumbs_in

LowerBounds = Callable[[Floats], Floats]  # of mixes; zero for one that may not be offered

_FIRST_MIXES = 2400
_POPULATION = 32
_LEADERS = 5
_MUTATED, _SWEPT = 0.25, 0.3  # shares of the children
_OVERSHOOT = 2
_FAILING = 1e9  # above any cost
_KG_PER_MPA = 10  # weighs a broken limit against a shortfall


class Goal(NamedTuple):
    """The least of `rates` @ mix, with a lower bound that reaches the target."""

    rates: Floats
    target_mpa: float
    limit: Limit | None = None  # one more than the space has


class _Judge:
    """Goals as arrays, with an axis for the mixes that each judges."""

    def __init__(self, goals: Sequence[Goal]) -> None:
        no_plane = np.zeros(len(MATERIALS)), 0.0
        planes = [goal.limit.plane() if goal.limit else no_plane for goal in goals]
        self._normals = np.array([normal for normal, _ in planes])[:, :, None]
        self._bounds = np.array([bound for _, bound in planes])[:, None]
        self._rates = np.array([goal.rates for goal in goals])[:, :, None]
        self._targets = np.array([goal.target_mpa for goal in goals])[:, None]

    def ranks(self, mixes: Floats, awkwardness: Floats, lower_mpa: Floats) -> Floats:
        """Lower is better. A mix that meets its goal beats any that does not."""
        excess = np.maximum((mixes @ self._normals)[..., 0] - self._bounds - 1e-9, 0)
        shortfall = np.maximum(self._targets - lower_mpa, 0) + (lower_mpa <= 0)
        failure = shortfall + excess / _KG_PER_MPA
        cost = (mixes @ self._rates)[..., 0]
        cost += np.abs(cost) * awkwardness
        return np.where(failure > 0, _FAILING * (1 + failure), cost)


class Search:
    """It keeps every mix that it scores, so that each goal gains from the work on the others."""

    def __init__(self, space: Space, lower_bounds: LowerBounds) -> None:
        self._space, self._lower_bounds = space, lower_bounds
        self._random = np.random.default_rng(0)
        self.points = np.empty((0, space.body.dimensions))
        self.mixes = np.empty((0, len(MATERIALS)))
        self.lower_mpa, self._awkwardness = np.empty(0), np.empty(0)

    def scatter(self) -> None:
        """Score the corners, and mixes between them, on the walls and off them."""
        body, random = self._space.body, self._random
        blends = random.dirichlet(np.full(3, 0.7), _FIRST_MIXES)
        corners = body.corners[random.integers(len(body.corners), size=blends.shape)]
        points = np.einsum("kc,kci->ki", blends, corners)
        steps = random.normal(size=points.shape) * random.uniform(0, 0.4, (len(points), 1))
        self.add(np.vstack([body.corners, body.slide(points, steps)]))

    def add(self, points: Floats) -> None:
        """Score these points of the space's body."""
        mixes = self._space.mixes(points)
        self._keep([(points, mixes, self._lower_bounds(mixes))])

    def best(self, goal: Goal) -> int | None:
        """The position of the best mix so far, if any meets the goal."""
        costs = self.costs(goal)
        return int(costs.argmin()) if costs.min() < np.inf else None

    def costs(self, goal: Goal) -> Floats:
        """What each mix so far counts for. Infinite for one that does not meet the goal."""
        ranks = self._ranks(_Judge([goal]), slice(None))[0]
        return np.where(ranks < _FAILING, ranks, np.inf)

    def evolve(self, goals: Sequence[Goal], generations: int) -> None:
        """Breed a population for each goal. A goal that is listed again gets another."""
        if not self._space.body.dimensions:
            return
        judge = _Judge(goals)
        founders = self._founders(judge, len(goals))
        points = self.points[founders]
        ranks = self._ranks(judge, founders)
        scored = []
        for generation in range(generations):
            children = self._children(points, ranks, generation / generations)
            mixes = self._space.mixes(children)
            awkwardness, lower = self._space.awkwardness(mixes), np.full(ranks.shape, np.inf)
            # The model takes most of the time, and most children would lose however strong.
            may_win = judge.ranks(mixes, awkwardness, lower) < ranks
            if not may_win.any():
                continue
            lower[may_win] = self._lower_bounds(mixes[may_win])
            scored.append((children[may_win], mixes[may_win], lower[may_win]))
            found = judge.ranks(mixes, awkwardness, lower)
            wins = may_win & (found <= ranks)
            points[wins], ranks[wins] = children[wins], found[wins]
        self._keep(scored)

    def _keep(self, scored: Sequence[tuple[Floats, Floats, Floats]]) -> None:
        parts = zip((self.points, self.mixes, self.lower_mpa), *scored, strict=True)
        self.points, self.mixes, self.lower_mpa = map(np.concatenate, parts)
        self._awkwardness = self._space.awkwardness(self.mixes)

    def _ranks(self, judge: _Judge, positions: Ints | slice) -> Floats:
        kept = self.mixes, self._awkwardness, self.lower_mpa
        return judge.ranks(*(values[positions] for values in kept))

    def _founders(self, judge: _Judge, populations: int) -> Ints:
        """Each founder wins a tournament of its own, small or large, so that they differ."""
        sizes = np.geomspace(8, 512, _POPULATION).astype(int)
        entrants = self._random.integers(len(self.mixes), size=(populations, sizes.sum()))
        ranks = self._ranks(judge, entrants)
        rows, ends = np.arange(populations), np.cumsum(sizes)
        winners = [
            entrants[rows, end - size + ranks[:, end - size : end].argmin(axis=1)]
            for size, end in zip(sizes, ends, strict=True)
        ]
        return np.column_stack(winners)

    def _children(self, points: Floats, ranks: Floats, progress: float) -> Floats:
        """Each steps towards a leader of its population, and by the difference of two members."""
        random, own = self._random, np.arange(len(points))[:, None]
        leaders = ranks.argsort(axis=1)[own, random.integers(_LEADERS, size=ranks.shape)]
        first, second = points[own, random.integers(_POPULATION, size=(2, *ranks.shape))]
        pull, push = random.uniform(0.3, 1.0, (2, *ranks.shape, 1))
        steps = pull * (points[own, leaders] - points) + push * (first - second)
        # A population that has settled on a wall has no difference that leads off it.
        sizes = 0.3 * (1 - progress) * random.random(pull.shape) ** 3
        is_mutated = random.random(pull.shape) < _MUTATED
        steps += is_mutated * sizes * random.normal(size=points.shape)
        body = self._space.body
        # Differences shrink as a population nears a wall, so alone they would never reach it.
        crumbs = crumbs_in(body.outer(points + steps).clip(0))
        steps -= (random.random(pull.shape) < _SWEPT) * body.step_for(_OVERSHOOT * crumbs)
        flat = (-1, body.dimensions)
        return body.slide(points.reshape(flat), steps.reshape(flat)).reshape(points.shape)
