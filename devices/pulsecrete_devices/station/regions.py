"""Fetch a region from the record, and hand it to the runtime."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete import Model
from pulsecrete.core.api import (
    UNPLACED,
    Estimate,
    ExcludedCore,
    InputError,
    Ints,
    ModelFile,
    Note,
    Place,
    Task,
    cols,
    may_be_of_region,
    name_key,
)
from pulsecrete.structures.api import (
    Assessment,
    Core,
    Cores,
    Findings,
    PlaceFinding,
    Site,
    Survey,
    UnpairedCore,
    Velocities,
    assess_region,
    conversion_for,
    findings_of,
    make_core,
    make_unpaired,
    may_stand_out,
    pair,
    shot_task,
)
from pulsecrete_devices.record.connection import in_parts
from pulsecrete_devices.record.cores import StoredCore
from pulsecrete_devices.record.places import LastChange, StoredRegion
from pulsecrete_devices.record.projects import StoredModel
from pulsecrete_devices.record.record import Record

_REGIONS_CACHED = 16
_CHANGES_BEHIND = 128  # places. A page's view of the record may be a few changes old.
_last_opened: dict[str, Model] = {}  # by checksum, shared between threads


def open_model(record: Record, stored: StoredModel) -> Model:
    model = _last_opened.get(stored.checksum)
    if model is None:
        model = Model(ModelFile(record.projects.model_content(stored.id), stored.name))
        _last_opened.clear()
        _last_opened[stored.checksum] = model
    return model


class ShotFinding(NamedTuple):
    """An active (not withdrawn) reading, as estimated today."""

    reading_id: int
    place_id: int
    findings: Findings
    place_position: int  # in the findings
    velocity_m_s: float
    estimate: Estimate


class FetchedSurvey(NamedTuple):
    """Some places with their active readings, and the ids of both in the survey's order."""

    survey: Survey
    place_ids: Ints
    reading_ids: Ints
    turns: Ints


def fetch_survey(record: Record, task: Task, place_ids: Collection[int]) -> FetchedSurvey:
    in_order = np.sort(np.fromiter(place_ids, dtype=np.int64))
    places, specimens = record.places.names_of(in_order)
    reading_ids, of_places, turns, shots = record.readings.active(in_order)
    shot_place = np.searchsorted(in_order, of_places).astype(np.int32)
    if specimens:
        shots.texts[cols.SPECIMEN.name] = [
            specimens.get(index, "") for index in shot_place.tolist()
        ]
    shot_task(task).apply_checks(shots)
    return FetchedSurvey(Survey(task, places, shots, shot_place), in_order, reading_ids, turns)


