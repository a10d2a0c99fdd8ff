"""What a survey's sheet and a sheet of cores may hold, and how their rows become shots."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import ELEMENT, LOCATION, MEASURED, Column, label
from pulsecrete.core.readings import IMPOSSIBLE, Readings
from pulsecrete.core.specimens import CORE_LOAD
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.indirect import PULSE_TEST
from pulsecrete.core.units import squash
from pulsecrete.sheets.reading.ages import unfold_strengths
from pulsecrete.sheets.reading.binding import Wanted
from pulsecrete.sheets.reading.dates import DATE
from pulsecrete.sheets.reading.layout import Layout
from pulsecrete.sheets.reading.memory import headers_of, layout_of, read_laid_out
from pulsecrete.sheets.reading.reader import Table
from pulsecrete.sheets.reading.recognition import matches
from pulsecrete.sheets.reading.series import OF_A_SHOT
from pulsecrete.sheets.results import take_loads
from pulsecrete.sheets.rows import Sheet, element_name
from pulsecrete.sheets.shot_series import unfold_shots


class Form(NamedTuple):
    """What a kind of sheet may hold. A bad cell in an `incidental` column is only a caution."""

    task: Task
    extra: tuple[Column, ...]
    incidental: tuple[Column, ...] = ()
    is_strict: bool = False  # whether numbers and dates with no role stop it

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.task.columns + self.extra

    def lay_out(self, table: Table) -> tuple["Plan", Layout]:
        """The layout is not yet checked."""
        plan = _plan(self, tuple(h for h in table.header if h not in table.options.renames))
        return plan, table.unchecked_layout(plan.wanted)

    def read_columns(self, columns: Any) -> Sheet:
        plan = _plan(self, headers_of(columns))
        layout = layout_of(columns, plan.wanted)
        return plan.sheet(read_laid_out(columns, layout), layout)


class Plan(NamedTuple):
    """A form, with the further columns by which one sheet names its places."""

    form: Form
    point: tuple[Column, ...]  # any column that names a point within each location
    elements: tuple[Column, ...]  # further columns that name an element

    @property
    def wanted(self) -> Wanted:
        task, extra = self.form.task, self.form.extra + self.point + self.elements
        return Wanted(task, extra, self.form.is_strict, OF_A_SHOT if task.takes(PULSE_TEST) else ())

    def sheet(self, readings: Readings, layout: Layout, names: Sequence[str] = ()) -> Sheet:
        for column in self.elements:
            if further := readings.texts.pop(column.name, None):
                joined = map(element_name, readings.text(ELEMENT.name), further)
                readings.texts[ELEMENT.name] = list(joined)
        for column in self.point:
            _take_points(readings, readings.texts.pop(column.name, ()))
        _drop_unusable_cells(readings, self.form.incidental)
        if CORE_LOAD in self.form.extra:
            take_loads(readings)
        dates, strengths = layout.bindings.get(DATE.name), layout.bindings.get(MEASURED.name)
        sheet = Sheet.of(readings, names, dates.header if dates else "")
        if strengths and not strengths.states_unit:
            sheet = sheet._replace(bare_strength=strengths.header.strip())
        sheet = _unfolded(sheet, *unfold_strengths(sheet.readings, layout.read_as))
        if layout.shots:
            sheet = _unfolded(sheet, *unfold_shots(sheet.readings, layout.shots))
            self.form.task.apply_rules(sheet.readings)
        return sheet


def unclaimed(task: Task, columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """A user's own model may have an input of the same name, which then holds."""
    return tuple(column for column in columns if not task.has_input(column.name))


@lru_cache(maxsize=64)
def _plan(form: Form, headers: tuple[str, ...]) -> Plan:
    return Plan(form, _point_beside_location(headers), _further_elements(headers))


def _point_beside_location(headers: Sequence[str]) -> tuple[Column, ...]:
    """Beside "Location", a header such as "Point" tells that location's places apart."""
    naming = [header.strip() for header in headers if matches(header, (LOCATION,))]
    others = [header for header in naming if squash(header) != LOCATION.name]
    return (label(others[0]),) if len(naming) == 2 and len(others) == 1 else ()


def _further_elements(headers: Sequence[str]) -> tuple[Column, ...]:
    """Such as "Beam" beside "Column"."""
    naming = [header.strip() for header in headers if matches(header, (ELEMENT,))]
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


def _unfolded(sheet: Sheet, readings: Readings, rows: Ints) -> Sheet:
    """The sheet with other readings, each of which came from one of its rows."""
    if readings is sheet.readings:
        return sheet
    row_names = [sheet.row_names[row] for row in rows.tolist()]
    return sheet._replace(readings=readings, rows=sheet.rows[rows], row_names=row_names)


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
