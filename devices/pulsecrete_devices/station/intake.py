"""Turn a line, a form or a file's rows into readings that the record can store."""

from collections.abc import Mapping
from typing import NamedTuple

from pulsecrete.errors import InputError
from pulsecrete.notes import Note
from pulsecrete.survey.columns import X, Y, shot_task
from pulsecrete.survey.forms import Form, survey_form
from pulsecrete.survey.places import Place
from pulsecrete.survey.reading import ReadSheet
from pulsecrete.survey.survey import places_of
from pulsecrete.tables.reader import ReadOptions, open_table
from pulsecrete.tasks import Task
from pulsecrete.tasks.columns import SPECIMEN
from pulsecrete.tasks.pulse import PATH, STEEL, TIME, VELOCITY
from pulsecrete_devices.record.readings import StoredReading

LONGEST_CELL = 500


class NewReading(NamedTuple):
    """It is not stored again if the project has one of its keys.

    Its `earlier_keys` are only looked for, and never stored.
    """

    cells: dict[str, str]
    place: Place
    specimen: str
    inputs: dict[str, float]
    faults: list[Note]
    cautions: list[Note]
    keys: tuple[str, ...] = ()
    earlier_keys: tuple[str, ...] = ()

    @property
    def has_velocity(self) -> bool:
        return VELOCITY.name in self.inputs


def reading_form(task: Task) -> Form:
    """What a reading may hold. Raises InputError for a task that takes no pulse velocity."""
    shot_task(task)
    return survey_form(task)


def read_one(cells: Mapping[str, str], form: Form, decimal: str | None = None) -> NewReading:
    """One reading from its cells, by header."""
    if any(len(text) > LONGEST_CELL for pair in cells.items() for text in pair):
        raise InputError(f"A value is longer than {LONGEST_CELL} characters.")
    table = open_table(None, (), ReadOptions(constants=cells, decimal=decimal))
    read = ReadSheet.of(table, form)
    if read.sheet.notes:
        raise InputError("This is marked as withdrawn, and is no reading.")
    return new_readings(read)[0]


def new_readings(read: ReadSheet) -> list[NewReading]:
    """All of a sheet's rows."""
    sheet, shots = read.sheet, read.sheet.readings
    places, row_place = places_of(sheet)
    specimens = shots.text(SPECIMEN.name)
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
        )
        for row, position in enumerate(sheet.rows.tolist())
    ]


def unread_cells(reading: StoredReading) -> dict[str, str]:
    """By column, the cells that made a reading unusable and are not among its inputs."""
    return dict(cell for fault in reading.faults if (cell := fault.typed_cell()))


def cells_to_correct(reading: StoredReading, form: Form) -> dict[str, str]:
    """A stored reading in our own names and units, as its file's may have needed options."""
    if reading.faults:  # a cell that could not be read is only among the cells as they came
        placing = ("location", "region", "element", "specimen")
        return {name: text for name, text in reading.cells.items() if name.lower() not in placing}
    inputs = dict(reading.inputs)
    if {PATH.name, TIME.name} <= inputs.keys():
        inputs.pop(VELOCITY.name, None)
    columns = {column.name: column for column in form.columns}
    cells = {name: columns[name].spelt(value) for name, value in inputs.items() if name in columns}
    return cells | {c.name: cells.get(c.name, "") for c in (STEEL, X, Y)}
