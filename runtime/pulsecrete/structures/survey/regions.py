"""One concrete: which of its places count, and which are possible defects."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pulsecrete.calibration.results import at_trained_ages
from pulsecrete.calibration.vouching import Vouching
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import MAX_AGGREGATE
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note, RowNotes
from pulsecrete.core.other_concrete import scope_refusals
from pulsecrete.core.places import Place, region_key
from pulsecrete.core.readings import Readings
from pulsecrete.core.spelling import may_be_of_region
from pulsecrete.core.tasks.condition import SOUND, condition_of, conditions
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST, IndirectTest
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.core.tasks.pulse_rules import USUAL_VELOCITY, is_too_slow
from pulsecrete.structures.codes.practice import Points
from pulsecrete.structures.elasticity import shear_velocity_ratio
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.columns import REFUSED_REBOUND
from pulsecrete.structures.survey.cores import Core, of_one_condition, pulse_transmissions
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.shots import REPEATABILITY
from pulsecrete.structures.survey.survey import Survey

# A place is far slower if it is under both, and a gap parts it from the other places.
FAR_SLOWER_M_S, FAR_SLOWER_SHARE = 3000, 0.8
FAR_SLOWER_GAP = 0.08  # of the usual velocity, as is the share
MOST_FAR_WEAKER = 0.2  # of the places, where no core names a place
ANOTHER_CONCRETE_SHARE = 0.5  # of the upper quartile: one such place is no ordinary tail
FAR_SOFTER_SHARE = 0.7  # rebound numbers scatter more than velocities
_FEWEST_TO_COMPARE = 4
_SHEAR_WINDOW = 0.07
FURTHEST_BELOW_CORES = 0.1  # of the lowest core's reading, however flat the site line is
INDIRECT_ALLOWANCE_M_S = 500  # by which an indirect reading may be slower, as IS 516 has it


class Velocities(NamedTuple):
    """All that it takes of a region's values to compare another with them."""

    m_s: Floats
    transmission: Ints
    is_stray: Flags