class FetchedRegion:
    """Make one inside a transaction.

    With `around`, it holds just those places and the cored ones. That is quick in any region, and
    gives those places the same findings.
    """

    def __init__(
        self, record: Record, stored: StoredRegion, around: Collection[int] | None = None
    ) -> None:
        self.stored = stored
        self.project = record.projects.get(stored.project_id)
        self.stored_model = record.projects.model(self.project.model_id)
        self.model = open_model(record, self.stored_model)
        cores = record.cores.in_region(stored.id)
        self.stored_cores = [core for core in cores if not core.withdrawal_reason]
        self._is_surveyed = bool(cores and record.readings.transmissions_in(stored.id))
        self._withdrawn = [core for core in cores if core.withdrawal_reason]
        ids = self._place_ids(record, around)
        fetched = fetch_survey(record, self.model.task, ids)
        self.survey, self.place_ids, self.reading_ids, self._turns = fetched
        rest = None if around is None else self._rest(record, around)
        self.problem: InputError | None = None  # why its cores give no calibration
        calibrate = Site if around is None else _cached_site
        try:
            cores_used = self._cores()
            self.findings = findings_of(self.model.file, self.survey, cores_used, rest, calibrate)
        except InputError as error:
            self.problem = error
            no_cores = Cores(stored.name, None, code=self.project.settings.code)
            self.findings = findings_of(self.model.file, self.survey, no_cores, rest)

    @property
    def has_placed_cores(self) -> bool:
        return any(_is_placed(core) for core in self.stored_cores)

    @property
    def has_surveyed_cores(self) -> bool:
        return self._is_surveyed and self.has_placed_cores

    @cached_property
    def assessments(self) -> list[Assessment]:
        problem = self.problem.cause if self.problem else None
        return assess_region(self.findings, problem, self.stored.specified_mpa)

    @cached_property
    def paired(self) -> list[Core | Note]:
        """First the cores that are not joined to the survey, and then the others."""
        apart, drilled = [], []
        takes_rebound = cols.REBOUND.name in self.model.task.required_any
        for core in self.stored_cores:
            given = (core.specimen, core.stated)
            if cols.VELOCITY.name in core.stated or (_is_placed(core) and self._is_surveyed):
                place = int(np.searchsorted(self.place_ids, core.place_id))
                shots_before = int(np.searchsorted(self._turns, core.last_turn, side="right"))
                drilled.append(UnpairedCore(core.id, place, *given, shots_before))
            elif self._is_surveyed or core.place.location == UNPLACED:
                apart.append(make_unpaired(core.id, replace(core.place, location=UNPLACED), *given))
            elif takes_rebound and cols.REBOUND.name in core.stated:
                apart.append(make_core(core.id, core.place, *given))
            else:
                apart.append(make_unpaired(core.id, core.place, *given))
        return [*apart, *pair(self.survey, drilled)]

    def ids_of(self, findings: Findings) -> Ints:
        """The ids of its places."""
        return self.place_ids[self.survey.value_place[findings.rows]]

    def at_place(self, place_id: int) -> list[PlaceFinding]:
        """For each way in which a place was read."""
        return [
            findings.at(position)
            for findings in self.findings
            for position in np.flatnonzero(self.ids_of(findings) == place_id).tolist()
        ]

    def shots(self, among: Collection[int] | None = None) -> Iterator[ShotFinding]:
        """Its readings, or those with these ids."""
        for findings in self.findings:
            ids = self.reading_ids[findings.shots]
            wanted = np.ones(len(ids), dtype=bool) if among is None else np.isin(ids, [*among])
            place_ids = self.place_ids[self.survey.shot_place[findings.shots]]
            for shot in np.flatnonzero(wanted).tolist():
                yield ShotFinding(
                    int(ids[shot]),
                    int(place_ids[shot]),
                    findings,
                    int(findings.shot_positions[shot]),
                    float(findings.shot_velocity[shot]),
                    findings.shot_estimates.at(shot),
                )

    def _cores(self) -> Cores:
        rows = []
        for result in self.paired:
            if isinstance(result, Note):
                raise InputError(result)
            rows.append(result)
        bases = {core.basis for core in self.stored_cores if core.basis}
        if len(bases) > 1:
            raise InputError("A region's cores of no stated size are all cubes, or all cylinders.")
        settings = self.project.settings
        return Cores(
            self.stored.name,
            next(iter(bases), None),
            conversion_for(settings.code, settings.rule).name,
            code=settings.code,
            is_small_region=bool(self.stored.is_small),
            excluded=tuple(
                ExcludedCore(
                    Place("", c.place.element, c.place.location), c.specimen, c.withdrawal_reason
                )
                for c in self._withdrawn
            ),
        ).holding(rows)

    def _rest(self, record: Record, around: Collection[int]) -> Velocities | None:
        """The region's other places, if one that is asked for may stand out from them."""
        is_asked_for = np.isin(self.place_ids[self.survey.value_place], [*around])
        slowest = np.nanmin(self.survey.values.velocities[is_asked_for], initial=np.inf)
        if not may_stand_out(float(slowest)):
            return None
        return _velocities_apart_from(record, self.model, self.stored, self.place_ids)

    def _place_ids(self, record: Record, around: Collection[int] | None) -> Collection[int]:
        if around is None:
            return record.places.ids_in(_regions_bearing_on(record, self.stored))
        ids = {*around, *(core.place_id for core in self.stored_cores)}
        ids.update(record.readings.places_beside_rebound(self.stored.id))
        if any(derivation.spans_rows for derivation in self.model.task.derivations):
            specimens = record.places.specimens_in(self.stored.id)
            wanted = {name_key(specimens[place_id]) for place_id in ids & specimens.keys()}
            ids |= {place_id for place_id, name in specimens.items() if name_key(name) in wanted}
        return ids


