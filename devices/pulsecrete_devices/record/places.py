"""Queries on regions, elements and places."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from pulsecrete.core.api import UNNAMED_REGION, Ints, Place, name_key, region_key
from pulsecrete.structures.api import PlaceList
from pulsecrete_devices.record.connection import AMONG, Queries, as_list, in_parts

_SELECT = """SELECT id, project_id, region_id, specimen, region, element, location, exclusion_reason
    FROM named_places"""
_SELECT_REGIONS = "SELECT id, project_id, name, is_small, specified_mpa FROM regions"


class StoredRegion(NamedTuple):
    id: int
    project_id: int
    name: str
    is_small: bool
    specified_mpa: float | None


class StoredPlace(NamedTuple):
    id: int
    project_id: int
    region_id: int
    specimen: str
    place: Place


class LastChange(NamedTuple):
    """One change to a place's readings, or to its region. It marks a moment of one record."""

    id: int
    stamp: int


class PlaceQueries(Queries):
    def regions(self, project_id: int) -> list[StoredRegion]:
        query = f"{_SELECT_REGIONS} WHERE project_id = ? ORDER BY id"
        return [StoredRegion(*row) for row in self._db.run(query, project_id)]

    def region(self, region_id: int) -> StoredRegion:
        query = f"{_SELECT_REGIONS} WHERE id = ?"
        return StoredRegion(*self._db.run(query, region_id).fetchone())

    def element_names(self, region_id: int, most: int) -> list[tuple[int, str]]:
        """The ids and names of a region's newest elements, in the order in which they came."""
        query = """SELECT id, name FROM elements WHERE region_id = ? AND NOT is_removed
            ORDER BY id DESC LIMIT ?"""
        return self._db.run(query, region_id, most).fetchall()[::-1]

    def state_small(self, region_id: int, is_small: bool) -> None:
        self._db.update("regions", region_id, is_small=is_small)

    def specify(self, region_id: int, strength_mpa: float | None) -> None:
        self._db.update("regions", region_id, specified_mpa=strength_mpa)

    def get(self, place_id: int) -> StoredPlace | None:
        return next(self.with_ids([place_id]), None)

    def with_ids(self, ids: Collection[int]) -> Iterator[StoredPlace]:
        rows = self._db.run(f"{_SELECT} WHERE id {AMONG} ORDER BY id", as_list(ids))
        for place_id, project_id, region_id, specimen, *names in rows:
            yield StoredPlace(place_id, project_id, region_id, specimen, Place(*names))

    def names_of(self, ids: Ints) -> tuple[PlaceList, dict[int, str]]:
        """The places of some ascending ids, and by position the specimen of any that has one."""
        # One text for each column is several times as quick to fetch as a row for each place.
        query = f"""SELECT json_group_array(element_id), json_group_array(location),
                json_group_array(json_array(id, exclusion_reason, specimen))
                    FILTER (WHERE exclusion_reason != '' OR specimen != '')
            FROM (SELECT * FROM places WHERE id {AMONG} ORDER BY id)"""
        element_ids, locations, exclusions, specimens = [ids[:0]], [], {}, {}
        for some_ids in in_parts(ids):
            of_elements, of_locations, marked = self._db.run(query, as_list(some_ids)).fetchone()
            element_ids.append(np.array(json.loads(of_elements), dtype=np.int64))
            locations.append(of_locations)
            for place_id, exclusion, specimen in json.loads(marked):
                position = int(np.searchsorted(ids, place_id))
                if exclusion:
                    exclusions[position] = exclusion
                if specimen:
                    specimens[position] = specimen
        distinct, parent_of = np.unique(np.concatenate(element_ids), return_inverse=True)
        parents = list(map(self._region_and_element, distinct.tolist()))
        places = PlaceList.of_columns(parents, parent_of, map(json.loads, locations), exclusions)
        return places, specimens

    def _region_and_element(self, element_id: int) -> tuple[str, str]:
        query = """SELECT r.name, e.name FROM elements e JOIN regions r ON r.id = e.region_id
            WHERE e.id = ?"""
        return self._db.run(query, element_id).fetchone()

    def ids_in(self, region_ids: Collection[int]) -> Ints:
        query = f"SELECT group_concat(id) FROM places WHERE region_id {AMONG}"
        return np.fromstring(self._db.value(query, as_list(region_ids)) or "", np.int64, sep=",")

    def last_change(self) -> LastChange:
        query = "SELECT id, stamp FROM place_changes ORDER BY id DESC LIMIT 1"
        return LastChange(*self._db.run(query).fetchone() or (0, 0))

    def changed_since(self, change: LastChange) -> Ints | None:
        """None if this record, as it is seen now, has had no such change."""
        query = "SELECT stamp FROM place_changes WHERE id = ?"
        if self._db.value(query, change.id) != change.stamp:
            return None
        query = "SELECT group_concat(DISTINCT place_id) FROM place_changes WHERE id > ?"
        return np.fromstring(self._db.value(query, change.id) or "", np.int64, sep=",")

    def those_in(self, region_ids: Collection[int], ids: list[int]) -> list[int]:
        query = f"SELECT id FROM places WHERE id {AMONG} AND +region_id {AMONG}"
        return [each for (each,) in self._db.run(query, as_list(ids), as_list(region_ids))]

    def specimens_in(self, region_id: int) -> dict[int, str]:
        """The specimen of each place that has one."""
        query = "SELECT id, specimen FROM places WHERE region_id = ? AND specimen != ''"
        return dict(self._db.run(query, region_id))

    def find(self, project_id: int, place: Place) -> int | None:
        query = """SELECT p.id FROM regions r JOIN elements e ON e.region_id = r.id
            JOIN places p ON p.element_id = e.id
            WHERE r.project_id = ? AND r.key = ? AND e.key = ? AND p.key = ?"""
        return self._db.value(query, project_id, *place.key)

    def find_or_add(self, project_id: int, place: Place, specimen: str = "") -> int:
        """A place keeps the spelling that it first came with."""
        region_id = self.find_or_add_region(project_id, place.region)
        element_id = self.find_or_add_element(region_id, place.element)
        identity = {"element_id": element_id, "key": name_key(place.location)}
        place_id = self._find_or_add(
            "places", identity, region_id=region_id, location=place.location
        )
        if specimen:
            self._db.update("places", place_id, specimen=specimen)
        return place_id

    def find_or_add_region(self, project_id: int, name: str) -> int:
        identity = {"project_id": project_id, "key": region_key(name)}
        return self._find_or_add("regions", identity, name=name or UNNAMED_REGION)

    def find_or_add_element(self, region_id: int, name: str) -> int:
        identity = {"region_id": region_id, "key": name_key(name)}
        return self._find_or_add("elements", identity, name=name)

    def exclude(self, place_id: int, reason: str) -> None:
        """An empty reason includes the place again."""
        self._db.insert("exclusions", place_id=place_id, reason=reason)
        self._db.update("places", place_id, exclusion_reason=reason)

    def was_excluded(self, place_id: int, reason: str) -> bool:
        query = "SELECT 1 FROM exclusions WHERE place_id = ? AND reason = ?"
        return bool(self._db.value(query, place_id, reason))

    def exclusions_at(self, place_id: int) -> list[str]:
        """Each reason for which it has been excluded."""
        query = "SELECT reason FROM exclusions WHERE place_id = ? AND reason != '' ORDER BY id"
        return [reason for (reason,) in self._db.run(query, place_id)]

    def exclusions(self, project_id: int) -> list[tuple[Place, str]]:
        """Each with its reason, which is empty where the place was included again."""
        query = """SELECT p.region, p.element, p.location, x.reason
            FROM exclusions x CROSS JOIN named_places p ON p.id = x.place_id
            WHERE p.project_id = ? ORDER BY x.id"""
        return [(Place(*names), why) for *names, why in self._db.run(query, project_id)]

    def _find_or_add(self, table: str, identity: dict[str, Any], **others: Any) -> int:
        test = " AND ".join(f"{name} = ?" for name in identity)
        found = self._db.value(f"SELECT id FROM {table} WHERE {test}", *identity.values())
        return found or self._db.insert(table, **identity, **others)
