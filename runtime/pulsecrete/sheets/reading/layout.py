"""The role of each of a table's columns, and reading those that a task needs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from pulsecrete.core.columns import AGE, BASIS, MEASURED, REMARKS, Column, shape_of
from pulsecrete.core.errors import InputError
from pulsecrete.core.notes import Note, Voice
from pulsecrete.core.readings import Readings
from pulsecrete.core.specimens import CORE_DIAMETER, CORE_LENGTH
from pulsecrete.core.tasks.hammer import HAMMER_ANGLE
from pulsecrete.core.tasks.pulse import CONCRETE_TYPE
from pulsecrete.core.tasks.rebound import REBOUND, combine_impacts
from pulsecrete.core.units import Unit, squash
from pulsecrete.sheets.reading import column_checks, notes, roles, scope, series
from pulsecrete.sheets.reading.answers import REMARK, foreign_unit, has_foreign_unit
from pulsecrete.sheets.reading.binding import Wanted, bind
from pulsecrete.sheets.reading.categories import is_shown_by_cells
from pulsecrete.sheets.reading.cells import add_remarks, read_cells
from pulsecrete.sheets.reading.column_checks import ROWS_SEARCHED, CellsAt
from pulsecrete.sheets.reading.numbers import Notation
from pulsecrete.sheets.reading.recognition import Match, entry_of, known_as
from pulsecrete.sheets.reading.vocabulary import setting


class Layout:
    """A table's columns, bound to the wanted ones. Read it once it is `checked`.

    If shots are numbered across a row, the task's rules wait until those have rows of their own.
    """

    def __init__(
        self,
        headers: Sequence[str],
        cells_at: CellsAt,
        wanted: Wanted,
        renames: Mapping[str, str] = {},
    ) -> None:
        task, extra, is_strict, repeating = wanted
        self.task, self.headers, self._extra = task, tuple(headers), extra
        self._is_strict = is_strict or task.has_mix_amounts
        renames = {**column_checks.misnamed_columns(headers, task, cells_at), **renames}
        bound = bind(self.headers, wanted, tuple(renames.items()))
        totals, doubts = column_checks.settle_sums(bound.matched, bound.answers, headers, cells_at)
        # Several columns may share a role. `bindings` has one of them, and `read_as` all.
        self.read_as = [binding for binding in bound.matched if binding.position not in totals]
        self.bindings = {binding.key: binding for binding in self.read_as}
        self.shots = [b for b in self.read_as if b.repeat and b.column in repeating]
        means = series.superseded(self.shots)
        self.columns = [column for column in task.columns + extra if column.name not in means]
        self.problems = bound.problems | doubts
        self.problems.update(column_checks.missing_units(self.read_as, cells_at))
        # Any other column that is not bound is a bystander.
        self._roles: dict[int, roles.Role] = {
            position: "remark" for position, name in bound.answers.items() if name == REMARK
        }
        self._unproven: list[int] = []  # remarks whose later rows may yet hold amounts
        kinds = {b.position: b.key for b in self.read_as if b.column == CONCRETE_TYPE}
        self._limiting = scope.limiting_columns(bound.unmatched | kinds, task.scope)
        self._named = {binding.column.name for binding in self.read_as}
        for position, name in bound.unmatched.items():
            self._settle(position, name, cells_at(position, ROWS_SEARCHED))

    def checked(self) -> Self:
        """Raises InputError, which names every problem with the columns."""
        problems = list(dict.fromkeys(note for _, note in sorted(self.problems.items())))
        found = self._named | self.bindings.keys()
        strengths = [binding for binding in self.read_as if binding.column == MEASURED]
        if strengths and all(strength.days for strength in strengths):
            found.add(AGE)
        for problem in problems:  # it would not help to call its column missing too
            found |= {problem.values.get("column", ""), *problem.values.get("columns", ())}
        if missing := column_checks.missing_columns(self.task, self._extra, found, self.headers):
            problems.append(missing)
        if problems[1:]:
            raise InputError(notes.SeveralProblems(tuple(problems)))
        if problems:
            raise InputError(problems[0])
        return self

    def _settle(self, position: int, name: str, cells: Sequence[str]) -> None:
        """Give a role to a column that no name has bound."""
        absent = [column for column in self.columns if column.name not in self._named]
        if HAMMER_ANGLE in absent and REBOUND.name not in self._named:
            absent.remove(HAMMER_ANGLE)
        for column in (column for column in absent if is_shown_by_cells(name, cells, column)):
            shown = Match(column, Unit("", 1), header=self.headers[position], position=position)
            if (first := self.bindings.setdefault(column.name, shown)) is not shown:
                self.problems[position] = notes.TWO_COLUMNS(column.name, first.header, name)
            self.read_as.append(shown)
            return
        is_mix = self.task.has_mix_amounts
        role = roles.known_role(name, set(map(entry_of, self.columns)), self.bindings, is_mix)
        is_index = position == 0 and squash(name) in ("", "unnamed0")  # as pandas writes it
        limiting = self._limiting.get(position)
        if is_index or (limiting and not limiting.may_be_an_amount):
            role = "bystander"
        elif role in ("none", "input") and roles.holds_numbers(cells, is_one_enough=is_mix):
            role = "bystander" if role == "input" else role
            self._limiting.pop(position, None)
        elif role in ("none", "input"):
            role = "remark"
        if is_mix and role == "remark" and len(cells) == ROWS_SEARCHED:
            self._unproven.append(position)
        # A "Direction" may be the hammer's, the pulse's or the drill's.
        if HAMMER_ANGLE in absent and roles.may_be_a_tilt(name, cells):
            role, self.problems[position] = "none", notes.NO_ROLE(name, (HAMMER_ANGLE.name,))
        elif role == "none" and (problem := self._without_role(name, absent)):
            self.problems[position] = problem
        self._roles[position] = role

    def _without_role(self, header: str, absent: Sequence[Column]) -> Note | None:
        """An input that is misspelt, or in a unit that is not its own, stops any table."""
        for column in (*self.task.inputs, *self._extra):
            is_named = entry_of(column) in known_as(header) and column.is_number and column.unit
            is_needed = self._is_strict or not self.task.is_given(column.name, self._named)
            has_other = has_foreign_unit(header, column) or column.name in header
            if is_named and is_needed and has_other:
                return foreign_unit(header, column)
        is_stop = self._is_strict or roles.is_misspelt(header, absent)
        return notes.NO_ROLE(header, self.likely(header)) if is_stop else None

    def likely(self, header: str) -> tuple[str, ...]:
        """The columns that a header with no role may be."""
        taken = {b.column for b in self.read_as if not setting(entry_of(b.column), "several")}
        free = [column for column in self.columns if column not in taken and not column.is_share]
        return tuple(roles.likely_columns(header, free))

    def watches(self, position: int) -> bool:
        """Whether numbers matter in a column that is not read."""
        return position in self._limiting or position in self._unproven

    def role_at(self, position: int) -> roles.Role:
        bound = [roles.role_of(b.column) for b in self.read_as if b.position == position]
        unbound = "input" if position in self._limiting else self._roles.get(position, "bystander")
        return bound[0] if bound else unbound

    @property
    def numeric_positions(self) -> set[int]:
        return {b.position for b in self.read_as if b.column.is_number}

    def describe(self, voice: Voice | None = None) -> str:
        """How the headers that are not a column's own name were read."""
        called = (voice or Voice()).name
        return ", ".join(
            f"{b.header.strip()!r} as {called(b.column.name)}{b.repeat}"
            + (f" (from {b.unit.symbol})" if b.unit.factor != 1 else "")
            for b in self.read_as
            if squash(b.header) != squash(b.key)
        )

    def account(self, voice: Voice) -> Iterator[str]:
        if renamed := self.describe(voice):
            yield f"Read {renamed}."
        sources = defaultdict(list)
        for binding in (binding for binding in self.read_as if binding.column.is_number):
            sources[binding.column.stands_in_for or binding.key].append(binding)
        for name, found in sources.items():
            found = [binding for binding in found if binding.key == name] or found
            if found[1:] or found[0].key != name:
                headers = " and ".join(repr(binding.header.strip()) for binding in found)
                yield f"Worked out {voice.name(name)} from {headers}."
        if checked := [repr(self.headers[position]) for position in self._limiting]:
            yield f"Checked that the model is for such concrete: {', '.join(checked)}."
        if passed := self.unread_headers():
            yield f"Left unread: {', '.join(map(repr, passed))}."

    def _remark_positions(self) -> list[int]:
        """Those whose text is kept beside its row, in the order of their headers."""
        kept = [p for p, role in self._roles.items() if role == "remark" and REMARKS in self._extra]
        return sorted(kept, key=self.headers.__getitem__)

    def unread_headers(self) -> list[str]:
        read = {*(b.position for b in self.read_as), *self._limiting, *self._remark_positions()}
        return [h for position, h in enumerate(self.headers) if position not in read and h.strip()]

    @cached_property
    def _reading_order(self) -> list[Match]:
        """A diameter goes last, as it may give the lengths that their own column leaves empty."""
        return sorted(self.read_as, key=lambda b: (b.key == CORE_DIAMETER.name, b.header))

    def read(
        self, columns: Sequence[Any], size: int, notation: Notation, constant: Collection[int] = ()
    ) -> Readings:
        """Read columns, each a sequence of cells or a float array, in the headers' order.

        An unread one may be empty. Those at the `constant` positions hold one value for all rows.
        """
        for position in self._unproven:
            if roles.holds_numbers(columns[position], is_one_enough=True):
                raise InputError(notes.NO_ROLE(self.headers[position].strip(), ()))
        readings = Readings(size)
        for binding in self._reading_order:
            read_cells(readings, binding, columns[binding.position], notation)
        varying = {b.key for b in self.read_as if b.position not in constant}
        readings.constants.update(self.bindings.keys() - varying)
        for position in self._remark_positions():
            add_remarks(readings, self.headers[position], columns[position])
        if BASIS in self._extra and (stated := " and ".join(sorted(self.stated_shapes()))):
            readings.texts[BASIS.name] = [cell or stated for cell in readings.text(BASIS.name)]
        if any(binding.kind == "corrected" for binding in self.read_as):
            readings.numbers.pop(CORE_LENGTH.name, None)
        for position, column in self._limiting.items():
            scope.read_scope(readings, self.task.scope, column, columns[position], notation)
        worded = {p for p, role in self._roles.items() if role in ("remark", "name")}
        worded |= {b.position for b in self.read_as if b.column.is_text}
        for position in sorted(worded - self._limiting.keys()):
            scope.add_cautions(readings, self.task.scope, self.headers[position], columns[position])
        if impacts := [b.key for b in self.read_as if b.repeat and b.column == series.IMPACT]:
            values = series.take_columns(readings, impacts).values
            combine_impacts(readings, values, self.task.impact_rule)
        if not self.shots:
            self.task.apply_rules(readings)
        return readings

    def stated_shapes(self) -> set[str]:
        """The specimens' shapes, as the headers of their strengths name them."""
        strengths = [b for b in self.read_as if b.column.name == MEASURED.name]
        shapes = {shape for binding in strengths if (shape := shape_of(binding.header))}
        return shapes or {"cylinder" for binding in strengths if binding.kind == "corrected"}
