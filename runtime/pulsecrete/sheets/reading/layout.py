"""The role of each of a table's columns, and reading those that a task needs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np

from pulsecrete.core.arrays import Ints
from pulsecrete.core.columns import AGE, BASIS, MEASURED, REMARKS, Column, shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.tasks import Task
from pulsecrete.core.tasks.hammer import HAMMER_ANGLE
from pulsecrete.core.tasks.indirect import REBOUND_TEST
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.core.tasks.rebound import REBOUND, combine_impacts
from pulsecrete.core.units import Unit, squash
from pulsecrete.sheets.reading import ages, column_checks, notes, recognition, roles, scope
from pulsecrete.sheets.reading.binding import REMARK, bind, has_companion, has_foreign_unit
from pulsecrete.sheets.reading.categories import is_known_by_content
from pulsecrete.sheets.reading.cells import add_remarks, read_cells
from pulsecrete.sheets.reading.column_checks import ROWS_SEARCHED, CellsAt
from pulsecrete.sheets.reading.numbers import Notation
from pulsecrete.sheets.reading.recognition import Match, entry_of, has_any, known_as, matches
from pulsecrete.sheets.reading.series import find_impacts, take_columns
from pulsecrete.sheets.reading.vocabulary import setting

_LENGTHS = ("core_length_mm", "core_length_ratio")


class Layout:
    """A table's headers, bound to a task's columns and to any `extra` ones.

    It is ready to read once `with_content` has checked it. In a `strict` one, and in any of mixes,
    numbers and dates must have a role.
    """

    def __init__(
        self,
        headers: Sequence[str],
        task: Task,
        extra: tuple[Column, ...] = (),
        renames: Mapping[str, str] | None = None,
        strict: bool = False,
    ) -> None:
        self.task, self.headers, self._extra = task, headers, extra
        self._is_strict = strict or task.has_mix_amounts
        self._impacts = find_impacts(headers) if task.takes(REBOUND_TEST) else ()
        self.columns = task.columns + extra + self._impacts
        self.read_as, self._unmatched, self._answers, self.problems = bind(
            headers, self.columns, renames or {}
        )
        self.roles: dict[int, roles.Role] = {}  # any other column that is not bound is a bystander
        self._strengths: list[Match] = []
        self._unproven: tuple[int, ...] = ()  # remarks whose later rows may yet hold amounts
        self._set_bindings(self.read_as + _shared_headers(task, self.read_as))
        self._named = set(self.bindings)  # the columns that the headers alone give
        if MEASURED in extra:
            self._bind_strengths()
        self._is_corrected = any(binding.kind == "corrected" for binding in self.read_as)
        self.problems.update(column_checks.unusable_columns(task, self.bindings))
        own = {b.position: b.column.name for b in self.read_as if b.column == CONCRETE_TYPE}
        stating = self._unmatched | own
        found = {p: scope.scope_entries(name, task.scope) for p, name in stating.items()}
        # The columns that are no input of the model, and may yet put a row outside its scope.
        self.limiting = {position: entries for position, entries in found.items() if entries}

    def _set_bindings(self, bindings: list[Match]) -> None:
        """Several columns may share a role. `bindings` has one of them, and `read_as` all."""
        self.read_as = sorted(bindings, key=lambda binding: binding.position)
        self.bindings = {binding.column.name: binding for binding in self.read_as}

    def with_content(self, cells_at: CellsAt) -> "Layout":
        """The same as `settled`. Raises InputError, which names every problem with the columns."""
        if self._is_plain and not any(column_checks.missing_units(self.read_as, cells_at)):
            return self
        layout = self.settled(cells_at)
        problems = list(dict.fromkeys(note for _, note in sorted(layout.problems.items())))
        problems += filter(None, [layout.missing()])
        if problems:
            raise InputError(
                notes.SeveralProblems(tuple(problems)) if problems[1:] else problems[0]
            )
        return layout

    @cached_property
    def _is_plain(self) -> bool:
        """Whether each header names a column of its own, so that cells can show only a unit."""
        is_bound = len(self.bindings) == len(self.headers) and not self._unmatched
        return is_bound and not (self.problems or self.missing() or self._answers)

    def settled(self, cells_at: CellsAt) -> "Layout":
        """The layout with those roles and problems that only the cells show."""
        layout = copy(self)
        read_as, answers = self.read_as, self._answers
        totals, doubts = column_checks.settle_sums(read_as, answers, self.headers, cells_at)
        layout.problems = self.problems | doubts
        layout.problems.update(column_checks.missing_units(read_as, cells_at))
        layout._set_bindings([binding for binding in read_as if binding.position not in totals])
        layout.roles = {position: "remark" for position in answers if answers[position] == REMARK}
        for position, header in self._unmatched.items():
            layout._settle(position, header, cells_at(position, ROWS_SEARCHED))
        return layout

    def _settle(self, position: int, header: str, cells: Sequence[str]) -> None:
        """Give a role to a column that no name has bound."""
        for column in self.columns:
            if self._is_shown_by_cells(position, column, header, cells):
                if first := self.bindings.get(column.name):
                    self.problems[position] = notes.TWO_COLUMNS(column.name, first.header, header)
                shown = Match(column, Unit("", 1), header=header, position=position)
                self._set_bindings([*self.read_as, shown])
                return
        is_mix = self.task.has_mix_amounts
        role = roles.known_role(header, set(map(entry_of, self.columns)), self.bindings, is_mix)
        if position == 0 and squash(header) in ("", "unnamed0"):  # an index, as pandas writes it
            role = "bystander"
        has_numbers = role in ("none", "input") and roles.holds_numbers(cells, is_mix)
        if role in ("none", "input") and not has_numbers:
            role = "remark"
        elif role == "input":
            role = "bystander"
        entries = self.limiting.get(position, [])
        # Numbers under "Aggregate" tell no kind of concrete.
        is_kind = entries == [CONCRETE_TYPE.name] and "flags" not in known_as(header).values()
        if entries and not is_kind:
            role = "input"
        elif has_numbers:
            self.limiting = {p: found for p, found in self.limiting.items() if p != position}
        self.roles[position] = role
        if is_mix and role == "remark" and len(cells) == ROWS_SEARCHED:
            self._unproven = (*self._unproven, position)

        lacks_angle = self._has_rebound and HAMMER_ANGLE.name not in self._named
        # A "Direction" may be the hammer's, the pulse's or the drill's.
        if lacks_angle and roles.may_be_a_tilt(header, cells):
            self.roles[position] = "none"
            self.problems[position] = notes.NO_ROLE(header.strip(), (HAMMER_ANGLE.name,))
        elif role == "none" and (problem := self._without_role(header)):
            self.problems[position] = problem

    @property
    def _has_rebound(self) -> bool:
        is_given = bool(self._impacts) or REBOUND.name in self.bindings
        return is_given and self.task.takes(REBOUND_TEST)

    def _is_shown_by_cells(
        self, position: int, column: Column, header: str, cells: Sequence[str]
    ) -> bool:
        if column.name in self._named or (column == HAMMER_ANGLE and not self._has_rebound):
            return False
        if column.known_by_content:
            return is_known_by_content(cells, column)
        entry = entry_of(column)
        is_named = setting(entry, "by_cells") and matches(header, (column,), "by_cells")
        is_open = bool(is_named) and position not in self._answers
        return is_open and any(has_any(cell, "cells", entry) for cell in set(cells))

    def _without_role(self, header: str) -> Note | None:
        """An input in a unit that is not its own stops any table."""
        header = header.strip()
        for column in (*self.task.inputs, *self._extra):
            is_named = entry_of(column) in known_as(header) and column.is_number and column.unit
            is_needed = self._is_strict or not self.task.is_given(column.name, self.bindings)
            has_other = has_foreign_unit(header, column) or column.name in header
            if is_named and is_needed and has_other:
                suggestion = recognition.suggested_header(column)
                return notes.FOREIGN_UNIT(header, column.unit, suggestion, column.name)
        return notes.NO_ROLE(header, self.likely(header)) if self._is_strict else None

    def likely(self, header: str) -> tuple[str, ...]:
        """The columns that a header with no role may be."""
        taken = {b.column for b in self.read_as if not setting(entry_of(b.column), "several")}
        free = [column for column in self.columns if column not in taken and not column.is_share]
        return tuple(roles.likely_columns(header, free))

    def missing(self) -> Note | None:
        """It would not help to call a column missing that another problem is about."""
        found = set(self.bindings)
        if self._strengths:
            found |= {MEASURED.name, *([AGE] if all(s.days for s in self._strengths) else [])}
        for problem in self.problems.values():
            found |= {problem.values.get("column", ""), *problem.values.get("columns", ())}
        return column_checks.missing_columns(self.task, self._extra, found, self.headers)

    def watches(self, position: int) -> bool:
        """Whether numbers matter in a column that is not read."""
        return position in self.limiting or position in self._unproven

    def role_at(self, position: int) -> roles.Role:
        bound = [roles.role_of(b.column) for b in self.read_as if b.position == position]
        role = bound[0] if bound else self.roles.get(position, "bystander")
        return "input" if position in self.limiting and role != "none" else role

    @property
    def numeric_positions(self) -> set[int]:
        return {b.position for b in self.read_as if b.column.is_number}

    @property
    def bare_strength(self) -> str:
        """The header of the strengths, if neither it nor the user states their unit."""
        binding = self.bindings.get(MEASURED.name)
        return binding.header.strip() if binding and not binding.states_unit else ""

    def describe(self, voice: Voice | None = None) -> str:
        """How the headers that are not a column's own name were read."""
        called = (voice or Voice()).name
        strength = called(MEASURED.name)  # its age may follow it
        return ", ".join(
            f"{b.header.strip()!r} as {called(b.column.name).replace(MEASURED.name, strength)}"
            + (f" (from {b.unit.symbol})" if b.unit.factor != 1 else "")
            for b in self.read_as
            if squash(b.header) != squash(b.column.name)
        )

    def account(self, voice: Voice) -> Iterator[str]:
        if renamed := self.describe(voice):
            yield f"Read {renamed}."
        sources = defaultdict(list)
        for binding in self.read_as:
            column = binding.column
            if column.stands_in_for and column.stands_in_for not in self.bindings:
                sources[column.stands_in_for].append(binding.header.strip())
            elif column.is_number and sum(b.column == column for b in self.read_as) > 1:
                sources[column.name].append(binding.header.strip())
        for name, headers in sources.items():
            yield f"Worked out {voice.name(name)} from {' and '.join(map(repr, headers))}."
        if checked := [repr(self.headers[position]) for position in self.limiting]:
            yield f"Checked that the model is for such concrete: {', '.join(checked)}."
        if passed := self.unread_headers():
            yield f"Left unread: {', '.join(map(repr, passed))}."

    def remark_positions(self) -> list[int]:
        """Those whose text is kept beside its row, in the order of their headers."""
        kept = [p for p, role in self.roles.items() if role == "remark" and REMARKS in self._extra]
        return sorted(kept, key=self.headers.__getitem__)

    def unread_headers(self) -> list[str]:
        read = {*(b.position for b in self.read_as), *self.limiting, *self.remark_positions()}
        return [h for position, h in enumerate(self.headers) if position not in read and h.strip()]

    def read(
        self, columns: Sequence[Any], size: int, notation: Notation, constant: Collection[int] = ()
    ) -> Readings:
        """Read columns, each a sequence of cells or a float array, in the headers' order.

        An unread column may be None. Those at the `constant` positions hold one value for all rows.
        """
        for position in self._unproven:
            if roles.holds_numbers(columns[position] or (), is_one_enough=True):
                raise InputError(notes.NO_ROLE(self.headers[position].strip(), ()))
        readings = Readings(size)
        # A diameter goes last, as it may also give the lengths that their own column leaves empty.
        order = sorted(self.read_as, key=lambda b: (b.column.name == "core_diameter_mm", b.header))
        for binding in order:
            read_cells(readings, binding, columns[binding.position], notation)
        varying = {b.column.name for b in self.read_as if b.position not in constant}
        readings.constants.update(self.bindings.keys() - varying)
        for position in self.remark_positions():
            if columns[position] is not None and any(columns[position]):
                add_remarks(readings, REMARKS.name, self.headers[position], columns[position])
        if BASIS in self._extra and (shapes := self.stated_shapes()):
            stated = " and ".join(sorted(shapes))
            readings.texts[BASIS.name] = [cell or stated for cell in readings.text(BASIS.name)]
        if self._is_corrected:
            readings.numbers.pop(_LENGTHS[0], None)
        self._check_scope(readings, columns, notation)
        if self._impacts:
            impacts = take_columns(readings, [column.name for column in self._impacts])
            combine_impacts(readings, impacts.values, self.task.impact_rule)
        self.task.apply_rules(readings)
        return readings

    def _check_scope(self, readings: Readings, columns: Sequence[Any], notation: Notation) -> None:
        for position, entries in self.limiting.items():
            name = self._unmatched.get(position, self.headers[position])
            for entry in entries if columns[position] is not None else ():
                scope.read_scope(
                    readings, self.task.scope, entry, name, columns[position], notation
                )
        worded = {p for p, role in self.roles.items() if role in ("remark", "name")}
        worded |= {b.position for b in self.read_as if b.column.is_text}
        worded -= set(self.limiting)
        for position in sorted(worded) if self.task.scope.is_normal_weight else ():
            for row, caution in scope.cautions(self.headers[position], columns[position] or ()):
                readings.cautions[row].append(caution)

    def stated_shapes(self) -> set[str]:
        """The specimens' shapes, as the headers of their strengths name them."""
        strengths = [b for name, b in self.bindings.items() if name.startswith(MEASURED.name)]
        shapes = {shape for binding in strengths if (shape := shape_of(binding.header))}
        return shapes or ({"cylinder"} if self._is_corrected else set())

    def one_strength_a_row(self, readings: Readings) -> tuple[Readings, Ints]:
        """The readings, with a row for each strength, and the row that each came from."""
        if not self._strengths:
            return readings, np.arange(readings.size)
        return ages.unfold_strengths(readings, self._strengths)

    def _bind_strengths(self) -> None:
        unmatched = [ages.strength_under(name, p) for p, name in self._unmatched.items()]
        found = ages.with_ages(list(filter(None, unmatched)))
        if AGE not in self.task.missing(()):  # a mix holds for every age, and a velocity for one
            found = [strength for strength in found if strength.days is None]
        found = [s._replace(is_marked=s.position in self._answers) for s in found]
        named = sorted((b for b in self.read_as if b.column == MEASURED), key=lambda b: b.header)
        answered = [b for b in named if b.is_marked]  # several such are so many results
        numbers = {b: (number,) for number, b in enumerate(answered, 1) if answered[1:]}
        found += [b._replace(numbers=numbers.get(b, ())) for b in named]
        chosen, clashes = ages.choose_strengths(found, not self._named.isdisjoint(_LENGTHS))
        for one, other in clashes:
            two = self.headers[one.position], self.headers[other.position]
            self.problems[other.position] = notes.TWO_COLUMNS(MEASURED.name, *two)
        for strength in found:
            self._unmatched.pop(strength.position, None)
        self._strengths = chosen if any(s.column != MEASURED for s in chosen) else []
        is_corrected = any(strength.kind == "corrected" for strength in chosen)
        replaced = (MEASURED.name, *(_LENGTHS if is_corrected else ()))
        kept = [binding for binding in self.read_as if binding.column.name not in replaced]
        self._set_bindings(kept + [s._replace(header=self.headers[s.position]) for s in chosen])


def _shared_headers(task: Task, bindings: Sequence[Match]) -> list[Match]:
    """A pulse sent along a core has the core's length as its path, under one header."""
    named = {binding.column.name for binding in bindings}
    begun = [d for d in task.derivations if d.target not in named and named & set(d.sources)]
    lacking = {name for derivation in begun for name in derivation.sources} - named
    return [
        match._replace(header=binding.header, position=binding.position)
        for binding in bindings
        if has_companion(binding.column)
        for match in matches(binding.header, tuple(c for c in task.columns if c.name in lacking))
    ]
