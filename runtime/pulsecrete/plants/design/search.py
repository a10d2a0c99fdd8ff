"""Search a space for the mixes that best meet several goals, by differential evolution.

A forest's estimate is piecewise constant, and a site's bound need not be monotone, so the
search asks only for the lower bounds of batches of mixes. It is seeded, so every run agrees.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Floats, Ints
from pulsecrete.plants.design.limits import Limit
from pulsecrete.plants.design.quantities import MATERIALS
from pulsecrete.plants.design.space import Space, trace_amounts

LowerBounds = Callable[[Floats], Floats]  # of mixes; zero for one that may not be offered

_FIRST_MIXES = 2400
_POPULATION = 32
_LEADERS = 5
_MUTATED, _ZEROED = 0.25, 0.3  # shares of the children
_OVERSHOOT = 2
_FAILING = 1e9  # above any cost
_KG_PER_MPA = 10  # weighs a broken limit against a shortfall


class Goal(NamedTuple):
    """The least of `rates` @ mix, with a lower bound that reaches the target."""

    rates: Floats
    target_mpa: float
    limit: Limit | None = None  # one more than the space has


class _Fitness:
    """Goals as arrays, with an axis for each one's population."""

    def __init__(self, goals: Sequence[Goal]) -> None:
        no_plane = np.zeros(len(MATERIALS)), 0.0
        planes = [goal.limit.plane() if goal.limit else no_plane for goal in goals]
        self._normals = np.array([normal for normal, _ in planes])[:, :, None]
        self._bounds = np.array([bound for _, bound in planes])[:, None]
        self._rates = np.array([goal.rates for goal in goals])[:, :, None]
        self._targets = np.array([goal.target_mpa for goal in goals])[:, None]

    def ranks(self, mixes: Floats, penalty: Floats, lower_mpa: Floats) -> Floats:
        """Lower is better. A mix that meets its goal beats any that does not."""
        excess = np.maximum((mixes @ self._normals)[..., 0] - self._bounds - 1e-9, 0)
        shortfall = np.maximum(self._targets - lower_mpa, 0) + (lower_mpa <= 0)
        failure = shortfall + excess / _KG_PER_MPA
        cost = (mixes @ self._rates)[..., 0]
        cost += np.abs(cost) * penalty
        return np.where(failure > 0, _FAILING * (1 + failure), cost)


class Search:
    """It keeps every mix that it scores, so that each goal gains from the work on the others."""

    def __init__(self, space: Space, lower_bounds: LowerBounds) -> None:
        self._space, self._lower_bounds = space, lower_bounds
        self._random = np.random.default_rng(0)
        self.points = np.empty((0, space.body.dimensions))
        self.mixes = np.empty((0, len(MATERIALS)))
        self.lower_mpa, self._penalty = np.empty(0), np.empty(0)

    def seed(self) -> None:
        """Score the vertices, and random mixes on the boundary and inside."""
        body, random = self._space.body, self._random
        blends = random.dirichlet(np.full(3, 0.7), _FIRST_MIXES)
        corners = body.corners[random.integers(len(body.corners), size=blends.shape)]
        points = np.einsum("kc,kci->ki", blends, corners)
        steps = random.normal(size=points.shape) * random.uniform(0, 0.4, (len(points), 1))
        self.add(np.vstack([body.corners, body.slide(points, steps)]))

    def add(self, points: Floats) -> None:
        """Score these points of the space's body."""
        mixes = self._space.mixes(points)
        self._keep([(points, mixes, self._score(mixes))])

    def best(self, goal: Goal) -> int | None:
        """The position of the best mix so far, if any meets the goal."""
        costs = self.costs(goal)
        return int(costs.argmin()) if costs.min() < np.inf else None

    def costs(self, goal: Goal) -> Floats:
        """What each mix so far counts for. Infinite for one that does not meet the goal."""
        ranks = self._ranks(_Fitness([goal]), slice(None))[0]
        return np.where(ranks < _FAILING, ranks, np.inf)

    def evolve(self, goals: Sequence[Goal], generations: int) -> None:
        """Breed a population for each goal. A goal that is listed again gets another."""
        if not self._space.body.dimensions:
            return
        fitness = _Fitness(goals)
        members = self._initial_members(fitness, len(goals))
        points = self.points[members]
        ranks = self._ranks(fitness, members)
        scored = []
        for generation in range(generations):
            children = self._children(points, ranks, generation / generations)
            mixes = self._space.mixes(children)
            penalty, lower = self._space.penalty(mixes), np.full(ranks.shape, np.inf)
            # The model takes most of the time, and most children would lose at any strength.
            may_win = fitness.ranks(mixes, penalty, lower) < ranks
            if not may_win.any():
                continue
            lower[may_win] = self._score(mixes[may_win])
            scored.append((children[may_win], mixes[may_win], lower[may_win]))
            found = fitness.ranks(mixes, penalty, lower)
            wins = may_win & (found <= ranks)
            points[wins], ranks[wins] = children[wins], found[wins]
        self._keep(scored)

    def _score(self, mixes: Floats) -> Floats:
        return np.where(self._space.is_too_wet(mixes), 0, self._lower_bounds(mixes))

    def _keep(self, scored: Sequence[tuple[Floats, Floats, Floats]]) -> None:
        parts = zip((self.points, self.mixes, self.lower_mpa), *scored, strict=True)
        self.points, self.mixes, self.lower_mpa = map(np.concatenate, parts)
        self._penalty = self._space.penalty(self.mixes)

    def _ranks(self, fitness: _Fitness, positions: Ints | slice) -> Floats:
        kept = self.mixes, self._penalty, self.lower_mpa
        return fitness.ranks(*(values[positions] for values in kept))

    def _initial_members(self, fitness: _Fitness, populations: int) -> Ints:
        """By tournament selection, with tournaments of many sizes to keep a population diverse."""
        sizes = np.geomspace(8, 512, _POPULATION).astype(int)
        entrants = self._random.integers(len(self.mixes), size=(populations, sizes.sum()))
        ranks = self._ranks(fitness, entrants)
        rows, ends = np.arange(populations), np.cumsum(sizes)
        winners = [
            entrants[rows, end - size + ranks[:, end - size : end].argmin(axis=1)]
            for size, end in zip(sizes, ends, strict=True)
        ]
        return np.column_stack(winners)

    def _children(self, points: Floats, ranks: Floats, progress: float) -> Floats:
        """Current-to-pbest mutation: a step towards a leader, plus a difference of two members."""
        random, own = self._random, np.arange(len(points))[:, None]
        leaders = ranks.argsort(axis=1)[own, random.integers(_LEADERS, size=ranks.shape)]
        first, second = points[own, random.integers(_POPULATION, size=(2, *ranks.shape))]
        to_leader, of_pair = random.uniform(0.3, 1.0, (2, *ranks.shape, 1))
        steps = to_leader * (points[own, leaders] - points) + of_pair * (first - second)
        # Differences within a facet never leave it, so some children get Gaussian noise.
        sizes = 0.3 * (1 - progress) * random.random(to_leader.shape) ** 3
        is_mutated = random.random(to_leader.shape) < _MUTATED
        steps += is_mutated * sizes * random.normal(size=points.shape)
        body = self._space.body
        # Differences shrink near a facet and never reach it, so trace amounts are pushed to zero.
        traces = trace_amounts(body.outer(points + steps).clip(0))
        steps -= (random.random(to_leader.shape) < _ZEROED) * body.step_for(_OVERSHOOT * traces)
        flat = (-1, body.dimensions)
        return body.slide(points.reshape(flat), steps.reshape(flat)).reshape(points.shape)
