"""Turn a line, a form or a file's rows into readings that the record can store."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pulsecrete.core.api import (
    IMPOSSIBLE,
    Column,
    InputError,
    Note,
    Place,
    Scale,
    Task,
    as_typed,
    cols,
    is_too_slow,
)
from pulsecrete.sheets.api import (
    DATE,
    ExactCell,
    Form,
    Notation,
    ReadOptions,
    ReadSheet,
    date_cell,
    open_table,
    parse_numbers,
)
from pulsecrete.structures.api import (
    mark_refused_rebounds,
    places_of,
    refuse_unreadable_date,
    shot_task,
    survey_cols,
    survey_form,
    transmission_of,
)
from pulsecrete_devices.record.readings import StoredReading
from pulsecrete_devices.station.notes import MAY_BE_MPA, NOT_GIVEN, TOO_LONG

LONGEST_CELL = 500
_WEAKEST_IN_PSI_MPA = 1  # under 145 psi, a typed strength is far more likely to be in MPa
# Points that are only numbered. Point 1 of one file is not point 1 of the next.
_RUNNING_NUMBER = re.compile(r"(?i)(#|no|nr|p|pt|tp|point)?[-. ]*\d+")


class NewReading(NamedTuple):
    """With a `key`, it is not stored again in a project that has that key."""

    cells: dict[str, str]
    place: Place
    specimen: str
    inputs: dict[str, float]
    faults: list[Note]
    cautions: list[Note]
    key: str = ""
    remarks: str = ""

    @classmethod
    def repeating(cls, old: StoredReading) -> "NewReading":
        return cls(old.cells, old.place, "", old.inputs, old.faults, [], remarks=old.remarks)

    @property
    def has_reading(self) -> bool:
        return cols.VELOCITY.name in self.inputs or cols.REBOUND.name in self.inputs

    def sent_by(self, sender: str, key: str) -> "NewReading":
        """With the key that its sender gave it. An empty key is none."""
        return self._replace(key=f"{sender} {key}" if key.strip() else "")


def is_usable(reading: NewReading | StoredReading) -> bool:
    """Whether it was read without a fault, and has a velocity that concrete can have.

    With no pulse, a rebound number will do.
    """
    column = cols.REBOUND if transmission_of(reading.inputs) is None else cols.VELOCITY
    value = np.array(reading.inputs.get(column.name, np.nan))
    return not reading.faults and bool(column.allows(value))


def checked_text(text: str, column: str, most: int = LONGEST_CELL) -> str:
    """A user's text, which is refused if it is too long, and never cut."""
    if len(text) > most:
        raise InputError(TOO_LONG(column, len(text), most))
    return text.strip()


def required_text(text: str, column: str) -> str:
    if not text.strip():
        raise InputError(NOT_GIVEN(column))
    return checked_text(text, column)


def typed_number(
    cell: str, column: Column, scale: Scale, notation: Notation | None = None
) -> float:
    """In the column's own unit, from a cell that was typed in the scale's. NaN if it is empty."""
    if scale.converts(column.unit):  # "5,290" psi has no decimal comma
        notation = Notation(".")
    unit = scale.unit_for(column.unit)
    values, unreadable = parse_numbers([cell], column, unit, notation or Notation())
    if unreadable:
        raise InputError(unreadable[0])
    if column.unit == "MPa" and unit.factor != 1 and 0 < values[0] < _WEAKEST_IN_PSI_MPA:
        raise InputError(MAY_BE_MPA(column.name, float(values[0])))
    return float(values[0])


def reading_form(task: Task) -> Form:
    """What a reading may hold. Raises InputError for a task that takes no pulse velocity."""
    shot_task(task)
    return survey_form(task)


def read_one(cells: Mapping[str, str], form: Form, decimal: str | None = None) -> NewReading:
    """One reading from its cells, by header."""
    for header, text in cells.items():
        checked_text(header, header)
        checked_text(text, header)
    table = open_table(None, (), ReadOptions(constants=cells, decimal=decimal))
    read = ReadSheet.of(table, form._replace(is_strict=False))  # an instrument adds its own fields
    if read.sheet.notes:
        raise InputError("This is marked as withdrawn, and is no reading.")
    return new_readings(read)[0]


