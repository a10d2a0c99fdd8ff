"""One concrete: which of its places count, and which are possible defects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pulsecrete.arrays import Flags, Floats, Ints
from pulsecrete.notes import Note, RowNotes
from pulsecrete.standards.elasticity import shear_velocity_ratio
from pulsecrete.standards.practice import Points
from pulsecrete.survey import notes
from pulsecrete.survey.cores import Core
from pulsecrete.survey.place_list import PlaceList
from pulsecrete.survey.places import Place, region_key
from pulsecrete.survey.survey import Survey
from pulsecrete.tasks.columns import MAX_AGGREGATE
from pulsecrete.tasks.pulse import VELOCITY, Transmission
from pulsecrete.tasks.pulse_rules import USUAL_VELOCITY, is_too_slow

# A place is far slower if it is under both, and a gap parts it from its fellows.
FAR_SLOWER_M_S, FAR_SLOWER_SHARE = 3000, 0.8
FAR_SLOWER_GAP = 0.08  # of the usual velocity, as is the share
_FEWEST_TO_COMPARE = 4
_SAME_READING = 0.03
_SHEAR_WINDOW = 0.07


@dataclass
class Region:
    """Each array has an entry for each value: a place, read in one way.

    A place that names no region may be this region's, so it is here too, as a stray.
    """

    name: str
    cores: Sequence[Core]
    places: PlaceList
    transmission: Ints
    velocity: Floats  # NaN where there is no usable one
    too_slow: Flags
    has_refused_shot: Flags
    is_stray: Flags
    max_aggregate_mm: float | None = None

    @staticmethod
    def rows_in(survey: Survey, name: str) -> Ints:
        """Which of the survey's values bear on a region."""
        return np.flatnonzero(survey.in_region(name) | survey.in_region(""))

    @classmethod
    def of(cls, survey: Survey, name: str, cores: Sequence[Core]) -> "Region":
        rows, values = cls.rows_in(survey, name), survey.values
        is_own = survey.in_region(name)
        aggregate = values.readings.column(MAX_AGGREGATE)[is_own]
        return cls(
            survey.region_names.get(region_key(name), name),
            cores,
            survey.places.take(survey.value_place[rows]),
            survey.value_transmission[rows],
            values.velocity[rows],
            values.too_slow[rows],
            values.has_refused_shot[rows],
            ~is_own[rows],
            float(np.nanmax(aggregate, initial=0)) or None,
        )

    @cached_property
    def is_excluded(self) -> Flags:
        return self.places.is_excluded

    @cached_property
    def is_cored(self) -> Flags:
        cored = [core.place for core in self.cores if core.place.is_named]
        return ~self.is_stray & self.places.named_as(cored)

    def own(self, kind: Transmission) -> Flags:
        """The region's own values of one kind."""
        return (self.transmission == kind) & ~self.is_stray

    def counted(self, kind: Transmission) -> Flags:
        """Those that enter its results: neither excluded nor refused."""
        return self.own(kind) & ~self.is_excluded & ~np.isnan(self.velocity)

    def points(self, kind: Transmission) -> Points:
        """The places that count, for a code of practice."""
        rows = np.flatnonzero(self.counted(kind))
        return Points(self.places.take(rows).labels, self.velocity[rows] / 1000)

    @property
    def kinds(self) -> list[Transmission]:
        """The ways in which it, or one of its cores, was read."""
        read = {kind for kind in Transmission if self.own(kind).any()}
        return sorted(read | {core.transmission for core in self.cores})

    @cached_property
    def possible_defect(self) -> Flags:
        """Too slow for any sound concrete, or far slower than its fellows."""
        return self.too_slow | self._is_far_slower

    def obstacles(self) -> list[Note]:
        """What must be settled before the region gets one strength, however it was read."""
        defects = self.possible_defect & ~self.is_excluded
        is_refused = self.has_refused_shot | np.isnan(self.velocity)
        refused = is_refused & ~self.possible_defect & ~self.is_excluded
        found: list[Note] = []
        if defects.any():
            found.append(notes.OpenDefects(self.labels(defects)))
        found += defects_at_cores(self._cores_off_the_survey())
        if refused.any():
            found.append(notes.RefusedShots(self.labels(refused)))
        if self.is_excluded[~self.is_stray].all():
            found.append(notes.NoPlaceCounts())
        return found

    def _cores_off_the_survey(self) -> list[Core]:
        surveyed = {
            self.places[row].key_in_region for row in np.flatnonzero(self.is_cored).tolist()
        }
        return [core for core in self.cores if core.place.key_in_region not in surveyed]

    def uncovered(self, kind: Transmission) -> dict[Transmission, list[Place]]:
        """The places that count, and were read only in other ways."""
        others = [other for other in Transmission if other != kind and self.counted(other).any()]
        if not others:
            return {}
        covered = {self.places[row] for row in np.flatnonzero(self.own(kind)).tolist()}
        found = {}
        for other in others:
            places = [self.places[row] for row in np.flatnonzero(self.counted(other)).tolist()]
            found[other] = [place for place in places if place not in covered]
        return {other: places for other, places in found.items() if places}

    def cores_unlike_their_places(self) -> list[Note]:
        """A line through one set of readings says little of another."""
        surveyed = {
            (self.places[row].key_in_region, self.transmission[row]): self.velocity[row]
            for row in np.flatnonzero(self.is_cored).tolist()
        }
        differences = {}
        for core in self.cores:
            own = core.inputs[VELOCITY.name]
            difference = surveyed.get((core.place.key_in_region, core.transmission), np.nan) - own
            if abs(difference) > _SAME_READING * own:
                differences[core.place.label] = difference
        if not differences:
            return []
        mean = float(np.mean(list(differences.values())))
        return [notes.CoresReadOtherwise(tuple(differences), mean)]

    def left_out(self, kind: Transmission) -> list[Note]:
        """The places that a calibration of one kind does not speak for."""
        found: list[Note] = [
            notes.ReadOtherwise(other, tuple(place.label for place in places))
            for other, places in self.uncovered(kind).items()
        ]
        strays = self.is_stray & ~self.is_excluded
        if strays.any():
            found.append(notes.InNoRegion(self.labels(strays)))
        return found

    def exclusions(self) -> list[Place]:
        rows = np.flatnonzero(self.is_excluded).tolist()
        return list(dict.fromkeys(self.places[row] for row in rows))

    def cautions(self) -> RowNotes:
        """What a value shows only beside the others. It is never rescaled."""
        share = self.velocity / self._medians[self.transmission]
        found: RowNotes = {}
        for row in np.flatnonzero(self._is_far_slower & ~self.too_slow).tolist():
            found[row] = [notes.FarSlower(float(self.velocity[row] / self._usual_velocity))]
        for row in np.flatnonzero(np.abs(share - shear_velocity_ratio()) <= _SHEAR_WINDOW).tolist():
            found.setdefault(row, []).append(notes.ShearArrival(float(share[row])))
        return found

    def labels(self, flags: Flags) -> tuple[str, ...]:
        rows = np.flatnonzero(flags).tolist()
        return tuple(dict.fromkeys(self.label(row) for row in rows))

    def label(self, row: int) -> str:
        label = self.places[row].label
        return f"{label} (no region)" if self.is_stray[row] else label

    @cached_property
    def _medians(self) -> Floats:
        """Of the region's places, by transmission. NaN where there are too few."""
        medians = np.full(len(Transmission), np.nan)
        for kind in Transmission:
            fellows = self.velocity[self.own(kind) & ~np.isnan(self.velocity)]
            if len(fellows) >= _FEWEST_TO_COMPARE:
                medians[kind] = np.median(fellows)
        return medians

    @cached_property
    def _usual_velocity(self) -> float:
        """The highest median, with the cores': where most places are bad, theirs is no guide."""
        cored = [core.inputs[VELOCITY.name] for core in self.cores]
        medians = [*self._medians[~np.isnan(self._medians)], *([np.median(cored)] if cored else [])]
        return float(max(medians, default=np.nan))

    @cached_property
    def _is_far_slower(self) -> Flags:
        share = self.velocity / self._usual_velocity
        is_slow = (self.velocity < FAR_SLOWER_M_S) & (share < FAR_SLOWER_SHARE)
        for kind in Transmission:
            of_kind = self.transmission == kind
            if not (is_slow & of_kind).any():
                continue
            # An old structure's velocities tail off without a break, and that tail is for coring.
            is_apart = share <= _top_of_those_apart(share[of_kind])
            # A core from a place as slow has shown what such concrete is worth. An exported
            # velocity is rounded, so a core's may differ from its place's in a decimal.
            cored = [core.inputs[VELOCITY.name] for core in self.cores if core.transmission == kind]
            is_unknown = self.velocity < min(cored, default=np.inf) - 1
            is_slow &= ~of_kind | (is_apart & is_unknown)
        return is_slow


def may_stand_out(velocity: float, usual_m_s: float = USUAL_VELOCITY[1]) -> bool:
    """Whether a place can be far slower, or a shear arrival, in a region no faster than this."""
    far_slower = min(FAR_SLOWER_M_S, FAR_SLOWER_SHARE * usual_m_s)
    return velocity <= max(far_slower, (shear_velocity_ratio() + _SHEAR_WINDOW) * usual_m_s)


def defects_at_cores(cores: Sequence[Core]) -> list[Note]:
    """For cores whose own reading is all that is known of their place."""
    slow = [core.place.label for core in cores if is_too_slow(np.array(core.inputs[VELOCITY.name]))]
    return [notes.OpenDefects(tuple(dict.fromkeys(slow)))] if slow else []


def _top_of_those_apart(shares: Floats) -> float:
    """The highest share under 1 that lies a whole gap below the next, or else 0."""
    ladder = np.append(np.sort(shares[shares < 1]), 1)
    return float(ladder[:-1][np.diff(ladder) >= FAR_SLOWER_GAP].max(initial=0))
