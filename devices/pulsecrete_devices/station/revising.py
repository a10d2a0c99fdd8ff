"""Make the record follow a new revision of a sheet, as a part of the caller's transaction.

A row that the revision repeats is left alone. What was done to a row on the page goes with it.
"""

from collections.abc import Callable
from typing import Protocol

from pulsecrete.core.api import Specimen
from pulsecrete_devices.record.readings import SUPERSEDED, StoredReading
from pulsecrete_devices.record.record import Record
from pulsecrete_devices.record.sources import SheetRow, SheetSource, shot_content
from pulsecrete_devices.station.differences import Difference, Revision, paired, place_identity
from pulsecrete_devices.station.intake import NewReading
from pulsecrete_devices.station.storing import Arrivals


class Store(Protocol):
    """The readings or the cores that a sheet's rows stand for."""

    def put(self, position: int, row: SheetRow, old: SheetRow | None) -> tuple[SheetRow, str]:
        """Returns the row as stored, and what stays of a change on the page."""

    def remove(self, old: SheetRow) -> str:
        """Returns what the user should know of a change on the page."""


def revise(
    record: Record, source: SheetSource, earlier: list[SheetRow], rows: list[SheetRow], store: Store
) -> Revision:
    """The caller adds the import, and any other name of the file."""
    pairs = paired(source.kind, earlier, rows)
    taken = {old.id for old in pairs.values()}
    ended = [old for old in earlier if old.id not in taken]
    removed = [Difference(old, None, store.remove(old)) for old in ended]
    differences, begun = [], []
    for position, row in enumerate(rows):
        old = pairs.get(position)
        if old and (place_identity(old), old.content) == (place_identity(row), row.content):
            if _is_typed_alike(old, row):
                continue
            row = row._replace(place_id=old.place_id, item_id=old.item_id)
            if old.place.exclusion != row.place.exclusion:
                differences.append(Difference(old, row))
        else:
            row, on_the_page = store.put(position, row, old)
            differences.append(Difference(old, row, on_the_page))
        begun.append(row)
        ended += [old] if old else []
    excluding = {row.place_id for row in (*ended, *begun) if row.place.exclusion}
    before = {place_id: record.sources.exclusion_at(place_id) for place_id in sorted(excluding)}
    import_id = record.sources.next_import()
    record.sources.remove_rows(import_id, ended)
    record.sources.add_rows(source.id, import_id, begun)
    _follow_exclusions(record, before)
    unchanged = len(rows) - len(differences)
    return Revision(source, source.file_name, [*differences, *removed], unchanged, [])


def _is_typed_alike(old: SheetRow, row: SheetRow) -> bool:
    is_alike = old.typed == row.typed and old.is_named_as_typed == row.is_named_as_typed
    if not row.place.is_named:  # its line may have moved
        return is_alike and old.place.exclusion == row.place.exclusion
    return is_alike and old.place == row.place


def _follow_exclusions(record: Record, before: dict[int, str]) -> None:
    """Only a change of the sheets' reason counts, and never over a reason given on the page."""
    for stored in list(record.places.with_ids(before)):
        then, now = before[stored.id], record.sources.exclusion_at(stored.id)
        if now not in (then, stored.place.exclusion) and stored.place.exclusion in (then, ""):
            record.places.exclude(stored.id, now)


