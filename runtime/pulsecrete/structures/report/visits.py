"""When a region was read, and what changed at the places that were read again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pulsecrete.core.columns import AGE
from pulsecrete.core.notes import age_in_words
from pulsecrete.core.places import Place
from pulsecrete.core.tasks.pulse import VELOCITY
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets.reading.dates import DAY, date_in_words
from pulsecrete.structures.assessment.findings import Findings
from pulsecrete.structures.survey.shots import combine
from pulsecrete.structures.survey.visits import group_visits


class BeforeAndAfter(NamedTuple):
    """From one visit to the next. Both are NaN unless both visits gave a usable reading."""

    before: float
    after: float

    @classmethod
    def of(cls, before: float, after: float) -> "BeforeAndAfter":
        return cls(math.nan, math.nan) if math.isnan(before + after) else cls(before, after)

    @classmethod
    def of_means(cls, changes: Sequence["BeforeAndAfter"]) -> "BeforeAndAfter":
        known = [change for change in changes if change.is_known]
        return cls(*map(fmean, zip(*known, strict=True))) if known else cls(math.nan, math.nan)

    @property
    def is_known(self) -> bool:
        return not math.isnan(self.before)

    @property
    def percent(self) -> float:
        return 100 * (self.after / self.before - 1)


class PlaceChange(NamedTuple):
    place: Place
    velocity: BeforeAndAfter
    rebound: BeforeAndAfter


class VisitComparison(NamedTuple):
    """Of the places that were read on one visit, and next on another."""

    earlier: str
    later: str
    places: list[PlaceChange]

    @property
    def counted(self) -> list[PlaceChange]:
        return [each for each in self.places if not each.place.exclusion]

    @property
    def velocity(self) -> BeforeAndAfter:
        return BeforeAndAfter.of_means([each.velocity for each in self.counted])

    @property
    def rebound(self) -> BeforeAndAfter:
        return BeforeAndAfter.of_means([each.rebound for each in self.counted])

    @property
    def largest_fall(self) -> PlaceChange | None:
        """In velocity, which a mean would hide."""
        fallen = [each for each in self.counted if each.velocity.percent < 0]
        return min(fallen, key=lambda each: each.velocity.percent, default=None)


def survey_dates(regions: Sequence[Findings]) -> list[str]:
    """Each date that a shot has, the earliest first."""
    by_day = {}
    for findings in regions:
        shots = findings.survey.shots
        days, first = np.unique(shots.column(DAY)[findings.shots], return_index=True)
        for day, shot in zip(days.tolist(), findings.shots[first].tolist(), strict=True):
            if not math.isnan(day):
                by_day[day] = date_in_words(shots.row(shot))
    return [by_day[day] for day in sorted(by_day)]


def compare_visits(findings: Findings) -> list[VisitComparison]:
    """A survey that took several days has nothing to compare, unless a place was read again."""
    by_visits = defaultdict(list)
    for position, earlier, later in _successive_visits(findings):
        velocity, rebound = (
            BeforeAndAfter.of(earlier.get(name, math.nan), later.get(name, math.nan))
            for name in (VELOCITY.name, REBOUND.name)
        )
        if velocity.is_known or rebound.is_known:
            change = PlaceChange(findings.places[position], velocity, rebound)
            by_visits[visit_name(earlier), visit_name(later)].append(change)
    return [VisitComparison(*visits, places) for visits, places in by_visits.items()]


def visit_name(inputs: Mapping[str, float]) -> str:
    """Its date, or else the concrete's age."""
    by_age = f"an age of {age_in_words(inputs[AGE])}" if AGE in inputs else "an undated visit"
    return date_in_words(inputs) or by_age


def _successive_visits(
    findings: Findings,
) -> Iterator[tuple[int, dict[str, float], dict[str, float]]]:
    """A place's position, and its usable inputs on one visit and on its next."""
    survey = findings.survey
    if not survey.values.is_earlier[findings.shots].any():
        return
    shots = survey.shots.take(findings.shots)
    visits = group_visits(shots, findings.shot_positions)  # in order of place, and then of time
    values = combine(shots, visits).readings
    positions = visits.last(findings.shot_positions.astype(float)).astype(int).tolist()
    usable = (visit for visit in range(visits.count) if visit not in values.faults)
    for earlier, later in pairwise(usable):
        if positions[earlier] == positions[later]:
            yield positions[earlier], values.row(earlier), values.row(later)
