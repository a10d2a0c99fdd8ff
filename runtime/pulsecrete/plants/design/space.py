"""The mixes that keep to all limits."""

from collections.abc import Sequence

import numpy as np

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.errors import InputError
from pulsecrete.core.tasks.ingredients import ADDITIONS, AGGREGATES, SUPERPLASTICIZER
from pulsecrete.plants.design.limits import Limit, LimitOrigin
from pulsecrete.plants.design.notes import LimitsConflict
from pulsecrete.plants.design.polytope import EmptyError, Planes, Polytope
from pulsecrete.plants.design.quantities import MATERIALS, SAND_SHARE, vector

_STEP_KG = 0.1  # to which amounts are given
_EXACT_DECIMALS = 4  # for a fixed amount, and where the limits leave no room to round
_LOOSENING_STEPS = 20
_TOUCHING_KG = 0.3
_SAND_PENALTY, _TRACE_PENALTY = 0.003, 0.001
_TRACE_LIMITS = vector(  # in kg/m3
    {column.name: 30 for column in AGGREGATES}
    | {column.name: 8 for column in ADDITIONS}
    | {SUPERPLASTICIZER.name: 0.3}
)


class Space:
    """Raises InputError, which names the limits that cannot all hold.

    A limit of real mixes that stands against the others gives way as far as it must and may.
    """

    def __init__(self, limits: Sequence[Limit]) -> None:
        _refuse_own_conflicts(limits)
        self.limits = _reconciled(limits)
        self.loosened = [usual for usual in limits if usual not in self.limits]
        self._planes = _planes_of(self.limits)
        exact = Polytope(self._planes)
        try:
            self.body = Polytope(_with_room_to_round(self._planes, exact))
            self._scales = np.where(exact.varies, 1 / _STEP_KG, 10.0**_EXACT_DECIMALS)
        except EmptyError:
            self.body, self._scales = exact, np.full(len(MATERIALS), 10.0**_EXACT_DECIMALS)
        self._is_equality = exact.is_equality
        is_most_water = self._planes.normals[:, MATERIALS.index("water")] > 0
        is_ratio = self._planes.bounds == 0
        fixed = exact.is_equality & is_most_water & is_ratio
        self._most_water = Planes(self._planes.normals[fixed], self._planes.bounds[fixed])
        of_real_mixes = [limit for limit in limits if limit.origin == LimitOrigin.REAL_MIXES]
        sand = [limit.value for limit in of_real_mixes if limit.quantity == SAND_SHARE] or [0, 1]
        self._usual_sand = np.mean(sand), max(np.ptp(sand) / 2, 0.01)

    def mixes(self, points: Floats) -> Floats:
        """The body's points, as amounts that can be weighed."""
        return np.abs(np.round(self.body.outer(points) * self._scales)) / self._scales

    def is_too_wet(self, mixes: Floats) -> Flags:
        """A fixed ratio leaves no room to round, and a water ratio may then only fall short."""
        least_slack = self._most_water.slack(mixes).min(axis=1, initial=0)
        return least_slack < -(10.0**-_EXACT_DECIMALS)

    def penalty(self, mixes: Floats) -> Floats:
        """A small share of a mix's cost, which breaks near ties.

        Models hardly see the sand share, so the least saving would drive it to an extreme.
        And nobody weighs out a few kilograms of an aggregate.
        """
        middle, reach = self._usual_sand
        off_centre = np.fmin(((SAND_SHARE.of(mixes) - middle) / reach) ** 2, 1)
        has_traces = trace_amounts(mixes) @ np.ones(len(MATERIALS)) > 0  # quicker than `any`
        return _SAND_PENALTY * off_centre + _TRACE_PENALTY * has_traces

    def touched_by(self, mix: Floats) -> list[Limit]:
        """The inequality limits that are active at the mix."""
        touches = (self._planes.slack(mix) < _TOUCHING_KG) & ~self._is_equality
        return [limit for limit, touch in zip(self.limits, touches, strict=False) if touch]


def trace_amounts(mixes: Floats) -> Floats:
    """The amounts that are too small to be worth weighing, and zero for the others."""
    return mixes * (mixes < _TRACE_LIMITS)


def _planes_of(limits: Sequence[Limit]) -> Planes:
    """A plane for each limit, and then those that keep each amount from being negative."""
    normals, bounds = zip(*(limit.plane() for limit in limits), strict=True)
    all_normals = np.vstack([normals, -np.eye(len(MATERIALS))])
    lengths = np.linalg.norm(all_normals, axis=1)
    all_bounds = np.concatenate([bounds, np.zeros(len(MATERIALS))])
    return Planes(all_normals / lengths[:, None], all_bounds / lengths)


def _conflict(limits: Sequence[Limit]) -> list[int]:
    return [plane for plane in _planes_of(limits).conflict() if plane < len(limits)]


def _refuse_own_conflicts(limits: Sequence[Limit]) -> None:
    """Where the user's limits contradict each other, that is the cause to name."""
    for left_out in ((LimitOrigin.MODEL, LimitOrigin.REAL_MIXES), (LimitOrigin.REAL_MIXES,)):
        own = [limit for limit in limits if limit.origin not in left_out]
        if conflict := _conflict(own):
            raise InputError(LimitsConflict(tuple(own[position] for position in conflict)))


def _reconciled(usual: Sequence[Limit]) -> list[Limit]:
    limits, steps = list(usual), [0] * len(usual)
    while conflict := _conflict(limits):
        yielding = [p for p in conflict if limits[p].widest not in (None, limits[p].value)]
        if not yielding:
            raise InputError(LimitsConflict(tuple(limits[position] for position in conflict)))
        for position in yielding:
            steps[position] += 1
            limit = usual[position]
            values = np.linspace(limit.value, limit.widest or 0, _LOOSENING_STEPS + 1)
            limits[position] = limit._replace(value=float(values[steps[position]]))
    return limits


def _with_room_to_round(planes: Planes, exact: Polytope) -> Planes:
    """The planes, each moved in by as much as rounding could carry a mix across it."""
    weights = np.abs(planes.normals) * exact.varies
    margins = weights.sum(axis=1) * _STEP_KG / 2
    # A limit on one amount need only move to the next step, so that none stays none.
    on_a_step = np.where(exact.varies, 0, exact.outer(exact.corners[0]))
    for plane in np.flatnonzero(np.count_nonzero(weights, axis=1) == 1):
        step = weights[plane].max() * _STEP_KG
        room = planes.slack(on_a_step)[plane]
        margins[plane] = max(room - np.floor(room / step + 1e-6) * step, 0)
    return Planes(planes.normals, planes.bounds - np.where(exact.is_equality, 0, margins))