class ShotStore:
    """With no `shots`, the rows are those of an earlier revision, whose readings come back."""

    def __init__(
        self,
        record: Record,
        arrivals: Arrivals,
        shots: list[NewReading] | None = None,
        place_of_unnamed: Callable[[NewReading], int] | None = None,
    ) -> None:
        self._record, self._arrivals = record, arrivals
        self._shots, self._place_of_unnamed = shots, place_of_unnamed or arrivals.place_of
        self._turns: dict[int, int] = {}  # by place, of the last reading that came to it

    def revise(
        self, source: SheetSource, earlier: list[SheetRow], rows: list[SheetRow]
    ) -> Revision:
        revision = revise(self._record, source, earlier, rows, self)
        if source.import_id:  # its cores pair with the sheet as it now is, not with a later visit
            self._record.sources.pair_cores_with(self._turns)
        self._arrivals.estimate()
        return revision

    def put(self, position: int, row: SheetRow, old: SheetRow | None) -> tuple[SheetRow, str]:
        arrivals = self._arrivals
        if self._shots:
            former, shot = None, self._shots[position]
        else:
            former = self._latest(row.item_id)
            shot = NewReading.repeating(former)
        if not row.place_id:
            is_there = old and old.key == row.key
            place_id = old.place_id if old and is_there else self._place_of_unnamed(shot)
            row = row._replace(place_id=place_id)
        if old is None:
            if former and former.withdrawal_reason != SUPERSEDED:
                return row, "it stays withdrawn" if former.withdrawal_reason else ""
            place_id = former.place_id if former else row.place_id
            reading_id = arrivals.store(place_id, shot, former.turn if former else None)
            self._turns[place_id] = reading_id
            return row._replace(item_id=reading_id), ""

        latest = self._latest(old.item_id)
        kept = []
        if shot_content(latest) != old.content:
            shot = NewReading.repeating(latest)
            if shot_content(latest) != row.content:
                kept.append("the page's correction stays")
        place_id = row.place_id if latest.place_id == old.place_id else latest.place_id
        if place_id != row.place_id:
            kept.append("it stays where the page moved it")
        reading_id = arrivals.replace(latest, shot, place_id, SUPERSEDED)
        if latest.withdrawal_reason:
            self._record.readings.withdraw(reading_id, latest.withdrawal_reason, None)
            kept.append("it stays withdrawn")
        elif place_id != latest.place_id:
            self._turns[place_id] = max(latest.turn, self._turns.get(place_id, 0))
        return row._replace(item_id=reading_id), ", and ".join(kept)

    def remove(self, old: SheetRow) -> str:
        latest = self._latest(old.item_id)
        if latest.withdrawal_reason:
            return "it was withdrawn already"
        self._arrivals.withdraw(latest, SUPERSEDED)
        is_corrected = shot_content(latest) != old.content
        return "its correction on the page goes with it" if is_corrected else ""

    def _latest(self, reading_id: int) -> StoredReading:
        """The reading after any corrections on the page."""
        reading = self._record.readings.get(reading_id)
        while reading.replaced_by and reading.withdrawal_reason != SUPERSEDED:
            reading = self._record.readings.get(reading.replaced_by)
        return reading


class CoreStore:
    def __init__(self, record: Record) -> None:
        self._record = record
        self.region_ids: set[int] = set()  # where something has changed

    def put(self, position: int, row: SheetRow, old: SheetRow | None) -> tuple[SheetRow, str]:
        cores, values, kept = self._record.cores, row.values, ""
        last_turn = self._record.readings.last_id()
        if not old and row.item_id and (former := cores.get(row.item_id)):
            last_turn = former.last_turn
            if former.withdrawal_reason != SUPERSEDED:
                return row, "it stays withdrawn" if former.withdrawal_reason else ""
        if old and (stored := cores.get(old.item_id)):
            before = old.values
            on_page = stored.specimen._asdict() | {"reason": stored.withdrawal_reason}
            for name in ("laboratory_number", "factor"):
                if on_page[name] != before[name] and not values[name]:
                    values[name] = on_page[name]
            if on_page["reason"] != before["reason"] and (
                on_page["reason"] or values["reason"] == before["reason"]
            ):
                values["reason"] = on_page["reason"]
                kept = "it stays withdrawn" if values["reason"] else "it stays put back"
            if stored.place_id == row.place_id:
                last_turn = stored.last_turn
            cores.withdraw(stored.id, SUPERSEDED)
            self._note_change(stored.place_id)
        specimen = Specimen(*(values[name] for name in Specimen._fields))
        core_id = cores.add(row.place_id, specimen, values["stated"], last_turn, values["basis"])
        if values["reason"]:
            cores.withdraw(core_id, values["reason"])
        self._note_change(row.place_id)
        return row._replace(item_id=core_id), kept

    def remove(self, old: SheetRow) -> str:
        stored = self._record.cores.get(old.item_id)
        if stored and stored.withdrawal_reason not in ("", old.values["reason"]):
            return "it was withdrawn already"
        self._record.cores.withdraw(old.item_id, SUPERSEDED)
        self._note_change(old.place_id)
        return ""

    def _note_change(self, place_id: int) -> None:
        self.region_ids.update(
            place.region_id for place in self._record.places.with_ids([place_id])
        )
