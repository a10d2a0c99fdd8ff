"""A survey: places, their shots, and the value that each place has for each transmission."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from pulsecrete.core.arrays import Flags, Ints
from pulsecrete.core.columns import SAYS_NO, SPECIMEN
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups
from pulsecrete.core.places import (
    EXCLUSION,
    REGION,
    Place,
    excluded,
    find_place,
    name_key,
    region_key,
)
from pulsecrete.core.readings import Readings
from pulsecrete.core.spelling import may_be_of_region
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.pulse import Transmission
from pulsecrete.sheets.rows import Sheet, row_places
from pulsecrete.structures.survey.place_list import PlaceList
from pulsecrete.structures.survey.rebound_shots import (
    is_rebound_alone,
    joined_transmissions,
    mark_refused_rebounds,
)
from pulsecrete.structures.survey.shots import Combined, combine, take_slopes
from pulsecrete.structures.survey.visits import refuse_unclear_visits


class Survey:
    """`shots` are in the order taken, and `shot_place` has each one's index in `places`.

    `values` has a row for each place and transmission that has shots.
    """

    def __init__(
        self, task: Task, places: Sequence[Place], shots: Readings, shot_place: Ints
    ) -> None:
        self.task = task
        self.places = PlaceList.of(places)
        self.shots = shots
        self.shot_place = shot_place
        self.value_place, self.value_transmission, self.shot_groups = group_shots(shots, shot_place)

    @classmethod
    def of_sheet(cls, task: Task, sheet: Sheet, unnamed_region: str = "") -> "Survey":
        """A sheet with no region column is taken to be all of `unnamed_region`."""
        shots = sheet.readings
        if not shots.size:
            raise InputError("The survey has no readings.")
        shots.texts.setdefault(REGION.name, [unnamed_region] * shots.size)
        mark_refused_rebounds(shots)
        places, shot_place = places_of(sheet)
        return cls(task, places, shots, shot_place)

    @classmethod
    def empty(cls, task: Task) -> "Survey":
        """For cores alone."""
        return cls(task, [], Readings(0), np.zeros(0, dtype=np.int64))

    def excluding(self, reasons: Mapping[str, str], region: str | None = None) -> "Survey":
        """With reasons to leave out places, by name. A name is looked for in any given region."""
        if not reasons:
            return self
        places = list(self.places)
        among = [
            index
            for index, place in enumerate(places)
            if region is None or region_key(place.region) in (region_key(region), "")
        ]
        for reference, reason in reasons.items():
            index = among[find_place([places[i] for i in among], reference)]
            places[index] = excluded(places[index], reason)
        return Survey(self.task, places, self.shots, self.shot_place)

    @cached_property
    def values(self) -> Combined:
        values = combine(self.shots, self.shot_groups)
        regions = (place.region for place in self.places.take(self.value_place))
        derive_across_places(self.task, values, regions, self.value_transmission)
        return values

    @property
    def value_has_pulse(self) -> Flags:
        """Any other value is a place's rebound number alone, whose transmission means nothing."""
        return self.shot_groups.any(~is_rebound_alone(self.shots))

    @cached_property
    def single_shots(self) -> Readings:
        """The shots, each to be estimated alone, with what it must take from the others."""
        shots = self.shots.take(np.arange(self.shots.size))
        take_slopes(shots, self.shot_place)
        for derivation in self.task.derivations:
            if derivation.spans_rows:
                derived = self.values.readings.column(derivation.target)
                stated = shots.column(derivation.target)
                of_place = self.shot_groups.to_rows(derived)
                shots.numbers[derivation.target] = np.where(np.isnan(stated), of_place, stated)
        return shots

    @cached_property
    def region_names(self) -> dict[str, str]:
        """Each region as first spelt, by its key."""
        return {region_key(name): name for name in self._regions[0]}

    def in_region(self, name: str) -> Flags:
        """Which values are of a region."""
        is_it = np.array(list(self.region_names), dtype=str) == region_key(name)
        return self._regions[1].to_rows(is_it)[self.value_place]

    def shots_bearing_on(self, region: str) -> Ints:
        """Those of a region, and those that may be, as they name none or a slip for it."""
        names, regions = self._regions
        bears = np.array([may_be_of_region(name, region) for name in names], dtype=bool)
        return np.flatnonzero(regions.to_rows(bears)[self.shot_place])

    def take(self, shots: Ints) -> "Survey":
        """Some of its shots, in order, with their places."""
        if len(shots) == self.shots.size:
            return self
        places, shot_place = np.unique(self.shot_place[shots], return_inverse=True)
        return Survey(self.task, self.places.take(places), self.shots.take(shots), shot_place)

    @cached_property
    def _regions(self) -> tuple[list[str], Groups]:
        return self.places.by_region()


def places_of(sheet: Sheet) -> tuple[list[Place], Ints]:
    """The sheet's places, with any reasons that it gives to exclude them, and each row's place."""
    places, row_place = row_places(sheet.readings, sheet.row_names)
    refuse_unclear_visits(sheet.readings, row_place, sheet.row_names)
    for index, reason in zip(row_place.tolist(), sheet.readings.text(EXCLUSION.name), strict=True):
        if reason.lower() not in SAYS_NO:
            places[index] = excluded(places[index], reason)
    return places, row_place


def group_shots(shots: Readings, owners: Ints) -> tuple[Ints, Ints, Groups]:
    """A group for each owner and transmission: their owners, their transmissions, and the rows."""
    pairs = owners * len(Transmission) + joined_transmissions(shots, owners)
    distinct, group = np.unique(pairs, return_inverse=True)
    owner, transmission = np.divmod(distinct, len(Transmission))
    # A region may have 100,000 of each, so they take no more bytes than they need.
    groups = Groups(group.astype(np.int32), len(distinct))
    return owner.astype(np.int32), transmission.astype(np.int8), groups


def derive_across_places(
    task: Task, values: Combined, regions: Iterable[str], transmission: Ints
) -> None:
    """Add the inputs that come from all of a specimen's segments, read in one way."""
    derivations = [derivation for derivation in task.derivations if derivation.spans_rows]
    readings = values.readings
    if not derivations or SPECIMEN.name not in readings.texts:
        return
    usable = values.velocities
    _, region = np.unique(list(map(region_key, regions)), return_inverse=True)
    batches = region * len(Transmission) + transmission
    for batch in np.unique(batches):
        rows = np.flatnonzero(batches == batch)
        part = readings.take(rows)
        spelt: dict[str, str] = {}
        names = part.texts[SPECIMEN.name]
        part.texts[SPECIMEN.name] = [spelt.setdefault(name_key(name), name) for name in names]
        part.numbers[task.main_test.column.name] = usable[rows]
        for derivation in derivations:
            derivation.derive(part)
            target = derivation.target
            readings.numbers.setdefault(target, readings.column(target))[rows] = part.column(target)
        for row, faults in part.faults.items():
            if not np.isnan(usable[rows[row]]):
                readings.cautions[int(rows[row])] += faults
