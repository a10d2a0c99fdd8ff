"""Tell which source, if any, a file is a revision of."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from pulsecrete.core.api import InputError, Note, cols, name_key
from pulsecrete.sheets.api import date_cell
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.record.sources import UNKNOWN_FILE, SheetKind, SheetRow, SheetSource
from pulsecrete_devices.station import notes

NEW_SHEET = "new"  # as the user's choice, in place of a source's name
_BEYOND_CHANCE = {"readings": 3, "cores": 1}  # equal rows


class UnclearSourceError(InputError):
    """The file may be a revision of one of `sources`, or a sheet of its own."""

    def __init__(self, note: Note, kind: SheetKind, sources: list[SheetSource]) -> None:
        super().__init__(note)
        self.kind, self.sources = kind, sources


class SourceMatch(NamedTuple):
    source: SheetSource | None  # None for a new one
    rows: list[SheetRow]  # of its latest revision
    notes: list[Note]


class SourceFinder:
    """A project's sources of one kind, as seen from one file."""

    def __init__(
        self, record: Record, project_id: int, kind: SheetKind, name: str, rows: list[SheetRow]
    ) -> None:
        self._record, self._project_id, self._kind = record, project_id, kind
        self._name, self._rows = name, rows
        self._enough = _BEYOND_CHANCE[kind]
        self._loaded: dict[int, list[SheetRow]] = {}
        self.sources = record.sources.of_project(project_id, kind)

    def chosen(self, choice: str) -> SourceMatch:
        """As the user says: NEW_SHEET, or a source's name."""
        if choice == NEW_SHEET:
            return self._as_new()
        for source in self.sources:
            if name_key(source.name) == name_key(choice):
                return self.as_revision(source)
        raise InputError(notes.NO_SUCH_SHEET(choice, tuple(s.name for s in self.sources)))

    def recognise(self, may_ask: bool = True) -> SourceMatch:
        """Raises UnclearSourceError where either guess could lose rows or double them.

        Without `may_ask`, a file that has only its name in common with a source is a new one.
        """
        named = [s for s in self.sources if name_key(s.file_name) == name_key(self._name)]
        if len(named) > 1:
            named.sort(key=lambda source: -self._shared(self.rows_of(source), self._rows))
        own = next((source for source in named if self._is_edit_of(source)), None)
        fresh = _lacking(self._rows, self.rows_of(own), _MARK) if own else self._rows
        alike = [s for s in self._sharing(fresh) if s != own and self._resembles(s, fresh)]
        if own and not (alike and self._kind == "readings"):
            return SourceMatch(own, self.rows_of(own), self._doubles(fresh, own))
        if not own and len(alike) == 1 and self._continues(alike[0]):
            return self._as_continuation(alike[0])
        if alike:
            sources = [own, *alike] if own else alike
            note = notes.RESEMBLES_SHEET(self._name, tuple(s.name for s in alike))
            raise UnclearSourceError(note, self._kind, sources)
        if not named:
            return self._as_new()
        if may_ask and (doubtful := list(filter(self._may_correct, named))):
            note = notes.HAS_SHEETS_NAME(self._name, tuple(s.name for s in doubtful))
            raise UnclearSourceError(note, self._kind, doubtful)
        found = self._as_new()
        if rows_before := len(self.rows_of(named[0])):
            found.notes.append(notes.KEPT_BESIDE_SHEET(named[0].name, rows_before))
        return found

    def as_revision(self, source: SheetSource) -> SourceMatch:
        rows = self.rows_of(source)
        return SourceMatch(source, rows, self._doubles(_lacking(self._rows, rows, _MARK), source))

    def rows_of(self, source: SheetSource) -> list[SheetRow]:
        if source.id not in self._loaded:
            self._loaded[source.id] = self._comparable(self._record.sources.rows(source))
        return self._loaded[source.id]

    def _comparable(self, rows: list[SheetRow]) -> list[SheetRow]:
        """The rows, with their places named as the file would name them."""
        if self._kind == "cores":
            places = self._record.places.with_ids({row.place_id for row in rows})
            names = {each.id: replace(each.place, exclusion="") for each in places}
            return [row._replace(place=names[row.place_id]) for row in rows]
        if all(row.is_named_as_typed for row in rows):
            return rows
        typed: dict[int, list[SheetRow]] = {}
        for row in reversed(self._rows):
            typed.setdefault(row.typed, []).append(row)
        called = {
            row.place_id: typed[row.typed].pop().place for row in rows if typed.get(row.typed)
        }
        return [
            row._replace(place=replace(called[row.place_id], exclusion=row.place.exclusion))
            if row.place_id in called
            else row
            for row in rows
        ]

    def _as_new(self) -> SourceMatch:
        return SourceMatch(None, [], self._doubles(self._rows, None))

    def _as_continuation(self, source: SheetSource) -> SourceMatch:
        """Of the cores of an earlier release, those that the file lacks came another way."""
        rows = self.rows_of(source)
        if others := _lacking(rows, self._rows, _MARK):
            self._record.sources.split_off(self._project_id, source, others)
            labels = tuple(row.place.label for row in others)
            other_ids = {row.id for row in others}
            own = [row for row in rows if row.id not in other_ids]
            return SourceMatch(source, own, [notes.EARLIER_CORES_STAY(labels)])
        return SourceMatch(source, rows, [])

    def _sharing(self, rows: list[SheetRow]) -> list[SheetSource]:
        if self._kind == "cores":
            return self.sources
        # Among many files, most share a reading or two by chance.
        fewest = min(self._enough, (len(rows) + 1) // 2)
        holding = self._record.sources.holding({row.mark for row in rows}, fewest)
        return [source for source in self.sources if source.id in holding]

    def _doubles(self, rows: list[SheetRow], own: SheetSource | None) -> list[Note]:
        if self._kind == "cores":  # one core is never stored twice
            return []
        others = [source for source in self._sharing(rows) if source != own]
        counts = {s.name: _in_common(self.rows_of(s), rows, _MARK) for s in others}
        return [notes.ALSO_IN_SHEET(count, name) for name, count in counts.items() if count]

    def _shared(self, earlier: list[SheetRow], rows: list[SheetRow]) -> int:
        other_sign = _numbered_core if self._kind == "cores" else attrgetter("typed")
        return max(_in_common(earlier, rows, sign) for sign in (_MARK, other_sign))

    def _is_edit_of(self, source: SheetSource) -> bool:
        """Whether most of a source's rows are still there, be it in a renamed element or region."""
        earlier = self.rows_of(source)
        shared, fewest = self._shared(earlier, self._rows), min(len(earlier), len(self._rows))
        if not earlier or 2 * shared > (fewest if shared > 1 else len(earlier)):
            return True
        loosely = _in_common(earlier, self._rows, lambda r: (r.place.key[2], r.measured))
        return loosely >= self._enough and 2 * loosely > fewest

    def _resembles(self, source: SheetSource, rows: list[SheetRow]) -> bool:
        earlier = self.rows_of(source)
        shared = self._shared(earlier, rows)
        if self._kind == "cores" or shared < self._enough:
            return shared >= self._enough
        visits = [_visits(earlier), _visits(rows)]
        is_another_visit = all(visits) and visits[0].isdisjoint(visits[1])
        return 2 * shared > min(len(earlier), len(rows)) and not is_another_visit

    def _continues(self, source: SheetSource) -> bool:
        """Whether the file has all of a source's rows, so that nothing can be lost."""
        earlier = self.rows_of(source)
        if source.file_name == UNKNOWN_FILE:  # it holds the cores of all sheets, and of the page
            return not (
                _lacking(earlier, self._rows, _MARK) and _lacking(self._rows, earlier, _MARK)
            )
        if not earlier[0].is_named_as_typed:  # less of each row was read then
            return not _lacking(earlier, self._rows, _MARK)
        return not _lacking(earlier, self._rows, lambda r: (r.key, r.place.exclusion, r.content))

    def _may_correct(self, source: SheetSource) -> bool:
        """Whether the two speak of any place, core or measurement in common."""
        earlier = self.rows_of(source)
        if self._kind == "cores" and all(map(laboratory_number, [*earlier, *self._rows])):
            return bool(_in_common(earlier, self._rows, laboratory_number))
        return any(_in_common(earlier, self._rows, attrgetter(n)) for n in ("key", "measured"))


Sign = Callable[[SheetRow], Hashable]
_MARK: Sign = attrgetter("mark")


def laboratory_number(row: SheetRow) -> str:
    return name_key(row.values["laboratory_number"])


def _numbered_core(row: SheetRow) -> Hashable:
    return row.key, laboratory_number(row) or row.measured


def _visits(rows: Iterable[SheetRow]) -> set[Hashable]:
    found: set[Hashable] = {
        (values.get(cols.AGE), date_cell(values) or None) for values in (row.values for row in rows)
    }
    return found - {(None, None)}


def _in_common(some: list[SheetRow], others: list[SheetRow], sign: Sign) -> int:
    return (Counter(map(sign, some)) & Counter(map(sign, others))).total()


def _lacking(rows: list[SheetRow], others: list[SheetRow], sign: Sign) -> list[SheetRow]:
    """The rows that have no counterpart among the others."""
    left, lacking = Counter(map(sign, others)), []
    for row in rows:
        key = sign(row)
        left[key] -= 1
        if left[key] < 0:
            lacking.append(row)
    return lacking
