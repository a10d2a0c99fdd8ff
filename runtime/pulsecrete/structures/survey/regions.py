"""One concrete: which of its places count, and which are possible defects."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import MAX_AGGREGATE
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note, RowNotes
from pulsecrete.core.places import Place, region_key
from pulsecrete.core.spelling import may_be_of_region
from pulsecrete.core.tasks.condition import SOUND, condition_of, conditions
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.core.tasks.pulse_rules import USUAL_VELOCITY, is_too_slow
from pulsecrete.structures.codes.practice import Points
from pulsecrete.structures.elasticity import shear_velocity_ratio
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.cores import Core
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.shots import REPEATABILITY
from pulsecrete.structures.survey.survey import Survey

# A place is far slower if it is under both, and a gap parts it from the other places.
FAR_SLOWER_M_S, FAR_SLOWER_SHARE = 3000, 0.8
FAR_SLOWER_GAP = 0.08  # of the usual velocity, as is the share
_FEWEST_TO_COMPARE = 4
_SHEAR_WINDOW = 0.07
FURTHEST_BELOW_CORES = 0.1  # of the slowest core's velocity, however flat the site line is
INDIRECT_ALLOWANCE_M_S = 500  # by which an indirect reading may be slower, as IS 516 has it


@dataclass
class Region:
    """Each array has an entry for each value: a place, read in one way.

    A place that names no region, or a slip for this one, may be of it. It is here too, as a stray.
    """

    name: str
    cores: Sequence[Core]
    places: PlaceList
    transmission: Ints
    velocity: Floats  # NaN where there is no usable one
    too_slow: Flags
    has_refused_shot: Flags
    is_stray: Flags
    is_refused_by_model: Flags  # for its inputs, though it has a velocity
    has_uncored_damage: Flags  # of a kind that no core has
    max_aggregate_mm: float | None = None

    @staticmethod
    def rows_in(survey: Survey, name: str) -> Ints:
        """Which of the survey's values bear on a region."""
        regions = [each for each in survey.region_names.values() if may_be_of_region(each, name)]
        return np.flatnonzero(np.any([survey.in_region(each) for each in (name, *regions)], axis=0))

    @classmethod
    def of(cls, file: ModelFile, survey: Survey, name: str, cores: Sequence[Core]) -> "Region":
        rows, values = cls.rows_in(survey, name), survey.values
        is_own = survey.in_region(name)
        aggregate = values.readings.column(MAX_AGGREGATE)[is_own]
        inputs = file.envelope.names
        is_refused = np.isnan(file.run(values.readings.features(inputs)).strength_mpa)
        cored_conditions = [SOUND, *(condition_of(core.inputs, inputs) for core in cores)]
        return cls(
            survey.region_names.get(region_key(name), name),
            cores,
            survey.places.take(survey.value_place[rows]),
            survey.value_transmission[rows],
            values.indirect_values[rows],
            values.too_slow[rows],
            values.has_refused_shot[rows],
            ~is_own[rows],
            is_refused[rows],
            ~np.isin(conditions(values.readings, inputs)[rows], cored_conditions),
            float(np.nanmax(aggregate, initial=0)) or None,
        )

    @property
    def indirect_values(self) -> Floats:
        """Each value's reading in the test of the site line, or NaN."""
        return self.velocity

    @property
    def has_reading(self) -> Flags:
        return ~np.isnan(self.indirect_values)

    @property
    def is_refused(self) -> Flags:
        return self.has_refused_shot | ~self.has_reading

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
        return self.own(kind) & ~self.is_excluded & self.has_reading

    def points(self, kind: Transmission) -> Points:
        """The places that count, for a code of practice."""
        rows = np.flatnonzero(self.counted(kind))
        return Points(
            self.places.take(rows).labels, PULSE_TEST.on_line_scale(self.indirect_values[rows])
        )

    @property
    def kinds(self) -> list[Transmission]:
        """The ways in which it, or one of its cores, was read."""
        read = {kind for kind in Transmission if self.own(kind).any()}
        return sorted(read | {core.transmission for core in self.cores})

    @cached_property
    def possible_defect(self) -> Flags:
        """Too slow for any sound concrete, or far slower than the other places."""
        return self.too_slow | self._is_far_slower

    def obstacles(self) -> list[Note]:
        """What must be settled before the region gets one strength, however it was read."""
        defects = self.possible_defect & ~self.is_excluded
        refused = self.is_refused & ~self.possible_defect & ~self.is_excluded
        found: list[Note] = []
        if defects.any():
            found.append(notes.OPEN_DEFECTS(self.labels(defects)))
        found += defects_at_cores(self._cores_off_the_survey())
        if refused.any():
            found.append(notes.PLACES_WITH_REFUSED_SHOTS(self.labels(refused)))
        if self.is_excluded[~self.is_stray].all():
            found.append(notes.NO_PLACE_COUNTS())
        # Slower readings elsewhere lower the usual velocity, and must not clear a slow place.
        return found or self._slower_than_cores(self._may_be_far_slower & ~self.is_excluded)

    def unrepresented(self, reach_m_s: float) -> tuple[list[Note], Flags]:
        """Why the cores do not represent every place, and the places where a core would help.

        `reach_m_s` is how much slower than the slowest core a code of practice lets a place be.
        """
        counts = ~self.is_excluded & self.has_reading
        slowest = self._slowest_cores.copy()
        cored_kinds = {core.transmission for core in self.cores}
        if Transmission.INDIRECT not in cored_kinds:
            slowest[Transmission.INDIRECT] -= INDIRECT_ALLOWANCE_M_S
        least = slowest - np.minimum(reach_m_s, FURTHEST_BELOW_CORES * slowest)
        is_slow = counts & (self.velocity < least[self.transmission])
        is_as_cored = np.isin(self.transmission, list(cored_kinds))
        if (is_slow & ~is_as_cored).any():  # a place read both ways is judged as the cores were
            comparable = self.places.take(np.flatnonzero(counts & is_as_cored))
            is_slow &= is_as_cored | ~self.places.named_as(comparable)
        is_slow |= self._is_slow_and_uncored & ~self.is_excluded

        found = self._slower_than_cores(is_slow)
        is_refused, is_damaged = counts & self.is_refused_by_model, counts & self.has_uncored_damage
        if is_refused.any():
            found.append(notes.REFUSED_BY_MODEL(self.labels(is_refused)))
        if is_damaged.any():
            found.append(notes.DAMAGE_NOT_CORED(self.labels(is_damaged)))
        return found, (is_slow | is_damaged) & counts & ~(
            is_refused | self.too_slow | self.is_stray
        )

    def weakest_first(self, flags: Flags) -> Ints:
        rows = np.flatnonzero(flags)
        return rows[np.argsort(self.indirect_values[rows], kind="stable")]

    def _slower_than_cores(self, flags: Flags) -> list[Note]:
        rows = self.weakest_first(flags).tolist()
        if not rows or not self.cores:
            return []
        labels = tuple(dict.fromkeys(map(self.label, rows)))
        slowest_core = float(self._slowest_cores[self.transmission[rows[0]]])
        return [notes.SLOWER_THAN_CORES(labels, float(self.velocity[rows[0]]), slowest_core)]

    @cached_property
    def _slowest_cores(self) -> Floats:
        """The slowest cored place's velocity, by transmission. With no core, the slowest of all."""
        at_place = defaultdict(list)
        for core in self.cores:
            at_place[core.transmission, core.place.key].append(core.indirect_value)
        slowest = np.full(len(Transmission), np.inf)
        for (kind, _), velocities in at_place.items():
            slowest[kind] = min(slowest[kind], np.mean(velocities))
        return np.where(np.isinf(slowest), slowest.min(), slowest)

    @property
    def _may_be_far_slower(self) -> Flags:
        """As `_is_far_slower`, by upper quartiles for medians, and with no need of a gap."""
        if not self._is_slow_and_uncored.any():
            return self._is_slow_and_uncored
        by_kind = (self.velocity[self.own(kind) & self.has_reading] for kind in Transmission)
        quartiles = [np.quantile(velocities, 0.75) for velocities in by_kind if len(velocities)]
        usual = np.nanmax([self._usual_velocity, *quartiles, 0])
        return self._is_slow_and_uncored & (self.velocity < FAR_SLOWER_SHARE * usual)

    @cached_property
    def _is_slow_and_uncored(self) -> Flags:
        """Of poor quality, and slower than every cored place."""
        as_slow_as_cores = (1 - REPEATABILITY) * self._slowest_cores[self.transmission]
        return self.velocity < np.minimum(FAR_SLOWER_M_S, as_slow_as_cores)

    def _cores_off_the_survey(self) -> list[Core]:
        surveyed = {p.key_in_region for p in self.places.take(np.flatnonzero(self.is_cored))}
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

    def left_out(self, kind: Transmission) -> list[Note]:
        """The places that a calibration of one kind does not speak for."""
        found: list[Note] = [
            notes.OtherTransmission(other, tuple(place.label for place in places))
            for other, places in self.uncovered(kind).items()
        ]
        strays = self.is_stray & ~self.is_excluded
        if strays.any():
            found.append(notes.IN_NO_REGION(self.labels(strays)))
        return found

    def exclusions(self) -> list[Place]:
        return list(dict.fromkeys(self.places.take(np.flatnonzero(self.is_excluded))))

    def cautions(self) -> RowNotes:
        """From comparing each value with the others. A shear arrival is never rescaled."""
        share = self.velocity / self._medians[self.transmission]
        found: RowNotes = {}
        for row in np.flatnonzero(self._is_far_slower & ~self.too_slow).tolist():
            found[row] = [notes.FAR_SLOWER(float(self.velocity[row] / self._usual_velocity))]
        for row in np.flatnonzero(np.abs(share - shear_velocity_ratio()) <= _SHEAR_WINDOW).tolist():
            found.setdefault(row, []).append(notes.SHEAR_ARRIVAL(float(share[row])))
        return found

    def labels(self, flags: Flags) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.label, np.flatnonzero(flags).tolist())))

    def label(self, row: int) -> str:
        place = self.places[row]
        stated = place.region if region_key(place.region) else "no region"
        return f"{place.label} ({stated})" if self.is_stray[row] else place.label

    @cached_property
    def _medians(self) -> Floats:
        """Of the region's places, by transmission. NaN where there are too few."""
        medians = np.full(len(Transmission), np.nan)
        for kind in Transmission:
            velocities = self.velocity[self.own(kind) & self.has_reading]
            if len(velocities) >= _FEWEST_TO_COMPARE:
                medians[kind] = np.median(velocities)
        return medians

    @cached_property
    def _usual_velocity(self) -> float:
        """The highest median of the places or the cores, as most places may be defective."""
        cored = [core.indirect_value for core in self.cores]
        medians = [*self._medians[~np.isnan(self._medians)], *([np.median(cored)] if cored else [])]
        return float(max(medians, default=np.nan))

    @cached_property
    def _is_far_slower(self) -> Flags:
        share = self.velocity / self._usual_velocity
        is_slow = self._is_slow_and_uncored & (share < FAR_SLOWER_SHARE)
        for kind in Transmission:
            of_kind = self.transmission == kind
            if not (is_slow & of_kind).any():
                continue
            # An old structure's velocities tail off without a break, and that tail is no defect.
            is_slow &= ~of_kind | (share <= _highest_below_gap(share[of_kind]))
        return is_slow


def may_stand_out(velocity: float, usual_m_s: float = USUAL_VELOCITY[1]) -> bool:
    """Whether a place can be far slower, or a shear arrival, in a region no faster than this."""
    far_slower = min(FAR_SLOWER_M_S, FAR_SLOWER_SHARE * usual_m_s)
    return velocity <= max(far_slower, (shear_velocity_ratio() + _SHEAR_WINDOW) * usual_m_s)


def defects_at_cores(cores: Sequence[Core]) -> list[Note]:
    """For cores whose own reading is all that is known of their place."""
    slow = [core.place.label for core in cores if is_too_slow(np.array(core.indirect_value))]
    return [notes.OPEN_DEFECTS(tuple(dict.fromkeys(slow)))] if slow else []


def _highest_below_gap(shares: Floats) -> float:
    """The highest share under 1 that lies a whole gap below the next, or else 0."""
    ordered = np.append(np.sort(shares[shares < 1]), 1)
    return float(ordered[:-1][np.diff(ordered) >= FAR_SLOWER_GAP].max(initial=0))
