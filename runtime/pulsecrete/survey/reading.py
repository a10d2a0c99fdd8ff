"""Read a survey's sheet and a sheet of cores, from files or from a program's columns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pulsecrete.notes import Voice
from pulsecrete.survey.columns import CORE_COLUMNS, SHOT_COLUMNS, shot_task, takes_velocity
from pulsecrete.survey.sheets import Sheet
from pulsecrete.tables.layout import Layout
from pulsecrete.tables.memory import read_columns
from pulsecrete.tables.paired import Source, open_tables
from pulsecrete.tables.reader import Block, ReadOptions, Table
from pulsecrete.tasks import Task
from pulsecrete.tasks.columns import Column


class Form(NamedTuple):
    """What a kind of sheet may hold."""

    task: Task
    extra: tuple[Column, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.task.columns + self.extra

    def read_columns(self, columns: Any) -> Sheet:
        return Sheet.of(read_columns(columns, self.task, self.extra))


def survey_form(task: Task) -> Form:
    """A model of mixes has no shots, and its rows are read as they stand."""
    if not takes_velocity(task):
        return Form(task, _beside(task, SHOT_COLUMNS))
    return Form(shot_task(task), _beside(task, SHOT_COLUMNS))


def core_form(task: Task, has_survey: bool) -> Form:
    """Beside a survey, a laboratory's sheet needs no velocities."""
    reading = shot_task(task, not has_survey) if takes_velocity(task) else task
    return Form(reading, _beside(task, CORE_COLUMNS))


def _beside(task: Task, columns: tuple[Column, ...]) -> tuple[Column, ...]:
    """A user's own model may have an input of the same name, which then holds."""
    return tuple(column for column in columns if not task.has_input(column.name))


class ReadSheet(NamedTuple):
    """A sheet, with the table that it came from."""

    sheet: Sheet
    table: Table
    layout: Layout
    block: Block

    @classmethod
    def of(cls, table: Table, form: Form) -> "ReadSheet":
        layout = table.layout(form.task, form.extra)
        block = table.whole(layout)
        names = [f"line {line or 1}" for line in block.lines]
        return cls(Sheet.of(block.readings, names), table, layout, block)

    def account(self, voice: Voice) -> Iterator[str]:
        """How it was read."""
        said = [*self.table.notes(self.layout, voice), *map(voice.sentence, self.sheet.notes)]
        for sentence in said:
            yield f"{self.table.name}: {sentence}" if self.table.name else sentence


class SheetFile(NamedTuple):
    path: str | Path | None  # None for a sheet of the constants alone
    form: Form
    sheet: str | None = None


def read_files(files: list[SheetFile], options: ReadOptions) -> list[ReadSheet]:
    """The options reach every sheet that they are for."""
    tables = open_tables([Source(f.path, f.form.columns, f.sheet) for f in files], options)
    return [ReadSheet.of(table, file.form) for table, file in zip(tables, files, strict=True)]
