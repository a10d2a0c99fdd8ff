"""From a plant's sheet to its results."""

import datetime
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.columns import AGE, MEASURED
from pulsecrete.core.errors import InputError
from pulsecrete.core.places import name_key, region_key
from pulsecrete.core.specimens import CORE_DIAMETER, CORE_LENGTH, DEFAULT_RULE, REINFORCEMENT
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.batches import BATCH, EARLY_AGE, EARLY_STRENGTH, USUAL_EARLY_DAYS
from pulsecrete.plants import notes
from pulsecrete.plants.batches import Batches, BatchResult
from pulsecrete.sheets.exclusions import split_excluded
from pulsecrete.sheets.forms import Form
from pulsecrete.sheets.reading.dates import DATE, DAY, DAY_IF_MONTH_FIRST, UNDATED
from pulsecrete.sheets.region_choice import CORE_NAMES_NO_REGION, SEVERAL_REGIONS, in_region
from pulsecrete.sheets.results import (
    RESULT_COLUMNS,
    checked_specimens,
    name_specimens,
    row_labels,
    sheet_basis,
    stated_inputs,
)
from pulsecrete.sheets.rows import Sheet

_BATCH_DATE = replace(DATE, entry="batch_date")


@lru_cache(maxsize=4)
def batch_form(task: Task) -> Form:
    return Form(task, (*(c for c in RESULT_COLUMNS if c != REINFORCEMENT), BATCH, _BATCH_DATE))


def read_batches(
    sheet: Sheet, basis: str | None, rule: str = DEFAULT_RULE, region: str | None = None
) -> Batches:
    """Those of the only region, or of the chosen one."""
    if region is not None:
        sheet = in_region(sheet, region)
    sheet, excluded = split_excluded(sheet)
    basis = sheet_basis(sheet, basis)
    sheet = _without_untested(sheet)
    if not sheet.readings.size:
        raise InputError(f"There is no batch{f' in region {region!r}' if region else ''}.")
    if basis is None and not sheet.readings.numbers.keys() & {CORE_LENGTH.name, CORE_DIAMETER.name}:
        raise InputError(notes.NO_BASIS())

    readings = sheet.readings
    readings.refuse_outside_limits(EARLY_STRENGTH)
    name_specimens(readings)
    places, labels = row_labels(sheet)
    specimens = checked_specimens(readings, labels, notes.UNUSABLE_RESULT)
    regions = {region_key(place.region): place.region for place in places if place.region}
    if regions and (unnamed := [place.label for place in places if not place.region]):
        raise InputError(CORE_NAMES_NO_REGION(unnamed[0]))
    if len(regions) > 1:
        raise InputError(SEVERAL_REGIONS(tuple(regions.values())))

    dates = _take_dates(sheet)
    results = [
        BatchResult(
            location=place.location,
            inputs=dict(sorted(stated_inputs(readings, row).items())),
            measured_mpa=specimen.measured_mpa,
            length_mm=specimen.length_mm,
            diameter_mm=specimen.diameter_mm,
            element=place.element,
            batch=batch,
            date=dates[row],
        )
        for row, (place, specimen, batch) in enumerate(
            zip(places, specimens, readings.text(BATCH.name), strict=True)
        )
    ]
    rows = tuple(_with_early_results(results))
    return Batches(places[0].region or region or "", basis, rule, rows, tuple(excluded))


def _take_dates(sheet: Sheet) -> list[datetime.date | None]:
    """Each row's, which then is not among its numbers.

    Where days and months could be exchanged, the dates that lie closer together are meant.
    """
    readings = sheet.readings
    day_first, swapped = readings.column(DAY), readings.column(DAY_IF_MONTH_FIRST)
    for name in (DAY, DAY_IF_MONTH_FIRST):
        readings.numbers.pop(name, None)
    is_dated = ~np.isnan(day_first)
    unreadable = dict.fromkeys(
        f"{cell!r} ({sheet.row_names[row]})"
        for row, cell in enumerate(readings.text(DATE.name))
        if not is_dated[row] and cell.lower() not in ("", UNDATED)
    )
    if unreadable:
        sheet.notes.append(notes.UNREADABLE_BATCH_DATES(tuple(unreadable)))
    month_first = np.where(np.isnan(swapped), day_first, swapped)
    days = min(day_first, month_first, key=lambda days: np.abs(np.diff(days[is_dated])).sum())
    return [None if np.isnan(day) else datetime.date.fromordinal(int(day)) for day in days]


def _without_untested(sheet: Sheet) -> Sheet:
    """A row that awaits its test is left out, and the sheet's notes say so."""
    awaits_test = np.isnan(sheet.readings.column(MEASURED.name))
    awaits_test[list(sheet.readings.unreadable.get(MEASURED.name, ()))] = False
    if not awaits_test.any():
        return sheet
    if awaits_test.all():
        raise InputError("No batch has a measured strength.")
    waiting = tuple(sheet.row_names[row] for row in np.flatnonzero(awaits_test).tolist())
    sheet.notes.append(notes.NOT_TESTED_YET(waiting))
    return sheet.take(np.flatnonzero(~awaits_test))


def _with_early_results(results: list[BatchResult]) -> Iterator[BatchResult]:
    """A row's early strength is one more result, however many of its batch's rows repeat it."""
    taken = set()
    for result in results:
        inputs = dict(result.inputs)
        strength = inputs.pop(EARLY_STRENGTH.name, None)
        days = inputs.pop(EARLY_AGE.name, USUAL_EARLY_DAYS)
        early = inputs | {AGE: days}
        key = (name_key(result.batch) or result.location, strength, *early.items())
        if strength is not None and key not in taken and early != inputs:
            taken.add(key)
            yield replace(result, inputs=early, measured_mpa=strength)
        yield replace(result, inputs=inputs)
