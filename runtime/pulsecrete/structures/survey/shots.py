"""How shots combine into a place's value."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import SPECIMEN
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.notes import Note, RowNotes
from pulsecrete.core.other_concrete import WEIGHT
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import pulse_rules
from pulsecrete.core.tasks.condition import CONDITION
from pulsecrete.core.tasks.hammer import AS_READ, HAMMER_ANGLE
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import (
    PATH,
    TIME,
    TRANSMISSION,
    VELOCITY,
    ZERO_OFFSET,
    Transmission,
    transmissions,
)
from pulsecrete.core.tasks.pulse_rules import is_too_slow, net_times
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.core.tasks.scope import LIMITS, TEMPERATURE_COLUMN
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.columns import DEFECT, REFUSED_REBOUND, REFUSED_SHOTS
from pulsecrete.structures.survey.rebound_shots import is_rebound_alone
from pulsecrete.structures.survey.visits import ambiguous_dates, group_visits, of_earlier_visits

_OF_ONE_SHOT = {c.name for c in (VELOCITY, PATH, TIME, ZERO_OFFSET, DEFECT, REFUSED_SHOTS)}
_LEAST_SPREAD_MM = 50  # closer spacings are one path measured twice, and give a wild slope
_STRAIGHTNESS = 0.05  # the furthest that a time may lie off the line, over the times' range


class Traverses(NamedTuple):
    """Indirect shots at several spacings, whose slope gives a velocity that needs no zero offset.

    For each group of shots. `velocity` is NaN where time does not grow with spacing.
    """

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


class Combined(NamedTuple):
    """What each group of shots comes to."""

    readings: Readings  # its inputs, with its one velocity and rebound number
    shots: Ints  # how many of its shots are behind that
    is_slope: Flags
    too_slow: Flags  # whether a shot, or the value, is too slow for sound concrete
    has_refused_shot: Flags
    counts: Flags  # for each shot, whether it is behind its group's value
    is_earlier: Flags  # for each shot, whether its group has a later visit

    @property
    def velocities(self) -> Floats:
        """Each group's velocity, or NaN where there is no usable one."""
        velocity = self.readings.column(VELOCITY.name)
        usable = VELOCITY.allows(velocity)
        usable[list(self.readings.faults)] = False
        return only(usable, velocity)

    @property
    def rebounds(self) -> Floats:
        """Each group's rebound number, or NaN where it has none or is refused."""
        return only(self.has_reading, self.readings.column(REBOUND.name))

    @property
    def has_reading(self) -> Flags:
        """Whether each group has a usable velocity, or else a rebound number and no pulse."""
        is_alone = is_rebound_alone(self.readings) & (self.shots > 0) & ~self.is_slope
        is_alone[list(self.readings.faults)] = False
        return is_alone | ~np.isnan(self.velocities)


def combine(shots: Readings, groups: Groups) -> Combined:
    """The median of each group's shots, or the slope of indirect ones at several spacings.

    A group's shots share a transmission. Those of its latest visit count, with any that state no
    date or age. Refused shots never count, and any shot can mark a possible defect. Rebound
    numbers that were read apart from any pulse have a latest visit of their own.
    """
    problems = shots.problems()
    readable = np.ones(shots.size, dtype=bool)
    readable[list(problems)] = False
    per_shot = shots.column(VELOCITY.name)
    possible = readable & VELOCITY.allows(per_shot)
    timed = readable & is_timed_indirect(shots)
    is_earlier, is_open = of_earlier_visits(shots, groups, possible | timed)

    traverses = fit_traverses(shots, groups, timed & ~is_earlier)
    on_traverse = timed & ~is_earlier & groups.to_rows(traverses.is_traverse)
    counts = np.where(groups.to_rows(traverses.is_traverse), on_traverse, possible & ~is_earlier)
    explained = _explained_by_a_line(shots, groups, timed)

    has_rebound = readable & REBOUND.allows(shots.column(REBOUND.name))
    hammered = has_rebound & is_rebound_alone(shots)
    gives_rebound = counts
    if hammered.any():
        candidates = hammered | (counts & has_rebound)
        is_superseded, is_rebound_open = of_earlier_visits(shots, groups, candidates)
        is_open |= is_rebound_open & groups.any(hammered)
        is_earlier = np.where(hammered, is_superseded, is_earlier)
        counts = counts | (hammered & ~is_superseded)
        gives_rebound = counts & ~is_superseded

    readings = _inputs(shots, groups, counts, gives_rebound)
    median = groups.median(only(counts, per_shot))
    velocity = np.where(traverses.is_traverse, traverses.velocity, median)
    has_value = groups.any(counts)
    # With no shot that counts, the last one's own velocity shows what was wrong.
    readings.numbers[VELOCITY.name] = np.where(has_value, velocity, groups.last(per_shot))
    for row, faults in sorted(problems.items()):
        if not has_value[group := int(groups.of_row[row])]:
            readings.faults[group] = faults
    for group in _where(is_open):
        readings.faults[group] = [ambiguous_dates(shots, groups.of_row == group)]

    slow_shot = groups.any(is_too_slow(per_shot) & ~explained)
    is_marked = groups.any(shots.column(DEFECT.name) == 1)
    is_refused = ~(possible | explained | hammered) | (shots.column(REFUSED_SHOTS.name) > 0)
    combined = Combined(
        readings,
        groups.total(counts),
        traverses.is_traverse,
        slow_shot | is_too_slow(velocity) | is_marked,
        groups.any(is_refused),
        counts,
        is_earlier,
    )
    _add_notes(combined, shots, groups, traverses, only(~explained, per_shot))
    return combined


