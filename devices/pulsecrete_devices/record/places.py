"""Queries on regions, elements and places."""

import json
import sys
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from pulsecrete.survey.places import UNNAMED_REGION, Place
from pulsecrete_devices.record.connection import AMONG, Connection

_SELECT = """SELECT id, project_id, region_id, specimen, region, element, location, exclusion_reason
    FROM named_places"""


class StoredRegion(NamedTuple):
    id: int
    project_id: int
    name: str
    is_small: bool


class StoredPlace(NamedTuple):
    id: int
    project_id: int
    region_id: int
    specimen: str
    place: Place


class Exclusion(NamedTuple):
    place: Place
    reason: str  # empty where the place was included again


class PlaceQueries:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def regions(self, project_id: int) -> list[StoredRegion]:
        query = (
            "SELECT id, project_id, name, is_small FROM regions WHERE project_id = ? ORDER BY id"
        )
        return [StoredRegion(*row) for row in self._db.run(query, project_id)]

    def region(self, region_id: int) -> StoredRegion:
        query = "SELECT id, project_id, name, is_small FROM regions WHERE id = ?"
        return StoredRegion(*self._db.run(query, region_id).fetchone())

    def state_small(self, region_id: int, is_small: bool) -> None:
        self._db.update("regions", region_id, is_small=is_small)

    def unnamed_region_id(self, project_id: int) -> int | None:
        query = "SELECT id FROM regions WHERE project_id = ? AND key = ''"
        return self._db.value(query, project_id)

    def get(self, place_id: int) -> StoredPlace | None:
        return next(self.with_ids([place_id]), None)

    def with_ids(self, ids: Collection[int]) -> Iterator[StoredPlace]:
        return map(
            _place, self._db.run(f"{_SELECT} WHERE id {AMONG} ORDER BY id", json.dumps([*ids]))
        )

    def ids_in(self, region_id: int) -> list[int]:
        return self._ids("SELECT id FROM places WHERE region_id = ?", region_id)

    def latest_ids_in(self, region_id: int, count: int) -> list[int]:
        query = "SELECT id FROM places WHERE region_id = ? ORDER BY id DESC LIMIT ?"
        return self._ids(query, region_id, count)

    def specimens_in(self, region_id: int) -> dict[int, str]:
        """The specimen of each place that has one."""
        query = "SELECT id, specimen FROM places WHERE region_id = ? AND specimen != ''"
        return dict(self._db.run(query, region_id))

    def find_or_add(self, project_id: int, place: Place, specimen: str = "") -> int:
        """A place keeps the spelling that it first came with."""
        region_key, element_key, location_key = place.key
        region_id = self._find_or_add(
            "regions",
            {"project_id": project_id, "key": region_key},
            name=place.region or UNNAMED_REGION,
        )
        element_id = self._find_or_add(
            "elements", {"region_id": region_id, "key": element_key}, name=place.element
        )
        place_id = self._find_or_add(
            "places",
            {"element_id": element_id, "key": location_key},
            region_id=region_id,
            location=place.location,
        )
        if specimen:
            self._db.update("places", place_id, specimen=specimen)
        return place_id

    def exclude(self, place_id: int, reason: str) -> None:
        """An empty reason includes the place again."""
        self._db.insert("exclusions", place_id=place_id, reason=reason)
        self._db.update("places", place_id, exclusion_reason=reason)

    def was_excluded(self, place_id: int, reason: str) -> bool:
        query = "SELECT 1 FROM exclusions WHERE place_id = ? AND reason = ?"
        return bool(self._db.value(query, place_id, reason))

    def exclusions(self, project_id: int) -> list[Exclusion]:
        query = """SELECT p.region, p.element, p.location, x.reason
            FROM exclusions x CROSS JOIN named_places p ON p.id = x.place_id
            WHERE p.project_id = ? ORDER BY x.id"""
        return [Exclusion(Place(*names), why) for *names, why in self._db.run(query, project_id)]

    def _ids(self, query: str, *values: int) -> list[int]:
        return [place_id for (place_id,) in self._db.run(query, *values)]

    def _find_or_add(self, table: str, identity: dict[str, Any], **others: Any) -> int:
        test = " AND ".join(f"{name} = ?" for name in identity)
        found = self._db.value(f"SELECT id FROM {table} WHERE {test}", *identity.values())
        return found or self._db.insert(table, **identity, **others)


def _place(row: tuple[Any, ...]) -> StoredPlace:
    place_id, project_id, region_id, specimen, region, element, location, exclusion = row
    # A large region's places would each hold a copy of these two names.
    place = Place(sys.intern(region), sys.intern(element), location, exclusion)
    return StoredPlace(place_id, project_id, region_id, specimen, place)
