"""Queries on readings. Their faults are kept as codes with their values."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.core.api import (
    InputError,
    Ints,
    Note,
    Place,
    Readings,
    Transmission,
    Voice,
    cols,
    note_of,
)
from pulsecrete.structures.api import transmission_of
from pulsecrete_devices.record.connection import AMONG, Queries, as_list, in_parts

SUPERSEDED = "its sheet was revised"  # as a withdrawal reason. No report speaks of such a row.
_NO_PULSE = -1  # in place of a transmission, for a rebound number alone
_SELECT = """SELECT g.id, g.place_id, p.region_id, g.turn, g.source, g.clock, g.replaced_by,
        g.withdrawal_reason, g.remarks, g.cells, g.inputs, g.faults,
        p.region, p.element, p.location, p.exclusion_reason
    FROM readings g CROSS JOIN named_places p ON p.id = g.place_id"""


class WordedFault(Note, frozen=True):
    """A fault of a version 1 record, which kept only a command's words for it."""

    code = "worded_fault"

    words: str

    def finding(self, voice: Voice) -> str:
        return "the reading could not be used as it came" if voice.labels else self.words


def encode_faults(faults: Sequence[Note]) -> str:
    # The standard library's JSON keeps an infinite value, which a time of zero gives.
    return json.dumps([{"code": fault.code} | fault.values for fault in faults]) if faults else ""


def decode_faults(text: str) -> list[Note]:
    return [note_of(fault.pop("code"), fault) for fault in json.loads(text or "[]")]


class StoredReading(NamedTuple):
    id: int
    place_id: int
    region_id: int
    turn: int
    source: str
    clock: str
    replaced_by: int | None
    withdrawal_reason: str
    remarks: str
    cells: dict[str, str]
    inputs: dict[str, float]
    faults: list[Note]
    place: Place

    @property
    def may_be_put_back(self) -> bool:
        return not self.replaced_by and self.withdrawal_reason not in ("", SUPERSEDED)


class ActiveReadings(NamedTuple):
    """The readings that are not withdrawn, by column, in the order taken."""

    ids: Ints
    place_ids: Ints
    turns: Ints
    shots: Readings


