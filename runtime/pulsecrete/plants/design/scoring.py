"""Mixes on their way through a model and its plant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.coverage import apply_sites
from pulsecrete.core.arrays import Floats
from pulsecrete.core.columns import AGE
from pulsecrete.core.estimates import EXTRAPOLATED, STATUSES, Estimates, screen
from pulsecrete.core.modelfile.envelope import INSIDE
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.readings import Readings
from pulsecrete.plants.design.materials import OBJECTIVES, Materials
from pulsecrete.plants.design.quantities import MATERIALS, RECYCLED_SHARE, WATER_BINDER
from pulsecrete.plants.design.result import Mix
from pulsecrete.plants.plant import Plant

_BATCHING_TOLERANCE = 0.03  # of each amount
_PAIRS = 7  # of opposite neighbours
_MOST_ABOVE_NEIGHBOURS = 1.02  # a smooth model's curvature stays within this


class Scorer(NamedTuple):
    file: ModelFile
    plant: Plant | None
    age_days: float
    by_neighbourhood: bool = False

    def columns(self, mixes: Floats) -> dict[str, Floats]:
        """The model's inputs."""
        given = dict(zip(MATERIALS, mixes.T, strict=True))
        given[AGE] = np.full(len(mixes), self.age_days)
        return {name: given[name] for name in self.file.envelope.names}

    def estimates(self, mixes: Floats) -> Estimates:
        readings = Readings(len(mixes))
        readings.numbers = self.columns(mixes)
        features = self.features(mixes)
        estimates = screen(self.file, readings, features)
        if self.plant:
            apply_sites([self.plant], readings, features, estimates)
        return estimates

    def lower_bounds(self, mixes: Floats) -> Floats:
        """Zero for a mix that is extrapolated or refused."""
        found = self._quick_estimates(mixes)
        own = np.where(found.scored & (found.status != EXTRAPOLATED), found.lower_mpa, 0)
        if not self.by_neighbourhood:
            return own
        return np.fmin(own, _MOST_ABOVE_NEIGHBOURS * self._of_neighbours(mixes, own))

    def _of_neighbours(self, mixes: Floats, own: Floats) -> Floats:
        """The typical lower bound as batched. Deep trees have narrow peaks, which are noise.

        A slope cancels in the mean of two opposite neighbours, and a peak does not.
        """
        errors = np.random.default_rng(0).uniform(-1, 1, (_PAIRS, len(MATERIALS)))
        errors *= _BATCHING_TOLERANCE
        neighbours = mixes[:, None, None] * (1 + np.stack([errors, -errors], axis=1))
        lower = self._quick_estimates(neighbours.reshape(-1, len(MATERIALS))).lower_mpa
        pairs = lower.reshape(-1, _PAIRS, 2).mean(axis=2)
        return np.nanmedian(np.column_stack([own, pairs]), axis=1)

    def _quick_estimates(self, mixes: Floats) -> Estimates:
        return self._calibrated(self.plant, mixes) if self.plant else self.estimates(mixes)

    def features(self, mixes: Floats) -> Floats:
        return np.column_stack(list(self.columns(mixes).values()))

    def _calibrated(self, plant: Plant, mixes: Floats) -> Estimates:
        """As `estimates`, but in half the time: the model does not screen the mixes first."""
        features = self.features(mixes)
        levels = self.file.envelope.status(features)
        strength, lower, upper = np.full((3, len(mixes)), np.nan)
        estimates = Estimates(strength, lower, upper, STATUSES[levels], np.zeros_like(levels))
        plant.apply(features, estimates, np.flatnonzero(levels == INSIDE))
        return estimates

    def described(self, mixes: Floats, choices: Sequence[str], materials: Materials) -> list[Mix]:
        if not len(mixes):
            return []
        columns, estimates = self.columns(mixes), self.estimates(mixes)
        totals = [materials.total(objective, mixes) for objective in OBJECTIVES]
        figures = np.column_stack([*totals, WATER_BINDER.of(mixes), RECYCLED_SHARE.of(mixes)])
        described = []
        for row, choice in enumerate(choices):
            inputs = {name: float(values[row]) for name, values in columns.items()}
            cost, co2_kg, ratio, share = figures[row].tolist()
            described.append(Mix(inputs, estimates.at(row), cost, co2_kg, ratio, share, choice))
        return described