def read_typed(cells: Mapping[str, str], form: Form) -> NewReading:
    """One reading from a person, who can put a slip right at once. So any slip refuses it."""
    reading = read_one(cells, form)
    if reading.faults:
        raise InputError(reading.faults[0])
    refuse_unreadable_date(cells.get(DATE.name, ""), reading.inputs)
    for caution in reading.cautions:
        if IMPOSSIBLE.matches(caution) or caution.typed_cell():
            raise InputError(caution)
    if not reading.has_reading:
        if transmission_of(reading.inputs) is None and reading.cautions:  # why it was set aside
            raise InputError(reading.cautions[0])
        raise InputError(
            NOT_GIVEN(cols.TIME.name if cols.PATH.name in reading.inputs else cols.PATH.name)
        )
    _refuse_impossible_velocity(reading)
    return reading


def _refuse_impossible_velocity(reading: NewReading) -> None:
    """Unless it is so slow that a void may explain it."""
    column = cols.VELOCITY
    velocity = reading.inputs.get(column.name)
    if velocity is not None and not is_usable(reading) and not is_too_slow(np.array(velocity)):
        raise InputError(IMPOSSIBLE(column.name, velocity, column.limits, column.unit))


def new_readings(read: ReadSheet) -> list[NewReading]:
    """All of a sheet's rows."""
    sheet, shots = read.sheet, read.sheet.readings
    mark_refused_rebounds(shots)
    places, row_place = places_of(sheet)
    specimens = shots.text(cols.SPECIMEN.name)
    remarks = shots.text(cols.REMARKS.name)
    problems = shots.problems()
    typed = list(zip(*read.block.cells, strict=True))
    return [
        NewReading(
            dict(zip(read.table.header, map(str, typed[position]), strict=True)),
            places[row_place[row]],
            specimens[row],
            shots.row(row),
            problems.get(row, []),
            shots.cautions.get(row, []),
            remarks=remarks[row],
        )
        for row, position in enumerate(sheet.rows.tolist())
    ]


def unread_cells(reading: StoredReading) -> dict[str, str]:
    """By column, the cells that made a reading unusable and are not among its inputs."""
    return dict(cell for fault in reading.faults if (cell := fault.typed_cell()))


def cells_to_correct(reading: StoredReading, form: Form) -> dict[str, str]:
    """A stored reading in our own names and units, as its file's may have needed options."""
    inputs = as_typed(reading.inputs)
    if {cols.PATH.name, cols.TIME.name} <= inputs.keys():
        inputs.pop(cols.VELOCITY.name, None)
    inputs.pop(survey_cols.REFUSED_REBOUND.name, None)  # the correction settles it
    columns = {column.name: column for column in form.columns}
    if form.task.scope.yields_to_specimens:
        columns |= {column.name: column for column in cols.SCOPE_COLUMNS}
    cells: dict[str, str] = {
        name: ExactCell(columns[name].spelt(value))
        for name, value in inputs.items()
        if name in columns
    }
    return place_cells(reading.place) | cells | dated_cells(reading) | unread_cells(reading)


def dated_cells(reading: StoredReading) -> dict[str, str]:
    """Its date, if it has one."""
    cell = date_cell(reading.inputs)
    return {DATE.name: cell} if cell else {}


def place_cells(place: Place) -> dict[str, str]:
    return {
        cols.LOCATION.name: place.location,
        cols.ELEMENT.name: place.element,
        cols.REGION.name: place.region,
    }


def names_elements(read: ReadSheet) -> bool:
    """Whether a file's own columns say where its points are. A value for all rows does not."""
    constants = read.table.options.constants
    own = {name for name, found in read.layout.bindings.items() if found.header not in constants}
    return any(column.name in own for column in (cols.FLOOR, cols.ELEMENT, cols.SPECIMEN))


def is_numbered(shot: NewReading) -> bool:
    return bool(_RUNNING_NUMBER.fullmatch(shot.place.location))