@dataclass
class Region:
    """Each array has an entry for each value: a place, read in one way.

    A place that names no region, or a slip for this one, may be of it. It is here too, as a stray.
    A place with only a rebound number has no transmission, and goes with `rebound_kind`.
    """

    name: str
    cores: Sequence[Core]
    places: PlaceList
    transmission: Ints
    velocity: Floats  # NaN where there is no usable one
    too_slow: Flags
    has_refused_shot: Flags
    is_stray: Flags
    is_refused_by_model: Flags  # for its inputs, though it has a reading
    has_uncored_damage: Flags  # of a kind that no core has
    rebound: Floats  # NaN where there is no usable one
    has_refused_rebound: Flags
    max_aggregate_mm: float | None = None
    rest: Velocities | None = None  # of its other values, where the arrays hold only some

    @staticmethod
    def rows_in(survey: Survey, name: str) -> Ints:
        """Which of the survey's values bear on a region."""
        regions = [each for each in survey.region_names.values() if may_be_of_region(each, name)]
        return np.flatnonzero(np.any([survey.in_region(each) for each in (name, *regions)], axis=0))

    @classmethod
    def of(
        cls,
        file: ModelFile,
        survey: Survey,
        name: str,
        cores: Sequence[Core],
        rest: Velocities | None = None,
    ) -> "Region":
        rows, values = cls.rows_in(survey, name), survey.values
        is_own = survey.in_region(name)
        aggregate = values.readings.column(MAX_AGGREGATE)[is_own]
        inputs = file.envelope.names
        is_refused = _is_refused(file, values.readings, cores)
        cored_conditions = [SOUND, *(condition_of(core.inputs, inputs) for core in cores)]
        transmission, has_pulse = survey.value_transmission, survey.value_has_pulse
        kind = rebound_kind(cores, transmission[is_own & has_pulse])
        return cls(
            survey.region_names.get(region_key(name), name),
            cores,
            survey.places.take(survey.value_place[rows]),
            np.where(has_pulse, transmission, np.int8(kind))[rows],
            values.velocities[rows],
            values.too_slow[rows],
            values.has_refused_shot[rows],
            ~is_own[rows],
            is_refused[rows],
            ~np.isin(conditions(values.readings, inputs)[rows], cored_conditions),
            values.rebounds[rows],
            values.readings.column(REFUSED_REBOUND.name)[rows] > 0,
            float(np.nanmax(aggregate, initial=0)) or None,
            rest,
        )

    def readings_in(self, test: IndirectTest) -> Floats:
        return self.velocity if test == PULSE_TEST else self.rebound

    @property
    def has_reading(self) -> Flags:
        return ~np.isnan(self.velocity) | ~np.isnan(self.rebound)

    @cached_property
    def rests_on_rebound(self) -> bool:
        """Whether a place or a core has only a rebound number. If none has, velocities decide."""
        is_alone = np.isnan(self.velocity) & ~np.isnan(self.rebound) & ~self.is_excluded
        return bool(is_alone.any()) or any(core.test == REBOUND_TEST for core in self.cores)

    @cached_property
    def line_test(self) -> IndirectTest:
        """The test that most places have. Where as many have each, the one that most cores have."""
        if not self.rests_on_rebound:
            return PULSE_TEST

        def amount(test: IndirectTest) -> tuple[int, int]:
            cored = {core.place.key for core in self.cores if not np.isnan(core.value_in(test))}
            return int(np.count_nonzero(~np.isnan(self._at_places(test)))), len(cored)

        return max(INDIRECT_TESTS, key=amount)

    @property
    def untested(self) -> Sequence[str]:
        """The places that count, and that a line on `line_test` would leave out."""
        if not self.rests_on_rebound:
            return ()
        rows, _ = self._counted_places
        return self.places.take(rows[np.isnan(self._at_places(self.line_test))]).labels

    @cached_property
    def _counted_places(self) -> tuple[Ints, Groups]:
        """The first value of each place that counts, and the places of all the values that do."""
        rows = np.flatnonzero(self._counts & ~self.is_stray)
        _, first, of_row = np.unique(self._place_numbers[rows], True, True)
        return rows[first], Groups(of_row, len(first))

    @cached_property
    def _place_numbers(self) -> Ints:
        """The same for the values of a place that was read in several ways."""
        if len(np.unique(self.transmission)) < 2:
            return np.arange(len(self.transmission))
        numbers: dict[Place, int] = {}
        return np.array([numbers.setdefault(place, len(numbers)) for place in self.places])

    def _at_places(self, test: IndirectTest) -> Floats:
        """For each place that counts, however it was read."""
        _, places = self._counted_places
        return places.mean(self.readings_in(test)[self._counts & ~self.is_stray])

    @property
    def _counts(self) -> Flags:
        return ~self.is_excluded & self.has_reading

    @cached_property
    def has_refused_reading(self) -> Flags:
        """Where rebound numbers bear on the result, a refused one may be the lowest."""
        return self.has_refused_shot | (self.has_refused_rebound & self.rests_on_rebound)

    @property
    def is_refused(self) -> Flags:
        return self.has_refused_reading | ~self.has_reading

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
        return self.own(kind) & self._counts

    def points(self, kind: Transmission, test: IndirectTest) -> Points:
        """The places that count and have a test. Velocities are those of one transmission."""
        if test == PULSE_TEST:
            rows = np.flatnonzero(self.counted(kind))
            readings = self.velocity[rows]
        else:
            rows, readings = self._counted_places[0], self._at_places(test)
        known = ~np.isnan(readings)
        labels = self.places.take(rows[known]).labels
        return Points(labels, test.on_line_scale(readings[known]), test)

    @property
    def kinds(self) -> list[Transmission]:
        """The ways in which it, or one of its cores, was read."""
        read = {kind for kind in Transmission if self.own(kind).any()}
        return sorted(read | set(pulse_transmissions(self.cores))) or (
            [Transmission.DIRECT] if self.cores else []
        )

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
        if not self.is_stray.all() and self.is_excluded[~self.is_stray].all():
            found.append(notes.NO_PLACE_COUNTS())
        # Slower readings elsewhere lower the usual velocity, and must not clear a slow place.
        return found or self._slower_than_cores(self._may_be_far_slower & ~self.is_excluded)

    def unrepresented(self, reach: float) -> tuple[list[Note], Flags]:
        """Why the cores do not represent every place, and the places where a core would help.

        `reach` is how far below the lowest core a code of practice lets a place read on the line.
        """
        counts = self._counts
        is_on_velocity = self.line_test == PULSE_TEST
        is_low = self._is_slower_than_cores(reach if is_on_velocity else np.inf)
        found = self._slower_than_cores(is_low)
        if not self.cores:
            is_low = self._is_beyond_unplaced_cores & counts
            if is_low.any():
                found.append(notes.NO_CORE_FROM_WEAK_PLACES(self._weakest_labels(is_low)))
        elif self.rests_on_rebound:
            lowest = self._lowest_core_rebound
            least = lowest - min(np.inf if is_on_velocity else reach, FURTHEST_BELOW_CORES * lowest)
            if (is_soft := counts & (self.rebound < least)).any():
                labels, rebound = self._weakest_labels(is_soft), float(self.rebound[is_soft].min())
                found.append(notes.SOFTER_THAN_CORES(labels, rebound, lowest))
            is_low |= is_soft
            for test in INDIRECT_TESTS:
                if (is_beyond := self._has_only_uncored(test)).any():
                    found.append(
                        notes.NO_CORE_SHARES_TEST(test.name, self._weakest_labels(is_beyond))
                    )
                is_low |= is_beyond

        is_refused, is_damaged = counts & self.is_refused_by_model, counts & self.has_uncored_damage
        if is_refused.any():
            found.append(notes.REFUSED_BY_MODEL(self.labels(is_refused)))
        if is_damaged.any():
            found.append(notes.DAMAGE_NOT_CORED(self.labels(is_damaged)))
        return found, (is_low | is_damaged) & counts & ~(is_refused | self.too_slow | self.is_stray)

    def _is_slower_than_cores(self, reach_m_s: float) -> Flags:
        is_poor = self._is_slow_and_uncored & ~self.is_excluded
        cored_kinds = set(pulse_transmissions(self.cores))
        if not cored_kinds:
            return is_poor
        slowest = self._slowest_cores.copy()
        if Transmission.INDIRECT not in cored_kinds:
            slowest[Transmission.INDIRECT] -= INDIRECT_ALLOWANCE_M_S
        least = slowest - np.minimum(reach_m_s, FURTHEST_BELOW_CORES * slowest)
        is_slow = self._counts & (self.velocity < least[self.transmission])
        is_as_cored = np.isin(self.transmission, list(cored_kinds))
        if (is_slow & ~is_as_cored).any():  # a place read both ways is judged as the cores were
            comparable = self.places.take(np.flatnonzero(self._counts & is_as_cored))
            is_slow &= is_as_cored | ~self.places.named_as(comparable)
        return is_slow | is_poor

    @property
    def _lowest_core_rebound(self) -> float:
        """Of the cored places, or NaN."""
        at_place = defaultdict(list)
        for core in self.cores:
            if not np.isnan(rebound := core.value_in(REBOUND_TEST)):
                at_place[core.place.key].append(rebound)
        return float(min(map(np.mean, at_place.values()), default=np.nan))

    def _has_only_uncored(self, test: IndirectTest) -> Flags:
        """The places whose only test is this one, if no core has it."""
        if any(not np.isnan(core.value_in(test)) for core in self.cores):
            return np.zeros(len(self.transmission), dtype=bool)
        other = self.readings_in(REBOUND_TEST if test == PULSE_TEST else PULSE_TEST)
        places = Groups(self._place_numbers, len(self.transmission))
        return self._counts & ~places.to_rows(places.any(~np.isnan(other)))

    def weakest_first(self, flags: Flags) -> Ints:
        """By velocity, or in a mixed region by the lower of a place's shares of the medians."""
        rows = np.flatnonzero(flags)
        rank = self.velocity
        if self.rests_on_rebound:
            rank = np.fmin(_share_of_median(self.velocity), _share_of_median(self.rebound))
        return rows[np.argsort(rank[rows], kind="stable")]

    def _weakest_labels(self, flags: Flags) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.label, self.weakest_first(flags).tolist())))

    def _slower_than_cores(self, flags: Flags) -> list[Note]:
        if not flags.any() or not self.cores:
            return []
        if not pulse_transmissions(self.cores):
            return [notes.SLOW_AND_UNCORED(self._weakest_labels(flags))]
        slowest = np.nanargmin(only(flags, self.velocity))
        velocity, of_core = self.velocity[slowest], self._slowest_cores[self.transmission[slowest]]
        return [
            notes.SLOWER_THAN_CORES(self._weakest_labels(flags), float(velocity), float(of_core))
        ]

    @cached_property
    def _slowest_cores(self) -> Floats:
        """The slowest cored place's velocity, by transmission. With no core, the slowest of all."""
        at_place = defaultdict(list)
        for core in self.cores:
            if core.test == PULSE_TEST:
                at_place[core.transmission, core.place.key].append(core.value_in(PULSE_TEST))
        slowest = np.full(len(Transmission), np.inf)
        for (kind, _), velocities in at_place.items():
            slowest[kind] = min(slowest[kind], np.mean(velocities))
        return np.where(np.isinf(slowest), slowest.min(), slowest)

    @property
    def _may_be_far_slower(self) -> Flags:
        """As `_is_far_slower`, by upper quartiles for medians, and with no need of a gap."""
        if not self._is_slow_and_uncored.any():
            return self._is_slow_and_uncored
        by_kind = (self._velocities_in(kind) for kind in Transmission)
        quartiles = [np.quantile(velocities, 0.75) for velocities in by_kind if len(velocities)]
        usual = np.nanmax([self._usual_velocity, *quartiles, 0])
        return self._is_slow_and_uncored & (self.velocity < FAR_SLOWER_SHARE * usual)

    @property
    def _is_beyond_unplaced_cores(self) -> Flags:
        """The places that cores with no stated place cannot speak for.

        They stand for a random sample, which covers an ordinary tail. It does not cover a place
        that may be a defect, nor a large share of far weaker ones, which is a second concrete.
        """
        is_weak = self._may_be_far_slower.copy()
        comparable = [
            (only(self.counted(kind), self.velocity), FAR_SLOWER_SHARE) for kind in Transmission
        ]
        if self.rests_on_rebound:
            comparable.append((only(self._counts & ~self.is_stray, self.rebound), FAR_SOFTER_SHARE))
        for readings, share in comparable:
            known = readings[~np.isnan(readings)]
            if len(known):
                usual = np.quantile(known, 0.75)
                is_low = readings < share * usual
                is_weak |= is_low & (is_low.sum() > MOST_FAR_WEAKER * len(known))
                is_weak |= readings < ANOTHER_CONCRETE_SHARE * usual
        return is_weak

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
        if not others or self.line_test == REBOUND_TEST:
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

    def _velocities_in(self, kind: Transmission) -> Floats:
        velocity, transmission, is_stray = self._compared
        return velocity[(transmission == kind) & ~is_stray & ~np.isnan(velocity)]

    @cached_property
    def _compared(self) -> Velocities:
        held = Velocities(self.velocity, self.transmission, self.is_stray)
        if self.rest is None:
            return held
        return Velocities._make(map(np.concatenate, zip(held, self.rest, strict=True)))

    @cached_property
    def _medians(self) -> Floats:
        """Of the region's places, by transmission. NaN where there are too few."""
        medians = np.full(len(Transmission), np.nan)
        for kind in Transmission:
            velocities = self._velocities_in(kind)
            if len(velocities) >= _FEWEST_TO_COMPARE:
                medians[kind] = np.median(velocities)
        return medians

    @cached_property
    def _usual_velocity(self) -> float:
        """The highest median of the places or the cores, as most places may be defective."""
        cored = [core.value_in(PULSE_TEST) for core in self.cores if core.test == PULSE_TEST]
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
            shares = self._compared.m_s[self._compared.transmission == kind] / self._usual_velocity
            is_slow &= ~of_kind | (share <= _highest_below_gap(shares))
        return is_slow


