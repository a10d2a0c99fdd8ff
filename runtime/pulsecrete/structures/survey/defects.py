"""Find the places that are far slower than the rest of their region, or than its cores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.notes import RowNotes
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.core.tasks.pulse_rules import USUAL_VELOCITY
from pulsecrete.standards.elasticity import shear_velocity_ratio
from pulsecrete.structures.survey.cores import Core, lowest_reading, readings_of
from pulsecrete.structures.survey.notes import FAR_SLOWER, SHEAR_ARRIVAL

# A place is far slower if it is under both, and a gap parts it from the other places.
FAR_SLOWER_M_S, FAR_SLOWER_SHARE = 3000, 0.8
FAR_SLOWER_GAP = 0.08  # of the usual velocity, as is the share
_FEWEST_TO_COMPARE = 4
_SHEAR_WINDOW = 0.07


class Velocities(NamedTuple):
    """What the comparison needs of each of a region's values."""

    m_s: Floats
    transmission: Ints
    is_stray: Flags


@dataclass
class DefectSearch:
    """Its flags have an entry for each of the `judged` values."""

    judged: Velocities
    rest: Velocities | None  # the region's other values, which only serve for comparison
    cores: Sequence[Core]  # those with a velocity

    @cached_property
    def slowest_cores(self) -> Floats:
        """The slowest cored place's velocity, by transmission. With no core, the slowest of all."""
        by_kind = ([c for c in self.cores if c.transmission == kind] for kind in Transmission)
        slowest = np.array([lowest_reading(cores, PULSE_TEST) for cores in by_kind])
        return np.where(np.isnan(slowest), np.nanmin(slowest, initial=np.inf), slowest)

    @cached_property
    def is_slow_and_uncored(self) -> Flags:
        """Of poor quality, and slower than every cored place."""
        as_slow_as_cores = (1 - PULSE_TEST.repeatability) * self.slowest_cores
        limits = np.minimum(FAR_SLOWER_M_S, as_slow_as_cores)
        return self.judged.m_s < limits[self.judged.transmission]

    @cached_property
    def is_far_slower(self) -> Flags:
        share = self.judged.m_s / self._usual_velocity
        is_slow = self.is_slow_and_uncored & (share < FAR_SLOWER_SHARE)
        for kind in np.unique(self.judged.transmission[is_slow]):
            # An old structure's velocities tail off without a break, and that tail is no defect.
            shares = self._all.m_s[self._all.transmission == kind] / self._usual_velocity
            is_slow &= (self.judged.transmission != kind) | (share <= _highest_below_gap(shares))
        return is_slow

    @property
    def may_be_far_slower(self) -> Flags:
        """As `is_far_slower`, by upper quartiles for medians, and with no need of a gap."""
        if not self.is_slow_and_uncored.any():
            return self.is_slow_and_uncored
        quartiles = [np.quantile(own, 0.75) for own in self._own_by_kind if len(own)]
        usual = np.nanmax([self._usual_velocity, *quartiles, 0])
        return self.is_slow_and_uncored & (self.judged.m_s < FAR_SLOWER_SHARE * usual)

    def cautions(self, too_slow: Flags) -> RowNotes:
        """A value that is `too_slow` has its caution already. A shear arrival is never rescaled."""
        found: RowNotes = {}
        for row in np.flatnonzero(self.is_far_slower & ~too_slow).tolist():
            found[row] = [FAR_SLOWER(float(self.judged.m_s[row] / self._usual_velocity))]
        share = self.judged.m_s / self._medians[self.judged.transmission]
        for row in np.flatnonzero(np.abs(share - shear_velocity_ratio()) <= _SHEAR_WINDOW).tolist():
            found.setdefault(row, []).append(SHEAR_ARRIVAL(float(share[row])))
        return found

    @cached_property
    def _all(self) -> Velocities:
        if self.rest is None:
            return self.judged
        return Velocities._make(map(np.concatenate, zip(self.judged, self.rest, strict=True)))

    @property
    def _own_by_kind(self) -> list[Floats]:
        velocity, transmission, is_stray = self._all
        is_own = ~is_stray & ~np.isnan(velocity)
        return [velocity[is_own & (transmission == kind)] for kind in Transmission]

    @cached_property
    def _medians(self) -> Floats:
        """By transmission, and NaN where there are too few places."""
        by_kind = self._own_by_kind
        return np.array([np.median(v) if len(v) >= _FEWEST_TO_COMPARE else np.nan for v in by_kind])

    @cached_property
    def _usual_velocity(self) -> float:
        """The highest median of the places or the cores, as most places may be defective."""
        of_cores = np.median(readings_of(self.cores, PULSE_TEST)) if self.cores else np.nan
        return float(np.fmax.reduce([*self._medians, of_cores]))


def may_stand_out(velocity: float) -> bool:
    """Whether a place can be far slower, or a shear arrival, in any region."""
    fastest_shear = (shear_velocity_ratio() + _SHEAR_WINDOW) * USUAL_VELOCITY[1]
    return velocity <= max(FAR_SLOWER_M_S, fastest_shear)


def _highest_below_gap(shares: Floats) -> float:
    """The highest share under 1 that lies a whole gap below the next, or else 0."""
    ordered = np.append(np.sort(shares[shares < 1]), 1)
    return float(ordered[:-1][np.diff(ordered) >= FAR_SLOWER_GAP].max(initial=0))
