"""Pair the rows of two revisions of a sheet, and word how they differ."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from pulsecrete.core.api import Column, Note, Voice, as_typed, cols, plural
from pulsecrete.sheets.api import DATE, date_cell
from pulsecrete_devices.record.sources import SheetKind, SheetRow, SheetSource
from pulsecrete_devices.station.recognising import laboratory_number

_OF_A_CORE = {
    "length_mm": cols.CORE_LENGTH.name,
    "diameter_mm": cols.CORE_DIAMETER.name,
    "laboratory_number": cols.CORE_ID.name,
    "factor": cols.CORE_FACTOR.name,
    "reason": cols.EXCLUSION.name,
}
_RESULTS = (cols.MEASURED.name, cols.TIME.name, cols.VELOCITY.name, cols.REBOUND.name)


class Difference(NamedTuple):
    before: SheetRow | None
    after: SheetRow | None
    on_the_page: str = ""  # what was done there, and stays

    @property
    def change(self) -> str:
        return "added" if not self.before else "changed" if self.after else "removed"

    @property
    def is_stored(self) -> bool:
        """Not so for a row that went, or whose exclusion alone has changed."""
        return bool(self.after and not (self.before and self.before.item_id == self.after.item_id))

    @property
    def urgency(self) -> tuple[bool, int]:
        """Sorts first what the user is least likely to expect."""
        return not self.on_the_page, ["removed", "changed", "added"].index(self.change)

    @property
    def place(self) -> str:
        return next(filter(None, (self.after, self.before))).place.full_label

    def words(self, columns: Sequence[Column], voice: Voice) -> str:
        """Such as "transit time 70.2 µs → 72 µs". Of a row that came or went, its result."""
        before, after = (_cells(row, columns, voice) for row in (self.before, self.after))
        if self.before and self.after:
            moved = self.before.place.key != self.after.place.key and self.after.place.is_named
            said = [f"was at {self.before.place.full_label}"] if moved else []
            said += [
                f"{name} {before.get(name, 'none')} → {after.get(name, 'none')}"
                for name in before | after
                if before.get(name) != after.get(name)
            ]
        else:
            said = [f"{name} {cell}" for name, cell in (before or after).items()][:1]
        return "; ".join(filter(None, [*said, self.on_the_page]))


class Revision(NamedTuple):
    """What an import did with one sheet."""

    source: SheetSource
    file_name: str
    differences: list[Difference]
    unchanged: int
    notes: list[Note]

    @property
    def is_first(self) -> bool:
        return not self.source.import_id

    def account(self) -> str:
        noun, name = self.source.kind.removesuffix("s"), self.source.name
        if self.is_first:
            return f"{name}: {plural(len(self.differences), noun)}."
        if self.file_name not in ("", name):
            name = f"{self.file_name}, as a revision of {name}"
        changes = Counter(difference.change for difference in self.differences)
        said = [f"{plural(count, noun)} {change}" for change, count in sorted(changes.items())]
        return f"{name}: {', '.join([*said, f'{self.unchanged:,} as before'])}."


def paired(kind: SheetKind, earlier: list[SheetRow], rows: list[SheetRow]) -> dict[int, SheetRow]:
    """By position in `rows`, the earlier row that each one repeats or corrects."""
    is_core = kind == "cores"
    # What two rows share, and which earlier rows that may pair. The surest comes first.
    signs: list[tuple[Callable[[SheetRow], Hashable], Callable[[SheetRow], bool]]] = [
        (lambda row: (place_identity(row), row.content), _always),
        (lambda row: (place_identity(row), row.measured), _always),
        (lambda row: (is_core and laboratory_number(row)) or None, _always),
        (lambda row: row.content, lambda old: is_core or old.is_withdrawn),
        # Another measurement inherits no withdrawal.
        (place_identity, lambda old: not old.is_withdrawn),
        (lambda row: (row.place.key[2], row.measured), _always),
        (lambda row: row.measured, _always),
    ]
    pairs: dict[int, SheetRow] = {}
    left = sorted(earlier, key=lambda row: row.is_withdrawn)
    for sign, may_pair in signs:
        waiting: dict[Hashable, deque[SheetRow]] = defaultdict(deque)
        for row in filter(may_pair, left):
            waiting[sign(row)].append(row)
        waiting.pop(None, None)
        if not waiting:
            continue
        for position, row in enumerate(rows):
            if position not in pairs and (alike := waiting.get(sign(row))):
                pairs[position] = alike.popleft()
        taken = {row.id for row in pairs.values()}
        left = [row for row in left if row.id not in taken]
    return pairs


def _always(_: SheetRow) -> bool:
    return True


def place_identity(row: SheetRow) -> Hashable:
    return row.place_id if row.place.is_named else row.key


def _cells(row: SheetRow | None, columns: Sequence[Column], voice: Voice) -> dict[str, str]:
    """Its values as the user would type them, with its result first."""
    if row is None:
        return {}
    values = row.values
    values |= values.pop("stated", {})
    numbers = {name: value for name, value in values.items() if isinstance(value, float)}
    given = values | as_typed(numbers) | {DATE.name: date_cell(numbers)}
    given = {_OF_A_CORE.get(name, name): value for name, value in given.items()}
    given[cols.EXCLUSION.name] = given.get(cols.EXCLUSION.name) or row.place.exclusion
    cells = dict(_worded(given, columns, voice))
    return cells | ({"unreadable": "yes"} if "faults" in values else {})


def _worded(
    given: dict[str, Any], columns: Sequence[Column], voice: Voice
) -> Iterator[tuple[str, str]]:
    by_name = {column.name: column for column in columns}
    for name in dict.fromkeys([*_RESULTS, *given]):
        column, value = by_name.get(name), given.get(name)
        if column is None or value in (None, ""):
            continue
        if isinstance(value, float):
            shown = voice.measure(value, column.unit, ".0f" if column.unit == "m/s" else "g")
            value = column.spelt(value) if column.categories else shown
        yield column.label, value
