"""Indirect shots at several spacings, whose slope gives a velocity that needs no zero offset."""

from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Flags, Floats
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.pulse import PATH, TIME, ZERO_OFFSET, Transmission, transmissions
from pulsecrete.core.tasks.pulse_rules import net_times

_LEAST_SPREAD_MM = 50  # closer spacings are one path measured twice, and give a wild slope
_STRAIGHTNESS = 0.05  # the furthest that a time may lie off the line, over the times' range


class Traverses(NamedTuple):
    """For each group of shots. `velocity` is NaN where time does not grow with spacing."""

    is_traverse: Flags
    velocity: Floats
    is_straight: Flags
    # Whether the line accounts for shots that look slow alone: they are late by an offset.
    explains_shots: Flags


def is_timed_indirect(shots: Readings) -> Flags:
    """Which shots may be part of a traverse."""
    is_timed = ~np.isnan(shots.column(PATH.name) + shots.column(TIME.name))
    return is_timed & (transmissions(shots) == Transmission.INDIRECT)


def fit_traverses(shots: Readings, groups: Groups, members: Flags) -> Traverses:
    """The line of time on spacing through each group's member shots."""
    if not members.any():
        none = np.zeros(groups.count, dtype=bool)
        return Traverses(none, np.full(groups.count, np.nan), none, none)
    path = only(members, shots.column(PATH.name))
    time = only(members, net_times(shots))
    is_traverse = groups.span(path) >= _LEAST_SPREAD_MM
    centred = path - groups.to_rows(groups.mean(path))
    with np.errstate(all="ignore"):
        slope = groups.mean(centred * time) / groups.mean(centred**2)
        offset = groups.mean(time) - slope * groups.mean(path)
        misfit = np.abs(time - groups.to_rows(offset) - groups.to_rows(slope) * path)
        velocity = only(is_traverse & (slope > 0), 1000 / slope)
    is_straight = groups.highest(misfit) <= _STRAIGHTNESS * groups.span(time)
    explains_shots = ~np.isnan(velocity) & is_straight & ZERO_OFFSET.allows(offset)
    return Traverses(is_traverse, velocity, is_straight, explains_shots)
