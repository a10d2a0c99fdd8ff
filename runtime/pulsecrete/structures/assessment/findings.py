"""One region, read in one way: its estimates, its calibration, and where to drill."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.calibration.results import refuse_implausible
from pulsecrete.calibration.suggesting import choose_rows
from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.errors import InputError
from pulsecrete.core.estimates import Estimate, Estimates, screen
from pulsecrete.core.groups import Groups, only
from pulsecrete.core.modelfile.file import ModelFile
from pulsecrete.core.notes import RowNotes
from pulsecrete.core.places import Place
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import CYLINDER
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.structures.assessment.notes import TOO_STRONG_FOR_CORES
from pulsecrete.structures.assessment.uniformity import Uniformity, uniformity
from pulsecrete.structures.conventional import Conventional, conventional_results
from pulsecrete.structures.site import Site
from pulsecrete.structures.survey.cores import Cores
from pulsecrete.structures.survey.defects import Velocities
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.regions import Region
from pulsecrete.structures.survey.survey import Survey

_FIRST_ROUND, _LATER_ROUNDS = 3, 2  # cores
_STRONGEST_MPA = 120  # as a median. The load in kN on a 100 mm core of 16 MPa is more.


class PlaceFinding(NamedTuple):
    """One of `Findings`' places, for showing. A number that it lacks is NaN."""

    position: int
    place: Place
    kind: Transmission
    inputs: dict[str, float]
    shots: int
    velocity_m_s: float
    possible_defect: bool
    has_refused_shot: bool
    estimate: Estimate
    rebound: float


@dataclass
class Findings:
    """Its arrays have an entry for each of its places. Each part is worked out on first use."""

    file: ModelFile
    survey: Survey
    region: Region
    kind: Transmission
    site: Site | None = None
    cores: Cores | None = None  # the region's, for this kind. Damaged ones give no site.

    @cached_property
    def conventional(self) -> Conventional | None:
        """What the cores give without the model, if any was read in this way, or none was read."""
        cores = self.cores
        if cores is None or cores.is_empty or (cores.rows and not cores.calibrating):
            return None
        return conventional_results(self.survey.task, cores, self.region)

    @cached_property
    def rows(self) -> Ints:
        """Its places' positions among the values of the region, and of its survey."""
        return np.flatnonzero(self.region.own(self.kind)).astype(np.int32)

    @cached_property
    def places(self) -> PlaceList:
        return self.region.places.take(self.rows)

    @property
    def velocity(self) -> Floats:
        return self.region.velocity[self.rows]

    @property
    def rebound(self) -> Floats:
        return self.region.rebound[self.rows]

    @property
    def has_velocities(self) -> bool:
        return bool((~np.isnan(self.velocity)).any())

    @property
    def has_rebounds(self) -> bool:
        return bool((~np.isnan(self.rebound)).any())

    @cached_property
    def cored_places(self) -> int:
        """Those that have both a core and a reading."""
        return len({core.place.key for core in self.cores.calibrating}) if self.cores else 0

    @property
    def is_rebound_alone(self) -> bool:
        """Whether its transmission means nothing, as no pulse was sent."""
        return bool(len(self.rows)) and not self.survey.value_has_pulse[self.rows].any()

    @property
    def spread(self) -> Floats:
        """The range of each place's repeated shots, over its velocity."""
        values, velocities = self.survey.values, PULSE_TEST.values(self.survey.shots)
        span = self.survey.shot_groups.span(only(values.counts, velocities))
        return only(~values.is_slope, span)[self.rows] / self.velocity

    @property
    def counts(self) -> Flags:
        return self.region.counted(self.kind)[self.rows]

    @property
    def possible_defect(self) -> Flags:
        return self.region.possible_defect[self.rows]

    @property
    def is_excluded(self) -> Flags:
        return self.region.is_excluded[self.rows]

    @property
    def is_cored(self) -> Flags:
        return self.region.is_cored[self.rows]

    @cached_property
    def readings(self) -> Readings:
        whole = self.survey.values.readings
        readings = whole.take(self.rows)
        if readings.size == whole.size:  # so that a large region is held once
            readings.numbers = dict(whole.numbers)
        for position, cautions in self._region_cautions.items():
            readings.cautions[position] += cautions
        return readings

    @cached_property
    def estimates(self) -> Estimates:
        return estimate_with(self.file, self.readings, self.site)

    @cached_property
    def shots(self) -> Ints:
        """Its shots' positions among the survey's."""
        is_own = np.zeros(self.survey.shot_groups.count, dtype=bool)
        is_own[self.rows] = True
        return np.flatnonzero(self.survey.shot_groups.to_rows(is_own))

    @cached_property
    def shot_positions(self) -> Ints:
        """For each of those, its place's position here."""
        return np.searchsorted(self.rows, self.survey.shot_groups.of_row[self.shots])

    @cached_property
    def shot_velocity(self) -> Floats:
        return PULSE_TEST.values(self.survey.single_shots)[self.shots]

    @cached_property
    def shot_estimates(self) -> Estimates:
        """For each shot, taken alone."""
        shots = self.survey.single_shots.take(self.shots)
        cautions = self._region_cautions
        for shot, position in enumerate(self.shot_positions.data):
            if position in cautions:
                shots.cautions[shot] += cautions[position]
        return estimate_with(self.file, shots, self.site)

    def at(self, position: int) -> PlaceFinding:
        row = self.rows[position]
        return PlaceFinding(
            position,
            self.places[position],
            self.kind,
            self.readings.row(position),
            int(self.survey.values.shots[row]),
            float(self.region.velocity[row]),
            bool(self.region.possible_defect[row]),
            bool(self.region.has_refused_reading[row]),
            self.estimates.at(position),
            float(self.region.rebound[row]),
        )

    @cached_property
    def _region_cautions(self) -> RowNotes:
        is_own = self.region.own(self.kind)
        return {
            int(np.searchsorted(self.rows, row)): cautions
            for row, cautions in self.region.defects.cautions(self.region.too_slow).items()
            if is_own[row]
        }

    @property
    def basis(self) -> str:
        """The specimens that its estimates are for."""
        return self.site.basis if self.site else self.file.metadata.data.basis

    @property
    def mean_mpa(self) -> float | None:
        """Of the places that count."""
        strengths = self._counted_strengths
        return float(strengths.mean()) if len(strengths) else None

    @property
    def lowest_mpa(self) -> float | None:
        strengths = self._counted_strengths
        return float(strengths.min()) if len(strengths) else None

    @property
    def _counted_strengths(self) -> Floats:
        return self.estimates.strength_mpa[self.counts & self.estimates.scored]

    @cached_property
    def elements(self) -> tuple[list[str], Groups]:
        """Its elements, as first spelt, and each place's."""
        return self.places.by_element()

    @cached_property
    def uniformity(self) -> Uniformity:
        everywhere = Groups(np.zeros(len(self.rows), dtype=np.int64), 1)
        return uniformity([""], everywhere, *self._counted_readings)[0]

    @cached_property
    def uniformity_by_element(self) -> list[Uniformity]:
        return uniformity(*self.elements, *self._counted_readings)

    @property
    def _counted_readings(self) -> tuple[Floats, Floats]:
        return only(self.counts, self.velocity), only(self.counts, self.rebound)

    @cached_property
    def next_cores(self) -> list[int]:
        """Places that the cores do not represent. Otherwise three at first, and then two at a time.

        A crew drills a whole round before it has any result. So a round rests on the earlier
        rounds' cores alone, and its places stay the same until it is complete.
        """
        needed = self.conventional.to_drill if self.conventional else ()
        if own := [row for row in needed if self.region.transmission[row] == self.kind]:
            return np.searchsorted(self.rows, own).tolist()
        cores = self.site.used if self.site else []
        drilled = list(dict.fromkeys(core.place.key_in_region for core in cores))
        if len(drilled) < _FIRST_ROUND:
            count, in_round = _FIRST_ROUND, len(drilled)
        else:
            count, in_round = _LATER_ROUNDS, (len(drilled) - _FIRST_ROUND) % _LATER_ROUNDS
        if self.site is None or self.site.is_vouched or not in_round:
            return self.suggest(count)
        this_round = drilled[-in_round:]
        earlier = tuple(core for core in cores if core.place.key_in_region not in this_round)
        site = Site(self.file, replace(self.site.cores, rows=earlier)) if earlier else None
        was_cored = self.is_cored.copy()
        for position in np.flatnonzero(was_cored).tolist():
            was_cored[position] = self.places[position].key_in_region not in this_round
        return [place for place in self._choose(count, site, was_cored) if not self.is_cored[place]]

    def suggest(self, count: int) -> list[int]:
        """The sound, undrilled places whose cores would leave the model least uncertain."""
        return self._choose(count, self.site, self.is_cored)

    def _choose(self, count: int, site: Site | None, is_cored: Flags) -> list[int]:
        sound = self.counts & ~self.possible_defect & self.estimates.scored & ~is_cored
        features = self.readings.features(self.file.envelope.names)
        return choose_rows(self.file, features, np.flatnonzero(sound), count, site)


