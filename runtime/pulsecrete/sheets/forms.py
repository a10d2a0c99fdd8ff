"""What a survey's sheet and a sheet of cores may hold, and how their rows become shots."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from pulsecrete.core.columns import ELEMENT, LOCATION, Column, label
from pulsecrete.core.errors import InputError
from pulsecrete.core.readings import IMPOSSIBLE, Readings
from pulsecrete.core.specimens import CORE_LOAD
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.tasks.pulse import TIME, VELOCITY
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.column_checks import missing_columns
from pulsecrete.sheets.reading.dates import DATE
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.memory import headers_of, layout_of, read_laid_out
from pulsecrete.sheets.reading.recognition import recognise
from pulsecrete.sheets.reading.series import Series
from pulsecrete.sheets.results import take_loads
from pulsecrete.sheets.rows import Sheet, element_name
from pulsecrete.sheets.shot_series import find_shots, unfold_shots


class Form(NamedTuple):
    """What a kind of sheet may hold. A bad cell in an `incidental` column is only a caution."""

    task: Task
    extra: tuple[Column, ...]
    incidental: tuple[Column, ...] = ()
    is_strict: bool = False  # whether numbers and dates with no role stop it

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.task.columns + self.extra

    def plan(self, headers: Sequence[str]) -> "Plan":
        """How to read a sheet with these headers."""
        return _plan(self, tuple(headers))

    def read_columns(self, columns: Any) -> Sheet:
        plan = self.plan(headers_of(columns))
        layout = layout_of(columns, plan.task, plan.extra, self.is_strict)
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
        _drop_unusable_cells(readings, self.form.incidental)
        if CORE_LOAD in self.extra:
            take_loads(readings)
        dates = layout.bindings.get(DATE.name)
        sheet = Sheet.of(readings, names, dates.header if dates else "")
        sheet = _one_strength_a_row(sheet, layout)._replace(bare_strength=layout.bare_strength)
        if self.task is self.form.task:
            return sheet
        found = {*layout.bindings, *self.series}
        if missing := missing_columns(self.form.task, (), found, layout.headers):
            raise InputError(missing)
        shots, rows = unfold_shots(sheet.readings, self.series)
        self.form.task.apply_rules(shots)
        row_names = [sheet.row_names[row] for row in rows.tolist()]
        return sheet._replace(readings=shots, rows=sheet.rows[rows], row_names=row_names)


def unclaimed(task: Task, columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """A user's own model may have an input of the same name, which then holds."""
    return tuple(column for column in columns if not task.has_input(column.name))


@lru_cache(maxsize=64)
def _plan(form: Form, headers: tuple[str, ...]) -> Plan:
    others = [header for header in headers if not form.task.has_input(header.strip())]
    series = find_shots(others) if form.task.takes(PULSE_TEST) else {}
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
        form.task,
        inputs=tuple(inputs),
        helpers=tuple(helpers),
        required_any=(),
        derivations=(),
        checks=(),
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


def _drop_unusable_cells(readings: Readings, columns: tuple[Column, ...]) -> None:
    """Each becomes a caution on its row."""
    for column in columns:
        values = readings.numbers.get(column.name)
        if values is None:
            continue
        for row, note in readings.unreadable.pop(column.name, {}).items():
            readings.cautions[row].append(note)
        usable = column.allows(values) & np.isfinite(values)
        for row in np.flatnonzero(~usable & ~np.isnan(values)).tolist():
            note = IMPOSSIBLE(column.name, float(values[row]), column.limits, column.unit)
            readings.cautions[row].append(note)
        readings.numbers[column.name] = np.where(usable, values, np.nan)