def take_slopes(shots: Readings, shot_place: Ints) -> None:
    """Give each shot of a traverse the traverse's velocity and cautions, in place."""
    timed = is_timed_indirect(shots)
    timed[list(shots.problems())] = False
    rows = np.flatnonzero(timed)
    if len(rows) < 2:
        return
    members = shots.take(rows)
    visits = group_visits(members, shot_place[rows])
    values = combine(members, visits)
    slopes = values.readings.column(VELOCITY.name)
    velocity = shots.numbers[VELOCITY.name] = shots.column(VELOCITY.name).copy()
    for row, visit in zip(rows.tolist(), visits.of_row.tolist(), strict=True):
        if visit in values.readings.faults and values.is_slope[visit]:
            shots.faults[row] = list(values.readings.faults[visit])
        elif values.is_slope[visit]:
            velocity[row] = slopes[visit]
            source = notes.FROM_TRAVERSE(int(values.shots[visit]), float(slopes[visit]))
            shots.cautions[row] = [source, *values.readings.cautions.get(visit, ())]


def _explained_by_a_line(shots: Readings, groups: Groups, timed: Flags) -> Flags:
    """Which shots lie on a straight traverse, of whichever visit."""
    if not timed.any():
        return timed
    visits = group_visits(shots, groups.of_row)
    return timed & visits.to_rows(fit_traverses(shots, visits, timed).explains_shots)


def _inputs(shots: Readings, groups: Groups, counts: Flags, gives_rebound: Flags) -> Readings:
    """Each input but the velocity, as the last shot that has it gave it."""
    has_no_value = ~groups.to_rows(groups.any(counts))
    giving, gives_rebound = counts | has_no_value, gives_rebound | has_no_value
    readings = Readings(groups.count)
    for name, values in shots.numbers.items():
        if name == REBOUND.name:
            readings.numbers[name] = groups.median(only(gives_rebound, values))
        elif name == TRANSMISSION.name:
            readings.numbers[name] = groups.last(only(giving & ~is_rebound_alone(shots), values))
        elif name in (CONDITION.name, WEIGHT.name, REFUSED_REBOUND.name):  # no visit clears these
            readings.numbers[name] = groups.highest(values)
        elif name == TEMPERATURE_COLUMN:  # one shot of frozen or hot concrete sways the median
            given = only(giving, values)
            coldest, hottest = groups.lowest(given), groups.highest(given)
            readings.numbers[name] = np.where(coldest < LIMITS["temperature"][0], coldest, hottest)
        elif name not in _OF_ONE_SHOT:
            readings.numbers[name] = groups.last(only(giving, values))
    if AS_READ in shots.numbers:
        readings.numbers |= _rebound_as_read(shots, groups, gives_rebound)
    if specimens := shots.texts.get(SPECIMEN.name):
        readings.texts[SPECIMEN.name] = [specimens[row] for row in groups.last_row(giving)]
    return readings


def _rebound_as_read(shots: Readings, groups: Groups, giving: Flags) -> dict[str, Floats]:
    """A group has a number as read, and an angle, only if its numbers all state the same angle."""
    used = giving & ~np.isnan(shots.column(REBOUND.name))
    angle = only(used, shots.column(HAMMER_ANGLE.name))
    is_shared = (groups.span(angle) == 0) & ~groups.any(used & np.isnan(angle))
    return {
        AS_READ: only(is_shared, groups.median(only(used, shots.column(AS_READ)))),
        HAMMER_ANGLE.name: only(is_shared, groups.last(angle)),
    }


def _add_notes(
    combined: Combined, shots: Readings, groups: Groups, traverses: Traverses, per_shot: Floats
) -> None:
    readings = combined.readings
    velocity = readings.column(VELOCITY.name)
    pulse_rules.caution_on_velocity(readings)
    for group, cautions in _shots_cautions(combined, shots, groups).items():
        readings.cautions[group] += cautions

    slowest = groups.lowest(only(is_too_slow(per_shot), per_shot))
    for group in _where(~np.isnan(slowest) & ~is_too_slow(velocity)):
        readings.cautions[group].append(notes.SLOW_SHOT(float(slowest[group])))
    for group in _where(traverses.is_traverse & np.isnan(velocity)):
        readings.faults[group] = [notes.TIME_DOES_NOT_GROW()]
    for group in _where(~np.isnan(traverses.velocity) & ~traverses.is_straight):
        readings.cautions[group].append(notes.NO_STRAIGHT_LINE())

    repeated = only(combined.counts & ~groups.to_rows(traverses.is_traverse), per_shot)
    low, high = groups.lowest(repeated), groups.highest(repeated)
    for group in _where(high - low > PULSE_TEST.repeatability * velocity):
        readings.cautions[group].append(notes.SHOTS_SCATTER(float(low[group]), float(high[group])))
    left_out = groups.total(~combined.counts)
    for group in _where((left_out > 0) & (combined.shots > 0)):
        readings.cautions[group].append(notes.SHOTS_LEFT_OUT(int(left_out[group])))


def _shots_cautions(combined: Combined, shots: Readings, groups: Groups) -> RowNotes:
    """One caution of each kind that also holds for the group's value."""
    by_kind: dict[int, dict[str, Note]] = defaultdict(dict)
    for row, cautions in shots.cautions.items():
        group = int(groups.of_row[row])
        judged_anew = {pulse_rules.TOO_SLOW.code, pulse_rules.TOO_FAST.code}
        if combined.is_slope[group]:
            judged_anew.add(pulse_rules.SHORT_PATH.code)
        if combined.counts[row]:
            by_kind[group] |= {c.code: c for c in cautions if c.code not in judged_anew}
    return {group: list(kinds.values()) for group, kinds in by_kind.items() if kinds}


def _where(flags: Flags) -> list[int]:
    return np.flatnonzero(flags).tolist()
