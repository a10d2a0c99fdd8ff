"""The points x with normals @ x <= bounds: whether there are any, and how to move among them."""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Flags, Floats

# Every coordinate also lies between zero and this, which gives the simplex method its start.
_LARGEST = 1e4
_TOLERANCE = 1e-7
_MOST_PIVOTS = 500
_RANDOM_CORNERS = 48


class EmptyError(Exception):
    """No point is inside, as `planes` alone show."""

    def __init__(self, planes: list[int]) -> None:
        super().__init__(planes)
        self.planes = planes


class Planes(NamedTuple):
    """Each normal has length one, so that a slack is a distance."""

    normals: Floats
    bounds: Floats

    def slack(self, points: Floats) -> Floats:
        return self.bounds - points @ self.normals.T

    def conflict(self) -> list[int]:
        """Planes that cannot all hold, though they could without any one. Empty if all can hold."""
        needed = self._conflict_among(list(range(len(self.bounds))))
        for plane in needed.copy():
            needed = self._conflict_among([other for other in needed if other != plane]) or needed
        return needed

    def _conflict_among(self, planes: list[int]) -> list[int]:
        any_direction = np.sqrt(np.arange(2.0, 2 + self.normals.shape[1]))
        try:
            Planes(self.normals[planes], self.bounds[planes]).lowest(any_direction[None])
        except EmptyError as empty:
            return [planes[position] for position in empty.planes]
        return []

    def lowest(self, directions: Floats) -> Floats:
        """For each direction, the corner that lies lowest in it, by the dual simplex method.

        Directions must be in general position: ties could make the method cycle.
        """
        size = directions.shape[1]
        normals = np.vstack([self.normals, -np.eye(size), np.eye(size)])
        bounds = np.concatenate([self.bounds, np.zeros(size), np.full(size, _LARGEST)])
        held = len(self.bounds) + np.arange(size) + size * (directions < 0)
        pulls, corners = np.abs(directions), np.empty(directions.shape)
        unfinished = np.arange(len(directions))
        for _ in range(_MOST_PIVOTS):
            inverse = np.linalg.inv(normals[held])
            corners[unfinished] = np.einsum("kij,kj->ki", inverse, bounds[held])
            excess = corners[unfinished] @ normals.T - bounds
            outside = excess.max(axis=1) > _TOLERANCE
            if not outside.any():
                return corners
            unfinished, held, pulls = unfinished[outside], held[outside], pulls[outside]
            entering = excess[outside].argmax(axis=1)
            parts = np.einsum("ki,kij->kj", normals[entering], inverse[outside])
            can_leave = parts > _TOLERANCE
            for stuck in np.flatnonzero(~can_leave.any(axis=1)):
                opposed = [entering[stuck], *held[stuck][parts[stuck] < -_TOLERANCE]]
                raise EmptyError(sorted(int(p) for p in opposed if p < len(self.bounds)))
            ratios = np.where(can_leave, pulls / np.maximum(parts, _TOLERANCE), np.inf)
            leaving = np.arange(len(held)), ratios.argmin(axis=1)
            pulls = pulls - ratios[leaving][:, None] * parts
            pulls[leaving], held[leaving] = ratios[leaving], entering
        raise ArithmeticError("the simplex method did not end")


class Polytope:
    """A body that is not empty, in coordinates of its own that leave out what cannot vary."""

    def __init__(self, planes: Planes) -> None:
        """Raises EmptyError."""
        random = np.random.default_rng(0)
        size = planes.normals.shape[1]
        spread = random.normal(size=(_RANDOM_CORNERS, size))
        directions = np.vstack([planes.normals, np.eye(size), -np.eye(size), spread])
        corners = planes.lowest(directions + random.normal(0, 1e-6, directions.shape))
        self._centre = corners.mean(axis=0)
        spans = np.ptp(corners, axis=0)
        self.varies: Flags = spans > 100 * _TOLERANCE
        # Planes that hold everywhere with no slack: a fixed value, or limits that only just meet.
        self.is_equality: Flags = planes.slack(corners).max(axis=0) < 100 * _TOLERANCE

        scales = np.where(self.varies, spans, 1)
        flat = np.vstack([planes.normals[self.is_equality] * scales, np.eye(size)[~self.varies]])
        _, sizes, axes = np.linalg.svd(np.vstack([flat, np.zeros(size)]))
        free_axes = axes[np.count_nonzero(sizes > _TOLERANCE) :]
        self._axes = free_axes * scales * self.varies
        self.corners: Floats = (corners - self._centre) / scales @ free_axes.T

        normals = planes.normals @ self._axes.T
        lengths = np.linalg.norm(normals, axis=1)
        walls = ~self.is_equality & (lengths > _TOLERANCE)
        room = planes.slack(self._centre)[walls] / lengths[walls]
        self._walls = Planes(normals[walls] / lengths[walls, None], room)

    @property
    def dimensions(self) -> int:
        return len(self._axes)

    def outer(self, points: Floats) -> Floats:
        """Points in the planes' coordinates."""
        return self._centre + points @ self._axes

    def step_for(self, changes: Floats) -> Floats:
        """The sum of the shortest steps that change each of the planes' coordinates by as much."""
        lengths = np.where(self.varies, (self._axes**2).sum(axis=0), np.inf)
        return changes / lengths @ self._axes.T

    def slide(self, points: Floats, steps: Floats) -> Floats:
        """Take a step from each point. One that meets a wall goes on along it.

        The best mixes lie on several walls at once, where a step that only stopped would be lost.
        """
        points, moving = points.copy(), np.arange(len(points))
        met = np.empty((len(points), 0, self.dimensions))  # the walls' normals, made orthonormal
        for _ in range(self.dimensions):
            speeds = steps @ self._walls.normals.T
            slack = np.maximum(self._walls.slack(points[moving]), 0) + _TOLERANCE**2
            overshoot = np.where(speeds > 1e-12, speeds, 0) / slack
            wall = overshoot.argmax(axis=1)
            taken = 1 / np.maximum(overshoot[np.arange(len(wall)), wall], 1)
            points[moving] += taken[:, None] * steps
            stopped = taken < 1
            if not stopped.any():
                break
            moving, met = moving[stopped], met[stopped]
            steps = (steps * (1 - taken[:, None]))[stopped]
            normal = self._walls.normals[wall[stopped]]
            normal = normal - np.einsum("kw,kwi->ki", np.einsum("kwi,ki->kw", met, normal), met)
            normal /= np.maximum(np.linalg.norm(normal, axis=1, keepdims=True), 1e-12)
            steps -= np.einsum("ki,ki->k", steps, normal)[:, None] * normal
            met = np.concatenate([met, normal[:, None]], axis=1)
        return points
