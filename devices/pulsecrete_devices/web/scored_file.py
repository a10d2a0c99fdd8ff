"""One file of the Score page: how it was read, and its result or what must be asked first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from pulsecrete import Model
from pulsecrete.core.api import EXTRAPOLATED, TOO_SLOW, Column, Estimates, InputError, Note, Unit
from pulsecrete.scoring import Scoring
from pulsecrete.sheets.api import (
    AMBIGUOUS_NUMBER,
    IGNORE,
    SEVERAL_SHEETS,
    Block,
    Layout,
    MissingColumns,
    ReadOptions,
    SeveralProblems,
    Table,
    TwoColumns,
    excerpt,
    find_grids,
    open_table,
    read_bytes,
    recognise,
    suggested_header,
)
from pulsecrete_devices.web.rendering import VOICE, caption
from pulsecrete_devices.web.scratch import KeptFile, in_users_names, scratch

UNREAD = "-"  # as a column's meaning
_CELLS_SHOWN = 3
_FINDING_ONLY = replace(VOICE, advises=False)


class FormAnswers(NamedTuple):
    sheet: str | None
    decimal: str | None
    meanings: dict[str, str]  # by header
    values: dict[str, str]  # for every row, by the name of a column that the file lacks


class Preview(NamedTuple):
    header: str
    cells: list[str]
    read_as: str  # empty if it is not read
    is_doubtful: bool


class _Summing(Scoring):
    """Also keeps the lines that the summary names."""

    def __init__(self, model: Model, source: Path, options: ReadOptions) -> None:
        super().__init__(model, source, options, VOICE)
        self.defects: list[str] = []
        self.extrapolated: list[str] = []
        self.ambiguous: Note | None = None

    def blocks(self) -> Iterator[tuple[Block, Estimates]]:
        for block, estimates in super().blocks():
            outside = np.flatnonzero(estimates.status == EXTRAPOLATED).tolist()
            self.extrapolated += [str(block.lines[row]) for row in outside]
            for row, notes in sorted(estimates.notes.items()):
                for note in notes:
                    if TOO_SLOW.matches(note):
                        self.defects.append(str(block.lines[row]))
                    elif AMBIGUOUS_NUMBER.matches(note):
                        self.ambiguous = self.ambiguous or note
            yield block, estimates


class ScoredFile:
    """It has a `download` only if it has no `problems`."""

    def __init__(self, model: Model, upload: KeptFile, answers: FormAnswers) -> None:
        self.upload, self.answers, self._model = upload, answers, model
        self.sheets: list[str] = []
        self.table: Table | None = None
        self.scoring: _Summing | None = None
        self.download: KeptFile | None = None
        self.problems: list[Note | str] = []
        try:
            self._score()
        except InputError as error:
            cause = error.cause
            self.problems = list(cause.problems) if isinstance(cause, SeveralProblems) else [cause]

    def _score(self) -> None:
        path, answers, task = self.upload.path, self.answers, self._model.task
        self.sheets = [g.sheet for g in find_grids(read_bytes(path), str(path)) if g.sheet]
        self.table = table = open_table(path, task.columns, ReadOptions(sheet=answers.sheet))
        renames = {
            header: IGNORE if meaning == UNREAD else meaning
            for header, meaning in answers.meanings.items()
            if table.has_column(header)  # it may be from another sheet
        }
        values = {name: cell for name, cell in answers.values.items() if task.has_input(name)}
        options = ReadOptions(renames, values, answers.decimal, answers.sheet)
        self.scoring = _Summing(self._model, path, options)
        ending = "xlsx" if table.sheet else "csv"
        output = scratch().new(f"{Path(self.upload.name).stem}-scored.{ending}")
        self.scoring.write_estimates(ending, output.path)
        if self.scoring.ambiguous:
            raise InputError(self.scoring.ambiguous)
        self.download = output

    @property
    def questions(self) -> list[str]:
        """Each problem, with what the user can do about it on this page."""
        return [in_users_names(_question(problem), [self.upload]) for problem in self.problems]

    @property
    def sheets_left_out(self) -> list[str]:
        return [sheet for sheet in self.sheets if self.table and sheet != self.table.sheet]

    @property
    def lacking(self) -> list[Column]:
        """The inputs that may be given as one value for all rows."""
        missing = [p.missing for p in self.problems if isinstance(p, MissingColumns)]
        names = {name for each in missing for name, sources in each.items() if not sources}
        return [c for c in self._model.task.inputs if c.name in names | self.answers.values.keys()]

    @property
    def previews(self) -> list[Preview]:
        if self.table is None:
            return []
        doubtful = {
            header.strip()
            for problem in self.problems
            for header in (getattr(problem, "header", ""), *_rival_headers(problem))
        }
        layout = self.scoring.layout if self.scoring else None
        return [
            Preview(
                header,
                list(map(excerpt, cells[:_CELLS_SHOWN])),
                self._read_as(header, position, layout),
                header.strip() in doubtful,
            )
            for position, (header, cells) in enumerate(
                zip(self.table.header, self._cells(), strict=False)
            )
            if header.strip()
        ]

    @property
    def meanings(self) -> dict[str, str]:
        """What a column may be read as: a header that is understood, and its label."""
        offered = {}
        for column in self._model.task.columns:
            for unit in dict.fromkeys(column.units.values()):
                if header := _header_for(column, unit):
                    offered[header] = _label(column, unit)
        return offered

    def _cells(self) -> list[Sequence[str]]:
        assert self.table
        try:
            return self.table.cells()
        except InputError:  # it has no rows, which is among the problems
            return []

    def _read_as(self, header: str, position: int, layout: Layout | None) -> str:
        if layout:
            found = [(b.column, b.unit) for b in layout.bindings.values() if b.position == position]
        else:
            found = list(recognise(header, self._model.task.columns))
        return " or ".join(_label(column, unit) for column, unit in found)


def _question(problem: Note | str) -> str:
    if isinstance(problem, str):
        return problem
    asking = "Say below how to read it."
    if SEVERAL_SHEETS.matches(problem):
        asking = "Choose the sheet below."
    elif AMBIGUOUS_NUMBER.matches(problem):
        asking = "Choose the decimal mark below."
    elif isinstance(problem, MissingColumns):
        asking = "Say below which column it is, or give one value for all rows."
    return f"{_FINDING_ONLY.sentence(problem)} {asking}"


def _rival_headers(problem: Note | str) -> tuple[str, ...]:
    return problem.headers if isinstance(problem, TwoColumns) else ()


def _label(column: Column, unit: Unit) -> str:
    return caption(
        column if unit.factor == 1 else msgspec.structs.replace(column, unit=unit.symbol)
    )


def _header_for(column: Column, unit: Unit) -> str | None:
    if not column.unit:
        return column.name
    headers = (suggested_header(column, unit),)
    return next((h for h in headers if recognise(h, (column,)) == ((column, unit),)), None)
