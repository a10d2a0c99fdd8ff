"""One concrete: its places, their readings, and which of them count."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pulsecrete.calibration.results import at_trained_ages
from pulsecrete.calibration.vouching import Vouching
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import MAX_AGGREGATE
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import Note
from pulsecrete.core.other_concrete import scope_refusals
from pulsecrete.core.places import Place, region_key
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks.condition import SOUND, condition_of, conditions
from pulsecrete.core.tasks.indirect import INDIRECT_TESTS, PULSE_TEST, REBOUND_TEST, IndirectTest
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.codes.practice import Points
from pulsecrete.structures.survey.columns import REFUSED_REBOUND
from pulsecrete.structures.survey.cores import Core, of_one_condition, pulse_transmissions
from pulsecrete.structures.survey.defects import DefectSearch, Velocities
from pulsecrete.structures.survey.notes import IN_NO_REGION, READ_OTHERWISE
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.survey import Survey


@dataclass
class Region:
    """Each array has an entry for each value: a place, read in one way.

    A place that names no region, or a slip for this one, may be of it. It is here too, as a stray.
    A place with only a rebound number has no transmission, and is given the cores' commonest.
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

    @classmethod
    def of(
        cls,
        file: ModelFile,
        survey: Survey,
        name: str,
        cores: Sequence[Core],
        rest: Velocities | None = None,
    ) -> "Region":
        """From the part of a survey that bears on it, whose values become its own."""
        values, is_own, inputs = survey.values, survey.in_region(name), file.envelope.names
        cored_conditions = [SOUND, *(condition_of(core.inputs, inputs) for core in cores)]
        transmission, has_pulse = survey.value_transmission, survey.value_has_pulse
        kind = _transmission_for_rebound(cores, transmission[is_own & has_pulse])
        return cls(
            survey.region_names.get(region_key(name), name),
            cores,
            survey.places.take(survey.value_place),
            np.where(has_pulse, transmission, np.int8(kind)),
            values.velocities,
            values.too_slow,
            values.has_refused_shot,
            ~is_own,
            _is_refused_by_model(file, values.readings, cores),
            ~np.isin(conditions(values.readings, inputs), cored_conditions),
            values.rebounds,
            values.readings.column(REFUSED_REBOUND.name) > 0,
            float(np.nanmax(values.readings.column(MAX_AGGREGATE)[is_own], initial=0)) or None,
            rest,
        )

    def readings_in(self, test: IndirectTest) -> Floats:
        return self.velocity if test == PULSE_TEST else self.rebound

    @property
    def has_reading(self) -> Flags:
        return ~np.isnan(self.velocity) | ~np.isnan(self.rebound)

    @cached_property
    def is_excluded(self) -> Flags:
        return self.places.is_excluded

    @cached_property
    def counts(self) -> Flags:
        """Neither excluded nor without a reading. Strays are among them."""
        return ~self.is_excluded & self.has_reading

    def own(self, kind: Transmission) -> Flags:
        """The region's own values of one kind."""
        return (self.transmission == kind) & ~self.is_stray

    def counted(self, kind: Transmission) -> Flags:
        """Those of them that enter its results."""
        return self.own(kind) & self.counts

    @cached_property
    def has_refused_reading(self) -> Flags:
        """Where rebound numbers bear on the result, a refused one may be the lowest."""
        return self.has_refused_shot | (self.has_refused_rebound & self.rests_on_rebound)

    @property
    def is_refused(self) -> Flags:
        return self.has_refused_reading | ~self.has_reading

    @cached_property
    def is_cored(self) -> Flags:
        cored = [core.place for core in self.cores if core.place.is_named]
        return ~self.is_stray & self.places.named_as(cored)

    @cached_property
    def defects(self) -> DefectSearch:
        judged = Velocities(self.velocity, self.transmission, self.is_stray)
        return DefectSearch(judged, self.rest, [c for c in self.cores if c.test == PULSE_TEST])

    @cached_property
    def possible_defect(self) -> Flags:
        """Too slow for any sound concrete, or far slower than the other places."""
        return self.too_slow | self.defects.is_far_slower

    @property
    def kinds(self) -> list[Transmission]:
        """The ways in which it, or one of its cores, was read."""
        read = {kind for kind in Transmission if self.own(kind).any()}
        read.update(pulse_transmissions(self.cores))
        return [Transmission.DIRECT] if self.cores and not read else sorted(read)

    @cached_property
    def rests_on_rebound(self) -> bool:
        """Whether a place or a core has only a rebound number. If none has, velocities decide."""
        is_alone = self.counts & np.isnan(self.velocity)
        return bool(is_alone.any()) or any(core.test == REBOUND_TEST for core in self.cores)

    @cached_property
    def line_test(self) -> IndirectTest:
        """The test that most places have. Where as many have each, the one that most cores have."""

        def amount(test: IndirectTest) -> tuple[int, int]:
            cored = {core.place.key for core in self.cores if not np.isnan(core.value_in(test))}
            return int(np.count_nonzero(~np.isnan(self._at_places(test)[1]))), len(cored)

        return max(INDIRECT_TESTS, key=amount) if self.rests_on_rebound else PULSE_TEST

    @property
    def untested(self) -> Sequence[str]:
        """The places that count, and that a line on `line_test` would leave out."""
        if not self.rests_on_rebound:
            return ()
        rows, readings = self._at_places(self.line_test)
        return self.places.take(rows[np.isnan(readings)]).labels

    def points(self, kind: Transmission, test: IndirectTest) -> Points:
        """The places that count and have a test. Velocities are those of one transmission."""
        if test == PULSE_TEST:
            rows = np.flatnonzero(self.counted(kind))
            readings = self.velocity[rows]
        else:
            rows, readings = self._at_places(test)
        known = ~np.isnan(readings)
        labels = self.places.take(rows[known]).labels
        return Points(labels, test.on_line_scale(readings[known]), test)

    @cached_property
    def by_place(self) -> Groups:
        """The values of a place that was read in several ways are one group."""
        if len(np.unique(self.transmission)) < 2:
            return Groups(np.arange(len(self.places)), len(self.places))
        return Groups.of_keys(self.places)

    def _at_places(self, test: IndirectTest) -> tuple[Ints, Floats]:
        """For each place that counts, however it was read: its first value, and its reading."""
        counts = self.counts & ~self.is_stray
        rows = self.by_place.first_row(counts)
        return rows[rows >= 0], self.by_place.mean(only(counts, self.readings_in(test)))[rows >= 0]

    def uncovered(self, kind: Transmission) -> dict[Transmission, Sequence[str]]:
        """The places that count, and were read only in other ways."""
        others = [other for other in Transmission if other != kind and self.counted(other).any()]
        if not others or self.line_test == REBOUND_TEST:
            return {}
        is_covered = self.by_place.to_rows(self.by_place.any(self.own(kind)))
        found = {other: np.flatnonzero(self.counted(other) & ~is_covered) for other in others}
        return {other: self.places.take(rows).labels for other, rows in found.items() if len(rows)}

    def left_out(self, kind: Transmission) -> list[Note]:
        """The places that a calibration of one kind does not speak for."""
        uncovered = self.uncovered(kind).items()
        found: list[Note] = [READ_OTHERWISE(other.label, tuple(at)) for other, at in uncovered]
        strays = self.labels(self.is_stray & ~self.is_excluded)
        return [*found, IN_NO_REGION(strays)] if strays else found

    def exclusions(self) -> list[Place]:
        return list(dict.fromkeys(self.places.take(np.flatnonzero(self.is_excluded))))

    def weakest_first(self, flags: Flags) -> list[int]:
        """By velocity, or in a mixed region by the lower of a place's shares of the medians."""
        rows = np.flatnonzero(flags)
        rank = self.velocity
        if self.rests_on_rebound:
            rank = np.fmin(_share_of_median(self.velocity), _share_of_median(self.rebound))
        return rows[np.argsort(rank[rows], kind="stable")].tolist()

    def weakest_labels(self, flags: Flags) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.label, self.weakest_first(flags))))

    def labels(self, flags: Flags) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.label, np.flatnonzero(flags).tolist())))

    def label(self, row: int) -> str:
        place = self.places[row]
        stated = place.region if region_key(place.region) else "no region"
        return f"{place.label} ({stated})" if self.is_stray[row] else place.label


def _transmission_for_rebound(cores: Sequence[Core], surveyed: Ints) -> Transmission:
    """That of most cores, or else the best of those that were surveyed."""
    if cored := pulse_transmissions(cores):
        return Transmission(int(np.bincount(cored).argmax()))
    return Transmission(surveyed.min()) if len(surveyed) else Transmission.DIRECT


def _share_of_median(readings: Floats) -> Floats:
    known = readings[~np.isnan(readings)]
    return readings / np.median(known) if len(known) else readings


def _is_refused_by_model(file: ModelFile, readings: Readings, cores: Sequence[Core]) -> Flags:
    """For anything but damage, unless the cores vouch for it."""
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