def rebound_kind(cores: Sequence[Core], surveyed: Ints) -> Transmission:
    """The transmission of most cores, or else the best of those that were surveyed."""
    if cored := pulse_transmissions(cores):
        return Transmission(int(np.bincount(cored).argmax()))
    return Transmission(surveyed.min()) if len(surveyed) else Transmission.DIRECT


def may_stand_out(velocity: float) -> bool:
    """Whether a place can be far slower, or a shear arrival, in any region."""
    fastest_shear = (shear_velocity_ratio() + _SHEAR_WINDOW) * USUAL_VELOCITY[1]
    return velocity <= max(FAR_SLOWER_M_S, fastest_shear)


def defects_at_cores(cores: Sequence[Core]) -> list[Note]:
    """For cores whose own reading is all that is known of their place."""
    slow = [core.place.label for core in cores if is_too_slow(np.array(core.value_in(PULSE_TEST)))]
    return [notes.OPEN_DEFECTS(tuple(dict.fromkeys(slow)))] if slow else []


def _highest_below_gap(shares: Floats) -> float:
    """The highest share under 1 that lies a whole gap below the next, or else 0."""
    ordered = np.append(np.sort(shares[shares < 1]), 1)
    return float(ordered[:-1][np.diff(ordered) >= FAR_SLOWER_GAP].max(initial=0))


def _share_of_median(readings: Floats) -> Floats:
    known = readings[~np.isnan(readings)]
    return readings / np.median(known) if len(known) else readings


def _is_refused(file: ModelFile, readings: Readings, cores: Sequence[Core]) -> Flags:
    """By the model, for anything but damage, unless the cores vouch for it."""
    features = readings.features(file.envelope.names)
    is_other = np.zeros(readings.size, dtype=bool)
    is_other[list(scope_refusals(readings, file.task.scope))] = True
    vouching = Vouching(file, of_one_condition(cores, file))
    if vouching.is_needed and not vouching.obstacle:
        is_other = ~vouching.includes(readings, in_any_condition=True)
        features = np.where(
            vouching.has_age(readings)[:, None], at_trained_ages(file, features), features
        )
    return is_other | np.isnan(file.run(features).strength_mpa)