class ReadingQueries(Queries):
    def get(self, reading_id: int) -> StoredReading:
        reading = next(self._select("g.id = ?", reading_id), None)
        if reading is None:
            raise InputError(f"There is no reading {reading_id}.")
        return reading

    def at_place(self, place_id: int, most: int, skipped: int = 0) -> list[StoredReading]:
        """The latest first, withdrawn ones too. A correction is listed next to what it replaces."""
        test = "g.place_id = ? ORDER BY g.turn DESC, g.id DESC LIMIT ? OFFSET ?"
        return list(self._select(test, place_id, most, skipped))

    def latest(self, project_id: int, most: int) -> list[StoredReading]:
        """Active readings, the latest first. A correction is sorted as the one it replaces."""
        test = "p.project_id = ? AND g.withdrawal_reason = '' ORDER BY g.turn DESC LIMIT ?"
        return list(self._select(test, project_id, most))

    def of_project(self, project_id: int) -> Iterator[StoredReading]:
        return self._select("p.project_id = ? ORDER BY g.id", project_id)

    def withdrawn(self, project_id: int) -> list[StoredReading]:
        """Those that a user withdrew or corrected, and not a revision of their sheet."""
        test = """g.withdrawal_reason != '' AND g.withdrawal_reason != ? AND p.project_id = ?
            ORDER BY g.id"""
        return list(self._select(test, SUPERSEDED, project_id))

    def count_at(self, place_id: int) -> int:
        """Without the withdrawn ones."""
        query = "SELECT count(*) FROM readings WHERE place_id = ? AND withdrawal_reason = ''"
        return self._db.value(query, place_id)

    def transmissions_in(self, region_id: int) -> list[Transmission]:
        """The ways in which a region's active pulses were sent, or direct for rebound alone."""
        found = [kind for kind in Transmission if self._place_read(kind, region_id)]
        if not found and self._place_read(_NO_PULSE, region_id):
            return [Transmission.DIRECT]
        return found

    def places_beside_rebound(self, region_id: int) -> list[int]:
        """A place of each transmission, if the region has rebound numbers that go with one."""
        if not self._place_read(_NO_PULSE, region_id):
            return []
        return list(filter(None, (self._place_read(kind, region_id) for kind in Transmission)))

    def _place_read(self, transmission: int, region_id: int) -> int | None:
        # The span of the region's ids keeps the search off most other regions' readings.
        query = """SELECT p.id FROM readings g INDEXED BY readings_by_transmission
            CROSS JOIN places p ON p.id = g.place_id
            WHERE g.transmission = ?1 AND g.withdrawal_reason = '' AND p.region_id = ?2
                AND g.place_id BETWEEN (SELECT min(id) FROM places WHERE region_id = ?2)
                    AND (SELECT max(id) FROM places WHERE region_id = ?2)"""
        return self._db.value(query, transmission, region_id)

    def last_id(self) -> int:
        return self._db.value("SELECT max(id) FROM readings") or 0

    def active(self, place_ids: Ints) -> ActiveReadings:
        """A region may hold 100,000, so they come a part at a time, and each column as one text."""
        query = f"""SELECT json_group_array(id), json_group_array(place_id), json_group_array(turn),
                group_concat(inputs), json_group_array(faults),
                json_group_object(id, remarks) FILTER (WHERE remarks != '')
            FROM readings WHERE place_id {AMONG} AND withdrawal_reason = ''"""
        numbers, parts = [np.empty((0, 3), dtype=np.int64)], []
        remarks: dict[str, str] = {}
        for some_ids in in_parts(place_ids):
            *columns, inputs, faults, said = self._db.run(query, as_list(some_ids)).fetchone()
            numbers.append(np.array(list(map(json.loads, columns)), dtype=np.int64).T)
            part = Readings.from_rows(json.loads(f"[{inputs or ''}]"))
            texts = enumerate(json.loads(faults))
            part.faults.update({row: decode_faults(text) for row, text in texts if text})
            parts.append(part)
            remarks |= json.loads(said)
        reading_ids, of_places, turns = np.vstack(numbers).T
        order = np.argsort(turns)
        shots = Readings.joined(parts)
        parts.clear()
        if remarks:
            shots.texts[cols.REMARKS.name] = [remarks.get(str(i), "") for i in reading_ids.tolist()]
        return ActiveReadings(reading_ids[order], of_places[order], turns[order], shots.take(order))

    def add(
        self,
        place_id: int,
        source: str,
        cells: Mapping[str, str],
        inputs: Mapping[str, float],
        faults: Sequence[Note],
        turn: int | None = None,
        remarks: str = "",
    ) -> int:
        """A correction takes the turn of the reading that it replaces."""
        reading_id = self.last_id() + 1
        return self._db.insert(
            "readings",
            id=reading_id,
            place_id=place_id,
            turn=turn or reading_id,
            source=source,
            cells=json.dumps(cells),
            inputs=json.dumps(inputs),
            transmission=_NO_PULSE if (kind := transmission_of(inputs)) is None else kind,
            faults=encode_faults(faults),
            remarks=remarks,
        )

    def withdraw(self, reading_id: int, reason: str, replaced_by: int | None) -> None:
        self._db.update("readings", reading_id, replaced_by=replaced_by, withdrawal_reason=reason)

    def with_key(self, project_id: int, key: str) -> int | None:
        query = "SELECT reading_id FROM reading_keys WHERE key = ? AND project_id = ?"
        return self._db.value(query, key, project_id)

    def add_key(self, project_id: int, key: str, reading_id: int) -> None:
        self._db.insert("reading_keys", project_id=project_id, key=key, reading_id=reading_id)

    def _select(self, test: str, *values: int | str) -> Iterator[StoredReading]:
        return map(_reading, self._db.run(f"{_SELECT} WHERE {test}", *values))


def _reading(row: tuple[Any, ...]) -> StoredReading:
    *plain, cells, inputs, faults, region, element, location, exclusion = row
    place = Place(region, element, location, exclusion)
    decoded = (json.loads(cells), json.loads(inputs), decode_faults(faults), place)
    return StoredReading._make((*plain, *decoded))