def findings_of(
    file: ModelFile,
    survey: Survey,
    cores: Cores,
    rest: Velocities | None = None,
    calibrate: Callable[[ModelFile, Cores, Region], Site] = Site,
) -> list[Findings]:
    """For each way in which the cores' region was read. Raises InputError for unusable cores.

    The survey holds only places that bear on the region. Any others of those are the `rest`.
    """
    region = Region.of(file, survey, cores.region, cores.rows, rest)
    found = []
    _refuse_implausible_unpaired(file, cores, region)
    for kind in region.kinds or ([] if cores.is_empty else [Transmission.DIRECT]):
        own = replace(cores, transmission=kind.label)
        site = None
        if own.can_calibrate(file):
            site = calibrate(file, own, region)
        elif own.calibrating:  # too few damaged cores calibrate nothing, and must still be usable
            own.converted(own.calibrating, CYLINDER)
            refuse_implausible(file, own.calibrating)
        found.append(Findings(file, survey, region, kind, site, own))
    return found


def _refuse_implausible_unpaired(file: ModelFile, cores: Cores, region: Region) -> None:
    """Loads must not pass for strengths. The region's usual velocity stands for a core's own."""
    if not cores.unpaired:
        return
    median = float(np.median(cores.converted(cores.unpaired, CYLINDER).strengths))
    if median > _STRONGEST_MPA:
        raise InputError(TOO_STRONG_FOR_CORES(median))
    velocities = region.velocity[~np.isnan(region.velocity)]
    if len(velocities):
        usual = {PULSE_TEST.column.name: float(np.quantile(velocities, 0.75))}
        refuse_implausible(file, [replace(c, inputs=c.inputs | usual) for c in cores.unpaired])


def estimate_with(file: ModelFile, readings: Readings, site: Site | None) -> Estimates:
    """The estimates of readings that the site, if there is one, is known to cover."""
    features = readings.features(file.envelope.names)
    estimates = screen(file, readings, features)
    if site:
        site.estimate(readings, features, estimates, np.arange(readings.size))
    return estimates
