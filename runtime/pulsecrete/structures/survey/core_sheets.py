"""Take cores from a sheet: with their own readings, or joined to a survey by place."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.arrays import Flags, Floats, Ints
from pulsecrete.core.columns import CORE_ID, LOCATION, MEASURED, SPECIMEN
from pulsecrete.core.errors import InputError
from pulsecrete.core.groups import Groups
from pulsecrete.core.notes import Note
from pulsecrete.core.places import REGION, UNPLACED, Place, name_key, region_key
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import ExcludedCore, Specimen
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.hammer_corrections import ReboundNotUsed
from pulsecrete.core.tasks.rebound import REBOUND
from pulsecrete.sheets import results
from pulsecrete.sheets.exclusions import split_excluded
from pulsecrete.sheets.reading.dates import DATE
from pulsecrete.sheets.region_choice import CORE_NAMES_NO_REGION
from pulsecrete.sheets.rows import Sheet, row_places
from pulsecrete.structures.survey import notes
from pulsecrete.structures.survey.cores import Core
from pulsecrete.structures.survey.matching import Matcher
from pulsecrete.structures.survey.pairing import UnpairedCore, make_core, make_unpaired, pair_each
from pulsecrete.structures.survey.shots import combine
from pulsecrete.structures.survey.survey import Survey, derive_across_places, group_shots
from pulsecrete.structures.survey.visits import refuse_unclear_visits, refuse_unreadable_date

_SPREAD_OF_SHOTS = 0.05  # of one core, as a share of their mean


class CoreInRegion(NamedTuple):
    region: str
    core: Core
    stated: Mapping[str, float]  # what its own rows give: any reading, age or rebound


def take_cores(
    task: Task,
    sheet: Sheet,
    survey: Survey | None = None,
    chosen_region: str | None = None,
    other_regions: Sequence[str] = (),
) -> list[CoreInRegion]:
    """A core that cannot be used stops the work, as it may be the weakest.

    `other_regions` are known already, and have no survey.
    """
    readings = sheet.readings
    if not _names_segments(task, readings, survey):
        results.name_specimens(readings)
    if not task.indirect_tests:
        return _one_for_each_row(sheet)

    test = task.main_test
    has_shot = ~np.isnan(test.values(readings))
    matcher = Matcher(survey or Survey.empty(task))
    named_regions = readings.text(REGION.name)
    is_surveyed = [matcher.surveys(n) if n else bool(survey) for n in named_regions]
    if REBOUND.name in task.required_any:
        has_shot |= ~np.isnan(readings.column(REBOUND.name)) & ~np.array(is_surveyed, dtype=bool)
    _clear_unplaced_locations(readings)
    _name_runs_of_shots(sheet, test.values(readings))
    places, row_place = row_places(readings, sheet.row_names)
    _, names = results.row_labels(sheet)
    sheet.notes.extend(rebounds_not_used(readings, names))
    row_core = _number_cores(readings, row_place, has_shot)
    specimens = results.checked_specimens(readings, names)
    refuse_unclear_visits(readings, row_core, sheet.row_names)
    first_rows = np.unique(row_core, return_index=True)[1].tolist()
    has_shots = Groups(row_core, len(first_rows)).any(has_shot)
    regions = {region_key(name): name for name in (*other_regions, *named_regions) if name}
    names_regions = any(named_regions)
    # A core's number stands for its location only if the survey knows some core by it.
    names_locations = LOCATION.name in readings.texts or any(map(matcher.has, places))

    own_places, drilled, unpaired = {}, [], []
    for index, row in enumerate(first_rows):
        place, stated = places[row_place[row]], results.stated_inputs(readings, row)
        is_placed = names_locations and place.is_named
        if is_placed and is_surveyed[row] and not has_shots[index]:
            found = matcher.only_match(place, names[row])
            drilled.append(UnpairedCore(index + 1, found, specimens[row], stated))
            continue
        if not survey and not place.region and names_regions:
            raise InputError(CORE_NAMES_NO_REGION(place.label))
        if matcher.index_of(place) is None:
            place = replace(place, region=matcher.region_of(place, regions, chosen_region))
        if has_shots[index]:
            own_places[index] = matcher.completed(place)
        else:
            place = place if is_placed else replace(place, location=UNPLACED)
            core = make_unpaired(index + 1, place, specimens[row], stated)
            unpaired.append(CoreInRegion(place.region, core, stated))
    by_core = [specimens[row] for row in first_rows]
    cores = _with_own_shots(task, readings, has_shot, row_core, own_places, by_core)
    if survey:
        off_the_survey = []
        for own in cores:
            number = own.core.number or 0
            at = matcher.index_of(places[row_place[first_rows[number - 1]]])
            if at is None:
                off_the_survey.append(own)
            else:
                drilled.append(UnpairedCore(number, at, by_core[number - 1], own.stated))
        cores = off_the_survey + _joined(survey, drilled)
    return sorted(cores + unpaired, key=lambda each: each.core.number or 0)


def _clear_unplaced_locations(readings: Readings) -> None:
    """A sheet may say in words that a core has no place, as the station's exports do."""
    if locations := readings.texts.get(LOCATION.name):
        readings.texts[LOCATION.name] = ["" if name_key(n) == UNPLACED else n for n in locations]


