"""What a survey's sheet and a sheet of cores may hold, and how their rows become shots."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.errors import InputError
from pulsecrete.survey.columns import (
    CORE_COLUMNS,
    CORE_DATE,
    DATE,
    ELEMENT,
    SHOT_COLUMNS,
    X,
    Y,
    shot_task,
    takes_velocity,
)
from pulsecrete.survey.series import find_shots, unfold_shots
from pulsecrete.survey.sheets import Sheet, element_name
from pulsecrete.tables.column_checks import missing_columns
from pulsecrete.tables.layout import Layout
from pulsecrete.tables.memory import headers_of, layout_of, read_laid_out
from pulsecrete.tables.recognition import recognise
from pulsecrete.tables.series import Series
from pulsecrete.tasks import Task
from pulsecrete.tasks.batches import BATCH
from pulsecrete.tasks.columns import LOCATION, Column, label
from pulsecrete.tasks.pulse import STEEL, TIME, VELOCITY
from pulsecrete.tasks.readings import Impossible, Readings
from pulsecrete.tasks.rebound import REBOUND
from pulsecrete.tasks.units import squash


class Form(NamedTuple):
    """What a kind of sheet may hold. A slip in an `incidental` column is only a caution."""

    task: Task
    extra: tuple[Column, ...]
    incidental: tuple[Column, ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.task.columns + self.extra

    def plan(self, headers: Sequence[str]) -> "Plan":
        """How to read a sheet with these headers."""
        return _plan(self, tuple(headers))

    def read_columns(self, columns: Any) -> Sheet:
        plan = self.plan(headers_of(columns))
        layout = layout_of(columns, plan.task, plan.extra)
        return plan.sheet(read_laid_out(columns, layout), layout)


class Plan(NamedTuple):
    """A sheet is read by `task` and `extra`. A series' rules wait until its shots have rows."""

    form: Form
    series: Series
    task: Task
    extra: tuple[Column, ...]
    point: tuple[Column, ...] = ()  # any column that names a point within each location
    elements: tuple[Column, ...] = ()  # further columns that name an element

    def sheet(self, readings: Readings, layout: Layout, names: Sequence[str] = ()) -> Sheet:
        for column in self.elements:
            if further := readings.texts.pop(column.name, None):
                joined = map(element_name, readings.text(ELEMENT.name), further)
                readings.texts[ELEMENT.name] = list(joined)
        for column in self.point:
            _take_points(readings, readings.texts.pop(column.name, ()))
        _pardon(readings, self.form.incidental)
        dates = layout.bindings.get(DATE.name)
        sheet = Sheet.of(readings, names, dates.header if dates else "")
        sheet = _one_strength_a_row(sheet, layout)
        if self.task is self.form.task:
            return sheet
        found = {*layout.bindings, *self.series}
        if missing := missing_columns(self.form.task, (), found, layout.headers):
            raise InputError(missing)
        shots, rows = unfold_shots(sheet.readings, self.series)
        self.form.task.apply_rules(shots)
        row_names = [sheet.row_names[row] for row in rows.tolist()]
        return Sheet(shots, sheet.rows[rows], row_names, sheet.notes)


def survey_form(task: Task) -> Form:
    """A model of mixes has no shots, and its rows are read as they stand."""
    reading = shot_task(task) if takes_velocity(task) else task
    incidental = (REBOUND,) if reading.takes_rebound else ()
    columns = (*SHOT_COLUMNS, DATE) if takes_velocity(task) else SHOT_COLUMNS
    return Form(reading, _beside(task, columns), (*_beside(task, (X, Y)), *incidental))


@lru_cache(maxsize=16)
def core_form(task: Task, has_survey: bool) -> Form:
    """Beside a survey, a laboratory's sheet needs no velocities."""
    reading = shot_task(task, not has_survey) if takes_velocity(task) else task
    columns: tuple[Column, ...] = (*CORE_COLUMNS, BATCH) if task.has_mix_amounts else CORE_COLUMNS
    if takes_velocity(task):
        columns += (CORE_DATE,)
    # On this sheet, "Rebar" is a bar in the core.
    helpers = (replace(c, aliases="") if c == STEEL else c for c in reading.helpers)
    return Form(replace(reading, helpers=tuple(helpers)), _beside(task, columns))


def _beside(task: Task, columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """A user's own model may have an input of the same name, which then holds."""
    return tuple(column for column in columns if not task.has_input(column.name))


@lru_cache(maxsize=64)
def _plan(form: Form, headers: tuple[str, ...]) -> Plan:
    others = [header for header in headers if not form.task.has_input(header.strip())]
    series = find_shots(others) if takes_velocity(form.task) else {}
    members = tuple(m.column for by_number in series.values() for m in by_number.values())
    point = _point_beside_location(headers)
    elements = _further_elements(headers)
    extra = form.extra + members + point + elements
    superseded = set(series)
    if not superseded:
        return Plan(form, series, form.task, extra, point, elements)
    # Beside the shots, a single time or velocity is only their mean.
    if TIME.name in superseded:
        superseded.add(VELOCITY.name)
    inputs = [replace(c, empty="unknown") for c in form.task.inputs if c.name not in superseded]
    helpers = [column for column in form.task.helpers if column.name not in superseded]
    task = replace(
        form.task, inputs=tuple(inputs), helpers=tuple(helpers), derivations=(), checks=()
    )
    return Plan(form, series, task, extra, point, elements)


def _point_beside_location(headers: Sequence[str]) -> tuple[Column, ...]:
    """Beside "Location", a header such as "Point" tells that location's places apart."""
    naming = [header.strip() for header in headers if recognise(header, (LOCATION,))]
    others = [header for header in naming if squash(header) != LOCATION.name]
    return (label(others[0]),) if len(naming) == 2 and len(others) == 1 else ()


def _further_elements(headers: Sequence[str]) -> tuple[Column, ...]:
    """Such as "Beam" beside "Column"."""
    naming = [header.strip() for header in headers if recognise(header, (ELEMENT,))]
    naming.sort(key=lambda header: squash(header) != ELEMENT.name)
    return tuple(map(label, naming[1:]))


def _take_points(readings: Readings, points: Sequence[str]) -> None:
    if not any(points):
        return
    locations = readings.text(LOCATION.name)
    if ELEMENT.name in readings.texts:
        points = [f"{name} {point}".strip() for name, point in zip(locations, points, strict=True)]
    else:
        readings.texts[ELEMENT.name] = locations
    readings.texts[LOCATION.name] = points


def _one_strength_a_row(sheet: Sheet, layout: Layout) -> Sheet:
    tests, rows = layout.one_strength_a_row(sheet.readings)
    if tests is sheet.readings:
        return sheet
    return Sheet(tests, sheet.rows[rows], [sheet.row_names[row] for row in rows], sheet.notes)


def _pardon(readings: Readings, columns: tuple[Column, ...]) -> None:
    """Drop these columns' unusable cells, with a caution."""
    for column in columns:
        values = readings.numbers.get(column.name)
        if values is None:
            continue
        for row, note in readings.unreadable.pop(column.name, {}).items():
            readings.cautions[row].append(note)
        usable = column.allows(values) & np.isfinite(values)
        for row in np.flatnonzero(~usable & ~np.isnan(values)).tolist():
            note = Impossible(column.name, float(values[row]), column.limits, column.unit)
            readings.cautions[row].append(note)
        readings.numbers[column.name] = np.where(usable, values, np.nan)