def _is_placed(core: StoredCore) -> bool:
    return core.place.location != UNPLACED and core.place.is_named


def fetch_region(record: Record, region_id: int) -> FetchedRegion:
    return FetchedRegion(record, record.places.region(region_id))


def cored_part_of(record: Record, region_id: int) -> FetchedRegion:
    return FetchedRegion(record, record.places.region(region_id), around=())


def calibration_problem(record: Record, region_id: int) -> InputError | None:
    """Why a region's cores give no calibration."""
    return cored_part_of(record, region_id).problem


def regions_of(record: Record, project_id: int) -> Iterator[FetchedRegion]:
    """One at a time, as each may be large."""
    return (FetchedRegion(record, stored) for stored in record.places.regions(project_id))


def regions_around(record: Record, place_ids: Collection[int]) -> dict[int, FetchedRegion]:
    """By region id, as much of each region as the map's findings at these places need."""
    by_region: dict[int, list[int]] = {}
    for place in record.places.with_ids(place_ids):
        by_region.setdefault(place.region_id, []).append(place.id)
    return {
        region_id: FetchedRegion(record, record.places.region(region_id), ids)
        for region_id, ids in by_region.items()
    }


def _regions_bearing_on(record: Record, stored: StoredRegion) -> frozenset[int]:
    """The region, and those whose places may be of it."""
    regions = record.places.regions(stored.project_id)
    others = [each.id for each in regions if may_be_of_region(each.name, stored.name)]
    return frozenset([stored.id, *others])


_cached_sites: dict[tuple[str, str], Site] = {}  # shared between threads


def _cached_site(file: ModelFile, cores: Cores, _part_of_region: object) -> Site:
    """Fitting takes a third of a new reading's time, and needs only the model and the cores."""
    key = (cores.region, cores.transmission)
    site = _cached_sites.get(key)
    if site is None or site.file is not file or site.cores != cores:
        if len(_cached_sites) > _REGIONS_CACHED:
            _cached_sites.clear()
        site = _cached_sites[key] = Site(file, cores)
    return site


class _CachedVelocities(NamedTuple):
    """A region's velocities as they were just after a change, each with its place."""

    change: LastChange
    place_ids: Ints
    velocities: Velocities


_cached: dict[tuple[str, int, frozenset[int]], _CachedVelocities] = {}  # shared between threads


def _velocities_apart_from(
    record: Record, model: Model, stored: StoredRegion, left_out: Ints
) -> Velocities:
    """Only the places that have changed since this process last asked are fetched."""
    region_ids = _regions_bearing_on(record, stored)
    key = (model.metadata.checksum, stored.id, region_ids)
    known = _cached.get(key)
    changed = record.places.changed_since(known.change) if known else None
    if known is None or changed is None:
        known, changed = None, record.places.ids_in(region_ids)

    parts = [_without(changed, known.place_ids, known.velocities)] if known else []
    for some_ids in in_parts(changed):
        fetched = fetch_survey(record, model.task, record.places.those_in(region_ids, some_ids))
        survey = fetched.survey
        is_stray = ~survey.in_region(stored.name)
        found = Velocities(survey.values.velocities, survey.value_transmission, is_stray)
        parts.append((fetched.place_ids[survey.value_place].astype(np.int32), *found))
    place_ids, *columns = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()

    if known is None or len(changed) > _CHANGES_BEHIND:
        if len(_cached) > _REGIONS_CACHED:
            _cached.clear()
        _cached[key] = _CachedVelocities(
            record.places.last_change(), place_ids, Velocities(*columns)
        )
    _, *columns = _without(left_out, place_ids, Velocities(*columns))
    return Velocities(*columns)


def _without(left_out: Ints, place_ids: Ints, velocities: Velocities) -> tuple[Any, ...]:
    """The ids of the other places, and then their velocities' columns."""
    is_kept = ~np.isin(place_ids, left_out)
    return tuple(column[is_kept] for column in (place_ids, *velocities))
