"""Queries on the record's one plant, and on the mixes that were designed for it."""

import json
from typing import Any, NamedTuple

import msgspec

from pulsecrete.plants.api import Batches, MixPage
from pulsecrete_devices.record.connection import Queries


class StoredBatches(NamedTuple):
    file_name: str
    results: str  # as JSON, which also tells whether they have changed
    account: list[str]  # how the file was read

    @classmethod
    def of(cls, file_name: str, batches: Batches, account: list[str]) -> "StoredBatches":
        return cls(file_name, msgspec.json.encode(batches).decode(), account)


class StoredDesign(NamedTuple):
    id: int
    mixes: list[dict[str, Any]]  # as the command's rows, the best first
    pages: list[MixPage]  # one for each mix


class PlantQueries(Queries):
    """The plant belongs to no project."""

    def fields(self) -> dict[str, str]:
        """The design form's, as they were last sent."""
        return json.loads(self._db.value("SELECT fields FROM plant") or "{}")

    def keep_fields(self, fields: dict[str, str]) -> None:
        self._db.run("REPLACE INTO plant (id, fields) VALUES (1, ?)", json.dumps(fields))

    def batches(self) -> StoredBatches | None:
        row = self._db.run("SELECT file_name, results, account FROM plant_batches").fetchone()
        return StoredBatches(row[0], row[1], json.loads(row[2])) if row else None

    def keep_batches(self, batches: StoredBatches) -> None:
        """In place of any earlier ones."""
        query = "REPLACE INTO plant_batches (id, file_name, results, account) VALUES (1, ?, ?, ?)"
        self._db.run(query, batches.file_name, batches.results, json.dumps(batches.account))

    def remove_batches(self) -> None:
        self._db.run("DELETE FROM plant_batches")

    def add_design(self, mixes: list[dict[str, Any]], pages: list[MixPage]) -> int:
        """Its id. The same design on the same day is stored once."""
        encoded = [msgspec.json.encode(part).decode() for part in (mixes, pages)]
        earlier = self._db.value("SELECT id FROM designs WHERE mixes = ? AND pages = ?", *encoded)
        return earlier or self._db.insert("designs", mixes=encoded[0], pages=encoded[1])

    def designs(self) -> list[StoredDesign]:
        """The latest first."""
        rows = self._db.run("SELECT id, mixes, pages FROM designs ORDER BY id DESC")
        return [_design(*row) for row in rows]

    def design(self, design_id: int) -> StoredDesign | None:
        query = "SELECT id, mixes, pages FROM designs WHERE id = ?"
        row = self._db.run(query, design_id).fetchone()
        return _design(*row) if row else None

    def remove_design(self, design_id: int) -> None:
        self._db.delete("designs", design_id)


def _design(design_id: int, mixes: str, pages: str) -> StoredDesign:
    decoded = msgspec.json.decode(pages, type=list[MixPage])
    return StoredDesign(design_id, json.loads(mixes), decoded)
