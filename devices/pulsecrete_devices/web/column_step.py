"""The step, on every page that takes a sheet, in which the user says how to read it."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from pulsecrete.core.api import Column, InputError, Note, Voice
from pulsecrete.sheets.api import (
    AMBIGUOUS_NUMBER,
    SEVERAL_SHEETS,
    ColumnMap,
    Form,
    HeaderRole,
    MissingColumns,
    ReadOptions,
    ReadSheet,
    Table,
    excerpt,
    find_grids,
    is_number,
    lacking_values,
    missing_names,
    open_table,
    problems_in,
    read_bytes,
    roles_of,
)
from pulsecrete_devices.web.column_choices import OptionGroups, choices_for, role_in_words
from pulsecrete_devices.web.context import station
from pulsecrete_devices.web.forms import fields_under, settled_numbers
from pulsecrete_devices.web.rendering import VOICE
from pulsecrete_devices.web.scratch import KeptFile, in_users_names

Result = TypeVar("Result")

_CELLS_SHOWN = 3


class ColumnPreview(NamedTuple):
    position: int
    header: str
    cells: list[str]
    answer: str  # empty if it is read as found
    found: str  # its role without an answer, in words
    choices: OptionGroups
    is_doubtful: bool


class ColumnStep:
    """One file, with the form's answers on it, or else those remembered for its headers.

    Its fields are TOKEN:sheet, TOKEN:decimal, TOKEN:meaning:POSITION and TOKEN:value:NAME.
    The sheet and the decimal mark are facts of one file, so they are not remembered.
    """

    def __init__(self, file: KeptFile, form: Form, voice: Voice = VOICE) -> None:
        self.file, self.form, self._voice = file, form, voice
        self._fields = fields_under(f"{file.token}:")
        self.sheet = self._fields.get("sheet") or None
        self.decimal = mark if (mark := self._fields.get("decimal")) in (".", ",") else None
        self.renames: dict[str, str] = {}
        self.values: dict[str, str] = {}  # as typed
        self.is_remembered = False
        self.problems: list[Note | str] = []
        self.table: Table | None = None  # with no answer applied
        try:
            self.table = open_table(file.path, form.columns, ReadOptions(sheet=self.sheet))
        except InputError as error:
            self.problems = problems_in(error)
        else:
            self._take_answers(self.table)

    def attempt(self, work: Callable[[ReadOptions], Result]) -> Result | None:
        """What `work` makes of the answers. If it refuses them, None, and there are `problems`."""
        if self.problems:
            return None
        try:
            answers = ColumnMap(self.renames, self._settled_values(), "your answer")
            result = work(ReadOptions(decimal=self.decimal, sheet=self.sheet, column_map=answers))
        except InputError as error:
            self.problems = problems_in(error)
            return None
        self._remember()
        return result

    def read(self) -> ReadSheet | None:
        """The sheet, or None if there are `problems`."""
        return self.attempt(self._read)

    @property
    def headers_key(self) -> str:
        """Tells whether the form's answers are on this table, or on another sheet's or model's."""
        return _digest(self.form.task.name, self.table.header if self.table else [])

    @property
    def answers_key(self) -> str:
        """It changes with any answer."""
        sheet = self.table.sheet if self.table else None
        return _digest(self.file.token, sheet, self.decimal, self.renames, self.values)

    @property
    def questions(self) -> list[str]:
        """Each problem, with what the user can do about it on this page."""
        asked = (_question(problem, self._voice, bool(self.lacking)) for problem in self.problems)
        return [in_users_names(question, [self.file]) for question in asked]

    @property
    def found(self) -> set[str]:
        """The names of the form's columns that the table has."""
        return {role.column.name for role in self._roles if role.column}

    @cached_property
    def sheets(self) -> list[str]:
        if self.table and not self.table.sheet:
            return []
        try:
            grids = find_grids(read_bytes(self.file.path), self.file.name)
        except InputError:  # it is among the problems
            return []
        return [grid.sheet for grid in grids if grid.sheet]

    @property
    def lacking(self) -> list[Column]:
        """The inputs that are, or may be, given as one value for all rows."""
        asked = lacking_values(self.problems, self.form, self._roles)
        return [c for c in self.form.columns if c in asked or c.name in self.values]

    @cached_property
    def previews(self) -> list[ColumnPreview]:
        if self.table is None:
            return []
        try:
            unanswered, roles = roles_of(self.table, self.form), self._roles
            columns = [self.table.first_cells(p, _CELLS_SHOWN) for p in range(len(roles))]
        except InputError:  # it has no rows, which is among the problems
            return []
        doubtful = {header.strip() for problem in self.problems for header in _about(problem)}
        missing = missing_names(self.problems)
        previews = []
        for position, (role, cells) in enumerate(zip(self._roles, columns, strict=False)):
            if not role.header.strip():
                continue
            answer = self.renames.get(role.header, "")
            shown = [excerpt(cell) for cell in cells if cell.strip()]
            found = unanswered[position]
            may_be_missing = missing and role.role == "none" and any(map(is_number, cells))
            is_doubtful = role.stops or may_be_missing or role.header.strip() in doubtful
            previews.append(
                ColumnPreview(
                    position,
                    role.header,
                    shown,
                    answer,
                    role_in_words(found),
                    choices_for(found, answer, shown, roles, self.form, missing),
                    bool(is_doubtful and self.problems),
                )
            )
        return previews

    @cached_property
    def _roles(self) -> list[HeaderRole]:
        if self.table is None:
            return []
        try:
            return roles_of(
                self._answered(ReadOptions(column_map=ColumnMap(self.renames))), self.form
            )
        except InputError:  # it has no rows, which is among the problems
            return []

    def _take_answers(self, table: Table) -> None:
        self._earlier = station().record.answers.recall(self.form.task.name, table.header)
        if self._fields.get("headers") == self.headers_key:
            meanings = {h: self._fields.get(f"meaning:{p}") for p, h in enumerate(table.header)}
            values = {c.name: self._fields.get(f"value:{c.name}") for c in self.form.columns}
            self.renames = {header: name for header, name in meanings.items() if name}
            self.values = {name: cell for name, cell in values.items() if cell}
        elif self._earlier:
            self.renames, self.values = dict(self._earlier.renames), dict(self._earlier.values)
            self.is_remembered = True

    def _settled_values(self) -> dict[str, str]:
        return settled_numbers(self.values, self.form.columns)

    def _answered(self, options: ReadOptions) -> Table:
        assert self.table
        return self.table.with_options(options).with_answers(self.form.columns)

    def _read(self, options: ReadOptions) -> ReadSheet:
        read = ReadSheet.of(self._answered(options), self.form)
        for notes in read.block.readings.unreadable.values():
            for note in filter(AMBIGUOUS_NUMBER.matches, notes.values()):
                raise InputError(note)
        return read

    def _remember(self) -> None:
        assert self.table
        values = self._settled_values()
        earlier = self._earlier or ColumnMap()
        if (self.renames, values) == (earlier.renames, earlier.values):
            return
        numeric = {column.name for column in self.form.columns if column.is_number}
        stored = {name: float(cell) if name in numeric else cell for name, cell in values.items()}
        record = station().record
        with record.changing():
            record.answers.remember(self.form.task.name, self.table.header, self.renames, stored)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _about(problem: Note | str) -> tuple[str, ...]:
    """The headers that a problem is about."""
    if isinstance(problem, str | MissingColumns):
        return ()
    return (getattr(problem, "header", ""), *getattr(problem, "headers", ()))


def _question(problem: Note | str, voice: Voice, takes_a_value: bool) -> str:
    if isinstance(problem, str):
        return problem
    if SEVERAL_SHEETS.matches(problem):
        asking = "Choose the sheet below."
    elif AMBIGUOUS_NUMBER.matches(problem):
        asking = "Choose the decimal mark below."
    elif isinstance(problem, MissingColumns):
        instead = ", or give one value for all rows" if takes_a_value else ""
        asking = f"Choose its column below{instead}."
    elif any(_about(problem)):
        asking = "Choose below what it holds."
    else:
        return voice.sentence(problem)
    return f"{replace(voice, advises=False).sentence(problem)} {asking}"