def _one_for_each_row(sheet: Sheet) -> list[CoreInRegion]:
    """For a model of a user's own table, whose rows have no shots."""
    places, names = results.row_labels(sheet)
    cores = []
    for row, specimen in enumerate(results.checked_specimens(sheet.readings, names)):
        inputs = results.stated_inputs(sheet.readings, row)
        core = make_core(row + 1, places[row], specimen, inputs)
        cores.append(CoreInRegion(places[row].region, core, inputs))
    return cores


def _names_segments(task: Task, readings: Readings, survey: Survey | None) -> bool:
    """Whether a specimen holds several places. If not, it is the laboratory's name for a core."""
    if survey:
        return SPECIMEN.name in survey.shots.texts
    return LOCATION.name in readings.texts or task.spans_rows([SPECIMEN.name])


def _name_runs_of_shots(sheet: Sheet, values: Floats) -> None:
    """In a sheet with no names, rows that repeat a strength and a reading are one core's shots."""
    readings = sheet.readings
    if readings.texts.keys() & {LOCATION.name, CORE_ID.name, SPECIMEN.name} or not readings.size:
        return
    measured = readings.column(MEASURED.name)
    starts = np.append(True, measured[1:] != measured[:-1])
    runs = Groups(np.cumsum(starts) - 1, int(starts.sum()))
    agree = runs.span(values) <= _SPREAD_OF_SHOTS * runs.mean(values)
    if runs.count > 1 and agree.all() and (np.bincount(runs.of_row) > 1).all():
        first_rows = runs.to_rows(np.flatnonzero(starts)).tolist()
        readings.texts[LOCATION.name] = [sheet.row_names[row] for row in first_rows]
        sheet.notes.append(notes.ROWS_ARE_SHOTS(readings.size, runs.count))


def rebounds_not_used(readings: Readings, names: Sequence[str]) -> list[Note]:
    """Why cores' rebound numbers were set aside, as a core has no cautions of its own."""
    by_cause: dict[Note, list[str]] = {}
    for row, cautions in sorted(readings.cautions.items()):
        for note in cautions:
            if isinstance(note, ReboundNotUsed):
                by_cause.setdefault(note, []).append(names[row])
    return [notes.OwnReboundNotUsed(tuple(cores), cause) for cause, cores in by_cause.items()]


def _number_cores(readings: Readings, row_place: Ints, has_shot: Flags) -> Ints:
    """Each row's core, from 0. Rows that agree in place, name, strength and size are its shots.

    A row that leaves these empty continues the core above, and is filled from it.
    """
    given = [column.name for column in results.SPECIMEN_COLUMNS if column.name in readings.numbers]
    sizes = readings.features(given)
    ids = list(readings.text(CORE_ID.name))
    numbers: dict[tuple[object, ...], int] = {}
    row_core = []
    for row, place in enumerate(row_place.tolist()):
        if row and place == row_place[row - 1] and ids[row] in ("", ids[row - 1]):
            agrees = np.isnan(sizes[row]) | (sizes[row] == sizes[row - 1])
            if has_shot[row] and agrees.all():
                sizes[row], ids[row] = sizes[row - 1], ids[row - 1]
        key = (place, name_key(ids[row]), *np.nan_to_num(sizes[row]).tolist())
        row_core.append(numbers.setdefault(key, len(numbers)))
    readings.numbers |= dict(zip(given, sizes.T, strict=True))
    return np.array(row_core, dtype=np.int64)


def _with_own_shots(
    task: Task,
    readings: Readings,
    has_shot: Flags,
    row_core: Ints,
    places: dict[int, Place],
    specimens: list[Specimen],
) -> list[CoreInRegion]:
    rows = np.flatnonzero(has_shot)
    if not len(rows):
        return []
    shots = readings.take(rows)
    owner, transmission, groups = group_shots(shots, row_core[rows])
    values = combine(shots, groups)
    derive_across_places(task, values, [places[index].region for index in owner], transmission)
    cores = []
    for value, index in enumerate(owner.tolist()):
        if faults := values.readings.faults.get(value):
            raise InputError(results.UNUSABLE_CORE(specimens[index].name, tuple(faults)))
        place, inputs = places[index], results.stated_inputs(values.readings, value)
        core = make_core(index + 1, place, specimens[index], inputs)
        cores.append(CoreInRegion(place.region, core, inputs))
    return cores


def _joined(survey: Survey, drilled: list[UnpairedCore]) -> list[CoreInRegion]:
    cores = []
    for own, paired in zip(drilled, pair_each(survey, drilled), strict=True):
        for result in paired:
            if isinstance(result, Note):
                raise InputError(result)
            cores.append(CoreInRegion(survey.places[own.place].region, result, own.stated))
    return cores


def typed_core(sheet: Sheet) -> tuple[Specimen, dict[str, float], list[ExcludedCore]]:
    """One core from a form: its specimen, its stated inputs, and any exclusion.

    The user can correct it at once, so what a sheet would only be cautioned for is refused.
    """
    row = sheet.readings
    (specimen,) = results.checked_specimens(row, sheet.row_names)
    if doubts := rebounds_not_used(row, sheet.row_names):
        raise InputError(doubts[0])
    results.sheet_basis(sheet, None)
    _, left_out = split_excluded(sheet)
    refuse_unreadable_date(row.text(DATE.name)[0], row.row(0))
    return specimen, results.stated_inputs(row, 0), left_out
